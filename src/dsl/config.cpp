#include "dsl/config.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "dsl/evaluate.hpp"
#include "dsl/expression_resolver.hpp"
#include "dsl/signatures.hpp"
#include "support/text.hpp"
#include "value/types.hpp"

namespace cordon::dsl {
namespace {

using Kind = SyntaxNode::Kind;

/// Returns a key that is equal for clauses with the same meaning.
std::string to_comparison_key(const ActionDeclaration& declaration) {
  std::string key = declaration.is_excluded ? "excluded" : "";
  if (declaration.where_clause) append_key(*declaration.where_clause, key);
  return key;
}
std::string to_comparison_key(const Setting& setting) { return to_text(setting.value); }
std::string to_comparison_key(std::uint64_t count) { return std::to_string(count); }
std::string to_comparison_key(const Expr& domain) {
  std::string key;
  domain.append_key(key);
  return key;
}

template <class T>
bool is_overridden_by(const Clause<T>& clause, const Clause<T>& other) {
  if constexpr (std::is_same_v<T, ActionDeclaration>) {
    if (clause.value.is_from_action_all != other.value.is_from_action_all) return clause.value.is_from_action_all;
  }
  return other.declaring_config->ancestors.contains(clause.declaring_config);
}

/// Adds the clauses of `inherited` to `clauses`. Where neither of two different clauses overrides the other, it records
/// a conflict.
template <class Clauses>
void merge_clauses(Clauses& clauses, const Clauses& inherited) {
  for (const auto& [key, clause] : inherited) {
    const auto [entry, is_new] = clauses.try_emplace(key, clause);
    auto& existing = entry->second;
    if (is_new || existing.declaring_config == clause.declaring_config || is_overridden_by(clause, existing)) continue;
    if (is_overridden_by(existing, clause)) {
      existing = clause;
    } else if (to_comparison_key(existing.value) != to_comparison_key(clause.value)) {
      existing.conflicting_clause = clause.span;
    }
  }
}

template <class Clauses>
void reject_conflicts(const Clauses& clauses, SourceRange location, std::string_view hint) {
  for (const auto& [key, clause] : clauses) {
    if (clause.conflicting_clause.source == nullptr) continue;
    throw Error(location,
                fmt::format("two configs disagree, at {} and {}", clause.span.format_location(),
                            clause.conflicting_clause.format_location()),
                hint);
  }
}

ActionDeclaration read_declaration(const SyntaxNode& node, const ActionTable::Entry& entry, SymbolTable& symbols) {
  ActionDeclaration declaration{.owner = get_owner_name(node), .is_excluded = node.has_token("exclude")};
  if (entry.action.has_receiver) declaration.parameter_names.emplace_back("this");
  for (const SyntaxNode* parameter : node.find_all(Kind::Parameter)) {
    const SyntaxNode* name = parameter->find(Kind::Name);
    if (name != nullptr && std::ranges::contains(declaration.parameter_names, name->get_name())) {
      throw Error(name->span, fmt::format("two parameters are named '{}'", name->get_name()));
    }
    declaration.parameter_names.push_back(
        name == nullptr ? entry.action.parameters[declaration.parameter_names.size()].name : name->get_name());
  }
  const SyntaxNode* where_node = node.find(Kind::Where);
  if (where_node == nullptr) return declaration;
  Scope scope;
  for (std::size_t i = 0; i < declaration.parameter_names.size(); ++i)
    scope.emplace_back(declaration.parameter_names[i], Expr::from_variable(*entry.parameters[i]));
  declaration.where_clause = std::make_shared<StatementList>(resolve_statements(*where_node, symbols, scope));
  for (const GuardedStatement& statement : *declaration.where_clause) {
    if (statement.kind != GuardedStatement::Kind::Assign && statement.kind != GuardedStatement::Kind::Capture) continue;
    throw Error(statement.span, "an action's 'where' only chooses its arguments",
                "put this in a behaviour, as in 'A : {. ... .}'");
  }
  return declaration;
}

}  // namespace

void Config::inherit_from(const Config& parent) {
  ancestors.insert(&parent);
  ancestors.insert(parent.ancestors.begin(), parent.ancestors.end());
  merge_clauses(declarations, parent.declarations);
  merge_clauses(switches, parent.switches);
  merge_clauses(domains, parent.domains);
  merge_clauses(bounds, parent.bounds);
  if (!action_all_owner) action_all_owner = parent.action_all_owner;
}

void Config::read_clauses(const SyntaxNode& node, ActionTable& action_table, SymbolTable& symbols) {
  for (const auto& [key, setting] : read_switches(node).entries) {
    switches.insert_or_assign(key, Clause<Setting>{setting, setting.span, this});
  }
  read_action_clauses(node, action_table, symbols);
  read_type_clauses(node, symbols);
}

void Config::read_action_clauses(const SyntaxNode& node, ActionTable& action_table, SymbolTable& symbols) {
  for (const SyntaxNode* clause : node.find_all(Kind::Action)) {
    const ActionTable::Entry& entry = action_table.declare_action(*clause);
    Clause<ActionDeclaration> new_clause{read_declaration(*clause, entry, symbols), clause->span, this};
    if (const auto previous = declarations.find(entry.action.id);
        previous != declarations.end() && previous->second.declaring_config == this) {
      const bool has_same_owner = previous->second.value.owner == new_clause.value.owner;
      throw Error(clause->find(Kind::DottedName)->span,
                  fmt::format("'{}' is declared twice in this config", entry.action.name),
                  has_same_owner ? "the first is at " + previous->second.span.format_location()
                                 : fmt::format("name each rule's owner in the model, as in \"{}.{}(...)\"",
                                               new_clause.value.owner, entry.action.name));
    }
    declarations.insert_or_assign(entry.action.id, std::move(new_clause));
  }
  for (const SyntaxNode* clause : node.find_all(Kind::AllActions)) {
    action_all_owner = clause->find(Kind::DottedName)->get_name();
    add_all_actions(action_table, *action_all_owner, clause->span);
  }
}

void Config::read_type_clauses(const SyntaxNode& node, SymbolTable& symbols) {
  const Scope empty_scope;
  const ExpressionResolver resolver(symbols, empty_scope);
  for (const SyntaxNode& clause : node.children) {
    if (!clause.is(Kind::Domain) && !clause.is(Kind::Bound)) continue;
    const Type* type = symbols.types.resolve_type(clause[0]);
    if (type == nullptr) {
      throw Error(clause[0].span, fmt::format("no type is named '{}'", clause[0].get_text()),
                  suggest_name(clause[0].get_text(), symbols.types.list_type_names(),
                               "give each parameter its domain with 'where'"));
    }
    if (clause.is(Kind::Domain)) {
      domains.insert_or_assign(get_cord_type_name(*type),
                               Clause<Expr>{resolver.resolve_domain({&clause[1], 1}, type), clause.span, this});
    } else {
      const Value max_count = evaluate_expression(resolver.resolve_pattern(clause[1], symbols.types.find_type("uint")));
      bounds.insert_or_assign(get_cord_type_name(*type),
                              Clause<std::uint64_t>{static_cast<std::uint64_t>(max_count.number), clause.span, this});
    }
  }
}

void Config::add_all_actions(const ActionTable& action_table, const std::string& owner, SourceRange location) {
  for (const ActionTable::Entry& entry : action_table.get_entries()) {
    if (entry.rules.empty() && !entry.is_implied) continue;
    ActionDeclaration declaration{.owner = entry.action.has_ambiguous_name ? entry.action.owner : owner,
                                  .is_from_action_all = true};
    for (const Parameter& parameter : entry.action.parameters) declaration.parameter_names.push_back(parameter.name);
    const auto [existing, is_new] =
        declarations.try_emplace(entry.action.id, Clause<ActionDeclaration>{declaration, location, this});
    // An `action all` that is written in this config overrides an inherited one, but never an explicit declaration.
    const bool is_inherited_from_action_all =
        !is_new && existing->second.value.is_from_action_all && existing->second.declaring_config != this;
    if (is_inherited_from_action_all && location.source != nullptr) existing->second = {declaration, location, this};
    ActionDeclaration& first = existing->second.value;
    if (is_new || !first.is_from_action_all || first.owner == declaration.owner || location.source == nullptr) continue;
    // The model may say which of several owners has the action.
    if (get_unqualified_name(entry.action.owner) == get_unqualified_name(declaration.owner))
      first = std::move(declaration);
    else if (get_unqualified_name(entry.action.owner) != get_unqualified_name(first.owner))
      first.other_owners.push_back(declaration.owner);
  }
}

IdSet Config::get_actions() const {
  IdSet ids;
  for (const auto& [id, clause] : declarations) {
    if (!clause.value.is_excluded) ids.add(id);
  }
  return ids;
}

Settings Config::get_settings() const {
  Settings values;
  for (const auto& [key, clause] : switches) values.entries.emplace(key, clause.value);
  return values;
}

void Config::reject_switch_conflicts() const {
  reject_conflicts(switches, span, "set the switch here to resolve the conflict");
}

void Config::reject_domain_conflicts(SourceRange location, std::string_view hint) const {
  reject_conflicts(declarations, location, hint);
  reject_conflicts(domains, location, hint);
  reject_conflicts(bounds, location, hint);
}

}  // namespace cordon::dsl
