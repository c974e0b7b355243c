#include "conformance/expected_steps.hpp"

#include "conformance/initial_outputs.hpp"
#include "support/error.hpp"

namespace cordon::conformance {
namespace {

constexpr std::size_t max_cached_races = 100'000;

std::set<std::uint32_t> collect_observation_ids(const ObservableLabelCache& cache, std::span<const LabelId> labels) {
  std::set<std::uint32_t> ids;
  for (const LabelId label : labels) ids.insert(cache[label].observation_id);
  return ids;
}

/// Returns whether `label` has wildcards, and one of `slice_labels` differs from it only in binding them to variables.
bool is_bound_in_slice(const ObservableLabelCache& cache, std::span<const LabelId> slice_labels, LabelId label) {
  if (cache[label].is_unambiguous) return false;
  const Label& model_label = *cache[label].label;
  return std::ranges::any_of(slice_labels, [&](LabelId other) {
    const Label& slice_label = *cache[other].label;
    return slice_label.action == model_label.action &&
           std::ranges::any_of(slice_label.fresh_handles, &Value::is_symbolic) &&
           slice_label.get_match_pattern() == model_label.get_match_pattern();
  });
}

}  // namespace

EventRace StepAnalyzer::find_race(const NodeView& node, LabelId event, LabelId call) {
  if (races_.size() > max_cached_races) races_.clear();
  EventRace result;
  for (const StateView state : node.states) {
    const auto [cached, is_new] =
        races_.try_emplace({copy_state(state), models.labels[event].observation_id, models.labels[call].call_id});
    if (is_new) cached->second = analyze_race(models, state, event, call);
    const EventRace race = cached->second;
    if (result.length == 0 || (race.length != 0 && race.length < result.length)) result.length = race.length;
    result.is_call_allowed = result.is_call_allowed && race.is_call_allowed;
  }
  return result;
}

void StepAnalyzer::record_listed_rows(const SuccessorGenerator::OpenEvent& event) {
  if (event.listed_rows.empty()) return;

  std::set<Row> rows;
  for (Row row : event.listed_rows) {
    for (Value& input : row) input = erase_handles(input);
    rows.insert(std::move(row));
  }
  const Action* const action = models.labels[event.label].label->action;
  ListedRows& listed = listed_rows_.try_emplace(action->id, action, rows).first->second;
  std::erase_if(listed.rows, [&](const Row& row) { return !rows.contains(row); });
  listed.is_constrained = listed.is_constrained || event.is_constrained;
}

std::vector<LabelId> StepAnalyzer::collect_listed_events() const {
  std::vector<LabelId> labels;
  for (const auto& [action, rows, is_constrained] : std::views::values(listed_rows_)) {
    if (!is_constrained) continue;
    for (const Row& row : rows) {
      Label label{action, Row(action->get_slot_count())};
      for (std::size_t i = 0, input_index = 0; i < action->parameters.size(); ++i) {
        if (action->parameters[i].is_input()) label.slots[i] = row[input_index++];
      }
      labels.push_back(models.machine->get_labels().intern(std::move(label)));
    }
  }
  return labels;
}

/// Appends the events that the models allow and the slice does not.
void StepAnalyzer::append_other_events(const NodeView& node, const Move& move, std::optional<LabelId> call,
                                       std::vector<TestCase::Step>& steps) {
  if (!models.machine->get_nondeterminism().has_events) return;
  std::set<std::uint32_t> observation_ids = collect_observation_ids(models.labels, node.labels);
  for (const StateView state : node.states) {
    const std::shared_ptr events = models.get_events(state);
    for (const SuccessorGenerator::Response& event : events->responses) {
      if (!observation_ids.insert(models.labels[event.label].observation_id).second ||
          is_bound_in_slice(models.labels, node.labels, event.label))
        continue;
      // A test that has reached its end has passed, whichever allowed event follows.
      steps.push_back({event.label, no_state, move.planned_edge ? TestCase::inconclusive : TestCase::open_end});
      if (!call) continue;
      const EventRace race = find_race(node, event.label, *call);
      steps.back().race_length = race.length;
      steps.back().is_deferred = race.is_call_allowed;
    }
    for (const SuccessorGenerator::OpenEvent& event : events->open_events) {
      if (observation_ids.insert(models.labels[event.label].observation_id).second &&
          !is_bound_in_slice(models.labels, node.labels, event.label))
        steps.push_back({event.label, no_state, TestCase::inconclusive, static_cast<std::uint8_t>(call ? 1 : 0)});
    }
  }
}

std::vector<LabelId> StepAnalyzer::find_other_responses(const NodeView& node, LabelId call) {
  std::set<std::uint32_t> observation_ids = collect_observation_ids(models.labels, node.labels);
  std::vector<LabelId> responses;
  for (const StateView state : node.states) {
    for (const UnslicedModels::Transition& transition : models.get_transitions(state, call)) {
      if (observation_ids.insert(models.labels[transition.label].observation_id).second &&
          !is_bound_in_slice(models.labels, node.labels, transition.label))
        responses.push_back(transition.label);
    }
  }
  return responses;
}

/// Returns whether the stable observers tell each of `slice_targets` from each other one of `model_targets`.
bool StepAnalyzer::can_observers_distinguish(StateView source, const std::set<std::string>& slice_targets,
                                             const std::set<std::string>& model_targets) {
  if (!std::ranges::includes(model_targets, slice_targets)) return false;
  std::vector<StateView> states;
  states.reserve(model_targets.size());
  for (const std::string& data : model_targets) states.push_back({source.position, data});
  std::array<std::vector<Value>, 2> signatures;
  try {
    for (const auto& [data, signature] : std::views::zip(model_targets, models.compute_observer_signatures(states)))
      signatures[slice_targets.contains(data) ? 1 : 0].push_back(signature);
  } catch (const Error&) {
    return false;  // An observer need not work in the states that the filters exclude.
  }
  const auto can_overlap = [this](const Value& a, const Value& b) {
    return can_values_overlap(a, b, models.labels.get_tolerance());
  };
  return std::ranges::find_first_of(signatures[0], signatures[1], can_overlap) == signatures[0].end();
}

TestCase::Ambiguity StepAnalyzer::classify_ambiguity(std::span<const StateView> states, LabelId label) {
  const auto is_same_observation = [&](LabelId other) {
    return models.labels[other].observation_id == models.labels[label].observation_id ||
           models.labels.can_be_mistaken_for(other, label);
  };
  std::set<std::string> model_targets;
  for (const StateView state : states) {
    for (UnslicedModels::Transition& transition : models.get_transitions(state, label)) {
      if (is_same_observation(transition.label)) model_targets.insert(std::move(transition.target.data));
    }
  }
  if (model_targets.size() <= 1) return TestCase::Ambiguity::None;
  // The targets are counted and not compared, since the scenario's code may have changed their data.
  std::set<std::string> slice_targets;
  for (const StateView state : states) {
    Successors successors;
    models.get_generator().expand_state(state, successors);
    for (const Successor& step : successors.steps) {
      if (is_same_observation(step.label)) slice_targets.emplace(successors.get_target(step, state).data);
    }
  }
  if (slice_targets.size() >= model_targets.size()) return TestCase::Ambiguity::None;
  return can_observers_distinguish(states.front(), slice_targets, model_targets) ? TestCase::Ambiguity::UntilObserved
                                                                                 : TestCase::Ambiguity::Lasting;
}

void StepAnalyzer::initialize_outputs(const NodeView& node, std::vector<TestCase::Step>& steps) {
  auto responses =
      std::views::filter(steps, [this](const TestCase::Step& step) { return !models.labels[step.label].is_event(); });
  std::vector<LabelId> labels(std::from_range, std::views::transform(responses, &TestCase::Step::label));
  add_initial_outputs(models, node.states, labels);
  for (auto [step, label] : std::views::zip(responses, labels)) step.label = label;
}

NodeExpectation StepAnalyzer::compute_expected_steps(const NodeView& node, const Move& move,
                                                     bool should_list_all_responses) {
  NodeExpectation expectation;
  if (move.wait == Move::Wait::Briefly) expectation.quiescence = TestCase::Quiescence::Allowed;
  if (move.wait == Move::Wait::AsRequired) expectation.quiescence = quiescence.classify_quiescence(node.states);
  std::optional<LabelId> call;
  if (move.call_edge && expectation.quiescence <= TestCase::Quiescence::Allowed) call = node.labels[*move.call_edge];

  const bool may_have_choices = should_list_all_responses && models.machine->get_nondeterminism().has_choices;
  const auto add_edge = [&](std::uint32_t edge_index) {
    TestCase::Step step{node.labels[edge_index], no_state, TestCase::end};
    if (call && models.labels[step.label].is_event()) step.race_length = find_race(node, step.label, *call).length;
    if (may_have_choices) step.ambiguity = classify_ambiguity(node.states, step.label);
    expectation.steps.push_back(step);
    expectation.edge_indexes.push_back(edge_index);
  };
  if (move.planned_edge) add_edge(*move.planned_edge);
  for (std::uint32_t edge_index = 0; edge_index < node.labels.size(); ++edge_index) {
    const ObservableLabel label = models.labels[node.labels[edge_index]];
    if (edge_index != move.planned_edge &&
        (label.is_event() || (call && label.call_id == models.labels[*call].call_id)))
      add_edge(edge_index);
  }

  if ((move.wait == Move::Wait::IfRacing || move.wait == Move::Wait::Preempting) &&
      std::ranges::contains(expectation.steps, 1, &TestCase::Step::race_length)) {
    const bool is_preempting = move.wait == Move::Wait::Preempting &&
                               quiescence.classify_quiescence(node.states) != TestCase::Quiescence::Allowed;
    if (!is_preempting) expectation.quiescence = TestCase::Quiescence::Allowed;
    for (TestCase::Step& step : expectation.steps)
      step.is_preempting = is_preempting && !models.labels[step.label].is_event();
  }

  append_other_events(node, move, call, expectation.steps);
  for (const StateView state : should_list_all_responses ? std::span(node.states) : std::span<const StateView>()) {
    const std::shared_ptr events = models.get_events(state);
    for (const SuccessorGenerator::OpenEvent& event : events->open_events) record_listed_rows(event);
  }
  if (!call) return expectation;
  for (const LabelId response : may_have_choices ? find_other_responses(node, *call) : std::vector<LabelId>())
    expectation.steps.push_back({response, no_state, TestCase::inconclusive});
  if (has_out_parameters(*models.labels[*call].label->action)) initialize_outputs(node, expectation.steps);
  return expectation;
}

}  // namespace cordon::conformance
