#include <fmt/format.h>

#include "app/commands/exploration_printer.hpp"
#include "app/commands/result_reporter.hpp"
#include "app/commands/suite_files.hpp"
#include "app/model_backend/model_backend.hpp"
#include "app/model_backend/run_modes.hpp"
#include "app/protected_files.hpp"
#include "formats/report/report_formats.hpp"
#include "formats/suite/suite_json_reader.hpp"
#include "run/failure_replayer.hpp"
#include "run/shrinker.hpp"
#include "support/interrupt.hpp"
#include "support/text.hpp"

namespace cordon::app {

using conformance::Report;
using conformance::ShrinkResult;
using conformance::TestResult;
using dsl::MachineDefinition;

namespace {

constexpr std::uint64_t default_shrink_seconds = 60;
constexpr std::uint64_t max_shrink_seconds = 1'000'000;

/// Without `--suite`, and with no machine named, each `construct test cases` machine is run.
std::vector<const MachineDefinition*> select_machines(const std::string& machine_text, const RunOptions& options,
                                                      Project& project, const formats::SuiteFile* suite_file) {
  if (machine_text.empty() && suite_file != nullptr) {
    try {
      return {&project.resolve_machine(suite_file->machine_name)};
    } catch (const Error&) {
      throw Error(fmt::format("'{}' was made from the machine '{}', which this project lacks",
                              suite_file->path.string(), escape_unprintable(suite_file->machine_name)),
                  "name a machine with the same actions after the directory");
    }
  }
  std::vector<const MachineDefinition*> suites =
      machine_text.empty() ? project.get_enabled_suites() : std::vector<const MachineDefinition*>();
  const bool needs_single_machine = options.is_on_the_fly || !options.trace_file.empty();
  return suites.empty() || (needs_single_machine && suites.size() > 1)
             ? std::vector{&project.resolve_machine(machine_text)}
             : suites;
}

/// Returns why a run without a failure does not show that the system conforms, if it does not.
std::optional<std::string> find_incompleteness(const Report& report) {
  if (report.count_results(TestResult::Verdict::Passed) == 0) return "no test passed";
  if (!report.omissions.blocked_actions.empty())
    return "inconclusive tests never got as far as calling " + join_strings(report.omissions.blocked_actions);
  if (report.walks && report.walks->has_missed_goal) return "the coverage level was not reached";
  if (report.walks && report.walks->has_missed_event)
    return "a walk could reach an accepting state only through an event that did not come";
  return {};
}

class MachineRunner {
 public:
  MachineRunner(CommandContext& command, const RunOptions& options)
      : command_(command), options_(options), project_(command.open_project(options.coverage)) {}

  ExitCode run_all(ReportPageRenderer render_page) {
    require_safe_outputs(project_, {options_.suite_file, options_.trace_file}, list_output_paths());
    const std::optional<formats::SuiteFile> suite_file =
        options_.suite_file.empty() ? std::nullopt : std::optional<formats::SuiteFile>(options_.suite_file);
    for (const MachineDefinition* machine :
         select_machines(command_.options.machine, options_, project_, suite_file ? &*suite_file : nullptr)) {
      if (is_interrupted()) break;
      if (const ExitCode exit_code = run_machine(*machine, suite_file ? &*suite_file : nullptr);
          exit_code != ExitCode::Success)
        return exit_code;
    }
    reporter_.write_files(reports_, [&] { return render_page(make_report_page()); });
    save_failure();
    if (reporter_.report_totals(reports_)) return ExitCode::Violation;
    return is_interrupted() || is_incomplete_ ? ExitCode::Incomplete : ExitCode::Success;
  }

 private:
  std::vector<fs::path> list_output_paths() const {
    std::vector<fs::path> files = options_.failure_files;
    files.insert(files.end(), {options_.report_file, options_.junit_file, options_.names_file});
    return files;
  }

