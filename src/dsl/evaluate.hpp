#pragma once

#include "dsl/expression.hpp"

namespace cordon::dsl {

/// Returns the value of `expr`, with a wildcard for each part that depends on something unknown. `false && unknown` is
/// false. Throws an Error for an invalid operation, such as a division by zero.
Value evaluate_expression(const Expr& expr, const Environment& environment = {});

/// Returns whether `condition` holds, or nothing if that is unknown. Throws an Error if it is not Boolean.
std::optional<bool> evaluate_condition(const Expr& condition, const Environment& environment = {});

/// Substitutes what `environment` knows into `expr`, and folds constants. An operation that would throw is left as it
/// is.
Expr reduce_expression(const Expr& expr, const Environment& environment = {});

/// Returns whether `value` matches `pattern`, and adds to `bindings` the variables that the match binds. A wildcard in
/// `value` matches only a wildcard or an unbound variable, unless `should_match_wildcards` is set.
bool match_pattern(const Expr& pattern, const Value& value, Bindings& bindings, bool should_match_wildcards = false);

/// Converts the constants in `pattern` to `type`, which is null if unknown. Throws an Error for one that does not fit.
Expr convert_pattern(Expr pattern, const Type* type);

}  // namespace cordon::dsl
