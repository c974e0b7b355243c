#pragma once

#include "value/json.hpp"

namespace cordon::bpmn {

/// Returns a message for each violation of Camunda's schema in `test_case`, and for each instruction that Cordon does
/// not support.
std::vector<std::string> validate_test_case(const Json& test_case);

}  // namespace cordon::bpmn
