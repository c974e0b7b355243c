#pragma once

#include <map>

#include "graph/state_list.hpp"

namespace cordon::inline graph {

struct Edge {
  LabelId label;
  StateId target;
};

struct StateFlags {
  bool is_accepting : 1 = false;
  bool is_error : 1 = false;
  bool is_truncated : 1 = false;  ///< A bound kept some of its steps out of the graph.
  bool is_filtered : 1 = false;   ///< A model's filter removed some of its steps.
  bool is_hot : 1 = false;        ///< The state has a liveness obligation.
};

/// The explored part of a Machine, in compressed sparse row form.
struct Graph {
  struct Violation {
    std::string_view kind;    ///< This is a short literal, such as "a hot cycle".
    std::string description;  ///< It starts with `kind`.
  };

  std::shared_ptr<Machine> machine;  ///< It describes the states and names the labels.
  bool is_complete = true;
  std::vector<StateId> initial_states = {};
  StateList states{};
  std::vector<StateFlags> flags = {};
  /// It has an entry for each state, and the end of the last state's edges.
  std::vector<EdgeId> first_edge{EdgeId{0}};
  Buffer<Edge> edges = {};
  std::map<StateId, const std::string*> errors = {};
  std::map<StateId, Violation> liveness_violations = {};  ///< These states violate a liveness property.

  /// A graph may hold states without edges and flags, or edges and flags without the data of the states.
  std::uint32_t get_state_count() const { return std::max(states.size(), static_cast<std::uint32_t>(flags.size())); }
  auto get_state_ids() const { return make_id_range<StateId>(get_state_count()); }
  auto get_edge_ids() const { return make_id_range<EdgeId>(edges.size()); }
  auto get_out_edge_ids(StateId state) const { return make_id_range<EdgeId>(first_edge[state], first_edge[state + 1]); }
  std::span<const Edge> get_out_edges(StateId state) const {
    CORDON_DEBUG_ASSERT(state + 1 < first_edge.size());
    return {edges.begin() + first_edge[state], edges.begin() + first_edge[state + 1]};
  }
  EdgeId get_edge_id(const Edge& edge) const { return to_id<EdgeId>(&edge - edges.begin()); }
  StateId get_source(EdgeId edge) const;
  const LabelTable::Entry& get_label(const Edge& edge) const { return machine->get_labels()[edge.label]; }
  /// Returns whether `state` has no steps, and neither a bound nor a filter is the cause.
  bool is_terminal(StateId state) const {
    return get_out_edges(state).empty() && !flags[state].is_truncated && !flags[state].is_filtered;
  }
  bool is_dead_end(StateId state) const {
    return is_terminal(state) && !flags[state].is_accepting && !flags[state].is_error;
  }
  /// Assigns the edges that were appended since the last call to the next state.
  void finish_state_edges() { first_edge.push_back(to_id<EdgeId>(edges.size())); }
};

/// An index of the edges that lead to each state.
class IncomingEdges {
 public:
  struct IncomingEdge {
    StateId source;
    EdgeId edge;
  };

  explicit IncomingEdges(const Graph& graph);
  std::span<const IncomingEdge> operator[](StateId state) const {
    return {edges_.data() + first_edge_[state], edges_.data() + first_edge_[state + 1]};
  }

 private:
  std::vector<std::uint32_t> first_edge_;
  std::vector<IncomingEdge> edges_;
};

/// A shortest path for each state, either from an initial state or to an accepting one.
struct ShortestPathTree {
  static constexpr std::uint32_t no_path = UINT32_MAX;

  std::vector<std::uint32_t> distance;
  std::vector<EdgeId> parent_edge;  ///< This is the last edge from the start, or the first edge towards acceptance.
  std::vector<StateId> parent;      ///< This is the other end of that edge.

  bool has_path(StateId state) const { return distance[state] != no_path; }
  /// Returns the edges of the path of `state`, beginning with the one that touches it.
  std::vector<EdgeId> get_path_edges(StateId state) const;
};

ShortestPathTree find_paths_from_start(const Graph& graph);
ShortestPathTree find_paths_to_acceptance(const Graph& graph, const IncomingEdges& incoming);

/// Returns the part of `graph` that `kept_edges` reach from `initial_states`, renumbered breadth first.
Graph extract_subgraph(const Graph& graph, const std::vector<StateId>& initial_states,
                       const std::vector<bool>& kept_edges);

}  // namespace cordon::inline graph
