#include <fmt/format.h>

#include <range/v3/range/conversion.hpp>
#include <range/v3/view/transform.hpp>

#include "app/commands/option_checks.hpp"
#include "app/commands/test_selection.hpp"
#include "app/diagram_backend/diagram_backend.hpp"
#include "app/diagram_backend/diagram_exploration.hpp"
#include "app/diagram_backend/diagram_scenarios.hpp"
#include "bpmn/test_cases/case_files.hpp"
#include "bpmn/test_cases/test_case_recorder.hpp"
#include "support/text.hpp"

namespace cordon::app {
namespace {

ExitCode check_stored_cases(CommandContext& command, const std::vector<bpmn::RecordedTestCase>& scenarios,
                            const fs::path& file) {
  const bpmn::CaseFileUpdate update = plan_case_file_update(scenarios, file);
  for (const std::string& name : update.conflicting_names)
    command.warnings.add({},
                         fmt::format("the case '{}' in {} is not what would be generated now", name, file.string()));
  if (update.added_count == 0) {
    command.console.print_info(file.string() + " lacks no case");
    return ExitCode::Success;
  }
  command.console.print_error(fmt::format("{} lacks {}; run this command without --check", file.string(),
                                          format_count(update.added_count, "case")));
  return ExitCode::Violation;
}

ExitCode generate_for_diagram(CommandContext& command, const GenerateOptions& options,
                              const DiagramExploration& explored_diagram, Json& summary) {
  const std::vector<bpmn::RecordedTestCase> scenarios = plan_diagram_scenarios(command, explored_diagram, summary);
  const auto names = scenarios | ranges::views::transform(&bpmn::RecordedTestCase::name) | ranges::to<std::vector>();
  std::vector<bpmn::RecordedTestCase> selected;
  for (const std::size_t index : select_tests(names, options.scenario_filters)) {
    const bpmn::RecordedTestCase& scenario = selected.emplace_back(scenarios[index]);
    summary["tests"] = summary["tests"].get<std::size_t>() + 1;
    summary["steps"] = summary["steps"].get<std::size_t>() + scenario.step_descriptions.size();
    summary["scenarios"].push_back({{"name", scenario.name}, {"steps", scenario.step_descriptions}});
    command.console.print_info(
        fmt::format("{}{}", scenario.name,
                    scenario.behaviours.empty() ? "" : "  (needs x-penstock, which Camunda's own runner ignores)"));
    for (std::size_t step = 0;
         (options.is_dry_run || command.options.is_verbose) && step < scenario.step_descriptions.size(); ++step)
      command.console.print_info(fmt::format("{:>4}. {}", step + 1, scenario.step_descriptions[step]));
  }
  if (options.is_dry_run) return ExitCode::Success;
  ExitCode exit_code = ExitCode::Success;
  for (const fs::path& file : options.outputs.empty()
                                  ? std::vector{bpmn::get_default_case_file(explored_diagram.model.diagram)}
                                  : options.outputs) {
    if (options.is_check_only) {
      exit_code = combine_exit_codes(exit_code, check_stored_cases(command, selected, file));
      continue;
    }
    if (options.outputs.empty()) fs::create_directories(file.parent_path() / ".");
    command.console.print_info(store_scenarios(selected, file));
  }
  return exit_code;
}

}  // namespace

ExitCode DiagramBackend::execute_generate(const GenerateOptions& options) {
  reject_options({{"--strategy", !options.coverage.strategy.empty()},
                  {"--goal", !options.coverage.goal.empty()},
                  {"--max-length", options.coverage.max_length.has_value()},
                  {"--framework", !options.format.framework.empty()},
                  {"--template", !options.format.template_file.empty()},
                  {"--matrix", !options.matrix_file.empty()}},
                 "to no diagram");
  reject_options({{"-o", !options.outputs.empty() && !has_single_diagram()}}, "only to one diagram");
  for (const fs::path& output : options.outputs) {
    detect_output_format(output, {"json"});
    if (!options.is_check_only && !options.is_dry_run) require_writable(output);
  }
  Json summary{{"states", 0}, {"transitions", 0},           {"complete", true},          {"tests", 0},
               {"steps", 0},  {"scenarios", Json::array()}, {"uncovered", Json::array()}};
  const ExitCode exit_code = for_each_diagram([&](Project& project) {
    return generate_for_diagram(
        command_, options,
        DiagramExploration(project, command_.options.machine, command_.make_search_options(), command_.warnings),
        summary);
  });
  command_.console.print_summary(summary);
  return exit_code;
}

}  // namespace cordon::app
