#pragma once

// The steps that `sample` and `ensemble` share.

#include "app/commands/command_context.hpp"

namespace cordon::app {

/// Checks the outputs of `options`, and opens the project.
Project open_project_for_sampling(CommandContext& command, const SamplingOptions& options);

/// Reports `exploration` into `summary`. An incomplete graph is no error here, since random walks need no graph.
ExitCode report_sampling_exploration(CommandContext& command, MachineContext& context,
                                     const explore::Exploration& exploration, Json& summary);

/// Writes `suite` to the outputs or, if there are none, prints its runs. Then it prints `summary`.
void write_sampled_suite(CommandContext& command, const SamplingOptions& options, const MachineContext& context,
                         const conformance::Suite& suite, Json& summary);

}  // namespace cordon::app
