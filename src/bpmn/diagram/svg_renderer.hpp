#pragma once

#include "bpmn/diagram/diagram.hpp"

namespace cordon::bpmn {

/// Renders the main file of `diagram` as SVG, in the file's own layout. Each element is a group whose `data-place`
/// attribute is its id.
std::string render_svg(const Diagram& diagram);

}  // namespace cordon::bpmn
