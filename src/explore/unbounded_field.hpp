#pragma once

#include "graph/graph.hpp"

namespace cordon::explore {

/// Describes why `graph` may be incomplete: a field or a scenario that still grows when the machine is run far beyond
/// the graph, or else the field with the most distinct values. Returns an empty string if no field varies.
std::string describe_unbounded_field(const Graph& graph);

}  // namespace cordon::explore
