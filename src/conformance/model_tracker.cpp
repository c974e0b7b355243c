#include "conformance/model_tracker.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "conformance/symbolic_inputs.hpp"
#include "support/error.hpp"
#include "value/types.hpp"

namespace cordon::conformance {
namespace {

constexpr std::size_t max_candidate_count = 20'000;

std::span<const Value> get_input_slots(const Label& label) {
  return std::span(label.slots).first(label.action->get_output_slot(0));
}

bool has_symbolic_input_type(const Action& action) {
  return std::ranges::any_of(action.parameters, [](const Parameter& parameter) {
    return parameter.is_input() && parameter.type != nullptr && contains_symbolic_type(*parameter.type);
  });
}

}  // namespace

void ModelTracker::add_candidate(Candidates& candidates, Candidate candidate) {
  const auto is_equal = [&](const Candidate& other) {
    return other.state == candidate.state && other.event_count == candidate.event_count &&
           other.matcher.has_same_bindings(candidate.matcher);
  };
  if (std::ranges::any_of(candidates, is_equal)) return;
  if (candidates.size() == max_candidate_count) {
    throw Error(
        ExitCode::Incomplete,
        {make_note(fmt::format("the system may be in more than {} states that look alike; let results or events "
                               "show more of its choices",
                               max_candidate_count))});
  }
  candidates.push_back(std::move(candidate));
}

std::set<Value> ModelTracker::get_live_handles(const State& state) const {
  std::set<Value> handles;
  collect_handles(models_.get_generator().describe_state(state.to_view()), handles);
  return handles;
}

/// Returns `actual` with the model's handles and types in its inputs. Throws a ConformanceFailure if an input has none.
Label ModelTracker::to_model_call(const Candidate& candidate, const Label& actual) const {
  Label call{.action = actual.action,
             .slots = actual.slots,
             .fired_models = actual.fired_models == 0 ? ~ModelSet{0} : actual.fired_models};
  for (std::size_t i = 0; i < actual.action->parameters.size(); ++i) {
    const Parameter& parameter = actual.action->parameters[i];
    Value& input = call.slots[i];
    if (!parameter.is_input()) {
      input = {};
      continue;
    }
    if (has_concrete_handles_ && input.contains_kind(Value::Kind::Handle))
      input = candidate.matcher.to_model_value(input, get_live_handles(candidate.state));
    const std::optional<Value> typed_value = parameter.type == nullptr ? input : convert_value(input, *parameter.type);
    // A log in Cord may have a wildcard for a free input of an event.
    if (!typed_value || (!actual.action->is_event && typed_value->contains_kind(Value::Kind::Any))) {
      throw ConformanceFailure(fmt::format("{}: {} is no {} that the model knows", actual.action->name, to_text(input),
                                           parameter.type == nullptr ? "value" : get_cord_type_name(*parameter.type)));
    }
    input = *typed_value;
  }
  return call;
}

/// The domain of a call only selects what a tester tries, but that of an event says what the system may send.
bool ModelTracker::is_outside_model_domain(const State& state, const Label& event) const {
  if (std::ranges::none_of(event.action->parameters, &Parameter::is_input)) return false;
  const std::shared_ptr events = models_.get_events(state.to_view());
  const auto has_action = [&](LabelId label) { return models_.labels[label].label->action->id == event.action->id; };
  const auto has_inputs = [&](LabelId label) {
    return has_action(label) &&
           std::ranges::equal(get_input_slots(*models_.labels[label].label), get_input_slots(event), subsumes);
  };
  const auto is_unknown_input = [&](std::size_t index) {
    return event.action->parameters[index].is_input() && event.slots[index].contains_kind(Value::Kind::Any);
  };
  const bool is_open = std::ranges::any_of(events->open_events, has_action, &SuccessorGenerator::OpenEvent::label) &&
                       std::ranges::none_of(std::views::iota(0UZ, event.action->parameters.size()), is_unknown_input);
  return !is_open && std::ranges::none_of(events->free_events, has_inputs) &&
         std::ranges::none_of(events->responses, has_inputs, &SuccessorGenerator::Response::label);
}

std::vector<UnslicedModels::Transition> ModelTracker::find_transitions(const State& state, const Label& call) const {
  std::vector<UnslicedModels::Transition> transitions;
  if (adapter_interface_.modelled_actions.contains(call.action->id)) {
    if (call.action->is_event && is_outside_model_domain(state, call)) return transitions;
    for (SuccessorGenerator::Response& response : models_.get_generator().get_responses(state.to_view(), call))
      transitions.push_back({response.label, {state.position, std::move(response.data)}});
    return transitions;
  }
  Successors successors;
  models_.get_generator().expand_state(state.to_view(), successors);
  for (const Successor& step : successors.steps) {
    const Label& label = models_.machine->get_labels()[step.label];
    if (label.action->id == call.action->id &&
        std::ranges::equal(get_input_slots(label), get_input_slots(call), subsumes))
      transitions.push_back({step.label, copy_state(successors.get_target(step, state.to_view()))});
  }
  return transitions;
}

bool ModelTracker::match_step(const Label& label, const Label& actual, ResultMatcher& matcher) const {
  if (has_concrete_handles_) return matcher.match_and_bind(label, actual.slots);
  for (const Value& handle : label.fresh_handles) {
    if (handle.is_symbolic()) matcher.bind_symbolic_value(handle, std::nullopt);
  }
  // A log in Cord may leave values open, and its handles must equal the model's. Its symbolic values need not.
  return std::ranges::equal(actual.slots, label.slots, [&](const Value& logged, const Value& expected) {
    return subsumes(logged, expected) || ((logged.contains_symbolic() || !logged.contains_kind(Value::Kind::Handle)) &&
                                          matcher.match_and_bind(expected, logged));
  });
}

std::vector<const Label*> ModelTracker::find_free_events(const State& state, const Label& event) const {
  std::vector<const Label*> free_events;
  const auto can_match = [](const Value& a, const Value& b) { return can_values_overlap(a, b, 0.0); };
  const std::shared_ptr events = models_.get_events(state.to_view());
  for (const LabelId id : events->free_events) {
    const Label& label = *models_.labels[id].label;
    if (label.action->id == event.action->id &&
        std::ranges::equal(get_input_slots(label), get_input_slots(event), can_match))
      free_events.push_back(&label);
  }
  return free_events;
}

std::vector<Label> ModelTracker::list_model_calls(const Candidate& candidate, const Label& call) const {
  if (!has_symbolic_input_type(*call.action)) return {call};
  std::vector<Label> calls;
  for (const Label* free_event :
       call.action->is_event ? find_free_events(candidate.state, call) : std::vector<const Label*>()) {
    Label& event = calls.emplace_back(call);
    for (std::size_t i = 0; i < call.action->parameters.size(); ++i)
      event.slots[i] = fill_wildcards(free_event->slots[i], call.slots[i]);
  }
  return calls.empty() ? list_symbolic_calls(call, get_live_handles(candidate.state), candidate.matcher) : calls;
}

bool ModelTracker::follow_call(const Candidate& candidate, const Label& call, const Label& actual, StepResult& result) {
  std::vector transitions = find_transitions(candidate.state, call);
  for (auto& [label_id, target] : transitions) {
    const LabelTable::Entry& label = models_.machine->get_labels()[label_id];
    result.allowed_labels.push_back(&label);
    Candidate next{std::move(target), candidate.matcher, candidate.event_count};
    if (!match_step(label, actual, next.matcher)) continue;
    if (has_concrete_handles_ && !label.fresh_handles.empty()) {
      if (std::optional<std::string> reuse = next.matcher.find_reused_handle(label, get_live_handles(next.state))) {
        result.rejection = *std::move(reuse);
        continue;
      }
    }
    if (result.targets.empty()) result.matched_label = &label;
    add_candidate(result.targets, std::move(next));
  }
  return !transitions.empty();
}

void ModelTracker::follow_candidate(const Candidate& candidate, const Label& actual, StepResult& result) {
  const Label concrete_call = to_model_call(candidate, actual);
  bool is_allowed = false;
  bool has_answer = false;
  for (const Label& call : list_model_calls(candidate, concrete_call)) {
    try {
      is_allowed = follow_call(candidate, call, actual, result) || is_allowed;
      has_answer = true;
    } catch (const ModelFailure&) {
      // A rule fails if it compares a constant with a symbolic value, and then the input is not meant as a constant.
      if (!has_symbolic_input_type(*call.action)) throw;
    }
  }
  if (!has_answer) {
    Candidate extended_candidate = candidate;
    const Label call =
        make_inputs_symbolic(concrete_call, get_live_handles(candidate.state), extended_candidate.matcher);
    is_allowed = follow_call(extended_candidate, call, actual, result);
  }
  if (!is_allowed) result.is_unspecified = true;
}

bool ModelTracker::depends_on_free_input(std::span<const Candidate> candidates, const Label& actual,
                                         const Label* planned) {
  const std::size_t input_count = actual.action->parameters.size();
  const auto is_same_response = [&](const SuccessorGenerator::Response& a, const SuccessorGenerator::Response& b) {
    return a.data == b.data && std::ranges::equal(std::span(models_.labels[a.label].label->slots).subspan(input_count),
                                                  std::span(models_.labels[b.label].label->slots).subspan(input_count));
  };
  for (const Candidate& candidate : candidates) {
    const Label concrete_call = to_model_call(candidate, actual);
    for (const Label* label :
         planned == nullptr ? find_free_events(candidate.state, concrete_call) : std::vector{planned}) {
      Label free_call = concrete_call;
      Label filled_call = concrete_call;
      for (std::size_t i = 0; i < input_count; ++i) {
        if (!actual.action->parameters[i].is_input() || can_contain_handles(*actual.action->parameters[i].type))
          continue;
        free_call.slots[i] = rewrite_value(label->slots[i], [](const Value& part) {
          return part.is_plain_symbolic() ? std::optional(Value()) : std::nullopt;
        });
        filled_call.slots[i] = fill_wildcards(free_call.slots[i], concrete_call.slots[i]);
      }
      SuccessorGenerator& generator = models_.get_generator();
      if (free_call.slots != filled_call.slots &&
          !std::ranges::equal(generator.get_responses(candidate.state.to_view(), free_call),
                              generator.get_responses(candidate.state.to_view(), filled_call), is_same_response))
        return true;
    }
  }
  return false;
}

ModelTracker::StepResult ModelTracker::follow_step(std::span<const Candidate> candidates, const Label& actual) {
  StepResult result;
  for (const Candidate& candidate : candidates) {
    try {
      follow_candidate(candidate, actual, result);
    } catch (const ConformanceFailure& failure) {
      result.rejection = failure.what();
    }
  }
  return result;
}

void ModelTracker::add_internal_steps(Candidates& candidates) {
  if (std::ranges::none_of(adapter_interface_.methods, &Action::is_internal)) return;
  for (std::size_t index = 0; index < candidates.size(); ++index) {
    for (SuccessorGenerator::Response& step :
         models_.get_generator().get_internal_steps(candidates[index].state.to_view())) {
      Candidate next = candidates[index];
      next.state.data = std::move(step.data);
      add_candidate(candidates, std::move(next));
    }
  }
}

}  // namespace cordon::conformance
