#include "value/value.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "support/text.hpp"
#include "value/types.hpp"

namespace cordon::inline value {
namespace {

using enum Value::Kind;

/// Orders -0.0 before 0.0, and NaN last.
std::strong_ordering compare_reals(long double a, long double b) {
  if (std::isnan(a) || std::isnan(b)) return std::isnan(a) <=> std::isnan(b);
  if (a == b) return std::signbit(b) <=> std::signbit(a);
  return (a > b) <=> (a < b);
}

std::string format_items(const Value& value) {
  return join_strings(value.items, ", ", [&](const Value& item) {
    if (value.is(Map)) return to_text(item.items[0]) + " -> " + to_text(item.items[1]);
    const std::size_t index = &item - value.items.data();
    return value.fields.empty() || value.fields[index].empty() ? to_text(item)
                                                               : value.fields[index] + " = " + to_text(item);
  });
}

std::string format_real(const Value& value) {
  if (std::isnan(value.real)) return "double.NaN";
  if (std::isinf(value.real)) return value.real > 0 ? "double.PositiveInfinity" : "double.NegativeInfinity";
  return format_real_digits(value);
}

std::string format_enum(const Value& value) {
  const std::string type_name = get_unqualified_name(value.type->name);
  const char* enumerator = find_enumerator_name(value);
  if (enumerator != nullptr) return type_name.empty() ? enumerator : type_name + '.' + enumerator;
  return value.number < 0 ? fmt::format("({})({})", type_name, value.number)
                          : fmt::format("({}){}", type_name, value.number);
}

std::string format_variant(const Value& value) {
  // The payload alone is enough, unless it would be parsed as an earlier alternative.
  const auto earlier_alternatives = value.type->members.first(static_cast<std::size_t>(value.number));
  const Value& payload = value.items[0];
  const bool is_ambiguous = std::ranges::any_of(
      earlier_alternatives, [&](const Member& other) { return is_convertible_to(payload, *other.type); });
  return is_ambiguous ? fmt::format("Variant({}, {})", value.number, to_text(payload)) : to_text(payload);
}

}  // namespace

Value Value::make_collection(Kind kind, std::vector<Value> items, const Type* type) {
  if (kind == Set || kind == Map) {
    const auto get_key = [kind](const Value& item) -> const Value& { return kind == Map ? item.items[0] : item; };
    if (!std::ranges::is_sorted(items, {}, get_key)) std::ranges::stable_sort(items, {}, get_key);
    if (type == nullptr || !type->allows_duplicates)
      items.erase(std::ranges::unique(items, {}, get_key).begin(), items.end());
  }
  return {.kind = kind, .type = type, .items = std::move(items)};
}

bool Value::contains_kind(Kind other) const {
  return kind == other || std::ranges::any_of(items, [&](const Value& item) { return item.contains_kind(other); });
}

bool Value::contains_symbolic() const { return is_symbolic() || std::ranges::any_of(items, &Value::contains_symbolic); }

void Value::for_each(std::function_ref<void(const Value&)> visit) const {
  visit(*this);
  for (const Value& item : items) item.for_each(visit);
}

const Value* Value::find_field(std::string_view name) const {
  const auto found = std::ranges::find(fields, name);
  return found == fields.end() ? nullptr : &items[found - fields.begin()];
}

void Value::add_field(std::string name, Value value) {
  fields.push_back(std::move(name));
  items.push_back(std::move(value));
}

std::strong_ordering operator<=>(const Value& a, const Value& b) {
  if (a.kind != b.kind) return a.kind <=> b.kind;
  if (a.number != b.number) return a.number <=> b.number;
  if (a.kind == Real) return compare_reals(a.real, b.real);
  if (const auto order = a.text <=> b.text; std::is_neq(order)) return order;
  return std::lexicographical_compare_three_way(a.items.begin(), a.items.end(), b.items.begin(), b.items.end());
}

const char* find_enumerator_name(const Value& value) {
  const auto found = std::ranges::find(value.type->members, static_cast<std::int64_t>(value.number), &Member::value);
  return found == value.type->members.end() ? nullptr : found->name;
}

std::string format_real_digits(const Value& value) {
  const std::size_t size = value.type == nullptr ? sizeof(double) : value.type->size;
  std::string digits = fmt::format("{}", value.real);
  if (size == sizeof(float)) digits = fmt::format("{}", static_cast<float>(value.real));
  if (size == sizeof(double)) digits = fmt::format("{}", static_cast<double>(value.real));
  return digits.find_first_of(".e") == std::string::npos ? digits + ".0" : digits;
}

std::string to_text(const Value& value) {
  // Braces would be parsed as a set or a map, and lose the duplicates of a multiset or a multimap.
  if (value.type != nullptr && value.type->allows_duplicates)
    return "[" + join_strings(value.items, ", ", to_text) + "]";
  switch (value.kind) {
    case Any: return "_";
    case Null: return "null";
    case Bool: return value.number != 0 ? "true" : "false";
    case Int: return fmt::to_string(value.number);
    case Char: return quote_string(std::string(1, static_cast<char>(value.number)), '\'');
    case Enum: return format_enum(value);
    case Real: return format_real(value);
    case String: return quote_string(value.text);
    case Symbol: return value.text;
    case Handle: return fmt::format("{}({})", value.text, value.number);
    case Thrown: return "throws(" + quote_string(value.text) + ")";
    case Sequence: return "[" + format_items(value) + "]";
    case Set: return "Set{" + format_items(value) + "}";
    case Map: return "Map{" + format_items(value) + "}";
    case Tuple: return "Tuple(" + format_items(value) + ")";
    case Variant: return format_variant(value);
    case Struct:
    case Computed: return escape_unprintable(value.text) + "(" + format_items(value) + ")";
  }
  return {};
}

Value rewrite_value(const Value& value, std::function_ref<std::optional<Value>(const Value&)> replace) {
  if (std::optional<Value> replacement = replace(value)) return *std::move(replacement);
  Value copy = value;
  for (Value& item : copy.items) item = rewrite_value(item, replace);
  return copy;
}

void collect_handles(const Value& value, std::set<Value>& handles) {
  value.for_each([&](const Value& part) {
    if (part.is(Handle)) handles.insert(part);
  });
}

Value erase_symbolic_values(const Value& value, std::span<const Value> handles) {
  return rewrite_value(value, [&](const Value& part) {
    return part.is_symbolic() && std::ranges::contains(handles, part) ? std::optional(Value()) : std::nullopt;
  });
}

std::set<Value> find_common_handles(const std::vector<Value>& values) {
  std::set<Value> common;
  for (const Value& value : values) {
    std::set<Value> value_handles;
    collect_handles(value, value_handles);
    if (&value != values.data())
      std::erase_if(value_handles, [&](const Value& handle) { return !common.contains(handle); });
    common = std::move(value_handles);
  }
  return common;
}

bool subsumes(const Value& general, const Value& specific) {
  if (general.is_wildcard()) return true;
  if (general.items.empty()) return general == specific;
  return general.kind == specific.kind && general.number == specific.number && general.text == specific.text &&
         std::ranges::equal(general.items, specific.items, subsumes);
}

}  // namespace cordon::inline value
