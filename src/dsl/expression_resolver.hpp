#pragma once

#include "dsl/symbol_table.hpp"

namespace cordon::dsl {

/// The value that earlier statements of a block have assigned to a field of a model.
struct FieldAssignment {
  Expr field;  ///< It is a State expression.
  Expr value;

  bool assigns(const Expr& target) const {
    return target.is(Expr::Op::State) && target.model_index == field.model_index && target.name == field.name;
  }
};
using FieldAssignments = std::vector<FieldAssignment>;

/// Resolves syntax trees to expressions. Each function throws an Error for a name or a type that does not fit.
class ExpressionResolver {
 public:
  /// A field that `assigned_fields` lists resolves to its assigned value.
  ExpressionResolver(SymbolTable& symbols, const Scope& scope, const FieldAssignments* assigned_fields = nullptr)
      : symbols_(symbols), scope_(scope), assigned_fields_(assigned_fields) {}

  /// Resolves a single value or condition. Every unqualified name in it must be known.
  Expr resolve_value(const SyntaxNode& node) const;
  /// Resolves a pattern for `type`: a value, `_`, a set, a variable, or a struct of those.
  Expr resolve_pattern(const SyntaxNode& node, const Type* type) const;
  /// Resolves the union of the patterns `nodes`. A single collection of values of `type` stands for its items.
  Expr resolve_domain(std::span<const SyntaxNode> nodes, const Type* type) const;

 private:
  Expr resolve_expression(const SyntaxNode& node) const;
  /// Builds the tree of a flat list of operands and operators, by the shunting-yard algorithm.
  Expr resolve_binary(std::span<const SyntaxNode> parts) const;
  Expr resolve_new(const SyntaxNode& node) const;
  Expr resolve_aggregate(Value prototype, const Type* type, std::span<const SyntaxNode> items,
                         SourceRange location) const;
  Expr resolve_chain(std::span<const SyntaxNode> parts, SourceRange location) const;
  /// Resolves the leading names of a chain, and removes those that it consumes from `parts`.
  Expr resolve_chain_head(std::span<const SyntaxNode>& parts, SourceRange location) const;
  std::optional<Expr> resolve_state_field(const std::vector<std::string>& names, std::size_t index,
                                          SourceRange location) const;
  Expr resolve_free_call(const std::vector<std::string>& names, const SyntaxNode& arguments,
                         SourceRange location) const;
  std::vector<Expr> resolve_operands(std::span<const SyntaxNode> nodes) const;
  void require_known_names(const Expr& expr) const;

  SymbolTable& symbols_;
  const Scope& scope_;
  const FieldAssignments* assigned_fields_;
};

}  // namespace cordon::dsl
