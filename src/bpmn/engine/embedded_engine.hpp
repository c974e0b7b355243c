#pragma once

#include "bpmn/engine/token_store.hpp"

namespace cordon::bpmn {

/// Cordon's own process engine. It is the only definition of a diagram's semantics: both the search and the test cases
/// run on it.
///
/// It processes a queue of operations on tokens. Control flow is in embedded_engine.cpp, events are in
/// embedded_engine_events.cpp, and multi-instance and ad-hoc activities are in embedded_engine_multi_instance.cpp.
class EmbeddedEngine final : public TokenStore {
 public:
  explicit EmbeddedEngine(const Diagram& diagram) : diagram_(diagram) {}

  void start_instance(const Elements& start_elements, const VariableValue& variables) override;
  void resume_wait_state(TokenId handle, const VariableValue& variables) override;
  void throw_bpmn_error(TokenId handle, const std::string& code, const VariableValue& variables) override;
  bool set_variables(TokenId instance, const Element& element, const VariableValue& variables, bool is_local) override;
  std::vector<WaitState> get_wait_states() override;

  /// Returns whether `token` waits for the tester to complete a work item.
  bool is_awaiting_work(const Token& token) const;
  bool is_awaiting_event(const Token& token) const;

 private:
  enum class OperationKind : std::uint8_t { Arrive, Begin, Complete, TryCompleteScope };
  struct Operation {
    OperationKind kind;
    TokenId token;
  };

  void run_operations();
  /// Calls `operation`, and blocks the token `id` if that throws IncidentError or UnsupportedError.
  template <class Code>
  void run_or_block_token(TokenId id, const Code& operation) {
    try {
      operation();
    } catch (const IncidentError& incident) {
      block_token(id, EngineEvent::Kind::Incident, incident.what());
    } catch (const UnsupportedError& error) {
      block_token(id, EngineEvent::Kind::Unsupported, error.what());
    }
  }
  void block_token(TokenId id, EngineEvent::Kind kind, std::string reason);
  TokenId activate_element(const Element& element, TokenId scope, bool is_instance = false);
  /// Returns the token of `scope` in `instance`, activating the scope and its ancestors if necessary.
  TokenId enter_scope(const Element& scope, TokenId instance);
  /// Applies the input mappings and subscribes the attached events. With `has_start_event`, the event sub-processes are
  /// subscribed later, when the start event has provided its variables.
  void prepare_token(TokenId id, bool has_start_event);
  void begin_element(TokenId id);
  void validate_assignment(TokenId id);
  void start_called_process(TokenId id);
  /// Stores the `variables` that accompany a job's result or an event.
  void receive_variables(TokenId id, const VariableValue& variables, const Element* cause = nullptr);
  void complete_element(TokenId id);
  bool choose_flows(TokenId id);
  void arrive_at_target(TokenId id);
  bool try_join(const Element& gateway, TokenId scope);
  bool try_inclusive_joins();
  void try_complete_scope(TokenId scope);
  void terminate_token(TokenId id);
  void terminate_children(TokenId id);

  void subscribe_attached_events(TokenId id, bool is_for_subprocesses);
  void subscribe_event(TokenId id);
  void set_timer(TokenId id);
  void trigger_event(TokenId id, const VariableValue& variables);
  /// Delivers an event without variables to a subscription or a waiting catch event.
  void deliver_event(TokenId id);
  void throw_event(TokenId id);
  /// Triggers the nearest event that catches `code`, and returns false if there is none.
  bool propagate_throw(TokenId from, Element::Trigger kind, const std::string& code, const VariableValue& variables);
  void start_compensation(TokenId id);
  void register_compensable(const Token& completed);
  bool try_conditional_events();

  void begin_multi_instance_body(TokenId body);
  void start_next_instance(TokenId body);
  void complete_instance(TokenId id);
  void begin_ad_hoc(TokenId id);
  void try_complete_ad_hoc(TokenId id);

  const Diagram& diagram_;
  std::vector<Operation> operations_;
  Elements chosen_flows_;
  /// This maps an inclusive join and a node to the elements reachable from the node without passing the join.
  std::map<std::pair<const Element*, const Element*>, std::vector<bool>> reachability_cache_;
};

}  // namespace cordon::bpmn
