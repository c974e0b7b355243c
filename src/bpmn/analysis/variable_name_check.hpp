#pragma once

#include "bpmn/diagram/diagram.hpp"

namespace cordon::bpmn {

/// Returns the reading element and a message for each variable whose name looks like a typo of another.
std::vector<std::pair<const Element*, std::string>> find_misspelt_variables(const Diagram& diagram);

}  // namespace cordon::bpmn
