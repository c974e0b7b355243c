#include "process/supervisor_process.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <cstring>
#include <fstream>
#include <utility>

#include "process/crash_recovery.hpp"
#include "process/error_serialization.hpp"
#include "support/files.hpp"

namespace cordon::inline process {
namespace {

using Clock = std::chrono::steady_clock;

constexpr int heartbeat_poll_interval_ms = 5;
constexpr auto worker_exit_timeout = std::chrono::seconds(3);
/// A worker may write faster than the supervisor reads, so reading must stop before the pipe is empty.
constexpr int max_consecutive_reads = 16;

void run_and_record_error(SharedJobState& shared_state, std::function_ref<void()> function) {
  try {
    function();
  } catch (const Error& error) {
    shared_state.serialized_error.assign(serialize_error(error));
  } catch (const std::exception& error) {
    shared_state.serialized_error.assign(serialize_error(Error(error.what())));
  }
}

/// Executes jobs in the worker process until the supervisor disconnects or the Worker cannot be reused.
void run_worker(const SupervisorOptions& options, SharedJobState& shared_state, int supervisor_socket) {
  const auto prompt_user = [&](const std::string& prompt) -> std::optional<std::string> {
    shared_state.prompt_buffer.assign(prompt);
    send_control_message(supervisor_socket, ControlMessage::Prompt);
    if (receive_control_message(supervisor_socket) != ControlMessage::Proceed) return {};
    return copy_to_string(shared_state.prompt_buffer);
  };
  const std::unique_ptr<Worker> worker = options.create_worker({*shared_state.heartbeat, prompt_user});
  while (receive_control_message(supervisor_socket) == ControlMessage::Proceed) {
    run_and_record_error(shared_state, [&] { worker->execute_job(); });
    bool is_reusable = false;
    run_and_record_error(shared_state, [&] { is_reusable = worker->finish_job(); });
    shared_state.summary->is_finished = true;
    if (!is_reusable) return;
    send_control_message(supervisor_socket, ControlMessage::Done);
  }
}

void kill_children() {
  std::error_code error;
  for (fs::directory_iterator entry("/proc", error); entry != fs::directory_iterator(); entry.increment(error)) {
    // The format is "id (name) state parent_id ...", where the name may contain any character.
    std::string status;
    std::getline(std::ifstream(entry->path() / "stat"), status, '\0');
    const std::size_t name_end = status.rfind(") ");
    if (name_end == std::string::npos) continue;
    const long parent_id = std::strtol(status.c_str() + name_end + std::strlen(") S"), nullptr, 10);
    if (parent_id == getpid()) kill(std::stoi(status), SIGKILL);
  }
}

/// Kills children until none is left. A subreaper adopts every orphan below it, so this reaches all descendants, even
/// those that have moved to another process group or session.
void kill_descendants() {
  while (true) {
    const pid_t reaped_id = waitpid(-1, nullptr, WNOHANG);
    if (reaped_id < 0) return;
    if (reaped_id == 0) kill_children();
  }
}

class SupervisorProcess {
 public:
  SupervisorProcess(const SupervisorOptions& options, SharedJobState& shared_state, int parent_socket)
      : options_(options), shared_state_(shared_state), summary_(*shared_state.summary) {
    setsid();  // Ctrl-C does not reach another session.
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    // This process must not keep the sockets of other supervisors open after the parent has closed them.
    parent_socket_ = dup3(parent_socket, STDERR_FILENO + 1, O_CLOEXEC) < 0 ? parent_socket : STDERR_FILENO + 1;
    closefrom(STDERR_FILENO + 2);
    const int null_device = open("/dev/null", O_RDWR | O_CLOEXEC);
    for (const int descriptor : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) dup2(null_device, descriptor);
    if (pipe2(output_pipe_.data(), O_CLOEXEC) != 0) _exit(EXIT_FAILURE);
    fcntl(output_pipe_[0], F_SETFL, O_NONBLOCK);
  }

