#include "run/suite_runner.hpp"

#include <fmt/format.h>

#include <list>

#include "run/test_supervisor.hpp"
#include "support/interrupt.hpp"

namespace cordon::run {
namespace {

using Clock = std::chrono::steady_clock;

using conformance::Suite;
using conformance::TestCase;
using conformance::TestResult;

/// After this many consecutive tests have failed before their first step, the remaining tests are skipped.
constexpr int max_startup_failures = 3;
/// A trace has room for at most this many steps beyond the nodes of its test.
constexpr std::uint64_t max_loop_step_count = 10'000'000;

/// Returns the initial states of `models` that have the data at the start of `test`.
std::vector<State> find_start_states(conformance::UnslicedModels& models, const Suite& suite, const TestCase& test) {
  std::vector<State> states = models.machine->get_initial_states();
  if (states.size() > 1 && test.initial_state != no_state) {
    const std::string start_data = to_text(suite.get_expected_state(test.initial_state).data.front());
    std::erase_if(states, [&](const State& state) {
      return to_text(models.get_generator().describe_state(state.to_view())) != start_data;
    });
  }
  return states;
}

conformance::TestOracle::ModelAccess make_model_access(const ExecutionConfig& config, const Suite& suite,
                                                       const TestCase& test) {
  if (!config.make_machine) return {};
  const auto is_refuted = [&](const conformance::History& history, conformance::Mismatch mismatch) {
    conformance::UnslicedModels models(config.make_machine(), suite.adapter_config.tolerance);
    return conformance::is_refuted(models, config.adapter_interface, find_start_states(models, suite, test), history,
                                   mismatch);
  };
  const auto find_dependence = [&](const conformance::History& history) {
    conformance::UnslicedModels models(config.make_machine(), suite.adapter_config.tolerance);
    return conformance::find_free_input_dependence(models, config.adapter_interface,
                                                   find_start_states(models, suite, test), history);
  };
  return {.is_refuted = is_refuted, .find_dependence = find_dependence};
}

void execute_test(const Suite& suite, const TestCase& test, TestExecutor& executor) {
  conformance::TestOracle& oracle = executor.get_oracle();
  const auto get_state = [&](StateId state) {
    return state == no_state ? Suite::ExpectedState() : suite.get_expected_state(state);
  };
  executor.begin_test(test.name, make_model_access(executor.config, suite, test));
  oracle.check_state({}, 0, {}, [&](std::uint32_t /*step_index*/) { return get_state(test.initial_state); });
  executor.report_progress(false);

  std::uint32_t node_index = test.nodes.empty() ? TestCase::end : 0;
  for (std::uint64_t step_count = 0; node_index < test.nodes.size(); ++step_count) {
    if (step_count >= test.nodes.size() && step_count - test.nodes.size() >= suite.adapter_config.loop_bound)
      throw conformance::InconclusiveTest("the system stays in a loop for longer than LoopBound");
    const TestCase::Node& node = test.nodes[node_index];
    const std::span steps = test.get_steps(node_index);
    const auto to_trace_step = [&](std::uint32_t step_index) { return TraceStep{node.first_step + step_index}; };
    const conformance::StepOutcome outcome = executor.execute_step(
        {.steps = steps, .quiescence = node.quiescence, .is_on_planned_path = node_index < test.planned_step_count},
        to_trace_step);
    if (!outcome.is_taken()) break;
    const std::uint32_t step_index = oracle.check_state(
        steps, outcome.step_index, {}, [&](std::uint32_t index) { return get_state(steps[index].state); });
    executor.get_last_step().index = to_trace_step(step_index).index;
    executor.report_progress(false);
    node_index = steps[step_index].next_node;
    if (node_index == TestCase::inconclusive)
      conformance::TestOracle::throw_outside_slice(suite.get_label(steps[step_index]));
  }
  executor.finish_steps(true);
  if (node_index == TestCase::end) {
    oracle.peek_event({}, TestCase::Quiescence::Allowed);
    oracle.require_allowed_event({});
  }
  if (!test.nodes.empty() && executor.shared_state.steps.empty())
    throw conformance::InconclusiveTest("no event came, so the system took no step");
}

/// Adds the calls that `test` could have made from the node of `step_index` on.
void collect_remaining_calls(const Suite& suite, const TestCase& test, std::uint32_t step_index,
                             std::set<std::uint32_t>& action_ids) {
  const auto first_node = static_cast<std::uint32_t>(
      std::ranges::upper_bound(test.nodes, step_index, {}, &TestCase::Node::first_step) - test.nodes.begin() - 1);
  std::set visited{first_node};
  for (std::vector stack{first_node}; !stack.empty();) {
    const std::span steps = test.get_steps(stack.back());
    stack.pop_back();
    for (const TestCase::Step& step : steps) {
      if (const Action& action = *suite.get_label(step).action; !action.is_event) action_ids.insert(action.id);
      if (step.next_node < test.nodes.size() && visited.insert(step.next_node).second) stack.push_back(step.next_node);
    }
  }
}

TestResult read_test_result(const SharedTestState& shared_state, const JobOutcome& outcome, const Suite& suite,
                            const TestCase& test) {
  TestResult result = shared_state.get_result(test.name, outcome);
  result.initial_state = test.initial_state;
  result.get_expected_state = suite.get_expected_state;
  for (const TraceStep step : shared_state.steps.get_items()) {
    // The system under test may have overwritten the index.
    if (step.index >= test.steps.size()) continue;
    const TestCase::Step& test_step = test.steps[step.index];
    result.steps.push_back({&suite.get_label(test_step), test_step.state, step.is_mocked != 0});
  }
  return result;
}

/// Distributes tests over parallel supervisors, and reports their results in order.
class SuiteRunner {
 public:
  SuiteRunner(const ExecutionConfig& config, const Suite& suite, const SuiteRunOptions& options)
      : suite_(suite), options_(options), results_(options.tests.size()) {
    std::size_t max_node_count = 0;
    for (const TestCase* test : options.tests) max_node_count = std::max(max_node_count, test->nodes.size());
    const std::size_t max_step_count =
        max_node_count + std::min(suite.adapter_config.loop_bound, max_loop_step_count) + 1;
    const auto execute = [&](TestExecutor& executor) {
      execute_test(suite, *options.tests[executor.shared_state->job_index], executor);
    };
    const TestSupervisor::Job job{.labels = suite.labels,
                                  .execute = execute,
                                  .min_reuse_isolation = conformance::SystemUnderTest::Isolation::SeparateProcess};
    while (supervisors_.size() < std::min<std::size_t>(options.job_count, options.tests.size()))
      supervisors_.emplace_back(config, job, SharedTestState(max_step_count));
  }

