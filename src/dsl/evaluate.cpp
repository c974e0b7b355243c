#include "dsl/evaluate.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <random>

#include "dsl/methods.hpp"
#include "dsl/operators.hpp"
#include "support/error.hpp"
#include "support/text.hpp"
#include "value/types.hpp"

namespace cordon::dsl {
namespace {

using Op = Expr::Op;
using ValueKind = Value::Kind;

/// Returns the value of one operand that decides the operator `expr` by itself, if there is one.
std::optional<bool> get_short_circuit_value(const Expr& expr) {
  if (!expr.is(Op::Operator) || expr.operands.size() != 2) return {};
  if (expr.name == "&&" || expr.name == "&") return false;
  return expr.name == "||" || expr.name == "|" ? std::optional(true) : std::nullopt;
}

Value evaluate_operator(const Expr& expr, const Environment& environment) {
  const std::optional<bool> short_circuit_value = get_short_circuit_value(expr);
  const auto short_circuits = [&](const Value& value) {
    return value.is(ValueKind::Bool) && short_circuit_value == (value.number != 0);
  };
  Value left = evaluate_expression(expr.operands[0], environment);
  if (short_circuits(left)) return left;
  if (expr.operands.size() == 1) return left.is_wildcard() ? left : apply_unary(expr.name, left, expr.span);
  Value right;
  try {
    right = evaluate_expression(expr.operands[1], environment);
  } catch (const Error&) {
    // The left operand is unknown, and may still short-circuit the right one.
    if (!short_circuit_value || !left.is_wildcard()) throw;
  }
  if (short_circuits(right)) return right;
  return left.contains_kind(ValueKind::Any) || right.contains_kind(ValueKind::Any)
             ? Value()
             : apply_binary(expr.name, left, right, expr.span);
}

Value evaluate_probability(const Expr& expr, const Value& probability, std::uint64_t seed) {
  std::mt19937_64 random(seed ^ expr.draw_salt);
  return apply_binary("<", Value::make_real(static_cast<double>(random() >> 11U) * 0x1p-53), probability, expr.span);
}

Value construct_value(const Expr& expr, Row items) {
  Value result = expr.value;
  result.items = std::move(items);
  if (!result.is(ValueKind::Struct) && !result.is(ValueKind::Variant))
    result = Value::make_collection(result.kind, std::move(result.items));
  return expr.type == nullptr ? result : convert_or_throw(result, *expr.type, expr.span);
}

Value replace_field(const Expr& expr, Value owner, const Value& field) {
  const auto index = static_cast<std::size_t>(std::ranges::find(owner.fields, expr.name) - owner.fields.begin());
  if (index == owner.fields.size()) return get_member(owner, expr.name, expr.span);
  owner.items[index] = field;
  return owner;
}

Value apply_to_operands(const Expr& expr, Row values, const Environment& environment) {
  if (expr.is(Op::Build)) return construct_value(expr, std::move(values));
  if (expr.is(Op::Member) && !values[0].is_wildcard()) return get_member(values[0], expr.name, expr.span);
  if (std::ranges::any_of(values, [](const Value& value) { return value.contains_kind(ValueKind::Any); })) return {};
  switch (expr.op) {
    case Op::Probability: return environment.seed ? evaluate_probability(expr, values[0], *environment.seed) : Value();
    case Op::Method: return call_method(expr.name, values, expr.span);
    case Op::Cast: return cast_value(values[0], *expr.type, expr.span);
    case Op::With: return replace_field(expr, values[0], values[1]);
    default:
      throw Error(expr.span, "a set of choices stands where one value is needed", "a collection is written Set{...}");
  }
}

bool is_constant_expression(const Expr& expr) {
  return !expr.contains_op(Op::Variable) && !expr.contains_op(Op::State) && !expr.contains_op(Op::Probability);
}

Value evaluate_within(const Expr& expr, const Environment& environment) {
  const Value value = evaluate_expression(expr.operands[0], environment);
  if (value.is_wildcard()) return {};
  const Expr domain =
      is_constant_expression(expr.operands[1]) ? Expr() : reduce_expression(expr.operands[1], environment);
  if (!is_constant_expression(domain)) return {};
  Bindings bindings;
  const bool may_match = match_pattern(domain.is_wildcard() ? expr.operands[1] : domain, value, bindings, true);
  if (!may_match && value.is_plain_symbolic() && !expr.operands[1].value.is_symbolic())
    require_concrete_value(value, expr.span);
  return may_match && value.contains_kind(ValueKind::Any) ? Value() : Value::make_bool(may_match);
}

Expr expand_collection(const Expr& collection) {
  Expr choices{.op = Op::OneOf, .span = collection.span};
  for (const Value& item : collection.value.items) {
    choices.operands.push_back(
        Expr::make_literal(collection.value.is(ValueKind::Map) ? item.items[0] : item, collection.span));
  }
  return choices;
}

bool match_constant(const Value& constant, const Value& value, SourceRange location, bool should_match_wildcards) {
  if (constant.is_wildcard() || value.is_wildcard()) return constant.is_wildcard() || should_match_wildcards;
  if (value.is(ValueKind::Thrown) || constant.is(ValueKind::Thrown)) return constant == value;
  if (!constant.contains_kind(ValueKind::Any) && !value.contains_kind(ValueKind::Any)) {
    return constant.type == value.type ? constant == value : are_values_equal(constant, value, location);
  }
  return constant.kind == value.kind && constant.number == value.number && constant.text == value.text &&
         std::ranges::equal(constant.items, value.items, [&](const Value& part, const Value& item) {
           return match_constant(part, item, location, should_match_wildcards);
         });
}

bool match_variable(const Expr& pattern, const Value& value, Bindings& bindings, bool should_match_wildcards) {
  if (const Value* known_value = bindings.find(pattern.variable))
    return match_constant(*known_value, value, pattern.span, should_match_wildcards);
  if (value.is_wildcard()) return true;
  const bool is_null_handle =
      value.is(ValueKind::Null) && pattern.type != nullptr && pattern.type->kind == Type::Kind::Handle;
  if (is_null_handle || value.is(ValueKind::Thrown)) return false;
  const std::optional<Value> converted_value =
      pattern.type == nullptr || value.is(ValueKind::Computed) ? value : convert_value(value, *pattern.type);
  return converted_value && bindings.bind(pattern.variable, *converted_value);
}

/// Keeps the bindings of the first alternative that matches, and none of those that fail.
bool match_alternatives(const Expr& pattern, const Value& value, Bindings& bindings, bool should_match_wildcards) {
  for (const Expr& alternative : pattern.operands) {
    Bindings trial_bindings = bindings;
    if (!match_pattern(alternative, value, trial_bindings, should_match_wildcards)) continue;
    bindings = std::move(trial_bindings);
    return true;
  }
  return false;
}

bool match_structure(const Expr& pattern, const Value& value, Bindings& bindings, bool should_match_wildcards) {
  if (value.is(ValueKind::Variant) && !pattern.value.is(ValueKind::Variant)) {
    return match_structure(pattern, value.items[0], bindings, should_match_wildcards);
  }
  const Value& prototype = pattern.value;
  if (value.kind != prototype.kind || value.text != prototype.text || value.number != prototype.number) return false;
  if (!value.is(ValueKind::Struct) && value.items.size() != pattern.operands.size()) return false;
  for (std::size_t i = 0; i < pattern.operands.size(); ++i) {
    const bool is_named = !prototype.fields.empty() && !prototype.fields[i].empty();
    const Value* item = i < value.items.size() ? &value.items[i] : nullptr;
    if (is_named) item = value.find_field(prototype.fields[i]);
    if (!match_pattern(pattern.operands[i], item == nullptr ? Value() : *item, bindings, should_match_wildcards))
      return false;
  }
  return true;
}

/// Returns the type of operand `index` of `build_expr`, as a member or an item of `type`, or null if it is unknown.
const Type* get_member_type(const Expr& build_expr, std::size_t index, const Type& type) {
  const bool is_named = !build_expr.value.fields.empty() && !build_expr.value.fields[index].empty();
  if (is_named) {
    const auto found = std::ranges::find(type.members, build_expr.value.fields[index], &Member::name);
    return found == type.members.end() ? nullptr : found->type;
  }
  if (type.kind != Type::Kind::Struct && type.kind != Type::Kind::Tuple) index = 0;
  return index < type.members.size() && type.kind != Type::Kind::Variant ? type.members[index].type : nullptr;
}

/// Throws an Error if the typed variable `pattern` cannot hold a value of `type`. All integer types are compatible.
void require_compatible_variable(const Expr& pattern, const Type& type) {
  const auto get_type_family = [](const Type& member_type) {
    return member_type.kind == Type::Kind::Integer ? "int" : get_cord_type_name(member_type);
  };
  const bool is_wrapper = type.kind == Type::Kind::Variant || type.kind == Type::Kind::Computed ||
                          pattern.type->kind == Type::Kind::Optional;
  if (is_wrapper || get_type_family(type) == get_type_family(*pattern.type)) return;
  throw Error(pattern.span, fmt::format("'{}' has type {}, but {} is needed here", pattern.variable->name,
                                        get_cord_type_name(*pattern.type), get_cord_type_name(type)));
}

}  // namespace

Value evaluate_expression(const Expr& expr, const Environment& environment) {
  switch (expr.op) {
    case Op::Literal: return expr.value;
    case Op::Variable: {
      const Value* value = environment.bindings == nullptr ? nullptr : environment.bindings->find(expr.variable);
      return value == nullptr ? Value() : *value;
    }
    case Op::State: return environment.read_state ? environment.read_state(expr) : Value();
    case Op::Operator: return evaluate_operator(expr, environment);
    case Op::Within: return evaluate_within(expr, environment);
    case Op::Conditional: {
      const std::optional<bool> truth = evaluate_condition(expr.operands[0], environment);
      return truth ? evaluate_expression(expr.operands[*truth ? 1 : 2], environment) : Value();
    }
    case Op::Unsupported:
      throw Error(expr.span, expr.name, "compute this in the model, as a domain, a guard or a probe");
    default: break;
  }
  Row values;
  values.reserve(expr.operands.size());
  for (const Expr& operand : expr.operands) values.push_back(evaluate_expression(operand, environment));
  return apply_to_operands(expr, std::move(values), environment);
}

std::optional<bool> evaluate_condition(const Expr& condition, const Environment& environment) {
  const Value value = evaluate_expression(condition, environment);
  if (value.is_wildcard()) return {};
  if (!value.is(ValueKind::Bool))
    throw Error(condition.span, fmt::format("a condition must be true or false, and this is {}", to_text(value)));
  return value.number != 0;
}

Expr reduce_expression(const Expr& expr, const Environment& environment) {
  if (expr.is(Op::Literal) || expr.is(Op::Unsupported)) return expr;
  Expr result = expr.copy_without_operands();
  for (const Expr& operand : expr.operands) {
    const Expr& part = result.operands.emplace_back(reduce_expression(operand, environment));
    if (!part.is(Op::Literal) || !part.value.is(ValueKind::Bool)) continue;
    const bool truth = part.value.number != 0;
    if (expr.is(Op::Conditional) && result.operands.size() == 1)
      return reduce_expression(expr.operands[truth ? 1 : 2], environment);
    if (get_short_circuit_value(expr) == truth) return part;
  }
  if (expr.is(Op::ElementOf) && result.operands[0].is(Op::Literal)) return expand_collection(result.operands[0]);
  const auto is_literal = [](const Expr& operand) { return operand.is(Op::Literal); };
  const bool is_constant =
      expr.is(Op::Within) ? is_constant_expression(result) : std::ranges::all_of(result.operands, is_literal);
  if (!is_constant || expr.is(Op::OneOf) || expr.is(Op::Range)) return result;
  try {
    Value value = evaluate_expression(result, environment);
    return value.is_wildcard() ? result : Expr::make_literal(std::move(value), expr.span);
  } catch (const Error&) {
    return result;  // An enclosing condition may prevent it from ever being evaluated.
  }
}

bool match_pattern(const Expr& pattern, const Value& value, Bindings& bindings, bool should_match_wildcards) {
  switch (pattern.op) {
    case Op::Literal: return match_constant(pattern.value, value, pattern.span, should_match_wildcards);
    case Op::Variable: return match_variable(pattern, value, bindings, should_match_wildcards);
    case Op::OneOf:
    case Op::ElementOf: return match_alternatives(pattern, value, bindings, should_match_wildcards);
    default: break;
  }
  if (value.is_wildcard()) return should_match_wildcards;
  if (pattern.is(Op::Build) && !pattern.value.is(ValueKind::Set) && !pattern.value.is(ValueKind::Map)) {
    return match_structure(pattern, value, bindings, should_match_wildcards);
  }
  const auto evaluate_bound_expression = [&](const Expr& expr) {
    Value known_value = evaluate_expression(expr, {&bindings});
    if (!known_value.contains_kind(ValueKind::Any)) return known_value;
    throw Error(expr.span, "this cannot be evaluated before its variables have values",
                "give them a domain, as in 'let int x where x in {1..3} in ...', or bind them in an earlier step");
  };
  if (!pattern.is(Op::Range))
    return match_constant(evaluate_bound_expression(pattern), value, pattern.span, should_match_wildcards);
  return !value.is(ValueKind::Thrown) &&
         apply_binary(">=", value, evaluate_bound_expression(pattern.operands[0]), pattern.span).number != 0 &&
         apply_binary("<=", value, evaluate_bound_expression(pattern.operands[1]), pattern.span).number != 0;
}

Expr convert_pattern(Expr pattern, const Type* type) {
  if (pattern.is(Op::ElementOf)) return pattern;
  if (is_constant_expression(pattern) && !pattern.contains_op(Op::OneOf) && !pattern.is(Op::Range) &&
      !pattern.contains_op(Op::Unsupported)) {
    Value value = evaluate_expression(pattern);
    const bool needs_no_conversion = type == nullptr || value.is(ValueKind::Thrown);
    return Expr::make_literal(needs_no_conversion ? std::move(value) : convert_or_throw(value, *type, pattern.span),
                              pattern.span);
  }

  const bool is_choice = pattern.is(Op::OneOf) || pattern.is(Op::Range);
  if (type != nullptr && type->kind == Type::Kind::Optional && !is_choice) type = type->members[0].type;
  // Converting a value whose items are wildcards checks the name and the fields of the aggregate.
  if (type != nullptr && pattern.is(Op::Build))
    convert_or_throw(construct_value(pattern, Row(pattern.operands.size())), *type, pattern.span);
  if (type != nullptr && pattern.is(Op::Variable) && pattern.type != nullptr)
    require_compatible_variable(pattern, *type);
  for (std::size_t i = 0; i < pattern.operands.size() && (is_choice || pattern.is(Op::Build)); ++i) {
    const Type* operand_type = is_choice || type == nullptr ? type : get_member_type(pattern, i, *type);
    pattern.operands[i] = convert_pattern(std::move(pattern.operands[i]), operand_type);
  }
  return pattern;
}

}  // namespace cordon::dsl
