#pragma once

#include "suite/criteria.hpp"
#include "suite/path_sampler.hpp"

namespace cordon::suite {

struct EnsembleResult {
  std::vector<Path> paths;
  double rank = 0;
  std::size_t feasible_count = 0;               ///< Some path can cover this many of the criterion's goals.
  std::vector<std::uint32_t> infeasible_goals;  ///< No path can cover these.
  std::vector<std::uint32_t> missed_goals;      ///< These are feasible, but not covered.
  bool is_optimal = false;                      ///< No other ensemble of this size ranks higher.
};

/// Returns at most `size` paths that cover as many goals as it can find. Without `size`, it returns a few paths that
/// cover every feasible goal. Its budget counts steps, so the result depends only on `seed`.
EnsembleResult optimise_ensemble(const PathSampler& sampler, Criterion& criterion, std::optional<std::size_t> size,
                                 std::uint64_t seed);

/// Returns the rank of a selection of paths, given as indexes into a pool. A higher rank is better.
using RankFunction = std::function<double(std::span<const std::uint32_t>)>;

/// Returns the `size` paths of `pool` that rank highest. It tries all selections if they are few, and otherwise runs a
/// genetic search.
EnsembleResult select_from_pool(const std::vector<Path>& pool, std::size_t size, const RankFunction& rank,
                                std::uint64_t seed);

/// Returns a rank for diversity: the sum, over each two paths, of the pairs of consecutive steps that only one of them
/// has.
RankFunction make_diversity_rank(const Graph& graph, const std::vector<Path>& pool);

}  // namespace cordon::suite
