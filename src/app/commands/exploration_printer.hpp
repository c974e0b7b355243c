#pragma once

#include "app/commands/command_context.hpp"
#include "app/exploration_report.hpp"

namespace cordon::app {

/// Prints the violations, the stop reason and the size of `exploration`, and returns them as a summary.
Json report_exploration(CommandContext& command, const MachineContext& context, const explore::Exploration& exploration,
                        const ExplorationReport& report);

/// Reports `exploration` into `summary`, and explains why there are no tests if its graph is incomplete or has errors.
/// `outcome_verb` is "written" or "run".
ExitCode require_usable_graph(CommandContext& command, MachineContext& context, const explore::Exploration& exploration,
                              Json& summary, std::string_view outcome_verb);

/// Prints how often each action fired, and adds the counts to `summary`.
void report_firings(CommandContext& command, const MachineContext& context, const explore::Exploration& exploration,
                    Json& summary);

/// Names the actions that have no transition.
void report_unfired_actions(CommandContext& command, const MachineContext& context,
                            const explore::Exploration& exploration, Json& summary);

}  // namespace cordon::app
