#include <fmt/format.h>

#include <range/v3/range/conversion.hpp>
#include <range/v3/view/transform.hpp>

#include "app/commands/option_checks.hpp"
#include "app/commands/result_reporter.hpp"
#include "app/commands/test_selection.hpp"
#include "app/diagram_backend/diagram_backend.hpp"
#include "app/diagram_backend/diagram_exploration.hpp"
#include "app/diagram_backend/diagram_scenarios.hpp"
#include "app/protected_files.hpp"
#include "bpmn/diagram/svg_renderer.hpp"
#include "bpmn/test_cases/case_files.hpp"
#include "bpmn/test_cases/case_runner.hpp"
#include "bpmn/test_cases/test_case_recorder.hpp"
#include "run/adapters/supervised_adapter_client.hpp"
#include "run/execution_config.hpp"
#include "support/interrupt.hpp"
#include "support/text.hpp"

namespace cordon::app {

using conformance::TestResult;

namespace {

class DiagramRunner {
 public:
  DiagramRunner(DiagramBackend& backend, CommandContext& command, const RunOptions& options)
      : backend_(backend), command_(command), options_(options), is_single_diagram_(backend.has_single_diagram()) {}

  ExitCode run_all(ReportPageRenderer render_page) {
    reject_options({{"--suite", !options_.suite_file.empty() && !is_single_diagram_}}, "only to one diagram");
    if (!options_.system.adapter_command.empty() && !options_.is_dry_run)
      adapter_.emplace(options_.system.adapter_command,
                       options_.system.timeout.value_or(SystemOptions::default_timeout));
    ExitCode exit_code = backend_.for_each_diagram([this](Project& project) {
      collect_cases(project);
      return ExitCode::Success;
    });
    if (cases_.empty()) throw Error("there is no case to run", "'cordon generate' writes them");
    const auto names = cases_ | ranges::views::transform(&DiagramCase::name) | ranges::to<std::vector>();
    const std::vector<std::size_t> selected = select_tests(names, options_.filters, options_.shard);
    for (std::size_t diagram_index = 0; diagram_index < models_.size(); ++diagram_index) {
      std::vector<const DiagramCase*> diagram_cases;
      for (const std::size_t index : selected) {
        if (cases_[index].diagram_index == diagram_index) diagram_cases.push_back(&cases_[index]);
      }
      if (!diagram_cases.empty())
        exit_code = combine_exit_codes(exit_code, run_cases(models_[diagram_index]->diagram, diagram_cases));
    }
    if (reports_.empty()) reports_.emplace_back();
    reporter_.write_files(reports_,
                          [&] { return render_page({.reports = reports_, .diagram_pictures = render_diagrams()}); });
    return combine_exit_codes(
        combine_exit_codes(exit_code, is_interrupted() ? ExitCode::Incomplete : ExitCode::Success),
        reporter_.report_totals(reports_) ? ExitCode::Violation : ExitCode::Success);
  }

 private:
  struct DiagramCase {
    std::size_t diagram_index;
    std::string name;
    Json json;
  };

  void add_case(Json test_case) {
    const bool is_named = test_case.contains("name") && test_case["name"].is_string();
    std::string name = is_named ? test_case["name"].get<std::string>() : fmt::format("case {}", cases_.size() + 1);
    cases_.push_back({models_.size() - 1, std::move(name), std::move(test_case)});
  }

  void collect_cases(Project& project) {
    const bpmn::Diagram& diagram = models_.emplace_back(project.diagram)->diagram;
    std::vector<fs::path> files{options_.suite_file};
    if (options_.suite_file.empty())
      files = command_.options.machine.empty() ? bpmn::find_case_files(diagram) : std::vector<fs::path>();
    const std::vector outputs{options_.report_file, options_.junit_file, options_.names_file};
    require_safe_outputs(project, {options_.suite_file}, outputs);
    // The diagram's own test cases are protected even if this run does not read them.
    if (!std::ranges::all_of(outputs, &fs::path::empty))
      require_distinct_files(bpmn::find_case_files(diagram), outputs);
    for (const fs::path& file : files) {
      for (Json& test_case : bpmn::read_test_cases(file)) add_case(std::move(test_case));
    }
    if (!files.empty()) return;
    if (command_.options.machine.empty())
      command_.console.print_info(diagram.file.string() + " has no stored cases" +
                                  (is_single_diagram_ ? ", so new scenarios are run" : ""));
    if (!is_single_diagram_) return;
    Json unused_summary = Json::object();
    for (const bpmn::RecordedTestCase& scenario : plan_diagram_scenarios(
             command_,
             DiagramExploration(project, command_.options.machine, command_.make_search_options(), command_.warnings),
             unused_summary))
      add_case(scenario.to_case_json());
  }

