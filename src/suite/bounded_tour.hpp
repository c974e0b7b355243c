#pragma once

// Heuristics that cover all goals with paths of at most `max_length` steps, which must be at least
// Goals::get_min_length_limit().

#include "suite/goals.hpp"

namespace cordon::suite {

/// Builds each path through the farthest uncovered goal, and extends it to near ones while they fit. Its time is nearly
/// linear in the size of the result, which is empty if it would have more than `max_step_count` steps.
std::vector<Path> compute_greedy_tour(const GraphDistances& distances, const Goals& goals, std::uint64_t max_length,
                                      std::size_t max_step_count);

/// Splits `long_paths` at the points that add the fewest steps.
std::vector<Path> split_tour(const GraphDistances& distances, const Goals& goals, std::uint64_t max_length,
                             const std::vector<Path>& long_paths);

/// Shortens each path to the part that covers goals that no other path does, and drops the paths that have none.
std::vector<Path> trim_paths(const GraphDistances& distances, const Goals& goals, std::vector<Path> paths);

}  // namespace cordon::suite
