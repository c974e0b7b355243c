#pragma once

#include "explore/search.hpp"

namespace cordon::explore {

/// The runs along which the obligations of one group stay pending. A vertex is a state with one of its obligations, and
/// an arc is an edge that keeps that obligation or transfers it within the group.
class PendingGraph {
 public:
  using VertexId = std::size_t;
  struct Vertex {
    StateId state;
    const LivenessObligation* obligation;
  };
  /// The edges of a path, and the vertices that it starts at and leads to.
  struct Path {
    std::vector<VertexId> vertices;
    std::vector<EdgeId> edges = {};
  };

  /// `pending_vertices` must be sorted by state, and not be empty.
  PendingGraph(const Graph& graph, std::vector<Vertex> pending_vertices);

  /// Returns the vertices at which a run stops.
  std::vector<VertexId> find_terminal_vertices() const;
  /// Returns the vertices of the strongly connected components that contain an arc.
  std::vector<VertexId> find_cyclic_vertices() const;
  /// Returns the vertex of the sorted `targets` that is nearest to the start, and a shortest path to it.
  std::pair<VertexId, std::vector<EdgeId>> find_stem(const std::vector<VertexId>& targets,
                                                     const ShortestPathTree& shortest_paths) const;
  /// `vertex` must be cyclic.
  Path find_shortest_cycle(VertexId vertex) const;

  std::vector<Vertex> vertices;

 private:
  struct Arc {
    VertexId source;
    VertexId target;
    EdgeId edge;
  };

  std::span<const Vertex> get_vertices_at(StateId state) const;
  std::span<const Arc> get_out_arcs(VertexId vertex) const;
  void add_arcs();
  std::vector<VertexId> find_initial_vertices() const;
  /// Returns a shortest path from one of `roots` to a goal, if there is one.
  std::optional<Path> search_breadth_first(std::vector<VertexId> roots,
                                           std::function_ref<bool(VertexId)> is_goal) const;

  const Graph& graph_;
  bool is_from_start_;
  std::vector<Arc> arcs_;  ///< They are sorted by source.
};

}  // namespace cordon::explore
