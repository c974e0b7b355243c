// This part of ExpressionResolver resolves dotted names and calls.

#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "dsl/evaluate.hpp"
#include "dsl/expression_resolver.hpp"
#include "dsl/methods.hpp"
#include "dsl/operators.hpp"
#include "support/error.hpp"
#include "support/text.hpp"
#include "value/types.hpp"

namespace cordon::dsl {
namespace {

using Op = Expr::Op;
using Kind = SyntaxNode::Kind;
using TypeKind = Type::Kind;

const Expr* find_in_scope(const Scope& scope, const std::string& name) {
  const auto found = std::find_if(scope.rbegin(), scope.rend(), [&](const auto& entry) { return entry.first == name; });
  return found == scope.rend() ? nullptr : &found->second;
}

std::optional<Value> find_keyword_value(const std::string& name) {
  if (name == "true" || name == "True") return Value::make_bool(true);
  if (name == "false" || name == "False") return Value::make_bool(false);
  if (name == "null") return Value::make_null();
  return name == "_" ? std::optional(Value()) : std::nullopt;
}

std::optional<Value> find_type_constant(const Type& type, const std::string& name, SourceRange location) {
  using Limits = std::numeric_limits<double>;
  if (type.kind == TypeKind::Enum) return convert_or_throw({.kind = Value::Kind::Symbol, .text = name}, type, location);
  if (type.kind == TypeKind::String && name == "Empty") return Value::make_string("");
  if (type.kind == TypeKind::Integer) {
    const Integer value_count = Integer{1} << (8 * type.size);
    const Integer min_value = type.is_signed ? -value_count / 2 : 0;
    if (name == "MinValue") return Value::make_integer(min_value);
    if (name == "MaxValue") return Value::make_integer(min_value + value_count - 1);
  }
  if (type.kind != TypeKind::Real) return {};
  const double max_value = type.size == sizeof(float) ? std::numeric_limits<float>::max() : Limits::max();
  if (name == "MinValue" || name == "MaxValue") return Value::make_real(name == "MaxValue" ? max_value : -max_value);
  if (name == "NaN") return Value::make_real(Limits::quiet_NaN());
  if (name == "PositiveInfinity") return Value::make_real(Limits::infinity());
  return name == "NegativeInfinity" ? std::optional(Value::make_real(-Limits::infinity())) : std::nullopt;
}

/// Derives a salt from the number of opening parentheses before `location`, so that a draw does not depend on the
/// line endings or the indentation of the script.
std::uint64_t compute_draw_salt(SourceRange location) {
  const std::string_view preceding_text = std::string_view(location.source->text).substr(0, location.begin);
  return static_cast<std::uint64_t>(std::ranges::count(preceding_text, '(')) * 0x9E3779B97F4A7C15U;
}

Expr make_unsupported_call(const std::string& name, SourceRange location) {
  return {.op = Op::Unsupported, .span = location, .name = fmt::format("Cord has no function '{}'", name)};
}

/// Throws an Error if `qualifier` names a model. The caller has found no field or probe called `name`.
void reject_missing_field(const SymbolTable& symbols, const std::string& qualifier, const SyntaxNode& name) {
  for (const auto& model : symbols.models) {
    if (get_unqualified_name(model->get_description().name) != qualifier) continue;
    throw Error(name.span, fmt::format("{} has no field or probe named '{}'", qualifier, name.get_name()),
                suggest_name(name.get_name(), symbols.list_state_field_names()));
  }
}

Expr resolve_member(Expr owner, const SyntaxNode& name, SourceRange location) {
  Expr field{.op = Op::Member, .span = {location.source, location.begin, name.span.end}, .name = name.get_name()};
  const Type* type = owner.type;
  if (type != nullptr && type->kind == TypeKind::Optional && field.name != "HasValue") type = type->members[0].type;
  if (type != nullptr && type->kind == TypeKind::Struct) {
    std::vector<std::string> names;
    for (const Member& member : type->members) {
      if (names.emplace_back(member.name) == field.name) field.type = member.type;
    }
    if (field.type == nullptr && field.name == "Value" && type != owner.type) field.type = type;
    if (field.type == nullptr) {
      throw Error(name.span, fmt::format("{} has no field '{}'", get_cord_type_name(*type), field.name),
                  suggest_name(field.name, names, "it has " + join_strings(names)));
    }
  }
  field.operands.push_back(std::move(owner));
  return field;
}

}  // namespace

std::optional<Expr> ExpressionResolver::resolve_state_field(const std::vector<std::string>& names, std::size_t index,
                                                            SourceRange location) const {
  std::optional<Expr> field = symbols_.find_state_field(index == 0 ? "" : names[index - 1], names[index], location);
  if (!field || assigned_fields_ == nullptr) return field;
  for (const FieldAssignment& assignment : *assigned_fields_) {
    if (assignment.assigns(*field)) return assignment.value;
  }
  return field;
}

Expr ExpressionResolver::resolve_chain_head(std::span<const SyntaxNode>& parts, SourceRange location) const {
  const auto consume_parts = [&](std::size_t count, Expr resolved) {
    resolved.span = {location.source, location.begin, parts[count - 1].span.end};
    parts = parts.subspan(count);
    return resolved;
  };
  if (!parts[0].is(Kind::Name)) return consume_parts(1, resolve_expression(parts[0]));
  std::vector<std::string> names;
  while (names.size() < parts.size() && parts[names.size()].is(Kind::Name))
    names.push_back(parts[names.size()].get_name());
  const bool is_call = names.size() < parts.size() && parts[names.size()].is(Kind::Arguments);
  const std::size_t non_call_name_count = names.size() - (is_call ? 1 : 0);

  // The first match wins: a local, a keyword, a constant of a type in use, a field, a constant of another enum, a
  // function, an enumerator.
  if (const Expr* local = find_in_scope(scope_, names[0]); local != nullptr && non_call_name_count > 0)
    return consume_parts(1, *local);
  if (const std::optional<Value> keyword = find_keyword_value(names[0]))
    return consume_parts(1, Expr::make_literal(*keyword));
  const auto resolve_type_constant = [&](bool requires_used_type) -> std::optional<Expr> {
    for (std::size_t i = 1; i < non_call_name_count; ++i) {
      const std::string type_name = join_strings(std::span(names).first(i), ".");
      const Type* type = symbols_.types.find_type(type_name);
      const Type* used_type = symbols_.types.find_used_type(type_name);
      if (type == nullptr || (requires_used_type && type != used_type)) continue;
      const bool is_selected_by_qualifier = used_type != nullptr && type != used_type;
      if (type->kind == TypeKind::Enum && !is_selected_by_qualifier) {
        // Several enums may have this name. The context decides if more than one has the enumerator.
        const std::string text = type_name + '.' + names[i];
        const std::vector<Value> constants = symbols_.find_enum_constants(text);
        if (constants.size() > 1)
          return consume_parts(i + 1, Expr::make_literal({.kind = Value::Kind::Symbol, .text = text}));
        if (constants.size() == 1) return consume_parts(i + 1, Expr::make_literal(constants[0]));
      }
      if (const std::optional<Value> constant = find_type_constant(*type, names[i], parts[i].span))
        return consume_parts(i + 1, Expr::make_literal(*constant));
    }
    return {};
  };
  if (std::optional<Expr> constant = resolve_type_constant(true)) return *std::move(constant);
  for (std::size_t i = 0; i < non_call_name_count; ++i) {
    if (std::optional<Expr> field = resolve_state_field(names, i, location))
      return consume_parts(i + 1, *std::move(field));
  }
  if (std::optional<Expr> constant = resolve_type_constant(false)) return *std::move(constant);
  if (is_call) return consume_parts(names.size() + 1, resolve_free_call(names, parts[names.size()], location));
  if (names.size() > 1) reject_missing_field(symbols_, names[names.size() - 2], parts[names.size() - 1]);
  const std::string dotted_name = join_strings(names, ".");
  const std::vector<Value> constants = symbols_.find_enum_constants(dotted_name);
  const Value constant = constants.size() == 1 ? constants[0] : Value{.kind = Value::Kind::Symbol, .text = dotted_name};
  return consume_parts(names.size(), Expr::make_literal(constant));
}

Expr ExpressionResolver::resolve_free_call(const std::vector<std::string>& names, const SyntaxNode& arguments,
                                           SourceRange location) const {
  const std::string qualified_name = join_strings(names, ".");
  const std::span<const SyntaxNode> items = arguments.children;
  if (qualified_name == "throws" && items.size() == 1) {
    return Expr::make_literal(
        {.kind = Value::Kind::Thrown, .text = evaluate_expression(resolve_expression(items[0])).text});
  }
  if (qualified_name == "Tuple") return resolve_aggregate({.kind = Value::Kind::Tuple}, nullptr, items, location);
  if (qualified_name == "Variant" && items.size() == 2) {
    return resolve_aggregate(
        {.kind = Value::Kind::Variant, .number = evaluate_expression(resolve_expression(items[0])).number}, nullptr,
        items.last(1), location);
  }
  const Type* type = symbols_.types.find_type(qualified_name);
  if (names.size() == 1 || type != nullptr)
    return resolve_aggregate({.kind = Value::Kind::Struct, .text = names.back()}, type, items, location);

  const std::string& owner = names[names.size() - 2];
  if (owner == "Probability" && names.back() == "IsTrue" && items.size() == 1) {
    return {.op = Op::Probability, .operands = resolve_operands(items), .draw_salt = compute_draw_salt(location)};
  }
  const bool is_library = owner == "Math" || to_lowercase(owner) == "string" || to_lowercase(owner) == "object";
  if (!is_library || !is_method(names.back()) || items.empty()) return make_unsupported_call(qualified_name, location);
  return {.op = Op::Method, .name = names.back(), .operands = resolve_operands(items)};
}

Expr ExpressionResolver::resolve_chain(std::span<const SyntaxNode> parts, SourceRange location) const {
  Expr expr = resolve_chain_head(parts, location);
  for (std::size_t i = 0; i < parts.size(); ++i) {
    const bool is_call = parts[i].is(Kind::Name) && i + 1 < parts.size() && parts[i + 1].is(Kind::Arguments);
    if (parts[i].is(Kind::Name) && !is_call) {
      expr = resolve_member(std::move(expr), parts[i], location);
      continue;
    }
    if (parts[i].is(Kind::Arguments)) throw Error(parts[i].span, "this calls something that is not a function");
    const std::string name = is_call ? parts[i++].get_name() : "[]";
    if (!is_method(name)) return make_unsupported_call(name, location);
    std::vector<Expr> arguments = resolve_operands(parts[i].children);
    arguments.insert(arguments.begin(), std::move(expr));
    expr = {.op = Op::Method, .span = location, .name = name, .operands = std::move(arguments)};
  }
  return expr;
}

}  // namespace cordon::dsl
