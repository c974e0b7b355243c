#include "dsl/expression_resolver.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "dsl/evaluate.hpp"
#include "dsl/literals.hpp"
#include "support/assert.hpp"
#include "support/error.hpp"
#include "support/text.hpp"
#include "value/types.hpp"

namespace cordon::dsl {
namespace {

using Op = Expr::Op;
using Kind = SyntaxNode::Kind;
using TypeKind = Type::Kind;

constexpr std::size_t max_operator_count = 1000;

/// Returns the precedence of a binary operator, as in C#. An operator with a higher number binds more tightly.
int get_precedence(std::string_view symbol) {
  static const std::map<std::string_view, int> precedences{
      {"??", 0}, {"||", 1}, {"&&", 2}, {"|", 3},  {"^", 4}, {"&", 5}, {"==", 6}, {"!=", 6}, {"<", 7}, {">", 7},
      {"<=", 7}, {">=", 7}, {"<<", 8}, {">>", 8}, {"+", 9}, {"-", 9}, {"*", 10}, {"/", 10}, {"%", 10}};
  return precedences.at(symbol);
}

/// Moves the operands into a vector. An initializer list would copy both trees.
std::vector<Expr> make_operand_pair(Expr left, Expr right) {
  std::vector<Expr> pair;
  pair.push_back(std::move(left));
  pair.push_back(std::move(right));
  return pair;
}

Expr make_binary_expression(const SyntaxNode& symbol, Expr left, Expr right) {
  const SourceRange span{symbol.span.source, std::min(left.span.begin, symbol.span.begin),
                         std::max(right.span.end, symbol.span.end)};
  const bool has_same_source = left.span.source == span.source && right.span.source == span.source;
  const bool is_union = symbol.get_text() == "+" && (left.is(Op::OneOf) || right.is(Op::OneOf));
  Expr result = Expr::make_operation(std::string(symbol.get_text()), has_same_source ? span : symbol.span,
                                     make_operand_pair(std::move(left), std::move(right)));
  if (is_union) result.op = Op::OneOf;
  return result;
}

void require_ascending(const Expr& range) {
  const Expr reversed = Expr::make_operation(">", range.span, range.operands);
  if (evaluate_condition(reversed) == true) {
    throw Error(range.span, "this range is reversed",
                fmt::format("write {}..{}", range.operands[1].span.get_text(), range.operands[0].span.get_text()));
  }
}

bool is_collection(const Type& type) {
  return type.kind == TypeKind::Sequence || type.kind == TypeKind::Array || type.kind == TypeKind::Set ||
         type.kind == TypeKind::Map;
}

/// Returns whether `expr`, as a domain for values of `type`, stands for its items and not for itself.
bool should_expand_collection(const Expr& expr, const Type* type) {
  if (!expr.is(Op::Literal))
    return expr.type != nullptr && is_collection(*expr.type) && (type == nullptr || !is_collection(*type));
  const bool is_list = expr.value.is(Value::Kind::Sequence) || expr.value.is(Value::Kind::Set);
  return is_list && type != nullptr && !is_convertible_to(expr.value, *type);
}

}  // namespace

Expr ExpressionResolver::resolve_value(const SyntaxNode& node) const {
  const Expr expr = resolve_expression(node);
  require_known_names(expr);
  return reduce_expression(expr);
}

Expr ExpressionResolver::resolve_pattern(const SyntaxNode& node, const Type* type) const {
  Expr expr = resolve_expression(node);
  if (type != nullptr && type->kind != TypeKind::Enum) require_known_names(expr);
  return convert_pattern(std::move(expr), type);
}

Expr ExpressionResolver::resolve_domain(std::span<const SyntaxNode> nodes, const Type* type) const {
  Expr choices{.op = Op::OneOf, .span = nodes.front().span, .operands = resolve_operands(nodes)};
  if (type != nullptr && type->kind != TypeKind::Enum) require_known_names(choices);
  if (nodes.size() == 1 && should_expand_collection(reduce_expression(choices.operands[0]), type))
    choices.op = Op::ElementOf;
  return convert_pattern(reduce_expression(choices), type);
}

void ExpressionResolver::require_known_names(const Expr& expr) const {
  for (const Expr& operand : expr.operands) require_known_names(operand);
  const std::string& name = expr.value.text;
  if (!expr.value.is(Value::Kind::Symbol) || name.contains('.') || !symbols_.find_enum_constants(name).empty()) return;
  std::vector<std::string> known_names = symbols_.list_state_field_names();
  for (const auto& entry : scope_) known_names.push_back(entry.first);
  throw Error(expr.span, fmt::format("no variable, field or constant is named '{}'", name),
              suggest_name(name, known_names, "a string needs double quotes, and a variable needs a 'let'"));
}

std::vector<Expr> ExpressionResolver::resolve_operands(std::span<const SyntaxNode> nodes) const {
  std::vector<Expr> exprs;
  exprs.reserve(nodes.size());
  for (const SyntaxNode& node : nodes) exprs.push_back(resolve_expression(node));
  return exprs;
}

Expr ExpressionResolver::resolve_expression(const SyntaxNode& node) const {
  if ((node.is(Kind::Binary) || node.is(Kind::Chain)) && node.children.size() > (2 * max_operator_count) + 1) {
    throw Error(node.span, fmt::format("this has more than {} operators in a row", max_operator_count),
                "group them in parentheses");
  }
  switch (node.kind) {
    case Kind::Number:
    case Kind::String:
    case Kind::VerbatimString:
    case Kind::Character: return Expr::make_literal(parse_literal(node), node.span);
    case Kind::Name: return resolve_chain({&node, 1}, node.span);
    case Kind::Chain: return resolve_chain(node.children, node.span);
    case Kind::Binary: return resolve_binary(node.children);
    case Kind::Unary:
      return Expr::make_operation(std::string(node[0].get_text()), node.span, {resolve_expression(node[1])});
    case Kind::Conditional:
      return {.op = Op::Conditional, .span = node.span, .operands = resolve_operands(node.children)};
    case Kind::Items: return {.op = Op::OneOf, .span = node.span, .operands = resolve_operands(node.children)};
    case Kind::List: return resolve_aggregate({.kind = Value::Kind::Sequence}, nullptr, node.children, node.span);
    case Kind::Arrow: return resolve_aggregate({.kind = Value::Kind::Tuple}, nullptr, node.children, node.span);
    case Kind::New: return resolve_new(node);
    case Kind::Instances: return Expr::make_literal({}, node.span);
    case Kind::Range: {
      Expr range{.op = Op::Range, .span = node.span, .operands = resolve_operands(node.children)};
      for (Expr& end : range.operands) end = reduce_expression(end);
      require_ascending(range);
      return range;
    }
    case Kind::Cast: {
      const Type* type = symbols_.types.resolve_type(node[0]);
      Expr operand = resolve_expression(node[1]);
      if (type == nullptr) return operand;
      return {.op = Op::Cast, .span = node.span, .type = type, .operands = {std::move(operand)}};
    }
    default: throw Error(node.span, "expected a value here");
  }
}

Expr ExpressionResolver::resolve_binary(std::span<const SyntaxNode> parts) const {
  std::vector<Expr> values;
  std::vector<const SyntaxNode*> operators;
  const auto reduce_to_precedence = [&](int level) {
    while (!operators.empty() && get_precedence(operators.back()->get_text()) >= level) {
      Expr right = std::move(values.back());
      values.pop_back();
      values.back() = make_binary_expression(*operators.back(), std::move(values.back()), std::move(right));
      operators.pop_back();
    }
  };
  for (const SyntaxNode& part : parts) {
    if (part.is(Kind::Token)) {
      reduce_to_precedence(get_precedence(part.get_text()));
      operators.push_back(&part);
    } else {
      values.push_back(resolve_expression(part));
    }
  }
  reduce_to_precedence(0);
  CORDON_ASSERT(values.size() == 1);
  return std::move(values.back());
}

Expr ExpressionResolver::resolve_aggregate(Value prototype, const Type* type, std::span<const SyntaxNode> items,
                                           SourceRange location) const {
  Expr aggregate{.op = Op::Build, .span = location, .value = std::move(prototype), .type = type};
  for (const SyntaxNode& item : items) {
    const bool is_named = item.is(Kind::NamedArgument) && aggregate.value.is(Value::Kind::Struct);
    if (aggregate.value.is(Value::Kind::Map) && !item.is(Kind::Arrow) && item.children.size() != 2) {
      throw Error(item.span, "expected an entry such as 'key -> value'");
    }
    if (aggregate.value.is(Value::Kind::Struct)) aggregate.value.fields.push_back(is_named ? item[0].get_name() : "");
    const bool is_pair = aggregate.value.is(Value::Kind::Map);
    aggregate.operands.push_back(
        is_pair ? resolve_aggregate({.kind = Value::Kind::Tuple}, nullptr, item.children, item.span)
                : resolve_expression(is_named ? item[1] : item));
  }
  return aggregate;
}

Expr ExpressionResolver::resolve_new(const SyntaxNode& node) const {
  const SyntaxNode* type_name = node.find(Kind::TypeName);
  const std::string name = type_name == nullptr ? "Sequence" : (*type_name)[0].children.back().get_name();
  const bool is_array = type_name != nullptr && type_name->find(Kind::Token) != nullptr;
  const std::optional<TypeKind> container = is_array ? TypeKind::Sequence : find_container_kind(name);
  Value prototype{.kind = Value::Kind::Struct, .text = name};
  if (container == TypeKind::Sequence) prototype = {.kind = Value::Kind::Sequence};
  if (container == TypeKind::Set) prototype = {.kind = Value::Kind::Set};
  if (container == TypeKind::Map) prototype = {.kind = Value::Kind::Map};
  if (container == TypeKind::Tuple) prototype = {.kind = Value::Kind::Tuple};

  std::vector<SyntaxNode> items;
  for (const SyntaxNode& part : node.children) {
    if (!part.is(Kind::TypeName)) items.append_range(part.children);
  }
  return resolve_aggregate(std::move(prototype),
                           type_name == nullptr ? nullptr : symbols_.types.resolve_type(*type_name), items, node.span);
}

}  // namespace cordon::dsl
