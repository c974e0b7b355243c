#pragma once

#include <set>

#include "dsl/action_table.hpp"
#include "dsl/settings.hpp"
#include "dsl/statements.hpp"

namespace cordon::dsl {

struct Config;

/// A config's definition of one action, switch, domain or bound.
template <class T>
struct Clause {
  T value;
  SourceRange span;
  const Config* declaring_config;
  SourceRange conflicting_clause = {};  ///< It is the range of another parent's clause, if that disagrees.
};

struct ActionDeclaration {
  std::string owner = {};
  std::vector<std::string> parameter_names = {};  ///< They may differ from the names in the model.
  std::shared_ptr<const StatementList> where_clause = {};
  bool is_excluded = false;
  bool is_from_action_all = false;
  std::vector<std::string> other_owners = {};  ///< Later `action all` clauses of the same config name these.
};

/// A config, merged with everything that it inherits.
struct Config {
  std::string name = {};
  SourceRange span = {};
  std::set<const Config*> ancestors = {};
  std::map<std::uint32_t, Clause<ActionDeclaration>> declarations = {};  ///< The key is the action's id.
  std::map<std::string, Clause<Setting>> switches = {};
  std::map<std::string, Clause<Expr>> domains = {};  ///< The key is the type's name in Cord.
  std::map<std::string, Clause<std::uint64_t>> bounds = {};
  std::optional<std::string> action_all_owner = {};  ///< It is set if the config has or inherits `action all`.

  void inherit_from(const Config& parent);
  /// Adds the clauses of a Config node, or the switches of a Machine node.
  void read_clauses(const SyntaxNode& node, ActionTable& action_table, SymbolTable& symbols);
  /// Declares every action that has a rule or is implied, unless the config already declares it. `location` is the
  /// range of the `action all` clause, and has no source when the clause is only applied again.
  void add_all_actions(const ActionTable& action_table, const std::string& owner, SourceRange location);

  /// Returns the ids of the actions that are declared and not excluded.
  IdSet get_actions() const;
  Settings get_settings() const;
  /// Throws an Error if two parents disagree on a switch.
  void reject_switch_conflicts() const;
  /// Throws an Error at `location` if two parents disagree on a declaration, a domain or a bound.
  void reject_domain_conflicts(SourceRange location, std::string_view hint) const;

 private:
  void read_action_clauses(const SyntaxNode& node, ActionTable& action_table, SymbolTable& symbols);
  void read_type_clauses(const SyntaxNode& node, SymbolTable& symbols);
};

}  // namespace cordon::dsl
