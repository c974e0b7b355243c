#include "run/walk.hpp"

#include <queue>
#include <unordered_set>

namespace cordon::run {

using conformance::LazyDeterminizedGraph;

std::vector<LazyGraph::Node*> get_path_nodes(LazyGraph& graph, std::uint32_t initial_index,
                                             const LazyGraph::Path& path) {
  std::vector nodes{graph.initial_nodes[initial_index]};
  for (const std::uint32_t edge_index : path) nodes.push_back(&graph.follow_edge(*nodes.back(), edge_index));
  return nodes;
}

std::expected<LazyGraph::Path, SearchFailure> find_path_to_acceptance(
    LazyGraph& graph, LazyGraph::Node& start,
    std::function_ref<bool(const LazyGraph::Node&, std::uint32_t edge_index)> can_take_edge, std::size_t edge_budget) {
  struct Visit {
    LazyGraph::Node* node;
    std::size_t parent_index;
    std::uint32_t edge_index;
  };
  std::vector<Visit> visits{{&start, 0, 0}};
  std::unordered_set<Bytes> visited{start.packed_states};
  // An edge is followed only when it is the most promising, since that expands its target. It holds the size of its
  // source, its change of that size, the index of its source's visit, and its own index.
  using PendingEdge = std::tuple<std::size_t, int, std::size_t, std::uint32_t>;
  std::priority_queue<PendingEdge, std::vector<PendingEdge>, std::greater<>> pending_edges;
  for (std::size_t followed_count = 0; !visits.back().node->is_accepting;) {
    const LazyGraph::Node& node = *visits.back().node;
    for (std::uint32_t edge_index = 0; edge_index < node.edges.size(); ++edge_index) {
      const LazyGraph::Edge& edge = node.edges[edge_index];
      if ((!edge.is_loop || node.has_merged_edges) && can_take_edge(node, edge_index))
        pending_edges.emplace(node.packed_states.size(), edge.size_change, visits.size() - 1, edge_index);
    }
    for (const std::size_t visit_count = visits.size(); visits.size() == visit_count; pending_edges.pop()) {
      if (pending_edges.empty()) return std::unexpected(SearchFailure::NotFound);
      if (++followed_count > edge_budget) return std::unexpected(SearchFailure::BudgetExhausted);
      const auto [size, size_change, parent_index, edge_index] = pending_edges.top();
      LazyGraph::Node& target = graph.follow_edge(*visits[parent_index].node, edge_index);
      if (visited.insert(target.packed_states).second) visits.push_back({&target, parent_index, edge_index});
    }
  }
  LazyGraph::Path path;
  for (std::size_t index = visits.size() - 1; index != 0; index = visits[index].parent_index)
    path.push_back(visits[index].edge_index);
  std::ranges::reverse(path);
  return path;
}

Walk read_walk(const SharedTestState& shared_state, LazyDeterminizedGraph& graph, std::string name,
               const JobOutcome& outcome) {
  // Every index is checked, because the system under test may have overwritten it.
  Walk walk{.initial_index = std::min<std::uint32_t>(shared_state->job_index, graph.initial_nodes.size() - 1),
            .result = shared_state.get_result(std::move(name), outcome)};
  LazyGraph::Node* node = graph.initial_nodes[walk.initial_index];
  for (const TraceStep step : shared_state.steps.get_items()) {
    const std::uint32_t index = step.index;
    const std::optional<std::uint32_t> edge_index =
        step.is_call_index != 0 ? graph.find_sampled_edge(*node, index) : index;
    if (!edge_index || *edge_index >= node->edges.size()) break;
    walk.path.push_back(*edge_index);
    walk.result.steps.push_back(
        {&graph.get_label(node->edges[*edge_index]), to_id<StateId>(walk.path.size()), step.is_mocked != 0});
    node = &graph.follow_edge(*node, *edge_index);
  }
  return walk;
}

std::function<conformance::Suite::ExpectedState(StateId id)> make_expected_state_lookup(
    const std::shared_ptr<LazyDeterminizedGraph>& graph, std::vector<std::string> packed_states) {
  // The function is copied into each result, so it shares the states.
  const auto states = std::make_shared<const std::vector<std::string>>(std::move(packed_states));
  return [graph, states](StateId id) { return graph->get_expected_state((*states)[id]); };
}

void attach_expected_states(Walk& walk, const std::shared_ptr<LazyDeterminizedGraph>& graph) {
  std::vector<std::string> packed_states;
  for (const LazyGraph::Node* node : get_path_nodes(*graph, walk.initial_index, walk.path))
    packed_states.emplace_back(node->packed_states);
  walk.result.initial_state = StateId{0};
  walk.result.get_expected_state = make_expected_state_lookup(graph, std::move(packed_states));
}

}  // namespace cordon::run
