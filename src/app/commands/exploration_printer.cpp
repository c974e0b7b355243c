#include "app/commands/exploration_printer.hpp"

#include <fmt/format.h>

#include "support/text.hpp"

namespace cordon::app {
Json report_exploration(CommandContext& command, const MachineContext& context, const explore::Exploration& exploration,
                        const ExplorationReport& report) {
  const std::string& name = context.definition.name;
  Json summary{{"states", exploration.graph.get_state_count()},
               {"transitions", exploration.transition_count},
               {"complete", !exploration.stop_reason},
               {"machine", name}};
  if (exploration.filtered_count != 0) summary["filtered"] = exploration.filtered_count;
  for (const ExplorationReport::Violation& violation : report.violations) {
    const std::string text = fmt::format("{}: {}{}{}", name, violation.description,
                                         violation.trace.empty() ? "" : "; a shortest trace:\n", violation.trace);
    command.console.print_violation(text);
    summary["violations"].push_back({{"message", violation.description}, {"trace", violation.labels}});
    if (violation.cycle_length != 0) summary["violations"].back()["cycle"] = violation.cycle_length;
  }
  if (!report.stop_message.empty()) command.console.print_error(report.stop_message);
  command.console.print_info(
      fmt::format("{}: {}, {}{}{}", name, format_count(exploration.graph.get_state_count(), "state"),
                  format_count(exploration.transition_count, "transition"), exploration.stop_reason ? " so far" : "",
                  exploration.filtered_count == 0
                      ? ""
                      : fmt::format("; filters left out {}", format_count(exploration.filtered_count, "step"))));
  return summary;
}

ExitCode require_usable_graph(CommandContext& command, MachineContext& context, const explore::Exploration& exploration,
                              Json& summary, std::string_view outcome_verb) {
  const ExplorationReport report = make_exploration_report(context, exploration, false);
  summary = report_exploration(command, context, exploration, report);
  if (report.get_exit_code() != ExitCode::Success)
    command.console.print_error(fmt::format("{}: no tests were {}, since the graph {}", context.definition.name,
                                            outcome_verb,
                                            report.violations.empty() ? "is incomplete" : "has error states"));
  return report.get_exit_code();
}

void report_unfired_actions(CommandContext& command, const MachineContext& context,
                            const explore::Exploration& exploration, Json& summary) {
  std::vector<std::string> names;
  for (const auto& [action, count] : count_firings(context, exploration)) {
    if (count == 0) names.push_back(action->get_full_name());
  }
  if (names.empty()) return;
  summary["never_fired"] = names;
  command.console.print_info("  never fired: " + join_strings(names));
}

void report_firings(CommandContext& command, const MachineContext& context, const explore::Exploration& exploration,
                    Json& summary) {
  const auto counts = count_firings(context, exploration);

  std::size_t width = 0;
  for (const auto& [action, count] : counts) width = std::max(width, action->get_full_name().size());
  for (const auto& [action, count] : counts) {
    Json& total = summary["actions"][action->get_full_name()];
    total = count + (total.is_null() ? 0 : total.get<std::uint64_t>());

    if (count != 0) command.console.print_info(fmt::format("  {:{}}  {}", action->get_full_name(), width, count));
  }
  report_unfired_actions(command, context, exploration, summary);
}

}  // namespace cordon::app
