#include "process/worker_supervisor.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include <catch2/catch.hpp>
#include <csignal>
#include <thread>

#include "process/shared_memory.hpp"
#include "support/files.hpp"

namespace cordon {
namespace {

using Status = JobOutcome::Status;
using JobFunction = std::function<void(const WorkerContext&)>;

class FunctionWorker final : public Worker {
 public:
  FunctionWorker(JobFunction job, WorkerContext context, bool is_reusable)
      : job_(std::move(job)), context_(std::move(context)), is_reusable_(is_reusable) {}

  void execute_job() override { job_(context_); }
  bool finish_job() override { return is_reusable_; }

 private:
  JobFunction job_;
  WorkerContext context_;
  bool is_reusable_;
};

SupervisorOptions make_options(const JobFunction& job, bool is_reusable = true) {
  return {[=](const WorkerContext& context) { return std::make_unique<FunctionWorker>(job, context, is_reusable); }};
}

JobOutcome run_one_job(const JobFunction& job) { return WorkerSupervisor(make_options(job)).run_job().value(); }

TEST_CASE("a worker is reused only if it says so") {
  const bool is_reusable = GENERATE(false, true);
  SharedList<pid_t> worker_ids(2);
  WorkerSupervisor supervisor(make_options([&](const WorkerContext&) { worker_ids.push_back(getpid()); }, is_reusable));
  CHECK(supervisor.run_job()->status == Status::Finished);
  CHECK(supervisor.run_job()->status == Status::Finished);
  REQUIRE(worker_ids.size() == 2);
  CHECK(worker_ids.get_items()[0] != getpid());
  CHECK((worker_ids.get_items()[0] == worker_ids.get_items()[1]) == is_reusable);
}

TEST_CASE("a crash is reported with its signal and operation, and the next job gets a new worker") {
  constexpr Operation operation{.kind = 3, .argument = 7};
  const SharedValue<bool> should_crash;
  const SharedValue<int> exit_count;
  SupervisorOptions options = make_options([&](const WorkerContext& context) {
    if (!*should_crash) return;
    const Heartbeat::Scope scope(context.heartbeat, operation, 60);
    std::raise(SIGSEGV);
  });
  options.on_worker_exit = [&] { ++*exit_count; };
  WorkerSupervisor supervisor(options);
  *should_crash = true;
  const JobOutcome outcome = supervisor.run_job().value();
  CHECK(outcome.status == Status::Crashed);
  CHECK(WTERMSIG(outcome.wait_status) == SIGSEGV);
  CHECK(outcome.operation == operation);
  CHECK(*exit_count == 1);
  *should_crash = false;
  CHECK(supervisor.run_job()->status == Status::Finished);
}

TEST_CASE("an exit during a job is a crash, even with status 0") {
  const int exit_status = GENERATE(0, 5);
  const JobOutcome outcome = run_one_job([&](const WorkerContext&) { _exit(exit_status); });
  CHECK(outcome.status == Status::Crashed);
  CHECK(WIFEXITED(outcome.wait_status));
  CHECK(WEXITSTATUS(outcome.wait_status) == exit_status);
  CHECK_FALSE(outcome.operation);
}

TEST_CASE("an operation that exceeds its timeout ends the job") {
  const JobOutcome outcome = run_one_job([](const WorkerContext& context) {
    const Heartbeat::Scope scope(context.heartbeat, {.argument = 9}, 0.05);
    sleep(60);
  });
  CHECK(outcome.status == Status::TimedOut);
  CHECK(outcome.timeout_seconds == 0.05);
  CHECK(outcome.operation == Operation{.argument = 9});
}

TEST_CASE("no timeout applies between operations") {
  const JobOutcome outcome = run_one_job([](const WorkerContext& context) {
    {
      const Heartbeat::Scope scope(context.heartbeat, {}, 0.2);
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(300));
  });
  CHECK(outcome.status == Status::Finished);
}

TEST_CASE("an Error reaches the parent as diagnostics, after the job's output") {
  const Source source{"a.cord", "first\nsecond line\n"};
  const Error error(ExitCode::Incomplete, {make_diagnostic(Severity::Error, {&source, 6, 12}, "message", "hint")});
  const JobOutcome outcome = run_one_job([&](const WorkerContext&) {
    std::puts("printed");
    throw Error(error);
  });
  REQUIRE(outcome.status == Status::Error);
  CHECK(outcome.error->diagnostics == error.diagnostics);
  try {
    outcome.rethrow_error();
    FAIL("no exception was thrown");
  } catch (const Error& rethrown) {
    CHECK(rethrown.exit_code == ExitCode::Incomplete);
    CHECK(rethrown.diagnostics == std::vector{make_note("printed"), error.diagnostics[0]});
  }
}

TEST_CASE("only the end of a job's output is kept") {
  const JobOutcome outcome = run_one_job([](const WorkerContext&) {
    std::fputs(std::string(100 * max_output_size, 'x').c_str(), stdout);
    std::fputs("end", stderr);
  });
  CHECK(outcome.output.size() == max_output_size);
  CHECK(outcome.output.starts_with("...x"));
  CHECK(outcome.output.ends_with("xend"));
}

TEST_CASE("a worker's prompts are answered by the parent") {
  SupervisorOptions options = make_options([](const WorkerContext& context) {
    for (const char* prompt : {"first", "last"}) std::puts(context.prompt_user(prompt).value_or("none").c_str());
  });
  options.prompt_user = [](const std::string& prompt) {
    return prompt == "last" ? std::nullopt : std::optional(prompt + " reply");
  };
  CHECK(WorkerSupervisor(options).run_job()->output == "first reply\nnone\n");
}

TEST_CASE("a descendant in another session is killed when the supervisor ends") {
  const SharedValue<std::atomic<pid_t>> orphan_id;
  const auto start_orphan = [&](const WorkerContext&) {
    if (fork() == 0) {
      *orphan_id = setsid();
      sleep(60);
      _exit(0);
    }
    while (*orphan_id == 0) std::this_thread::yield();
  };
  std::optional<WorkerSupervisor> supervisor(std::in_place, make_options(start_orphan));
  REQUIRE(supervisor->run_job()->status == Status::Finished);
  const fs::path process_directory = "/proc/" + std::to_string(*orphan_id);
  CHECK(fs::exists(process_directory));
  supervisor.reset();
  CHECK_FALSE(fs::exists(process_directory));
}

}  // namespace
}  // namespace cordon
