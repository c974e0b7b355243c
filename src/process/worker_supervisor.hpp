#pragma once

// Runs jobs that may crash, hang or call `exit` in a separate process.
//
//   parent  --forks-->  supervisor  --forks-->  worker  -->  any processes that the job starts
//
// The supervisor replaces a worker that has ended, enforces timeouts, captures output, and kills all of its descendants
// when the parent closes its socket. So no process outlives the parent, even if the parent is killed.

#include <sys/types.h>

#include <memory>

#include "process/heartbeat.hpp"
#include "support/error.hpp"

namespace cordon::inline process {

/// JobOutcome::output holds at most this many bytes.
inline constexpr std::size_t max_output_size = 8192;

/// Shows `prompt` and returns the user's line, or nothing at the end of the input.
using PromptFunction = std::function<std::optional<std::string>(const std::string& prompt)>;

/// Describes how a job ended.
struct JobOutcome {
  enum class Status : std::uint8_t {
    Finished,
    Crashed,   ///< The worker was killed by a signal or exited before the job had finished.
    TimedOut,  ///< The worker was killed because `operation` exceeded `timeout_seconds`.
    Error,     ///< The job threw an exception. This outranks a later crash or timeout.
  };

  /// Throws the job's error, if it has one, with the job's output before it as a note.
  void rethrow_error() const;

  Status status = Status::Finished;
  int wait_status = 0;                      ///< For a crash, this is the status that `waitpid` reported.
  std::optional<Operation> operation = {};  ///< The worker was in this operation when it crashed or timed out.
  double timeout_seconds = 0;
  double max_operation_seconds = 0;  ///< This is the approximate duration of the longest completed, measured operation.
  std::string output = {};           ///< This is the end of the job's standard output and standard error.
  std::optional<Error> error = {};
};

/// Executes jobs inside a worker process. A job's inputs and results are passed in shared memory.
class Worker {
 public:
  virtual ~Worker() = default;

  virtual void execute_job() = 0;
  /// Runs after execute_job(), even if that threw. Returns whether this process can execute another job.
  virtual bool finish_job() = 0;
};

/// Gives a Worker access to its supervisor.
struct WorkerContext {
  Heartbeat& heartbeat;
  PromptFunction prompt_user;  ///< It calls SupervisorOptions::prompt_user in the parent.
};

struct SupervisorOptions {
  /// Runs once in each new worker process.
  std::function<std::unique_ptr<Worker>(const WorkerContext&)> create_worker;
  /// Runs in the supervisor after a worker has ended and before its descendants are killed. It may be empty, and must
  /// tolerate repeated calls.
  std::function<void()> on_worker_exit = {};
  /// Runs in the parent. It may be empty if no job prompts.
  PromptFunction prompt_user = {};
};

struct SharedJobState;

/// Owns one supervisor process. The supervisor and all its workers see the parent's memory as it was at construction.
class WorkerSupervisor {
 public:
  /// Throws an Error if no process can be started.
  explicit WorkerSupervisor(const SupervisorOptions& options);
  WorkerSupervisor(const WorkerSupervisor&) = delete;
  WorkerSupervisor& operator=(const WorkerSupervisor&) = delete;
  /// Waits until the supervisor and all its descendants have ended.
  ~WorkerSupervisor();

  /// Runs one job, and calls `on_poll` periodically meanwhile. After Ctrl-C, it stops the supervisor and returns
  /// nothing.
  std::optional<JobOutcome> run_job(const std::function<void()>& on_poll = {});

  /// Starts one job without waiting for it.
  void start_job();
  /// Waits briefly, and returns the index in `busy_supervisors` of one whose job has ended, if any. Also answers their
  /// prompts. Throws an Error if a supervisor process has been killed.
  static std::optional<std::size_t> poll_finished(std::span<WorkerSupervisor* const> busy_supervisors);
  /// Returns the outcome of the job that poll_finished() has reported.
  JobOutcome get_outcome() const;

 private:
  void answer_prompt();
  void stop_supervisor();

  std::unique_ptr<SharedJobState> shared_state_;
  PromptFunction prompt_user_;
  pid_t process_id_ = 0;
  int socket_ = -1;
};

}  // namespace cordon::inline process
