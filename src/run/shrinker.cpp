#include "run/shrinker.hpp"

#include "run/walk_finder.hpp"
#include "run/walk_minimizer.hpp"
#include "support/interrupt.hpp"

namespace cordon::run {
namespace {

using Clock = std::chrono::steady_clock;
using conformance::LazyDeterminizedGraph;
using conformance::ShrinkResult;
using conformance::TestResult;

/// A walk is replayed at most this often before its failure counts as flaky.
constexpr std::size_t max_retry_count = 10;
/// A shrunk walk is replayed until it has failed this often, unless each replay waits for a timeout.
constexpr std::size_t confirmation_count = 3;

/// Returns the walk with exactly the steps of `failure`, if the graph has one.
std::optional<Walk> find_failed_walk(LazyDeterminizedGraph& graph, const TestResult& failure) {
  Walk walk = WalkFinder(graph).find_longest_prefix(failure);
  if (walk.path.size() != failure.steps.size()) return {};
  walk.result = failure;
  return walk;
}

/// Minimizes a failed walk, and confirms that the result fails in isolation.
class Shrinker {
 public:
  /// The counts and `has_timed_out` are written to `statistics`.
  Shrinker(const ExecutionConfig& config, LazyDeterminizedGraph& graph, const Walk& original, double seconds,
           ShrinkResult& statistics)
      : config_(config),
        graph_(graph),
        original_(original),
        deadline_(Clock::now() + std::chrono::duration_cast<Clock::duration>(std::chrono::duration<double>(seconds))),
        statistics_(statistics) {}

  /// Returns the original walk if no smaller one is confirmed.
  Walk shrink_walk() {
    // The fast mode can report failures that only its short timeout or its reused process causes.
    for (const FailureReplayer::Mode mode : {FailureReplayer::Mode::Fast, FailureReplayer::Mode::Isolated}) {
      const std::optional<Walk> minimized = minimize_walk(mode);
      if (!minimized) break;
      FailureReplayer replayer(config_, graph_, original_.result, FailureReplayer::Mode::Isolated);
      const TestResult::FailureKind kind = minimized->result.failure_kind;
      const bool is_slow = kind == TestResult::FailureKind::Hang || kind == TestResult::FailureKind::MissingEvent;
      if (const std::optional<Walk> confirmed = retry_walk(replayer, *minimized, is_slow ? 1 : confirmation_count))
        return confirmed->path.size() <= minimized->path.size() ? *confirmed : *minimized;
      // The retry counts must describe the walk that is returned.
      if (mode == FailureReplayer::Mode::Isolated) retry_walk(replayer, original_, confirmation_count);
    }
    return original_;
  }

 private:
  /// Returns nothing if the original failure cannot be reproduced.
  std::optional<Walk> minimize_walk(FailureReplayer::Mode mode) {
    FailureReplayer replayer(config_, graph_, original_.result, mode);
    std::optional<Walk> reproduced = retry_walk(replayer, original_, 1);
    if (!reproduced) return {};
    WalkMinimizer minimizer(replayer, graph_, *std::move(reproduced), deadline_);
    minimizer.minimize_walk();
    statistics_.attempt_count += minimizer.get_attempt_count();
    statistics_.has_timed_out = minimizer.is_budget_exhausted();
    return minimizer.get_best_walk();
  }

  /// Replays `walk` until it has failed `required_count` times, and returns the last failure, if there is one.
  std::optional<Walk> retry_walk(FailureReplayer& replayer, const Walk& walk, std::size_t required_count) {
    statistics_.retry_count = 0;
    statistics_.reproduced_count = 0;
    std::optional<Walk> failing_walk;
    while (statistics_.retry_count < max_retry_count && statistics_.reproduced_count < required_count) {
      if (is_interrupted() || (statistics_.retry_count > 0 && Clock::now() > deadline_)) break;
      ++statistics_.retry_count;
      if (std::optional<Walk> reproduced = replayer.reproduce_failure(walk.initial_index, walk.path)) {
        ++statistics_.reproduced_count;
        failing_walk = std::move(reproduced);
      }
    }
    return failing_walk;
  }

  const ExecutionConfig& config_;
  LazyDeterminizedGraph& graph_;
  const Walk& original_;
  Clock::time_point deadline_;
  ShrinkResult& statistics_;
};

}  // namespace

std::optional<ShrinkResult> shrink_failure(const ExecutionConfig& config,
                                           const std::shared_ptr<LazyDeterminizedGraph>& graph,
                                           const TestResult& failure, double seconds) {
  const std::optional<Walk> original = find_failed_walk(*graph, failure);
  if (!original) return {};
  ShrinkResult shrink_result;
  Walk walk = seconds == 0 ? *original : Shrinker(config, *graph, *original, seconds, shrink_result).shrink_walk();
  // An interrupted replay must not make the failure look flaky.
  if (is_interrupted()) {
    shrink_result.retry_count = 0;
    shrink_result.reproduced_count = 0;
  }
  for (std::size_t i = 0; i < walk.result.steps.size(); ++i) walk.result.steps[i].state = to_id<StateId>(i + 1);
  attach_expected_states(walk, graph);
  shrink_result.cord_scenario = format_walk_scenario(*graph, walk);
  const Walk complete_walk{walk.initial_index, extend_to_acceptance(*graph, walk), {.name = walk.result.name}};
  shrink_result.suite = to_suite(graph, {&complete_walk, 1}, config.adapter_interface);
  shrink_result.result = std::move(walk.result);
  return shrink_result;
}

}  // namespace cordon::run
