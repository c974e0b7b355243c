#include "app/sampling/sampling_steps.hpp"

#include <fmt/format.h>

#include "app/commands/exploration_printer.hpp"
#include "app/commands/suite_files.hpp"
#include "app/protected_files.hpp"
#include "support/interrupt.hpp"
#include "support/text.hpp"

namespace cordon::app {
Project open_project_for_sampling(CommandContext& command, const SamplingOptions& options) {
  require_suite_files(options.format, options.outputs);
  Project project = command.open_project();
  require_safe_outputs(project, {options.format.template_file}, options.outputs);
  return project;
}

ExitCode report_sampling_exploration(CommandContext& command, MachineContext& context,
                                     const explore::Exploration& exploration, Json& summary) {
  throw_if_interrupted();
  ExplorationReport report = make_exploration_report(context, exploration, false);
  report.stop_message.clear();
  summary = report_exploration(command, context, exploration, report);
  if (!report.violations.empty())
    command.console.print_error(context.definition.name + ": no runs were written, since the graph has error states");
  if (report.violations.empty() && exploration.stop_reason)
    command.console.print_info("the machine is too large to explore, so its runs are drawn by random walks");
  return report.get_exit_code();
}

void write_sampled_suite(CommandContext& command, const SamplingOptions& options, const MachineContext& context,
                         const conformance::Suite& suite, Json& summary) {
  require_tests(command, context, suite, !options.outputs.empty());
  summary.update({{"tests", suite.tests.size()}, {"steps", suite.count_planned_steps()}});
  command.console.print_info(fmt::format("{}: {}, {}", suite.machine_name, format_count(suite.tests.size(), "test"),
                                         format_count(suite.count_planned_steps(), "step")));
  for (const auto& [file, write] : list_suite_files(options.format, context, suite, options.outputs)) {
    throw_if_interrupted();
    write_file(file, write);
    command.console.print_info("wrote " + file.string());
  }
  for (const conformance::TestCase& test :
       options.outputs.empty() ? std::span(suite.tests) : std::span<const conformance::TestCase>()) {
    command.console.print_info("  " + join_strings(std::span(test.nodes).first(test.planned_step_count), "; ",
                                                   [&](const conformance::TestCase::Node& node) {
                                                     return suite.get_label(test.steps[node.first_step]).name;
                                                   }));
  }
  command.console.print_summary(summary);
}

}  // namespace cordon::app
