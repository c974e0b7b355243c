#pragma once

#include "dsl/syntax.hpp"
#include "value/value.hpp"

namespace cordon::dsl {

/// Returns the value of a Number, String, VerbatimString or Character node. Throws an Error if it is malformed.
Value parse_literal(const SyntaxNode& literal);

}  // namespace cordon::dsl
