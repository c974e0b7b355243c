#pragma once

#include <chrono>

#include "run/failure_replayer.hpp"
#include "run/trace_conversion.hpp"

namespace cordon::run {

/// Makes a failing walk shorter, and then its arguments simpler, by local search. Every candidate is a path of the
/// graph, so the machine allows it. Each function that returns a bool returns whether it has found a better walk.
class WalkMinimizer {
 public:
  using Clock = std::chrono::steady_clock;

  WalkMinimizer(FailureReplayer& replayer, conformance::LazyDeterminizedGraph& graph, Walk failing_walk,
                Clock::time_point deadline);

  /// Applies every transformation until none improves the walk, or the budget is exhausted.
  void minimize_walk();

  const Walk& get_best_walk() const { return best_; }
  std::size_t get_attempt_count() const { return attempt_count_; }
  /// The budget limits labels as well as time: every new label is kept, so memory may run out first.
  bool is_budget_exhausted() const;

 private:
  using Path = LazyGraph::Path;
  enum class CallScope : std::uint8_t { UsedCalls, AllCalls };

  std::vector<LazyGraph::Node*> get_best_nodes() const;
  void set_best_walk(Walk walk);
  bool is_better(const Path& path) const;
  bool try_path(const Path& path);
  bool try_labels(const LabelSequence& labels);

  bool try_shortcuts();
  Path remove_loops(std::size_t step_count) const;
  bool remove_ranges();
  bool remove_pairs();
  bool simplify_values();
  bool simplify_steps();
  bool try_shorter_paths(CallScope scope);

  FailureReplayer& replayer_;
  conformance::LazyDeterminizedGraph& graph_;
  Clock::time_point deadline_;

  std::size_t max_label_count_;
  Walk best_;
  LabelSequence best_labels_;
  std::set<Path> tried_paths_;
  std::size_t attempt_count_ = 0;
};

}  // namespace cordon::run
