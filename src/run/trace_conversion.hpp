#pragma once

// Converts between paths of a lazy graph, sequences of labels, test suites and Cord scenarios.

#include "conformance/system_under_test.hpp"
#include "run/walk.hpp"

namespace cordon::run {

using LabelSequence = std::vector<Label>;

LabelSequence to_label_sequence(conformance::LazyDeterminizedGraph& graph, std::uint32_t initial_index,
                                const LazyGraph::Path& path);

/// Returns the path that makes each call of `plan` that the machine allows, and skips the others. The handles in `plan`
/// are renumbered as needed.
LazyGraph::Path find_closest_path(conformance::LazyDeterminizedGraph& graph, std::uint32_t initial_index,
                                  const LabelSequence& plan);

/// Returns a suite with one test for each walk. Any other response or event that the models allow is inconclusive.
conformance::Suite to_suite(const std::shared_ptr<conformance::LazyDeterminizedGraph>& graph,
                            std::span<const Walk> walks, const conformance::AdapterInterface& adapter_interface);

/// Returns the path of `walk`, followed by a path to an accepting state if one is near.
LazyGraph::Path extend_to_acceptance(conformance::LazyDeterminizedGraph& graph, const Walk& walk);
/// Returns the steps of that path in Cord.
std::string format_walk_scenario(conformance::LazyDeterminizedGraph& graph, const Walk& walk);

}  // namespace cordon::run