  void serve_jobs() {
    while (receive_control_message(parent_socket_) == ControlMessage::Proceed) {
      if (worker_.id == 0) spawn_worker();
      send_control_message(worker_.socket, ControlMessage::Proceed);
      const JobEnd job_end = monitor_job();
      if (job_end != JobEnd::WorkerReady) terminate_worker();
      if (job_end == JobEnd::ParentDisconnected) return;
      read_output();
      shared_state_.output.assign(std::exchange(captured_output_, {}));
      send_control_message(parent_socket_, ControlMessage::Done);
    }
    wait_for_worker_exit();
    terminate_worker();
  }

 private:
  enum class JobEnd : std::uint8_t { WorkerReady, WorkerUnusable, ParentDisconnected };

  void spawn_worker() {
    worker_ = fork_with_socket([&](int supervisor_socket) {
      prctl(PR_SET_PDEATHSIG, SIGKILL);
      setpgid(0, 0);  // A signal that the worker sends to its own group must not reach the supervisor.
      close(parent_socket_);
      for (const int descriptor : {STDOUT_FILENO, STDERR_FILENO}) dup2(output_pipe_[1], descriptor);
      std::setvbuf(stdout, nullptr, _IONBF, 0);
      for (const int signal : {SIGINT, SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP}) std::signal(signal, SIG_DFL);
      recovery::restart_after_fork();
      run_worker(options_, shared_state_, supervisor_socket);
    });
    worker_exit_descriptor_ = static_cast<int>(syscall(SYS_pidfd_open, worker_.id, 0));
  }

  /// Returns the worker's wait status if it has ended.
  std::optional<int> reap_worker(int wait_options = WNOHANG) {
    int status = 0;
    if (waitpid(worker_.id, &status, wait_options) != worker_.id) return {};
    worker_.id = 0;
    return status;
  }

  /// Gives an idle worker time to run its destructors.
  void wait_for_worker_exit() {
    shutdown(worker_.socket, SHUT_WR);
    const auto deadline = Clock::now() + worker_exit_timeout;
    while (worker_.id != 0 && Clock::now() < deadline && !reap_worker()) {
      read_output();
      std::array<pollfd, 2> descriptors{{{worker_exit_descriptor_, POLLIN, 0}, {output_pipe_[0], POLLIN, 0}}};
      poll(descriptors.data(), descriptors.size(), heartbeat_poll_interval_ms);
    }
  }

  void terminate_worker() {
    if (worker_.id != 0) {
      kill(worker_.id, SIGKILL);
      reap_worker(0);
    }
    close(std::exchange(worker_.socket, -1));
    close(std::exchange(worker_exit_descriptor_, -1));
    shared_state_.heartbeat->set_idle();
    if (options_.on_worker_exit) options_.on_worker_exit();
    kill_descendants();
  }

  /// Appends the worker's output to `captured_output_`, and keeps only its last `max_output_size` bytes.
  void read_output() {
    constexpr std::string_view ellipsis = "...";
    for (int read_count = 0; read_count < max_consecutive_reads; ++read_count) {
      const ssize_t size = read(output_pipe_[0], read_buffer_.data(), read_buffer_.size());
      if (size <= 0) return;
      captured_output_.append(read_buffer_.data(), size);
      if (captured_output_.size() > max_output_size)
        captured_output_.replace(0, captured_output_.size() - max_output_size + ellipsis.size(), ellipsis);
    }
  }

  /// Samples the heartbeat. Returns whether the current operation has exceeded its timeout, and records that.
  bool detect_timeout() {
    const Heartbeat::Snapshot heartbeat = shared_state_.heartbeat->take_snapshot();
    if (heartbeat.count != operation_count_) {
      operation_count_ = heartbeat.count;
      operation_start_time_ = Clock::now();
      summary_.max_operation_seconds = std::max(summary_.max_operation_seconds, std::exchange(measured_seconds_, 0));
    }
    if (!heartbeat.operation) return false;
    const double elapsed_seconds = std::chrono::duration<double>(Clock::now() - operation_start_time_).count();
    if (heartbeat.operation->is_measured) measured_seconds_ = elapsed_seconds;
    if (elapsed_seconds <= heartbeat.timeout_seconds) return false;
    summary_.status = JobOutcome::Status::TimedOut;
    summary_.last_heartbeat = heartbeat;
    return true;
  }

