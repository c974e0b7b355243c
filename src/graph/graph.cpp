#include "graph/graph.hpp"

#include <algorithm>
#include <numeric>

namespace cordon::inline graph {
namespace {

/// Searches breadth first from the states in `queue`. `for_each_neighbour(state, visit)` calls `visit(other, edge)`.
template <class Neighbours>
ShortestPathTree search_breadth_first(std::size_t state_count, std::vector<StateId> queue,
                                      Neighbours for_each_neighbour) {
  ShortestPathTree tree{std::vector(state_count, ShortestPathTree::no_path), std::vector(state_count, no_edge),
                        std::vector(state_count, no_state)};
  for (const StateId state : queue) tree.distance[state] = 0;
  for (std::size_t queue_index = 0; queue_index < queue.size(); ++queue_index) {
    const StateId state = queue[queue_index];
    for_each_neighbour(state, [&](StateId other, EdgeId edge) {
      if (tree.has_path(other)) return;
      tree.distance[other] = tree.distance[state] + 1;
      tree.parent_edge[other] = edge;
      tree.parent[other] = state;
      queue.push_back(other);
    });
  }
  return tree;
}

}  // namespace

StateId Graph::get_source(EdgeId edge) const {
  CORDON_ASSERT(edge < edges.size());
  return to_id<StateId>(std::ranges::upper_bound(first_edge, edge) - first_edge.begin() - 1);
}

IncomingEdges::IncomingEdges(const Graph& graph)
    : first_edge_(graph.get_state_count() + 2), edges_(graph.edges.size()) {
  // A counting sort by target. The counts start two entries late, so that filling shifts each offset to its own entry.
  for (const Edge& edge : graph.edges) ++first_edge_[edge.target + 2];
  std::partial_sum(first_edge_.begin(), first_edge_.end(), first_edge_.begin());
  for (const StateId state : graph.get_state_ids()) {
    for (const Edge& edge : graph.get_out_edges(state))
      edges_[first_edge_[edge.target + 1]++] = {state, graph.get_edge_id(edge)};
  }
}

std::vector<EdgeId> ShortestPathTree::get_path_edges(StateId state) const {
  std::vector<EdgeId> path;
  for (; parent_edge[state] != no_edge; state = parent[state]) path.push_back(parent_edge[state]);
  return path;
}

ShortestPathTree find_paths_from_start(const Graph& graph) {
  return search_breadth_first(graph.get_state_count(), graph.initial_states, [&](StateId state, auto visit) {
    for (const Edge& edge : graph.get_out_edges(state)) visit(edge.target, graph.get_edge_id(edge));
  });
}

ShortestPathTree find_paths_to_acceptance(const Graph& graph, const IncomingEdges& incoming) {
  std::vector<StateId> accepting_states;
  for (const StateId state : graph.get_state_ids()) {
    if (graph.flags[state].is_accepting) accepting_states.push_back(state);
  }
  return search_breadth_first(graph.get_state_count(), std::move(accepting_states), [&](StateId state, auto visit) {
    for (const auto [source, edge] : incoming[state]) visit(source, edge);
  });
}

Graph extract_subgraph(const Graph& graph, const std::vector<StateId>& initial_states,
                       const std::vector<bool>& kept_edges) {
  CORDON_ASSERT(kept_edges.size() == graph.edges.size());
  Graph result;
  result.machine = graph.machine;
  result.is_complete = graph.is_complete;
  std::vector<StateId> old_ids;
  std::vector<StateId> new_ids(graph.get_state_count(), no_state);
  const auto map_state = [&](StateId state) {
    if (new_ids[state] == no_state) {
      new_ids[state] = to_id<StateId>(result.get_state_count());
      old_ids.push_back(state);
      result.states.append(graph.states[state].to_view());
      result.flags.push_back(graph.flags[state]);
      if (graph.flags[state].is_error) result.errors[new_ids[state]] = graph.errors.at(state);
    }
    return new_ids[state];
  };
  for (const StateId state : initial_states) result.initial_states.push_back(map_state(state));
  for (StateId state{}; state < result.get_state_count(); ++state) {
    for (const Edge& edge : graph.get_out_edges(old_ids[state])) {
      if (kept_edges[graph.get_edge_id(edge)]) result.edges.push_back({edge.label, map_state(edge.target)});
    }
    result.finish_state_edges();
  }
  return result;
}

}  // namespace cordon::inline graph
