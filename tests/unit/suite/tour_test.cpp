#include <bit>
#include <catch2/catch.hpp>

#include "suite/bounded_tour.hpp"
#include "suite/postman_tour.hpp"
#include "test_graphs.hpp"

using namespace cordon;

namespace {

/// A cost is a number of steps and then a number of tests.
using SuiteCost = std::pair<std::size_t, std::size_t>;

struct OptimalSuite {
  std::size_t edge_count = 0;
  SuiteCost cost = {};
};

/// Returns how many edges a suite can cover, and its least cost, by Dijkstra's algorithm over pairs of a state and a
/// set of covered edges.
OptimalSuite find_optimal_suite(const Graph& graph) {
  std::set<std::tuple<SuiteCost, StateId, unsigned>> frontier;
  for (const StateId start : graph.initial_states) frontier.emplace(SuiteCost(0, 1), start, 0);
  std::set<std::pair<StateId, unsigned>> visited;
  OptimalSuite best;
  while (!frontier.empty()) {
    const auto [cost, state, covered] = frontier.extract(frontier.begin()).value();
    if (!visited.emplace(state, covered).second) continue;
    for (const EdgeId edge : graph.get_out_edge_ids(state))
      frontier.emplace(SuiteCost(cost.first + 1, cost.second), graph.edges[edge].target, covered | (1U << edge));
    if (!graph.flags[state].is_accepting) continue;
    const auto edge_count = static_cast<std::size_t>(std::popcount(covered));
    if (edge_count > best.edge_count) best = {edge_count, cost};
    for (const StateId start : graph.initial_states)
      frontier.emplace(SuiteCost(cost.first, cost.second + 1), start, covered);
  }
  return best;
}

}  // namespace

TEST_CASE("a postman tour covers every live edge at the cost that brute force finds") {
  const suite::FlowSolver solver = GENERATE(suite::FlowSolver::NetworkSimplex, suite::FlowSolver::CostScaling);
  std::size_t restart_count = 0;
  for (unsigned seed = 0; seed < 200; ++seed) {
    INFO("seed " << seed);
    Graph graph = unit::make_random_graph(seed);
    if (seed % 3 == 0) graph.initial_states.push_back(StateId{1});
    const std::vector<Path> paths = suite::compute_postman_tour(GraphDistances(graph), solver);
    const OptimalSuite optimal = find_optimal_suite(graph);
    REQUIRE(unit::replay_paths(graph, paths).size() == optimal.edge_count);
    REQUIRE(SuiteCost(count_steps(paths), paths.size()) == optimal.cost);
    if (paths.size() > 1) ++restart_count;
  }
  CHECK(restart_count > 20);
}

TEST_CASE("bounded tours cover every live edge within the least length limit") {
  for (unsigned seed = 0; seed < 200; ++seed) {
    INFO("seed " << seed);
    const Graph graph = unit::make_random_graph(seed);
    const GraphDistances distances(graph);
    const suite::Goals goals(distances, suite::Goal::Transitions);
    const std::uint32_t max_length = goals.get_min_length_limit();
    const std::vector<Path> long_paths = suite::compute_postman_tour(distances);
    const std::set<EdgeId> live_edges = unit::replay_paths(graph, long_paths);
    for (const std::vector<Path>& paths : {suite::compute_greedy_tour(distances, goals, max_length, SIZE_MAX),
                                           suite::split_tour(distances, goals, max_length, long_paths)}) {
      REQUIRE(unit::replay_paths(graph, paths) == live_edges);
      for (const Path& path : paths) REQUIRE(path.edges.size() <= max_length);
      const std::vector<Path> trimmed = suite::trim_paths(distances, goals, paths);
      REQUIRE(unit::replay_paths(graph, trimmed) == live_edges);
      REQUIRE(count_steps(trimmed) <= count_steps(paths));
    }
  }
}

TEST_CASE("the goals of states are those that some test visits") {
  // State 2 is a dead end, and state 4 is unreachable.
  const Graph graph = unit::make_graph({{1, 2}, {1, 3}, {}, {}, {3}}, {3});
  const suite::Goals goals(GraphDistances(graph), suite::Goal::States);
  CHECK(goals.size() == 3);
  CHECK(goals.get_min_length_limit() == 2);
  CHECK(goals.get_edge_goals(EdgeId{0}).size() == 2);
  CHECK(goals.get_edge_goals(EdgeId{1}).empty());
}
