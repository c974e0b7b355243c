#pragma once

// The operators and conversions of embedded code, on known values. Each throws an Error at `location` for operands
// that it does not apply to.

#include "support/source.hpp"
#include "value/value.hpp"

namespace cordon::dsl {

/// Returns whether `value` is an integer, a character or an enumerator.
inline bool is_integral(const Value& value) {
  return value.is(Value::Kind::Int) || value.is(Value::Kind::Char) || value.is(Value::Kind::Enum);
}

/// Compares across types: an int with a double, or an enumerator with its bare name.
bool are_values_equal(const Value& a, const Value& b, SourceRange location);

Value apply_unary(std::string_view symbol, const Value& operand, SourceRange location);
Value apply_binary(std::string_view symbol, const Value& left, const Value& right, SourceRange location);

/// Converts `value` to `type`. Unlike a cast, it loses nothing, and throws an Error if the value does not fit.
Value convert_or_throw(const Value& value, const Type& type, SourceRange location);
/// Casts `value` to `type` as C# does: it truncates a real number, and wraps an integer around.
Value cast_value(const Value& value, const Type& type, SourceRange location);

/// Throws an Error if `value` contains a symbolic value.
void require_concrete_value(const Value& value, SourceRange location);

}  // namespace cordon::dsl
