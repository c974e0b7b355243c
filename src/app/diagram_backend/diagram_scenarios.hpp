#pragma once

#include "app/commands/command_context.hpp"
#include "app/diagram_backend/diagram_exploration.hpp"
#include "bpmn/test_cases/case_files.hpp"
#include "bpmn/test_cases/test_case_recorder.hpp"

namespace cordon::app {

/// Returns scenarios that cover `explored_diagram`, and reports each sequence flow that they miss. Throws an Error if
/// there are none, or if the graph is incomplete.
std::vector<bpmn::RecordedTestCase> plan_diagram_scenarios(CommandContext& command,
                                                           const DiagramExploration& explored_diagram, Json& summary);

/// Returns what adding `scenarios` would change in the test case `file`, without writing it.
bpmn::CaseFileUpdate plan_case_file_update(const std::vector<bpmn::RecordedTestCase>& scenarios, const fs::path& file);

/// Adds `scenarios` to the test case `file`, and returns a message for the user.
std::string store_scenarios(const std::vector<bpmn::RecordedTestCase>& scenarios, const fs::path& file);

}  // namespace cordon::app
