#pragma once

// This analysis decides where the tester provides each variable: at the last task or message before it is read, or else
// at the start event.

#include "bpmn/analysis/input_domains.hpp"
#include "bpmn/diagram/diagram.hpp"

namespace cordon::bpmn {

struct DataFlowFacts {
  InputDomains input_domains;            ///< The tester provides these to complete or trigger the element.
  std::set<std::string> live_variables;  ///< These may still be read while a token waits at the element.
};

/// Returns the facts of each element of `diagram`, by element index.
std::vector<DataFlowFacts> analyze_dataflow(const Diagram& diagram);

}  // namespace cordon::bpmn
