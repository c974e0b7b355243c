#pragma once

#include "app/commands/command_context.hpp"
#include "app/exploration_report.hpp"

namespace cordon::app {

/// Writes to each of `options.failure_files` a suite with a test for the trace of each violation in `report`.
void save_counterexamples(CommandContext& command, const CheckOptions& options, MachineContext& context,
                          const ExplorationReport& report);

}  // namespace cordon::app
