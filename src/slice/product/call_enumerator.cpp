#include "slice/product/call_enumerator.hpp"

#include "params/argument_table.hpp"
#include "slice/product/input_dependence.hpp"
#include "slice/product/wildcard_rows.hpp"
#include "value/packing.hpp"

namespace cordon::slice {
namespace {

Row make_slots(const Action& action, const Row& inputs) {
  Row slots(action.get_slot_count());
  auto input = inputs.begin();
  for (std::size_t i = 0; i < action.parameters.size(); ++i) {
    if (action.parameters[i].is_input()) slots[i] = *input++;
  }
  return slots;
}

void add_call(ActionCalls::Group& group, const Action& action, Row slots, std::vector<IdSet> participant_sets) {
  group.row_offsets.push_back(static_cast<std::uint32_t>(group.packed_rows.size()));
  for (std::size_t i = 0; i < action.parameters.size() && !group.choice.rules.empty(); ++i) {
    if (action.parameters[i].is_input()) pack_value(slots[i], *action.parameters[i].type, group.packed_rows);
  }
  if (!group.choice.rules.empty() && may_have_free_inputs(action, slots)) group.has_free_inputs = true;
  group.calls.push_back({std::move(slots), std::move(participant_sets)});
}

}  // namespace

ActionCalls::Group make_call_group(const RuleChoice& choice, const Action& action, const std::vector<Row>& inputs) {
  ActionCalls::Group group{choice};
  for (const Row& row : inputs) add_call(group, action, make_slots(action, row), {});
  return group;
}

Row extract_inputs(const Action& action, const Row& slots) {
  Row inputs;
  for (std::size_t i = 0; i < action.parameters.size(); ++i) {
    if (action.parameters[i].is_input()) inputs.push_back(slots[i]);
  }
  return inputs;
}

ActionCalls make_action_calls(const Action& action) {
  ActionCalls action_calls{&action};
  for (std::size_t i = 0; i < action.parameters.size() && i < 64; ++i) {
    action_calls.ref_parameter_mask |= std::uint64_t{action.parameters[i].direction == Parameter::Direction::Ref} << i;
  }
  return action_calls;
}

ModelEvaluation fire_group(CompositeState& models, const ActionCalls& action_calls, const ActionCalls::Group& group,
                           std::size_t rule_index, Bytes data, Buffer<char>& states) {
  const std::size_t component_index = group.choice.rules[rule_index].component_index;
  const CallBatch batch = group.make_batch(rule_index, action_calls.ref_parameter_mask);
  try {
    return models.fire_calls(component_index, data, models.split_components(data)[component_index], {&batch, 1},
                             states);
  } catch (ModelFailure& failure) {
    if (models.current_call_index < batch.row_count)
      failure.failed_call = Label{action_calls.action, group.calls[models.current_call_index].slots}.format_call();
    throw;
  }
}

void StateCalls::add_action_calls(const ActionCalls& action_calls) {
  actions.push_back(&action_calls);
  has_multiple_rules = has_multiple_rules || action_calls.groups.size() > 1;
  for (const ActionCalls::Group& group : action_calls.groups) {
    is_single_model = is_single_model && group.choice.rules.size() == 1;
    if (!is_single_model) return;
    batches.push_back(group.make_batch(0, action_calls.ref_parameter_mask));
    groups.emplace_back(&action_calls, &group);
    const std::uint32_t begin = id_ranges.empty() ? 0 : id_ranges.back().end;
    if (id_ranges.empty() || id_ranges.back().id_offset != group.first_call_id - begin)
      id_ranges.push_back({begin, group.first_call_id - begin});
    id_ranges.back().end += batches.back().row_count;
  }
}

void StateCalls::assign_single_call(const StateCalls& source, std::size_t group_index, std::uint32_t call_index) {
  const ActionCalls::Group& group = *source.groups[group_index].second;
  const std::uint32_t row_begin = group.row_offsets[call_index];
  const std::size_t row_end =
      call_index + 1 < group.row_offsets.size() ? group.row_offsets[call_index + 1] : group.packed_rows.size();
  skipped_call_count = call_index;
  groups.assign(1, source.groups[group_index]);
  id_ranges.assign(1, {1, group.first_call_id + call_index});
  batches.assign(1, source.batches[group_index]);
  batches[0].row_count = 1;
  batches[0].rows += row_begin;
  batches[0].byte_count = row_end - row_begin;
}

std::pair<std::size_t, std::uint32_t> StateCalls::locate_call(std::uint32_t call_index) const {
  std::size_t group_index = 0;
  while (call_index >= batches[group_index].row_count) {
    call_index -= batches[group_index].row_count;
    ++group_index;
    CORDON_DEBUG_ASSERT(group_index < batches.size());
  }
  return {group_index, call_index + skipped_call_count};
}

void StateCalls::clear() {
  actions.clear();
  batches.clear();
  groups.clear();
  id_ranges.clear();
  is_single_model = true;
  has_multiple_rules = false;
}

CallEnumerator::PositionCalls& CallEnumerator::get_position_calls(TermRef term) {
  evaluator_.begin_step();
  std::vector<PositionCalls::ActionEntry*> entries;
  for (const std::uint32_t action : term->first_set.to_vector()) {
    const dsl::ActionTable::Entry& entry = slicer_.script.get_action_table()[action];
    const auto [found, is_new] = entries_.try_emplace({action, evaluator_.get_enabled_calls(term, action)}, &entry);
    if (is_new) {
      for (const EnabledCall& enabled_call : found->first.second) {
        for (ArgumentQuery& query : ArgumentQuery::make_queries(slicer_, entry, enabled_call))
          found->second.queries.push_back(std::move(query));
      }
    }
    entries.push_back(&found->second);
  }
  return positions_.try_emplace(entries, entries).first->second;
}

const StateCalls& CallEnumerator::compute_state_calls(PositionCalls& position_calls, Bytes data) {
  scratch_.clear();
  bool is_fixed = true;
  for (PositionCalls::ActionEntry* action_entry : position_calls.entries) {
    scratch_.add_action_calls(get_action_calls(*action_entry, data));
    if (!is_fixed) continue;
    is_fixed =
        std::ranges::none_of(action_entry->queries, &ArgumentQuery::depends_on_state) &&
        action_entry->calls_by_state_key.at("")->sampled_rows.empty() &&
        std::ranges::none_of(action_entry->calls_by_state_key.at("")->groups, &ActionCalls::Group::has_free_inputs) &&
        action_entry->calls_by_state_key.at("")->missing_arguments.empty();
  }
  if (is_fixed) position_calls.fixed_calls = scratch_;
  return scratch_;
}

const ActionCalls& CallEnumerator::get_action_calls(PositionCalls::ActionEntry& action_entry, Bytes data) {
  const auto get_cached = [&](const AcceptanceFlags& accepted) -> ActionCalls& {
    lookup_key_.assign(to_bytes(key_));
    if (const auto found = action_entry.calls_by_state_key.find(lookup_key_);
        found != action_entry.calls_by_state_key.end())
      return *found->second;
    return *action_entry.calls_by_state_key.emplace(lookup_key_, build_action_calls(action_entry, data, accepted))
                .first->second;
  };
  key_.clear();
  for (const ArgumentQuery& query : action_entry.queries) {
    if (query.depends_on_state()) query.add_state_key(models_, data, key_);
  }
  ActionCalls& unrepaired = get_cached({});
  for (const ActionCalls::MissingArguments& missing : unrepaired.missing_arguments) {
    if (find_failing_guard(models_, missing.choice, data) ||
        body_guard_checker_.is_always_disabled(*unrepaired.action, missing.choice, data))
      continue;
    throw missing.is_domain_missing
        ? body_guard_checker_.add_guard_hint(missing.error, *unrepaired.action, missing.choice, data)
        : missing.error;
  }
  for (const ActionCalls::Group& group : unrepaired.groups) {
    if (std::optional<Error> error = find_input_dependence(models_, *unrepaired.action, group, data))
      throw *std::move(error);
  }
  if (unrepaired.sampled_rows.empty()) return unrepaired;

  // The repaired calls depend on which rows the guards accept, so those flags extend the key.
  AcceptanceFlags accepted;
  for (ActionCalls::SampledRows& sampled_rows : unrepaired.sampled_rows) {
    std::vector<bool>& flags = accepted.emplace_back(compute_accepted_calls(unrepaired, sampled_rows.rows, data));
    if (std::ranges::contains(flags, false)) {
      if (!sampled_rows.with_replacements)
        sampled_rows.with_replacements = std::make_unique<ActionCalls::Group>(make_call_group(
            sampled_rows.rows.choice, *unrepaired.action, sampled_rows.table->get_rows_with_replacements()));
      flags = compute_accepted_calls(unrepaired, *sampled_rows.with_replacements, data);
    }
    for (const bool flag : flags) key_.push_back(flag ? '1' : '0');
    key_.push_back(';');
  }
  return get_cached(accepted);
}

std::vector<bool> CallEnumerator::compute_accepted_calls(const ActionCalls& action_calls,
                                                         const ActionCalls::Group& group, Bytes data) {
  std::vector<bool> accepted_by_all(group.calls.size(), true);
  Buffer<char> states;
  for (std::size_t rule_index = 0; rule_index < group.choice.rules.size(); ++rule_index) {
    fire_group(models_, action_calls, group, rule_index, data, states);
    const std::vector<bool> previous = std::exchange(accepted_by_all, std::vector<bool>(accepted_by_all.size()));
    for (const Outcome& outcome : models_.entries) accepted_by_all[outcome.call_index] = previous[outcome.call_index];
  }
  return accepted_by_all;
}

std::vector<Row> CallEnumerator::compute_rows(const ArgumentQuery& query, Bytes data, const AcceptanceFlags& accepted,
                                              ActionCalls& action_calls) {
  const Action& action = *action_calls.action;
  if (query.is_unconstrained()) return {Row(action.get_slot_count())};
  ArgumentQuery::Inputs inputs = query.compute_inputs(models_, data);
  if (inputs.table) inputs.explicit_rows = inputs.table->get_rows();
  if (inputs.table && inputs.table->has_replacement_rows() && !query.choice.rules.empty()) {
    const std::size_t index = action_calls.sampled_rows.size();
    action_calls.sampled_rows.push_back({inputs.table, accepted.empty()
                                                           ? make_call_group(query.choice, action, inputs.explicit_rows)
                                                           : ActionCalls::Group()});
    if (!accepted.empty() && accepted[index].size() > inputs.explicit_rows.size()) {
      const params::ArgumentTable::RepairResult repair = inputs.table->repair_coverage(accepted[index]);
      inputs.explicit_rows.clear();
      for (const std::size_t row : repair.selected_rows)
        inputs.explicit_rows.push_back(inputs.table->get_rows_with_replacements()[row]);
      if (!repair.selected_rows.empty()) slicer_.record_uncovered_tuples(action, repair.uncovered);
    }
  }
  for (Row& row : inputs.explicit_rows) row = make_slots(action, row);
  return std::move(inputs.explicit_rows);
}

std::unique_ptr<ActionCalls> CallEnumerator::build_action_calls(const PositionCalls::ActionEntry& action_entry,
                                                                Bytes data, const AcceptanceFlags& accepted) {
  const Action& action = action_entry.entry->action;
  auto action_calls = std::make_unique<ActionCalls>(make_action_calls(action));
  params::ArgumentConstraints constraints = slicer_.make_constraints(action.location);
  constraints.description = format_call_signature(action);
  std::map<RuleChoice, std::map<Row, std::vector<IdSet>>> calls;
  for (const ArgumentQuery& query : action_entry.queries) {
    std::vector<Row> rows;
    try {
      rows = compute_rows(query, data, accepted, *action_calls);
    } catch (const Error& error) {
      action_calls->missing_arguments.push_back(
          {query.choice, error, dynamic_cast<const MissingInputDomainError*>(&error) != nullptr});
    }
    for (const dsl::InvocationPattern* pattern : query.enabled_call.patterns) {
      if (query.choice.rules.empty()) rows = narrow_rows(rows, *pattern, constraints);
    }
    for (Row& row : rows) calls[query.choice][std::move(row)].push_back(query.enabled_call.participants);
  }
  const std::uint32_t first_call_id = next_call_id_;
  for (auto& [choice, rows] : calls) {
    if (choice.rules.empty()) split_overlaps(rows, constraints);
    ActionCalls::Group& group = action_calls->groups.emplace_back(choice);
    group.first_call_id = next_call_id_;
    next_call_id_ += static_cast<std::uint32_t>(rows.size());
    while (!rows.empty()) {
      auto entry = rows.extract(rows.begin());
      add_call(group, action, std::move(entry.key()), std::move(entry.mapped()));
    }
  }
  // The first entry of an action is not counted, since clearing the cache would only build it again.
  if (!action_entry.calls_by_state_key.empty())
    state_dependent_call_count_ += 1 + (key_.size() / 256) + (next_call_id_ - first_call_id);
  return action_calls;
}

void CallEnumerator::clear() {
  for (auto& [entries, position_calls] : positions_) position_calls.fixed_calls.reset();
  for (auto& [entry_key, action_entry] : entries_) action_entry.calls_by_state_key.clear();
  next_call_id_ = 0;
  state_dependent_call_count_ = 0;
}

}  // namespace cordon::slice
