#pragma once

// These functions implement `construct accepting paths` and `construct requirement coverage`.

#include "dsl/behaviour.hpp"
#include "graph/graph.hpp"

namespace cordon::app {

Graph prune_to_accepting_paths(const Graph& graph, const dsl::Settings& options);
Graph prune_to_requirement_coverage(const Graph& graph, const dsl::Settings& options, SourceRange location,
                                    Warnings& warnings);

}  // namespace cordon::app
