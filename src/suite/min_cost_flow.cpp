#include "suite/min_cost_flow.hpp"

#include <lemon/cost_scaling.h>
#include <lemon/network_simplex.h>
#include <lemon/static_graph.h>

#include <stdexcept>

namespace cordon::suite {
namespace {

using Digraph = lemon::StaticDigraph;

template <class Solver>
std::vector<std::int64_t> run_flow_solver(const FlowProblem& problem) {
  std::vector<std::pair<int, int>> endpoints;
  endpoints.reserve(problem.arcs.size());
  for (const FlowProblem::Arc& arc : problem.arcs) endpoints.emplace_back(arc.from, arc.to);
  Digraph graph;
  graph.build(static_cast<int>(problem.supply.size()), endpoints.begin(), endpoints.end());
  Digraph::ArcMap<int> cost(graph);
  Digraph::NodeMap<std::int64_t> supply(graph);
  for (int arc = 0; arc < graph.arcNum(); ++arc) cost[Digraph::arc(arc)] = problem.arcs[arc].cost;
  for (int node = 0; node < graph.nodeNum(); ++node) supply[Digraph::node(node)] = problem.supply[node];

  Solver solver(graph);
  if (solver.costMap(cost).supplyMap(supply).run() != Solver::OPTIMAL)
    throw std::logic_error("no flow balances the graph");
  std::vector<std::int64_t> flow(problem.arcs.size());
  for (int arc = 0; arc < graph.arcNum(); ++arc) flow[arc] = solver.flow(Digraph::arc(arc));
  return flow;
}

}  // namespace

std::vector<std::int64_t> solve_min_cost_flow(const FlowProblem& problem, FlowSolver solver) {
  // Network simplex is up to twice as fast on small and on random graphs. Cost scaling wins by more on large regular
  // ones.
  constexpr std::size_t max_arcs_for_simplex = 90'000;
  if (solver == FlowSolver::Automatic && problem.arcs.size() <= max_arcs_for_simplex)
    solver = FlowSolver::NetworkSimplex;
  if (solver == FlowSolver::NetworkSimplex)
    return run_flow_solver<lemon::NetworkSimplex<Digraph, std::int64_t, int>>(problem);
  return run_flow_solver<lemon::CostScaling<Digraph, std::int64_t, int>>(problem);
}

}  // namespace cordon::suite
