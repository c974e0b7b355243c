#pragma once

#include "app/machine_context.hpp"

namespace cordon::app {

struct Explanation {
  std::optional<std::size_t> rejected_step_index;  ///< This is the first step that the machine rejects, if any.
  std::string text;
};

/// Follows `trace` as far as the machine allows. Each step has one pattern for each overload of its action.
Explanation explain_trace(const MachineContext& context, const std::vector<std::vector<dsl::InvocationPattern>>& trace);

/// Returns a pattern that matches only `label`.
dsl::InvocationPattern make_exact_pattern(const Label& label);

/// Returns why no step can follow `labels`, which are ids in the label table of `context`.
std::string explain_dead_end(const MachineContext& context, const std::vector<LabelId>& labels);

}  // namespace cordon::app
