#include "value/types.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <set>

#include "support/text.hpp"

namespace cordon::inline value {
namespace {

using Kind = Value::Kind;
using TypeKind = Type::Kind;
using OptionalValue = std::optional<Value>;

const Type& get_element_type(const Type& type) { return *type.members[0].type; }

std::string format_type_arguments(const Type& type, std::string (*get_type_name)(const Type&)) {
  const Type& generic_type = type.kind == TypeKind::Map ? get_element_type(type) : type;
  return join_strings(generic_type.members, ", ", [&](const Member& member) { return get_type_name(*member.type); });
}

OptionalValue to_integral(Kind kind, Integer number, const Type& type) {
  const Integer value_count = Integer{1} << (8 * type.size);
  const Integer min_value = type.is_signed ? -value_count / 2 : 0;
  if (number < min_value || number >= min_value + value_count) return {};
  return Value{.kind = kind, .type = &type, .number = number};
}

Value to_enumerator(const Member& enumerator, const Type& type) {
  const Integer number = type.is_signed ? Integer{enumerator.value} : static_cast<std::uint64_t>(enumerator.value);
  return {.kind = Kind::Enum, .type = &type, .number = number};
}

OptionalValue to_enum(const Value& value, const Type& type) {
  // An enum without enumerators, such as std::byte, is written as a number.
  if (value.is(Kind::Int) && type.members.empty()) return to_integral(Kind::Enum, value.number, type);
  if (value.is(Kind::Enum) && std::string_view(value.type->name) == type.name)
    return to_integral(Kind::Enum, value.number, type);
  if (!value.is(Kind::Symbol)) return {};
  const std::vector<std::string> names = split_string(value.text, ".");
  if (names.size() > 1 && names[names.size() - 2] != get_unqualified_name(type.name)) return {};
  for (const Member& enumerator : type.members) {
    if (enumerator.name == names.back()) return to_enumerator(enumerator, type);
  }
  return {};
}

OptionalValue to_real(const Value& value, const Type& type) {
  if (!value.is(Kind::Int) && !value.is(Kind::Real)) return {};
  const long double exact = value.is(Kind::Int) ? static_cast<long double>(value.number) : value.real;
  long double rounded = exact;
  if (type.size == sizeof(float)) rounded = static_cast<float>(exact);
  if (type.size == sizeof(double)) rounded = static_cast<double>(exact);
  if (std::isinf(rounded) && !std::isinf(exact)) return {};
  return Value{.kind = Kind::Real, .type = &type, .real = rounded};
}

OptionalValue to_bits(const Value& value, const Type& type) {
  if (!value.is(Kind::Int) && !value.is(Kind::String)) return {};
  const std::string digits = value.is(Kind::Int) ? fmt::format("{:b}", value.number) : value.text;
  if (digits.size() > type.size || digits.find_first_not_of("01") != std::string::npos) return {};
  return Value{.kind = Kind::String, .type = &type, .text = std::string(type.size - digits.size(), '0') + digits};
}

/// Converts each item to the element type or, for a tuple, to the member type at its index.
OptionalValue to_collection(Kind kind, const Value& value, const Type& type) {
  std::vector<Value> items;
  for (const Value& item : value.items) {
    OptionalValue element = convert_value(item, *type.members[kind == Kind::Tuple ? items.size() : 0].type);
    if (!element) return {};
    items.push_back(*std::move(element));
  }
  return Value::make_collection(kind, std::move(items), &type);
}

OptionalValue to_struct(const Value& value, const Type& type) {
  const std::string name = get_unqualified_name(type.name);
  if (!value.is(Kind::Struct) || value.text != name || value.items.size() > type.members.size()) return {};
  Value result{.kind = Kind::Struct, .type = &type, .text = name};
  for (const Member& member : type.members) result.add_field(member.name, {});
  for (std::size_t item_index = 0; item_index < value.items.size(); ++item_index) {
    const bool is_named = !value.fields.empty() && !value.fields[item_index].empty();
    const std::size_t member_index =
        is_named ? std::ranges::find(result.fields, value.fields[item_index]) - result.fields.begin() : item_index;
    OptionalValue item = member_index < result.items.size()
                             ? convert_value(value.items[item_index], *type.members[member_index].type)
                             : OptionalValue();
    if (!item) return {};
    result.items[member_index] = *std::move(item);
  }
  return result;
}

OptionalValue to_variant(const Value& value, const Type& type) {
  for (std::size_t index = 0; index < type.members.size(); ++index) {
    if (value.is(Kind::Variant) && value.number != static_cast<Integer>(index)) continue;
    if (OptionalValue payload =
            convert_value(value.is(Kind::Variant) ? value.items[0] : value, *type.members[index].type)) {
      return Value{.kind = Kind::Variant, .type = &type, .number = index, .items = {*std::move(payload)}};
    }
  }
  return {};
}

OptionalValue to_optional(const Value& value, const Type& type) {
  if (value.is(Kind::Null)) return Value{.kind = Kind::Null, .type = &type};
  // If the element is optional too, brackets distinguish its null from the outer one.
  if (get_element_type(type).kind != TypeKind::Optional) return convert_value(value, get_element_type(type));
  return value.is(Kind::Sequence) && value.items.size() == 1 ? to_collection(Kind::Sequence, value, type)
                                                             : OptionalValue();
}

OptionalValue to_handle(const Value& value, const Type& type) {
  if (value.is(Kind::Null)) return Value{.kind = Kind::Null, .type = &type};
  const bool is_handle_literal = value.is(Kind::Struct) && value.items.size() == 1 && value.items[0].is(Kind::Int);
  if ((!is_handle_literal && !value.is(Kind::Handle)) || value.text != type.name) return {};
  const Integer number = is_handle_literal ? value.items[0].number : value.number;
  if (number < 1 || number > UINT32_MAX) return {};
  return Value{.kind = Kind::Handle, .type = &type, .number = number, .text = type.name};
}

OptionalValue to_computed(const Value& value, const Type& type) {
  if (!value.is(Kind::Struct) && !value.is(Kind::Computed)) return {};
  OptionalValue arguments = convert_value({.kind = Kind::Tuple, .items = value.items}, *type.members[1].type);
  if (!arguments) return {};
  return Value{.kind = Kind::Computed, .type = &type, .text = value.text, .items = std::move(arguments->items)};
}

/// Converts a symbolic value, or its literal `Symbolic(1)`. All integer types are compatible.
OptionalValue to_symbolic(const Value& value, const Type& type) {
  if (value.is(Kind::Struct)) {
    const bool is_literal = value.items.size() == 1 && value.items[0].is(Kind::Int) && value.items[0].number >= 1 &&
                            value.items[0].number <= UINT32_MAX;
    return is_literal ? OptionalValue(Value::make_symbolic(value.items[0].number, &type)) : std::nullopt;
  }
  if (value.type != nullptr && value.type->kind == TypeKind::Optional && type.is_nullable) return value;
  const bool is_compatible = value.type == nullptr ||
                             (value.type->kind == TypeKind::Integer && type.kind == TypeKind::Integer) ||
                             get_cord_type_name(*value.type) == get_cord_type_name(type);
  return is_compatible ? OptionalValue(Value::make_symbolic(value.number, &type)) : std::nullopt;
}

/// Returns whether `a` and `b`, which have one C++ name, have a cordon::Symbolic in the same positions.
bool have_same_symbolic_parts(const Type& a, const Type& b) {
  if (a.is_symbolic != b.is_symbolic) return false;
  return a.kind == TypeKind::Struct || a.kind == TypeKind::Enum ||
         std::ranges::equal(a.members, b.members, [](const Member& x, const Member& y) {
           return x.type == y.type || have_same_symbolic_parts(*x.type, *y.type);
         });
}

bool contains_type(const Type& type, bool (*is_match)(const Type&), std::set<const Type*>& visited) {
  return is_match(type) ||
         (visited.insert(&type).second && std::ranges::any_of(type.members, [&](const Member& member) {
            return member.type != nullptr && contains_type(*member.type, is_match, visited);
          }));
}

}  // namespace

std::string get_cord_type_name(const Type& type) {
  constexpr std::array integer_names{"byte", "sbyte", "ushort", "short", "uint", "int", "ulong", "long"};
  switch (type.kind) {
    case TypeKind::Integer: return integer_names[(2 * std::countr_zero(type.size)) + (type.is_signed ? 1 : 0)];
    case TypeKind::Real: return type.size == sizeof(float) ? "float" : "double";
    case TypeKind::String:
    case TypeKind::Bits: return "string";
    case TypeKind::Array:
    case TypeKind::Sequence: return "Sequence<" + format_type_arguments(type, get_cord_type_name) + ">";
    case TypeKind::Set: return "Set<" + format_type_arguments(type, get_cord_type_name) + ">";
    case TypeKind::Map: return "Map<" + format_type_arguments(type, get_cord_type_name) + ">";
    case TypeKind::Optional: return format_type_arguments(type, get_cord_type_name) + "?";
    case TypeKind::Variant: return "Variant<" + format_type_arguments(type, get_cord_type_name) + ">";
    case TypeKind::Tuple: return "Tuple<" + format_type_arguments(type, get_cord_type_name) + ">";
    default: return get_unqualified_name(type.name);
  }
}

std::string get_cpp_type_name(const Type& type) {
  switch (type.kind) {
    case TypeKind::Bits: return fmt::format("{}<{}>", type.name, type.size);
    case TypeKind::Array:
      return fmt::format("{}<{}, {}>", type.name, format_type_arguments(type, get_cpp_type_name), type.size);
    case TypeKind::Sequence:
    case TypeKind::Set:
    case TypeKind::Map:
    case TypeKind::Optional:
    case TypeKind::Variant:
    case TypeKind::Tuple: return fmt::format("{}<{}>", type.name, format_type_arguments(type, get_cpp_type_name));
    default: return type.name;
  }
}

bool is_same_type(const Type& a, const Type& b) {
  return &a == &b || (get_cpp_type_name(a) == get_cpp_type_name(b) && have_same_symbolic_parts(a, b));
}

bool can_contain_handles(const Type& type) {
  std::set<const Type*> visited;
  return contains_type(type, [](const Type& part) { return part.kind == TypeKind::Handle; }, visited);
}

bool contains_symbolic_type(const Type& type) {
  std::set<const Type*> visited;
  return contains_type(type, [](const Type& part) { return part.is_symbolic; }, visited);
}

bool is_symbolic_value_of(const Value& value, const Type& type) {
  return value.is_symbolic() &&
         (type.kind != TypeKind::Optional || value.type == nullptr || value.type->kind == TypeKind::Optional);
}

std::optional<Value> convert_value(const Value& value, const Type& type) {
  if (value.is_wildcard() || (value.is(Kind::Null) && type.is_nullable)) return value;
  if ((value.is(Kind::Handle) || value.is(Kind::Struct)) && value.text == symbolic_type_name) {
    if (OptionalValue symbolic_value = to_symbolic(value, type)) return symbolic_value;
  }
  const auto copy_with_type = [&](Kind kind) -> OptionalValue {
    if (!value.is(kind)) return {};
    return Value{.kind = kind, .type = &type, .number = value.number, .text = value.text};
  };
  const bool is_list = value.is(Kind::Sequence) || value.is(Kind::Set);
  switch (type.kind) {
    case TypeKind::Bool: return copy_with_type(Kind::Bool);
    case TypeKind::Char: return copy_with_type(Kind::Char);
    case TypeKind::String: return copy_with_type(Kind::String);
    case TypeKind::Integer: return value.is(Kind::Int) ? to_integral(Kind::Int, value.number, type) : OptionalValue();
    case TypeKind::Enum: return to_enum(value, type);
    case TypeKind::Real: return to_real(value, type);
    case TypeKind::Bits: return to_bits(value, type);
    case TypeKind::Array:
    case TypeKind::Sequence:
      if (!value.is(Kind::Sequence) || (type.kind == TypeKind::Array && value.items.size() != type.size)) return {};
      return to_collection(Kind::Sequence, value, type);
    case TypeKind::Set: return is_list ? to_collection(Kind::Set, value, type) : OptionalValue();
    case TypeKind::Map:
      return value.is(Kind::Map) || value.is(Kind::Sequence) ? to_collection(Kind::Map, value, type) : OptionalValue();
    case TypeKind::Tuple:
      if (!value.is(Kind::Tuple) || value.items.size() != type.members.size()) return {};
      return to_collection(Kind::Tuple, value, type);
    case TypeKind::Optional: return to_optional(value, type);
    case TypeKind::Variant: return to_variant(value, type);
    case TypeKind::Struct: return to_struct(value, type);
    case TypeKind::Handle: return to_handle(value, type);
    case TypeKind::Computed: return to_computed(value, type);
  }
  return {};
}

std::optional<std::vector<Value>> enumerate_values(const Type& type) {
  std::vector<Value> values;
  if (type.kind == TypeKind::Bool) {
    values = {Value::make_bool(false), Value::make_bool(true)};
  } else if (type.kind == TypeKind::Enum && !type.members.empty()) {
    // An enum without enumerators, such as std::byte, needs a domain as an integer does.
    std::set<std::int64_t> numbers;
    for (const Member& enumerator : type.members) {
      if (numbers.insert(enumerator.value).second) values.push_back(to_enumerator(enumerator, type));
    }
    return values;
  } else if (auto element_values =
                 type.kind == TypeKind::Optional ? enumerate_values(get_element_type(type)) : std::nullopt) {
    values = *std::move(element_values);
    values.insert(values.begin(), Value::make_null());
  } else {
    return {};
  }
  for (Value& value : values) value = *convert_value(value, type);
  return values;
}

}  // namespace cordon::inline value
