#pragma once

#include <functional>
#include <optional>

#include "support/source.hpp"
#include "value/value.hpp"

namespace cordon::dsl {

/// A `let` variable, or an action's parameter.
struct Variable {
  std::uint32_t id = 0;
  std::string name;
  const Type* type = nullptr;
  SourceRange span = {};
};

using Variables = std::vector<const Variable*>;

/// An expression whose names are resolved. As an argument in a scenario, it is a pattern.
struct Expr {
  enum class Op : std::uint8_t {
    Literal,      ///< It is `value`, which may contain wildcards.
    Variable,     ///< It is the value of `variable`.
    State,        ///< It reads the field or probe `name` of the model `model_index`.
    Probability,  ///< It is true with the probability that its operand gives.
    Member,       ///< It reads the field or property `name` of its operand.
    Method,       ///< It calls the method `name`. The first operand is the receiver.
    Operator,     ///< It applies the operator `name` to one or two operands.
    Conditional,  ///< Its operands are the condition and the two branches.
    Cast,         ///< It casts its operand to `type`.
    Build,        ///< It is `value` with the operands as its items, converted to `type` if that is set.
    With,         ///< It is the first operand, with the field `name` replaced by the second.
    OneOf,        ///< It is a domain: the union of its operands.
    ElementOf,    ///< It is a domain: the items of its operand, a collection that is not known yet.
    Range,        ///< It is a domain: the values from the first operand to the second, inclusive.
    Within,       ///< It is true if the first operand matches the second.
    Unsupported,  ///< Evaluating it throws an Error whose message is `name`.
  };

  Op op = Op::Literal;
  SourceRange span = {};
  Value value = {};
  std::string name = {};
  const Type* type = nullptr;  ///< It is null if the type is unknown.
  const Variable* variable = nullptr;
  std::vector<Expr> operands = {};
  std::size_t model_index = 0;
  std::uint64_t draw_salt = 0;  ///< It makes the draws of different Probability expressions independent.

  static Expr make_literal(Value constant, SourceRange location = {}) {
    const Type* constant_type = constant.type;
    return {.span = location, .value = std::move(constant), .type = constant_type};
  }
  static Expr from_variable(const Variable& source_variable, SourceRange location = {}) {
    return {.op = Op::Variable, .span = location, .type = source_variable.type, .variable = &source_variable};
  }
  static Expr make_operation(std::string symbol, SourceRange location, std::vector<Expr> arguments) {
    return {.op = Op::Operator, .span = location, .name = std::move(symbol), .operands = std::move(arguments)};
  }

  Expr copy_without_operands() const { return {op, span, value, name, type, variable, {}, model_index, draw_salt}; }

  bool is(Op other) const { return op == other; }
  bool is_wildcard() const { return is(Op::Literal) && value.is_wildcard(); }
  bool contains_op(Op other) const;
  /// Adds the variables of this expression to `variables`, which stays sorted by id and free of duplicates.
  void collect_variables(Variables& variables) const;
  /// Appends to `key` a text that only equal expressions share, regardless of their source ranges.
  void append_key(std::string& key) const;
};

/// Inserts `variable` into `variables`, which is sorted by id, unless it is there already.
void insert_variable(Variables& variables, const Variable* variable);

/// Maps variables to values, in the order of the variables' ids.
class Bindings {
 public:
  using Entry = std::pair<const Variable*, Value>;

  const Value* find(const Variable* variable) const;
  /// Returns false, and changes nothing, if `variable` already has another value.
  bool bind(const Variable* variable, Value value);
  bool bind_all(const Bindings& other);
  /// Removes and returns the bindings of `variables`.
  Bindings extract(const Variables& variables);

  bool empty() const { return entries_.empty(); }
  auto begin() const { return entries_.begin(); }
  auto end() const { return entries_.end(); }
  auto operator<=>(const Bindings&) const = default;

 private:
  std::vector<Entry> entries_;
};

/// Supplies the values of variables, fields and random draws. Anything that it does not supply is unknown.
struct Environment {
  const Bindings* bindings = nullptr;
  std::function<Value(const Expr&)> read_state = {};
  std::optional<std::uint64_t> seed = {};
};

}  // namespace cordon::dsl
