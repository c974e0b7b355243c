#pragma once

#include "value/value.hpp"

namespace cordon::inline value {

/// Returns a text such as "keys = [1, 2]" for each field of the Struct `data`.
std::vector<std::string> format_fields(const Value& data);

/// Returns a text such as "keys: [1] -> [1, 2]" for each field that differs or, in a large field, for each part that
/// does.
std::vector<std::string> diff_states(const Value& before, const Value& after);

}  // namespace cordon::inline value
