#pragma once

// A step of the system has concrete inputs, while a model's state may hold the same values as symbolic ones.

#include "conformance/result_matcher.hpp"

namespace cordon::conformance {

/// Returns `call`, and a copy for each way to replace inputs of a cordon::Symbolic type by those of `live_handles` that
/// `matcher` has bound to the same concrete value.
std::vector<Label> list_symbolic_calls(const Label& call, const std::set<Value>& live_handles,
                                       const ResultMatcher& matcher);

/// Returns `call` with a symbolic value for each input of a cordon::Symbolic type, and binds it in `matcher`. An input
/// gets a new one only if none of `live_handles` has its value.
Label make_inputs_symbolic(Label call, std::set<Value> live_handles, ResultMatcher& matcher);

/// Returns `pattern` with the corresponding part of `actual` in place of each wildcard.
Value fill_wildcards(Value pattern, const Value& actual);

}  // namespace cordon::conformance
