#pragma once

#include "bpmn/analysis/diagram_reachability.hpp"
#include "value/json.hpp"

namespace cordon::bpmn {

/// A fault or a limitation that `cordon check` reports for a diagram.
struct Finding {
  enum class Rule : std::uint8_t {
    Deadlock,
    Unsynchronised,
    NeverRuns,
    CannotFinish,
    Overlap,
    NoDefaultFlow,
    Misspelt,
    NoInputValues,
    Incident,
    Unsupported,
  };

  const char* get_rule_id() const;
  /// The remaining rules are warnings: they may depend on the inputs that were tried, or on Cordon's limitations.
  bool is_error() const { return rule < Rule::NoInputValues; }

  Rule rule;
  const Element* element;
  std::string message;
  std::vector<const LabelTable::Entry*> trace = {};
};

/// Returns a finding for each element or expression that Cordon cannot execute and that affects the path of a token.
std::vector<Finding> find_unsupported_elements(const DiagramReachability& reachability);
/// Returns all findings, sorted by rule and element. `is_complete` says that the graph holds all behaviour of the
/// diagram, so that what it lacks can never happen.
std::vector<Finding> collect_findings(const DiagramReachability& reachability, bool is_complete);

}  // namespace cordon::bpmn
