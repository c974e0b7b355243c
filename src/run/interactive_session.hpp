#pragma once

#include "run/execution_config.hpp"
#include "run/trace_conversion.hpp"

namespace cordon::run {

struct InteractiveOptions {
  std::size_t max_listed_steps = 30;
  /// Writes `scenario` to `file`, and returns a message for the user.
  std::function<std::string(const std::string& scenario, const std::string& file)> save_scenario;
};

/// Lets the user choose each step of a walk, through `config.prompt_user`. Returns the walk as it is at the end of the
/// session, or at a failure.
Walk run_interactive_session(const ExecutionConfig& config, conformance::LazyDeterminizedGraph& graph,
                             const InteractiveOptions& options);

}  // namespace cordon::run
