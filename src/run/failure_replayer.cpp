#include "run/failure_replayer.hpp"

#include "run/online_test_driver.hpp"

namespace cordon::run {
namespace {

// In the fast mode, a call may take this long, plus this multiple of the slowest call of the failed test.
constexpr double min_replay_timeout_seconds = 0.05;
constexpr double replay_timeout_factor = 10;

}  // namespace

FailureSignature::FailureSignature(const conformance::TestResult& failure) : kind(failure.failure_kind) {
  // The values in a message vary with the steps, and follow its first colon or its first "expected".
  cause = failure.message.substr(0, std::min(failure.message.find(':'), failure.message.find("expected ")));
  if (!failure.is_last_unfinished || failure.steps.empty() || kind != conformance::TestResult::FailureKind::WrongResult)
    return;
  const Action& action = *failure.steps.back().label->action;
  const auto response = failure.actual_responses.find(failure.steps.size() - 1);
  const std::string response_text = response == failure.actual_responses.end() ? "" : response->second;
  if (!action.is_event) cause += action.get_full_name();
  if (response_text.starts_with("throws ")) cause += ' ' + response_text.substr(0, response_text.find(" ("));
}

FailureReplayer::FailureReplayer(const ExecutionConfig& config, conformance::LazyDeterminizedGraph& graph,
                                 const conformance::TestResult& failure, Mode mode)
    : graph_(graph),
      test_name_(failure.name),
      signature_(failure),
      supervisor_(config, make_job(config, failure.max_step_seconds, mode),
                  SharedTestState(OnlineTestDriver::get_max_trace_length(config, failure.steps.size()))) {}

TestSupervisor::Job FailureReplayer::make_job(const ExecutionConfig& config, double max_step_seconds, Mode mode) {
  TestSupervisor::Job job{.labels = &graph_.machine->get_labels(),
                          .execute = [this](TestExecutor& executor) { replay_in_worker(executor); }};
  if (mode == Mode::Fast) {
    job.min_reuse_isolation = conformance::SystemUnderTest::Isolation::Reloaded;
    job.call_timeout =
        std::min(config.timeout, min_replay_timeout_seconds + (replay_timeout_factor * max_step_seconds));
  }
  return job;
}

std::optional<Walk> FailureReplayer::reproduce_failure(std::uint32_t initial_index, const LazyGraph::Path& path) {
  SharedTestState& shared_state = supervisor_.shared_state;
  shared_state->job_index = initial_index;
  shared_state.steps.clear();
  for (const std::uint32_t edge_index : path) shared_state.steps.push_back({edge_index});
  const std::optional<JobOutcome> outcome = supervisor_.run_job();
  // An error says nothing about the failure: the path may call a method that the adapter lacks.
  if (!outcome || outcome->error || !shared_state.has_failed()) return {};
  Walk walk = read_walk(shared_state, graph_, test_name_, *outcome);
  if (FailureSignature(walk.result) != signature_) return {};
  return walk;
}

void FailureReplayer::replay_in_worker(TestExecutor& executor) {
  LazyGraph::Path path;
  for (const TraceStep step : executor.shared_state.steps.get_items()) path.push_back(step.index);
  const std::uint32_t initial_index = executor.shared_state->job_index;
  OnlineTestDriver driver(graph_, executor);
  driver.begin_walk(initial_index, test_name_);
  driver.execute_path(initial_index, path);
  driver.wait_for_required_events();
  driver.finish_walk();
  graph_.end_walk();
}

}  // namespace cordon::run
