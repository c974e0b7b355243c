#include "conformance/observable_label.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "conformance/adapter_config.hpp"
#include "support/text.hpp"

namespace cordon::conformance {
namespace {

using enum Value::Kind;

bool is_unambiguous(const Label& label) {
  const Action& action = *label.action;
  if (action.has_result && label.get_result().contains_kind(Any)) return false;
  for (std::size_t i = 0; i < action.parameters.size(); ++i) {
    if (label.slots[action.get_event_slot(i)].contains_kind(Any)) return false;
  }
  return std::ranges::none_of(label.slots, [&](const Value& value) {
    return value.is(Thrown) || value.contains_kind(Real) || value.contains_kind(Computed) ||
           value.contains_symbolic() || (label.fired_models == 0 && value.contains_kind(Any));
  });
}

bool can_labels_overlap(const Label& other, const Label& observed, std::optional<double> tolerance) {
  if (other.action != observed.action) return false;
  // If `other` is more specific than `observed`, a test tries it first.
  const Row other_pattern = other.get_match_pattern();
  const Row observed_pattern = observed.get_match_pattern();
  if (other_pattern != observed_pattern && std::ranges::equal(observed_pattern, other_pattern, subsumes)) return false;
  return std::ranges::equal(other.slots, observed.slots,
                            [&](const Value& a, const Value& b) { return can_values_overlap(a, b, tolerance); });
}

}  // namespace

bool can_values_overlap(const Value& a, const Value& b, std::optional<double> tolerance) {
  // One exception's class may derive from the other's.
  if (a.is(Thrown) || b.is(Thrown)) return a.kind == b.kind;
  if (a.is_wildcard() || b.is_wildcard() || a.is(Computed) || b.is(Computed)) return true;
  if (a.is_symbolic() || b.is_symbolic()) return true;
  if (a.is(Real) && b.is(Real) && std::isfinite(a.real) && std::isfinite(b.real)) {
    return std::abs(a.real - b.real) <=
           2 * get_tolerance(a, tolerance) * std::max({1.0L, std::abs(a.real), std::abs(b.real)});
  }
  if (a.items.empty()) return a == b;
  return a.kind == b.kind && a.number == b.number &&
         std::ranges::equal(a.items, b.items,
                            [&](const Value& x, const Value& y) { return can_values_overlap(x, y, tolerance); });
}

Value erase_handles(const Value& value) {
  return rewrite_value(value,
                       [](const Value& part) { return part.is(Handle) ? std::optional(Value()) : std::nullopt; });
}

ObservableLabel ObservableLabelCache::compute_entry(LabelId label) const {
  const LabelTable::Entry& entry = labels_[label];
  // Observations and calls are numbered together, from 1, so `kind` keeps their keys apart.
  const auto intern_text = [&](char kind, const std::string& text) {
    return ids_.try_emplace(fmt::format("{}{} {}", kind, entry.action->id, text), ids_.size() + 1).first->second;
  };
  if (label >= entries_.size()) entries_.resize(label + 1);
  entries_[label] = {.label = &entry,
                     .observation_id = intern_text('t', entry.name),
                     .call_id = entry.action->is_event ? 0 : intern_text('c', entry.format_call()),
                     .is_unambiguous = is_unambiguous(entry)};
  return entries_[label];
}

bool ObservableLabelCache::can_be_mistaken_for(LabelId other, LabelId observed) const {
  const ObservableLabel a = (*this)[other];
  const ObservableLabel b = (*this)[observed];
  return a.call_id == b.call_id && a.observation_id != b.observation_id && !(a.is_unambiguous && b.is_unambiguous) &&
         can_labels_overlap(*a.label, *b.label, tolerance_);
}

bool matches_user_input(const Label& label, std::string user_input) {
  std::vector<std::string> inputs;
  for (std::size_t i = 0; i < label.action->parameters.size(); ++i) {
    const Value& value = label.slots[i];
    if (label.action->parameters[i].is_input())
      inputs.push_back(value.is(Enum) ? get_unqualified_name(to_text(value)) : to_text(value));
  }
  std::array spellings{label.format_step(), label.format_call(), label.action->name + '(' + join_strings(inputs) + ')'};
  std::erase(user_input, ' ');
  for (std::string& spelling : spellings) std::erase(spelling, ' ');
  return std::ranges::contains(spellings, user_input) || std::ranges::contains(spellings, user_input + "()");
}

}  // namespace cordon::conformance
