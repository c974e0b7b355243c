// This part of BehaviourResolver resolves invocations of actions and machines.

#include <fmt/format.h>

#include <algorithm>

#include "dsl/behaviour_resolver.hpp"
#include "dsl/expression_resolver.hpp"
#include "support/text.hpp"

namespace cordon::dsl {
namespace {

using Kind = SyntaxNode::Kind;

/// Splits an invocation of the form `Owner.Name(...)`, `x.Name(...)` or `File(1).Name(...)`.
struct InvocationSyntax {
  explicit InvocationSyntax(const SyntaxNode& invocation) {
    const SyntaxNode& dotted_name = *invocation.find(Kind::DottedName);
    const SyntaxNode* method = invocation.find(Kind::Method);
    const SyntaxNode* argument_list = (method == nullptr ? invocation : *method).find(Kind::Arguments);
    name = method == nullptr ? &dotted_name.children.back() : &(*method)[0];
    if (argument_list != nullptr) arguments = argument_list->children;
    has_argument_list = argument_list != nullptr;
    qualifier.children.assign(dotted_name.children.begin(), dotted_name.children.end() - (method == nullptr ? 1 : 0));
    if (method != nullptr) qualifier.children.push_back(*invocation.find(Kind::Arguments));
    if (!qualifier.children.empty())
      qualifier.span = {dotted_name.span.source, dotted_name.span.begin, qualifier.children.back().span.end};
  }