  TestResult run_case(bpmn::CaseRunner& runner, const DiagramCase& test) {
    if (options_.is_dry_run) return runner.describe_case(test.json, test.name);
    if (const auto hook_error =
            options_.system.before_hook.empty() ? std::nullopt : run::run_hook(options_.system.before_hook, test.name))
      return {.name = test.name,
              .verdict = TestResult::Verdict::Failed,
              .message = "the command before the test, " + *hook_error};
    TestResult result = runner.run_case(test.json, test.name);
    if (adapter_) result.output = std::exchange(adapter_->error_output, {});
    if (const auto hook_error =
            options_.system.after_hook.empty() ? std::nullopt : run::run_hook(options_.system.after_hook, test.name);
        hook_error && !result.has_failed()) {
      result.verdict = TestResult::Verdict::Failed;
      result.message = "the command after the test, " + *hook_error;
    }
    return result;
  }

  /// Runs `cases` on `diagram`. A case that could not be run counts as bad input, so that it is never mistaken for a
  /// pass.
  ExitCode run_cases(const bpmn::Diagram& diagram, const std::vector<const DiagramCase*>& cases) {
    bpmn::CaseRunner& runner = runners_.emplace_back(
        diagram, adapter_
                     ? bpmn::AdapterExchange([this](const Json& request) { return adapter_->send_request(request); })
                     : nullptr);
    conformance::Report& report = reports_.emplace_back(diagram.file.string());
    report.system_description =
        adapter_ ? fmt::format("the adapter '{}'", options_.system.adapter_command) : "the embedded engine";
    reporter_.begin_suite(report, cases.size() == 1 && is_single_diagram_);
    ExitCode exit_code = ExitCode::Success;
    for (const DiagramCase* test : cases) {
      if (is_interrupted()) break;
      const TestResult& result = report.results.emplace_back(run_case(runner, *test));
      report.step_count += result.steps.size();
      report.mocked_step_count += std::ranges::count_if(result.steps, &TestResult::Step::is_mocked);
      const bool is_unsupported = !result.has_failed() && !result.message.empty();
      reporter_.report_result(result, is_unsupported);
      if (is_unsupported) exit_code = ExitCode::BadInput;
    }
    reporter_.end_suite(report);
    if (!options_.is_dry_run)
      command_.console.print_info(
          fmt::format("{}: the cases that passed {}", report.machine_name, runner.format_coverage()));
    return exit_code;
  }

  Json render_diagrams() const {
    Json pictures;
    for (const auto& model : models_) pictures[model->diagram.file.string()] = bpmn::render_svg(model->diagram);
    return pictures;
  }

  DiagramBackend& backend_;
  CommandContext& command_;
  const RunOptions& options_;
  const bool is_single_diagram_;
  std::optional<run::SupervisedAdapterClient> adapter_;
  std::vector<std::shared_ptr<const bpmn::DiagramModel>> models_;
  std::vector<DiagramCase> cases_;
  std::deque<bpmn::CaseRunner> runners_;
  std::vector<conformance::Report> reports_;
  ResultReporter reporter_{command_, options_};
};

}  // namespace

ExitCode DiagramBackend::execute_run(const RunOptions& options, ReportPageRenderer render_page) {
  require_report_files(options);
  reject_options({{"--on-the-fly", options.is_on_the_fly},
                  {"--trace", !options.trace_file.empty()},
                  {"--mock", !options.system.mocks.empty()},
                  {"--save-failure", !options.failure_files.empty()},
                  {"--adapter-module", !options.system.adapter_module.empty()}},
                 "to no diagram");
  return DiagramRunner(*this, command_, options).run_all(render_page);
}

}  // namespace cordon::app
