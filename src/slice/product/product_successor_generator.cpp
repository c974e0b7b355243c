#include "slice/product/product_successor_generator.hpp"

#include <fmt/format.h>

#include <map>

#include "slice/product/rejection_explainer.hpp"
#include "slice/product/wildcard_rows.hpp"
#include "value/packing.hpp"

namespace cordon::slice {

std::vector<State> ProductSuccessorGenerator::compute_start_states(TermRef term, Bytes data) {
  std::vector<State> states;
  evaluator_.begin_step();
  try {
    const bool is_initial = data == models_.get_initial_data();
    for (const ClosureResult& branch :
         evaluator_.compute_epsilon_closure(term, {data, models_.evaluate_state(data).accepting_models})) {
      states.push_back({branch.term->id, branch.change ? branch.change->data : std::string(data)});
      if (is_initial) models_.reject_filtered_initial_state(states.back().data);
    }
  } catch (const ModelFailure& failure) {
    throw Error(fmt::format("{} {} at the start",
                            failure.failed_call.empty() ? "a condition of the model" : failure.failed_call,
                            failure.what()));
  }
  std::ranges::sort(states, {}, &State::data);
  if (states.empty()) states.push_back({slicer_.terms.get_empty()->id, std::string(data)});
  return states;
}

const ProductSuccessorGenerator::Position& ProductSuccessorGenerator::enter_position(std::uint32_t id) {
  if (id >= positions_.size()) positions_.resize((2 * std::size_t{id}) + 1);
  if (positions_[id].position_calls == nullptr) [[unlikely]] {
    const TermRef term = slicer_.terms[id];
    positions_[id] = {term, &call_enumerator_.get_position_calls(term)};
  }
  models_.retained_values = positions_[id].term->retained_values;
  return positions_[id];
}

StateProperties ProductSuccessorGenerator::get_state_properties(TermRef term,
                                                                CompositeState::CompositeEvaluation evaluation) {
  StateProperties properties = evaluation.state_properties;
  if (properties.error == nullptr) properties.error = term->failure_message;
  properties.is_accepting = properties.error == nullptr && term->is_accepting(evaluation.accepting_models);
  properties.is_at_depth_limit = term->is_at_depth_limit;
  return properties;
}

StateProperties ProductSuccessorGenerator::evaluate_state(StateView state) {
  return get_state_properties(slicer_.terms[state.position], models_.evaluate_state(state.data));
}

StateProperties ProductSuccessorGenerator::expand_state(const StateView& state, Successors& successors) {
  if (call_enumerator_.clear_if_full()) transition_cache_.clear();
  const auto [term, position_calls] = enter_position(state.position);
  const bool has_one_model = slicer_.composition.components.size() == 1;
  if (has_one_model && position_calls->fixed_calls && position_calls->fixed_calls->is_single_model) [[likely]] {
    return expand_batched(term, *position_calls->fixed_calls, state, successors);
  }
  // The invariants are checked first, since the code of a domain may rely on them.
  const CompositeState::CompositeEvaluation evaluation = models_.evaluate_state(state.data);
  if (evaluation.state_properties.error != nullptr) return evaluation.state_properties;
  const StateCalls& state_calls = call_enumerator_.get_state_calls(*position_calls, state.data);
  if (has_one_model && state_calls.is_single_model) return expand_batched(term, state_calls, state, successors);

  for (const ActionCalls* action_calls : state_calls.actions) {
    const std::size_t first_step_index = successors.steps.size();
    for (const ActionCalls::Group& group : action_calls->groups)
      expand_group(term, *action_calls, group, {state.data, evaluation.accepting_models}, successors);
    merge_duplicate_steps(state, first_step_index, successors);
  }
  return get_state_properties(term, evaluation);
}

std::optional<StateProperties> ProductSuccessorGenerator::expand_call(StateView state, const CallSelector& select_call,
                                                                      Successors& successors) {
  if (call_enumerator_.clear_if_full()) transition_cache_.clear();
  const auto [term, position_calls] = enter_position(state.position);
  if (slicer_.composition.components.size() != 1 ||
      (!position_calls->fixed_calls && models_.evaluate_state(state.data).state_properties.error != nullptr))
    return {};
  const StateCalls& state_calls = call_enumerator_.get_state_calls(*position_calls, state.data);
  if (!state_calls.is_single_model || state_calls.has_multiple_rules || state_calls.groups.empty()) return {};
  call_groups_.clear();
  for (std::size_t group = 0; group < state_calls.groups.size(); ++group)
    call_groups_.push_back({state_calls.groups[group].first->action->id, state_calls.batches[group].row_count});
  std::uint32_t call_index = select_call(call_groups_);
  for (std::size_t group = 0; group < call_groups_.size(); ++group) {
    if (call_index < call_groups_[group].call_count) {
      single_call_.assign_single_call(state_calls, group, call_index);
      return expand_batched(term, single_call_, state, successors);
    }
    call_index -= call_groups_[group].call_count;
  }
  return {};
}

StateProperties ProductSuccessorGenerator::expand_batched(TermRef term, const StateCalls& state_calls,
                                                          const StateView& state, Successors& successors) {
  CompositeState::CompositeEvaluation evaluation;
  try {
    models_.merge_evaluation(0, models_.fire_calls(0, state.data, state.data, state_calls.batches, successors.data),
                             evaluation);
  } catch (ModelFailure& failure) {
    if (models_.current_call_index == OutcomeCollector::no_call) throw;
    const auto [group, call] = state_calls.locate_call(models_.current_call_index);
    failure.failed_call =
        Label{state_calls.groups[group].first->action, state_calls.groups[group].second->calls[call].slots}
            .format_call();
    throw;
  }
  successors.filtered_count += models_.filtered_count;
  const std::size_t first_step_index = successors.steps.size();
  Successor* next = successors.steps.reserve_tail(models_.entries.size());
  bool may_have_duplicates = state_calls.has_multiple_rules;
  const StateCalls::CallIdRange* id_range = state_calls.id_ranges.data();
  std::uint32_t previous_call = OutcomeCollector::no_call;
  const std::uint64_t position_key = std::uint64_t{state.position} << 32U;
  for (const Outcome& outcome : models_.entries) {
    while (outcome.call_index >= id_range->end) ++id_range;
    may_have_duplicates |= outcome.call_index == std::exchange(previous_call, outcome.call_index);
    const std::uint64_t call = position_key | (outcome.call_index + id_range->id_offset);
    CORDON_DEBUG_ASSERT(outcome.response_id >> 31U == 0);
    const std::uint32_t response = outcome.response_id | (std::uint32_t{outcome.is_accepting} << 31U);
    TransitionCache::CachedTransition& recent_slot = transition_cache_.get_recent_slot(call, response);
    if (recent_slot.call_key == call && recent_slot.response == response) [[likely]] {
      // The successor is always written, and kept only if the scenario allows the step, which avoids a branch.
      *next = {recent_slot.label, recent_slot.position, outcome.state_offset, outcome.state_size};
      next += recent_slot.position != TransitionCache::CachedTransition::no_position ? 1 : 0;
    } else {
      successors.steps.commit_tail(next);
      TransitionCache::CachedTransition computed{call, response};
      add_uncached_successors(term, state_calls, outcome, state, successors, computed);
      recent_slot = computed;
      next = successors.steps.reserve_tail(models_.entries.size());
    }
  }
  successors.steps.commit_tail(next);
  if (may_have_duplicates || models_.filtered_count != 0) slicer_.record_nondeterminism();
  if (may_have_duplicates) merge_duplicate_steps(state, first_step_index, successors);
  return get_state_properties(term, evaluation);
}

void ProductSuccessorGenerator::add_uncached_successors(TermRef term, const StateCalls& state_calls,
                                                        const Outcome& outcome, StateView state, Successors& successors,
                                                        TransitionCache::CachedTransition& cached) {
  const auto [group, call] = state_calls.locate_call(outcome.call_index);
  const Successor target_data{LabelId{}, 0, outcome.state_offset, outcome.state_size};
  const std::uint32_t response = outcome.response_id;
  target_data_ = successors.get_target(target_data, state).data;
  const ModelValuation target_valuation{
      target_data_, ModelSet{outcome.is_accepting} << slicer_.composition.components.front().model_index};
  const CallOutcome step{*state_calls.groups[group].first, *state_calls.groups[group].second, call, {&response, 1}};
  if (!transition_cache_.add_successors(term, state.data, step, target_data, target_valuation, successors, cached))
    cached = {};
}

void ProductSuccessorGenerator::expand_group(TermRef term, const ActionCalls& action_calls,
                                             const ActionCalls::Group& group, const ModelValuation& valuation,
                                             Successors& successors) {
  if (group.choice.rules.empty()) {
    for (std::uint32_t call = 0; call < group.calls.size(); ++call)
      transition_cache_.add_unmodelled_successors(term, action_calls, group, call, valuation, successors);
    return;
  }
  const auto add_outcome = [&](const CallOutcome& step, const CompositeState::ComponentStates& component_states,
                               ModelSet accepting) {
    const auto offset = static_cast<std::uint32_t>(successors.data.size());
    CompositeState::join_components(component_states, successors.data);
    target_data_ = to_bytes(successors.data).substr(offset);
    const bool is_unchanged = target_data_ == valuation.data;
    if (is_unchanged) successors.data.truncate(offset);
    TransitionCache::CachedTransition unused;
    const Successor target_data{
        LabelId{}, 0, offset,
        is_unchanged ? Successor::unchanged_data : static_cast<std::uint32_t>(target_data_.size())};
    transition_cache_.add_successors(term, valuation.data, step, target_data, {target_data_, accepting}, successors,
                                     unused);
  };
  successors.filtered_count += outcome_enumerator_.for_each_outcome(action_calls, group, valuation, add_outcome);
}

/// Merges steps that have the same label text and the same target data, since no observer can tell them apart.
void ProductSuccessorGenerator::merge_duplicate_steps(StateView state, std::size_t first_step_index,
                                                      Successors& successors) {
  if (successors.steps.size() < first_step_index + 2) return;
  step_index_by_key_.clear();
  std::size_t kept_count = first_step_index;
  for (const Successor step : std::span(successors.steps.begin() + first_step_index, successors.steps.end())) {
    const auto [duplicate, is_new] = step_index_by_key_.try_emplace(
        {get_label_text_id(step.label), successors.get_target(step, state).data}, kept_count);
    if (is_new) {
      successors.steps[kept_count++] = step;
      continue;
    }
    Successor& first = successors.steps[duplicate->second];
    if (first.position != step.position)
      first.position = slicer_.terms.make_choice({slicer_.terms[first.position], slicer_.terms[step.position]})->id;
    if (first.label == step.label) continue;
    Label merged_label = slicer_.labels[first.label];
    const Label& other = slicer_.labels[step.label];
    merged_label.requirements.append_range(other.requirements);
    merged_label.fired_models &= other.fired_models;
    first.label = slicer_.labels.intern(std::move(merged_label));
  }
  successors.steps.truncate(kept_count);
}

std::uint32_t ProductSuccessorGenerator::get_label_text_id(LabelId label) {
  if (label >= text_id_by_label_.size()) text_id_by_label_.resize(label + 1);
  if (text_id_by_label_[label] == 0) {
    const LabelTable::Entry& entry = slicer_.labels[label];
    text_id_by_label_[label] =
        text_ids_.try_emplace({entry.action->id, entry.name}, text_ids_.size() + 1).first->second;
  }
  return text_id_by_label_[label];
}

std::vector<State> ProductSuccessorGenerator::compute_matching_targets(StateView state,
                                                                       const dsl::InvocationPattern& requested) {
  Successors successors;
  expand_state(state, successors);
  const ModelValuation valuation{state.data, models_.evaluate_state(state.data).accepting_models};
  const TermRef term = slicer_.terms[state.position];
  std::vector<State> states;
  for (const Successor& step : successors.steps) {
    const Label& label = slicer_.labels[step.label];
    if (!match_step(requested, label, true)) continue;
    if (label.fired_models != 0) {
      states.push_back(copy_state(successors.get_target(step, state)));
      continue;
    }
    std::vector<IdSet> participant_sets;
    evaluator_.begin_step();
    for (const Derivative& derivative : evaluator_.compute_derivatives(term, label)) {
      if (std::ranges::all_of(slicer_.terms.get_participants(derivative.participants),
                              [](TermFactory::Participant participant) { return participant.models == 0; }))
        participant_sets.push_back(derivative.participants);
    }
    for (const Row& row : narrow_rows({label.slots}, requested, slicer_.make_constraints(requested.span))) {
      for (const ClosureResult& branch :
           transition_cache_.compute_next_positions(term, {label.action, row}, participant_sets, valuation)) {
        states.push_back({branch.term->id, std::string(branch.get_valuation(valuation).data)});
      }
    }
  }
  return states;
}

std::vector<const dsl::InvocationPattern*> ProductSuccessorGenerator::list_expected_patterns(StateView state) {
  // Every term rejects an action that is not in the script, and gives the pattern that it expected instead.
  const Action unknown_action{.id = static_cast<std::uint32_t>(slicer_.script.get_action_table().get_entries().size())};
  std::vector<RejectionReason> reasons;
  evaluator_.begin_step();
  evaluator_.explain_rejection(slicer_.terms[state.position], {&unknown_action, Row(1)}, reasons);
  std::vector<const dsl::InvocationPattern*> patterns;
  for (const RejectionReason& rejection : reasons) {
    if (rejection.expected_pattern != nullptr) patterns.push_back(rejection.expected_pattern);
  }
  return patterns;
}

std::vector<RejectionReason> ProductSuccessorGenerator::explain_rejection(StateView state,
                                                                          const dsl::InvocationPattern& requested) {
  const auto [term, position_calls] = enter_position(state.position);
  const CompositeState::CompositeEvaluation evaluation = models_.evaluate_state(state.data);
  if (const std::string* error = get_state_properties(term, evaluation).error)
    return {{{}, "nothing follows an error, and " + *error}};
  const RejectionExplainer::GeneratorParts parts{
      slicer_, models_, evaluator_, call_enumerator_, outcome_enumerator_, transition_cache_};
  return RejectionExplainer(parts, term, {state.data, evaluation.accepting_models}, requested)
      .explain_request(*position_calls);
}

}  // namespace cordon::slice