  ExitCode run_machine(const MachineDefinition& machine, const formats::SuiteFile* suite_file) {
    TestSession& session = sessions_.emplace_back(command_, options_.system, project_, machine);
    Report& report = reports_.emplace_back(machine.name);
    const ResultCallback on_result = [this](const TestResult& result) { reporter_.report_result(result); };
    std::optional<conformance::Suite> suite;
    std::shared_ptr<Machine> suite_machine;
    if (suite_file != nullptr) {
      suite = suite_file->read_suite(session.context.make_suite_schema());
    } else if (!options_.is_on_the_fly && options_.trace_file.empty()) {
      Json summary;
      explore::Exploration exploration = session.context.explore_for_tests();
      if (const ExitCode exit_code = require_usable_graph(command_, session.context, exploration, summary, "run");
          exit_code != ExitCode::Success) {
        if (exit_code == ExitCode::Incomplete) command_.console.print_error("  --on-the-fly needs no graph");
        command_.console.print_summary(summary);
        return exit_code;
      }
      suite::GenerationResult generated = session.context.generate_tests(
          std::move(exploration), resolve_suite_options(session.context, options_.coverage));
      suite = std::move(generated.suite);
      suite_machine = generated.machine;
    }
    if (suite) require_tests(command_, session.context, *suite);
    reporter_.begin_suite(report, suite && suite->tests.size() == 1);
    if (suite) run_suite(options_, session, *suite, suite_machine, on_result, report);
    if (options_.is_on_the_fly) run_on_the_fly(command_, options_, session, on_result, report);
    if (!options_.trace_file.empty()) validate_trace_file(options_, project_, session, on_result, report);
    if (options_.trace_file.empty()) shrink_failures(session, report);
    reporter_.end_suite(report);
    report_machine_totals(report);
    return ExitCode::Success;
  }

  /// Failures of one kind at one action are most likely one fault, so only the shortest of them is shrunk.
  void shrink_failures(TestSession& session, Report& report) {
    std::map<std::pair<run::FailureSignature, std::uint32_t>, std::size_t> shortest_by_kind;
    for (std::size_t index = 0; index < report.results.size(); ++index) {
      const TestResult& result = report.results[index];
      if (!result.has_failed() || result.steps.empty()) continue;
      std::size_t& shortest =
          shortest_by_kind.try_emplace({run::FailureSignature(result), result.steps.back().label->action->id}, index)
              .first->second;
      if (result.steps.size() < report.results[shortest].steps.size()) shortest = index;
    }
    const bool has_interactive_mock =
        std::ranges::contains(session.config.mocks, conformance::Mock::Kind::Interactive, &conformance::Mock::kind);
    const std::uint64_t seconds =
        options_.is_shrinking_disabled || has_interactive_mock
            ? 0
            : std::min(session.context.switches.get_count("ShrinkTimeout", default_shrink_seconds), max_shrink_seconds);
    for (const auto& [kind, index] : shortest_by_kind) {
      if (report.shrink_results.size() == ResultReporter::max_detailed_failures) break;
      command_.console.show_progress("shrinking " + report.results[index].name);
      std::optional<ShrinkResult> shrink_result = run::shrink_failure(
          session.config, session.get_lazy_graph(), report.results[index], static_cast<double>(seconds));
      if (!shrink_result) {
        command_.console.print_violation(fmt::format("{} is not shrunk, since {} no longer allows its steps",
                                                     report.results[index].name, report.machine_name));
        continue;
      }
      shrink_result->original_index = index;
      shrink_result->cord_scenario = format_sliced_behaviour(session.context, shrink_result->cord_scenario);
      shrink_result->suite.machine_name = report.machine_name;
      if (std::ranges::contains(report.shrink_results, shrink_result->cord_scenario, &ShrinkResult::cord_scenario))
        continue;
      command_.console.print_violation(format_shrink_result(*shrink_result, report.results[index]));
      report.shrink_results.push_back(*std::move(shrink_result));
    }
  }

  std::string format_shrink_result(const ShrinkResult& shrink_result, const TestResult& original) const {
    std::string cord_text =
        "  as Cord: " +
        (command_.options.is_verbose ? shrink_result.cord_scenario : truncate_text(shrink_result.cord_scenario, 5000));
    if (shrink_result.retry_count == 0) return cord_text;
    if (shrink_result.reproduced_count == 0) {
      return fmt::format(
          "{} is flaky: its failure did not repeat when the same steps were run again {}\n"
          "  it may depend on time, on chance, or on what an earlier test left behind\n{}",
          original.name, format_count(shrink_result.retry_count, "time"), cord_text);
    }
    const std::string flaky_note = shrink_result.reproduced_count == shrink_result.retry_count
                                       ? ""
                                       : fmt::format("  it is flaky: it failed in {} of {} runs\n",
                                                     shrink_result.reproduced_count, shrink_result.retry_count);
    if (shrink_result.result.steps.size() == original.steps.size() &&
        formats::format_headline(shrink_result.result) == formats::format_headline(original))
      return flaky_note + cord_text;
    return fmt::format(
        "{} shrunk from {} to {}{}: {}\n{}\n{}{}", original.name, format_count(original.steps.size(), "step"),
        shrink_result.result.steps.size(), shrink_result.has_timed_out ? ", as far as time and memory allowed" : "",
        formats::format_headline(shrink_result.result),
        formats::format_step_table(shrink_result.result,
                                   command_.options.is_verbose ? SIZE_MAX : ResultReporter::max_single_test_steps),
        flaky_note, cord_text);
  }

