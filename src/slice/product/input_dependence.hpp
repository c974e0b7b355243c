#pragma once

// A rule cannot receive a wildcard, or a symbolic value of a plain type, so it is fired with the default value instead.
// That is right only if its outcomes do not depend on the input, which these functions test with sample values.

#include "slice/product/call_enumerator.hpp"

namespace cordon::slice {

/// Returns whether the inputs among `slots` may need that test.
bool may_have_free_inputs(const Action& action, const Row& slots);

/// Returns an Error that names a free input of a call in `group` on which a rule depends in the state `data`, if there
/// is one.
std::optional<Error> find_input_dependence(CompositeState& models, const Action& action,
                                           const ActionCalls::Group& group, Bytes data);

}  // namespace cordon::slice
