#include "run/walk_finder.hpp"

namespace cordon::run {
namespace {

constexpr std::size_t min_indexed_edge_count = 32;

}  // namespace

std::optional<std::uint32_t> WalkFinder::find_first_edge(const LazyGraph::Node& node, std::uint32_t observation_id) {
  if (node.edges.size() < min_indexed_edge_count || !node.is_cached()) return graph_.find_edge(node, observation_id);
  const auto [entry, is_new] = edge_indexes_.try_emplace(node.id);
  for (std::uint32_t index = 0; is_new && index < node.edges.size(); ++index)
    entry->second.try_emplace(graph_.get_observation_id(node.edges[index]), index);
  const auto found = entry->second.find(observation_id);
  return found == entry->second.end() ? std::nullopt : std::optional(found->second);
}

bool WalkFinder::has_expected_data(const LazyGraph::Node& node, const conformance::TestResult& result, StateId state) {
  if (state == no_state || !result.get_expected_state) return false;
  const std::vector<Value> data = result.get_expected_state(state).data;
  return !data.empty() && std::ranges::contains(graph_.get_expected_state(node).data, to_text(data.front()), to_text);
}

LazyGraph::Path WalkFinder::follow_steps(LazyGraph::Node* node, const conformance::TestResult& result) {
  LazyGraph::Path path;
  for (const conformance::TestResult::Step& step : result.steps) {
    const auto [entry, is_new] = observation_ids_.try_emplace(step.label);
    if (is_new) entry->second = graph_.models.labels[graph_.machine->get_labels().intern(*step.label)].observation_id;
    const std::optional<std::uint32_t> first_edge = find_first_edge(*node, entry->second);
    if (!first_edge) break;
    // The edges between which the observers choose are adjacent.
    path.push_back(*first_edge);
    for (std::uint32_t index = *first_edge + 1;
         index < node->edges.size() && graph_.get_observation_id(node->edges[index]) == entry->second; ++index) {
      if (has_expected_data(graph_.follow_edge(*node, index), result, step.state)) path.back() = index;
    }
    node = &graph_.follow_edge(*node, path.back());
  }
  return path;
}

Walk WalkFinder::find_longest_prefix(const conformance::TestResult& result) {
  Walk best;
  std::pair<std::size_t, bool> best_score{0, false};
  for (std::uint32_t index = 0; index < graph_.initial_nodes.size(); ++index) {
    LazyGraph::Path path = follow_steps(graph_.initial_nodes[index], result);
    if (index != 0 && path.size() < best_score.first) continue;
    const std::pair score(path.size(),
                          graph_.initial_nodes.size() > 1 &&
                              has_expected_data(*graph_.initial_nodes[index], result, result.initial_state));
    if (score <= best_score) continue;
    best = {index, std::move(path)};
    best_score = score;
  }
  return best;
}

}  // namespace cordon::run
