#pragma once

#include "bpmn/diagram/diagram.hpp"

namespace cordon::bpmn {

/// One entry of an engine's event log.
struct EngineEvent {
  enum class Kind : std::uint8_t {
    Activated,
    Completed,
    Terminated,
    FlowTaken,        ///< `element` is the flow.
    VariableWritten,  ///< `text` names the variable, and `element` is its scope.
    Incident,         ///< `text` is the reason.
    NoOutgoingFlow,   ///< This incident means that no condition holds and there is no default flow.
    Livelock,         ///< Automatic steps never end.
    Unsupported,      ///< `text` is the reason.
    Overlap,          ///< A second condition of an exclusive gateway holds; `element` is its flow.
  };

  bool is(Kind other) const { return kind == other; }
  /// Returns whether the event blocks a token permanently.
  bool is_blocking() const { return kind >= Kind::Incident && kind <= Kind::Unsupported; }
  bool is_uncaught_error() const {
    return is(Kind::Incident) && element->is(Element::Type::End) && element->trigger == Element::Trigger::Error;
  }

  Kind kind = Kind::Activated;
  const Element* element = nullptr;
  std::uint32_t instance_id = 0;  ///< This identifies the process instance.
  std::uint32_t scope_id = 0;
  bool is_multi_instance_body = false;  ///< The event concerns a whole multi-instance activity.
  std::string text = {};
  VariableValue value = {};
  /// This is the element whose mapping or script wrote the variable, or the flow that was taken in an overlap.
  const Element* cause = nullptr;
};

/// A job, user task, decision, call or event that an engine waits for.
struct WaitState {
  std::uint32_t handle = 0;
  const Element* element = nullptr;
  /// "name" is the job type or the name of the message or signal, "key" is the correlation key, "after" is a timer's
  /// delay in milliseconds, and "refused" is why that delay is unknown. A user task also has its assignment details.
  /// The adapter protocol uses the same keys.
  VariableValue properties = VariableValue::object();
  bool is_work_item = false;  ///< It is completed, whereas an event is triggered.

  std::string get_name() const {
    return properties.contains("name") && properties["name"].is_string() ? properties["name"] : "";
  }
};

/// The interface through which test cases drive an engine. Each call returns when all tokens are waiting.
class ProcessEngine {
 public:
  virtual ~ProcessEngine() = default;

  /// Starts a process instance at a start event, or just before other `start_elements`.
  virtual void start_instance(const Elements& start_elements, const VariableValue& variables) = 0;
  /// Completes the work item, or triggers the event, that `handle` identifies.
  virtual void resume_wait_state(std::uint32_t handle, const VariableValue& variables) = 0;
  /// Throws a BPMN error with `code` from the work item `handle`.
  virtual void throw_bpmn_error(std::uint32_t handle, const std::string& code, const VariableValue& variables) = 0;
  /// Sets `variables` in `element`, which is a process or an element of `instance`. Returns false if it is not active.
  virtual bool set_variables(std::uint32_t instance, const Element& element, const VariableValue& variables,
                             bool is_local) = 0;
  /// Returns the wait states, oldest first.
  virtual std::vector<WaitState> get_wait_states() = 0;

  std::vector<EngineEvent> event_log;
  std::int64_t elapsed_ms = 0;        ///< It is relative to `clock_start_ms`.
  std::set<std::string> stubbed_ids;  ///< A call to or from one of these ids waits like a job.
  Elements terminate_after_elements;  ///< A process is terminated when one of these completes.
};

/// Returns the wait states that receive the message or signal `name`. A message reaches one wait state in each process;
/// a null `key` matches any.
std::vector<WaitState> find_receivers(ProcessEngine& engine, Element::Trigger trigger, const std::string& name,
                                      const VariableValue& key);

}  // namespace cordon::bpmn
