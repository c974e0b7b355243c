#include "app/model_backend/model_backend.hpp"

#include "app/commands/exploration_printer.hpp"
#include "app/commands/option_checks.hpp"
#include "app/commands/suite_files.hpp"
#include "app/model_backend/counterexample_tests.hpp"
#include "app/protected_files.hpp"

namespace cordon::app {

ExitCode ModelBackend::execute_check(const CheckOptions& options) {
  reject_options({{"-o", !options.outputs.empty()}}, "only to a diagram");
  require_suite_files(options.failure_format, options.failure_files);
  Project project = command_.open_project();
  require_safe_outputs(project, {}, options.failure_files);
  MachineContext context = command_.open_machine(project);
  const explore::Exploration exploration = context.explore_machine(false);
  const ExplorationReport report = make_exploration_report(context, exploration, true);
  warn_about_bypass(context, exploration);
  Json summary = report_exploration(command_, context, exploration, report);
  report_firings(command_, context, exploration, summary);
  if (!options.failure_files.empty() && !report.violations.empty())
    save_counterexamples(command_, options, context, report);
  if (report.get_exit_code() == ExitCode::Success) command_.console.print_info("no violations");
  command_.console.print_summary(summary);
  return report.get_exit_code();
}

}  // namespace cordon::app
