#pragma once

// Generates C++ literals for values, and the checks that compare a response with them.

#include <optional>

#include "value/value.hpp"

namespace cordon::formats {

std::string to_cpp_string(std::string_view text);
/// Converts `A.B` to `A::B`.
std::string to_cpp_qualified_name(std::string_view dotted_name);
/// Replaces each character that an identifier cannot contain by an underscore.
std::string to_cpp_identifier(std::string_view text);
/// Returns the name of the variable that holds the concrete value of `handle`.
std::string get_token_variable(const Value& handle);

/// Returns an expression that has `value` and exactly `type`, to be used instead of a literal, or nothing.
using LiteralReplacer = std::function<std::optional<std::string>(const Value& value, const Type& type)>;

/// Returns an expression that calls `invocation`, such as "Add(1)", on the first of `receivers` that has the method.
std::string format_method_call(const std::vector<std::string>& receivers, const std::string& invocation);

/// Returns an expression for `value`, whose `type` may be null. With `needs_exact_type` the expression has exactly that
/// type, as overload resolution needs.
std::string to_cpp_literal(const Value& value, const Type* type, bool needs_exact_type = false,
                           const LiteralReplacer& replace_literal = {});

/// One operation on a response: an assertion of `left == right`, an assertion of `left`, or the statement `left`.
struct Check {
  enum class Kind : std::uint8_t { Equal, Condition, Bind };

  Kind kind;
  std::string left;
  std::string right = {};
  bool is_selector = true;  ///< A selector needs no new binding, so it can tell this response from the alternatives.

  std::string to_condition() const { return kind == Kind::Equal ? left + " == " + right : left; }
};

/// Collects the checks for one response.
class CheckBuilder {
 public:
  /// `fresh_handles` stand for values that are new in this step. A Computed value calls a method of one of `adapters`.
  CheckBuilder(std::vector<Value> fresh_handles, std::optional<double> tolerance, std::vector<std::string> adapters,
               LiteralReplacer replace_literal = {})
      : unbound_handles_(fresh_handles),
        fresh_handles_(std::move(fresh_handles)),
        tolerance_(tolerance),
        adapters_(std::move(adapters)),
        replace_literal_(std::move(replace_literal)) {}

  void expect_value(const std::string& path, const Value& value, const Type* type);
  /// Returns the checks, with a statement that unbinds each fresh handle that the response does not contain.
  std::vector<Check> take_checks();

 private:
  void expect_parts(const std::string& path, const Value& value, const Type* type);
  void expect_members(const std::string& path, const Value& value, const Type* element);
  void expect_handle(const std::string& path, const Value& handle, const std::string& equality_function = {});
  bool is_directly_comparable(const Value& value) const;

  std::vector<Value> unbound_handles_;
  std::vector<Value> fresh_handles_;
  std::optional<double> tolerance_;
  std::vector<std::string> adapters_;
  LiteralReplacer replace_literal_;
  std::vector<Check> checks_;
  int depth_ = 0;
};

inline bool is_handle(const Type* type) { return type != nullptr && type->kind == Type::Kind::Handle; }

/// Joins the conditions of `checks` with `&&`.
std::string to_conjunction(const std::vector<Check>& checks);

}  // namespace cordon::formats
