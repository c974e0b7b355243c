#include "conformance/result_matcher.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "support/text.hpp"
#include "value/packing.hpp"
#include "value/types.hpp"

namespace cordon::conformance {
namespace {

using enum Value::Kind;

constexpr std::size_t max_backtrack_count = 100'000;

bool is_within_tolerance(const Value& expected, long double actual, std::optional<double> tolerance) {
  if (!std::isfinite(expected.real))
    return actual == expected.real || (std::isnan(actual) && std::isnan(expected.real));
  return std::abs(actual - expected.real) <=
         get_tolerance(expected, tolerance) * std::max(1.0L, std::abs(expected.real));
}

/// Returns whether the class of `thrown` or one of its bases is `type`. An adapter may omit the namespaces.
bool is_exception_of_type(const Value& thrown, const std::string& type) {
  const auto matches_name = [&](const std::string& name) { return name == type || name == get_unqualified_name(type); };
  const auto base_classes = std::views::drop(thrown.items, 1);
  return matches_name(thrown.text) || std::ranges::any_of(base_classes, matches_name, &Value::text);
}

bool fits_type(const Value& actual, const Type* type) { return type == nullptr || is_convertible_to(actual, *type); }

/// Returns whether `actual` is the default value of a handle type, which stands for the null handle `expected`.
bool is_null_handle(const Value& expected, const Value& actual) {
  const bool is_handle_expected = expected.type != nullptr && expected.type->kind == Type::Kind::Handle;
  return is_handle_expected && actual.is(Handle) && actual.number % 2 == 1;
}

}  // namespace

std::optional<Value> ResultMatcher::find_concrete_value(const Value& handle) const {
  if (const auto found = pending_bindings_.find(handle); found != pending_bindings_.end()) return found->second;
  const auto found = concrete_values_.find(handle);
  return found == concrete_values_.end() ? std::nullopt : found->second;
}

bool ResultMatcher::match_handle(const Value& expected, const Value& actual) {
  if (const std::optional<Value> concrete_value = find_concrete_value(expected)) {
    if (concrete_value->is(Handle)) return actual.is(Handle) && concrete_value->number == actual.number;
    return match_value(*concrete_value, actual);
  }
  if (expected.is_symbolic() ? !fits_type(actual, expected.type) : !actual.is(Handle)) return false;
  pending_bindings_[expected] = actual;
  return true;
}

bool ResultMatcher::match_value(const Value& expected, const Value& actual) {
  if (actual.is(Thrown) || expected.is(Thrown))
    return actual.kind == expected.kind && is_exception_of_type(actual, expected.text);
  switch (expected.kind) {
    case Any: return true;
    case Null: return actual.is(Null) || is_null_handle(expected, actual);
    case Handle: return match_handle(expected, actual);
    case Real:
      return (actual.is(Real) || actual.is(Int)) &&
             is_within_tolerance(expected, actual.is(Real) ? actual.real : actual.number, tolerance_);
    case Symbol: return actual.is(String) && actual.text == get_unqualified_name(expected.text);
    case Computed: deferred_checks_.emplace_back(&expected, &actual); return true;
    case Set:
    case Map:
      return expected.items.size() == actual.items.size() && actual.kind == expected.kind &&
             match_unordered_items(expected, actual);
    default:
      return expected.kind == actual.kind && expected.number == actual.number &&
             (expected.text == actual.text || expected.is(Struct)) &&
             std::ranges::equal(expected.items, actual.items,
                                [this](const Value& a, const Value& b) { return match_value(a, b); });
  }
}

/// Pairs `expected` with distinct members of `unmatched`, by backtracking over the items that can match several.
bool ResultMatcher::match_items(std::span<const Value* const> expected, std::vector<const Value*> unmatched) {
  for (; !expected.empty() && is_exact_value(*expected.front()); expected = expected.subspan(1)) {
    const auto found = std::find_if(unmatched.rbegin(), unmatched.rend(),
                                    [&](const Value* item) { return match_value(*expected.front(), *item); });
    if (found == unmatched.rend()) return false;
    unmatched.erase(std::next(found).base());
  }
  if (expected.empty()) return true;
  for (std::size_t index = unmatched.size(); index-- > 0;) {
    const HandleBindings saved_bindings = pending_bindings_;
    const std::size_t deferred_count = deferred_checks_.size();
    if (match_value(*expected.front(), *unmatched[index])) {
      std::vector<const Value*> remaining = unmatched;
      remaining.erase(remaining.begin() + static_cast<std::ptrdiff_t>(index));
      if (match_items(expected.subspan(1), std::move(remaining))) return true;
      if (++backtrack_count_ > max_backtrack_count)
        throw InconclusiveTest("the members of a set match in too many ways to decide whether it is the expected one");
    }
    pending_bindings_ = saved_bindings;
    deferred_checks_.resize(deferred_count);
  }
  return false;
}

/// Returns whether all the values that match `expected` are equal, so that it does not matter which of them it takes.
bool ResultMatcher::is_exact_value(const Value& expected) const {
  if (expected.is(Handle)) return find_concrete_value(expected).has_value();
  return !expected.is(Any) && !expected.is(Real) && !expected.is(Computed) &&
         std::ranges::all_of(expected.items, [this](const Value& item) { return is_exact_value(item); });
}

/// The orders of the items may differ, since concrete values do not sort as their handles do.
bool ResultMatcher::match_unordered_items(const Value& expected, const Value& actual) {
  const HandleBindings saved_bindings = pending_bindings_;
  const std::size_t deferred_count = deferred_checks_.size();
  const auto match_pair = [this](const Value& a, const Value& b) { return match_value(a, b); };
  if (std::ranges::equal(expected.items, actual.items, match_pair)) return true;
  pending_bindings_ = saved_bindings;
  deferred_checks_.resize(deferred_count);
  const auto get_address = [](const Value& item) { return &item; };
  std::vector<const Value*> members(std::from_range, std::views::transform(expected.items, get_address));
  std::ranges::stable_partition(members, [this](const Value* member) { return is_exact_value(*member); });
  // The list is reversed, so that items that are in the expected order are erased from its end.
  return match_items(members,
                     {std::from_range, actual.items | std::views::reverse | std::views::transform(get_address)});
}

bool ResultMatcher::match_and_bind(const Label& label, const Row& slots) {
  const Action& action = *label.action;
  backtrack_count_ = 0;
  pending_bindings_.clear();
  deferred_checks_.clear();
  for (const Value& handle : label.fresh_handles) pending_bindings_[handle] = std::nullopt;
  const bool has_exception = label.get_result().is(Thrown) || slots.back().is(Thrown);
  bool is_match = match_value(label.get_result(), slots.back());
  for (std::size_t i = 0; i < action.parameters.size() && !has_exception; ++i) {
    const std::size_t slot = action.get_event_slot(i);
    if (action.is_event || action.parameters[i].is_output())
      is_match = is_match && match_value(label.slots[slot], slots[slot]);
    if (action.is_event && label.fired_models != 0 && label.slots[slot].contains_kind(Any))
      is_match = is_match && fits_type(slots[slot], action.parameters[i].type);
  }
  // Computed values are checked last, since their arguments may be handles that this response has bound.
  for (const auto& [computed, actual] : std::exchange(deferred_checks_, {}))
    is_match = is_match && (!evaluate_ || evaluate_(to_concrete_value(*computed)) == *actual);
  for (const auto& [handle, concrete_value] : std::exchange(pending_bindings_, {})) {
    if (is_match) concrete_values_[handle] = concrete_value;
  }
  return is_match;
}

bool ResultMatcher::match_and_bind(const Value& expected, const Value& actual) {
  static const Action observer;
  return match_and_bind({&observer, {expected}}, {actual});
}

void ResultMatcher::bind_mock_handles(const Label& label) {
  for (const Value& handle : label.fresh_handles) {
    last_mock_value_ += 2;  // An odd number would stand for a default value.
    concrete_values_[handle] = Value{.kind = Handle, .number = last_mock_value_, .text = handle.text};
    if (handle.is_symbolic()) concrete_values_.erase(handle);
  }
  for (const Value& slot : label.slots) {
    slot.for_each([&](const Value& part) {
      if (!part.is_symbolic() || part.type == nullptr || find_concrete_value(part)) return;
      std::string bytes;
      pack_default_value(*part.type, bytes);
      concrete_values_[part] = decode_value(bytes, *part.type);
    });
  }
}

std::optional<std::string> ResultMatcher::find_reused_handle(const Label& label,
                                                             const std::set<Value>& live_handles) const {
  for (const Value& handle : label.fresh_handles) {
    const std::optional<Value> concrete_value = find_concrete_value(handle);
    if (!concrete_value || handle.is_symbolic()) continue;
    for (const Value& other : live_handles) {
      if (other != handle && find_concrete_value(other) == concrete_value)
        return fmt::format("expected a new {}, got {}, which is {}", handle.text,
                           format_concrete_value_(static_cast<std::uint32_t>(concrete_value->number)), to_text(other));
    }
  }
  return {};
}

Value ResultMatcher::to_bound_value(const Value& value) const {
  return rewrite_value(value, [this](const Value& part) -> std::optional<Value> {
    if (!part.is(Handle)) return {};
    return find_concrete_value(part) ? to_concrete_value(part) : Value();
  });
}

Value ResultMatcher::to_concrete_value(const Value& value) const {
  return rewrite_value(value, [this](const Value& part) -> std::optional<Value> {
    if (!part.is(Handle)) return {};
    std::optional<Value> concrete_value = find_concrete_value(part);
    if (!concrete_value)
      throw ConformanceFailure(fmt::format("the test needs {}, which the system has not shown yet", to_text(part)));
    if (part.is_symbolic()) return concrete_value;
    return Value{.kind = Handle, .type = part.type, .number = concrete_value->number, .text = part.text};
  });
}

Value ResultMatcher::to_model_value(const Value& value, const std::set<Value>& live_handles) const {
  return rewrite_value(value, [&](const Value& part) -> std::optional<Value> {
    if (!part.is(Handle)) return {};
    std::optional<Value> found;
    for (const auto& [handle, concrete_value] : concrete_values_) {
      if (!handle.is_symbolic() && concrete_value && concrete_value->number == part.number &&
          (!found || live_handles.contains(handle)))
        found = handle;
    }
    return found.value_or(Value{
        .kind = Symbol, .text = escape_unprintable(format_concrete_value_(static_cast<std::uint32_t>(part.number)))});
  });
}

}  // namespace cordon::conformance
