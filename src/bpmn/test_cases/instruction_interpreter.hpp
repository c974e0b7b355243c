#pragma once

#include "bpmn/test_cases/execution_history.hpp"

namespace cordon::bpmn {

/// Executes Camunda's test instructions on an engine. It owns the timers, the mocks and the buffered messages.
///
/// The instructions are in instruction_interpreter.cpp, and the automatic reactions that follow each are in
/// instruction_interpreter_mocks.cpp.
class InstructionInterpreter {
 public:
  /// An instruction, or a reaction of a mock.
  struct Step {
    std::string action;
    std::string input_text;
    bool is_mocked = false;
    Elements elements = {};  ///< The step's own element comes first, then all that it covered.
    std::vector<std::string> changes = {};
    std::string output_text = {};
  };

  /// `behaviours` is the member of `x-penstock`, keyed by element id.
  InstructionInterpreter(const Diagram& diagram, ProcessEngine& engine, Json behaviours);

  /// `instruction` must be valid. Throws AssertionFailure, UnsupportedError, or whatever the engine throws.
  void execute_instruction(const Json& instruction);
  /// Triggers the event of `wait_state`, as the behaviour `fire` would.
  void fire_event(const WaitState& wait_state, const VariableValue& variables);
  /// Returns the milliseconds until the timer of `wait_state` is due.
  std::int64_t get_time_until(const WaitState& wait_state) const {
    return timer_deadlines_.at(wait_state.handle) - engine_.elapsed_ms;
  }

  ExecutionHistory history;
  std::vector<Step> steps;

 private:
  static constexpr const char* user_task_job_type = "io.camunda.zeebe:userTask";

  struct BufferedMessage {
    Json instruction;
    std::int64_t expiry_ms;
  };

  /// Moves the engine's event log to the history and to the last step.
  void record_events(const std::string& origin);
  void create_instance(const Json& instruction);
  WaitState select_wait_state(const Json& instruction);
  void complete_work_item(const WaitState& wait_state, const Json& instruction);
  bool start_on_event(Element::Trigger trigger, const std::string& name, const VariableValue& variables);
  bool deliver_message(const Json& message);
  void publish_message(const Json& instruction);
  void broadcast_signal(const Json& instruction);
  void increase_time(const Json& instruction);
  void update_variables(const Json& instruction);
  void dispatch_instruction(const Json& instruction);

  void run_until_quiescent();
  bool run_next_reaction(const std::vector<WaitState>& wait_states);
  bool fire_due_timer(const std::vector<WaitState>& wait_states);
  bool apply_behaviour(const WaitState& wait_state, const Json& behaviour);
  bool apply_mock(const WaitState& wait_state);
  void check_supported(const std::vector<WaitState>& wait_states) const;

  const Diagram& diagram_;
  ProcessEngine& engine_;
  Json behaviours_;
  std::map<std::pair<Element::WorkKind, std::string>, Json> mocks_;
  std::vector<BufferedMessage> buffered_messages_;
  std::set<std::string> message_ids_;
  std::map<std::uint32_t, std::int64_t> timer_deadlines_;
  std::set<std::uint32_t> handled_waits_;  ///< A behaviour has been applied to these handles.
  std::map<const Element*, VariableValue> user_tasks_;
};

/// Returns the selectors, names and variables of `instruction`, as in "check, inStock = true".
std::string format_instruction_arguments(const Json& instruction);
/// Returns whether an instruction can trigger the event `start`. If not, a case starts directly after it.
bool is_startable(const Element& start);
/// Returns the variables of `instruction` as an object.
VariableValue get_instruction_variables(const Json& instruction);

}  // namespace cordon::bpmn
