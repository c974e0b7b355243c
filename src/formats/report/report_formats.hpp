#pragma once

#include <iosfwd>

#include "conformance/report.hpp"
#include "value/json.hpp"

namespace cordon::formats {

/// JUnit XML and TeamCity show at most this many steps of one test, since CI servers load them whole.
inline constexpr std::size_t max_steps_for_ci = 1000;

/// One step of a test result, as text.
struct StepRow {
  std::uint64_t number = 0;
  std::string action = {};
  std::string inputs = {};
  std::string outputs = {};
  std::string expected = {};  ///< This is empty unless it differs from `outputs`.
  std::vector<std::string> changes = {};
  bool is_mocked = false;
  bool has_failed = false;
};

/// Returns a row for each of the last `max_row_count` steps of `result`.
std::vector<StepRow> make_step_rows(const conformance::TestResult& result, std::size_t max_row_count = SIZE_MAX);
std::string format_step_table(const conformance::TestResult& result, std::size_t max_steps);
/// Returns a line such as "step 5, Remove(1): expected true, got false".
std::string format_headline(const conformance::TestResult& result);
/// Returns a line such as "2 passed, 0 failed, 0 skipped".
std::string format_totals(std::span<const conformance::Report> reports);
std::string format_coverage(const conformance::Report& report);
/// Returns a line for each kind of item that a run has not exercised.
std::vector<std::string> format_omissions(const conformance::Report::Omissions& omissions);
/// Returns the shrunk form of `result`, which is one of the results of `report`, or null if it has none.
const conformance::ShrinkResult* find_shrink_result(const conformance::Report& report,
                                                    const conformance::TestResult& result);
const char* get_verdict_name(conformance::TestResult::Verdict verdict);

Json to_json(const conformance::TestResult& result);
Json to_json(const conformance::Coverage& coverage);
/// Returns the counts of the verdicts and steps, the coverage and the failures.
Json make_summary_json(std::span<const conformance::Report> reports);
void write_report_json(std::span<const conformance::Report> reports, std::ostream& out);
void write_junit(std::span<const conformance::Report> reports, std::ostream& out);

/// Returns the service message `event`, which is "testSuiteStarted" or "testSuiteFinished".
std::string format_teamcity_suite(std::string_view event, const std::string& machine_name);
std::string format_teamcity_test(const conformance::TestResult& result);

}  // namespace cordon::formats
