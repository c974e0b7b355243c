#include "run/test_executor.hpp"

#include <utility>

#include "run/monitored_system.hpp"

namespace cordon::run {
namespace {

using conformance::ConformanceFailure;
using conformance::SystemUnderTest;

std::unique_ptr<SystemUnderTest> create_monitored_system(const ExecutionConfig& config, Heartbeat& heartbeat,
                                                         double call_timeout) {
  if (!config.create_system) return nullptr;
  return std::make_unique<MonitoredSystem>(config.create_system(), heartbeat,
                                           MonitoredSystem::Timeouts{.call = call_timeout, .other = config.timeout});
}

}  // namespace

TestExecutor::TestExecutor(const ExecutionConfig& execution_config, const LabelTable& labels,
                           SharedTestState& test_state, WorkerContext context, double call_timeout)
    : config(execution_config),
      shared_state(test_state),
      context_(std::move(context)),
      system_(create_monitored_system(config, context_.heartbeat, call_timeout)),
      oracle_(config.adapter_interface, config.mocks, labels, system_.get(), *this, config.is_exercised.get_items()) {}

void TestExecutor::begin_test(const std::string& test_name, conformance::TestOracle::ModelAccess model_access) {
  shared_state.begin_test(test_name);
  oracle_.begin_test(test_name, std::move(model_access));
  test_name_ = test_name;
  shared_state->is_after_hook_pending = true;
  if (const auto hook_error = run_hook(config.before_hook, test_name))
    throw ConformanceFailure("the command before the test, " + *hook_error);
  is_system_running_ = system_ != nullptr;
  if (is_system_running_) system_->begin_test(test_name);
}

void TestExecutor::finish_steps(bool is_accepting) {
  oracle_.confirm_observers(conformance::TestCase::Quiescence::Allowed);
  oracle_.confirm_free_inputs();
  shared_state->has_accepted = is_accepting;
}

void TestExecutor::mark_inconclusive(std::string_view reason) {
  shared_state.set_verdict(conformance::TestResult::Verdict::Inconclusive, reason,
                           conformance::TestResult::FailureKind::WrongResult);
}

SystemUnderTest::Isolation TestExecutor::end_test() {
  if (std::exchange(is_system_running_, false)) {
    isolation_ = SystemUnderTest::Isolation::None;
    try {
      isolation_ = system_->end_test();
      report_progress(true);
    } catch (const ConformanceFailure& failure) {
      shared_state.record_teardown_failure(failure.what(), conformance::TestResult::FailureKind::WrongResult);
    }
  }
  if (std::exchange(shared_state->is_after_hook_pending, false)) {
    if (const auto hook_error = run_hook(config.after_hook, test_name_))
      throw ConformanceFailure("the command after the test, " + *hook_error);
  }
  return isolation_;
}

void TestExecutor::report_progress(bool is_end) const {
  if (config.on_step) config.on_step({shared_state->job_index, shared_state.steps.size(), is_end});
}

void TestExecutor::record_mocked_step() {
  get_last_step().is_mocked = 1;
  ++shared_state->mocked_step_count;
}

}  // namespace cordon::run