  const SyntaxNode* name;
  std::span<const SyntaxNode> arguments;
  bool has_argument_list;
  SyntaxNode qualifier{Kind::Chain, {}, {}};  ///< It is the owner or the receiver.
};

/// Returns the argument for each parameter in `names`, or null where there is none. Positional arguments start after
/// the first `skipped_count` parameters.
std::vector<const SyntaxNode*> match_arguments(const InvocationSyntax& call, const std::vector<std::string>& names,
                                               std::size_t skipped_count, const std::string& signature) {
  std::vector<const SyntaxNode*> arguments_by_parameter(names.size());
  std::size_t next_index = skipped_count;
  for (const SyntaxNode& argument : call.arguments) {
    const bool is_named = argument.is(Kind::NamedArgument);
    const std::size_t index =
        is_named ? std::ranges::find(names, argument[0].get_name()) - names.begin() : next_index++;
    if (index >= names.size() && is_named) {
      throw Error(argument[0].span,
                  fmt::format("'{}' has no parameter named '{}'", call.name->get_name(), argument[0].get_name()),
                  suggest_name(argument[0].get_name(), names, "it is " + signature));
    }
    if (index >= names.size()) {
      throw Error(
          argument.span,
          fmt::format("'{}' takes {}", call.name->get_name(), format_count(names.size() - skipped_count, "argument")),
          "it is " + signature);
    }
    if (arguments_by_parameter[index] != nullptr)
      throw Error(argument.span, fmt::format("'{}' already has an argument", names[index]));
    arguments_by_parameter[index] = is_named ? &argument[1] : &argument;
  }
  return arguments_by_parameter;
}

void resolve_argument(InvocationPattern& pattern, std::size_t index, const SyntaxNode& argument,
                      const ExpressionResolver& resolver) {
  const Parameter& parameter = pattern.action->parameters[index];
  const bool is_directed = argument.is(Kind::DirectedArgument);
  if (is_directed && !parameter.is_output()) {
    throw Error(argument[0].span, fmt::format("nothing comes out through '{}'", parameter.name),
                "it is " + pattern.action->format_declaration());
  }
  const SyntaxNode& value = is_directed ? argument[1] : argument;
  Expr& input_slot = pattern.slots[index];
  Expr& output_slot = pattern.slots[pattern.action->get_output_slot(index)];
  if (value.is(Kind::Arrow) && parameter.is_input()) {
    input_slot = resolver.resolve_pattern(value[0], parameter.type);
    output_slot = resolver.resolve_pattern(value[1], parameter.type);
  } else {
    Expr& slot = parameter.is_input() && !argument.has_token("out") ? input_slot : output_slot;
    slot = resolver.resolve_pattern(value, parameter.type);
  }
}

}  // namespace

std::vector<std::string> BehaviourResolver::list_invocable_names(const Config& context) const {
  std::vector<std::string> names;
  for (const std::uint32_t id : context.get_actions().to_vector())
    names.push_back(script_.action_table_[id].action.name);
  for (const MachineDefinition& machine : script_.machines_) names.push_back(machine.name);
  return names;
}

const MachineDefinition& BehaviourResolver::get_machine(const std::string& name, SourceRange location) const {
  const auto found = script_.machines_by_name_.find(name);
  if (found != script_.machines_by_name_.end()) return *found->second;
  throw Error(location, fmt::format("no machine is named '{}'", name), suggest_name(name, list_invocable_names({})));
}

std::vector<const SyntaxNode*> BehaviourResolver::match_machine_arguments(const MachineDefinition& machine,
                                                                          const SyntaxNode* invocation) {
  std::vector<std::string> names;
  for (const SyntaxNode* parameter : machine.node->find_all(Kind::Parameter))
    names.push_back(parameter->children.back().get_name());
  if (invocation == nullptr) return std::vector<const SyntaxNode*>(names.size());
  std::vector<const SyntaxNode*> arguments = match_arguments(InvocationSyntax(*invocation), names, 0,
                                                             fmt::format("{}({})", machine.name, join_strings(names)));
  for (const SyntaxNode*& argument : arguments) {
    if (argument != nullptr && argument->is(Kind::DirectedArgument)) argument = &(*argument)[1];
  }
  if (const SyntaxNode* result = invocation->find(Kind::Result)) {
    if (arguments.empty() || arguments.back() != nullptr)
      throw Error(result->span, fmt::format("machine '{}' has no result", machine.name));
    arguments.back() = &(*result)[0];
  }
  return arguments;
}

const Behaviour& BehaviourResolver::resolve_invocation(const SyntaxNode& node) {
  const std::string name = node.find(Kind::DottedName)->get_name();
  const IdSet context = context_->get_actions();
  if (name == "_" && node.children.size() == 1)
    return store_behaviour({Behaviour::Kind::AnyExcept, node.span, {}, context});
  const auto is_in_context = [&](const ActionTable::Entry* entry) { return context.contains(entry->action.id); };
  const auto machine = script_.machines_by_name_.find(name);
  if (machine != script_.machines_by_name_.end() &&
      std::ranges::none_of(script_.action_table_.find_by_name(name), is_in_context)) {
    return instantiate_machine(*machine->second, &node);
  }
  Behaviour step{.kind = node.has_token("return") ? Behaviour::Kind::Return : Behaviour::Kind::Invoke,
                 .span = node.span,
                 .patterns = resolve_patterns(node)};
  for (const InvocationPattern& pattern : step.patterns) step.offered_actions.add(pattern.action->id);
  return store_behaviour(std::move(step));
}

std::vector<InvocationPattern> BehaviourResolver::resolve_patterns(const SyntaxNode& invocation) const {
  const InvocationSyntax call(invocation);
  const std::string name = call.name->get_name();
  std::vector<const ActionTable::Entry*> entries = script_.action_table_.find_by_name(name);
  if (entries.empty()) {
    throw Error(call.name->span, fmt::format("no action or machine is named '{}'", name),
                suggest_name(name, list_invocable_names(*context_)));
  }
  const IdSet context = context_->get_actions();
  std::erase_if(entries, [&](const ActionTable::Entry* entry) { return !context.contains(entry->action.id); });
  if (entries.empty()) {
    throw Error(call.name->span,
                fmt::format("'{}' is not an action of {}", name,
                            context_->name.empty() ? "any config" : "the configs of '" + context_->name + "'"),
                fmt::format("add 'action {};' to a config",
                            script_.action_table_.find_by_name(name).front()->action.format_declaration()));
  }
  const auto prefer_overloads = [&](const auto& is_preferred) {
    if (std::ranges::any_of(entries, is_preferred)) std::erase_if(entries, std::not_fn(is_preferred));
  };
  prefer_overloads([&](const ActionTable::Entry* entry) {
    return get_unqualified_name(entry->action.owner) == get_unqualified_name(call.qualifier.get_text()) &&
           !entry->action.owner.empty();
  });
  prefer_overloads([&](const ActionTable::Entry* entry) {
    return call.has_argument_list &&
           entry->action.parameters.size() == call.arguments.size() + (entry->action.has_receiver ? 1 : 0);
  });

  std::vector<InvocationPattern> found;
  for (const ActionTable::Entry* entry : entries) {
    try {
      found.push_back(resolve_pattern(invocation, entry->action));
    } catch (const Error&) {
      if (found.empty() && entry == entries.back()) throw;  // The error is reported only if no overload fits.
    }
  }
  return found;
}

InvocationPattern BehaviourResolver::resolve_pattern(const SyntaxNode& invocation, const Action& action) const {
  const InvocationSyntax call(invocation);
  const ExpressionResolver resolver(script_.symbols_, scope_);
  const ActionDeclaration& declaration = context_->declarations.at(action.id).value;
  InvocationPattern pattern{&action, std::vector<Expr>(action.get_slot_count()), invocation.span};
  const std::vector<const SyntaxNode*> arguments =
      match_arguments(call, declaration.parameter_names, action.has_receiver ? 1 : 0, action.format_declaration());
  for (std::size_t index = 0; index < arguments.size(); ++index) {
    if (arguments[index] != nullptr) resolve_argument(pattern, index, *arguments[index], resolver);
  }
  const std::string qualifier = get_unqualified_name(call.qualifier.get_text());
  const bool is_owner_qualifier = qualifier.empty() || qualifier == get_unqualified_name(declaration.owner) ||
                                  qualifier == get_unqualified_name(action.owner);
  if (action.has_receiver && !is_owner_qualifier) {
    pattern.slots[0] = resolver.resolve_pattern(call.qualifier, action.parameters[0].type);
  } else if (!is_owner_qualifier && !declaration.is_from_action_all && !action.is_constructor && qualifier != "_") {
    throw Error(call.qualifier.span,
                fmt::format("'{}' does not belong to '{}'", action.name, call.qualifier.get_text()),
                "it is " + action.format_declaration());
  }
  if (const SyntaxNode* result = invocation.find(Kind::Result)) {
    pattern.slots.back() = resolver.resolve_pattern((*result)[0], action.result_type);
    if (!action.has_result && !pattern.slots.back().is_wildcard() &&
        !pattern.slots.back().value.is(Value::Kind::Thrown)) {
      throw Error(result->span, fmt::format("'{}' has no result", action.name), "it is " + action.format_declaration());
    }
  }
  if (invocation.has_token("event") && !action.is_event) {
    throw Error(invocation[0].span, fmt::format("'{}' is not an event", action.name),
                fmt::format("declare it as 'action event {};'", action.format_declaration()));
  }
  return pattern;
}

}  // namespace cordon::dsl
