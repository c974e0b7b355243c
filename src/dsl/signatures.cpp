#include "dsl/signatures.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "dsl/type_table.hpp"
#include "support/text.hpp"
#include "value/types.hpp"

namespace cordon::dsl {
namespace {

using Kind = SyntaxNode::Kind;
using Direction = Parameter::Direction;

/// Returns whether the first parameter of `rule` is the receiver, which `declaration` omits.
bool has_implicit_receiver(const Action& rule, const SyntaxNode& declaration) {
  if (rule.has_receiver) return true;
  return !declaration.has_token("static") &&
         rule.parameters.size() == declaration.find_all(Kind::Parameter).size() + 1 &&
         rule.parameters[0].type->kind == Type::Kind::Handle &&
         rule.parameters[0].type->name == get_unqualified_name(get_owner_name(declaration));
}

}  // namespace

std::string get_owner_name(const SyntaxNode& declaration) {
  const std::vector<SyntaxNode>& names = declaration.find(Kind::DottedName)->children;
  return join_strings(std::span(names).first(names.size() - 1), ".",
                      [](const SyntaxNode& name) { return name.get_name(); });
}

std::string format_parameter_types(const SyntaxNode& declaration) {
  return join_strings(declaration.find_all(Kind::Parameter), ",", [](const SyntaxNode* parameter) {
    return join_strings(split_string(parameter->find(Kind::TypeName)->get_text(), " \t\r\n"), "");
  });
}

bool have_same_parameter_types(const Action& a, const Action& b) {
  return std::ranges::equal(a.parameters, b.parameters, [](const Parameter& x, const Parameter& y) {
    return get_cord_type_name(*x.type) == get_cord_type_name(*y.type);
  });
}

bool have_same_signature(const Action& a, const Action& b) {
  const auto are_equal_types = [](const Type* x, const Type* y) {
    return x == nullptr || y == nullptr ? x == y : is_same_type(*x, *y);
  };
  return a.is_event == b.is_event && are_equal_types(a.result_type, b.result_type) &&
         std::ranges::equal(a.parameters, b.parameters, [&](const Parameter& x, const Parameter& y) {
           return x.direction == y.direction && are_equal_types(x.type, y.type);
         });
}

bool have_same_input_types(const Action& a, const Action& b) {
  const auto format_input_types = [](const Action& action) {
    return join_strings(action.parameters, "", [](const Parameter& parameter) {
      return parameter.is_input() ? get_cpp_type_name(*parameter.type) + ',' : "";
    });
  };
  return !std::ranges::contains(a.parameters, nullptr, &Parameter::type) &&
         format_input_types(a) == format_input_types(b);
}

Direction get_direction(const SyntaxNode& parameter) {
  if (parameter.has_token("ref")) return Direction::Ref;
  return parameter.has_token("out") ? Direction::Out : Direction::In;
}

bool has_parameter_types(const SyntaxNode& declaration, const Action& rule) {
  return std::ranges::equal(declaration.find_all(Kind::Parameter),
                            std::span(rule.parameters).subspan(has_implicit_receiver(rule, declaration) ? 1 : 0),
                            [](const SyntaxNode* declared, const Parameter& parameter) {
                              return matches_type(*declared->find(Kind::TypeName), *parameter.type);
                            });
}

std::optional<SignatureMismatch> find_signature_mismatch(const SyntaxNode& declaration, const Action& rule) {
  const std::vector<const SyntaxNode*> declared_parameters = declaration.find_all(Kind::Parameter);
  const auto parameters = std::span(rule.parameters).subspan(has_implicit_receiver(rule, declaration) ? 1 : 0);
  const SourceRange name = declaration.find(Kind::DottedName)->span;
  if (declared_parameters.size() != parameters.size()) {
    return SignatureMismatch{name,
                             fmt::format("'{}' has {} here, but {} in the model", rule.name,
                                         format_count(declared_parameters.size(), "parameter"), parameters.size())};
  }
  std::vector<std::string> names;
  std::vector<std::string> rule_names;
  for (std::size_t i = 0; i < declared_parameters.size(); ++i) {
    const SyntaxNode& type = *declared_parameters[i]->find(Kind::TypeName);
    const Parameter& parameter = parameters[i];
    if (!matches_type(type, *parameter.type)) {
      return SignatureMismatch{
          type.span, fmt::format("'{}' has type {} in the model", parameter.name, get_cord_type_name(*parameter.type))};
    }
    const bool is_writable = get_direction(*declared_parameters[i]) != Direction::In;
    // Every parameter of an event is an output, so its declaration need not say `out`.
    const bool may_omit_direction = !is_writable && (rule.is_event || declaration.has_token("event"));
    if (is_writable != parameter.is_output() && !may_omit_direction) {
      return SignatureMismatch{declared_parameters[i]->span, fmt::format("'{}' is {} non-const reference in the model",
                                                                         parameter.name, is_writable ? "no" : "a")};
    }
    const SyntaxNode* declared_name = declared_parameters[i]->find(Kind::Name);
    names.push_back(declared_name == nullptr ? "" : declared_name->get_name());
    rule_names.push_back(parameter.name);
  }
  if (names != rule_names && std::ranges::is_permutation(names, rule_names)) {
    return SignatureMismatch{name, fmt::format("the model has the parameters of '{}' in another order", rule.name)};
  }
  const SyntaxNode* result = declaration.find(Kind::TypeName);
  if (result != nullptr &&
      (rule.has_result ? !matches_type(*result, *rule.result_type) : result->get_text() != "void")) {
    return SignatureMismatch{result->span,
                             fmt::format("'{}' returns {} in the model", rule.name,
                                         rule.has_result ? get_cord_type_name(*rule.result_type) : "nothing")};
  }
  return {};
}

void apply_declaration(Action& action, const SyntaxNode& declaration) {
  action.has_receiver = has_implicit_receiver(action, declaration);
  action.is_constructor = action.is_constructor || declaration.find(Kind::TypeName) == nullptr;
  if (action.owner.empty()) action.owner = get_owner_name(declaration);
  action.location = declaration.find(Kind::DottedName)->span;
  std::size_t index = action.has_receiver ? 1 : 0;
  for (const SyntaxNode* parameter_node : declaration.find_all(Kind::Parameter)) {
    Parameter& parameter = action.parameters[index++];
    if (parameter_node->has_token("ref")) parameter.direction = Direction::Ref;
    if (const SyntaxNode* name = parameter_node->find(Kind::Name)) parameter.name = name->get_name();
  }
}

}  // namespace cordon::dsl
