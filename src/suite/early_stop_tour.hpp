#pragma once

#include "suite/goals.hpp"

namespace cordon::suite {

/// The least length of a test that does not reach a state without live edges.
struct MinimumLength {
  std::uint64_t step_count = 0;
  std::function<std::uint32_t(EdgeId)> count_edge_steps;
};

/// Returns paths that cover `goals`. Each ends in the first accepting state after a new goal at which it has
/// `min_length`.
std::vector<Path> compute_early_stop_tour(const GraphDistances& distances, const Goals& goals,
                                          const MinimumLength& min_length);

/// Extends each of `paths` that is shorter than `min_length` to a later accepting state, where there is one.
void extend_short_paths(const GraphDistances& distances, const Goals& goals, const MinimumLength& min_length,
                        std::vector<Path>& paths);

}  // namespace cordon::suite
