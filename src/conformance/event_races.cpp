#include "conformance/event_races.hpp"

#include <set>

namespace cordon::conformance {
namespace {

/// The analysis follows events through this many states. Any longer sequence of events counts as racing.
constexpr std::size_t max_race_states = 32;

using Transitions = std::vector<UnslicedModels::Transition>;
using StepFunction = std::function_ref<Transitions(StateView, LabelId)>;

/// Returns the steps of the slice that make the call of `label`, or that are the event `label`.
Transitions get_slice_transitions(UnslicedModels& models, StateView state, LabelId label) {
  const ObservableLabel expected = models.labels[label];
  Successors successors;
  models.get_generator().expand_state(state, successors);
  Transitions transitions;
  for (const Successor& step : successors.steps) {
    const ObservableLabel other = models.labels[step.label];
    if (expected.is_event() ? other.observation_id == expected.observation_id : other.call_id == expected.call_id)
      transitions.push_back({step.label, copy_state(successors.get_target(step, state))});
  }
  return transitions;
}

/// Compares the two orders of one event and one call.
EventRace compare_orders(UnslicedModels& models, StateView state, LabelId event, LabelId call, StepFunction take_step) {
  std::set<std::pair<std::uint32_t, State>> call_first_outcomes;
  for (const auto& [response, after_call] : take_step(state, call)) {
    for (const auto& [label, target] : take_step(after_call.to_view(), event))
      call_first_outcomes.emplace(models.labels[response].observation_id, target);
  }
  EventRace race;
  for (const auto& [label, after_event] : take_step(state, event)) {
    const Transitions responses = take_step(after_event.to_view(), call);
    if (responses.empty()) return {.length = 1, .is_call_allowed = false};
    for (const auto& [response, target] : responses) {
      if (!call_first_outcomes.contains({models.labels[response].observation_id, target})) race.length = 1;
    }
  }
  return race;
}

/// Searches breadth first for the shortest sequence of events, starting with `event`, whose last one races with `call`.
EventRace find_model_race(UnslicedModels& models, StateView state, LabelId event, LabelId call) {
  const auto take_step = [&](StateView source, LabelId label) { return models.get_transitions(source, label); };
  if (const EventRace race = compare_orders(models, state, event, call, take_step); race.length != 0) return race;
  std::set<State> visited;
  std::vector<std::pair<StateView, std::uint8_t>> queue;
  const auto enqueue_state = [&](State target, int event_count) {
    const auto [entry, is_new] = visited.insert(std::move(target));
    if (is_new) queue.emplace_back(entry->to_view(), event_count);
  };
  for (UnslicedModels::Transition& transition : take_step(state, event)) enqueue_state(std::move(transition.target), 1);
  for (std::size_t index = 0; index < queue.size(); ++index) {
    const auto [current, event_count] = queue[index];
    const EventRace race{.length = static_cast<std::uint8_t>(event_count + 1)};
    const std::shared_ptr events = models.get_events(current);
    if (index == max_race_states || UnslicedModels::has_unknown_events(*events)) return race;
    for (const SuccessorGenerator::Response& next : events->responses) {
      if (compare_orders(models, current, next.label, call, take_step).length != 0) return race;
      enqueue_state({current.position, next.data}, race.length);
    }
  }
  return {};
}

}  // namespace

EventRace analyze_race(UnslicedModels& models, StateView state, LabelId event, LabelId call) {
  if (models.labels[event].label->fired_models == 0 || models.labels[call].label->fired_models == 0) {
    // Only the scenario can relate a step that no model takes to another step.
    const auto take_step = [&](StateView source, LabelId label) {
      return get_slice_transitions(models, source, label);
    };
    return compare_orders(models, state, event, call, take_step);
  }
  try {
    return find_model_race(models, state, event, call);
  } catch (const ModelFailure&) {
    // A model need not work in the states that its filters exclude.
    return {.length = 1};
  }
}

}  // namespace cordon::conformance
