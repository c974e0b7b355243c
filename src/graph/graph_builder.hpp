#pragma once

#include "graph/graph.hpp"

namespace cordon::inline graph {

/// A mutable graph, from which a Graph is built.
class GraphBuilder {
 public:
  struct Node {
    State state;
    StateFlags flags;
    const std::string* error = nullptr;
    std::vector<Edge> edges = {};
  };

  explicit GraphBuilder(std::shared_ptr<Machine> machine) : machine_(std::move(machine)) {}

  /// Adds a copy of `state` without its edges, and returns its new id.
  StateId add_state(const Graph& graph, StateId state);
  /// Adds all states and edges of `graph`, and returns the new id of its first state.
  StateId add_graph(const Graph& graph);
  /// Returns the part that `initial_states` reach, renumbered breadth first.
  Graph build_graph() const;

  std::vector<Node> nodes;
  std::vector<StateId> initial_states;

 private:
  std::shared_ptr<Machine> machine_;
};

}  // namespace cordon::inline graph
