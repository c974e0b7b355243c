#include "run/shared_test_state.hpp"

#include "support/text.hpp"

namespace cordon::run {
namespace {

using conformance::TestResult;

constexpr std::size_t max_recorded_response_length = 1000;

}  // namespace

void SharedTestState::begin_test(std::string_view test_name) {
  test_name_.assign(test_name);
  steps.clear();
  message_.clear();
  responses_.clear();
  response_texts_.clear();
  status_->verdict = TestResult::Verdict::Passed;
  status_->is_last_unfinished = false;
  status_->has_accepted = false;
}

void SharedTestState::set_verdict(TestResult::Verdict verdict, std::string_view reason,
                                  TestResult::FailureKind failure_kind) {
  if (has_failed()) return;
  status_->verdict = verdict;
  status_->failure_kind = failure_kind;
  message_.assign(reason);
}

void SharedTestState::record_teardown_failure(std::string_view reason, TestResult::FailureKind failure_kind) {
  if (status_->verdict != TestResult::Verdict::Passed) return;
  if (status_->has_accepted) {
    set_verdict(TestResult::Verdict::Failed, reason, failure_kind);
  } else {
    set_verdict(TestResult::Verdict::Inconclusive, std::string(reason) + ", but the machine did not accept there",
                failure_kind);
  }
}

void SharedTestState::record_response(std::string_view response) {
  const std::string text = truncate_text(escape_unprintable(response), max_recorded_response_length);
  const ResponseRecord record{static_cast<std::uint32_t>(steps.size() - 1),
                              static_cast<std::uint32_t>(response_texts_.size()),
                              static_cast<std::uint32_t>(text.size())};
  if (response_texts_.append(text)) responses_.push_back(record);
}

TestResult SharedTestState::get_result(std::string name, const JobOutcome& outcome) const {
  outcome.rethrow_error();
  TestResult result{.name = std::move(name),
                    .verdict = status_->verdict,
                    .failure_kind = status_->failure_kind,
                    .message = copy_to_string(message_),
                    .is_last_unfinished = status_->is_last_unfinished,
                    .max_step_seconds = outcome.max_operation_seconds,
                    .output = outcome.output};
  const std::string_view texts(response_texts_.get_items());
  for (const auto [step_index, offset, size] : responses_.get_items()) {
    // The system under test may have overwritten the record.
    if (offset <= texts.size()) result.actual_responses[step_index] = texts.substr(offset, size);
  }
  return result;
}

}  // namespace cordon::run
