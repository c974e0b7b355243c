#pragma once

#include <functional>
#include <optional>

#include "graph/graph.hpp"

namespace cordon::explore {

inline constexpr std::uint64_t unbounded = UINT64_MAX;

/// Reaching one of these bounds leaves a graph incomplete.
struct SearchBounds {
  std::uint64_t max_states = unbounded;
  std::uint64_t max_steps = unbounded;
  std::uint64_t max_depth = unbounded;
  std::uint64_t max_steps_per_state = unbounded;
  std::uint64_t max_errors = unbounded;
  std::uint64_t max_seconds = unbounded;
  std::uint64_t max_memory_bytes = unbounded;
};

enum class StopReason : std::uint8_t {
  States,
  Steps,
  Depth,
  StepsPerState,
  Errors,
  Time,
  Memory,
  OutOfMemory,
  Interrupt
};

struct SearchOptions {
  SearchBounds bounds = {};
  bool should_keep_edges = true;
  unsigned thread_count = 1;
  /// States at this depth are not expanded. Unlike a bound, this is requested, so the graph counts as complete.
  std::uint64_t depth_limit = unbounded;
  /// If it is set, only the states for which it returns true are expanded, and the graph counts as complete too.
  std::function<bool(StateView)> should_expand = {};
  bool should_stop_at_accepting = false;
  std::function<void(std::uint64_t states, std::uint64_t transitions)> report_progress = {};
};

/// The number of states of one kind, and the one that is nearest to the start.
struct StateCount {
  StateId first_state = no_state;
  std::uint64_t count = 0;

  void add_state(StateId state) {
    if (count++ == 0) first_state = state;
  }
};

/// A counterexample to a liveness property: a path to `state`, and a cycle if the run is infinite.
struct LivenessViolation {
  std::string description;
  std::uint64_t state_count = 0;  ///< This many states violate the property.
  StateId state = no_state;       ///< This is the violating state that is nearest to the start.
  std::vector<EdgeId> stem = {};
  std::vector<EdgeId> cycle = {};  ///< It leads from `state` back to it, and is empty if the run is finite.
};

struct Exploration {
  Graph graph;  ///< It holds only the states, unless edges were kept.
  std::optional<StopReason> stop_reason;
  std::uint64_t transition_count = 0;
  std::uint64_t filtered_count = 0;
  std::vector<StateId> level_starts;       ///< These are the first state at each depth.
  std::vector<std::int64_t> label_counts;  ///< These are the numbers of transitions, indexed by LabelId.
  std::vector<std::pair<const std::string*, StateCount>> errors;
  StateCount accepting_states;
  StateCount model_dead_ends;     ///< In these, a model's accepting condition is false.
  StateCount scenario_dead_ends;  ///< In these, only the scenario does not accept.
  StateCount filtered_ends;       ///< These do not accept, and a filter removed all their steps.
  std::uint64_t reached_goal_mask = 0;
  std::vector<LivenessViolation> liveness_violations;

  bool is_out_of_memory() const { return stop_reason == StopReason::Memory || stop_reason == StopReason::OutOfMemory; }
};

/// Explores `machine` breadth first. States are numbered in the order of their parents and steps, so the result does
/// not depend on the number of threads. Throws an Error if the model fails.
Exploration explore_machine(std::shared_ptr<Machine> machine, const SearchOptions& options);

/// Returns the statistics that a search of `graph` would give.
Exploration summarize_graph(Graph graph);

}  // namespace cordon::explore
