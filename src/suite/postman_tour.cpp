// This solves the directed Chinese postman problem. A restart is an arc from an accepting state to an initial one, so a
// suite is one closed tour. Each connected component has two extra nodes for that: restarts gather in its finish node,
// cross to its start node, and fan out from there.

#include "suite/postman_tour.hpp"

#include <algorithm>
#include <boost/pending/disjoint_sets.hpp>

namespace cordon::suite {
namespace {

/// An augmenting cycle crosses a restart arc at most once, so a step that costs 2 outweighs any saving in restarts.
constexpr int step_cost = 2;
constexpr int restart_cost = 1;

struct FlowNetwork {
  FlowProblem problem;
  std::vector<EdgeId> edge_by_arc;                 ///< It is `no_edge` for the arcs of restarts.
  std::vector<std::int64_t> remaining_traversals;  ///< The tour must still take each arc this many times.
  std::vector<int> start_nodes;

  void add_arc(std::size_t from, std::size_t to, int cost, EdgeId edge, int min_flow) {
    problem.arcs.push_back({static_cast<int>(from), static_cast<int>(to), cost});
    edge_by_arc.push_back(edge);
    remaining_traversals.push_back(min_flow);
    problem.supply[from] -= min_flow;
    problem.supply[to] += min_flow;
  }
};

/// Omits self-loops, which need no balancing. The tour takes them when it first visits their state.
FlowNetwork build_flow_network(const GraphDistances& distances) {
  const Graph& graph = distances.graph;
  boost::disjoint_sets_with_storage<> components(distances.size());
  std::vector<bool> is_used(distances.size());
  const bool has_several_starts = graph.initial_states.size() > 1;
  for (const EdgeId edge : graph.get_edge_ids()) {
    if (!distances.is_live(edge)) continue;
    const std::size_t source = distances.edge_sources[edge];
    const std::size_t target = distances.get_target(edge);
    if (has_several_starts) components.union_set(source, target);
    is_used[source] = true;
    is_used[target] = true;
  }
  const auto get_component = [&](std::size_t state) { return has_several_starts ? components.find_set(state) : 0; };
  std::map<std::size_t, std::size_t> finish_node_by_component;
  std::map<std::size_t, std::vector<StateId>> initial_by_finish_node;
  for (const StateId state : graph.initial_states) {
    if (!is_used[state]) continue;
    const std::size_t next_node = distances.size() + (2 * finish_node_by_component.size());
    const std::size_t finish_node = finish_node_by_component.try_emplace(get_component(state), next_node).first->second;
    initial_by_finish_node[finish_node].push_back(state);
  }

  FlowNetwork flow_network;
  flow_network.problem.supply.resize(distances.size() + (2 * finish_node_by_component.size()));
  for (const StateId state : graph.get_state_ids()) {
    for (const Edge& edge : graph.get_out_edges(state)) {
      if (edge.target != state && distances.is_live(graph.get_edge_id(edge)))
        flow_network.add_arc(state, edge.target, step_cost, graph.get_edge_id(edge), 1);
    }
    if (is_used[state] && graph.flags[state].is_accepting)
      flow_network.add_arc(state, finish_node_by_component.at(get_component(state)), 0, no_edge, 0);
  }

  for (const auto& [finish_node, initial] : initial_by_finish_node) {
    flow_network.add_arc(finish_node, finish_node + 1, restart_cost, no_edge, 1);
    for (const StateId state : initial) flow_network.add_arc(finish_node + 1, state, 0, no_edge, 0);
    flow_network.start_nodes.push_back(static_cast<int>(finish_node + 1));
  }
  return flow_network;
}

/// Returns the arcs of a closed tour from `start`, by Hierholzer's algorithm. `next_arc` has, for each node, the first
/// of its arcs that may have traversals left.
std::vector<std::uint32_t> compute_euler_tour(FlowNetwork& flow_network, std::vector<std::uint32_t>& next_arc,
                                              int start) {
  const std::vector<FlowProblem::Arc>& arcs = flow_network.problem.arcs;
  std::vector<std::uint32_t> tour;
  std::vector<std::uint32_t> stack;
  int node = start;
  while (true) {
    std::uint32_t& arc = next_arc[node];
    while (arc < arcs.size() && arcs[arc].from == node && flow_network.remaining_traversals[arc] == 0) ++arc;
    if (arc < arcs.size() && arcs[arc].from == node) {
      --flow_network.remaining_traversals[arc];
      stack.push_back(arc);
      node = arcs[arc].to;
    } else if (stack.empty()) {
      break;
    } else {
      tour.push_back(stack.back());
      node = arcs[stack.back()].from;
      stack.pop_back();
    }
  }
  std::ranges::reverse(tour);
  return tour;
}

}  // namespace

std::vector<Path> compute_postman_tour(const GraphDistances& distances, FlowSolver solver) {
  FlowNetwork flow_network = build_flow_network(distances);
  if (flow_network.start_nodes.empty()) return {};
  std::ranges::transform(flow_network.remaining_traversals, solve_min_cost_flow(flow_network.problem, solver),
                         flow_network.remaining_traversals.begin(), std::plus());

  const std::vector<FlowProblem::Arc>& arcs = flow_network.problem.arcs;
  std::vector<std::uint32_t> next_arc(flow_network.problem.supply.size(), UINT32_MAX);
  for (auto arc = static_cast<std::uint32_t>(arcs.size()); arc-- > 0;) next_arc[arcs[arc].from] = arc;
  std::vector<bool> is_visited(distances.size());
  std::vector<Path> paths;
  for (const int start : flow_network.start_nodes) {
    for (const std::uint32_t arc : compute_euler_tour(flow_network, next_arc, start)) {
      const auto state = static_cast<StateId>(arcs[arc].to);
      if (state >= distances.size()) continue;
      if (arcs[arc].from == start) {
        paths.push_back({state, {}});
      } else {
        paths.back().edges.push_back(flow_network.edge_by_arc[arc]);
      }
      if (is_visited[state]) continue;
      is_visited[state] = true;
      for (const EdgeId edge : distances.graph.get_out_edge_ids(state)) {
        if (distances.get_target(edge) == state) paths.back().edges.push_back(edge);
      }
    }
  }
  CORDON_DEBUG_ASSERT(
      std::ranges::all_of(flow_network.remaining_traversals, [](std::int64_t count) { return count == 0; }));
  return paths;
}

}  // namespace cordon::suite
