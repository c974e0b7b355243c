#pragma once

// Converts graphs and test results to the JSON that page/graph.js reads.

#include "graph/graph.hpp"
#include "value/json.hpp"

namespace cordon::view {

/// `fields` is a Struct. `has_hidden_edges` says that the page lacks some transitions. `error` may be null.
Json state_to_json(StateId id, const Value& fields, bool is_accepting, bool has_hidden_edges, const std::string* error);
Json transition_to_json(StateId source, StateId target, const LabelTable::Entry& label);

/// Returns the first `max_state_count` states of `graph`, which are the nearest to the start, with their transitions.
Json make_graph_snapshot(const Graph& graph, const std::string& machine_name, std::uint64_t max_state_count);

/// Returns the shrunk failures, and then the tests, of a `report` that `cordon run --report` has written.
Json extract_tests(const Json& report);

}  // namespace cordon::view
