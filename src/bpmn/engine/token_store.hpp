#pragma once

#include <memory>

#include "bpmn/engine/process_engine.hpp"
#include "support/assert.hpp"

namespace cordon::bpmn {

/// Ids start at 1, and 0 is the parent of a root process instance.
using TokenId = std::uint32_t;

/// The engine's own state of a token is stored among its variables, so that a marking includes it. These names start
/// with '$', which hides them from the event log and from called processes.
namespace internal_variable {

inline constexpr const char* correlation_key = "$key";
inline constexpr const char* timer_delay_ms = "$after";
inline constexpr const char* timer_repetitions_left = "$left";
inline constexpr const char* timer_unsupported_reason = "$refused";
inline constexpr const char* has_caught_event = "$caught";
inline constexpr const char* instance_items = "$items";
inline constexpr const char* started_instance_count = "$begun";
inline constexpr const char* instance_index = "$index";

}  // namespace internal_variable

/// An active element instance. Tokens form a tree, and each is a scope for variables.
struct Token {
  enum class Role : std::uint8_t {
    Active,             ///< It is on a node, or on a flow into a join.
    MultiInstanceBody,  ///< It is the parent of the instances of a multi-instance activity.
    Subscribed,         ///< It is an event subscription, or an element that an ad-hoc sub-process may activate.
    Compensable,        ///< It is the compensation boundary event of a completed activity.
    Blocked,
  };

  bool is(Role other) const { return role == other; }
  /// Returns whether the parent scope cannot complete while this token exists.
  bool keeps_scope_active() const { return role != Role::Subscribed && role != Role::Compensable; }
  /// Returns the local variable `name`, or null.
  const VariableValue* find_variable(const std::string& name) const;

  const Element* element = nullptr;
  Role role = Role::Active;
  TokenId id = 0;
  TokenId parent_id = 0;
  TokenId instance_id = 0;  ///< This is the token of the process instance.
  /// This is a JSON object, or null. The engine also stores its `internal_variable`s here.
  std::shared_ptr<const VariableValue> variables = {};
};

/// The tokens of an engine, and their variables. Adding or removing a token invalidates references to all tokens.
class TokenStore : public ProcessEngine {
 public:
  /// They are sorted by id.
  std::vector<Token> tokens;
  TokenId last_id = 0;
  bool should_log_writes = true;

  void set_local_variable(TokenId id, const std::string& name, VariableValue value, const Element* cause = nullptr);

 protected:
  Token* find_token(TokenId id);
  /// The token `id` must exist.
  Token& get_token(TokenId id) {
    Token* const token = find_token(id);
    CORDON_ASSERT(token != nullptr);
    return *token;
  }
  TokenId add_token(const Element& element, Token::Role role, TokenId parent);
  void remove_token(TokenId id) { tokens.erase(tokens.begin() + (&get_token(id) - tokens.data())); }
  std::vector<TokenId> get_child_ids(TokenId id) const;
  /// Returns whether no child keeps `scope` active.
  bool is_idle(TokenId scope) const;
  void log_event(EngineEvent::Kind kind, const Token& token, std::string text = {});

  /// Writes each variable to the nearest scope that already has its name, or else to the process instance.
  void propagate_variables(TokenId token_id, const VariableValue& variables, const Element* cause = nullptr);
  const VariableValue* look_up_variable(TokenId token_id, const std::string& name);
  VariableValue collect_visible_variables(TokenId id);
  /// Evaluates `expression` with the variables of the scope, which `extra_variables` shadow. It throws as
  /// `evaluate_expression` does, and quotes the expression in the message.
  VariableValue evaluate_in_scope(const ParsedExpression& expression, TokenId scope_id,
                                  const VariableValue& extra_variables = {});
  /// Is like `evaluate_in_scope`, but returns an unknown value instead of throwing.
  VariableValue evaluate_or_unknown(const ParsedExpression& expression, TokenId scope_id,
                                    const VariableValue& extra_variables = {});
  /// Is like `evaluate_in_scope`, but also throws IncidentError if the value is not a boolean.
  bool evaluate_condition(const ParsedExpression& condition, TokenId scope_id,
                          const VariableValue& extra_variables = {});
  /// Returns the variables that `mappings` produce. With `should_merge`, a nested target keeps the other members of its
  /// variable.
  VariableValue apply_mappings(const std::vector<VariableMapping>& mappings, TokenId scope_id, bool should_merge);
};

}  // namespace cordon::bpmn
