#pragma once

#include "process/shared_memory.hpp"
#include "process/worker_supervisor.hpp"
#include "run/adapters/adapter_process.hpp"

namespace cordon::run {

/// Sends requests of the adapter protocol for a caller that checks the responses itself. A supervised worker relays
/// them, so the adapter is restarted after it has exited or timed out, and never outlives this process.
class SupervisedAdapterClient {
 public:
  /// `command` is a shell command. `timeout` is in seconds, and applies to each request.
  SupervisedAdapterClient(std::string command, double timeout);

  /// Throws a ConformanceFailure if the adapter exits, times out or violates the protocol.
  Json send_request(const Json& request);

  std::string error_output;  ///< This is the end of what the adapter has written to standard error.

 private:
  class RelayWorker;

  void relay_request();

  std::string command_;
  double timeout_;
  /// Holds the request, and then the response or the message of a failure.
  SharedList<char> message_buffer_{std::size_t{1} << 22};
  SharedValue<bool> has_failed_;
  std::optional<AdapterProcess> adapter_;  ///< Only a worker has one. It is killed with the worker, without a wait.
  WorkerSupervisor supervisor_;  ///< It is last, since its constructor forks processes that use the other members.
};

}  // namespace cordon::run
