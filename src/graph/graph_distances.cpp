#include "graph/graph_distances.hpp"

#include <algorithm>

namespace cordon::inline graph {

std::size_t count_steps(const std::vector<Path>& paths) {
  std::size_t count = 0;
  for (const Path& path : paths) count += path.edges.size();
  return count;
}

GraphDistances::GraphDistances(const Graph& source_graph)
    : graph(source_graph),
      incoming(source_graph),
      from_start(find_paths_from_start(source_graph)),
      to_acceptance(find_paths_to_acceptance(source_graph, incoming)) {
  edge_sources.reserve(graph.edges.size());
  for (const StateId state : graph.get_state_ids())
    edge_sources.insert(edge_sources.end(), graph.get_out_edges(state).size(), state);
}

Path GraphDistances::extend_to_test_path(std::span<const EdgeId> edges) const {
  CORDON_ASSERT(!edges.empty() && is_live(edges.front()) && is_live(edges.back()));
  Path path{.edges = from_start.get_path_edges(edge_sources[edges.front()])};
  std::ranges::reverse(path.edges);
  path.edges.append_range(edges);
  path.edges.append_range(to_acceptance.get_path_edges(get_target(edges.back())));
  path.start = edge_sources[path.edges.front()];
  return path;
}

}  // namespace cordon::inline graph
