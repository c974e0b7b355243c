#include "graph/graph_builder.hpp"

namespace cordon::inline graph {

StateId GraphBuilder::add_state(const Graph& graph, StateId state) {
  nodes.push_back(
      {graph.states[state], graph.flags[state], graph.flags[state].is_error ? graph.errors.at(state) : nullptr});
  return to_id<StateId>(nodes.size() - 1);
}

StateId GraphBuilder::add_graph(const Graph& graph) {
  const auto first_state = to_id<StateId>(nodes.size());
  for (const StateId state : graph.get_state_ids()) {
    add_state(graph, state);
    for (const Edge& edge : graph.get_out_edges(state))
      nodes.back().edges.push_back({edge.label, to_id<StateId>(first_state + edge.target)});
  }
  return first_state;
}

Graph GraphBuilder::build_graph() const {
  Graph graph;
  graph.machine = machine_;
  for (const Node& node : nodes) {
    if (node.error != nullptr) graph.errors[to_id<StateId>(graph.get_state_count())] = node.error;
    graph.states.append(node.state.to_view());
    graph.flags.push_back(node.flags);
    graph.edges.append(node.edges.data(), node.edges.size());
    graph.finish_state_edges();
  }
  return extract_subgraph(graph, initial_states, std::vector<bool>(graph.edges.size(), true));
}

}  // namespace cordon::inline graph
