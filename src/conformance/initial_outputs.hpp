// An `out` parameter that starts at its default value hides a system that never writes it. So where that value is
// expected, a test initializes the parameter with another one, provided that the models overwrite it.
#pragma once

#include <algorithm>

#include "conformance/unsliced_models.hpp"

namespace cordon::conformance {

inline bool has_out_parameters(const Action& action) {
  return !std::ranges::all_of(action.parameters, &Parameter::is_input);
}

/// Returns a value of `type` that is not the default in each part where one of `expected_values` has the default, and
/// where none of them has the replacement. Returns nothing if there is no such part.
std::optional<Value> make_sentinel(const Type& type, const std::vector<Value>& expected_values);

/// Gives the `out` parameters of `responses` their initial values. These are all the labels of one call in `states`.
void add_initial_outputs(UnslicedModels& models, std::span<const StateView> states, std::span<LabelId> responses);

}  // namespace cordon::conformance
