// This part of ArgumentQuery explains missing and rejected arguments.

#include <fmt/format.h>

#include "dsl/evaluate.hpp"
#include "slice/product/argument_query.hpp"
#include "support/text.hpp"

namespace cordon::slice {
namespace {

/// Formats a literal, or a range of literals.
std::string format_alternative(const dsl::Expr& alternative) {
  if (!alternative.is(dsl::Expr::Op::Range)) return to_text(alternative.value);
  return fmt::format("{}..{}", to_text(alternative.operands[0].value), to_text(alternative.operands[1].value));
}

/// Explains a constraint that is false for `values`.
RejectionReason explain_violated_constraint(const dsl::GuardedStatement& statement, const dsl::Bindings& values) {
  if (statement.kind == dsl::GuardedStatement::Kind::Require)
    return {statement.span, "its arguments fail this condition"};
  const dsl::Expr& target = statement.operands[0];
  const std::string value = to_text(dsl::evaluate_expression(target, {&values}));
  const bool is_from_script = statement.span.source != nullptr;
  if (is_from_script) {
    const std::string_view name = target.span.source == nullptr ? target.variable->name : target.span.get_text();
    return {statement.span, fmt::format("{} is not in the domain of {}", value, name)};
  }
  const std::string allowed_values = join_strings(statement.operands[1].operands, ", ", format_alternative);
  return {{},
          fmt::format("{} is not in the rule's domain for {}, which is {{{}}} in this state", value,
                      target.variable->name, truncate_text(allowed_values, 200))};
}

std::string get_example_domain(const Type* type) {
  switch (type == nullptr ? Type::Kind::Integer : type->kind) {
    case Type::Kind::String: return R"({"a", "b"})";
    case Type::Kind::Char: return "{'a'..'c'}";
    case Type::Kind::Real: return "{0.0, 1.5}";
    case Type::Kind::Optional: return "{null, ...}";
    case Type::Kind::Sequence:
    case Type::Kind::Set: return "{[], [...]}";
    case Type::Kind::Integer: return "{0..2}";
    default: return "{...}";
  }
}

}  // namespace

Error ArgumentQuery::make_missing_domain_error(const params::MissingDomainError& missing) const {
  const Action& action = entry_.action;
  const std::size_t index = std::ranges::find(entry_.parameters, missing.variable) - entry_.parameters.begin();
  const std::string path = action.parameters[index].name + missing.path.substr(missing.variable->name.size());
  return Error(declaration_location_, fmt::format("'{}' of {} has no domain", path, format_call_signature(action)),
               fmt::format("declare it as: action {} where {} in {};", action.format_declaration(), path,
                           get_example_domain(missing.type)));
}

std::optional<RejectionReason> ArgumentQuery::find_domain_violation(CompositeState& models, Bytes data,
                                                                    const Label& step) const {
  dsl::Bindings values;
  for (std::size_t i = 0; i < entry_.parameters.size(); ++i) values.bind(entry_.parameters[i], step.slots[i]);
  const auto [statements, rule_rows] = collect_constraints(models, data);
  for (const dsl::GuardedStatement& statement : statements) {
    if (statement.is_constraint() && dsl::evaluate_condition(statement.to_condition(), {&values}) == false)
      return explain_violated_constraint(statement, values);
  }
  if (std::ranges::all_of(inputs_, [&](const dsl::Variable* input) { return values.find(input)->is_wildcard(); })) {
    return RejectionReason{declaration_location_, "its domains and conditions leave no arguments in this state"};
  }
  if (rule_rows) return RejectionReason{{}, "its arguments are none of the rows that the rule gives in this state"};
  return RejectionReason{declaration_location_,
                         "its arguments are outside the domains of their types, or not among the combinations chosen"};
}

}  // namespace cordon::slice