  /// Returns whether the worker has ended, and records a crash if its job had not finished.
  bool detect_exit() {
    const std::optional<int> wait_status = reap_worker();
    if (wait_status && !summary_.is_finished) {
      summary_.status = JobOutcome::Status::Crashed;
      summary_.wait_status = *wait_status;
      summary_.last_heartbeat = shared_state_.heartbeat->take_snapshot();
    }
    return wait_status.has_value();
  }

  /// Passes a prompt to the parent, and its reply to the worker. Returns false if the parent has disconnected.
  bool relay_prompt() const {
    send_control_message(parent_socket_, ControlMessage::Prompt);
    const ControlMessage reply = receive_control_message(parent_socket_);
    if (reply == ControlMessage::Disconnected) return false;
    send_control_message(worker_.socket, reply);
    return true;
  }

  JobEnd monitor_job() {
    operation_start_time_ = Clock::now();
    measured_seconds_ = 0;
    // A closed socket does not show that the worker has exited: the job may have closed the descriptor.
    bool is_worker_connected = true;
    while (!detect_timeout()) {
      std::array<pollfd, 4> descriptors{{{parent_socket_, POLLIN, 0},
                                         {is_worker_connected ? worker_.socket : -1, POLLIN, 0},
                                         {output_pipe_[0], POLLIN, 0},
                                         {worker_exit_descriptor_, POLLIN, 0}}};
      poll(descriptors.data(), descriptors.size(), heartbeat_poll_interval_ms);
      const auto& [parent, worker, output, worker_exit] = descriptors;
      if (parent.revents != 0) return JobEnd::ParentDisconnected;
      if (output.revents != 0) read_output();
      if (worker.revents != 0) {
        const ControlMessage message = receive_control_message(worker_.socket);
        if (message == ControlMessage::Done) return JobEnd::WorkerReady;
        if (message == ControlMessage::Prompt && !relay_prompt()) return JobEnd::ParentDisconnected;
        if (message == ControlMessage::Disconnected) is_worker_connected = false;
      }
      if ((!is_worker_connected && summary_.is_finished) || detect_exit()) break;
    }
    return JobEnd::WorkerUnusable;
  }

  const SupervisorOptions& options_;
  SharedJobState& shared_state_;
  SharedJobState::Summary& summary_;
  int parent_socket_ = -1;
  ForkedProcess worker_;  ///< Its id is 0 while there is no worker.
  /// This pidfd becomes readable when the worker exits. If the kernel has none, the next heartbeat poll sees the exit.
  int worker_exit_descriptor_ = -1;
  std::array<int, 2> output_pipe_{};
  std::string captured_output_;
  std::vector<char> read_buffer_ = std::vector<char>(std::size_t{64} << 10);
  std::uint64_t operation_count_ = 0;
  Clock::time_point operation_start_time_;  ///< This is when the supervisor first saw the current operation.
  double measured_seconds_ = 0;             ///< The latest measured operation was seen to last this long.
};

}  // namespace

void send_control_message(int socket, ControlMessage message) { send(socket, &message, 1, MSG_NOSIGNAL); }

ControlMessage receive_control_message(int socket) {
  ControlMessage message = ControlMessage::Disconnected;
  TEMP_FAILURE_RETRY(recv(socket, &message, 1, 0));
  return message;
}

ForkedProcess fork_with_socket(std::function_ref<void(int parent_socket)> function) {
  std::array<int, 2> sockets{};
  std::fflush(nullptr);  // Otherwise both processes would write the buffered output.
  const pid_t child_id = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets.data()) == 0 ? fork() : -1;
  if (child_id < 0) throw Error(fmt::format("cannot start a process: {}", std::strerror(errno)), "lower --jobs");
  const auto [socket_in_parent, socket_in_child] = sockets;
  if (child_id != 0) {
    close(socket_in_child);
    return {child_id, socket_in_parent};
  }
  close(socket_in_parent);
  try {
    function(socket_in_child);
  } catch (...) {
    _exit(EXIT_FAILURE);
  }
  _exit(EXIT_SUCCESS);
}

void run_supervisor_process(const SupervisorOptions& options, SharedJobState& shared_state, int parent_socket) {
  SupervisorProcess(options, shared_state, parent_socket).serve_jobs();
}

}  // namespace cordon::inline process
