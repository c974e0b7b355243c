#include "app/commands/result_reporter.hpp"

#include <fmt/format.h>

#include "app/commands/option_checks.hpp"
#include "formats/report/report_formats.hpp"
#include "support/text.hpp"

namespace cordon::app {

using conformance::Report;
using conformance::TestResult;

namespace {

constexpr std::size_t max_listed_steps = 12;
constexpr std::size_t max_output_lines = 20;

}  // namespace

void ResultReporter::begin_suite(const Report& report, bool is_single_test) {
  is_single_test_ = is_single_test;
  if (options_.should_print_teamcity)
    command_.console.print_raw(formats::format_teamcity_suite("testSuiteStarted", report.machine_name));
}

void ResultReporter::end_suite(const Report& report) {
  if (options_.should_print_teamcity)
    command_.console.print_raw(formats::format_teamcity_suite("testSuiteFinished", report.machine_name));
}

void ResultReporter::report_result(const TestResult& result, bool is_unsupported) {
  if (options_.should_print_teamcity) command_.console.print_raw(formats::format_teamcity_test(result));
  const std::size_t max_step_count = command_.options.is_verbose || options_.is_dry_run ? SIZE_MAX : max_listed_steps;
  const bool is_verbose = command_.options.is_verbose;
  if (result.has_failed()) {
    ++failure_count;
    command_.console.print_violation(
        format_result(result, failure_count <= max_detailed_failures || is_verbose ? max_step_count : 0));
  } else if (is_unsupported) {
    command_.console.print_violation(format_result(result, is_verbose ? max_step_count : 0));
  } else if (is_verbose || options_.is_dry_run || is_single_test_) {
    command_.console.print_info(format_result(result, std::max(max_step_count, max_single_test_steps)));
  } else if (result.verdict == TestResult::Verdict::Inconclusive) {
    command_.console.print_info(format_result(result, 0));
  }
}

void ResultReporter::write_output(const fs::path& file, std::function_ref<void(std::ostream&)> writer) {
  if (file.empty()) return;
  write_file(file, writer);
  command_.console.print_info("wrote " + file.string());
}

void ResultReporter::write_files(std::span<const Report> reports, std::function_ref<std::string()> render_page) {
  write_output(options_.report_file, [&](std::ostream& out) {
    if (detect_output_format(options_.report_file, {}) == "json") {
      formats::write_report_json(reports, out);
    } else {
      out << render_page();
    }
  });
  write_output(options_.names_file, [&](std::ostream& out) {
    for (const Report& report : reports)
      out << join_strings(report.results, "",
                          [](const TestResult& result) { return escape_unprintable(result.name) + '\n'; });
  });
  write_output(options_.junit_file, [&](std::ostream& out) { formats::write_junit(reports, out); });
}

bool ResultReporter::report_totals(std::span<const Report> reports) {
  const Json summary = formats::make_summary_json(reports);
  const bool has_failure = summary["failed"] != 0;
  if (has_failure) {
    command_.console.print_violation(formats::format_totals(reports));
  } else {
    command_.console.print_info(formats::format_totals(reports));
  }
  command_.console.print_summary(summary);
  return has_failure;
}

void require_report_files(const RunOptions& options) {
  if (!options.report_file.empty()) detect_output_format(options.report_file, {"json", "html"});
  for (const fs::path& file : {options.report_file, options.junit_file, options.names_file}) {
    if (!file.empty()) require_writable(file);
  }
}

std::string format_result(const TestResult& result, std::size_t max_step_count) {
  const std::string reason = formats::format_headline(result);
  std::string text = fmt::format("{}: {}{}{}", escape_unprintable(result.name),
                                 result.has_failed() ? "FAILED" : formats::get_verdict_name(result.verdict),
                                 reason.empty() ? "" : ", ", reason);
  if (max_step_count == 0) return text;
  if (!result.steps.empty()) text += '\n' + formats::format_step_table(result, max_step_count);
  std::vector<std::string> output_lines = split_string(result.output, "\n");
  output_lines.erase(output_lines.begin(),
                     output_lines.end() - static_cast<std::ptrdiff_t>(std::min(output_lines.size(), max_output_lines)));
  if (!output_lines.empty()) text += "\n  the system printed:";
  for (const std::string& line : output_lines) text += "\n  | " + truncate_text(escape_unprintable(line), 300);
  return text;
}

}  // namespace cordon::app
