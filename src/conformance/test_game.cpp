#include "conformance/test_game.hpp"

#include <algorithm>

#include "support/interrupt.hpp"

namespace cordon::conformance {
namespace {

/// After the attractor computations have visited this many edges in total, a node counts as controllable only if a
/// forced edge leads to it from a controllable node.
constexpr std::size_t max_attractor_work = 5'000'000;

}  // namespace

TestGame::TestGame(const DeterminizedGraph& determinized_graph, const GraphDistances& graph_distances,
                   StepAnalyzer& analyzer)
    : determinized(determinized_graph),
      distances(graph_distances),
      has_events_(graph_distances.size()),
      is_event_required_(graph_distances.size()) {
  if (!determinized.has_choices()) return;
  for (const EdgeId edge : distances.graph.get_edge_ids()) {
    if (get_observable_label(edge).is_event()) has_events_[distances.edge_sources[edge]] = true;
  }
  for (const StateId node : distances.graph.get_state_ids()) {
    if (!has_events_[node] || is_accepting(node)) continue;
    throw_if_interrupted();
    const std::vector<State> states = determinized.get_machine_states(node);
    is_event_required_[node] =
        analyzer.quiescence.classify_quiescence(to_views(states)) != TestCase::Quiescence::Allowed;
  }
  assign_completion_edges();
}

/// Searches backwards from the accepting nodes three times, and accepts more edges each time.
void TestGame::assign_completion_edges() {
  completion_edges_.assign(distances.size(), no_edge);
  const ChoiceSets choice_sets = compute_choice_sets();
  std::vector<std::uint32_t> losing_counts = choice_sets.set_sizes;
  // An event that changes nothing only delays the others.
  for (const EdgeId edge : distances.graph.get_edge_ids()) {
    if (get_observable_label(edge).is_event() && distances.get_target(edge) == distances.edge_sources[edge])
      --losing_counts[choice_sets.set_by_edge[edge]];
  }
  std::vector<StateId> queue;
  for (const StateId node : distances.graph.get_state_ids()) {
    if (is_accepting(node)) queue.push_back(node);
  }
  const auto search_backwards = [&](std::function_ref<bool(StateId, EdgeId)> is_acceptable) {
    for (std::size_t queue_index = 0; queue_index < queue.size(); ++queue_index) {
      for (const auto [source, edge] : distances.incoming[queue[queue_index]]) {
        if (is_accepting(source) || completion_edges_[source] != no_edge || !is_acceptable(source, edge)) continue;
        completion_edges_[source] = edge;
        queue.push_back(source);
      }
    }
  };
  search_backwards(
      [&](StateId /*source*/, EdgeId edge) { return --losing_counts[choice_sets.set_by_edge[edge]] == 0; });
  search_backwards(
      [&](StateId source, EdgeId edge) { return !get_observable_label(edge).is_event() || is_event_required(source); });
  search_backwards([](StateId /*source*/, EdgeId /*edge*/) { return true; });
}

TestGame::ChoiceSets TestGame::compute_choice_sets() const {
  ChoiceSets choice_sets{
      .set_by_edge = {}, .set_sizes = {}, .event_counts = std::vector<std::uint32_t>(distances.size())};
  for (const StateId node : distances.graph.get_state_ids()) {
    std::map<std::uint32_t, std::uint32_t> set_by_call;
    for (const Edge& edge : distances.graph.get_out_edges(node)) {
      const ObservableLabel observable = determinized.get_observable_label(edge.label);
      const auto [entry, is_new] = set_by_call.try_emplace(observable.call_id, choice_sets.set_sizes.size());
      const std::uint32_t set_index = entry->second;
      if (is_new) choice_sets.set_sizes.push_back(observable.is_event() && !is_event_required(node) ? 1 : 0);
      choice_sets.set_by_edge.push_back(set_index);
      ++choice_sets.set_sizes[set_index];
      if (observable.is_event()) ++choice_sets.event_counts[node];
    }
  }
  return choice_sets;
}

/// Returns whether the tester can force the system from an initial node to `goal`. It grows the attractor of `goal`
/// backwards: a node joins once all of its events, and all edges of one of its choice sets, lead into the attractor.
/// `work` accumulates the number of visited edges.
bool TestGame::can_force(StateId goal, const ChoiceSets& choice_sets, std::size_t& work) const {
  std::unordered_map<std::uint32_t, std::uint32_t> winning_counts;
  struct Progress {
    std::uint32_t winning_event_count = 0;
    bool has_winning_move = false;
    bool is_winning = false;
  };
  std::unordered_map<StateId, Progress> nodes{{goal, {.is_winning = true}}};
  for (std::vector<StateId> stack{goal}; !stack.empty() && work < max_attractor_work;) {
    const StateId node = stack.back();
    stack.pop_back();
    if (distances.from_start.distance[node] == 0) return true;
    for (const auto [source, edge] : distances.incoming[node]) {
      ++work;
      Progress& progress = nodes[source];
      if (get_observable_label(edge).is_event()) ++progress.winning_event_count;
      const std::uint32_t set_index = choice_sets.set_by_edge[edge];
      if (++winning_counts[set_index] == choice_sets.set_sizes[set_index]) progress.has_winning_move = true;
      if (progress.is_winning || !progress.has_winning_move ||
          progress.winning_event_count < choice_sets.event_counts[source])
        continue;
      progress.is_winning = true;
      stack.push_back(source);
    }
  }
  return false;
}

std::vector<EdgeId> TestGame::find_uncontrollable_edges() const {
  if (!determinized.has_choices()) return {};
  const ChoiceSets choice_sets = compute_choice_sets();
  const auto is_forced = [&](EdgeId edge) {
    return choice_sets.set_sizes[choice_sets.set_by_edge[edge]] == 1 &&
           (get_observable_label(edge).is_event() || choice_sets.event_counts[distances.edge_sources[edge]] == 0);
  };
  std::vector<bool> is_controllable(distances.size());
  std::vector<EdgeId> uncontrollable;
  std::size_t work = 0;
  for (const StateId node : distances.graph.get_state_ids()) {
    is_controllable[node] =
        is_controllable[node] || distances.from_start.distance[node] == 0 || can_force(node, choice_sets, work);
    for (const Edge& edge : distances.graph.get_out_edges(node)) {
      const EdgeId id = distances.graph.get_edge_id(edge);
      if (is_controllable[node] && is_forced(id)) {
        is_controllable[edge.target] = true;
      } else if (distances.is_live(id)) {
        uncontrollable.push_back(id);
      }
    }
  }
  return uncontrollable;
}

}  // namespace cordon::conformance
