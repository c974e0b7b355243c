#include <fmt/format.h>

#include "app/commands/option_checks.hpp"
#include "app/commands/result_reporter.hpp"
#include "app/commands/test_session.hpp"
#include "app/model_backend/model_backend.hpp"
#include "run/interactive_session.hpp"
#include "support/interrupt.hpp"
#include "support/text.hpp"
#include "value/json.hpp"

namespace cordon::app {
namespace {

constexpr std::size_t max_listed_walk_steps = 30;

/// Appends `scenario` to the script `file`, and returns a message for the user.
std::string save_walk(const TestSession& session, const std::string& scenario, const fs::path& file) {
  if (scenario.empty()) return "the walk has no steps, so nothing was saved";
  detect_output_format(file, {"cord", "machine"});
  return save_scenario(session.context, scenario, file);
}

}  // namespace

ExitCode ModelBackend::execute_step(const StepOptions& options) {
  require_outputs(options.outputs, {"cord", "machine"});
  Project project = command_.open_project();
  TestSession session(command_, options.system, project, project.resolve_machine(command_.options.machine));
  session.connect_system(
      nullptr, options.is_live || !options.system.adapter_command.empty() || !options.system.adapter_module.empty());
  const auto save_on_request = [&](const std::string& scenario, const std::string& file) -> std::string {
    try {
      return save_walk(session, scenario, file);
    } catch (const Error& error) {
      return render_error(error);
    }
  };
  run::Walk walk =
      run::run_interactive_session(session.config, *session.get_lazy_graph(), {max_listed_walk_steps, save_on_request});
  run::attach_expected_states(walk, session.get_lazy_graph());
  if (walk.result.verdict != conformance::TestResult::Verdict::Passed)
    command_.console.print_violation(format_result(walk.result, max_listed_walk_steps));
  const std::string scenario = run::format_walk_scenario(*session.get_lazy_graph(), walk);
  if (!walk.path.empty()) command_.console.print_info("as Cord: " + format_sliced_behaviour(session.context, scenario));
  for (const fs::path& output : options.outputs)
    command_.console.print_info(save_walk(session, walk.path.empty() ? "" : scenario, output));
  command_.console.print_summary(
      {{"steps", walk.path.size()}, {"failed", walk.result.has_failed() ? 1 : 0}, {"scenario", scenario}});
  if (walk.result.has_failed()) return ExitCode::Violation;
  return is_interrupted() ? ExitCode::Incomplete : ExitCode::Success;
}

}  // namespace cordon::app
