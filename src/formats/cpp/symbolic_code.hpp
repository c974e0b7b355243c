#pragma once

// Generates the C++ that stores and compares the concrete value of a symbolic value. It has the model's type.

#include "value/value.hpp"

namespace cordon::formats {

/// Returns an expression that converts the system's value `path` to `type`.
std::string format_conversion(const std::string& path, const Type& type);

/// Returns a lambda that compares two values of `type`, whose structs need no ==. Returns an empty string if
/// cordon::Token can compare them by itself.
std::string format_equality_function(const Type& type, std::optional<double> tolerance);

}  // namespace cordon::formats
