#pragma once

#include "bpmn/expression/expression.hpp"

namespace cordon::bpmn {

/// Tokenises an expression, and builds its tree within limits on size and depth. Every error throws UnsupportedError.
class Scanner {
 public:
  Scanner(std::string_view text, bool is_juel) : remaining(text), is_juel_(is_juel) {}

  /// Skips white space and comments, and returns whether `expected` is next. It does not match a prefix of an
  /// identifier.
  bool peek_token(std::string_view expected);
  bool consume_token(std::string_view expected) {
    if (!peek_token(expected)) return false;
    remaining.remove_prefix(expected.size());
    return true;
  }
  /// Consumes and returns the first of `candidates` that is next, or returns an empty string.
  std::string consume_any_token(std::initializer_list<std::string_view> candidates);
  void expect_token(std::string_view expected);
  bool is_at_end() { return peek_token("") && remaining.empty(); }

  /// Returns the next identifier without consuming it, or an empty string if something else is next.
  std::string_view peek_identifier();
  std::string consume_identifier();
  /// Parses a number, a string delimited by one of `quotes`, `true`, `false` or `null`, if one is next.
  std::optional<Expression> parse_literal(std::string_view quotes);

  Expression make_node(Expression::Kind kind, std::string name, std::vector<Expression> operands,
                       VariableValue value = {});
  Expression make_call(std::string name, std::vector<Expression> operands) {
    return make_node(Expression::Kind::Call, std::move(name), std::move(operands));
  }
  Expression make_call(std::string name, Expression operand);
  Expression make_call(std::string name, Expression left, Expression right);
  /// Returns a deep copy, whose nodes count against the size limit.
  Expression copy_expression(const Expression& original);
  [[noreturn]] void throw_syntax_error();

  /// Counts one level of recursion for the lifetime of the object.
  class DepthGuard {
   public:
    explicit DepthGuard(Scanner& scanner);
    DepthGuard(const DepthGuard&) = delete;
    DepthGuard& operator=(const DepthGuard&) = delete;
    ~DepthGuard() { --depth_; }

   private:
    int& depth_;
  };

  std::string_view remaining;

 private:
  void skip_white_space();
  std::string parse_string_literal();

  bool is_juel_;
  int depth_ = 0;
  int node_count_ = 0;
};

/// With `is_xpath`, it also accepts 'text' and `bpmn:getDataObject('name')`.
Expression parse_feel(std::string_view text, bool is_xpath);
/// Parses `text` that contains `${...}` or `#{...}`.
Expression parse_juel(std::string_view text);

}  // namespace cordon::bpmn
