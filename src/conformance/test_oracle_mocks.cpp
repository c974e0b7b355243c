// The part of TestOracle that responds in place of the system under test.

#include <fmt/format.h>

#include "conformance/mismatch_text.hpp"
#include "conformance/test_oracle.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace cordon::conformance {
namespace {

/// Returns whether `response_text` names the response of `label`. It may omit quotes, spaces and the type of an enum.
bool matches_response_text(const Label& label, std::string response_text) {
  const Value& result = label.get_result();
  if (label.action->has_result && result.is_wildcard()) return true;
  if (result.is(Value::Kind::String) && result.text == response_text) return true;
  std::string text = label.format_response();
  std::erase(text, ' ');
  std::erase(response_text, ' ');
  return text == response_text || (result.is(Value::Kind::Enum) && get_unqualified_name(text) == response_text);
}

bool is_failure_response(const Label& label) {
  const Value& result = label.get_result();
  return result.is(Value::Kind::Thrown) || result.is(Value::Kind::Null) || result == Value::make_bool(false);
}

}  // namespace

StepOutcome TestOracle::execute_mock_call(const ExpectedSteps& expected_steps, std::uint32_t call_index,
                                          const Mock& mock) {
  if (mock.kind == Mock::Kind::Failing) {
    const std::uint64_t previous_call_count = mock_call_counts_[&mock]++;
    if (previous_call_count < mock.failure_count)
      return select_mock_response(expected_steps, call_index, "a failure", is_failure_response);
    for (std::uint32_t index = call_index; index < expected_steps.steps.size(); ++index) {
      const Label& label = get_label(expected_steps.steps[index]);
      if (!label.action->is_event && !is_failure_response(label)) return take_mocked_step(expected_steps, index);
    }
  }
  const std::string response_text = mock.kind == Mock::Kind::Interactive
                                        ? prompt_mock_response(get_label(expected_steps.steps[call_index]))
                                        : mock.response;
  if (response_text.empty()) return take_mocked_step(expected_steps, call_index);
  return select_mock_response(expected_steps, call_index, response_text,
                              [&](const Label& label) { return matches_response_text(label, response_text); });
}

/// Takes the first allowed response that satisfies `is_match`. If there is none, the failure quotes `description`.
StepOutcome TestOracle::select_mock_response(const ExpectedSteps& expected_steps, std::uint32_t call_index,
                                             const std::string& description,
                                             std::function_ref<bool(const Label&)> is_match) {
  const std::vector allowed_steps = collect_allowed_steps(expected_steps, call_index);
  for (std::uint32_t index = call_index; index < allowed_steps.size(); ++index) {
    const LabelTable::Entry& label = get_label(allowed_steps[index]);
    if (label.action->is_event || !is_match(label)) continue;
    if (index < expected_steps.steps.size()) return take_mocked_step(expected_steps, index);
    listener_.record_mocked_step();
    throw_outside_slice(label);
  }
  listener_.record_mocked_step();
  listener_.record_response(description);
  throw ConformanceFailure(format_mismatch(list_expected(allowed_steps, false), description + " from the mock"));
}

StepOutcome TestOracle::take_mocked_step(const ExpectedSteps& expected_steps, std::uint32_t step_index) {
  listener_.record_mocked_step();
  const Label& label = get_label(expected_steps.steps[step_index]);
  matcher_.bind_mock_handles(label);
  // The history holds a mocked event as a call, since it never enters the queue.
  history_.items.push_back({History::Item::Kind::Call, static_cast<std::uint32_t>(history_.actual_labels.size())});
  for (Value& slot : history_.actual_labels.emplace_back(label).slots) slot = matcher_.to_bound_value(slot);
  ++call_count_;
  return StepOutcome::make_taken(step_index);
}

std::string TestOracle::prompt_mock_response(const Label& planned) {
  std::optional<std::string> line = listener_.prompt_user(
      fmt::format("{}: what does {} give? [{}] ", test_name_, planned.format_call(), planned.format_response()));
  if (!line) {
    throw Error("the input ended while a mock was asking",
                "answer each question with a line, or mock the action otherwise");
  }
  return *std::move(line);
}

}  // namespace cordon::conformance
