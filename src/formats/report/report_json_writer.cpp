#include <ostream>

#include "formats/report/report_formats.hpp"

namespace cordon::formats {

using conformance::Report;
using conformance::TestResult;

namespace {

Json shrink_result_to_json(const conformance::ShrinkResult& shrink_result) {
  Json json = to_json(shrink_result.result);
  json["cord"] = shrink_result.cord_scenario;
  json["flaky"] = shrink_result.reproduced_count < shrink_result.retry_count;
  return json;
}

}  // namespace

Json to_json(const TestResult& result) {
  Json json{{"name", result.name}, {"verdict", get_verdict_name(result.verdict)}};
  if (!result.message.empty()) json["message"] = format_headline(result);
  json["seconds"] = result.seconds;
  if (!result.output.empty()) json["output"] = result.output;
  Json& steps = json["steps"] = Json::array();
  for (const StepRow& row : make_step_rows(result)) {
    Json step{{"step", row.number},   {"label", result.steps[steps.size()].label->name},
              {"action", row.action}, {"in", row.inputs},
              {"out", row.outputs},   {"changed", row.changes}};
    if (!row.expected.empty()) step["expected"] = row.expected;
    if (steps.size() < result.step_details.size()) step["places"] = result.step_details[steps.size()].element_ids;
    if (row.is_mocked) step["mocked"] = true;
    if (row.has_failed) step["failed"] = true;
    steps.push_back(std::move(step));
  }
  return json;
}

Json to_json(const conformance::Coverage& coverage) {
  Json json{{"complete", coverage.is_total_exact}};
  for (std::size_t kind = 0; kind < conformance::Coverage::names.size(); ++kind)
    json[conformance::Coverage::names[kind]] = {{"covered", coverage.counts[kind].covered_count},
                                                {"known", coverage.counts[kind].total_count}};
  return json;
}

Json make_summary_json(std::span<const Report> reports) {
  Json summary;
  std::vector<Json> failures;
  const auto add_count = [&](const char* key, std::uint64_t count) {
    summary[key] = (summary.contains(key) ? summary[key].get<std::uint64_t>() : 0) + count;
  };
  for (const Report& report : reports) {
    for (const TestResult::Verdict verdict : {TestResult::Verdict::Passed, TestResult::Verdict::Failed,
                                              TestResult::Verdict::Skipped, TestResult::Verdict::Inconclusive})
      add_count(get_verdict_name(verdict), report.count_results(verdict));
    add_count("tests", report.results.size());
    add_count("steps", report.step_count);
    add_count("mocked", report.mocked_step_count);
    if (report.walks) summary.update({{"walks", report.walks->walk_count}, {"seed", report.walks->seed}});
    if (reports.size() == 1 && report.system_description.empty()) summary["coverage"] = to_json(report.coverage);
    const Report::Omissions& omissions = report.omissions;
    for (const auto& [key, names] :
         {std::pair("never_ran", &omissions.actions), std::pair("never_compared", &omissions.observers),
          std::pair("never_met", &omissions.goals)}) {
      for (const std::string& name : *names) summary[key].push_back(name);
    }
    if (!report.system_description.empty()) summary["system"] = report.system_description;
    for (const TestResult& result : report.results) {
      if (!result.has_failed()) continue;
      Json failure{{"name", result.name}, {"message", format_headline(result)}};
      if (const conformance::ShrinkResult* shrink_result = find_shrink_result(report, result))
        failure["shrunk"] = shrink_result_to_json(*shrink_result);
      failures.push_back(std::move(failure));
    }
  }
  std::ranges::stable_partition(failures, [](const Json& failure) { return failure.contains("shrunk"); });
  summary["total"] =
      format_totals(reports) +
      (reports.size() == 1 && !format_coverage(reports[0]).empty() ? "; " + format_coverage(reports[0]) : "");
  if (!failures.empty()) summary["failures"] = std::move(failures);
  return summary;
}

void write_report_json(std::span<const Report> reports, std::ostream& out) {
  out << R"({"format":"cordon-report","version":1,"summary":)" << serialize_json(make_summary_json(reports))
      << R"(,"results":[)";
  const char* separator = "\n";
  for (const Report& report : reports) {
    for (const TestResult& result : report.results) {
      Json json{{"machine", report.machine_name}};
      json.update(to_json(result));
      out << std::exchange(separator, ",\n") << serialize_json(json);
    }
  }
  out << "]}\n";
}

}  // namespace cordon::formats
