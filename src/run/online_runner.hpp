#pragma once

#include "run/execution_config.hpp"
#include "run/walk.hpp"

namespace cordon::run {

struct WalkOptions {
  std::uint64_t max_step_count = UINT64_MAX;
  std::optional<double> time_limit_seconds;
  /// The walks stop at this coverage of `coverage_kind`. The graph must already hold every item of that kind.
  std::optional<double> target_percent;
  conformance::Coverage::Kind coverage_kind = conformance::Coverage::Transitions;
  bool should_stop_when_exhausted = false;  ///< The walks stop when none can reach an uncovered transition.
  std::uint64_t max_walk_length = 0;
  std::uint64_t seed = 0;
  std::size_t memory_limit = 0;           ///< This is the graph's limit, in bytes.
  std::vector<std::uint32_t> action_ids;  ///< These are the actions that the machine offers.
  std::vector<double> weights;            ///< It is indexed by action id.
  std::function<void(std::uint64_t step_count)> on_progress;
};

/// Tests the system with walks that are chosen on the fly, and fills in all of `report` but its results. Returns the
/// last walk, which holds any failure.
Walk run_online_tests(const ExecutionConfig& config, conformance::LazyDeterminizedGraph& graph,
                      const WalkOptions& options, conformance::Report& report);

}  // namespace cordon::run
