#pragma once

#include "value/value.hpp"

namespace cordon::inline value {

/// Returns distinct values of `type` that are likely to take different branches in code that reads one: small, large
/// and extreme numbers, containers of several sizes, and the parts of `related_values` with their neighbours. A handle
/// in them is null. Extreme values come last.
std::vector<Value> list_sample_values(const Type& type, std::span<const Value> related_values);

}  // namespace cordon::inline value
