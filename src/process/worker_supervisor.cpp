#include "process/worker_supervisor.hpp"

#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

#include <utility>

#include "process/error_serialization.hpp"
#include "process/huge_pages.hpp"
#include "process/supervisor_process.hpp"
#include "support/interrupt.hpp"

namespace cordon::inline process {
namespace {

constexpr int finish_poll_interval_ms = 20;

}  // namespace

void JobOutcome::rethrow_error() const {
  if (!error) return;
  std::vector<Diagnostic> diagnostics;
  if (!output.empty()) diagnostics.push_back(make_note(output.substr(0, output.size() - output.ends_with('\n'))));
  diagnostics.append_range(error->diagnostics);
  throw Error(error->exit_code, std::move(diagnostics));
}

WorkerSupervisor::WorkerSupervisor(const SupervisorOptions& options)
    : shared_state_(std::make_unique<SharedJobState>()), prompt_user_(options.prompt_user) {
  collapse_heap_to_huge_pages();  // The supervisor may fork a worker for every job.
  const ForkedProcess supervisor =
      fork_with_socket([&](int parent_socket) { run_supervisor_process(options, *shared_state_, parent_socket); });
  process_id_ = supervisor.id;
  socket_ = supervisor.socket;
}

WorkerSupervisor::~WorkerSupervisor() { stop_supervisor(); }

void WorkerSupervisor::stop_supervisor() {
  if (socket_ < 0) return;
  close(std::exchange(socket_, -1));
  waitpid(process_id_, nullptr, 0);
}

std::optional<JobOutcome> WorkerSupervisor::run_job(const std::function<void()>& on_poll) {
  if (socket_ >= 0) start_job();
  const std::array supervisors{this};
  while (!is_interrupted()) {
    if (poll_finished(supervisors)) return get_outcome();
    if (on_poll) on_poll();
  }
  stop_supervisor();
  return {};
}

void WorkerSupervisor::start_job() {
  *shared_state_->summary = {};
  shared_state_->serialized_error.clear();
  shared_state_->output.clear();
  send_control_message(socket_, ControlMessage::Proceed);
}

std::optional<std::size_t> WorkerSupervisor::poll_finished(std::span<WorkerSupervisor* const> busy_supervisors) {
  std::vector<pollfd> sockets;
  sockets.reserve(busy_supervisors.size());
  for (const WorkerSupervisor* supervisor : busy_supervisors) sockets.push_back({supervisor->socket_, POLLIN, 0});
  if (is_interrupted() || poll(sockets.data(), sockets.size(), finish_poll_interval_ms) <= 0) return {};

  const auto ready_socket = std::ranges::find_if(sockets, [](const pollfd& socket) { return socket.revents != 0; });
  const std::size_t index = ready_socket - sockets.begin();
  const ControlMessage message = receive_control_message(ready_socket->fd);
  if (message == ControlMessage::Disconnected) throw Error("the supervisor process was killed");
  if (message == ControlMessage::Done) return index;
  busy_supervisors[index]->answer_prompt();
  return {};
}

void WorkerSupervisor::answer_prompt() {
  const std::optional<std::string> line = prompt_user_(copy_to_string(shared_state_->prompt_buffer));
  if (is_interrupted()) return;
  shared_state_->prompt_buffer.assign(line.value_or(""));
  send_control_message(socket_, line ? ControlMessage::Proceed : ControlMessage::Done);
}

JobOutcome WorkerSupervisor::get_outcome() const {
  const SharedJobState::Summary& summary = *shared_state_->summary;
  JobOutcome outcome{.status = summary.status,
                     .wait_status = summary.wait_status,
                     .operation = summary.last_heartbeat.operation,
                     .timeout_seconds = summary.last_heartbeat.timeout_seconds,
                     .max_operation_seconds = summary.max_operation_seconds,
                     .output = copy_to_string(shared_state_->output)};
  if (!shared_state_->serialized_error.empty()) {
    outcome.status = JobOutcome::Status::Error;
    outcome.error = deserialize_error(copy_to_string(shared_state_->serialized_error))
                        .value_or(Error("a worker process reported an error that is too large or corrupt"));
  }
  return outcome;
}

}  // namespace cordon::inline process
