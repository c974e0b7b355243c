#include "suite/min_cost_flow.hpp"

#include <catch2/catch.hpp>
#include <limits>
#include <random>

using cordon::suite::FlowProblem;
using cordon::suite::FlowSolver;

namespace {

constexpr int flow_node_count = 6;
constexpr int flow_unit_count = 4;

/// Returns the least cost of sending a unit from each of `sources` to a different element of `sinks`. Arcs have no
/// capacities, so each unit takes a shortest path, and it suffices to try every assignment.
int compute_least_cost(const FlowProblem& problem, const std::vector<int>& sources, std::vector<int> sinks) {
  std::vector distances(flow_node_count, std::vector(flow_node_count, 1000));
  for (int node = 0; node < flow_node_count; ++node) distances[node][node] = 0;
  for (int round = 0; round < flow_node_count; ++round) {
    for (std::vector<int>& row : distances) {
      for (const FlowProblem::Arc& arc : problem.arcs) row[arc.to] = std::min(row[arc.to], row[arc.from] + arc.cost);
    }
  }
  int least_cost = std::numeric_limits<int>::max();
  std::ranges::sort(sinks);
  do {
    int cost = 0;
    for (std::size_t unit = 0; unit < sources.size(); ++unit) cost += distances[sources[unit]][sinks[unit]];
    least_cost = std::min(least_cost, cost);
  } while (std::ranges::next_permutation(sinks).found);
  return least_cost;
}

}  // namespace

TEST_CASE("each solver finds a flow that meets the supplies at the least cost") {
  const FlowSolver solver = GENERATE(FlowSolver::Automatic, FlowSolver::NetworkSimplex, FlowSolver::CostScaling);
  std::mt19937 random(GENERATE(1U, 2U));
  const auto draw_below = [&](int bound) { return static_cast<int>(random() % bound); };
  for (int round = 0; round < 100; ++round) {
    FlowProblem problem{{}, std::vector<std::int64_t>(flow_node_count)};
    for (int node = 0; node < flow_node_count; ++node) {
      // The ring makes every problem feasible.
      problem.arcs.push_back({node, (node + 1) % flow_node_count, draw_below(9)});
      problem.arcs.push_back({node, draw_below(flow_node_count), draw_below(9)});
    }
    std::vector<int> sources;
    std::vector<int> sinks;
    for (int unit = 0; unit < flow_unit_count; ++unit) {
      ++problem.supply[sources.emplace_back(draw_below(flow_node_count))];
      --problem.supply[sinks.emplace_back(draw_below(flow_node_count))];
    }

    const std::vector<std::int64_t> flow = solve_min_cost_flow(problem, solver);
    std::vector<std::int64_t> net_outflow(flow_node_count);
    std::int64_t cost = 0;
    for (std::size_t arc = 0; arc < problem.arcs.size(); ++arc) {
      REQUIRE(flow[arc] >= 0);
      net_outflow[problem.arcs[arc].from] += flow[arc];
      net_outflow[problem.arcs[arc].to] -= flow[arc];
      cost += flow[arc] * problem.arcs[arc].cost;
    }
    REQUIRE(net_outflow == problem.supply);
    REQUIRE(cost == compute_least_cost(problem, sources, sinks));
  }
}

TEST_CASE("an infeasible flow problem throws") {
  CHECK_THROWS_AS(solve_min_cost_flow({{{0, 1, 1}}, {-1, 1}}, FlowSolver::Automatic), std::logic_error);
}
