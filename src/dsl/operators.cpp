#include "dsl/operators.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "dsl/methods.hpp"
#include "support/error.hpp"
#include "support/text.hpp"
#include "value/types.hpp"

namespace cordon::dsl {
namespace {

using enum Value::Kind;

bool is_number(const Value& value) { return is_integral(value) || value.is(Real); }
long double to_real(const Value& value) { return value.is(Real) ? value.real : static_cast<long double>(value.number); }
const Value& unwrap_variant(const Value& value) { return value.is(Variant) ? unwrap_variant(value.items[0]) : value; }

[[noreturn]] void throw_operand_error(std::string_view symbol, const Value& left, const Value& right,
                                      SourceRange location) {
  throw Error(location, fmt::format("'{}' does not apply to {} and {}", symbol, to_text(left), to_text(right)));
}

/// Converts `value` to the enum type of `other`, if it is a bare name.
Value coerce_symbol(const Value& value, const Value& other, SourceRange location) {
  return value.is(Symbol) && other.is(Enum) ? convert_or_throw(value, *other.type, location) : unwrap_variant(value);
}

Integer get_magnitude(Integer number) { return number < 0 ? -number : number; }

Integer apply_integer_operator(std::string_view symbol, Integer a, Integer b, SourceRange location) {
  if ((symbol == "/" || symbol == "%") && b == 0) throw Error(location, "this divides by zero");
  constexpr Integer limit = Integer{1} << 64;
  Integer result = 0;
  switch (symbol[0]) {
    case '+': result = a + b; break;
    case '-': result = a - b; break;
    case '*': {
      const bool overflows = b != 0 && get_magnitude(a) > limit / get_magnitude(b);
      result = overflows ? limit : a * b;
      break;
    }
    case '/': return a / b;
    case '%': return a % b;
    case '&': return a & b;
    case '|': return a | b;
    case '^': return a ^ b;
    case '<': return apply_integer_operator("*", a, Integer{1} << (b & 63), location);
    default: return a >> (b & 63);
  }
  if (result >= limit || result <= -limit) throw Error(location, "the result does not fit in 64 bits");
  return result;
}

std::optional<double> apply_real_operator(char symbol, double a, double b) {
  switch (symbol) {
    case '+': return a + b;
    case '-': return a - b;
    case '*': return a * b;
    case '/': return a / b;
    case '%': return std::fmod(a, b);
    default: return {};
  }
}

Value apply_arithmetic(std::string_view symbol, const Value& a, const Value& b, SourceRange location) {
  const bool is_bitwise = symbol == "&" || symbol == "|" || symbol == "^";
  if (is_integral(a) && is_integral(b)) {
    const Integer number = apply_integer_operator(symbol, a.number, b.number, location);
    const Value& flags = a.is(Enum) ? a : b;
    return is_bitwise && flags.is(Enum) ? Value{.kind = Enum, .type = flags.type, .number = number}
                                        : Value::make_integer(number);
  }
  if (is_number(a) && is_number(b)) {
    const auto real = apply_real_operator(symbol[0], static_cast<double>(to_real(a)), static_cast<double>(to_real(b)));
    if (real) return Value::make_real(*real);
  }
  if (a.is(Bool) && b.is(Bool) && is_bitwise)
    return Value::make_bool(apply_integer_operator(symbol, a.number, b.number, location) != 0);
  if (a.is(Symbol) && b.is(Symbol) && symbol == "|") return {.kind = Symbol, .text = a.text + " | " + b.text};
  if (symbol == "+" && (a.is(String) || b.is(String))) {
    const auto to_string_operand = [](const Value& part) {
      if (part.is(Char)) return std::string(1, static_cast<char>(part.number));
      return part.is(String) ? part.text : to_text(part);
    };
    return Value::make_string(to_string_operand(a) + to_string_operand(b));
  }
  if (symbol == "+" && a.kind == b.kind && (a.is(Sequence) || a.is(Set)))
    return call_method("AddRange", {a, b}, location);
  throw_operand_error(symbol, a, b, location);
}

Value apply_comparison(std::string_view symbol, const Value& a, const Value& b, SourceRange location) {
  std::partial_ordering order = a <=> b;
  if (a.is(Null) || b.is(Null)) {
    order = std::partial_ordering::unordered;
  } else if (is_number(a) && is_number(b)) {
    order = to_real(a) <=> to_real(b);
  } else if (a.kind != b.kind) {
    throw_operand_error(symbol, a, b, location);
  }
  if (std::is_eq(order)) return Value::make_bool(symbol.ends_with('='));
  return Value::make_bool(symbol[0] == '<' ? std::is_lt(order) : std::is_gt(order));
}

}  // namespace

void require_concrete_value(const Value& value, SourceRange location) {
  if (!value.contains_symbolic()) return;
  throw Error(location, fmt::format("this needs the concrete value of {}, which only the system knows", to_text(value)),
              "only pass a free value on, or give the argument or result that it comes from a domain");
}

bool are_values_equal(const Value& a, const Value& b, SourceRange location) {
  const Value& left = unwrap_variant(a);
  const Value& right = unwrap_variant(b);
  if (left.is_symbolic() || right.is_symbolic()) return left == right;
  if (left.is(Real) && right.is(Real) && left.real == 0 && right.real == 0) return true;  // -0.0 equals 0.0.
  if (left.is(Real) && right.is(Real) && left.type != right.type) {
    const Type& narrower_type = left.type != nullptr && (right.type == nullptr || left.type->size < right.type->size)
                                    ? *left.type
                                    : *right.type;
    return convert_value(left, narrower_type) == convert_value(right, narrower_type);
  }
  if (left.kind == right.kind && left.type == right.type) return left == right;
  if (is_number(left) && is_number(right)) return to_real(left) == to_real(right);
  if (left.is(Null) || right.is(Null)) return left.kind == right.kind;
  if (left.type != nullptr && right.type == nullptr) return left == convert_or_throw(right, *left.type, location);
  if (left.type == nullptr && right.type != nullptr) return right == convert_or_throw(left, *right.type, location);
  if (left.kind != right.kind && !left.is(Symbol) && !right.is(Symbol) && !a.is(Variant) && !b.is(Variant)) {
    throw_operand_error("==", left, right, location);
  }
  return left == right;
}

Value apply_unary(std::string_view symbol, const Value& operand, SourceRange location) {
  require_concrete_value(operand, location);
  if (symbol == "!" && operand.is(Bool)) return Value::make_bool(operand.number == 0);
  if (symbol == "+" && is_number(operand)) return operand;
  if (symbol == "-" && operand.is(Real)) return Value::make_real(-operand.real);
  if (symbol == "-" && is_integral(operand)) return Value::make_integer(-operand.number);
  if (symbol == "~" && is_integral(operand)) {
    const Value complement = Value::make_integer(~operand.number);
    return operand.type == nullptr ? complement : cast_value(complement, *operand.type, location);
  }
  throw Error(location, fmt::format("'{}' does not apply to {}", symbol, to_text(operand)));
}

Value apply_binary(std::string_view symbol, const Value& left, const Value& right, SourceRange location) {
  require_concrete_value(left, location);
  require_concrete_value(right, location);
  if (symbol == "==" || symbol == "!=")
    return Value::make_bool(are_values_equal(left, right, location) == (symbol == "=="));
  if (symbol == "??") return left.is(Null) ? right : left;
  const Value a = coerce_symbol(left, right, location);
  const Value b = coerce_symbol(right, left, location);
  if (symbol == "<" || symbol == ">" || symbol == "<=" || symbol == ">=")
    return apply_comparison(symbol, a, b, location);
  if (symbol != "&&" && symbol != "||") return apply_arithmetic(symbol, a, b, location);
  if (!a.is(Bool) || !b.is(Bool)) throw_operand_error(symbol, a, b, location);
  return apply_arithmetic(symbol.substr(1), a, b, location);
}

Value convert_or_throw(const Value& value, const Type& type, SourceRange location) {
  if (std::optional<Value> converted_value = convert_value(value, type)) return *std::move(converted_value);
  if (value.is(Variant) && type.kind != Type::Kind::Variant) return convert_or_throw(value.items[0], type, location);
  const Type& underlying_type = type.kind == Type::Kind::Optional ? *type.members[0].type : type;
  std::vector<std::string> names;
  for (const Member& member : underlying_type.members) names.emplace_back(member.name);
  std::string hint;
  if (underlying_type.kind == Type::Kind::Enum) {
    hint = suggest_name(get_unqualified_name(value.text), names, truncate_text("it has " + join_strings(names), 200));
  } else if (underlying_type.kind == Type::Kind::Struct) {
    hint = fmt::format("write {}({} = ...)", get_cord_type_name(underlying_type), join_strings(names, " = ..., "));
  }
  throw Error(location,
              fmt::format("{} is not a value of type {}", truncate_text(to_text(value), 200), get_cord_type_name(type)),
              hint);
}

Value cast_value(const Value& value, const Type& type, SourceRange location) {
  if (value.is(Null)) return value;
  const bool is_integral_target =
      type.kind == Type::Kind::Integer || type.kind == Type::Kind::Enum || type.kind == Type::Kind::Char;
  if (!is_number(value) || !is_integral_target)
    return convert_or_throw(is_integral(value) ? Value::make_integer(value.number) : value, type, location);
  if (value.is(Real) && !(std::abs(value.real) < 0x1p64L)) return convert_or_throw(value, type, location);
  const Integer value_count = Integer{1} << (8 * type.size);
  Integer number = (value.is(Real) ? static_cast<Integer>(value.real) : value.number) & (value_count - 1);
  if (type.is_signed && number >= value_count / 2) number -= value_count;
  const Value::Kind kind = type.kind == Type::Kind::Enum ? Enum : Int;
  return {.kind = type.kind == Type::Kind::Char ? Char : kind, .type = &type, .number = number};
}

}  // namespace cordon::dsl
