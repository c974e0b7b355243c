#pragma once

#include "app/commands/command_context.hpp"
#include "conformance/report.hpp"

namespace cordon::app {

/// Reports the results of `run`, on the console and in each file that the options name.
class ResultReporter {
 public:
  static constexpr std::size_t max_detailed_failures = 3;
  static constexpr std::size_t max_single_test_steps = 100;

  ResultReporter(CommandContext& command, const RunOptions& options) : command_(command), options_(options) {}

  /// If `is_single_test`, the steps of the test are shown even if it passes.
  void begin_suite(const conformance::Report& report, bool is_single_test);
  /// A result that `is_unsupported` is printed as a violation, although it is no failure.
  void report_result(const conformance::TestResult& result, bool is_unsupported = false);
  void end_suite(const conformance::Report& report);

  /// Writes `file` and says so. It does nothing for an empty path.
  void write_output(const fs::path& file, std::function_ref<void(std::ostream&)> writer);
  /// Writes the report, the names and the JUnit file. `render_page` is called if the report is HTML.
  void write_files(std::span<const conformance::Report> reports, std::function_ref<std::string()> render_page);
  /// Prints the totals, and returns whether a test failed.
  bool report_totals(std::span<const conformance::Report> reports);

  std::size_t failure_count = 0;

 private:
  CommandContext& command_;
  const RunOptions& options_;
  bool is_single_test_ = false;
};

/// Throws an Error unless the files that ResultReporter will write for `options` can be written.
void require_report_files(const RunOptions& options);

/// Formats the verdict of `result` and its reason, then its last `max_step_count` steps and the system's output.
std::string format_result(const conformance::TestResult& result, std::size_t max_step_count);

}  // namespace cordon::app
