#pragma once

#include "graph/graph.hpp"

namespace cordon::inline graph {

/// A path from an initial state to an accepting one.
struct Path {
  StateId start{};
  std::vector<EdgeId> edges;

  auto operator<=>(const Path&) const = default;
};

std::size_t count_steps(const std::vector<Path>& paths);

/// The shortest paths of a graph from its start and to acceptance. The graph need not hold the data of its states.
struct GraphDistances {
  explicit GraphDistances(const Graph& source_graph);

  std::uint32_t size() const { return graph.get_state_count(); }
  StateId get_target(EdgeId edge) const { return graph.edges[edge].target; }
  /// Returns whether some test can take `edge` and still end in an accepting state.
  bool is_live(EdgeId edge) const {
    return to_acceptance.has_path(get_target(edge)) && from_start.has_path(edge_sources[edge]);
  }
  /// Returns the length of the shortest test that takes `edge`.
  std::uint32_t get_min_test_length(EdgeId edge) const {
    return from_start.distance[edge_sources[edge]] + 1 + to_acceptance.distance[get_target(edge)];
  }
  /// Extends `edges` with a shortest path from the start and a shortest path to acceptance.
  Path extend_to_test_path(std::span<const EdgeId> edges) const;

  const Graph& graph;
  std::vector<StateId> edge_sources;
  IncomingEdges incoming;
  ShortestPathTree from_start;
  ShortestPathTree to_acceptance;
};

}  // namespace cordon::inline graph
