#pragma once

#include "run/test_executor.hpp"

namespace cordon::run {

/// Runs tests in supervised worker processes, and turns a crash or a timeout into a failed verdict in `shared_state`.
/// The workers see this process as it was at construction.
class TestSupervisor {
 public:
  struct Job {
    const LabelTable* labels;
    /// Runs one or more tests in the worker. The last one is ended for it.
    std::function<void(TestExecutor&)> execute;
    /// A worker runs another job if the system is at least this isolated afterwards. If it is unset, none is reused.
    std::optional<conformance::SystemUnderTest::Isolation> min_reuse_isolation = {};
    std::optional<double> call_timeout = {};  ///< It is in seconds, and defaults to ExecutionConfig::timeout.
  };

  TestSupervisor(const ExecutionConfig& config, const Job& job, SharedTestState test_state);

  /// Runs the job that `shared_state` selects. Returns nothing after Ctrl-C.
  std::optional<JobOutcome> run_job(const std::function<void()>& on_poll = {});

  // These three run jobs in parallel; see WorkerSupervisor.
  void start_job();
  /// Returns a supervisor whose job has ended, or null after a brief wait.
  static TestSupervisor* poll_finished(std::span<TestSupervisor* const> busy_supervisors);
  JobOutcome collect_outcome();

  SharedTestState shared_state;

 private:
  SupervisorOptions make_supervisor_options(const Job& job);
  void record_outcome(const JobOutcome& outcome);

  const ExecutionConfig& config_;
  WorkerSupervisor supervisor_;  ///< It is last, since its constructor forks processes that use the other members.
};

}  // namespace cordon::run
