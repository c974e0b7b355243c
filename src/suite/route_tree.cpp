#include "suite/route_tree.hpp"

#include <queue>

#include "support/interrupt.hpp"
#include "support/random.hpp"

namespace cordon::suite {
namespace {

/// There may be as many extra routes as nodes, and this many more.
constexpr std::size_t min_extra_route_count = 128;
constexpr std::size_t max_subset_test_work = 20'000'000;
// The sampled systems number at most this many, and visit at most this many edges in total.
constexpr std::size_t max_sampled_systems = 256;
constexpr std::size_t max_sampling_work = 5'000'000;

/// When a system sends an event that the tester could preempt with a call.
enum class EventTiming : std::uint8_t { OnlyIfRequired, Always, Late, Random };

/// Returns for each edge whether a fixed system lets a tester take it. `pick_index` selects one of so many choices.
std::vector<bool> list_taken_edges(const conformance::TestGame& game, EventTiming timing,
                                   std::function_ref<std::size_t(std::size_t)> pick_index) {
  const Graph& graph = game.distances.graph;
  std::vector<bool> is_taken(graph.edges.size());
  for (const StateId node : graph.get_state_ids()) {
    std::map<std::uint32_t, std::vector<EdgeId>> edges_by_call;
    for (const EdgeId edge : graph.get_out_edge_ids(node)) {
      const conformance::ObservableLabel label = game.get_observable_label(edge);
      if (!label.is_event() || graph.edges[edge].target != node) edges_by_call[label.call_id].push_back(edge);
    }
    const bool is_required = game.is_event_required(node);
    const bool is_immediate = edges_by_call.contains(0) && (timing == EventTiming::Always ||
                                                            (timing == EventTiming::OnlyIfRequired && is_required) ||
                                                            (timing == EventTiming::Random && pick_index(2) == 0));
    for (const auto& [call_id, edges] : edges_by_call) {
      if (call_id == 0 ? is_immediate || is_required : !is_immediate) is_taken[edges[pick_index(edges.size())]] = true;
    }
  }
  return is_taken;
}

}  // namespace

RouteTree::RouteTree(const conformance::TestGame& game)
    : game_(game),
      distances_(game.distances),
      edge_assumptions_(distances_.graph.edges.size()),
      max_extra_route_count_(distances_.size() + min_extra_route_count),
      assumption_stamps_(distances_.graph.edges.size() + distances_.size()) {
  for (const StateId node : distances_.graph.get_state_ids()) compute_edge_assumptions(node);
  reset_routes();
  is_complete_ = add_minimal_routes();
  if (is_complete_) return;
  reset_routes();
  add_sampled_routes();
}

void RouteTree::compute_edge_assumptions(StateId node) {
  const Graph& graph = distances_.graph;
  // It maps a call id and a target to the first such edge. An event that changes nothing only delays the other steps.
  std::map<std::uint32_t, std::map<StateId, EdgeId>> outcomes;
  for (const EdgeId edge : graph.get_out_edge_ids(node)) {
    const conformance::ObservableLabel label = game_.get_observable_label(edge);
    if (!label.is_event() || graph.edges[edge].target != node)
      outcomes[label.call_id].try_emplace(graph.edges[edge].target, edge);
  }
  for (const EdgeId edge : graph.get_out_edge_ids(node)) {
    const conformance::ObservableLabel label = game_.get_observable_label(edge);
    if (label.is_event() && graph.edges[edge].target == node) continue;
    if (!label.is_event() && outcomes.contains(0)) edge_assumptions_[edge].push_back(graph.edges.size() + node);
    const std::map<StateId, EdgeId>& targets = outcomes[label.call_id];
    if (targets.size() > 1 || (label.is_event() && !game_.is_event_required(node)))
      edge_assumptions_[edge].push_back(targets.at(graph.edges[edge].target));
  }
}

bool RouteTree::contains_assumption(std::uint32_t set, std::uint32_t assumption) const {
  while (set != no_assumptions && sets_[set].assumption != assumption) set = sets_[set].parent;
  return set != no_assumptions;
}

std::uint32_t RouteTree::find_route(StateId node, std::uint32_t assumptions) const {
  const auto found = std::ranges::find(routes_by_node_[node], assumptions,
                                       [this](std::uint32_t route) { return routes_[route].assumptions; });
  return found == routes_by_node_[node].end() ? none : *found;
}

std::uint32_t RouteTree::find_extension(std::uint32_t assumptions, EdgeId edge) const {
  for (const std::uint32_t assumption : edge_assumptions_[edge]) {
    if (const auto found = extended_sets_.find({assumptions, assumption}); found != extended_sets_.end()) {
      assumptions = found->second;
    } else if (!contains_assumption(assumptions, assumption)) {
      return none;
    }
  }
  return assumptions;
}

void RouteTree::reset_routes() {
  routes_.clear();
  routes_by_node_.assign(distances_.size(), {});
  extra_route_count_ = 0;
  sets_.assign(1, {});
  extended_sets_.clear();
  for (const StateId node : distances_.graph.initial_states) {
    routes_by_node_[node].push_back(routes_.size());
    routes_.push_back({node, no_assumptions, none, no_edge, 0});
  }
}

/// A route visits no node twice, so it has none of the assumptions of `edge` yet.
std::uint32_t RouteTree::add_route(std::uint32_t parent, EdgeId edge) {
  std::uint32_t set = routes_[parent].assumptions;
  for (const std::uint32_t assumption : edge_assumptions_[edge]) {
    const auto [entry, is_new] = extended_sets_.try_emplace({set, assumption}, sets_.size());
    if (is_new) sets_.push_back({set, assumption, sets_[set].size + 1});
    set = entry->second;
  }
  const StateId node = distances_.get_target(edge);
  const auto route = static_cast<std::uint32_t>(routes_.size());
  if (!routes_by_node_[node].empty()) ++extra_route_count_;
  routes_by_node_[node].push_back(route);
  routes_[parent].children.push_back(route);
  routes_.push_back({node, set, parent, edge, routes_[parent].length + 1});
  return route;
}

/// Returns whether a route to the target of `edge` assumes no more than `parent` and `edge` do.
bool RouteTree::has_subset_route(std::uint32_t parent, EdgeId edge, std::size_t& work) {
  const std::vector<std::uint32_t>& other_routes = routes_by_node_[distances_.get_target(edge)];
  if (other_routes.empty()) return false;
  const std::size_t stamp = ++work;
  for (const std::uint32_t assumption : edge_assumptions_[edge]) assumption_stamps_[assumption] = stamp;
  for (std::uint32_t set = routes_[parent].assumptions; set != no_assumptions; set = sets_[set].parent) {
    assumption_stamps_[sets_[set].assumption] = stamp;
    ++work;
  }
  return std::ranges::any_of(other_routes, [&](std::uint32_t route) {
    std::uint32_t set = routes_[route].assumptions;
    for (; set != no_assumptions && assumption_stamps_[sets_[set].assumption] == stamp; set = sets_[set].parent) ++work;
    return set == no_assumptions;
  });
}

/// Adds routes in the order of their number of assumptions, so that none has a subset of those of an earlier one.
/// Returns false if they are too many.
bool RouteTree::add_minimal_routes() {
  // It holds the number of assumptions, the length, the parent and the edge.
  using Extension = std::tuple<std::size_t, std::uint32_t, std::uint32_t, EdgeId>;
  std::priority_queue<Extension, std::vector<Extension>, std::greater<>> extensions;
  const auto enqueue_extensions = [&](std::uint32_t route) {
    const Route& parent = routes_[route];
    for (const EdgeId edge : distances_.graph.get_out_edge_ids(parent.node)) {
      if (distances_.is_live(edge) && distances_.get_target(edge) != parent.node)
        extensions.emplace(sets_[parent.assumptions].size + edge_assumptions_[edge].size(), parent.length, route, edge);
    }
  };
  for (std::uint32_t route = 0; route < routes_.size(); ++route) enqueue_extensions(route);
  for (std::size_t work = 0; !extensions.empty();) {
    const auto [assumption_count, length, parent, edge] = extensions.top();
    extensions.pop();
    if (!has_subset_route(parent, edge, work)) enqueue_extensions(add_route(parent, edge));
    if (extra_route_count_ > max_extra_route_count_ || work > max_subset_test_work + distances_.graph.edges.size())
      return false;
  }
  return true;
}

/// Adds a route to each node that `is_taken` edges reach, unless one consists of such edges already.
void RouteTree::add_routes_for_system(std::function_ref<bool(EdgeId)> is_taken) {
  throw_if_interrupted();
  std::vector<bool> is_route_taken(routes_.size());
  std::vector<bool> is_reached(distances_.size());
  std::vector<std::uint32_t> queue;
  for (std::uint32_t index = 0; index < routes_.size(); ++index) {
    const Route& route = routes_[index];
    is_route_taken[index] = route.parent == none || (is_route_taken[route.parent] && is_taken(route.edge));
    if (!is_route_taken[index] || is_reached[route.node]) continue;
    is_reached[route.node] = true;
    queue.push_back(index);
  }
  for (std::size_t queue_index = 0; queue_index < queue.size(); ++queue_index) {
    const std::uint32_t parent = queue[queue_index];
    for (const EdgeId edge : distances_.graph.get_out_edge_ids(routes_[parent].node)) {
      const StateId target = distances_.get_target(edge);
      if (is_reached[target] || !distances_.is_live(edge) || !is_taken(edge)) continue;
      if (extra_route_count_ == max_extra_route_count_ && !routes_by_node_[target].empty()) continue;
      is_reached[target] = true;
      queue.push_back(add_route(parent, edge));
    }
  }
}

void RouteTree::add_sampled_routes() {
  const auto add_system = [this](EventTiming timing, std::function_ref<std::size_t(std::size_t)> pick_index) {
    const std::vector<bool> is_taken = list_taken_edges(game_, timing, pick_index);
    // An edge that merges with another has that edge's assumptions.
    std::vector<bool> is_assumed(assumption_stamps_.size());
    for (const EdgeId edge : distances_.graph.get_edge_ids()) {
      for (const std::uint32_t assumption : edge_assumptions_[edge])
        is_assumed[assumption] = is_assumed[assumption] || is_taken[edge];
    }
    add_routes_for_system([&](EdgeId edge) {
      return std::ranges::all_of(edge_assumptions_[edge],
                                 [&](std::uint32_t assumption) { return is_assumed[assumption]; });
    });
  };
  for (const EventTiming timing : {EventTiming::OnlyIfRequired, EventTiming::Always, EventTiming::Late}) {
    add_system(timing, [](std::size_t /*count*/) { return std::size_t{0}; });
    add_system(timing, [](std::size_t count) { return count - 1; });
  }
  FastRandomGenerator random(0);
  const std::size_t system_count = std::min(max_sampled_systems, max_sampling_work / distances_.graph.edges.size());
  for (std::size_t index = 0; index < system_count && extra_route_count_ < max_extra_route_count_; ++index) {
    add_system(index % 2 == 0 ? EventTiming::OnlyIfRequired : EventTiming::Random,
               [&](std::size_t count) -> std::size_t { return random.next_below(count); });
  }
  add_routes_for_system([](EdgeId /*edge*/) { return true; });
}

}  // namespace cordon::suite
