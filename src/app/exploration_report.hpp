#pragma once

// These functions describe the findings of an exploration to the user.

#include "app/machine_context.hpp"

namespace cordon::app {

struct ExplorationReport {
  struct Violation {
    std::string description;
    std::vector<std::string> labels = {};  ///< These are the labels of a shortest trace.
    std::string trace = {};                ///< This text shows the changes of the state at each step.
    std::size_t cycle_length = 0;          ///< This many labels at the end of the trace form a cycle.
  };

  ExitCode get_exit_code() const;

  std::vector<Violation> violations;
  std::string stop_message;  ///< It says why the graph is incomplete, and what to do.
};

/// With `is_strict`, which `check` sets, these are violations and not warnings: dead ends that a model causes, liveness
/// violations, `sometimes` conditions that no state satisfies, and error states that a construct prunes.
ExplorationReport make_exploration_report(MachineContext& context, const explore::Exploration& exploration,
                                          bool is_strict);

/// Returns why the graph is incomplete and what to do, or an empty string if it is complete.
std::string describe_stop_reason(const MachineContext& context, const explore::Exploration& exploration);

/// Warns about each invocation in a scenario that matches none of `used_labels`.
void warn_about_unmatched_patterns(MachineContext& context, const std::vector<const LabelTable::Entry*>& used_labels);

/// Warns if a step bypasses a model. `generate` rejects such a machine, but other commands continue.
void warn_about_bypass(MachineContext& context, const explore::Exploration& exploration);

/// Returns the number of transitions of each action that the machine offers, in the order of the action ids.
std::vector<std::pair<const Action*, std::uint64_t>> count_firings(const MachineContext& context,
                                                                   const explore::Exploration& exploration);

}  // namespace cordon::app
