#pragma once

#include "explore/search.hpp"
#include "support/error.hpp"

namespace cordon::explore {

/// A path from an initial state. It has one more state than it has labels.
struct Trace {
  std::vector<StateId> states;
  std::vector<LabelId> labels;
  std::size_t cycle_length = 0;  ///< This many of its last steps form a cycle.
};

/// Returns a shortest trace to each of `targets`. It needs no edges, since it expands the levels of the search again,
/// from the last to the first.
std::vector<Trace> find_shortest_traces(const Exploration& exploration, const std::vector<StateId>& targets);

Trace make_lasso_trace(const Graph& graph, const LivenessViolation& violation);

/// Formats the initial state, then a line for each step with the fields that it changed.
std::string format_trace(const Graph& graph, const Trace& trace);

/// Returns an Error that shows `failure`, the `state` in which it happened, and a trace to that state.
Error make_error_with_trace(const ModelFailure& failure, const Exploration& exploration, StateId state);

}  // namespace cordon::explore
