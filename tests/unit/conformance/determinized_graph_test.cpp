// Compares both subset constructions with a naive simulation of sets of states.

#include "conformance/determinized_graph.hpp"

#include <catch2/catch.hpp>

#include "../table_machine.hpp"
#include "conformance/lazy_determinized_graph.hpp"

namespace cordon::conformance {
namespace {

using unit::TableMachine;
using IndexSet = std::set<std::uint32_t>;
using Subsets = std::map<IndexSet, std::map<Integer, IndexSet>>;

/// Returns a machine in which a state may have several transitions with the same argument.
std::shared_ptr<TableMachine> make_nondeterministic_machine(std::uint32_t seed) {
  TableMachine::Table table = unit::make_random_table(seed, 6, 6);
  for (auto& transitions : table) {
    for (TableMachine::Transition& transition : transitions) transition.argument %= 2;
  }
  auto machine = std::make_shared<TableMachine>(table);
  machine->rejecting_states = {1, 2};
  return machine;
}

bool is_subset_accepting(const IndexSet& states) { return !states.contains(1) && !states.contains(2); }

/// Maps each reachable set of states to its successor for each argument that all of its states allow.
Subsets construct_subsets_naively(const TableMachine::Table& table) {
  Subsets subsets;
  for (std::vector<IndexSet> pending{{0}}; !pending.empty();) {
    const IndexSet states = pending.back();
    pending.pop_back();
    if (!subsets.try_emplace(states).second) continue;
    for (const int argument : {0, 1}) {
      IndexSet sources;
      IndexSet targets;
      for (const std::uint32_t state : states) {
        for (const TableMachine::Transition transition : table[state]) {
          if (transition.argument != argument) continue;
          sources.insert(state);
          targets.insert(transition.target);
        }
      }
      if (sources != states) continue;
      subsets[states][argument] = targets;
      pending.push_back(targets);
    }
  }
  return subsets;
}

/// Returns a graph whose state ids are the indexes of the table.
std::shared_ptr<const Graph> make_table_graph(const std::shared_ptr<TableMachine>& machine) {
  auto graph = std::make_shared<Graph>();
  graph->machine = machine;
  graph->initial_states = {StateId{}};
  const auto generator = machine->make_successor_generator();
  for (std::uint32_t index = 0; index < machine->transitions.size(); ++index) {
    const State state = machine->make_state(index);
    graph->states.append(state.to_view());
    Successors successors;
    graph->flags.push_back({.is_accepting = generator->expand_state(state.to_view(), successors).is_accepting});
    for (const Successor& step : successors.steps) {
      const std::uint32_t target = TableMachine::get_index(successors.get_target(step, state.to_view()));
      graph->edges.push_back({step.label, to_id<StateId>(target)});
    }
    graph->finish_state_edges();
  }
  return graph;
}

TEST_CASE("a determinized graph has the subsets of a naive construction") {
  const auto machine = make_nondeterministic_machine(GENERATE(range(0U, 40U)));
  const DeterminizedGraph determinized(make_table_graph(machine), {});
  const Graph& graph = determinized.get_graph();
  const auto get_indexes = [&](StateId node) { return IndexSet(std::from_range, determinized.get_states(node)); };
  Subsets subsets;
  for (const StateId node : graph.get_state_ids()) {
    auto& successors = subsets[get_indexes(node)];
    for (const Edge& edge : graph.get_out_edges(node))
      CHECK(successors.try_emplace(graph.get_label(edge).slots[0].number, get_indexes(edge.target)).second);
    const bool is_accepting = graph.flags[node].is_accepting;
    CHECK(is_accepting == is_subset_accepting(get_indexes(node)));
  }
  CHECK(subsets == construct_subsets_naively(machine->transitions));
}

TEST_CASE("a lazy determinized graph has the subsets of a naive construction") {
  const auto machine = make_nondeterministic_machine(GENERATE(range(0U, 40U)));
  LazyDeterminizedGraph graph(machine, {.tolerance = {}});
  graph.expand_all(UINT64_MAX);
  const auto get_indexes = [](const LazyGraph::Node& node) {
    IndexSet indexes;
    for (const StateView state : LazyGraph::unpack_states(node.packed_states))
      indexes.insert(TableMachine::get_index(state));
    return indexes;
  };
  Subsets subsets;
  for (const LazyGraph::Node* node : graph.get_nodes()) {
    auto& successors = subsets[get_indexes(*node)];
    for (const LazyGraph::Edge& edge : node->edges)
      CHECK(successors.try_emplace(graph.get_label(edge).slots[0].number, get_indexes(*edge.target)).second);
    CHECK(node->is_accepting == is_subset_accepting(get_indexes(*node)));
  }
  CHECK(subsets.size() == graph.get_nodes().size());
  CHECK(subsets == construct_subsets_naively(machine->transitions));
}

TEST_CASE("a deterministic graph is not copied") {
  const auto graph = make_table_graph(std::make_shared<TableMachine>(unit::make_random_table(1, 6, 3)));
  const DeterminizedGraph determinized(graph, {});
  CHECK(&determinized.get_graph() == graph.get());
  CHECK_FALSE(determinized.has_choices());
}

TEST_CASE("a call that only one of two indistinguishable states allows is hidden") {
  const TableMachine::Table table{{{0, 1}, {0, 2}}, {{1, 0}}, {}};
  const DeterminizedGraph determinized(make_table_graph(std::make_shared<TableMachine>(table)), {});
  CHECK(determinized.get_hidden_edges() == std::vector{EdgeId{2}});
}

}  // namespace
}  // namespace cordon::conformance
