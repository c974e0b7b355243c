#include "run/walk_strategy.hpp"

#include <algorithm>
#include <bit>
#include <boost/container_hash/hash.hpp>
#include <cmath>
#include <utility>

namespace cordon::run {
namespace {

/// An edge that the system has missed this often is no longer steered towards.
constexpr std::uint8_t max_miss_count = 12;
// The search budgets start with this many edges and grow with each step, which keeps a step's amortized cost constant.
constexpr std::int64_t initial_search_budget = 1'000'000;
constexpr std::int64_t class_search_budget_per_step = 4;
constexpr std::int64_t transition_search_budget_per_step = 32;
// The swarm weights last for at most this many steps, and are lowered by at most this power of two.
constexpr std::uint32_t max_swarm_interval = 30;
constexpr double max_swarm_bias = 6;
constexpr int max_pick_attempts = 4;

}  // namespace

WalkStrategy::WalkStrategy(conformance::LazyDeterminizedGraph& graph, std::vector<double> weights)
    : graph_(graph),
      configured_weights_(weights),
      swarm_weights_(std::move(weights)),
      initial_state_size_(graph.initial_nodes.front()->packed_states.size()) {
  for (SearchState& search : progress_->searches) search.budget = initial_search_budget;
}

std::size_t WalkStrategy::get_size_class(std::size_t extra_size) {
  if (extra_size < exact_size_limit) return extra_size;
  return std::min<std::size_t>(exact_size_limit + std::bit_width(extra_size / exact_size_limit), size_class_count - 1);
}

std::uint32_t WalkStrategy::begin_walk(std::uint64_t seed, std::uint64_t walk_index) {
  // The odd multipliers spread consecutive seeds and indexes over the generator's states.
  random_ = FastRandomGenerator(((seed * 0x9E3779B97F4A7C15U) + walk_index) * 0xD1342543DE82EF95U);
  route_.clear();
  is_at_start_ = true;
  steps_until_resample_ = 0;
  return static_cast<std::uint32_t>(walk_index % graph_.initial_nodes.size());
}

/// Equal weights keep a walk near average states. So unless the user has given weights, each stretch of a walk favours
/// some actions at random, which fills and drains containers. This is swarm testing.
void WalkStrategy::resample_swarm_weights() {
  steps_until_resample_ = 1 + random_.next_below(max_swarm_interval);
  if (std::ranges::any_of(configured_weights_, [](double weight) { return weight != 0 && weight != 1; })) return;
  for (std::size_t action_id = 0; action_id < swarm_weights_.size(); ++action_id)
    swarm_weights_[action_id] = configured_weights_[action_id] * std::exp2(-max_swarm_bias * random_.next_fraction());
}

std::uint32_t WalkStrategy::sample_call(std::span<const SuccessorGenerator::CallGroup> calls) {
  double total_weight = 0;
  for (const SuccessorGenerator::CallGroup group : calls) {
    if (group.call_count != 0) total_weight += swarm_weights_[group.action_id];
  }
  double remaining_weight = random_.next_fraction() * total_weight;
  std::uint32_t first_call_index = 0;
  for (const SuccessorGenerator::CallGroup group : calls) {
    if (group.call_count == 0) continue;
    remaining_weight -= swarm_weights_[group.action_id];
    if (remaining_weight < 0) return first_call_index + random_.next_below(group.call_count);
    first_call_index += group.call_count;
  }
  return first_call_index;  // This index is past the last call, so it selects none.
}

std::uint32_t WalkStrategy::intern_label_class(const Edge& edge) {
  const std::vector<std::string>& requirements = graph_.get_label(edge).requirements;
  const auto label_class = static_cast<std::uint32_t>(
      (edge.action_id + (boost::hash_range(requirements.begin(), requirements.end()) % label_class_count)) %
      label_class_count);
  if (edge.label >= class_by_label_.size()) class_by_label_.resize(edge.label + 1);
  class_by_label_[edge.label] = label_class;
  return label_class;
}

WalkStrategy::ClassStatus& WalkStrategy::get_class_status(const Node& node, const Edge& edge) {
  const bool is_interned = edge.label < class_by_label_.size() && class_by_label_[edge.label];
  const std::size_t label_class = is_interned ? *class_by_label_[edge.label] : intern_label_class(edge);
  const std::size_t size = node.packed_states.size();
  const std::size_t size_class = get_size_class(size - std::min(size, initial_state_size_));
  const std::size_t effect_index = edge.is_loop ? effect_count - 1 : edge.size_change + 1;
  return progress_->class_statuses[(((label_class * size_class_count) + size_class) * effect_count) + effect_index];
}

/// Returns whether `edge` may be chosen at `priority`. It also registers the edge's step class if that is new.
bool WalkStrategy::is_candidate(Priority priority, const Node& node, const Edge& edge) {
  if (swarm_weights_[edge.action_id] == 0) return false;
  const bool is_often_missed = edge.miss_count >= max_miss_count;
  // Waiting for an event that never comes takes time, so it is avoided where the walk need not wait.
  if (priority == AnyEdge) return !(edge.is_event() && is_often_missed && node.is_accepting);
  if (edge.is_covered || is_often_missed) return false;
  if (priority == NewTransition) return true;
  ClassStatus& status = get_class_status(node, edge);
  if (status == ClassStatus::Unseen) {
    status = ClassStatus::Pending;
    ++progress_->pending_class_count;
    progress_->searches[NewStepClass].failure_count = 0;
  }
  return status == ClassStatus::Pending;
}

/// Picks an action by its weight, and then one of its candidate edges. The edges of one action are adjacent.
std::optional<std::uint32_t> WalkStrategy::pick_weighted_edge(Priority priority, Node& node) {
  const auto get_action_id = [&](std::uint32_t edge_index) { return node.edges[edge_index].action_id; };
  candidates_.clear();
  double total_weight = 0;
  for (std::uint32_t edge_index = 0; edge_index < node.edges.size(); ++edge_index) {
    const Edge& edge = node.edges[edge_index];
    if (!is_candidate(priority, node, edge)) continue;
    if (candidates_.empty() || get_action_id(candidates_.back()) != edge.action_id)
      total_weight += swarm_weights_[edge.action_id];
    candidates_.push_back(edge_index);
  }
  if (candidates_.empty()) return {};

  double remaining_weight = random_.next_fraction() * total_weight;
  std::size_t end = 0;
  while (true) {
    const std::size_t first = end;
    const std::uint16_t action_id = get_action_id(candidates_[first]);
    while (end < candidates_.size() && get_action_id(candidates_[end]) == action_id) ++end;
    remaining_weight -= swarm_weights_[action_id];
    if (remaining_weight < 0 || end == candidates_.size())
      return pick_uniform_edge(node, std::span(candidates_).subspan(first, end - first));
  }
}

/// A loop makes no progress, so the pick is repeated a few times if it gives one.
std::uint32_t WalkStrategy::pick_uniform_edge(const Node& node, std::span<const std::uint32_t> edge_indexes) {
  for (int attempt = 1;; ++attempt) {
    const std::uint32_t edge_index = edge_indexes[random_.next_below(edge_indexes.size())];
    if (!node.edges[edge_index].is_loop || attempt == max_pick_attempts) return edge_index;
  }
}

/// Searches the linked edges for the nearest node with a candidate, and stores the path to it in `route_`.
WalkStrategy::RouteResult WalkStrategy::find_route(Priority priority, Node& node, std::uint64_t remaining_steps) {
  SearchState& search = progress_->searches[priority];
  if (has_failed_from_all_starts(priority) || search.budget <= search.min_budget || !node.is_cached())
    return RouteResult::None;
  const auto has_candidate = [this, priority](const Node& other) {
    return std::ranges::any_of(other.edges, [&](const Edge& edge) { return is_candidate(priority, other, edge); });
  };
  const auto can_take_edge = [this](const Node& /*source*/, const Edge& edge) {
    return edge.target != nullptr && swarm_weights_[edge.action_id] != 0 && edge.miss_count < UINT8_MAX;
  };
  LazyGraph::SearchQuery query{has_candidate, can_take_edge, remaining_steps - 1, search.budget};
  const std::optional<LazyGraph::Path> path = graph_.find_shortest_path(node, query);
  const std::int64_t spent_budget = search.budget - query.edge_budget;
  search.budget = query.edge_budget;
  if (query.is_budget_exhausted()) {
    // The next search waits for a larger budget, or it would fail at the same point.
    search.min_budget = 2 * std::min(spent_budget, search.min_budget + initial_search_budget);
    return RouteResult::None;
  }
  if (!path) {
    if (!is_at_start_) return RouteResult::Restart;
    ++search.failure_count;
    return has_failed_from_all_starts(priority) ? RouteResult::None : RouteResult::Restart;
  }
  search.failure_count = 0;
  set_route(node, *path);
  if (priority == NewStepClass) progress_->detour_budget -= std::ssize(route_);
  return RouteResult::Found;
}

void WalkStrategy::set_route(const Node& start, const LazyGraph::Path& path) {
  route_.clear();
  const Node* source = &start;
  for (const std::uint32_t edge_index : path) {
    route_.emplace_back(source, edge_index);
    source = source->edges[edge_index].target;
  }
  std::ranges::reverse(route_);
}

std::uint32_t WalkStrategy::commit_choice(Node& node, std::uint32_t edge_index) {
  is_at_start_ = false;
  if (const Edge& edge = node.edges[edge_index]; !edge.is_covered) {
    ClassStatus& status = get_class_status(node, edge);
    if (status == ClassStatus::Pending) --progress_->pending_class_count;
    status = ClassStatus::Taken;
  }
  return edge_index;
}

std::optional<std::uint32_t> WalkStrategy::choose_edge(Node& node, std::uint64_t remaining_steps) {
  if (steps_until_resample_ == 0) {
    resample_swarm_weights();
  } else {
    --steps_until_resample_;
  }
  if (node.sampled_call) return 0;
  progress_->searches[NewStepClass].budget += class_search_budget_per_step;
  progress_->searches[NewTransition].budget += transition_search_budget_per_step;
  // The system may have left the route.
  if (!route_.empty() && route_.back().source != &node) route_.clear();
  if (route_.empty()) ++progress_->detour_budget;

  for (const Priority priority : {NewStepClass, NewTransition}) {
    if (!route_.empty() || is_exhausted()) break;
    if (const auto edge_index = pick_weighted_edge(priority, node)) return commit_choice(node, *edge_index);
    // At most half of all steps are on routes to new step classes, which leaves the rest for breadth.
    if (priority == NewStepClass && (progress_->pending_class_count == 0 || progress_->detour_budget < 0)) continue;
    if (find_route(priority, node, remaining_steps) == RouteResult::Restart) return {};
  }
  if (!route_.empty()) {
    const std::uint32_t edge_index = route_.back().edge_index;
    route_.pop_back();
    return commit_choice(node, edge_index);
  }
  if (const auto edge_index = pick_weighted_edge(AnyEdge, node)) return commit_choice(node, *edge_index);
  return {};
}

}  // namespace cordon::run
