#include "run/trace_validator.hpp"

#include <fmt/format.h>

#include "conformance/mismatch_text.hpp"
#include "support/error.hpp"
#include "support/text.hpp"
#include "value/types.hpp"

namespace cordon::run {
namespace {

using conformance::ConformanceFailure;
using conformance::ModelTracker;
using conformance::TestResult;

constexpr std::size_t max_history_length = 1000;
constexpr std::size_t max_logged_step_length = 600;

/// Formats the part of `label` that the system decides.
std::string format_observation(const Label& label) {
  if (label.action->is_event) return label.format_step();
  const std::string response = label.format_response();
  return response.empty() ? "no exception" : response;
}

}  // namespace

TraceValidator::TraceValidator(const std::shared_ptr<Machine>& machine,
                               const conformance::AdapterInterface& adapter_interface, const ProtocolCodec* codec,
                               std::string name)
    : models_(std::make_shared<conformance::UnslicedModels>(machine, adapter_interface.adapter_config.tolerance)),
      has_concrete_handles_(codec != nullptr),
      tracker_(*models_, adapter_interface, has_concrete_handles_),
      history_{machine->get_initial_states()},
      result_{.name = std::move(name), .verdict = TestResult::Verdict::Passed} {
  const conformance::ResultMatcher matcher(
      adapter_interface.adapter_config.tolerance, {},
      [codec](std::uint32_t number) { return codec->format_concrete_value(number); });
  for (const State& state : history_.front()) candidates_.push_back({state, matcher});
}

bool TraceValidator::validate_step(std::span<const Label> overloads, const std::string& location) {
  ++step_count;
  try {
    check_step(overloads);
    return true;
  } catch (const ModelFailure& failure) {
    throw Error(fmt::format("{}: {} {}", location, failure.failed_call.empty() ? "the model" : failure.failed_call,
                            failure.what()));
  } catch (const ConformanceFailure& failure) {
    result_.verdict = TestResult::Verdict::Failed;
    result_.message = fmt::format("{} ({})", failure.what(), location);
    return false;
  }
}

void TraceValidator::check_step(std::span<const Label> overloads) {
  // A log has no internal steps, so they may have been taken anywhere.
  tracker_.add_internal_steps(candidates_);
  StepResult step_result = tracker_.follow_step(candidates_, overloads.front());
  for (const Label& overload : overloads.subspan(1)) {
    StepResult other = tracker_.follow_step(candidates_, overload);
    if (step_result.targets.empty()) step_result.matched_label = other.matched_label;
    step_result.allowed_labels.append_range(other.allowed_labels);
    for (ModelTracker::Candidate& target : other.targets)
      ModelTracker::add_candidate(step_result.targets, std::move(target));
  }
  if (step_result.targets.empty()) throw_mismatch(overloads.front(), step_result);
  candidates_ = std::move(step_result.targets);
  record_step(*step_result.matched_label);
  const auto get_error = [this](const ModelTracker::Candidate& candidate) {
    return models_->get_generator().evaluate_state(candidate.state.to_view()).error;
  };
  if (std::ranges::all_of(candidates_, get_error))
    throw ConformanceFailure("the model is in an error state: " + *get_error(candidates_.front()));
}

void TraceValidator::throw_mismatch(Label actual, const StepResult& step_result) {
  const ModelTracker::Candidate& candidate = candidates_.front();
  const std::set<Value> live_handles = tracker_.get_live_handles(candidate.state);
  for (Value& value : has_concrete_handles_ ? std::span(actual.slots) : std::span<Value>())
    value = candidate.matcher.to_model_value(value, live_handles);
  if (step_result.allowed_labels.empty()) {
    if (!step_result.rejection.empty()) throw ConformanceFailure(step_result.rejection);
    const std::string step = actual.action->is_event ? actual.format_step() : actual.format_call();
    throw ConformanceFailure(
        fmt::format("the model does not allow {} here", truncate_text(step, max_logged_step_length)));
  }
  std::set<std::string> expected;
  for (const Label* label : step_result.allowed_labels) expected.insert(format_observation(*label));
  result_.actual_responses[result_.steps.size()] = format_observation(actual);
  result_.steps.push_back({step_result.allowed_labels.front(), no_state});
  result_.is_last_unfinished = true;
  if (!step_result.rejection.empty()) throw ConformanceFailure(step_result.rejection);
  throw ConformanceFailure(conformance::format_mismatch({std::from_range, expected}, format_observation(actual)));
}

void TraceValidator::record_step(const LabelTable::Entry& label) {
  history_.emplace_back(std::from_range, std::views::transform(candidates_, &ModelTracker::Candidate::state));
  result_.steps.push_back({&label, no_state});  // take_result() numbers the states.
  if (history_.size() > max_history_length) {
    history_.pop_front();
    result_.steps.erase(result_.steps.begin());
    ++result_.first_step_number;
  }
}

TestResult TraceValidator::take_result() {
  result_.initial_state = StateId{0};
  for (std::size_t index = 1; index < history_.size(); ++index) result_.steps[index - 1].state = to_id<StateId>(index);
  const auto history = std::make_shared<std::deque<std::vector<State>>>(std::move(history_));

  result_.get_expected_state = [history, models = models_](StateId index) {
    conformance::Suite::ExpectedState expected_state;
    for (const State& state : (*history)[index])
      expected_state.data.push_back(models->get_generator().describe_state(state.to_view()));
    return expected_state;
  };
  return std::move(result_);
}

}  // namespace cordon::run
