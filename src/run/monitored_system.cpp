#include "run/monitored_system.hpp"

#include <fmt/format.h>

#include <utility>

#include "process/subprocess.hpp"

namespace cordon::run {
namespace {

/// These are the values of Operation::kind. The argument of `Calling` is the method's id.
enum class Phase : std::uint8_t { Starting, Calling, Waiting, Ending };

Operation make_operation(Phase phase, std::uint32_t argument = 0) {
  return {.kind = std::to_underlying(phase), .is_measured = phase == Phase::Calling, .argument = argument};
}

}  // namespace

void MonitoredSystem::begin_test(const std::string& test_name) {
  const Heartbeat::Scope scope(heartbeat_, make_operation(Phase::Starting), timeouts_.other);
  system_->begin_test(test_name);
}

MonitoredSystem::Isolation MonitoredSystem::end_test() {
  const Heartbeat::Scope scope(heartbeat_, make_operation(Phase::Ending), timeouts_.other);
  return system_->end_test();
}

const Row* MonitoredSystem::invoke_method(const Call& call) {
  const Heartbeat::Scope scope(heartbeat_, make_operation(Phase::Calling, call.method->id), timeouts_.call);
  return system_->invoke_method(call);
}

std::optional<Label> MonitoredSystem::poll_event(std::uint64_t timeout_ms) {
  const double wait_seconds = static_cast<double>(timeout_ms) / 1000;
  const Heartbeat::Scope scope(heartbeat_, make_operation(Phase::Waiting), timeouts_.other + wait_seconds);
  return system_->poll_event(timeout_ms);
}

std::string describe_operation(std::optional<Operation> operation, std::span<const Action> methods) {
  if (!operation) return " between two calls";
  switch (static_cast<Phase>(operation->kind)) {
    case Phase::Starting: return " while it started";
    case Phase::Ending: return " while it ended";
    case Phase::Waiting: return " while the test looked for an event";
    case Phase::Calling: return operation->argument < methods.size() ? " in " + methods[operation->argument].name : "";
  }
  return "";
}

bool is_teardown(std::optional<Operation> operation) {
  return operation && static_cast<Phase>(operation->kind) == Phase::Ending;
}

std::string describe_system_failure(const JobOutcome& outcome, std::string_view operation_text) {
  if (outcome.status == JobOutcome::Status::TimedOut)
    return fmt::format("the system hangs{}: no answer in {} s", operation_text, outcome.timeout_seconds);
  return fmt::format("the system {}{}", describe_exit_status(outcome.wait_status), operation_text);
}

}  // namespace cordon::run
