#include <fmt/format.h>

#include "formats/report/report_formats.hpp"
#include "formats/step_text.hpp"
#include "support/text.hpp"
#include "value/state_diff.hpp"

namespace cordon::formats {

using conformance::Report;
using conformance::TestResult;

namespace {

constexpr std::size_t max_column_width = 40;
constexpr std::size_t max_cell_length = 300;

StepRow make_step_row(const TestResult& result, std::size_t index) {
  const Label& label = *result.steps[index].label;
  const Action& action = *label.action;
  std::vector<std::string> values;
  for (std::size_t i = 0; i < action.parameters.size(); ++i) {
    if (action.is_event || action.parameters[i].is_input())
      values.push_back(to_text(label.slots[action.is_event ? action.get_event_slot(i) : i]));
  }
  const bool is_last = index + 1 == result.steps.size();
  StepRow row{.number = result.first_step_number + index,
              .action = (action.is_event ? "event " : "") + std::string(action.is_constructor ? "new " : "") +
                        action.get_full_name(),
              .inputs = action.is_event ? "" : join_strings(values),
              .outputs = action.is_event ? join_strings(values) : label.format_response(),
              .is_mocked = result.steps[index].is_mocked,
              .has_failed = is_last && result.has_failed()};
  const auto response = result.actual_responses.find(index);
  if (response != result.actual_responses.end() || (is_last && result.is_last_unfinished)) {
    row.expected = std::exchange(row.outputs, response == result.actual_responses.end() ? "" : response->second);
    if (row.expected == row.outputs) row.expected.clear();
  }
  return row;
}

}  // namespace

std::vector<StepRow> make_step_rows(const TestResult& result, std::size_t max_row_count) {
  const auto get_data_at = [&](StateId state) -> std::optional<Value> {
    if (state == no_state || !result.get_expected_state) return {};
    return result.get_expected_state(state).data.front();
  };
  const std::size_t first_index = result.steps.size() - std::min(max_row_count, result.steps.size());
  std::optional<Value> before =
      get_data_at(first_index == 0 ? result.initial_state : result.steps[first_index - 1].state);
  std::vector<StepRow> rows;
  for (std::size_t index = first_index; index < result.steps.size(); ++index) {
    std::optional<Value> after = get_data_at(result.steps[index].state);
    rows.push_back(make_step_row(result, index));
    if (before && after) rows.back().changes = diff_states(*before, *after);
    if (index < result.step_details.size()) rows.back().changes = result.step_details[index].changes;
    before = std::move(after);
  }
  return rows;
}

std::string format_step_table(const TestResult& result, std::size_t max_steps) {
  using TextRow = std::array<std::string, 5>;
  std::vector<TextRow> lines{{"step", "action", "in", "out", "changed"}};
  const std::vector<StepRow> rows = make_step_rows(result, max_steps);
  if (!rows.empty() && rows.front().number > 1) {
    lines.push_back({"...", "", "", "", ""});
  } else if (result.get_expected_state && result.initial_state != no_state) {
    if (std::string data = format_state_data(result.get_expected_state(result.initial_state).data); !data.empty())
      lines.push_back({"start", "", "", "", std::move(data)});
  }
  for (const StepRow& row : rows) {
    std::string out = row.outputs;
    if (row.has_failed && !row.expected.empty())
      out += fmt::format("{}(expected {})", out.empty() ? "" : " ", row.expected);
    lines.push_back({std::to_string(row.number), row.action + (row.is_mocked ? " (mocked)" : ""), row.inputs, out,
                     join_strings(row.changes)});
  }
  std::array<std::size_t, std::tuple_size_v<TextRow>> widths{};
  for (const TextRow& line : lines) {
    for (std::size_t i = 0; i < line.size(); ++i)
      widths[i] = std::max(widths[i], std::min(line[i].size(), max_column_width));
  }
  return join_strings(lines, "\n", [&](const TextRow& line) {
    std::string text = fmt::format("  {:>{}}", line[0], widths[0]);
    for (std::size_t i = 1; i < line.size(); ++i)
      text += fmt::format("  {:{}}", truncate_text(line[i], max_cell_length), widths[i]);
    return text.substr(0, text.find_last_not_of(' ') + 1);
  });
}

const conformance::ShrinkResult* find_shrink_result(const Report& report, const TestResult& result) {
  const auto found = std::ranges::find(report.shrink_results, &result - report.results.data(),
                                       &conformance::ShrinkResult::original_index);
  return found == report.shrink_results.end() ? nullptr : &*found;
}

std::string format_headline(const TestResult& result) {
  if (result.verdict == TestResult::Verdict::Skipped || result.verdict == TestResult::Verdict::Passed)
    return result.message;
  if (result.steps.empty()) return "at the start: " + result.message;
  const LabelTable::Entry& last = *result.steps.back().label;
  const std::string step = fmt::format("step {}", result.first_step_number + result.steps.size() - 1);
  if (!result.is_last_unfinished)
    return fmt::format("after {}, {}: {}", step, truncate_text(last.name, max_cell_length), result.message);
  return fmt::format("{}{}: {}", step,
                     last.action->is_event ? "" : ", " + truncate_text(last.format_call(), max_cell_length),
                     result.message);
}

const char* get_verdict_name(TestResult::Verdict verdict) {
  return std::array{"passed", "failed", "inconclusive", "skipped"}[std::to_underlying(verdict)];
}

std::string format_totals(std::span<const Report> reports) {
  std::vector<std::string> parts;
  for (const TestResult::Verdict verdict : {TestResult::Verdict::Passed, TestResult::Verdict::Failed,
                                            TestResult::Verdict::Skipped, TestResult::Verdict::Inconclusive}) {
    std::size_t count = 0;
    for (const Report& report : reports) count += report.count_results(verdict);
    if (count != 0 || verdict != TestResult::Verdict::Inconclusive)
      parts.push_back(fmt::format("{} {}", count, get_verdict_name(verdict)));
  }
  return join_strings(parts) +
         (reports.empty() || reports[0].system_description.empty() ? "" : ", on " + reports[0].system_description);
}

std::vector<std::string> format_omissions(const Report::Omissions& omissions) {
  std::vector<std::string> lines;
  if (!omissions.actions.empty()) lines.push_back("never ran: " + join_strings(omissions.actions));
  if (!omissions.observers.empty()) lines.push_back("never compared: " + join_strings(omissions.observers));
  if (!omissions.goals.empty())
    lines.push_back("never met: " +
                    join_strings(omissions.goals, ", ", [](const std::string& goal) { return quote_string(goal); }));
  return lines;
}

std::string format_coverage(const Report& report) {
  std::vector<std::string> parts;
  for (std::size_t kind = 0; kind < conformance::Coverage::names.size(); ++kind) {
    const auto [covered_count, total_count] = report.coverage.counts[kind];
    if (total_count != 0)
      parts.push_back(fmt::format("{} of {} {}", covered_count, total_count, conformance::Coverage::names[kind]));
  }
  if (parts.empty()) return {};
  return fmt::format("covered {}{}{}", join_strings(parts),
                     report.coverage.is_total_exact ? "" : "; the machine may have more than were seen",
                     report.mocked_step_count == 0
                         ? ""
                         : fmt::format("; {} mocked, and not counted", format_count(report.mocked_step_count, "step")));
}

}  // namespace cordon::formats
