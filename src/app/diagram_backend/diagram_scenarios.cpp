#include "app/diagram_backend/diagram_scenarios.hpp"

#include <fmt/format.h>

#include <range/v3/range/conversion.hpp>
#include <range/v3/view/transform.hpp>

#include "app/diagram_backend/diagram_exploration.hpp"
#include "bpmn/analysis/finding_formats.hpp"
#include "bpmn/test_cases/case_files.hpp"
#include "bpmn/test_cases/test_case_generator.hpp"
#include "support/text.hpp"

namespace cordon::app {

std::vector<bpmn::RecordedTestCase> plan_diagram_scenarios(CommandContext& command,
                                                           const DiagramExploration& explored_diagram, Json& summary) {
  const std::string file = explored_diagram.model.diagram.file.string();
  summary["states"] = summary.value("states", 0ULL) + explored_diagram.exploration.graph.get_state_count();
  summary["transitions"] = summary.value("transitions", 0ULL) + explored_diagram.exploration.transition_count;
  summary["complete"] = summary.value("complete", true) && explored_diagram.stop_message.empty();
  if (!explored_diagram.stop_message.empty())
    throw Error(ExitCode::Incomplete, {make_note(explored_diagram.stop_message),
                                       make_note(file + ": no scenarios were made, since the graph is incomplete")});
  bpmn::TestCasePlan plan = bpmn::generate_test_cases(explored_diagram.reachability);
  std::vector<Diagnostic> causes;
  for (const bpmn::Finding& finding : plan.uncovered_goals.empty()
                                          ? bpmn::find_unsupported_elements(explored_diagram.reachability)
                                          : bpmn::collect_findings(explored_diagram.reachability, false)) {
    using enum bpmn::Finding::Rule;
    if (finding.rule == Unsupported || finding.rule == Incident || plan.test_cases.empty())
      causes.push_back(make_note(bpmn::format_finding(finding, explored_diagram.model)));
  }
  std::vector<std::string> unreached_ids;
  std::vector<std::string> lines;
  for (const auto& [element, reason] : plan.uncovered_goals) {
    summary["uncovered"].push_back({{"element", element->id}, {"reason", reason}});
    if (reason.empty() || explored_diagram.is_sliced) {
      unreached_ids.push_back(element->id);
    } else {
      lines.push_back(fmt::format("{}: {}", element->get_title(), reason));
    }
  }
  if (!unreached_ids.empty())
    lines.push_back(fmt::format("{}: {}", truncate_text(join_strings(unreached_ids), 1000),
                                explored_diagram.is_sliced ? "the slice leaves them out" : "no run comes to them"));
  if (plan.test_cases.empty()) {
    causes.push_back({.message = fmt::format("no run of {} comes to an end, so there is no scenario", file),
                      .hint = explored_diagram.is_sliced
                                  ? "let the scenario go on to the end, as in 'A; B; ...'"
                                  : "see what 'cordon check' finds, or write a case with 'cordon step'"});
    throw Error(ExitCode::BadInput, std::move(causes));
  }
  for (const Diagnostic& cause : causes) command.console.print_warning(cause);
  command.console.print_info(fmt::format("{}: {} for {} of {} flows and boundary events", file,
                                         format_count(plan.test_cases.size(), "scenario"),
                                         plan.goals.size() - plan.uncovered_goals.size(), plan.goals.size()));
  if (!lines.empty()) command.console.print_info("not taken:\n  " + join_strings(lines, "\n  "));
  return std::move(plan.test_cases);
}

bpmn::CaseFileUpdate plan_case_file_update(const std::vector<bpmn::RecordedTestCase>& scenarios, const fs::path& file) {
  return bpmn::append_test_cases(file, scenarios | ranges::views::transform(&bpmn::RecordedTestCase::to_case_json) |
                                           ranges::to<std::vector<Json>>());
}

std::string store_scenarios(const std::vector<bpmn::RecordedTestCase>& scenarios, const fs::path& file) {
  const bpmn::CaseFileUpdate update = plan_case_file_update(scenarios, file);
  if (update.added_count != 0) write_file(file, update.text);
  const std::string kept_notes = join_strings(update.conflicting_names, "", [](const std::string& name) {
    return fmt::format("\nkept '{}' as it is, though it now differs; delete it to get the new one", name);
  });
  return (update.added_count == 0
              ? file.string() + " needs no new case"
              : fmt::format("added {} to {}", format_count(update.added_count, "case"), file.string())) +
         kept_notes;
}

}  // namespace cordon::app
