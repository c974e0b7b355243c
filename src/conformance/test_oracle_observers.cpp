// The part of TestOracle that compares the state of the system with those of the model.
#include "conformance/mismatch_text.hpp"
#include "conformance/test_oracle.hpp"
#include "value/packing.hpp"

namespace cordon::conformance {
namespace {

const Row no_observer_inputs;

}  // namespace

/// Calls every observer, and returns whether all have their packed values. Otherwise it fills in `values`.
bool TestOracle::read_packed_observers(Bytes packed_observers, ObserverValues& values) {
  const std::span observers = adapter_interface_.get_observers();
  Bytes remaining = packed_observers;
  for (std::size_t index = 0; index < observers.size(); ++index) {
    const Bytes expected_response = unpack_sized_bytes(remaining);
    if (is_mocked(observers[index])) continue;
    const Row* const response = system_->invoke_method({&observers[index], &no_observer_inputs, {}, expected_response});
    if (response == nullptr) {
      is_exercised_[observers[index].id] = 1;
      continue;
    }
    values.resize(observers.size());
    values[index] = response->back();
  }
  if (values.empty()) return true;
  for (std::size_t index = 0; index < observers.size(); ++index) {
    const Bytes expected_response = unpack_sized_bytes(packed_observers);
    if (!values[index] && !is_mocked(observers[index]))
      values[index] = decode_value(expected_response, *observers[index].result_type);
  }
  return false;
}

void TestOracle::read_observers(const Suite::ExpectedState& expected_state, ObserverValues& values) {
  const std::span observers = adapter_interface_.get_observers();
  values.resize(observers.size());
  for (std::size_t index = 0; index < observers.size() && !expected_state.observer_values.empty(); ++index) {
    if (!is_mocked(observers[index]) && find_expected_value(expected_state.observer_values.front(), index) != nullptr)
      values[index] = system_->invoke_method({&observers[index], &no_observer_inputs})->back();
  }
}

const Value* TestOracle::find_expected_value(const Value& candidate, std::size_t observer_index) const {
  // Two models may have observers with the same name, so the index is preferred where all values are present.
  const std::string& name = adapter_interface_.get_observers()[observer_index].name;
  const bool has_all_values =
      candidate.items.size() == adapter_interface_.observer_count && candidate.fields[observer_index] == name;
  return has_all_values ? &candidate.items[observer_index] : candidate.find_field(name);
}

/// Returns whether one state has all of `values`. Unless `is_strict` is set, it ignores the unstable observers.
bool TestOracle::match_observers(const Suite::ExpectedState& expected_state, const ObserverValues& values,
                                 bool is_strict) {
  static const Action comparison;
  const auto matches_candidate = [&](const Value& candidate) {
    Value expected{.kind = Value::Kind::Tuple};
    Value actual = expected;
    for (std::size_t index = 0; index < values.size(); ++index) {
      const Value* const expected_value = find_expected_value(candidate, index);
      if (!values[index] || expected_value == nullptr || !(is_strict || expected_state.is_stable(index))) continue;
      expected.items.push_back(*expected_value);
      actual.items.push_back(*values[index]);
    }
    return matcher_.match_and_bind({&comparison, {std::move(expected)}}, {std::move(actual)});
  };
  return expected_state.observer_values.empty() ||
         std::ranges::any_of(expected_state.observer_values, matches_candidate);
}

/// Names the first observer whose value no state has, given the values of the observers before it.
std::string TestOracle::describe_observer_mismatch(std::span<const Suite::ExpectedState> expected_states,
                                                   const ObserverValues& values) {
  std::vector<const Value*> candidates;
  for (const Suite::ExpectedState& expected_state : expected_states) {
    for (const Value& candidate : expected_state.observer_values) candidates.push_back(&candidate);
  }
  std::vector<std::size_t> indexes(std::from_range, std::views::iota(std::size_t{0}, values.size()));
  std::ranges::stable_partition(indexes, [&](std::size_t index) { return expected_states.front().is_stable(index); });
  ResultMatcher trial_matcher = matcher_;
  for (const std::size_t index : indexes) {
    std::set<std::string> texts;
    std::erase_if(candidates, [&](const Value* candidate) {
      const Value* const expected = find_expected_value(*candidate, index);
      if (!values[index] || expected == nullptr) return false;
      texts.insert(to_text(*expected));
      return !trial_matcher.match_and_bind(*expected, *values[index]);
    });
    if (!candidates.empty()) continue;
    const Action& observer = adapter_interface_.get_observers()[index];
    return observer.name +
           "(): " + format_mismatch({std::from_range, texts}, format_actual({&observer, {*values[index]}}));
  }
  return "no state of the model has the values of all the observers";
}

/// The system may be ahead of the test by some events, so a value that `expected_state` lacks is kept for later states.
void TestOracle::compare_unstable_observers(const Suite::ExpectedState& expected_state, const ObserverValues& values) {
  for (const std::size_t index : expected_state.unstable_observers) {
    if (index >= values.size() || !values[index]) continue;
    const auto is_same = [&](const UnexplainedValue& other) {
      return other.observer_index == index && other.value == values[index];
    };
    if (std::ranges::none_of(unexplained_values_, is_same))
      unexplained_values_.push_back({index, *values[index], {}, std::chrono::steady_clock::now()});
  }
  ObserverValues single_value;
  const auto select_value = [&](const UnexplainedValue& unexplained) -> const ObserverValues& {
    single_value.assign(adapter_interface_.observer_count, {});
    single_value[unexplained.observer_index] = unexplained.value;
    return single_value;
  };
  std::erase_if(unexplained_values_, [&](const UnexplainedValue& unexplained) {
    if (!match_observers(expected_state, select_value(unexplained), true)) return false;
    is_exercised_[adapter_interface_.get_observers()[unexplained.observer_index].id] = 1;
    return true;
  });
  for (UnexplainedValue& unexplained : unexplained_values_) {
    if (unexplained.message.empty())
      unexplained.message = describe_observer_mismatch({&expected_state, 1}, select_value(unexplained));
  }
}

/// Compares the unstable observers, and checks that the fresh handles of `label` are new.
void TestOracle::finish_state_check(const Label* label, const Suite::ExpectedState& expected_state,
                                    const ObserverValues& values) {
  for (std::size_t index = 0; index < values.size(); ++index) {
    if (values[index] && expected_state.is_stable(index))
      is_exercised_[adapter_interface_.get_observers()[index].id] = 1;
  }
  compare_unstable_observers(expected_state, values);
  if (label == nullptr || label->fresh_handles.empty() || expected_state.data.empty()) return;
  if (const auto reuse = matcher_.find_reused_handle(*label, find_common_handles(expected_state.data))) {
    // The observers are not in question, so the step must be the last item.
    while (history_.items.back().kind == History::Item::Kind::Observer) history_.items.pop_back();
    report_mismatch(Mismatch::Step, *reuse);
  }
}

std::uint32_t TestOracle::check_state(std::span<const TestCase::Step> steps, std::uint32_t step_index,
                                      Bytes packed_observers,
                                      std::function_ref<Suite::ExpectedState(std::uint32_t step_index)> get_state) {
  const Label* const label = steps.empty() ? nullptr : &get_label(steps[step_index]);
  const bool has_fresh_handles = label != nullptr && !label->fresh_handles.empty();
  if (adapter_interface_.observer_count == 0 && !has_fresh_handles) return step_index;
  ObserverValues values;
  if (packed_observers.empty() || has_fresh_handles || !unexplained_values_.empty()) {
    packed_observers = {};
  } else if (read_packed_observers(packed_observers, values) && !has_mocked_observer_) {
    history_.items.push_back({.kind = History::Item::Kind::PackedObservers, .packed_observers = packed_observers});
    return step_index;
  }

  std::vector step_indexes{step_index};
  for (std::uint32_t index = step_index + 1; index < steps.size(); ++index) {
    if (get_label(steps[index]).action == label->action &&
        get_label(steps[index]).name == get_label(steps[step_index]).name)
      step_indexes.push_back(index);
  }
  const std::vector expected_states(std::from_range, std::views::transform(step_indexes, get_state));
  if (packed_observers.empty()) read_observers(expected_states.front(), values);
  for (const auto& [observer, value] : std::views::zip(adapter_interface_.get_observers(), values)) {
    if (!value) continue;
    history_.items.push_back(
        {History::Item::Kind::Observer, static_cast<std::uint32_t>(history_.actual_labels.size())});
    history_.actual_labels.push_back({&observer, {*value}});
  }
  if (step_indexes.size() > 1 && has_mocked_observer_ && !uncertainty_)
    uncertainty_ = "a mocked observer may have shown another state";
  for (const auto& [index, expected_state] : std::views::zip(step_indexes, expected_states)) {
    if (!match_observers(expected_state, values, false)) continue;
    finish_state_check(label, expected_state, values);
    return index;
  }
  report_mismatch(Mismatch::Observer, describe_observer_mismatch(expected_states, values));
}

void TestOracle::wait_for_explaining_event(TestCase::Quiescence quiescence) {
  const auto is_mocked_event = [this](const Action& method) { return method.is_event && is_mocked(method); };
  if (std::ranges::any_of(adapter_interface_.methods, is_mocked_event)) return;
  // The timeout runs from the observation, so other events do not postpone it.
  const UnexplainedValue& oldest = unexplained_values_.front();
  const std::uint64_t timeout_ms =
      adapter_interface_.adapter_config.get_timeout_ms(std::max(quiescence, TestCase::Quiescence::Allowed));
  const auto elapsed_ms = static_cast<std::uint64_t>(
      std::chrono::floor<std::chrono::milliseconds>(std::chrono::steady_clock::now() - oldest.time).count());
  if (!read_events(timeout_ms - std::min(timeout_ms, elapsed_ms)))
    report_mismatch(Mismatch::QuiescentObserver, oldest.message);
}

}  // namespace cordon::conformance
