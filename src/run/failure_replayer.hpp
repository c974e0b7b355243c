#pragma once

#include "run/test_supervisor.hpp"
#include "run/walk.hpp"

namespace cordon::run {

/// Identifies a failure apart from its steps and values. Failures with different signatures are likely different
/// faults.
struct FailureSignature {
  explicit FailureSignature(const conformance::TestResult& failure);
  auto operator<=>(const FailureSignature&) const = default;

  conformance::TestResult::FailureKind kind;
  /// It names the signal and the call of a crash, the observer that differs, or the action and any exception.
  std::string cause;
};

/// Executes variants of a failed test, to see whether they fail in the same way.
class FailureReplayer {
 public:
  enum class Mode : std::uint8_t {
    Fast,      ///< It reuses a worker where it can, and shortens the timeout to fit the steps of the failed test.
    Isolated,  ///< It starts a new worker for each replay, and keeps the configured timeout.
  };

  FailureReplayer(const ExecutionConfig& config, conformance::LazyDeterminizedGraph& graph,
                  const conformance::TestResult& failure, Mode mode);

  /// Executes `path`, and returns the walk that the system took if it had the same failure.
  std::optional<Walk> reproduce_failure(std::uint32_t initial_index, const LazyGraph::Path& path);

 private:
  TestSupervisor::Job make_job(const ExecutionConfig& config, double max_step_seconds, Mode mode);
  void replay_in_worker(TestExecutor& executor);

  conformance::LazyDeterminizedGraph& graph_;
  std::string test_name_;
  FailureSignature signature_;
  TestSupervisor supervisor_;  ///< It is last, since its constructor forks processes that use the other members.
};

}  // namespace cordon::run
