#include "dsl/action_table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "dsl/signatures.hpp"
#include "support/text.hpp"

namespace cordon::dsl {
namespace {

using Kind = SyntaxNode::Kind;

constexpr std::size_t max_model_count = 64;
constexpr std::size_t max_action_count = 10'000;

}  // namespace

ActionTable::ActionTable(SymbolTable& symbols) : symbols_(symbols) {
  if (symbols.models.size() > max_model_count)
    throw Error(fmt::format("a project may have at most {} models", max_model_count));
  // A rule that delegates its result adopts the action of another model, so the other rules are added first.
  for (const bool delegates_result : {false, true}) {
    for (std::size_t model = 0; model < symbols.models.size(); ++model) {
      const std::span rules = symbols.models[model]->get_description().rules;
      for (std::uint32_t rule = 0; rule < rules.size(); ++rule) {
        if (rules[rule].delegates_result == delegates_result) add_rule(model, rule);
      }
    }
  }
}

std::size_t ActionTable::add_model(std::shared_ptr<const Model> model, SourceRange location) {
  const std::size_t index = symbols_.models.size();
  if (index == max_model_count)
    throw Error(location,
                fmt::format("a project may have at most {} models, counting each set of threads that Features picks",
                            max_model_count));
  symbols_.models.push_back(std::move(model));
  for (std::uint32_t rule = 0; rule < symbols_.models.back()->get_description().rules.size(); ++rule)
    add_rule(index, rule);
  return index;
}

ActionTable::Entry& ActionTable::add_action(Action action) {
  if (entries_.size() == max_action_count)
    throw Error(action.location, fmt::format("a script may have at most {} actions", max_action_count));
  action.id = static_cast<std::uint32_t>(entries_.size());
  Entry& entry = entries_.emplace_back(std::move(action));
  for (const Parameter& parameter : entry.action.parameters) {
    entry.parameters.push_back(&symbols_.create_variable(parameter.name, parameter.type, entry.action.location));
  }
  for (Entry* other : find_mutable_entries(entry.action.name)) {
    Action& same_name_action = other->action;
    if (!same_name_action.owner.empty() && !entry.action.owner.empty() &&
        get_unqualified_name(same_name_action.owner) != get_unqualified_name(entry.action.owner)) {
      same_name_action.has_ambiguous_name = true;
      entry.action.has_ambiguous_name = true;
    } else {
      same_name_action.is_overloaded = true;
      entry.action.is_overloaded = true;
    }
  }
  entries_by_name_.emplace(entry.action.name, &entry);
  return entry;
}

void ActionTable::add_rule(std::size_t model_index, std::uint32_t rule_index) {
  const ModelDescription::Rule& rule = symbols_.models[model_index]->get_description().rules[rule_index];
  Action action = make_action(rule);
  for (Entry* other : find_mutable_entries(action.name)) {
    Entry& existing = *other;
    if (rule.delegates_result && have_same_input_types(existing.action, action)) {
      existing.rules.push_back({model_index, rule_index});
      return;
    }
    if (existing.action.owner != action.owner || !have_same_parameter_types(existing.action, action)) continue;
    if (!have_same_signature(existing.action, action)) {
      const auto get_model_name = [&](std::size_t index) { return symbols_.models[index]->get_description().name; };
      throw Error(fmt::format("two rules disagree about one action: '{}' of {} and '{}' of {}",
                              existing.action.format_declaration(), get_model_name(existing.rules.front().model_index),
                              action.format_declaration(), get_model_name(model_index)),
                  "give them the same C++ types and make both events or neither, or give the actions or the types "
                  "different unqualified names");
    }
    existing.rules.push_back({model_index, rule_index});
    return;
  }
  add_action(std::move(action)).rules.push_back({model_index, rule_index});
}

Action ActionTable::read_action(const SyntaxNode& declaration) {
  const SyntaxNode& dotted_name = *declaration.find(Kind::DottedName);
  const SyntaxNode* result = declaration.find(Kind::TypeName);
  Action action{.name = dotted_name.children.back().get_name(),
                .owner = get_owner_name(declaration),
                .location = dotted_name.span};
  action.is_constructor = result == nullptr;
  action.has_result = action.is_constructor || result->get_text() != "void";
  action.result_type =
      action.is_constructor ? symbols_.types.declare_handle(action.name) : symbols_.types.resolve_type(*result);
  const Type* receiver_type =
      action.owner.empty() || declaration.has_token("static") ? nullptr : symbols_.types.find_type(action.owner);
  action.has_receiver = receiver_type != nullptr && receiver_type->kind == Type::Kind::Handle && !action.is_constructor;
  if (action.has_receiver) action.parameters.push_back({"this", receiver_type});
  for (const SyntaxNode* parameter : declaration.find_all(Kind::Parameter)) {
    const SyntaxNode* name = parameter->find(Kind::Name);
    action.parameters.push_back(
        {name == nullptr ? fmt::format("arg{}", action.parameters.size() + 1) : name->get_name(),
         symbols_.types.resolve_type(*parameter->find(Kind::TypeName)), get_direction(*parameter)});
  }
  return action;
}

void ActionTable::register_declarations(const SyntaxNode& config) {
  for (const SyntaxNode* declaration : config.find_all(Kind::Action)) {
    declarations_by_name_[declaration->find(Kind::DottedName)->children.back().get_name()].push_back(declaration);
    configs_by_declaration_[declaration] = &config;
  }
}

std::vector<const SyntaxNode*> ActionTable::find_other_declarations(const Action& action,
                                                                    const SyntaxNode& declaration) const {
  std::vector<const SyntaxNode*> others = declarations_by_name_.at(action.name);
  std::erase_if(others, [&](const SyntaxNode* other) {
    const bool is_same_action =
        get_unqualified_name(get_owner_name(*other)) == get_unqualified_name(get_owner_name(declaration)) &&
        has_parameter_types(declaration, action);
    return is_same_action || find_signature_mismatch(*other, action);
  });
  return others;
}

ActionTable::Entry* ActionTable::find_declared_entry(const SyntaxNode& declaration) {
  const std::string owner = get_unqualified_name(get_owner_name(declaration));
  const Action* mismatched_action = nullptr;
  const Action* distant_overload = nullptr;
  for (Entry* entry : find_mutable_entries(declaration.find(Kind::DottedName)->children.back().get_name())) {
    const bool must_match_owner = entry->rules.empty() || entry->action.has_ambiguous_name;
    if (must_match_owner && get_unqualified_name(entry->action.owner) != owner) continue;
    if (entry->rules.empty()) {
      if (parameter_signatures_[entry] == format_parameter_types(declaration)) return entry;
      continue;
    }
    if (!find_signature_mismatch(declaration, entry->action)) return entry;
    const std::vector<const SyntaxNode*> others = find_other_declarations(entry->action, declaration);
    if (others.empty() && mismatched_action == nullptr) mismatched_action = &entry->action;
    const auto get_config = [&](const SyntaxNode* node) { return configs_by_declaration_.at(node); };
    if (!std::ranges::contains(others, get_config(&declaration), get_config)) distant_overload = &entry->action;
  }
  if (mismatched_action == nullptr) {
    if (distant_overload != nullptr) {
      symbols_.warnings.add(declaration.find(Kind::DottedName)->span,
                            fmt::format("no rule has these parameters, so this is an overload of '{}' with no rule",
                                        distant_overload->format_declaration()),
                            "declare both in one config if that is meant");
    }
    return nullptr;
  }
  Action expected = *mismatched_action;
  expected.owner = get_owner_name(declaration);
  const SignatureMismatch mismatch = find_signature_mismatch(declaration, expected).value_or(SignatureMismatch());
  throw Error(mismatch.location, mismatch.message, fmt::format("declare it as '{}'", expected.format_declaration()));
}

const ActionTable::Entry& ActionTable::declare_action(const SyntaxNode& declaration) {
  Entry* matching_entry = find_declared_entry(declaration);
  if (matching_entry == nullptr) {
    matching_entry = &add_action(read_action(declaration));
    parameter_signatures_[matching_entry] = format_parameter_types(declaration);
  } else if (!matching_entry->is_declared) {
    apply_declaration(matching_entry->action, declaration);
  }
  matching_entry->is_declared = true;
  matching_entry->action.is_event = matching_entry->action.is_event || declaration.has_token("event");
  if (matching_entry->action.is_event && matching_entry->action.has_result) {
    throw Error(declaration.span, "an event has no result", "make it void, and pass the value as a parameter");
  }
  return *matching_entry;
}

void ActionTable::resolve_rule_constraints() {
  for (Entry& entry : entries_) {
    for (RuleReference& rule : entry.rules) rule.constraints = resolve_constraints(entry, rule);
  }
}

StatementList ActionTable::resolve_constraints(const Entry& entry, const RuleReference& rule) {
  const ModelDescription& model = symbols_.models[rule.model_index]->get_description();
  const ModelDescription::Rule& description = model.rules[rule.rule_index];
  if (*description.constraints == '\0') return {};
  const Source& source = constraint_sources_.emplace_back(
      fmt::format("<rule {} of {}>", description.signature, model.name), description.constraints);
  const Action action = make_action(description);
  Scope scope;
  for (const auto& [parameter, variable] : std::views::zip(action.parameters, entry.parameters))
    scope.emplace_back(parameter.name, Expr::from_variable(*variable));
  symbols_.enclosing_model = rule.model_index;
  StatementList statements = resolve_statements(parse_statements(source), symbols_, scope);
  symbols_.enclosing_model.reset();
  for (const GuardedStatement& statement : statements) {
    if (statement.kind == GuardedStatement::Kind::Assign || statement.kind == GuardedStatement::Kind::Capture)
      throw Error(statement.span, "a rule's 'where' only chooses its arguments", "do this in the rule's body");
    for (std::size_t i = 0; i < action.parameters.size(); ++i) {
      if (entry.action.parameters[i].is_input() ||
          !std::ranges::contains(statement.collect_variables(), entry.parameters[i]))
        continue;
      throw Error(statement.span, fmt::format("'{}' is an output, which the rule sets", action.parameters[i].name),
                  "name only inputs in a rule's 'where'");
    }
  }
  return statements;
}

void ActionTable::mark_as_event(const SyntaxNode& invocation) {
  const SyntaxNode* method = invocation.find(Kind::Method);
  const SyntaxNode& name = method != nullptr ? (*method)[0] : invocation.find(Kind::DottedName)->children.back();
  const std::vector<Entry*> entries = find_mutable_entries(name.get_name());
  if (std::ranges::any_of(entries, [](const Entry* entry) { return entry->action.is_event; })) return;
  for (Entry* entry : entries)
    entry->action.is_event = !entry->is_declared && !entry->action.has_result && !entry->action.is_internal;
}

void ActionTable::add_implied_action(const SyntaxNode& invocation) {
  const SyntaxNode& dotted_name = *invocation.find(Kind::DottedName);
  const std::string name = dotted_name.children.back().get_name();
  const auto existing = entries_by_name_.find(name);
  Entry& entry =
      existing == entries_by_name_.end() ? add_action({.name = name, .location = dotted_name.span}) : *existing->second;
  entry.is_implied = true;
  if (entry.is_declared) return;
  Action& action = entry.action;
  action.is_event = action.is_event || invocation.has_token("event");
  action.has_result = action.has_result || invocation.find(Kind::Result) != nullptr;
  const SyntaxNode* arguments = invocation.find(Kind::Arguments);
  for (std::size_t i = 0; arguments != nullptr && i < arguments->children.size(); ++i) {
    if (i == action.parameters.size()) {
      action.parameters.push_back({fmt::format("arg{}", i + 1)});
      entry.parameters.push_back(&symbols_.create_variable(action.parameters.back().name, nullptr, dotted_name.span));
    }
    if ((*arguments)[i].is(Kind::DirectedArgument)) action.parameters[i].direction = get_direction((*arguments)[i]);
  }
}

std::vector<ActionTable::Entry*> ActionTable::find_mutable_entries(const std::string& name) const {
  const auto [first, last] = entries_by_name_.equal_range(name);
  return std::ranges::subrange(first, last) | std::views::values | std::ranges::to<std::vector>();
}

std::vector<const ActionTable::Entry*> ActionTable::find_by_name(const std::string& name) const {
  return {std::from_range, find_mutable_entries(name)};
}

}  // namespace cordon::dsl
