#include <fmt/format.h>

#include "app/commands/option_checks.hpp"
#include "app/diagram_backend/diagram_backend.hpp"
#include "app/diagram_backend/diagram_exploration.hpp"
#include "app/protected_files.hpp"
#include "bpmn/analysis/finding_formats.hpp"
#include "bpmn/test_cases/case_files.hpp"
#include "support/text.hpp"

namespace cordon::app {
namespace {

ExitCode check_diagram(CommandContext& command, const DiagramExploration& explored_diagram, Json& summary) {
  const std::vector<bpmn::Finding> findings = bpmn::collect_findings(
      explored_diagram.reachability, explored_diagram.stop_message.empty() && !explored_diagram.is_sliced);
  ExitCode exit_code = explored_diagram.stop_message.empty() ? ExitCode::Success : ExitCode::Incomplete;
  for (const bpmn::Finding& finding : findings) {
    command.console.print_violation(bpmn::format_finding(finding, explored_diagram.model));
    summary["findings"].push_back(bpmn::finding_to_json(finding, explored_diagram.model));
    if (finding.is_error()) exit_code = ExitCode::Violation;
    if (finding.rule != bpmn::Finding::Rule::Unsupported) continue;
    exit_code = combine_exit_codes(exit_code, ExitCode::BadInput);
    summary["complete"] = false;
  }
  if (!explored_diagram.stop_message.empty()) {
    command.console.print_error(explored_diagram.stop_message);
    summary["complete"] = false;
  }
  const explore::Exploration& exploration = explored_diagram.exploration;
  summary["states"] = summary["states"].get<std::uint64_t>() + exploration.graph.get_state_count();
  summary["transitions"] = summary["transitions"].get<std::uint64_t>() + exploration.transition_count;
  command.console.print_info(fmt::format("{}: {}, {}{}; {}", explored_diagram.model.diagram.file.string(),
                                         format_count(exploration.graph.get_state_count(), "state"),
                                         format_count(exploration.transition_count, "transition"),
                                         exploration.stop_reason ? " so far" : "",
                                         findings.empty() ? "no findings" : format_count(findings.size(), "finding")));
  return exit_code;
}

}  // namespace

ExitCode DiagramBackend::execute_check(const CheckOptions& options) {
  reject_options({{"--save-failure", !options.failure_files.empty()}}, "only to a C++ model");
  require_outputs(options.outputs, {"sarif", "json"});
  Json summary{{"states", 0}, {"transitions", 0}, {"complete", true}, {"findings", Json::array()}};
  std::vector<fs::path> case_files;
  const ExitCode exit_code = for_each_diagram([&](Project& project) {
    if (!options.outputs.empty()) case_files.append_range(bpmn::find_case_files(project.diagram->diagram));
    return check_diagram(
        command_,
        DiagramExploration(project, command_.options.machine, command_.make_search_options(), command_.warnings),
        summary);
  });
  require_distinct_files(case_files, options.outputs);
  for (const fs::path& output : options.outputs) {
    const Json document =
        detect_output_format(output, {}) == "json" ? summary : bpmn::to_sarif(summary["findings"], CORDON_VERSION);
    write_file(output, document.dump(2, ' ', false, Json::error_handler_t::replace) + '\n');
    command_.console.print_info("wrote " + output.string());
  }
  command_.console.print_summary(summary);
  return exit_code;
}

}  // namespace cordon::app
