#include "slice/product/label_refiner.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "slice/product/free_inputs.hpp"
#include "slice/product/wildcard_rows.hpp"
#include "value/types.hpp"

namespace cordon::slice {
namespace {

/// A symbolic value has this number while it is unknown whether the scenario retains it.
constexpr Integer trial_number = UINT32_MAX;

/// Returns `pattern` with wildcards for its inputs.
dsl::InvocationPattern erase_inputs(dsl::InvocationPattern pattern) {
  std::ranges::fill(std::span(pattern.slots).first(pattern.action->parameters.size()), dsl::Expr());
  return pattern;
}

}  // namespace

bool has_free_values(const Label& label) {
  if (label.get_result().is(Value::Kind::Thrown)) return false;
  return std::ranges::any_of(list_observed_slots(*label.action), [&](std::size_t slot) {
    return label.slots[slot].contains_kind(Value::Kind::Any) ||
           (slot < label.action->parameters.size() && label.slots[slot].contains_symbolic());
  });
}

void reject_fresh_value_collision(const Label& label) {
  const Action& action = *label.action;
  for (std::size_t i = 0; i < action.parameters.size(); ++i) {
    if (erase_symbolic_values(label.slots[i], label.fresh_handles) == label.slots[i]) continue;
    throw Error(action.location,
                fmt::format("the rule for {} both receives a new symbolic value in '{}' and calls cordon::fresh",
                            format_call_signature(action), action.parameters[i].name),
                fmt::format("make '{}' a non-const reference, and assign cordon::fresh to it as well",
                            action.parameters[i].name));
  }
}

std::vector<std::vector<const dsl::InvocationPattern*>> LabelRefiner::list_patterns(const Label& label) {
  std::vector<std::vector<const dsl::InvocationPattern*>> pattern_lists;
  for (EnabledCall& call : generator_.evaluator.get_enabled_calls(source_term_, label.action->id)) {
    if (std::ranges::contains(participant_sets_, call.participants)) pattern_lists.push_back(std::move(call.patterns));
  }
  return pattern_lists;
}

std::vector<Row> LabelRefiner::narrow_response(const Label& label) {
  params::ArgumentConstraints constraints = generator_.slicer.make_constraints(label.action->location);
  constraints.description = format_call_signature(*label.action);
  std::map<Row, std::vector<IdSet>> rows{{label.slots, {}}};
  const auto add_rows = [&](std::vector<Row> base_rows, std::span<const dsl::InvocationPattern* const> patterns) {
    for (const dsl::InvocationPattern* pattern : patterns)
      base_rows = narrow_rows(base_rows, erase_inputs(*pattern), constraints);
    for (Row& row : base_rows) {
      if (!row.back().is(Value::Kind::Thrown)) rows.try_emplace(std::move(row));
    }
  };
  generator_.evaluator.begin_step();
  for (const std::vector<const dsl::InvocationPattern*>& patterns : list_patterns(label)) {
    const auto matches_inputs = [&](const dsl::InvocationPattern* pattern) {
      return match_step(*pattern, label, true).has_value();
    };
    if (std::ranges::all_of(patterns, matches_inputs)) add_rows({label.slots}, patterns);
  }
  for (const Row& row : std::vector(std::from_range, std::views::keys(rows))) {
    generator_.transition_cache.compute_next_positions(source_term_, {label.action, row}, participant_sets_,
                                                       target_valuation_);
    for (const dsl::InvocationPattern* const& pattern : generator_.evaluator.unmatched_returns)
      add_rows({row}, {&pattern, 1});
  }
  split_overlaps(rows, constraints);
  return {std::from_range, std::views::keys(rows)};
}

std::set<Value> LabelRefiner::collect_unavailable_values(const Label& label) const {
  std::set<Value> values = collect_used_values(generator_.models, source_data_);
  values.insert_range(label.fresh_handles);
  for (const Value& slot : label.slots) collect_handles(slot, values);
  return values;
}

void LabelRefiner::replace_retained_wildcards(Label& label, Value& value, const Type& type) {
  if (value.is(Value::Kind::Struct) || value.is(Value::Kind::Tuple) || value.is(Value::Kind::Sequence)) {
    const Type& container_type = type.kind == Type::Kind::Optional ? *type.members[0].type : type;
    for (std::size_t i = 0; i < value.items.size(); ++i)
      replace_retained_wildcards(label, value.items[i],
                                 *container_type.members[value.is(Value::Kind::Sequence) ? 0 : i].type);
  }
  if (!value.is_wildcard() || can_contain_handles(type) || type.kind == Type::Kind::Computed) return;
  const Value wildcard = std::exchange(value, Value::make_symbolic(trial_number, &type));
  const ClosureResults branches =
      generator_.transition_cache.compute_next_positions(source_term_, label, participant_sets_, target_valuation_);
  const auto retains_value = [&](const ClosureResult& branch) {
    return std::ranges::contains(branch.term->retained_values, value);
  };
  if (std::ranges::none_of(branches, retains_value)) {
    value = wildcard;
    return;
  }
  std::set<Value> unavailable_values = collect_unavailable_values(label);
  value = allocate_symbolic_value(&type, unavailable_values);
}

void LabelRefiner::bind_variables(Label& label, bool should_replace_wildcards) {
  for (const std::size_t slot : list_observed_slots(*label.action)) {
    const Type* const type = label.action->get_slot_type(slot);
    if (should_replace_wildcards && type != nullptr && !label.get_result().is(Value::Kind::Thrown))
      replace_retained_wildcards(label, label.slots[slot], *type);
  }
  if (std::ranges::any_of(label.slots, &Value::contains_symbolic))
    mark_fresh_values(label, collect_used_values(generator_.models, source_data_));
}

std::optional<std::vector<Label>> LabelRefiner::refine_label(const Label& label) {
  std::vector<Label> labels;
  for (Row& row : narrow_response(label)) {
    labels.emplace_back(label).slots = std::move(row);
    bind_variables(labels.back(), true);
  }
  // The models also allow the responses that the scenario does not name.
  if (labels.size() > 1) generator_.slicer.record_nondeterminism();
  if (labels.size() == 1 && std::ranges::none_of(labels.front().slots, &Value::contains_symbolic)) return {};
  return labels;
}

void LabelRefiner::reject_comparison_with_constant(const Label& label) {
  if (source_term_->retained_values.empty()) return;
  for (const dsl::InvocationPattern* pattern : list_patterns(label) | std::views::join) {
    for (std::size_t slot = label.action->get_output_slot(0); slot < label.slots.size(); ++slot) {
      const Value& expected = pattern->slots[slot].value;
      const Value& actual = label.slots[slot];
      if (pattern->span.source == nullptr || !expected.is_plain_symbolic() || actual.is(Value::Kind::Thrown)) continue;
      Label matching_label = label;
      matching_label.slots[slot] = expected;
      if (!match_step(*pattern, matching_label)) continue;
      throw Error(pattern->span,
                  fmt::format("matching {} needs the concrete value of {}, which only the system knows",
                              label.format_step(), to_text(expected)),
                  fmt::format("let the rule leave that value free with cordon::unchecked, or let the model store it as "
                              "a cordon::Symbolic<{}>",
                              get_cpp_type_name(*label.action->get_slot_type(slot))));
    }
  }
}

}  // namespace cordon::slice
