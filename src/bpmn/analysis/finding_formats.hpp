#pragma once

#include "bpmn/analysis/findings.hpp"

namespace cordon::bpmn {

std::string format_finding(const Finding& finding, const DiagramModel& model);
Json finding_to_json(const Finding& finding, const DiagramModel& model);
/// Converts an array of results of `finding_to_json` to SARIF 2.1.0. `version` is Cordon's own.
Json to_sarif(const Json& findings, const std::string& version);

}  // namespace cordon::bpmn
