#pragma once

// This header declares the operators and built-in functions of expressions.

#include <span>

#include "bpmn/expression/expression.hpp"

namespace cordon::bpmn {

bool is_builtin_function(const std::string& name, std::size_t argument_count);
/// Applies an operator or a built-in function other than `and`, `or`, `now` and `today`. Arguments of the wrong type
/// give null in FEEL, and throw IncidentError if `is_juel`. Throws UnsupportedError for a regular expression or time
/// zone that Cordon cannot use.
VariableValue apply_function(const std::string& name, std::span<const VariableValue> arguments, bool is_juel);

/// Returns `value` rounded to 15 digits, so that 0.1 + 0.2 equals 0.3, or null if it is not finite.
VariableValue make_number(double value);

/// During evaluation, a temporal value is an object whose only key is one of these.
// They are arrays because they are compared by address.
inline constexpr char timestamp_key[] = "$moment";
inline constexpr char date_key[] = "$date";
inline constexpr char duration_key[] = "$span";
inline constexpr char months_key[] = "$months";
/// Returns the key of a temporal `value`, or null for any other value.
const char* get_temporal_kind(const VariableValue& value);

}  // namespace cordon::bpmn
