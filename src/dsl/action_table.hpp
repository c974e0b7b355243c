#pragma once

#include "dsl/statements.hpp"
#include "support/error.hpp"
#include "support/id_set.hpp"

namespace cordon::dsl {

/// Holds the actions of a script, which come from its models' rules and from its declarations.
class ActionTable {
 public:
  struct RuleReference {
    std::size_t model_index;
    std::uint32_t rule_index;
    StatementList constraints = {};  ///< These are the rule's own statements, over the parameters of its Entry.
  };
  struct Entry {
    Action action;
    std::vector<RuleReference> rules = {};
    Variables parameters = {};  ///< These variables stand for the parameters in `where` clauses.
    bool is_declared = false;
    bool is_implied = false;  ///< The action has no rule, and a behaviour under `action all` invokes it.
  };

  explicit ActionTable(SymbolTable& symbols);

  /// Records the Action nodes of the Config node `config`. It must precede any `declare_action`, which accepts an
  /// overload with no rule only if the rules of that name have declarations of their own.
  void register_declarations(const SyntaxNode& config);
  /// Resolves the `constraints` of all rules, once the declarations have settled which parameters are inputs.
  void resolve_rule_constraints();
  /// Makes the undeclared actions that the Invocation node `invocation` names events, if they can be.
  void mark_as_event(const SyntaxNode& invocation);
  /// Returns the entry for the Action node `declaration`, and adds one if it is new. Throws an Error if the declaration
  /// disagrees with a rule.
  const Entry& declare_action(const SyntaxNode& declaration);
  /// Adds a model that consists of some b-threads of another, and returns its index.
  std::size_t add_model(std::shared_ptr<const Model> model, SourceRange location);
  /// Adds an action with no rule for the Invocation node `invocation`, which occurs under `action all`.
  void add_implied_action(const SyntaxNode& invocation);

  const Entry& operator[](std::uint32_t id) const { return entries_[id]; }
  const std::deque<Entry>& get_entries() const { return entries_; }
  std::vector<const Entry*> find_by_name(const std::string& name) const;

 private:
  Entry& add_action(Action action);
  void add_rule(std::size_t model_index, std::uint32_t rule_index);
  Action read_action(const SyntaxNode& declaration);
  std::vector<Entry*> find_mutable_entries(const std::string& name) const;
  /// Returns the entry that `declaration` refers to, or null if it declares a new action. Throws an Error if a rule has
  /// that name but another signature, unless `declaration` is an overload of it.
  Entry* find_declared_entry(const SyntaxNode& declaration);
  /// Returns the registered declarations that agree with the rule `action`, and whose parameter types are not those of
  /// `declaration`.
  std::vector<const SyntaxNode*> find_other_declarations(const Action& action, const SyntaxNode& declaration) const;
  StatementList resolve_constraints(const Entry& entry, const RuleReference& rule);

  SymbolTable& symbols_;
  std::deque<Entry> entries_;
  std::map<std::string, std::vector<const SyntaxNode*>> declarations_by_name_;
  std::map<const SyntaxNode*, const SyntaxNode*> configs_by_declaration_;
  std::deque<Source> constraint_sources_;
  std::multimap<std::string, Entry*> entries_by_name_;
  /// It has the parameter types, as written, of each action that no rule serves.
  std::map<const Entry*, std::string> parameter_signatures_;
};

}  // namespace cordon::dsl
