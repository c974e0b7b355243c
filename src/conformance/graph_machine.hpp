#pragma once

#include "graph/graph.hpp"

namespace cordon::conformance {

/// Returns a Machine with the states and edges of `graph`. The position of each of its states is that state's id.
std::shared_ptr<Machine> make_graph_machine(std::shared_ptr<const Graph> graph);

/// Returns `state` of `graph` as a state of that Machine.
inline State get_graph_machine_state(const Graph& graph, StateId state) { return {state, graph.states[state].data}; }

}  // namespace cordon::conformance
