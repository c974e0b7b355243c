#include "run/online_runner.hpp"

#include <fmt/format.h>

#include <chrono>

#include "run/coverage_tracker.hpp"
#include "run/online_test_driver.hpp"
#include "run/test_supervisor.hpp"
#include "run/walk_strategy.hpp"
#include "support/memory.hpp"

namespace cordon::run {
namespace {

using Clock = std::chrono::steady_clock;
using conformance::LazyDeterminizedGraph;
using conformance::TestResult;

constexpr std::uint64_t max_empty_walks = 50;
constexpr std::size_t max_reason_length = 4096;

/// A worker is replaced when it has grown by this much beyond its graph: the system may leak, and labels accumulate.
constexpr std::size_t worker_memory_margin = std::size_t{256} << 20;
constexpr std::uint64_t steps_between_memory_checks = 50'000;

/// Is shared between the parent and its successive workers.
struct WalkStatistics {
  std::atomic<bool> is_time_up = false;  ///< The parent sets this, and a worker sets the other fields.
  conformance::Coverage coverage;
  std::uint64_t walk_count = 0;
  std::uint64_t conclusive_walk_count = 0;  ///< These walks have ended without a failure, and are not inconclusive.
  std::uint64_t passed_walk_count = 0;      ///< These have also taken a step.
  OnlineTestDriver::CompletionState completion;
  std::uint64_t empty_walk_count = 0;  ///< This many consecutive walks have taken no step.
  bool is_exhausted = false;
};

/// Starts workers one after another until there is a reason to stop. A worker runs many walks if the
/// system leaves no state behind.
class OnlineRunner final : private OnlineTestDriver::Listener {
 public:
  OnlineRunner(const ExecutionConfig& config, LazyDeterminizedGraph& graph, const WalkOptions& options)
      : config_(config),
        graph_(graph),
        options_(options),
        tracker_(graph, options.action_ids, options.memory_limit),
        strategy_(graph, options.weights),
        shared_state_(OnlineTestDriver::get_max_trace_length(config, options.max_walk_length)) {
    statistics_->coverage = tracker_.compute_coverage();
  }

  Walk run_walks(conformance::Report& report) {
    const TestSupervisor::Job job{.labels = &graph_.machine->get_labels(),
                                  .execute = [this](TestExecutor& executor) { run_walks_in_worker(executor); }};
    std::optional<JobOutcome> outcome;
    std::optional<std::string_view> stop_reason;
    while (!stop_reason) {
      tracker_.replay_log();
      outcome = TestSupervisor(config_, job, shared_state_).run_job([this] { poll_progress(); });
      poll_progress();
      stop_reason = outcome ? find_stop_reason() : "Ctrl-C was pressed";
      if (shared_state_.has_failed() || (outcome && outcome->error)) stop_reason = "a step failed";
    }
    tracker_.replay_log();
    fill_report(report, *stop_reason, outcome.has_value());
    return read_last_walk(outcome.value_or(JobOutcome()));
  }

 private:
  double get_elapsed_seconds() const { return std::chrono::duration<double>(Clock::now() - start_time_).count(); }
  std::string get_walk_name() const { return fmt::format("walk {}", statistics_->walk_count); }

  bool is_coverage_reached() const {
    if (!options_.target_percent) return false;
    const auto [covered_count, total_count] = statistics_->coverage.counts[options_.coverage_kind];
    return 100.0 * static_cast<double>(covered_count) >= *options_.target_percent * static_cast<double>(total_count);
  }

  std::optional<std::string_view> find_stop_reason() const {
    if (shared_state_->step_count > 0 && is_coverage_reached()) return "the coverage level is reached";
    if (shared_state_->step_count >= options_.max_step_count) return "the number of steps is reached";
    if (statistics_->is_time_up) return "the time is up";
    if (statistics_->empty_walk_count >= max_empty_walks) return "no walk takes a step";
    if (statistics_->is_exhausted && options_.should_stop_when_exhausted) return "no walk can reach anything new";
    return {};
  }

  void poll_progress() const {
    if (options_.time_limit_seconds && get_elapsed_seconds() >= *options_.time_limit_seconds)
      statistics_->is_time_up = true;
    if (options_.on_progress) options_.on_progress(shared_state_->step_count);
  }

