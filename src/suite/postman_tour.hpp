#pragma once

#include "graph/graph_distances.hpp"
#include "suite/min_cost_flow.hpp"

namespace cordon::suite {

/// Returns paths that cover every live edge in the fewest steps, and among those in the fewest paths.
std::vector<Path> compute_postman_tour(const GraphDistances& distances, FlowSolver solver = FlowSolver::Automatic);

}  // namespace cordon::suite
