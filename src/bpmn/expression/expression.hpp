#pragma once

// This header parses and evaluates a diagram's expressions: FEEL, JUEL, and the subset of XPath that reads a data
// object.

#include <functional>
#include <nlohmann/json.hpp>
#include <optional>
#include <set>
#include <stdexcept>

namespace cordon::bpmn {

/// The value of a process variable. Keys are sorted and whole numbers are integers, so equal values have equal text.
using VariableValue = nlohmann::json;

/// Is thrown where Cordon cannot determine what Camunda would do.
struct UnsupportedError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Is thrown where Camunda would raise an incident.
struct IncidentError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct Expression {
  enum class Kind : std::uint8_t {
    Literal,  ///< `value` is the constant.
    Name,     ///< `name` is the variable.
    Member,   ///< It selects the member `name` of its operand.
    Filter,   ///< The operands are a list, and an index or a condition on `item`.
    List,
    Context,  ///< `value` lists the keys of the operands.
    Call,     ///< `name` is a function or an operator.
    If,
    Loop,         ///< `value` is "some", "every" or "for". `name` ranges over the first operand in the second.
    Unsupported,  ///< `name` is the reason why the expression cannot be evaluated.
  };

  bool is(Kind other) const { return kind == other; }
  bool is_call_to(std::string_view function) const { return kind == Kind::Call && name == function; }

  Kind kind = Kind::Literal;
  std::string name = {};
  VariableValue value = {};
  std::vector<Expression> operands = {};
  bool is_juel = false;  ///< It coerces its operands where FEEL would give null.
};

/// An expression with its source text. It converts to false where the diagram has none.
struct ParsedExpression {
  explicit operator bool() const { return !text.empty(); }
  /// Returns the value of a string literal, or an empty string for any other expression.
  std::string get_string_literal() const { return tree.value.is_string() && tree.operands.empty() ? tree.value : ""; }

  std::string text = {};
  Expression tree = {};
};

enum class ExpressionLanguage : std::uint8_t { Text, Feel, XPath, Other };

/// Parses `= ...` as FEEL, `${...}` as JUEL, and anything else in `default_language`. It never throws: a syntax error
/// gives a tree of kind Unsupported.
ParsedExpression parse_expression(std::string_view text, ExpressionLanguage default_language);

struct EvaluationContext {
  std::function<const VariableValue*(const std::string& name)> find_variable;
  std::int64_t now_ms = 0;  ///< This is the Unix time in milliseconds.
};

/// Returns the value of `expression`. Throws UnsupportedError or IncidentError.
VariableValue evaluate_expression(const Expression& expression, const EvaluationContext& context);

/// Returns a placeholder for a value that Cordon could not compute. An expression that reads it throws.
VariableValue make_unknown_value(const std::string& reason);
bool is_unknown(const VariableValue& value);
/// Throws UnsupportedError if `value` is or contains an unknown value.
void require_known(const VariableValue& value);

/// Returns `value` with whole numbers as integers, and with temporal values as ISO 8601 text.
VariableValue normalize_value(VariableValue value);

/// The segments of a dotted name: "a.b" is {"a", "b"}.
using VariablePath = std::vector<std::string>;
/// Stores `value` at `path` in `root`, replacing any non-object along the path with an object.
void set_value_at_path(VariableValue& root, const VariablePath& path, VariableValue value);

}  // namespace cordon::bpmn
