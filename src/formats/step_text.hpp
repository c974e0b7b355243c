#pragma once

// Describes the steps of a test, for test plans, reports and templates.

#include "conformance/suite.hpp"

namespace cordon::formats {

/// Returns the fields of the model, as in "keys = [1]". States that a tester cannot distinguish are joined by "or".
std::string format_state_data(const std::vector<Value>& candidate_states);

/// Returns a phrase such as "go to step 4" or "the test passes".
std::string format_next_step(std::uint32_t next);

std::string escape_html(std::string_view text);

}  // namespace cordon::formats
