#pragma once

// The commands that select runs of a machine. They treat a diagram as they do any other model.

#include "app/commands/command_context.hpp"

namespace cordon::app {

ExitCode execute_sample(CommandContext& command, const SampleOptions& options);
ExitCode execute_ensemble(CommandContext& command, const EnsembleOptions& options);

}  // namespace cordon::app
