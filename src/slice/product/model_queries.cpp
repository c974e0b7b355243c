#include "slice/product/model_queries.hpp"

#include <functional>

#include "slice/product/free_inputs.hpp"
#include "slice/product/input_dependence.hpp"
#include "slice/product/scoped_flag.hpp"
#include "value/packing.hpp"

namespace cordon::slice {

void ModelQueries::collect_responses(const ActionCalls& action_calls, const ActionCalls::Group& group, Bytes data,
                                     std::vector<Response>& results) {
  const auto add_response = [&](const CallOutcome& step, const CompositeState::ComponentStates& component_states,
                                ModelSet /*accepting*/) {
    std::optional<Label> label = transition_cache_.make_label(step);
    if (!label) return;
    if (group.has_free_inputs) mark_fresh_values(*label, collect_used_values(models_, data));
    Buffer<char> target_data;
    CompositeState::join_components(component_states, target_data);
    results.push_back({slicer_.labels.intern(*std::move(label)), std::string(to_bytes(target_data))});
  };
  outcome_enumerator_.for_each_outcome(action_calls, group, {data}, add_response);
}

ModelSet ModelQueries::get_models_with_rule(const dsl::ActionTable::Entry& entry) const {
  ModelSet model_set = 0;
  for (const dsl::ActionTable::RuleReference& rule : entry.rules) model_set |= ModelSet{1} << rule.model_index;
  return model_set & slicer_.running_models;
}

std::vector<SuccessorGenerator::Response> ModelQueries::get_responses(Bytes data, const Label& call) {
  std::vector<Response> results;
  const Action& action = *call.action;
  const dsl::ActionTable::Entry& entry = slicer_.script.get_action_table()[action.id];
  const ModelSet participants = call.fired_models & get_models_with_rule(entry);
  if (participants == 0) return results;
  const EnabledCall same_model_calls{.participants = IdSet(slicer_.terms.intern_participant({nullptr, participants}))};
  const ScopedFlag ignore_filters(models_.should_ignore_filters);
  for (const RuleChoice& choice : enumerate_rule_choices(slicer_, entry, same_model_calls)) {
    if (action.is_event && !ArgumentQuery(slicer_, entry, same_model_calls, choice).allows_inputs(models_, data, call))
      continue;
    ActionCalls action_calls = make_action_calls(action);
    ActionCalls::Group group = make_call_group(choice, action, {extract_inputs(action, call.slots)});
    // An `out` parameter with an initial value is passed as a `ref` parameter is.
    group.packed_rows.clear();
    for (std::size_t i = 0; i < action.parameters.size(); ++i) {
      const bool is_initialized = call.has_initial_value(i) && i < std::numeric_limits<std::uint64_t>::digits;
      if (is_initialized) action_calls.ref_parameter_mask |= std::uint64_t{1} << i;
      if (is_initialized || action.parameters[i].is_input())
        pack_value(call.slots[i], *action.parameters[i].type, group.packed_rows);
    }
    collect_responses(action_calls, group, data, results);
  }
  return results;
}

ModelQueries::CallList ModelQueries::list_calls(const dsl::ActionTable::Entry& entry, const IdSet& participants,
                                                Bytes data) {
  CallList calls;
  for (const ArgumentQuery& query : ArgumentQuery::make_queries(slicer_, entry, {.participants = participants})) {
    if (find_failing_guard(models_, query.choice, data)) continue;
    const std::optional<std::vector<Row>> rows = query.enumerate_all_inputs(models_, data);
    const auto has_wildcard = [](const Value& input) { return input.contains_kind(Value::Kind::Any); };
    const bool has_wildcards = rows && !rows->empty() && std::ranges::any_of(rows->front(), has_wildcard);
    if ((!rows || has_wildcards) && body_guard_checker_.is_always_disabled(entry.action, query.choice, data)) continue;
    calls.is_complete = calls.is_complete && rows;
    if (!rows) continue;
    ActionCalls::Group& group = calls.groups.emplace_back(make_call_group(query.choice, entry.action, *rows));
    if (!group.has_free_inputs) continue;
    // A symbolic value that the state holds comes from a domain. All rows have the same free inputs.
    Label first_call{&entry.action, group.calls.front().slots};
    mark_fresh_values(first_call, collect_used_values(models_, data));
    group.has_free_inputs = has_wildcards || !first_call.fresh_handles.empty();
  }
  return calls;
}

void ModelQueries::remove_dependent_groups(const Action& action, Bytes data, CallList& calls) {
  const auto is_dependent = [&](const ActionCalls::Group& group) {
    return find_input_dependence(models_, action, group, data).has_value();
  };
  if (std::erase_if(calls.groups, is_dependent) != 0) calls.is_complete = false;
}

std::optional<std::set<Row>> ModelQueries::collect_listed_steps(const dsl::ActionTable::Entry& entry, Bytes data,
                                                                SuccessorGenerator::AllowedEvents& steps) {
  const ModelSet model_set = get_models_with_rule(entry);
  if (model_set == 0) return {};
  const Action& action = entry.action;
  const ScopedFlag ignore_filters(models_.should_ignore_filters);
  const IdSet model_participants(slicer_.terms.intern_participant({nullptr, model_set}));
  CallList calls = list_calls(entry, model_participants, data);

  CallList config_calls;
  for (const dsl::ModelProgram* program : slicer_.programs) {
    if ((calls.is_complete && !calls.has_free_inputs()) || !program->actions.contains(action.id)) continue;
    const IdSet config_participant(slicer_.terms.intern_participant({program, ModelSet{1} << *program->model}));
    append_moved(config_calls.groups, list_calls(entry, model_participants | config_participant, data).groups);
  }
  if (config_calls.has_free_inputs()) {
    remove_dependent_groups(action, data, calls);
  } else if (std::erase_if(calls.groups, std::mem_fn(&ActionCalls::Group::has_free_inputs)) != 0) {
    calls.is_complete = false;
  }
  if (!calls.is_complete) {
    remove_dependent_groups(action, data, config_calls);
    append_moved(calls.groups, std::move(config_calls.groups));
  }

  std::set<Row> tried_rows;
  for (const ActionCalls::Group& group : calls.groups) {
    collect_responses(make_action_calls(action), group, data, steps.responses);
    for (const ActionCalls::Call& call : group.calls) {
      if (!calls.is_complete) tried_rows.insert(extract_inputs(action, call.slots));
      if (!group.has_free_inputs) continue;
      Label free_event{&action, call.slots};
      mark_fresh_values(free_event, collect_used_values(models_, data));
      steps.free_events.push_back(slicer_.labels.intern(std::move(free_event)));
    }
  }
  return calls.is_complete ? std::nullopt : std::optional(std::move(tried_rows));
}

SuccessorGenerator::AllowedEvents ModelQueries::get_events(Bytes data) {
  SuccessorGenerator::AllowedEvents events;
  for (const dsl::ActionTable::Entry& entry : slicer_.script.get_action_table().get_entries()) {
    if (!entry.action.is_event) continue;
    const std::size_t first_index = events.responses.size();
    const std::optional<std::set<Row>> listed_rows = collect_listed_steps(entry, data, events);
    if (!listed_rows) continue;
    std::set<Row> accepted_rows;
    for (const Response& response : std::span(events.responses).subspan(first_index))
      accepted_rows.insert(extract_inputs(entry.action, slicer_.labels[response.label].slots));
    events.open_events.push_back({.label = slicer_.labels.intern({&entry.action, Row(entry.action.get_slot_count())}),
                                  .listed_rows = {std::from_range, *listed_rows},
                                  .is_constrained = accepted_rows.size() < listed_rows->size()});
  }
  return events;
}

std::vector<SuccessorGenerator::Response> ModelQueries::get_internal_steps(Bytes data) {
  SuccessorGenerator::AllowedEvents steps;
  for (const dsl::ActionTable::Entry& entry : slicer_.script.get_action_table().get_entries()) {
    if (entry.action.is_internal) collect_listed_steps(entry, data, steps);
  }
  return std::move(steps.responses);
}

}  // namespace cordon::slice
