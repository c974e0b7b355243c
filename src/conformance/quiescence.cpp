#include "conformance/quiescence.hpp"

#include <set>
#include <unordered_set>

namespace cordon::conformance {
namespace {

constexpr std::size_t quiescence_memory_limit = std::size_t{64} << 20;
/// One search for an accepting state visits at most this many edges.
constexpr std::int64_t quiescence_search_budget = 200'000;

}  // namespace

std::vector<std::uint32_t> QuiescenceAnalysis::list_event_actions(LazyGraph::Node& node) {
  std::set<std::uint32_t> action_ids;
  for (const LazyGraph::Edge& edge : graph_->expand_node(node)) {
    if (const ObservableLabel label = models_.labels[edge.label]; label.is_event())
      action_ids.insert(label.label->action->id);
  }
  return {std::from_range, action_ids};
}

bool QuiescenceAnalysis::has_only_events(LazyGraph::Node& node) {
  return std::ranges::all_of(graph_->expand_node(node),
                             [this](const LazyGraph::Edge& edge) { return models_.labels[edge.label].is_event(); });
}

/// Searches breadth first. Returns false only if it has visited every state that it may reach.
bool QuiescenceAnalysis::may_accept_without(const std::vector<std::uint32_t>& event_actions, LazyGraph::Node& start) {
  std::unordered_map<StateId, bool>& results = results_[event_actions];
  std::vector<std::pair<LazyGraph::Node*, std::size_t>> queue{{&start, 0}};  // Each node has the index of its parent.
  std::unordered_set<Bytes> visited{start.packed_states};
  const auto record_result = [&](std::size_t index, bool result) {
    if (queue[index].first->is_cached()) results.try_emplace(queue[index].first->id, result);
  };
  std::int64_t budget = quiescence_search_budget;
  for (std::size_t index = 0; index < queue.size() && budget >= 0; ++index) {
    LazyGraph::Node& node = *queue[index].first;
    const auto known = results.find(node.id);
    if (node.is_accepting || (known != results.end() && known->second)) {
      for (; index != 0; index = queue[index].second) record_result(queue[index].second, true);
      return true;
    }
    if (known != results.end()) continue;
    const bool must_send_event = has_only_events(node);
    budget -= std::ssize(node.edges) + 1;
    for (std::uint32_t edge_index = 0; edge_index < node.edges.size(); ++edge_index) {
      const Action& action = *models_.labels[node.edges[edge_index].label].label->action;
      if (!must_send_event && std::ranges::binary_search(event_actions, action.id)) continue;
      LazyGraph::Node& target = graph_->follow_edge(node, edge_index);
      if (visited.insert(target.packed_states).second) queue.emplace_back(&target, index);
    }
  }
  for (std::size_t index = 0; index < queue.size(); ++index) record_result(index, budget < 0);
  return budget < 0;
}

bool QuiescenceAnalysis::is_event_required(StateView state) {
  if (!graph_) graph_.emplace(models_.machine, quiescence_memory_limit);
  graph_->end_walk();
  std::string packed_state;
  LazyGraph::append_packed_state(state, packed_state);
  LazyGraph::Node& node = graph_->intern_node(packed_state);
  if (node.is_accepting) return false;
  const std::vector<std::uint32_t> event_actions = list_event_actions(node);
  return !event_actions.empty() && (has_only_events(node) || !may_accept_without(event_actions, node));
}

TestCase::Quiescence QuiescenceAnalysis::classify_quiescence(std::span<const StateView> states) {
  if (!std::ranges::all_of(states, [this](StateView state) { return is_event_required(state); }))
    return TestCase::Quiescence::Allowed;
  const auto is_model_accepting = [this](StateView state) {
    return models_.get_generator().evaluate_state(state).is_model_accepting;
  };
  const bool may_model_stop =
      models_.machine->get_nondeterminism().has_accepting_condition && std::ranges::any_of(states, is_model_accepting);
  return may_model_stop ? TestCase::Quiescence::Inconclusive : TestCase::Quiescence::Fails;
}

bool QuiescenceAnalysis::can_end_after_quiescence(std::span<const StateView> states) {
  return std::ranges::all_of(states, [this](StateView state) {
    return models_.get_generator().evaluate_state(state).is_accepting || is_event_required(state);
  });
}

}  // namespace cordon::conformance
