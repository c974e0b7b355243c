#include "formats/cpp/value_code.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "conformance/suite.hpp"
#include "formats/cpp/symbolic_code.hpp"
#include "support/error.hpp"
#include "support/text.hpp"
#include "value/types.hpp"

namespace cordon::formats {
namespace {

using enum Value::Kind;
using TypeKind = Type::Kind;

const Type* get_member_type(const Type* type, std::size_t index) {
  if (type == nullptr || type->members.empty()) return nullptr;
  const bool is_heterogeneous =
      type->kind == TypeKind::Tuple || type->kind == TypeKind::Struct || type->kind == TypeKind::Variant;
  return type->members[is_heterogeneous ? index : 0].type;
}

/// Returns the type that C++ gives the literal for an untyped `value`, if that is `int` or a string.
const Type* get_literal_type(const Value& value) {
  static constexpr Type int_type{.kind = TypeKind::Integer, .name = "int", .size = sizeof(int), .is_signed = true};
  static constexpr Type string_type{.kind = TypeKind::String, .name = "std::string"};
  if (value.is(Int) && value.number >= INT32_MIN && value.number <= INT32_MAX) return &int_type;
  return value.is(String) ? &string_type : nullptr;
}

/// Returns whether `type` has a set or a map outside any variant. The adapter's may have another comparator.
bool has_keyed_container(const Type& type) {
  if (type.kind == TypeKind::Set || type.kind == TypeKind::Map) return true;
  return type.kind != TypeKind::Variant && std::ranges::any_of(type.members, [](const Member& member) {
           return member.type != nullptr && has_keyed_container(*member.type);
         });
}

std::string quote_cpp_literal(std::string_view text, char quote) {
  std::string result;
  while (!text.empty()) {
    const std::size_t printable_size = get_printable_char_size(text);
    const bool starts_trigraph = text[0] == '?' && result.ends_with('?');
    if (text[0] == quote || text[0] == '\\' || starts_trigraph) result += '\\';
    if (printable_size > 0) {
      result += text.substr(0, printable_size);
    } else {
      result += text[0] == '\n' ? "\\n" : fmt::format("\\{:03o}", static_cast<unsigned char>(text[0]));
    }
    text.remove_prefix(std::max<std::size_t>(printable_size, 1));
  }
  return quote + result + quote;
}

std::string to_integer_literal(Integer number, const Type* type, bool needs_exact_type) {
  const std::string name = type == nullptr ? "" : type->name;
  const bool is_unsigned = type == nullptr ? number > INT64_MAX : !type->is_signed && type->size >= sizeof(int);
  const bool is_long =
      type != nullptr && type->size > sizeof(int) && (needs_exact_type || number != static_cast<int>(number));
  const std::string suffix =
      std::string(is_unsigned ? "U" : "") + (is_long ? "L" : "") + (is_long && name.contains("long long") ? "L" : "");
  if (number == INT64_MIN || number == INT32_MIN) return fmt::format("({}{} - 1)", number + 1, suffix);
  if (needs_exact_type && type != nullptr && type->size < sizeof(int))
    return fmt::format("static_cast<{}>({})", name, number);
  return fmt::format("{}{}", number, suffix);
}

std::string to_real_literal(const Value& value) {
  const std::string type = value.type == nullptr ? "double" : value.type->name;
  if (std::isnan(value.real)) return fmt::format("std::numeric_limits<{}>::quiet_NaN()", type);
  if (std::isinf(value.real))
    return fmt::format("{}std::numeric_limits<{}>::infinity()", value.real < 0 ? "-" : "", type);
  return format_real_digits(value) + (type == "float" ? "F" : "") + (type == "long double" ? "L" : "");
}

std::string to_aggregate_literal(const Value& value, const Type* type, const LiteralReplacer& replace_literal) {
  std::size_t index = 0;
  const std::string items = join_strings(value.items, ", ", [&](const Value& item) {
    const Type* item_type = get_member_type(type, index++);
    if (!value.is(Map)) return to_cpp_literal(item, item_type, item.is(String), replace_literal);
    return fmt::format("{{{}, {}}}",
                       to_cpp_literal(item.items[0], get_member_type(item_type, 0), true, replace_literal),
                       to_cpp_literal(item.items[1], get_member_type(item_type, 1), true, replace_literal));
  });
  // The adapter's type has concrete values where the model's type has handles, so the literal names no type.
  if (type == nullptr || can_contain_handles(*type))
    return (value.is(Struct) && type == nullptr ? value.text : "") + '{' + items + '}';
  const bool needs_double_braces = value.items.size() == 1 && (value.is(Sequence) || value.is(Set)) &&
                                   !value.items[0].items.empty() && type->kind == TypeKind::Array;
  return fmt::format(fmt::runtime(needs_double_braces ? "{}{{{{{}}}}}" : "{}{{{}}}"), get_cpp_type_name(*type), items);
}

}  // namespace

std::string to_cpp_string(std::string_view text) { return quote_cpp_literal(text, '"'); }

std::string to_cpp_qualified_name(std::string_view dotted_name) {
  return join_strings(split_string(dotted_name, ".:"), "::", to_cpp_identifier);
}

std::string to_cpp_identifier(std::string_view text) {
  std::string identifier(text);
  std::ranges::replace_if(identifier, [](unsigned char c) { return std::isalnum(c) == 0 && c < 0x80; }, '_');
  return identifier.empty() || std::isdigit(static_cast<unsigned char>(identifier[0])) != 0 ? '_' + identifier
                                                                                            : identifier;
}

std::string get_token_variable(const Value& handle) {
  return fmt::format("{}_{}", to_lowercase(to_cpp_identifier(handle.text)), handle.number);
}

std::string format_method_call(const std::vector<std::string>& receivers, const std::string& invocation) {
  if (receivers.size() == 1) return receivers.front() + '.' + invocation;
  return fmt::format("cordon_dispatch([&](auto& adapter) -> decltype(adapter.{0}) {{ return adapter.{0}; }}, {1})",
                     invocation, join_strings(receivers));
}

std::string to_cpp_literal(const Value& value, const Type* type, bool needs_exact_type,
                           const LiteralReplacer& replace_literal) {
  if (const Type* const symbolic_type = type == nullptr ? value.type : type;
      symbolic_type != nullptr && is_symbolic_value_of(value, *symbolic_type))
    return fmt::format("static_cast<{0}>({1}.as<{0}>())", get_cpp_type_name(*symbolic_type), get_token_variable(value));
  if (const Type* const literal_type = type == nullptr ? get_literal_type(value) : type;
      replace_literal && literal_type != nullptr) {
    const bool is_c_string = literal_type->kind == TypeKind::String && !needs_exact_type && !value.text.contains('\0');
    if (const std::optional<std::string> expression = replace_literal(value, *literal_type))
      return *expression + (is_c_string ? ".c_str()" : "");
  }
  const bool is_named = type != nullptr && !can_contain_handles(*type);
  if (type != nullptr && type->kind == TypeKind::Optional) {
    const Type* element = get_member_type(type, 0);
    const std::string payload = value.is(Null)
                                    ? ""
                                    : to_cpp_literal(element->kind == TypeKind::Optional ? value.items[0] : value,
                                                     element, true, replace_literal);
    if (!is_named) return '{' + payload + '}';
    return fmt::format("{}{{{}{}}}", get_cpp_type_name(*type),
                       element->kind == TypeKind::Optional && !payload.empty() ? "std::in_place, " : "", payload);
  }
  switch (value.kind) {
    case Null: return type == nullptr || type->is_nullable ? "nullptr" : "{}";
    case Bool: return to_text(value);
    case Int: return to_integer_literal(value.number, type, needs_exact_type);
    case Char: return quote_cpp_literal(std::string(1, static_cast<char>(value.number)), '\'');
    case Real: return to_real_literal(value);
    case Handle: return get_token_variable(value);
    case Symbol: {
      const std::string flags = join_strings(split_string(value.text, "|"), " | ", to_cpp_qualified_name);
      return value.text.contains('|') ? '(' + flags + ')' : flags;
    }
    case Enum:
      if (find_enumerator_name(value) != nullptr)
        return fmt::format("{}::{}", value.type->name, find_enumerator_name(value));
      return fmt::format("static_cast<{}>({})", value.type->name, to_integer_literal(value.number, nullptr, false));
    case String:
      if (type != nullptr && type->kind == TypeKind::Bits)
        return fmt::format("{}({})", get_cpp_type_name(*type), to_cpp_string(value.text));
      return to_cpp_string(value.text) + (needs_exact_type || value.text.contains('\0') ? "s" : "");
    case Variant: {
      const std::string payload = to_cpp_literal(
          value.items[0], get_member_type(value.type, static_cast<std::size_t>(value.number)), true, replace_literal);
      return fmt::format("{}(std::in_place_index<{}>, {})", get_cpp_type_name(*value.type), value.number, payload);
    }
    case Any:
    case Thrown:
    case Computed: throw Error(fmt::format("a test cannot pass {} to the system", to_text(value)));
    default: return to_aggregate_literal(value, type, replace_literal);
  }
}

bool CheckBuilder::is_directly_comparable(const Value& value) const {
  const bool is_exact = !value.is(Real) || (tolerance_ == 0.0 && !std::isnan(value.real));
  const bool is_plain = !value.is(Any) && !value.is(Handle) && !value.is(Struct) && !value.is(Computed) && is_exact;
  return is_plain && std::ranges::all_of(value.items, [&](const Value& item) { return is_directly_comparable(item); });
}

void CheckBuilder::expect_value(const std::string& path, const Value& value, const Type* type) {
  if (value.is_wildcard()) return;
  if (type == nullptr) type = value.type;
  if (type != nullptr && is_symbolic_value_of(value, *type))
    return expect_handle(format_conversion(path, *type), value, format_equality_function(*type, tolerance_));
  // Whether a container has == depends on its elements, even if it is empty.
  const auto is_comparable = [](this const auto& self, const Type& candidate_type) -> bool {
    return candidate_type.kind != TypeKind::Struct && candidate_type.kind != TypeKind::Handle &&
           std::ranges::all_of(candidate_type.members,
                               [&](const Member& member) { return member.type == nullptr || self(*member.type); });
  };
  if (is_directly_comparable(value) &&
      (type == nullptr ? value.items.empty() && !value.is(Sequence) && !value.is(Set) && !value.is(Map)
                       : is_comparable(*type))) {
    const std::string literal = to_cpp_literal(value, type, value.is(String), replace_literal_);
    checks_.push_back({Check::Kind::Equal, path,
                       type != nullptr && has_keyed_container(*type) ? "cordon_items(" + literal + ')' : literal});
  } else if (type != nullptr && type->kind == TypeKind::Optional) {
    checks_.push_back({Check::Kind::Condition, (value.is(Null) ? "!" : "") + path + ".has_value()"});
    const Type* element = get_member_type(type, 0);
    if (!value.is(Null))
      expect_value(path + ".value()", element->kind == TypeKind::Optional ? value.items[0] : value, element);
  } else {
    expect_parts(path, value, type);
  }
}

void CheckBuilder::expect_parts(const std::string& path, const Value& value, const Type* type) {
  switch (value.kind) {
    case Null: return checks_.push_back({Check::Kind::Condition, fmt::format("cordon::Token::of({}).is_null()", path)});
    case Handle: return expect_handle(path, value);
    case Real: {
      const double tolerance = conformance::get_tolerance(value, tolerance_);
      return checks_.push_back(
          {Check::Kind::Equal, path,
           fmt::format("(CordonNear{{{}, {}}})", to_cpp_literal(value, type, false, replace_literal_), tolerance)});
    }
    case Computed: {
      const std::string arguments = join_strings(value.items, ", ", [this](const Value& item) {
        return to_cpp_literal(item, item.type, false, replace_literal_);
      });
      const bool has_fresh = std::ranges::find_first_of(value.items, fresh_handles_) != value.items.end();
      return checks_.push_back(
          {Check::Kind::Equal, path,
           format_method_call(adapters_, fmt::format("{}({})", to_cpp_identifier(value.text), arguments)), !has_fresh});
    }
    case Variant:
      checks_.push_back({Check::Kind::Equal, path + ".index()", fmt::format("{}U", value.number)});
      return expect_value(fmt::format("std::get<{}>({})", value.number, path), value.items[0],
                          get_member_type(type, static_cast<std::size_t>(value.number)));
    case Sequence:
    case Set:
    case Map: checks_.push_back({Check::Kind::Equal, path + ".size()", fmt::format("{}U", value.items.size())}); break;
    default: break;
  }
  if (value.is(Set) || value.is(Map)) return expect_members(path, value, get_member_type(type, 0));
  for (std::size_t i = 0; i < value.items.size(); ++i) {
    const bool is_linked_list = type != nullptr && std::string_view(type->name) == "std::list";
    std::string member_path =
        is_linked_list ? fmt::format("(*std::next({}.begin(), {}))", path, i) : fmt::format("{}[{}]", path, i);
    if (value.is(Tuple)) member_path = fmt::format("std::get<{}>({})", i, path);
    if (value.is(Struct)) member_path = path + '.' + to_cpp_identifier(value.fields[i]);
    expect_value(member_path, value.items[i], get_member_type(type, i));
  }
}

/// Searches the container for each expected element, since the system may order them differently from the model.
void CheckBuilder::expect_members(const std::string& path, const Value& value, const Type* element) {
  const std::string name = fmt::format("item{}", ++depth_);
  for (auto item = value.items.begin(); item != value.items.end();) {
    const auto end = std::find_if(item, value.items.end(), [&](const Value& other) { return other != *item; });
    std::vector<Check> outer_checks = std::exchange(checks_, {});
    if (value.is(Map)) expect_parts(name, *item, element);
    if (!value.is(Map)) expect_value(name, *item, element);
    if (!std::ranges::all_of(checks_, &Check::is_selector)) {
      throw Error(fmt::format("a test cannot tell which member of {} is new", to_text(value)),
                  "return a new handle alone, in a struct or in a sequence");
    }
    outer_checks.push_back({Check::Kind::Equal,
                            fmt::format("std::count_if({0}.begin(), {0}.end(), [&](const auto& {1}) {{ return {2}; }})",
                                        path, name, to_conjunction(checks_)),
                            std::to_string(end - item)});
    checks_ = std::move(outer_checks);
    item = end;
  }
  --depth_;
}

void CheckBuilder::expect_handle(const std::string& path, const Value& handle, const std::string& equality_function) {
  const bool is_first = std::erase(unbound_handles_, handle) != 0;
  checks_.push_back({is_first ? Check::Kind::Bind : Check::Kind::Condition,
                     fmt::format("{}.{}({}{})", get_token_variable(handle), is_first ? "bind" : "is", path,
                                 is_first || equality_function.empty() ? "" : ", " + equality_function),
                     {},
                     !std::ranges::contains(fresh_handles_, handle)});
}

std::vector<Check> CheckBuilder::take_checks() {
  for (const Value& handle : unbound_handles_)
    checks_.push_back({Check::Kind::Bind, get_token_variable(handle) + ".unbind()", {}, false});
  return std::move(checks_);
}

std::string to_conjunction(const std::vector<Check>& checks) {
  return checks.empty() ? "true"
                        : join_strings(checks, " && ", [](const Check& check) { return check.to_condition(); });
}

}  // namespace cordon::formats
