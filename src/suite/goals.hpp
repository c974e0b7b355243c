#pragma once

#include <algorithm>

#include "graph/graph_distances.hpp"

namespace cordon::suite {

enum class Goal : std::uint8_t { Transitions, States, Actions, Requirements, Pairs };

/// Numbers the goals that a suite must cover, and lists those that each edge covers. Only live edges have goals.
class Goals {
 public:
  /// For Goal::Pairs, `distances` must be those of the graph that `make_line_graph` returns.
  Goals(const GraphDistances& distances, Goal goal);

  std::size_t size() const { return size_; }
  std::span<const std::uint32_t> get_edge_goals(EdgeId edge) const {
    return {goals_.data() + first_goal_index_[edge], goals_.data() + first_goal_index_[edge + 1]};
  }
  /// Returns for each goal the edge that covers it in the shortest test.
  const std::vector<EdgeId>& get_shortest_witnesses() const { return shortest_witnesses_; }
  /// Returns the least limit on the length of a test under which all goals can be covered.
  std::uint32_t get_min_length_limit() const { return min_length_limit_; }
  /// Returns a lower bound on the steps of a suite that covers all goals.
  std::size_t get_step_lower_bound() const { return lower_bound_; }

 private:
  std::vector<std::uint32_t> first_goal_index_{0};
  std::vector<std::uint32_t> goals_;
  std::vector<EdgeId> shortest_witnesses_;
  std::size_t size_ = 0;
  std::uint32_t min_length_limit_ = 0;
  std::size_t lower_bound_ = 0;
};

/// Records which goals have been covered.
class GoalCoverage {
 public:
  explicit GoalCoverage(const Goals& goals) : goals_(goals), is_covered_(goals.size()) {}

  bool covers_new_goal(EdgeId edge) const {
    return std::ranges::any_of(goals_.get_edge_goals(edge), [&](std::uint32_t goal) { return !is_covered_[goal]; });
  }
  /// Marks the goals of `edge`, and returns whether any of them was new.
  bool cover_edge(EdgeId edge) {
    const bool is_new = covers_new_goal(edge);
    for (const std::uint32_t goal : goals_.get_edge_goals(edge)) is_covered_[goal] = true;
    return is_new;
  }
  bool is_complete() const { return !std::ranges::contains(is_covered_, false); }

 private:
  const Goals& goals_;
  std::vector<bool> is_covered_;
};

/// Returns a graph with an edge for each pair of consecutive edges of `graph`, whose label is the id of the second one.
/// Its first states stand for the initial states, in order. Throws an Error if there are too many pairs.
Graph make_line_graph(const Graph& graph);

}  // namespace cordon::suite
