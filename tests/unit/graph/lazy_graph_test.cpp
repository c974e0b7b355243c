#include "graph/lazy_graph.hpp"

#include <catch2/catch.hpp>
#include <map>

#include "../table_machine.hpp"

namespace cordon {
namespace {

using unit::TableMachine;

std::uint32_t get_table_index(const LazyGraph::Node& node) {
  return TableMachine::get_index(LazyGraph::unpack_states(node.packed_states).front());
}

/// Returns the distance from state 0 of each reachable state of `table`.
std::map<std::uint32_t, std::size_t> compute_distances_naively(const TableMachine::Table& table) {
  std::map<std::uint32_t, std::size_t> distances{{0, 0}};
  std::vector<std::uint32_t> queue{0};
  for (std::size_t i = 0; i < queue.size(); ++i) {
    for (const auto [argument, target] : table[queue[i]]) {
      if (distances.try_emplace(target, distances[queue[i]] + 1).second) queue.push_back(target);
    }
  }
  return distances;
}

/// Returns a table in which each state leads to the next, and the last to the first.
TableMachine::Table make_cycle_table(std::uint32_t state_count) {
  TableMachine::Table table;
  for (std::uint32_t state = 0; state < state_count; ++state) table.push_back({{0, (state + 1) % state_count}});
  return table;
}

TEST_CASE("a fully expanded lazy graph has exactly the reachable states and their transitions") {
  const auto machine = std::make_shared<TableMachine>(unit::make_random_table(GENERATE(range(0U, 20U)), 30, 3));
  LazyGraph graph(machine);
  CHECK_FALSE(graph.is_complete());
  graph.expand_all(UINT64_MAX);
  CHECK(graph.is_complete());
  CHECK(graph.get_nodes().size() == compute_distances_naively(machine->transitions).size());
  std::size_t edge_count = 0;
  for (const LazyGraph::Node* node : graph.get_nodes()) {
    const auto& transitions = machine->transitions[get_table_index(*node)];
    REQUIRE(node->edges.size() == transitions.size());
    edge_count += transitions.size();
    for (const auto& [edge, transition] : std::views::zip(node->edges, transitions)) {
      CHECK(get_table_index(*edge.target) == transition.target);
      CHECK(machine->get_labels()[edge.label].slots[0] == Value::make_integer(transition.argument));
    }
  }
  CHECK(graph.get_edge_count() == edge_count);
}

TEST_CASE("a lazy graph finds a shortest path to each reachable state, and none to another") {
  const auto machine = std::make_shared<TableMachine>(unit::make_random_table(GENERATE(range(0U, 20U)), 30, 3));
  const auto distances = compute_distances_naively(machine->transitions);
  LazyGraph graph(machine);
  for (std::uint32_t goal = 0; goal < machine->transitions.size(); ++goal) {
    LazyGraph::SearchQuery query{[&](const LazyGraph::Node& node) { return get_table_index(node) == goal; }};
    const std::optional<LazyGraph::Path> path = graph.find_shortest_path(*graph.initial_nodes[0], query);
    REQUIRE(path.has_value() == distances.contains(goal));
    if (!path) continue;
    CHECK(path->size() == distances.at(goal));
    std::uint32_t state = 0;
    for (const std::uint32_t edge_index : *path) state = machine->transitions[state][edge_index].target;
    CHECK(state == goal);
  }
}

TEST_CASE("a search of a lazy graph distinguishes its depth limit from an exhausted budget") {
  LazyGraph graph(std::make_shared<TableMachine>(make_cycle_table(10)));
  const auto is_goal = [](const LazyGraph::Node& node) { return get_table_index(node) == 5; };
  LazyGraph::SearchQuery shallow{.is_goal = is_goal, .max_depth = 4};
  CHECK_FALSE(graph.find_shortest_path(*graph.initial_nodes[0], shallow));
  CHECK_FALSE(shallow.is_budget_exhausted());
  LazyGraph::SearchQuery limited{.is_goal = is_goal, .edge_budget = 9};
  CHECK_FALSE(graph.find_shortest_path(*graph.initial_nodes[0], limited));
  CHECK(limited.is_budget_exhausted());
  LazyGraph::SearchQuery sufficient{.is_goal = is_goal, .max_depth = 5, .edge_budget = 10};
  CHECK(graph.find_shortest_path(*graph.initial_nodes[0], sufficient));
}

TEST_CASE("a lazy graph expands a state only on request, and reports a failing model then") {
  const auto machine = std::make_shared<TableMachine>(make_cycle_table(3));
  machine->failing_states = {1};
  machine->rejecting_states = {1};
  LazyGraph graph(machine);
  CHECK(machine->expansion_count == 0);
  graph.expand_node(*graph.initial_nodes[0]);
  LazyGraph::Node& failing_node = graph.follow_edge(*graph.initial_nodes[0], 0);
  CHECK(machine->expansion_count == 1);
  CHECK_FALSE(failing_node.is_accepting);
  CHECK_THROWS_MATCHES(graph.expand_node(failing_node), Error,
                       Catch::Message("the model crashed, in the state index = 1"));
  CHECK_FALSE(failing_node.is_expanded);
}

TEST_CASE("beyond its memory limit a lazy graph makes transient nodes, which no cached node refers to") {
  constexpr std::uint32_t state_count = 100;
  LazyGraph graph(std::make_shared<TableMachine>(make_cycle_table(state_count)), 1000);
  for (int walk_index = 0; walk_index < 2; ++walk_index) {
    LazyGraph::Node* node = graph.initial_nodes[0];
    for (std::uint32_t state = 0; state < state_count; ++state) {
      REQUIRE(get_table_index(*node) == state);
      CHECK(node->is_cached() == (state < graph.get_nodes().size()));
      graph.expand_node(*node);
      node = &graph.follow_edge(*node, 0);
    }
    CHECK(node == graph.initial_nodes[0]);
    CHECK(graph.get_nodes().size() < 10);
    CHECK(graph.get_nodes().back()->edges[0].target == nullptr);
    CHECK(graph.is_walk_too_large());
    graph.end_walk();
    CHECK_FALSE(graph.is_walk_too_large());
  }
  CHECK_FALSE(graph.is_complete());
}

}  // namespace
}  // namespace cordon