  void report_machine_totals(const Report& report) {
    if (const std::optional<Report::WalkSummary>& walks = report.walks) {
      const std::string inconclusive_note =
          walks->inconclusive_count == 0 ? "" : fmt::format(", {} of them inconclusive", walks->inconclusive_count);
      command_.console.print_info(fmt::format("{} in {}{}; stopped because {}", format_count(report.step_count, "step"),
                                              format_count(walks->walk_count, "walk"), inconclusive_note,
                                              walks->stop_reason));
      if (!walks->inconclusive_reason.empty() && report.count_results(TestResult::Verdict::Inconclusive) == 0)
        command_.console.print_info("  the last inconclusive walk: " + walks->inconclusive_reason);

      if (report.count_results(TestResult::Verdict::Failed) != 0)
        command_.console.print_violation(fmt::format("--seed {} walks the same way again", walks->seed));
    }
    if (!options_.trace_file.empty() && report.count_results(TestResult::Verdict::Failed) == 0)
      command_.console.print_info(
          fmt::format("the model allows all of the log's {}", format_count(report.step_count, "step")));
    if (const std::string coverage = formats::format_coverage(report); !coverage.empty())
      command_.console.print_info(coverage);
    for (const std::string& line : formats::format_omissions(report.omissions))
      command_.console.print_info("  " + line);
    if (options_.is_dry_run || is_interrupted() || report.count_results(TestResult::Verdict::Failed) != 0) return;
    if (const std::optional<std::string> reason = find_incompleteness(report)) {
      command_.console.print_error(fmt::format("{}: the run is incomplete, since {}", report.machine_name, *reason));
      is_incomplete_ = true;
    }
  }

  /// The page shows the first machine that failed, if there are several.
  ReportPage make_report_page() {
    const auto failed_report = std::ranges::find_if(
        reports_, [](const Report& report) { return report.count_results(TestResult::Verdict::Failed) != 0; });
    MachineContext& context = sessions_[failed_report == reports_.end() ? 0 : failed_report - reports_.begin()].context;
    return {reports_, &context, options_.trace_file.empty()};
  }

  void save_failure() {
    const auto failed_report =
        std::ranges::find_if(reports_, [](const Report& report) { return !report.shrink_results.empty(); });
    if (failed_report == reports_.end()) {
      if (reporter_.failure_count != 0 && !options_.failure_files.empty())
        command_.console.print_error("no failure was saved, since none has steps that the machine allows");
      return;
    }
    const ShrinkResult& shortest =
        *std::ranges::min_element(failed_report->shrink_results, {},
                                  [](const ShrinkResult& shrink_result) { return shrink_result.result.steps.size(); });
    conformance::Suite suite = shortest.suite;
    suite.tests.front().name =
        "Regression of " + (sessions_[failed_report - reports_.begin()].context.definition.node == nullptr
                                ? "a scenario"
                                : failed_report->machine_name);
    for (const auto& [file, writer] :
         list_suite_files(options_.failure_format, sessions_[failed_report - reports_.begin()].context, suite,
                          options_.failure_files))
      reporter_.write_output(file, writer);
  }

  CommandContext& command_;
  const RunOptions& options_;
  Project project_;
  std::deque<TestSession> sessions_;
  std::vector<Report> reports_;
  bool is_incomplete_ = false;
  ResultReporter reporter_{command_, options_};
};

}  // namespace

ExitCode ModelBackend::execute_run(const RunOptions& options, ReportPageRenderer render_page) {
  require_suite_files(options.failure_format, options.failure_files);
  require_report_files(options);
  return MachineRunner(command_, options).run_all(render_page);
}

}  // namespace cordon::app
