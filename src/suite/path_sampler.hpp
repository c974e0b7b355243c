#pragma once

#include <optional>
#include <set>

#include "graph/graph_distances.hpp"
#include "support/random.hpp"

namespace cordon::suite {

struct RunCount {
  std::string total;  ///< It is in decimal, since it may exceed 64 bits.
  std::string ending_in_errors;
};

/// Counts the paths from an initial state to a state with no edges. Returns nothing if `graph` has a cycle.
std::optional<RunCount> count_runs(const Graph& graph);

/// Marks the accepting states that have no edges, or from which no state without edges is reachable.
std::vector<bool> find_run_end_states(const Graph& graph);

/// Enumerates and samples the complete runs of a graph: the non-empty paths from an initial state to an end state, up
/// to a length limit.
class PathSampler {
 public:
  /// Without `max_length`, the length is unlimited on an acyclic graph. On any other, the limit is twice what it takes
  /// to cover each edge, and at least 20. Throws an Error if `max_length` excludes every run.
  PathSampler(const Graph& graph, const std::vector<bool>& is_end_state, std::optional<std::uint64_t> max_length);
  PathSampler(const PathSampler&) = delete;
  PathSampler& operator=(const PathSampler&) = delete;

  /// Returns whether a path that has reached `state` in `step_count` steps can still end within the limit.
  bool can_end(StateId state, std::uint64_t step_count) const {
    return distances.to_acceptance.has_path(state) &&
           step_count + distances.to_acceptance.distance[state] <= length_limit;
  }
  /// Returns all runs in lexicographic order, or nothing if there are more than `max_path_count`.
  std::optional<std::vector<Path>> enumerate_paths(std::size_t max_path_count) const;
  /// Draws `count` distinct runs uniformly from those that are not in `excluded`, or fewer if there are no more.
  std::vector<Path> sample_paths(std::size_t count, RandomGenerator& random, std::set<Path> excluded) const;

 private:
  Graph structure_;  ///< Its accepting states are the end states.
  std::optional<std::vector<StateId>> topological_order_;

 public:
  const GraphDistances distances;
  std::uint64_t length_limit = 0;
  bool is_length_limited = true;  ///< The limit excludes some runs.
};

}  // namespace cordon::suite
