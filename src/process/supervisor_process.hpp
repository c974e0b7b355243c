#pragma once

// The supervisor and worker processes behind a WorkerSupervisor, and their protocol. Only src/process includes this.

#include "process/shared_memory.hpp"
#include "process/worker_supervisor.hpp"

namespace cordon::inline process {

/// The processes exchange only these bytes over their sockets. All other data is in SharedJobState.
enum class ControlMessage : char {
  Disconnected,  ///< This is never sent: it stands for a closed socket.
  Proceed,       ///< It starts a job. After a Prompt, it means that `prompt_buffer` holds the user's line.
  Done,          ///< It ends a job. After a Prompt, it means that the input has ended.
  Prompt,        ///< It asks the parent to show the text in `prompt_buffer`.
};

struct SharedJobState {
  struct Summary {
    bool is_finished = false;  ///< The worker sets this, and the supervisor sets the other fields.
    JobOutcome::Status status = JobOutcome::Status::Finished;
    int wait_status = 0;
    Heartbeat::Snapshot last_heartbeat;
    double max_operation_seconds = 0;
  };

  SharedValue<Heartbeat> heartbeat;
  SharedValue<Summary> summary;
  SharedList<char> serialized_error{std::size_t{1} << 22};
  SharedList<char> output{max_output_size};
  SharedList<char> prompt_buffer{std::size_t{1} << 22};
};

void send_control_message(int socket, ControlMessage message);
ControlMessage receive_control_message(int socket);

struct ForkedProcess {
  pid_t id = 0;
  int socket = -1;
};

/// Calls `function` in a new child process, which then exits. Throws an Error if the child cannot be started.
ForkedProcess fork_with_socket(std::function_ref<void(int parent_socket)> function);

/// Runs the jobs that the parent requests, until it closes `parent_socket`.
void run_supervisor_process(const SupervisorOptions& options, SharedJobState& shared_state, int parent_socket);

}  // namespace cordon::inline process
