#pragma once

#include "bpmn/engine/process_engine.hpp"
#include "value/json.hpp"

namespace cordon::bpmn {

/// Is thrown when the process does not do what the test case expects. `what()` is the complete message.
struct AssertionFailure : std::runtime_error {
  AssertionFailure(std::string expected_text, std::string actual_text, const std::string& details = {})
      : std::runtime_error("expected " + expected_text + ", " + actual_text + details),
        expected(std::move(expected_text)),
        actual(std::move(actual_text)) {}

  std::string expected;
  std::string actual;
};

/// The events and variables of an engine during one test case.
class ExecutionHistory {
 public:
  struct Variable {
    VariableValue value;
    std::string origin;  ///< An example is "step 2, from the case".
  };

  explicit ExecutionHistory(const Diagram& source_diagram) : diagram(source_diagram) {}

  /// Records `event`, and returns descriptions of the variables that it wrote or read. `origin` is the source of the
  /// values that no mapping produced.
  std::vector<std::string> add_event(const EngineEvent& event, std::size_t step, const std::string& origin);

  /// Returns the first event of the first instance of the selected process. Throws AssertionFailure if there is none.
  const EngineEvent& get_instance_event(const Json& selector) const;
  /// Returns the elements of `process`, or of all processes if it is null, that match `selector`.
  Elements select_elements(const Json& selector, const Element* process) const;
  /// An `instance_id` of 0 matches every instance.
  std::size_t count_events(EngineEvent::Kind kind, const Elements& elements, std::uint32_t instance_id,
                           bool should_count_bodies = true) const;
  std::size_t count_active(const Elements& elements, std::uint32_t instance_id, bool should_count_bodies = true) const;
  /// Returns the variable `name` of `element` or of an enclosing scope, or null if none of them ever had it.
  const Variable* find_variable(std::uint32_t instance_id, const Element& element, const std::string& name) const;

  /// Returns a failure that names the last decision that led away from `expected_elements`, or else the current state.
  AssertionFailure explain_missing(const Elements& expected_elements, const std::string& expectation) const;
  /// Returns a failure that names the last decision that led to `element`.
  AssertionFailure explain_unexpected(const Element& element) const;
  /// Returns a clause such as "the process waits at 'Pay' (pay)".
  std::string describe_current_state() const;

  const Diagram& diagram;
  std::vector<EngineEvent> events;  ///< Writes are omitted. The `text` of a decided FlowTaken lists the variables read.

 private:
  std::string describe_condition_inputs(const EngineEvent& event) const;
  AssertionFailure explain_decision(std::size_t decision_index, const std::string& expected) const;

  std::map<std::tuple<std::uint32_t, const Element*, std::string>, Variable> variables_;
};

/// Returns whether `element` matches an element, job or user task `selector`. The job type is ignored.
bool matches_selector(const Json& selector, const Element& element);

}  // namespace cordon::bpmn
