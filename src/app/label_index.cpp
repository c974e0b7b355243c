#include "app/label_index.hpp"

#include "slice/terms/term_factory.hpp"

namespace cordon::app {
namespace {

/// Returns one value that `pattern` matches, or null if it does not list any.
const Value* find_example_value(const dsl::Expr& pattern) {
  using Op = dsl::Expr::Op;
  if (pattern.is(Op::Literal)) return pattern.value.contains_kind(Value::Kind::Any) ? nullptr : &pattern.value;
  const bool lists_values = (pattern.is(Op::OneOf) || pattern.is(Op::Range)) && !pattern.operands.empty();
  return lists_values ? find_example_value(pattern.operands.front()) : nullptr;
}

bool matches_some_label(const dsl::InvocationPattern& pattern, const std::vector<const Label*>& labels) {
  return std::ranges::any_of(labels,
                             [&](const Label* label) { return slice::match_step(pattern, *label, true).has_value(); });
}

}  // namespace

bool LabelIndex::matches_by_lookup(const dsl::InvocationPattern& pattern) {
  std::vector<std::size_t> slots;
  Row values;
  for (std::size_t slot = 0; slot < pattern.slots.size(); ++slot) {
    const Value* value = find_example_value(pattern.slots[slot]);
    if (value == nullptr) continue;
    slots.push_back(slot);
    values.push_back(*value);
  }
  const auto [entry, is_new] = indexes_.try_emplace({pattern.action, slots});
  std::map<Row, std::vector<const Label*>>& index = entry->second;
  if (is_new) {
    for (const Label* label : labels_by_action_[pattern.action]) {
      Row key;
      for (const std::size_t slot : slots) key.push_back(label->slots[slot]);
      index[std::move(key)].push_back(label);
    }
  }
  const auto found = index.find(values);
  return found != index.end() && matches_some_label(pattern, found->second);
}

bool LabelIndex::matches_any(std::span<const dsl::InvocationPattern> patterns) {
  return std::ranges::any_of(patterns, [&](const auto& pattern) { return matches_by_lookup(pattern); }) ||
         std::ranges::any_of(patterns, [&](const auto& pattern) {
           return matches_some_label(pattern, labels_by_action_[pattern.action]);
         });
}

}  // namespace cordon::app
