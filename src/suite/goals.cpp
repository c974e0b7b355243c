#include "suite/goals.hpp"

#include <fmt/format.h>

#include "support/error.hpp"

namespace cordon::suite {
namespace {

constexpr std::size_t max_pair_count = 20'000'000;

/// Numbers goals consecutively, in the order in which edges first cover them.
class GoalNumbering {
 public:
  GoalNumbering(const GraphDistances& distances, Goal goal)
      : distances_(distances), goal_(goal), goal_by_state_(goal == Goal::States ? distances.size() : 0, no_goal) {}

  void append_edge_goals(EdgeId edge, std::vector<std::uint32_t>& goals) {
    const Graph& graph = distances_.graph;
    switch (goal_) {
      case Goal::States: {
        goals.push_back(get_state_goal(distances_.get_target(edge)));
        // A test also covers its initial state, but it needs at least one step.
        const StateId source = distances_.edge_sources[edge];
        if (distances_.from_start.distance[source] == 0 || source == distances_.get_target(edge))
          goals.push_back(get_state_goal(source));
        break;
      }
      case Goal::Actions:
        goals.push_back(get_keyed_goal(goal_by_action_, graph.get_label(graph.edges[edge]).action->id));
        break;
      case Goal::Requirements:
        for (const std::string& requirement : graph.get_label(graph.edges[edge]).requirements)
          goals.push_back(get_keyed_goal(goal_by_requirement_, requirement));
        break;
      case Goal::Transitions:
      case Goal::Pairs: goals.push_back(goal_count_++); break;
    }
  }

 private:
  static constexpr std::uint32_t no_goal = UINT32_MAX;

  std::uint32_t get_state_goal(StateId state) {
    if (goal_by_state_[state] == no_goal) goal_by_state_[state] = goal_count_++;
    return goal_by_state_[state];
  }
  template <class Key>
  static std::uint32_t get_keyed_goal(std::map<Key, std::uint32_t>& goal_by_key, const Key& key) {
    return goal_by_key.try_emplace(key, goal_by_key.size()).first->second;
  }

  const GraphDistances& distances_;
  Goal goal_;
  std::uint32_t goal_count_ = 0;
  std::vector<std::uint32_t> goal_by_state_;
  std::map<std::uint32_t, std::uint32_t> goal_by_action_;
  std::map<std::string, std::uint32_t> goal_by_requirement_;
};

}  // namespace

Goals::Goals(const GraphDistances& distances, Goal goal) {
  const Graph& graph = distances.graph;
  GoalNumbering numbering(distances, goal);
  std::size_t max_goals_per_edge = 1;
  for (const EdgeId edge : graph.get_edge_ids()) {
    if (distances.is_live(edge)) numbering.append_edge_goals(edge, goals_);
    first_goal_index_.push_back(static_cast<std::uint32_t>(goals_.size()));
    if (goal == Goal::Requirements) max_goals_per_edge = std::max(max_goals_per_edge, get_edge_goals(edge).size());
    for (const std::uint32_t goal_id : get_edge_goals(edge)) {
      if (goal_id == shortest_witnesses_.size()) shortest_witnesses_.push_back(edge);
      EdgeId& witness = shortest_witnesses_[goal_id];
      if (distances.get_min_test_length(edge) < distances.get_min_test_length(witness)) witness = edge;
    }
  }
  size_ = shortest_witnesses_.size();
  for (const EdgeId edge : shortest_witnesses_)
    min_length_limit_ = std::max(min_length_limit_, distances.get_min_test_length(edge));
  const std::size_t free_goal_count = goal == Goal::States ? std::min(size_, graph.initial_states.size()) : 0;
  lower_bound_ =
      std::max<std::size_t>(min_length_limit_, (size_ - free_goal_count + max_goals_per_edge - 1) / max_goals_per_edge);
}

Graph make_line_graph(const Graph& graph) {
  std::size_t pair_count = 0;
  for (const Edge& edge : graph.edges) pair_count += graph.get_out_edges(edge.target).size();
  if (pair_count > max_pair_count) {
    throw Error(
        fmt::format("the machine has {} pairs of transitions, past the limit of {}", pair_count, max_pair_count),
        "slice it further, or cover transitions");
  }
  Graph pairs;
  const std::size_t first_edge_state = graph.initial_states.size();
  const auto copy_out_edges = [&](StateId state) {
    for (const EdgeId edge : graph.get_out_edge_ids(state))
      pairs.edges.push_back({to_id<LabelId>(edge), to_id<StateId>(first_edge_state + edge)});
    pairs.flags.push_back(graph.flags[state]);
    pairs.finish_state_edges();
  };
  for (const StateId state : graph.initial_states) {
    pairs.initial_states.push_back(to_id<StateId>(pairs.get_state_count()));
    copy_out_edges(state);
  }
  for (const Edge& edge : graph.edges) copy_out_edges(edge.target);
  return pairs;
}

}  // namespace cordon::suite
