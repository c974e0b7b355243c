#pragma once

#include "bpmn/analysis/dataflow.hpp"
#include "bpmn/engine/embedded_engine.hpp"

namespace cordon::bpmn {

/// An input that a tester can give to a process, with the rows of variable values to try.
struct InputAction {
  enum class Kind : std::uint8_t {
    Start,
    Complete,    ///< It completes a job or a user task.
    Mock,        ///< It mocks a decision, or a called process that is not loaded.
    ThrowError,  ///< It throws the error that `catch_event` waits for.
    Publish,     ///< It publishes a message or a signal.
    AdvanceTime,
    SetVariables,  ///< It sets the variables that trigger a conditional event.
    TriggerEvent,  ///< It triggers an event that no Camunda instruction can cause.
  };

  /// Returns the code that a ThrowError action throws.
  std::string get_error_code() const;
  /// Returns a sentence such as "Complete 'Check stock' (check) with inStock = true".
  std::string describe(const VariableValue& variables) const;

  Kind kind = Kind::Start;
  const Element* element = nullptr;
  const Element* catch_event = nullptr;
  InputRows input_rows = {};
};

std::vector<InputAction> collect_input_actions(const Diagram& diagram,
                                               const std::vector<DataFlowFacts>& dataflow_facts);

/// Returns whether `token` enables an action of `kind`.
bool is_action_enabled(const EmbeddedEngine& engine, const Token& token, InputAction::Kind kind);

/// Executes `action`, which must not be a Start, on `token`, as if no time had elapsed before.
void execute_input_action(const InputAction& action, TokenId token, const VariableValue& variables,
                          EmbeddedEngine& engine);

/// Returns a text such as `amount = 101, status = "ok"`.
std::string format_variables(const VariableValue& variables);
/// Returns `value` as JSON on one line, truncated if it is long.
std::string format_variable_value(const VariableValue& value);

}  // namespace cordon::bpmn
