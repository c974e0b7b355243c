#pragma once

#include "dsl/symbol_table.hpp"

namespace cordon::dsl {

inline Expr make_true_condition() { return Expr::make_literal(Value::make_bool(true)); }
inline Expr negate_condition(const Expr& condition) { return Expr::make_operation("!", condition.span, {condition}); }

/// One statement in normal form. Locals are already substituted, so every statement of a block reads the state at the
/// start of the block.
struct GuardedStatement {
  enum class Kind : std::uint8_t {
    In,        ///< The first operand, a variable or its field, lies in the domain that the second gives.
    Require,   ///< The operand is true.
    Interact,  ///< Every `strength` of the operands take all their feasible combinations of values.
    Isolated,  ///< The operand is true in exactly one row.
    Seeded,    ///< Some row makes all the operands true.
    Limit,     ///< There are at most `strength` rows.
    Assign,    ///< The first operand, a State expression, is set to the second.
    Capture,   ///< The operand is the id of a requirement to capture.
  };

  Kind kind = Kind::Require;
  SourceRange span = {};
  std::vector<Expr> operands = {};
  Expr guard = make_true_condition();  ///< It is the conjunction of the enclosing `if` conditions.
  std::size_t strength = 0;

  bool is_unconditional() const { return guard.is(Expr::Op::Literal) && guard.value.number != 0; }
  bool contains_op(Expr::Op op) const;
  bool is_constraint() const { return kind == Kind::In || kind == Kind::Require; }
  Variables collect_variables() const;
  /// Returns the condition that the guard implies this constraint. `is_constraint()` must hold.
  Expr to_condition() const;
};

using StatementList = std::vector<GuardedStatement>;

/// Resolves a Block, Condition, In or Where node. Throws an Error for a name that does not resolve.
StatementList resolve_statements(const SyntaxNode& node, SymbolTable& symbols, const Scope& scope);

/// Applies `reduce_expression` to `statements`, and drops those whose guard becomes false.
StatementList reduce_statements(const StatementList& statements, const Environment& environment);

/// Appends to `key` a text that only equal statement lists share.
void append_key(const StatementList& statements, std::string& key);

}  // namespace cordon::dsl
