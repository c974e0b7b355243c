#include "conformance/test_oracle.hpp"

#include "conformance/mismatch_text.hpp"
#include "support/text.hpp"

namespace cordon::conformance {
namespace {

constexpr std::size_t max_step_text_length = 300;

bool has_equal_response(const Label& a, const Label& b) {
  const std::size_t first_slot = a.action->get_output_slot(0);
  return std::ranges::equal(std::span(a.slots).subspan(first_slot), std::span(b.slots).subspan(first_slot));
}

std::string describe_dependence(const FreeInputDependence& dependence) {
  return fmt::format("the rule for {} depends on an argument that has no domain",
                     truncate_text(dependence.step, max_step_text_length));
}

}  // namespace

TestOracle::TestOracle(const AdapterInterface& adapter_interface, std::span<const Mock> mocks, const LabelTable& labels,
                       SystemUnderTest* system, Listener& listener, std::span<std::uint8_t> is_exercised)
    : adapter_interface_(adapter_interface),
      mocks_(mocks),
      labels_(labels),
      system_(system),
      listener_(listener),
      is_exercised_(is_exercised),
      has_mocked_observer_(std::ranges::any_of(adapter_interface.get_observers(),
                                               [this](const Action& observer) { return is_mocked(observer); })),
      matcher_(
          adapter_interface.adapter_config.tolerance,
          [this](const Value& computed) { return evaluate_computed(computed); },
          [this](std::uint32_t number) { return system_->format_concrete_value(number); }) {}

void TestOracle::begin_test(const std::string& test_name, ModelAccess model_access) {
  matcher_.clear_bindings();
  test_name_ = test_name;
  model_access_ = std::move(model_access);
  history_.clear();
  call_count_ = 0;
  consumed_event_count_ = 0;
  calls_before_empty_queue_ = 0;
  uncertainty_.reset();
  is_uncertain_until_observed_ = false;
  has_free_inputs_ = false;
  preempting_call_index_.reset();
  unexplained_values_.clear();
  mock_call_counts_.clear();
}

void TestOracle::throw_outside_slice(const LabelTable::Entry& label) {
  throw InconclusiveTest(fmt::format("the model allows {}, but the slice does not go on from there",
                                     truncate_text(label.name, max_step_text_length)));
}

std::optional<FreeInputDependence> TestOracle::find_dependence() const {
  return has_free_inputs_ && model_access_.find_dependence ? model_access_.find_dependence(history_) : std::nullopt;
}

void TestOracle::confirm_free_inputs() {
  const std::optional<FreeInputDependence> dependence = find_dependence();
  if (!dependence || dependence->verdict == FreeInputDependence::Verdict::Explained) return;
  if (dependence->verdict == FreeInputDependence::Verdict::Unknown)
    throw InconclusiveTest(describe_dependence(*dependence));
  throw ConformanceFailure(describe_dependence(*dependence) +
                           ", and with that value the model does not allow this run");
}

/// Fails the test, unless the system may be in an unexpected state and the models do not refute what it has done.
void TestOracle::report_mismatch(Mismatch mismatch, const std::string& message) {
  if (!uncertainty_ && ((is_uncertain_until_observed_ && mismatch == Mismatch::Observer) ||
                        (model_access_.has_ambiguous_step && model_access_.has_ambiguous_step())))
    uncertainty_ = "a step may have left the slice";
  if (const std::optional<FreeInputDependence> dependence = uncertainty_ ? std::nullopt : find_dependence();
      dependence && dependence->verdict != FreeInputDependence::Verdict::Refuted)
    uncertainty_ = describe_dependence(*dependence);
  // The history must have the events that overlapped the last call.
  if (uncertainty_ && adapter_interface_.has_events)
    wait_for_event(preempting_call_index_ ? TestCase::Quiescence::Allowed : TestCase::Quiescence::NoWait);
  if (uncertainty_ && !(model_access_.is_refuted && model_access_.is_refuted(history_, mismatch)))
    throw InconclusiveTest(fmt::format("{}; but {}", message, *uncertainty_));
  if (mismatch == Mismatch::MissingEvent) listener_.record_failure(message, TestResult::FailureKind::MissingEvent);
  if (mismatch == Mismatch::Step && history_.items.back().kind == History::Item::Kind::Event)
    listener_.record_failure(message, TestResult::FailureKind::WrongEvent);
  throw ConformanceFailure(message);
}

StepOutcome TestOracle::execute_step(const ExpectedSteps& expected_steps) {
  const StepOutcome outcome =
      adapter_interface_.has_events ? execute_event_or_call(expected_steps) : execute_call(expected_steps, 0);
  if (!outcome.is_taken()) return outcome;
  const TestCase::Step& step = expected_steps.steps[outcome.step_index];
  is_uncertain_until_observed_ = step.ambiguity == TestCase::Ambiguity::UntilObserved;
  if ((step.ambiguity == TestCase::Ambiguity::Lasting || (is_uncertain_until_observed_ && has_mocked_observer_)) &&
      !uncertainty_)
    uncertainty_ = truncate_text(get_label(step).name, max_step_text_length) + " may have left the slice";
  if (step.next_node != TestCase::inconclusive || step.state != no_state) return outcome;
  const LabelTable::Entry& label = get_label(step);
  listener_.record_response(label.action->is_event ? label.name : label.format_response());
  throw_outside_slice(label);
}

StepOutcome TestOracle::execute_event_or_call(const ExpectedSteps& expected_steps) {
  const bool is_event_required = expected_steps.quiescence > TestCase::Quiescence::Allowed;
  const Action& planned_action = *get_label(expected_steps.steps.front()).action;
  if (planned_action.is_event && is_mocked(planned_action) && (expected_steps.is_on_planned_path || is_event_required))
    return take_mocked_step(expected_steps, 0);
  const auto call = std::ranges::find_if(expected_steps.steps,
                                         [&](const TestCase::Step& step) { return !get_label(step).action->is_event; });
  const bool has_call = call != expected_steps.steps.end();
  if (wait_for_event(expected_steps.quiescence)) {
    if (const std::optional<StepOutcome> outcome = check_event(expected_steps, has_call)) return *outcome;
  } else if (is_event_required) {
    report_missing_event(expected_steps);
  }
  if (!has_call) return {StepOutcome::Kind::NoEvent};
  // If values are still unexplained, the events that may explain them are deferred.
  unexplained_values_.clear();
  const auto is_event = [this](const TestCase::Step& step) { return get_label(step).action->is_event; };
  if (std::ranges::none_of(expected_steps.steps, is_event)) preempting_call_index_.reset();
  if (call->is_preempting) {
    preempting_call_index_ = preempting_call_index_.value_or(call_count_);
    if (!uncertainty_)
      uncertainty_ = fmt::format("an event may have preceded {}, and their order matters",
                                 truncate_text(get_label(*call).format_call(), max_step_text_length));
  }
  return execute_call(expected_steps, call - expected_steps.steps.begin());
}

std::optional<std::uint32_t> TestOracle::peek_event(std::span<const TestCase::Step> steps,
                                                    TestCase::Quiescence quiescence) {
  if (!adapter_interface_.has_events || !wait_for_event(quiescence)) return {};
  ResultMatcher trial_matcher = matcher_;
  return find_matching_step(steps, get_queued_event(), trial_matcher);
}

void TestOracle::consume_event() {
  is_exercised_[get_queued_event().action->id] = 1;
  history_.items.push_back({History::Item::Kind::Event, static_cast<std::uint32_t>(consumed_event_count_++)});
}

/// Takes the oldest event. Returns nothing if it stays in the queue until the scenario expects it.
std::optional<StepOutcome> TestOracle::check_event(const ExpectedSteps& expected_steps, bool has_call) {
  const std::optional<std::uint32_t> index = peek_event(expected_steps.steps, TestCase::Quiescence::NoWait);
  const bool is_modelled = adapter_interface_.modelled_actions.contains(get_queued_event().action->id);
  if (has_call && (index ? expected_steps.steps[*index].is_deferred : !is_modelled)) return {};
  if (!index || is_unlisted_event(expected_steps.steps[*index], get_label(expected_steps.steps[*index]))) {
    listener_.record_response(format_actual(get_queued_event()));
    reject_event(expected_steps.steps, index.has_value());
  }
  const PreparedCall& event = get_prepared_call(expected_steps.steps[*index].label);
  has_free_inputs_ = has_free_inputs_ || event.has_free_inputs;
  matcher_.match_and_bind(*event.label, get_queued_event().slots);
  if (event.has_free_inputs || std::ranges::any_of(event.label->slots, &Value::contains_symbolic))
    listener_.record_response(format_actual(get_queued_event()));
  consume_event();
  return StepOutcome::make_taken(*index);
}

void TestOracle::require_allowed_event(std::span<const TestCase::Step> steps) {
  const std::optional<std::uint32_t> index = peek_event(steps, TestCase::Quiescence::NoWait);
  if (count_queued_events() != 0 && (!index || is_unlisted_event(steps[*index], get_label(steps[*index]))))
    reject_event(steps, index.has_value());
}

void TestOracle::reject_event(std::span<const TestCase::Step> steps, bool is_unlisted) {
  const std::string message = format_mismatch(list_expected(steps, true), format_actual(get_queued_event()));
  // The slice lacks an event whose rule accepts only values other than the samples.
  if (std::ranges::any_of(get_queued_event().action->parameters, &Parameter::is_input)) has_free_inputs_ = true;
  consume_event();
  if (is_unlisted) uncertainty_ = "the model may allow arguments that no config lists";
  report_mismatch(Mismatch::Step, message);
}

void TestOracle::report_missing_event(const ExpectedSteps& expected_steps) {
  const std::string message =
      format_mismatch(list_expected(expected_steps.steps, true),
                      fmt::format("no event in {} ms", adapter_interface_.adapter_config.event_timeout_ms));
  listener_.record_response("no event");
  if (expected_steps.quiescence == TestCase::Quiescence::Inconclusive)
    throw InconclusiveTest(message + "; the model may allow that");
  report_mismatch(Mismatch::MissingEvent, message);
}

StepOutcome TestOracle::execute_call(const ExpectedSteps& expected_steps, std::uint32_t call_index) {
  const PreparedCall& call = get_prepared_call(expected_steps.steps[call_index].label);
  const LabelTable::Entry& label = *call.label;
  const Action& method = adapter_interface_.methods[label.action->id];
  is_exercised_[method.id] = 1;
  if (is_mocked(method) && !method.is_internal) return execute_mock_call(expected_steps, call_index, mocks_[method.id]);
  history_.items.push_back({.kind = History::Item::Kind::Call, .call = &label});
  has_free_inputs_ = has_free_inputs_ || call.has_free_inputs;
  ++call_count_;
  if (method.is_internal) return StepOutcome::make_taken(call_index);
  // A null response means that the system returned exactly `expected_response`.
  const Row* response =
      call.has_handles ? call_with_handles(method, label.slots)
                       : system_->invoke_method({&method, &label.slots, call.packed_inputs, call.expected_response});
  if (response != nullptr) {
    // The response is copied before the system is used again.
    history_.items.back().index = static_cast<std::uint32_t>(history_.actual_labels.size());
    Label& actual = history_.actual_labels.emplace_back(label.action, *response);
    actual.fired_models = label.fired_models;
    for (std::size_t i = 0; i < method.parameters.size(); ++i)
      actual.slots[i] = matcher_.to_bound_value(label.slots[i]);
  }
  if (expected_steps.steps.size() > 1) detect_race(expected_steps, label);
  return response == nullptr ? StepOutcome::make_taken(call_index)
                             : check_response(expected_steps, call_index, history_.actual_labels.back());
}

StepOutcome TestOracle::check_response(const ExpectedSteps& expected_steps, std::uint32_t call_index,
                                       const Label& actual) {
  const std::optional<std::uint32_t> index = find_matching_step(expected_steps.steps, actual, matcher_);
  if (!index || !has_equal_response(get_label(expected_steps.steps[*index]), actual))
    listener_.record_response(format_actual(actual));
  if (index) return StepOutcome::make_taken(*index);
  const std::vector allowed_steps = collect_allowed_steps(expected_steps, call_index);
  if (const auto outside_index = find_matching_step(allowed_steps, actual, matcher_))
    throw_outside_slice(get_label(allowed_steps[*outside_index]));
  report_mismatch(Mismatch::Step, format_mismatch(list_expected(allowed_steps, false), format_actual(actual)));
}

/// Records an uncertainty if the events that are queued after `call` race with it.
void TestOracle::detect_race(const ExpectedSteps& expected_steps, const Label& call) {
  if (uncertainty_ || std::ranges::none_of(expected_steps.steps, &TestCase::Step::race_length)) return;
  const std::optional<std::uint32_t> index = peek_event(expected_steps.steps, TestCase::Quiescence::NoWait);
  if (!index) return;
  const std::size_t race_length = expected_steps.steps[*index].race_length;
  if (race_length == 0 || count_queued_events() < race_length) return;
  uncertainty_ = fmt::format("{} overlapped {}, and their order matters",
                             truncate_text(format_actual(get_queued_event()), max_step_text_length),
                             truncate_text(call.format_call(), max_step_text_length));
}

/// Returns `expected_steps`, followed by the responses to the call that only the models allow.
std::vector<TestCase::Step> TestOracle::collect_allowed_steps(const ExpectedSteps& expected_steps,
                                                              std::uint32_t call_index) {
  std::vector<TestCase::Step> steps(std::from_range, expected_steps.steps);
  if (!expected_steps.find_other_responses) return steps;
  for (const LabelId response : (*expected_steps.find_other_responses)(expected_steps.steps[call_index].label))
    steps.push_back({response, no_state, TestCase::inconclusive});
  return steps;
}

/// Returns the index of the most specific step that matches `actual`, and binds that step's fresh handles.
std::optional<std::uint32_t> TestOracle::find_matching_step(std::span<const TestCase::Step> steps, const Label& actual,
                                                            ResultMatcher& matcher) {
  std::vector<std::pair<std::size_t, std::uint32_t>> candidates;
  for (std::uint32_t index = 0; index < steps.size(); ++index) {
    const Label& label = get_label(steps[index]);
    if (label.action->id == actual.action->id)
      candidates.emplace_back(steps.size() == 1 ? 0 : get_match_rank(steps[index], label), index);
  }
  std::ranges::sort(candidates);
  for (const auto& [rank, index] : candidates) {
    if (matcher.match_and_bind(get_label(steps[index]), actual.slots)) return index;
  }
  return {};
}

std::string TestOracle::format_actual(const Label& actual) const {
  Label label = actual;
  for (Value& value : label.slots) value = matcher_.to_model_value(value);
  std::string text = label.action->is_event ? label.format_step() : label.format_response();
  const Value& result = label.get_result();
  if (result.is(Value::Kind::Thrown) && !result.items[0].text.empty())
    text += " (" + escape_unprintable(result.items[0].text) + ')';
  return text.empty() ? "no exception" : text;
}

/// Lists the events among `steps` if `is_event` is set, and otherwise the responses.
std::vector<std::string> TestOracle::list_expected(std::span<const TestCase::Step> steps, bool is_event) {
  std::vector<std::string> texts;
  for (const TestCase::Step& step : steps) {
    const LabelTable::Entry& label = get_label(step);
    if (label.action->is_event != is_event || is_unlisted_event(step, label)) continue;
    std::string text = is_event ? label.name : label.format_response();
    if (text.empty()) text = "no exception";
    if (!std::ranges::contains(texts, text)) texts.push_back(std::move(text));
  }
  if (texts.empty()) texts.emplace_back("no event");
  return texts;
}

}  // namespace cordon::conformance
