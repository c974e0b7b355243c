#pragma once

#include <optional>

#include "value/value.hpp"

namespace cordon::inline value {

/// Returns the name of `type` in Cord, such as "int", "Sequence<Color>" or "string?".
std::string get_cord_type_name(const Type& type);

/// Returns the name of `type` in C++, such as "std::vector<Color>".
std::string get_cpp_type_name(const Type& type);

/// Returns whether `a` and `b` have the same values and the same packed form.
bool is_same_type(const Type& a, const Type& b);

/// Returns whether a value of `type` can be or contain a handle.
bool can_contain_handles(const Type& type);

/// Returns whether `type` is or contains a cordon::Symbolic.
bool contains_symbolic_type(const Type& type);
/// Returns whether `value` is symbolic and stands for a whole value of `type`, rather than for an optional's payload.
bool is_symbolic_value_of(const Value& value, const Type& type);
/// Converts `value` to `type`, if it fits. Wildcards are kept, and the missing fields of a struct become wildcards.
std::optional<Value> convert_value(const Value& value, const Type& type);

inline bool is_convertible_to(const Value& value, const Type& type) { return convert_value(value, type).has_value(); }

/// Returns all values of a bool, an enum or an optional of one, and nothing for any other type.
std::optional<std::vector<Value>> enumerate_values(const Type& type);

}  // namespace cordon::inline value
