#pragma once

#include "conformance/test_oracle.hpp"
#include "run/execution_config.hpp"
#include "run/shared_test_state.hpp"

namespace cordon::run {

/// Executes tests inside a worker process. It owns the system under test, runs the hooks, and records in shared memory
/// what its TestOracle observes. Its functions throw as those of the oracle do.
class TestExecutor final : private conformance::TestOracle::Listener {
 public:
  /// `call_timeout` is in seconds, and replaces `execution_config.timeout` for calls.
  TestExecutor(const ExecutionConfig& execution_config, const LabelTable& labels, SharedTestState& test_state,
               WorkerContext context, double call_timeout);

  void begin_test(const std::string& test_name, conformance::TestOracle::ModelAccess model_access);
  /// Is called after the last step of a test that has neither failed nor become inconclusive.
  void finish_steps(bool is_accepting);
  void mark_inconclusive(std::string_view reason);
  /// It may be called repeatedly, and also if begin_test() has failed or was never called.
  conformance::SystemUnderTest::Isolation end_test();

  /// Executes a step and appends it to the trace. `to_trace_step` converts an index into `expected_steps.steps`.
  template <class Function>
  conformance::StepOutcome execute_step(const conformance::ExpectedSteps& expected_steps, Function to_trace_step) {
    oracle_.confirm_observers(expected_steps.quiescence);
    // The planned step is recorded first, so that the trace shows it if the system crashes.
    shared_state.steps.push_back(to_trace_step(0));
    shared_state->is_last_unfinished = true;
    ++shared_state->step_count;
    const conformance::StepOutcome outcome = oracle_.execute_step(expected_steps);
    shared_state->is_last_unfinished = false;
    if (outcome.kind == conformance::StepOutcome::Kind::NoEvent) {
      shared_state.steps.pop_back();
      --shared_state->step_count;
    } else if (outcome.step_index != 0) {
      get_last_step().index = to_trace_step(outcome.step_index).index;
    }
    return outcome;
  }
  TraceStep& get_last_step() const { return shared_state.steps.get_items().back(); }
  /// Calls `config.on_step`, if it is set.
  void report_progress(bool is_end) const;

  conformance::TestOracle& get_oracle() { return oracle_; }
  std::optional<std::string> prompt_user(const std::string& prompt) override { return context_.prompt_user(prompt); }

  const ExecutionConfig& config;
  SharedTestState& shared_state;

 private:
  void record_failure(std::string_view reason, conformance::TestResult::FailureKind failure_kind) override {
    shared_state.set_verdict(conformance::TestResult::Verdict::Failed, reason, failure_kind);
  }
  void record_response(std::string_view response) override { shared_state.record_response(response); }
  void record_mocked_step() override;

  WorkerContext context_;
  std::unique_ptr<conformance::SystemUnderTest> system_;  ///< It is null if every method is mocked.
  conformance::TestOracle oracle_;
  std::string test_name_;
  bool is_system_running_ = false;
  conformance::SystemUnderTest::Isolation isolation_ = conformance::SystemUnderTest::Isolation::SeparateProcess;
};

}  // namespace cordon::run