  void fill_report(conformance::Report& report, std::string_view stop_reason, bool is_last_walk_finished) const {
    const std::uint64_t other_count = statistics_->walk_count - statistics_->conclusive_walk_count;
    const bool is_last_walk_other = other_count != 0 && (shared_state_.has_failed() || !is_last_walk_finished);
    report.walks = {.seed = options_.seed,
                    .walk_count = statistics_->walk_count,
                    .inconclusive_count = other_count - (is_last_walk_other ? 1 : 0),
                    .stop_reason = std::string(stop_reason),
                    .inconclusive_reason = copy_to_string(inconclusive_reason_),
                    .has_missed_goal = options_.target_percent && !is_coverage_reached(),
                    .has_missed_event = statistics_->completion.has_missed_event};
    report.coverage = statistics_->coverage;
    tracker_.list_omissions(config_, report.omissions);
    for (const std::uint32_t action_id :
         report.walks->inconclusive_count == 0 ? std::set<std::uint32_t>() : tracker_.get_seen_calls(config_)) {
      if (config_.is_exercised.get_items()[action_id] == 0 && options_.weights[action_id] != 0)
        report.omissions.blocked_actions.push_back(config_.adapter_interface.methods[action_id].get_full_name());
    }
    report.step_count = shared_state_->step_count;
    report.mocked_step_count = shared_state_->mocked_step_count;
  }

  /// Unless the last walk has failed, its verdict is replaced with that of all the walks together.
  Walk read_last_walk(const JobOutcome& outcome) const {
    Walk walk = read_walk(shared_state_, graph_, get_walk_name(), outcome);
    walk.result.seconds = get_elapsed_seconds();
    if (walk.result.has_failed()) return walk;
    if (statistics_->passed_walk_count == 0) {
      walk.result.verdict = TestResult::Verdict::Inconclusive;
      if (walk.result.message.empty()) walk.result.message = "no walk took a step and was conclusive";
    } else {
      walk.result.verdict = TestResult::Verdict::Passed;
      walk.result.message.clear();
    }
    return walk;
  }

  // The remaining functions run in a worker.

  /// Runs walks for as long as this process can give each one a fresh system.
  void run_walks_in_worker(TestExecutor& executor) {
    tracker_.start_logging();
    OnlineTestDriver driver(graph_, executor, this);
    const std::size_t max_resident_memory = get_resident_memory() + (3 * options_.memory_limit) + worker_memory_margin;
    std::uint64_t next_memory_check = shared_state_->step_count + steps_between_memory_checks;
    do {
      try {
        run_walk(driver);
      } catch (const conformance::InconclusiveTest& reason) {
        executor.mark_inconclusive(reason.what());
        inconclusive_reason_.assign(std::string_view(reason.what()));
      }
      statistics_->empty_walk_count = shared_state_.steps.empty() ? statistics_->empty_walk_count + 1 : 0;
      const conformance::SystemUnderTest::Isolation isolation = executor.end_test();
      if (shared_state_->verdict == TestResult::Verdict::Passed) {
        ++statistics_->conclusive_walk_count;
        if (!shared_state_.steps.empty()) ++statistics_->passed_walk_count;
      }
      if (isolation == conformance::SystemUnderTest::Isolation::None || shared_state_.has_failed()) return;
      graph_.end_walk();
      if (shared_state_->step_count >= next_memory_check) {
        next_memory_check = shared_state_->step_count + steps_between_memory_checks;
        if (get_resident_memory() > max_resident_memory) return;
      }
    } while (!find_stop_reason());
  }

  void run_walk(OnlineTestDriver& driver) {
    if (!config_.adapter_interface.has_events)
      graph_.sampler = [this](std::span<const SuccessorGenerator::CallGroup> calls) {
        return strategy_.sample_call(calls);
      };
    const std::uint32_t initial_index = strategy_.begin_walk(options_.seed, statistics_->walk_count++);
    driver.begin_walk(initial_index, get_walk_name());
    for (std::uint64_t remaining_steps = options_.max_walk_length; remaining_steps > 0; --remaining_steps) {
      const std::optional<std::uint32_t> planned_edge = strategy_.choose_edge(driver.get_node(), remaining_steps);
      statistics_->is_exhausted = strategy_.is_exhausted();
      if (!planned_edge || find_stop_reason() || graph_.is_walk_too_large()) break;
      driver.execute_edge(*planned_edge);
    }
    graph_.sampler = {};
    driver.head_for_acceptance(options_.max_walk_length, options_.weights, statistics_->completion);
    driver.finish_walk();
  }

  void on_edge_missed(LazyGraph::Node& source, std::uint32_t planned_edge) override {
    tracker_.record_miss(source, planned_edge);
  }

  void on_edge_covered(LazyGraph::Node& source, std::uint32_t executed_edge) override {
    if (tracker_.mark_covered(source, executed_edge)) statistics_->coverage = tracker_.compute_coverage();
  }

  const ExecutionConfig& config_;
  LazyDeterminizedGraph& graph_;
  const WalkOptions& options_;
  const Clock::time_point start_time_ = Clock::now();
  CoverageTracker tracker_;
  WalkStrategy strategy_;
  SharedTestState shared_state_;
  SharedValue<WalkStatistics> statistics_;
  SharedList<char> inconclusive_reason_{max_reason_length};
};

}  // namespace

Walk run_online_tests(const ExecutionConfig& config, LazyDeterminizedGraph& graph, const WalkOptions& options,
                      conformance::Report& report) {
  return OnlineRunner(config, graph, options).run_walks(report);
}

}  // namespace cordon::run
