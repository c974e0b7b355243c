#pragma once

#include "bpmn/diagram/diagram.hpp"
#include "bpmn/diagram/xml.hpp"

namespace cordon::bpmn {

/// Sets the members of `element` that Camunda 7's or Camunda 8's attributes and extension elements in `node` define.
void read_camunda_extensions(XmlNode node, Element& element);

}  // namespace cordon::bpmn