  std::vector<TestResult> run_all() {
    for (TestSupervisor& supervisor : supervisors_) dispatch_next_test(supervisor);
    while (!busy_.empty() && !is_interrupted()) {
      if (TestSupervisor* const finished = TestSupervisor::poll_finished(busy_)) collect_result(*finished);
    }
    supervisors_.clear();
    for (std::size_t index = 0; index < results_.size(); ++index) {
      if (!results_[index])
        results_[index] = {.name = options_.tests[index]->name,
                           .message = is_interrupted() ? "stopped by Ctrl-C" : "the system does not start"};
    }
    report_ready_results();
    return std::move(reported_results_);
  }

  std::set<std::uint32_t> interrupted_calls;  ///< An inconclusive test would have gone on with these actions.

 private:
  struct RunningTest {
    std::size_t index;
    Clock::time_point start_time;
  };

  void dispatch_next_test(TestSupervisor& supervisor) {
    if (next_test_index_ == results_.size() || startup_failure_count_ >= max_startup_failures) return;
    running_[&supervisor] = {next_test_index_, Clock::now()};
    supervisor.shared_state->job_index = static_cast<std::uint32_t>(next_test_index_++);
    supervisor.start_job();
    busy_.push_back(&supervisor);
  }

  void collect_result(TestSupervisor& supervisor) {
    const auto [index, start_time] = running_[&supervisor];
    TestResult& result = results_[index].emplace(
        read_test_result(supervisor.shared_state, supervisor.collect_outcome(), suite_, *options_.tests[index]));
    if (const TestCase& test = *options_.tests[index];
        result.verdict == TestResult::Verdict::Inconclusive && !test.nodes.empty()) {
      const std::span trace = supervisor.shared_state.steps.get_items();
      collect_remaining_calls(suite_, test, trace.empty() ? 0 : trace.back().index, interrupted_calls);
    }
    result.seconds = std::chrono::duration<double>(Clock::now() - start_time).count();
    startup_failure_count_ = result.has_failed() && result.steps.empty() ? startup_failure_count_ + 1 : 0;
    std::erase(busy_, &supervisor);
    dispatch_next_test(supervisor);
    report_ready_results();
  }

  void report_ready_results() {
    while (reported_results_.size() < results_.size() && results_[reported_results_.size()]) {
      reported_results_.push_back(*std::move(results_[reported_results_.size()]));
      options_.on_result(reported_results_.back());
    }
  }

  const Suite& suite_;
  const SuiteRunOptions& options_;
  std::list<TestSupervisor> supervisors_;
  std::vector<TestSupervisor*> busy_;
  std::map<TestSupervisor*, RunningTest> running_;
  std::vector<std::optional<TestResult>> results_;
  std::vector<TestResult> reported_results_;
  std::size_t next_test_index_ = 0;
  int startup_failure_count_ = 0;
};

}  // namespace

void run_tests(const ExecutionConfig& config, const Suite& suite, const SuiteRunOptions& options,
               conformance::Report& report) {
  SuiteRunner runner(config, suite, options);
  report.results = runner.run_all();
  for (const std::uint32_t action_id : runner.interrupted_calls) {
    if (config.is_exercised.get_items()[action_id] == 0)
      report.omissions.blocked_actions.push_back(config.adapter_interface.methods[action_id].get_full_name());
  }
  for (const TestResult& result : report.results) {
    report.step_count += result.steps.size();
    report.mocked_step_count += std::ranges::count_if(result.steps, &TestResult::Step::is_mocked);
  }
}

TestResult make_planned_result(const Suite& suite, const TestCase& test) {
  TestResult result{
      .name = test.name, .initial_state = test.initial_state, .get_expected_state = suite.get_expected_state};
  for (std::size_t node_index = 0; node_index < test.planned_step_count; ++node_index) {
    const TestCase::Step& step = test.get_steps(node_index).front();
    result.steps.push_back({&suite.get_label(step), step.state});
  }
  return result;
}

}  // namespace cordon::run
