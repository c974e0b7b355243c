#pragma once

#include "bpmn/analysis/input_action.hpp"
#include "bpmn/test_cases/instruction_interpreter.hpp"

namespace cordon::bpmn {

struct RecordedTestCase {
  std::string name = {};
  std::vector<std::string> step_descriptions;
  Json instructions = Json::array();
  Json behaviours = Json::object();      ///< It is empty if Camunda's own runner can execute the case.
  std::string caveat = {};               ///< This says what else that runner needs.
  std::vector<EngineEvent> events = {};  ///< They come from running the case on the embedded engine.

  Json to_case_json() const;
};

/// Executes input actions on the embedded engine, and records them as test instructions.
class TestCaseRecorder {
 public:
  explicit TestCaseRecorder(const Diagram& diagram);

  bool is_enabled(const InputAction& action);
  /// Returns false if `action` is not enabled. It throws as InstructionInterpreter::execute_instruction does.
  bool record_action(const InputAction& action, const VariableValue& variables);
  bool has_ended() const {
    return !steps_.empty() && (engine_.tokens.empty() ||
                               std::ranges::any_of(interpreter_.history.events, &EngineEvent::is_uncaught_error));
  }
  const InstructionInterpreter& get_interpreter() const { return interpreter_; }

  /// Returns the recorded case with assertions of all that happened, or nothing if a replay of its instructions takes
  /// different flows.
  std::optional<RecordedTestCase> make_test_case() const;

 private:
  struct RecordedStep {
    const InputAction* action;
    VariableValue variables;
    Json instruction;  ///< It is null for a TriggerEvent.
    std::string name;  ///< This is the job type, the decision or the called process.
  };

  std::optional<WaitState> find_wait_state(const InputAction& action);
  Json make_start_instruction(const Element& start, VariableValue variables) const;
  Json make_instruction(const InputAction& action, const WaitState& wait_state, const VariableValue& variables) const;
  void add_instructions(RecordedTestCase& test_case) const;

  const Diagram& diagram_;
  EmbeddedEngine engine_;
  InstructionInterpreter interpreter_;
  std::vector<RecordedStep> steps_;
  /// A mock cannot respond for these decisions and calls, since they must wait for another step or throw.
  std::set<const Element*> held_elements_;
};

}  // namespace cordon::bpmn
