#pragma once

#include "conformance/mock.hpp"
#include "conformance/system_under_test.hpp"
#include "graph/machine.hpp"
#include "process/shared_memory.hpp"
#include "process/worker_supervisor.hpp"

namespace cordon::run {

/// Says how far a test of a suite has got.
struct TestProgress {
  std::uint32_t test_index = 0;
  std::size_t step_count = 0;
  bool is_end = false;  ///< The system has been shut down.
};

/// Holds all that is needed to execute tests on the system under test.
struct ExecutionConfig {
  /// Sets `adapter_interface`, and sizes the members that are indexed by method id. No method is mocked.
  void set_adapter_interface(conformance::AdapterInterface new_interface);

  conformance::AdapterInterface adapter_interface;
  /// Is called once in each worker. It is empty if every method is mocked.
  std::function<std::unique_ptr<conformance::SystemUnderTest>()> create_system;
  std::vector<conformance::Mock> mocks;  ///< It is indexed by method id.
  std::string before_hook;               ///< This shell command runs before each test.
  std::string after_hook;                ///< This one runs after each test, even if the system has crashed.
  double timeout = 0;                    ///< One step may take this many seconds.
  PromptFunction prompt_user;
  /// Returns the machine of a suite. A worker calls it only if a test's own steps cannot decide its verdict.
  std::function<std::shared_ptr<Machine>()> make_machine;
  /// It says for each method id whether any worker has called that action or compared that observer.
  SharedList<std::uint8_t> is_exercised{0};
  /// If it is set, the worker calls it after the start of a suite's test, after each step, and after the end.
  std::function<void(const TestProgress&)> on_step;
};

/// Runs the shell command `command`, if it is not empty, with `test_name` in $CORDON_TEST. Returns a description of
/// its failure, if it fails.
std::optional<std::string> run_hook(const std::string& command, const std::string& test_name);

}  // namespace cordon::run
