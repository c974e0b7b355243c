#include <fmt/format.h>

#include <pugixml.hpp>

#include "formats/report/report_formats.hpp"
#include "support/text.hpp"

namespace cordon::formats {

using conformance::TestResult;

namespace {

void add_junit_test_case(pugi::xml_node suite, const conformance::Report& report, const TestResult& result) {
  pugi::xml_node test = suite.append_child("testcase");
  test.append_attribute("name") = escape_unprintable(result.name).c_str();
  test.append_attribute("classname") = escape_unprintable(report.machine_name).c_str();
  test.append_attribute("time") = fmt::format("{:.3f}", result.seconds).c_str();
  if (result.verdict != TestResult::Verdict::Passed) {
    pugi::xml_node cause = test.append_child(result.has_failed() ? "failure" : "skipped");
    const std::string prefix = result.verdict == TestResult::Verdict::Inconclusive ? "inconclusive: " : "";
    cause.append_attribute("message") = escape_unprintable(prefix + format_headline(result)).c_str();
    if (const conformance::ShrinkResult* shrink_result = find_shrink_result(report, result))
      cause.text() = escape_unprintable_lines(fmt::format("{}\n{}\n{}", format_headline(shrink_result->result),
                                                          format_step_table(shrink_result->result, max_steps_for_ci),
                                                          shrink_result->cord_scenario))
                         .c_str();
  }
  if (!result.steps.empty())
    test.append_child("system-out").text() =
        escape_unprintable_lines(format_step_table(result, max_steps_for_ci)).c_str();
  if (!result.output.empty()) test.append_child("system-err").text() = escape_unprintable_lines(result.output).c_str();
}

}  // namespace

void write_junit(std::span<const conformance::Report> reports, std::ostream& out) {
  pugi::xml_document document;
  pugi::xml_node root = document.append_child("testsuites");
  for (const conformance::Report& report : reports) {
    pugi::xml_node suite = root.append_child("testsuite");
    double seconds = 0;
    for (const TestResult& result : report.results) seconds += result.seconds;
    suite.append_attribute("name") = escape_unprintable(report.machine_name).c_str();
    suite.append_attribute("tests") = report.results.size();
    suite.append_attribute("failures") = report.count_results(TestResult::Verdict::Failed);
    suite.append_attribute("errors") = 0;
    suite.append_attribute("skipped") =
        report.count_results(TestResult::Verdict::Skipped) + report.count_results(TestResult::Verdict::Inconclusive);
    suite.append_attribute("time") = fmt::format("{:.3f}", seconds).c_str();
    if (!report.system_description.empty()) {
      pugi::xml_node property = suite.append_child("properties").append_child("property");
      property.append_attribute("name") = "system";
      property.append_attribute("value") = escape_unprintable(report.system_description).c_str();
    }
    for (const TestResult& result : report.results) add_junit_test_case(suite, report, result);
  }
  document.save(out, "  ");
}

}  // namespace cordon::formats
