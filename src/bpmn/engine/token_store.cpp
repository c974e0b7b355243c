#include "bpmn/engine/token_store.hpp"

#include <fmt/format.h>

#include "bpmn/expression/iso8601.hpp"
#include "support/text.hpp"

namespace cordon::bpmn {
namespace {

std::string quote_expression(const ParsedExpression& expression) {
  return '\'' + truncate_text(escape_unprintable(expression.text), 80) + '\'';
}

}  // namespace

const VariableValue* Token::find_variable(const std::string& name) const {
  if (!variables) return nullptr;
  const auto found = variables->find(name);
  return found == variables->end() ? nullptr : &*found;
}

Token* TokenStore::find_token(TokenId id) {
  const auto found = std::ranges::lower_bound(tokens, id, {}, &Token::id);
  return found != tokens.end() && found->id == id ? &*found : nullptr;
}

TokenId TokenStore::add_token(const Element& element, Token::Role role, TokenId parent) {
  const TokenId id = ++last_id;
  tokens.push_back(
      {&element, role, id, parent, element.is(Element::Type::Process) ? id : get_token(parent).instance_id});
  return id;
}

std::vector<TokenId> TokenStore::get_child_ids(TokenId id) const {
  std::vector<TokenId> found;
  for (const Token& token : tokens) {
    if (token.parent_id == id) found.push_back(token.id);
  }
  return found;
}

bool TokenStore::is_idle(TokenId scope) const {
  return std::ranges::none_of(
      tokens, [&](const Token& token) { return token.parent_id == scope && token.keeps_scope_active(); });
}

void TokenStore::log_event(EngineEvent::Kind kind, const Token& token, std::string text) {
  event_log.push_back({kind, token.element, token.instance_id, token.parent_id,
                       token.is(Token::Role::MultiInstanceBody), std::move(text)});
}

void TokenStore::set_local_variable(TokenId id, const std::string& name, VariableValue value, const Element* cause) {
  Token& token = get_token(id);
  if (should_log_writes && !name.starts_with('$'))
    event_log.push_back({EngineEvent::Kind::VariableWritten, token.element, token.instance_id, token.parent_id, false,
                         name, value, cause});
  // The variables are copied on write, since copies of the token may share them.
  auto owned_variables = token.variables.use_count() == 1
                             ? std::const_pointer_cast<VariableValue>(token.variables)
                             : std::make_shared<VariableValue>(token.variables ? *token.variables : VariableValue());
  (*owned_variables)[name] = std::move(value);
  token.variables = std::move(owned_variables);
}

void TokenStore::propagate_variables(TokenId token_id, const VariableValue& variables, const Element* cause) {
  if (variables.empty()) return;
  for (const auto& [name, value] : variables.items()) {
    const Token* owner = &get_token(token_id);
    while (owner->id != owner->instance_id && owner->find_variable(name) == nullptr)
      owner = &get_token(owner->parent_id);
    set_local_variable(owner->id, name, value, cause);
  }
}

const VariableValue* TokenStore::look_up_variable(TokenId token_id, const std::string& name) {
  const Token& token = get_token(token_id);
  const VariableValue* const local_value = token.find_variable(name);
  return local_value != nullptr || token.id == token.instance_id ? local_value
                                                                 : look_up_variable(token.parent_id, name);
}

VariableValue TokenStore::collect_visible_variables(TokenId id) {
  const Token& token = get_token(id);
  VariableValue result = id == token.instance_id ? VariableValue::object() : collect_visible_variables(token.parent_id);
  if (!token.variables) return result;
  for (const auto& [name, value] : token.variables->items()) {
    if (!name.starts_with('$')) result[name] = value;
  }
  return result;
}

VariableValue TokenStore::evaluate_in_scope(const ParsedExpression& expression, TokenId scope_id,
                                            const VariableValue& extra_variables) {
  const auto find_variable = [&](const std::string& name) {
    return extra_variables.contains(name) ? &extra_variables[name] : look_up_variable(scope_id, name);
  };
  try {
    return normalize_value(evaluate_expression(expression.tree, {find_variable, clock_start_ms + elapsed_ms}));
  } catch (const UnsupportedError& error) {
    throw UnsupportedError(
        fmt::format("Cordon cannot evaluate {}: {}", quote_expression(expression), truncate_text(error.what(), 400)));
  } catch (const IncidentError& error) {
    throw IncidentError(fmt::format("{} fails: {}", quote_expression(expression), error.what()));
  }
}

VariableValue TokenStore::evaluate_or_unknown(const ParsedExpression& expression, TokenId scope_id,
                                              const VariableValue& extra_variables) {
  try {
    return evaluate_in_scope(expression, scope_id, extra_variables);
  } catch (const std::runtime_error& error) {
    return make_unknown_value(fmt::format("at {}, {}", get_token(scope_id).element->id, error.what()));
  }
}

bool TokenStore::evaluate_condition(const ParsedExpression& condition, TokenId scope_id,
                                    const VariableValue& extra_variables) {
  const VariableValue value = evaluate_in_scope(condition, scope_id, extra_variables);
  if (value.is_boolean()) return value;
  throw IncidentError(
      fmt::format("{} gives {}, and not true or false", quote_expression(condition),
                  truncate_text(value.dump(-1, ' ', false, VariableValue::error_handler_t::replace), 80)));
}

VariableValue TokenStore::apply_mappings(const std::vector<VariableMapping>& mappings, TokenId scope_id,
                                         bool should_merge) {
  VariableValue result;
  for (const auto& [target, source] : mappings) {
    VariableValue value = evaluate_or_unknown(source, scope_id, result);
    const VariableValue* const old_value = should_merge && target.size() > 1 && !result.contains(target[0])
                                               ? look_up_variable(scope_id, target[0])
                                               : nullptr;
    if (old_value != nullptr) result[target[0]] = *old_value;
    set_value_at_path(result, target, std::move(value));
  }
  return result;
}

}  // namespace cordon::bpmn
