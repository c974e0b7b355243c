#include "app/trace_explanation.hpp"
#include "cli/commands.hpp"
#include "value/json.hpp"

namespace cordon::cli {

ExitCode execute_why(app::CommandContext& command, const WhyOptions& options) {
  const bool has_machine_argument = options.trace.has_value();
  app::Project project = command.open_project();
  const app::MachineContext context(project,
                                    project.resolve_machine(has_machine_argument ? command.options.machine : ""),
                                    command.make_search_options(), command.warnings);
  const app::Explanation explanation =
      app::explain_trace(context, project.script->parse_trace(options.trace.value_or(command.options.machine)));
  command.console.print_info(explanation.text);
  Json summary{{"allowed", !explanation.rejected_step_index}, {"explanation", explanation.text}};
  if (explanation.rejected_step_index) summary["step"] = *explanation.rejected_step_index + 1;
  command.console.print_summary(summary);
  return explanation.rejected_step_index ? ExitCode::Violation : ExitCode::Success;
}

}  // namespace cordon::cli
