#include "explore/search.hpp"

#include <catch2/catch.hpp>

#include "../table_machine.hpp"
#include "explore/liveness.hpp"
#include "explore/trace.hpp"

using namespace cordon;
using namespace cordon::explore;
using unit::TableMachine;

namespace {

/// Returns the reachable states of `table` in breadth-first order.
std::vector<std::uint32_t> search_naively(const TableMachine::Table& table) {
  std::vector<std::uint32_t> order{0};
  std::vector<bool> is_visited(table.size());
  is_visited[0] = true;
  for (std::size_t index = 0; index < order.size(); ++index) {
    for (const auto [argument, target] : table[order[index]]) {
      if (!is_visited[target]) order.push_back(target);
      is_visited[target] = true;
    }
  }
  return order;
}

std::vector<std::uint32_t> get_table_indexes(const Graph& graph, auto&& states) {
  const auto get_index = [&](StateId state) { return TableMachine::get_index(graph.states[state].to_view()); };
  return states | std::views::transform(get_index) | std::ranges::to<std::vector>();
}

}  // namespace

TEST_CASE("the search numbers states as a naive breadth-first search does, whatever the table and the threads") {
  // Above 4096 states the store compresses states, unless the padding makes them vary in too many bits.
  const auto machine = std::make_shared<TableMachine>(unit::make_random_table(1, 9000, 6));
  machine->padding_size = GENERATE(0, 8, 40);
  const auto [should_keep_edges, thread_count] = GENERATE(table<bool, unsigned>({{true, 1}, {true, 3}, {false, 3}}));
  const Exploration result =
      explore_machine(machine, {.should_keep_edges = should_keep_edges, .thread_count = thread_count});

  const std::vector<std::uint32_t> order = search_naively(machine->transitions);
  REQUIRE(order.size() > 8000);
  CHECK(result.graph.is_complete);
  REQUIRE(get_table_indexes(result.graph, result.graph.get_state_ids()) == order);
  std::vector<std::uint32_t> expected_targets;
  for (const std::uint32_t index : order)
    expected_targets.append_range(machine->transitions[index] |
                                  std::views::transform(&TableMachine::Transition::target));
  CHECK(result.transition_count == expected_targets.size());
  if (should_keep_edges)
    CHECK(get_table_indexes(result.graph, result.graph.edges | std::views::transform(&Edge::target)) ==
          expected_targets);
}

TEST_CASE("a state bound makes the graph incomplete only if the machine has more states") {
  const auto machine = std::make_shared<TableMachine>(TableMachine::Table{{{0, 1}}, {{0, 2}}, {{0, 0}}});
  CHECK_FALSE(explore_machine(machine, {.bounds = {.max_states = 3}}).stop_reason.has_value());
  const Exploration result = explore_machine(machine, {.bounds = {.max_states = 2}});
  CHECK(result.stop_reason == StopReason::States);
  CHECK(result.graph.get_state_count() == 2);
  CHECK(result.graph.flags[1].is_truncated);
}

TEST_CASE("the trace to a dead end is shortest, even when edges are not kept") {
  const auto machine =
      std::make_shared<TableMachine>(TableMachine::Table{{{0, 1}, {1, 3}}, {{0, 2}}, {{0, 4}}, {{0, 4}}, {}});
  machine->rejecting_states = {4};
  const Exploration result = explore_machine(machine, {.should_keep_edges = false});
  REQUIRE(result.scenario_dead_ends.count == 1);
  const Trace trace = find_shortest_traces(result, {result.scenario_dead_ends.first_state}).front();
  CHECK(get_table_indexes(result.graph, trace.states) == std::vector<std::uint32_t>{0, 3, 4});
}

TEST_CASE("a cycle of hot states is a liveness violation, and a hot state on a cycle that cools is none") {
  const auto machine = std::make_shared<TableMachine>(TableMachine::Table{{{0, 1}}, {{0, 2}}, {{0, 1}, {1, 0}}});
  machine->hot_states = {1};
  Graph graph = explore_machine(machine, {}).graph;
  CHECK(find_liveness_violations(graph).empty());

  machine->hot_states = {1, 2};
  const std::vector<LivenessViolation> violations = find_liveness_violations(graph);
  REQUIRE(violations.size() == 1);
  const Trace lasso = make_lasso_trace(graph, violations.front());
  CHECK(get_table_indexes(graph, lasso.states) == std::vector<std::uint32_t>{0, 1, 2, 1});
  CHECK(lasso.cycle_length == 2);
}
