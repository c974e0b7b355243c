#include "run/test_supervisor.hpp"

#include <utility>

#include "run/monitored_system.hpp"

namespace cordon::run {
namespace {

using conformance::ConformanceFailure;
using conformance::TestResult;

class TestWorker final : public Worker {
 public:
  TestWorker(const ExecutionConfig& config, const TestSupervisor::Job& job, SharedTestState& shared_state,
             const WorkerContext& context)
      : job_(job), executor_(config, *job.labels, shared_state, context, job.call_timeout.value_or(config.timeout)) {}

  void execute_job() override {
    try {
      job_.execute(executor_);
    } catch (const ConformanceFailure& failure) {
      record_failure(failure);
    } catch (const conformance::InconclusiveTest& reason) {
      executor_.mark_inconclusive(reason.what());
    }
  }

  bool finish_job() override {
    auto isolation = conformance::SystemUnderTest::Isolation::None;
    try {
      isolation = executor_.end_test();
    } catch (const ConformanceFailure& failure) {
      record_failure(failure);
    }
    return job_.min_reuse_isolation && isolation >= *job_.min_reuse_isolation;
  }

 private:
  void record_failure(const ConformanceFailure& failure) {
    executor_.shared_state.set_verdict(TestResult::Verdict::Failed, failure.what(),
                                       TestResult::FailureKind::WrongResult);
  }

  const TestSupervisor::Job& job_;
  TestExecutor executor_;
};

}  // namespace

TestSupervisor::TestSupervisor(const ExecutionConfig& config, const Job& job, SharedTestState test_state)
    : shared_state(std::move(test_state)), config_(config), supervisor_(make_supervisor_options(job)) {}

SupervisorOptions TestSupervisor::make_supervisor_options(const Job& job) {
  // The forked processes never leave the constructor, so `job` stays valid in them.
  const auto create_worker = [this, &job](const WorkerContext& context) {
    return std::make_unique<TestWorker>(config_, job, shared_state, context);
  };
  const auto run_pending_hook = [this] {
    if (std::exchange(shared_state->is_after_hook_pending, false))
      run_hook(config_.after_hook, shared_state.get_test_name());
  };
  return {.create_worker = create_worker, .on_worker_exit = run_pending_hook, .prompt_user = config_.prompt_user};
}

std::optional<JobOutcome> TestSupervisor::run_job(const std::function<void()>& on_poll) {
  shared_state->verdict = TestResult::Verdict::Passed;
  std::optional<JobOutcome> outcome = supervisor_.run_job(on_poll);
  if (outcome) record_outcome(*outcome);
  return outcome;
}

void TestSupervisor::start_job() {
  shared_state->verdict = TestResult::Verdict::Passed;
  supervisor_.start_job();
}

TestSupervisor* TestSupervisor::poll_finished(std::span<TestSupervisor* const> busy_supervisors) {
  std::vector<WorkerSupervisor*> supervisors;
  supervisors.reserve(busy_supervisors.size());
  for (TestSupervisor* busy : busy_supervisors) supervisors.push_back(&busy->supervisor_);
  const std::optional<std::size_t> index = WorkerSupervisor::poll_finished(supervisors);
  return index ? busy_supervisors[*index] : nullptr;
}

JobOutcome TestSupervisor::collect_outcome() {
  JobOutcome outcome = supervisor_.get_outcome();
  record_outcome(outcome);
  return outcome;
}

void TestSupervisor::record_outcome(const JobOutcome& outcome) {
  const bool has_crashed = outcome.status == JobOutcome::Status::Crashed;
  if (!has_crashed && outcome.status != JobOutcome::Status::TimedOut) return;
  const std::string operation_text = describe_operation(outcome.operation, config_.adapter_interface.methods);
  const std::string message = describe_system_failure(outcome, operation_text);
  const auto failure_kind = has_crashed ? TestResult::FailureKind::Crash : TestResult::FailureKind::Hang;
  if (is_teardown(outcome.operation)) {
    shared_state.record_teardown_failure(message, failure_kind);
  } else {
    shared_state.set_verdict(TestResult::Verdict::Failed, message, failure_kind);
  }
}

}  // namespace cordon::run
