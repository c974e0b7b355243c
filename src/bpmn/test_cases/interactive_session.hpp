#pragma once

#include "bpmn/analysis/diagram_model.hpp"
#include "bpmn/test_cases/test_case_recorder.hpp"

namespace cordon::bpmn {

struct ConsoleCallbacks {
  /// Shows `text` and returns the user's line, or nothing at the end of the input.
  std::function<std::optional<std::string>(const std::string& text)> read_line;
  /// Saves `test_case` and returns a message for the user. `name` is the argument of the command "save".
  std::function<std::string(const std::optional<RecordedTestCase>& test_case, const std::string& name)> save_test_case;
};

/// Lets the user step through the process on the embedded engine. Returns the steps taken, as a test case if possible.
std::optional<RecordedTestCase> run_interactive_session(const DiagramModel& model, const ConsoleCallbacks& console);

}  // namespace cordon::bpmn
