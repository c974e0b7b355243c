#pragma once

#include "conformance/system_under_test.hpp"
#include "process/worker_supervisor.hpp"

namespace cordon::run {

/// Forwards to a SystemUnderTest, and shows each use of it on a Heartbeat, so that the supervisor can time it out.
class MonitoredSystem final : public conformance::SystemUnderTest {
 public:
  /// The timeouts are in seconds.
  struct Timeouts {
    double call;
    double other;  ///< It applies to the start, to the end, and to a wait for an event on top of the wait's duration.
  };

  MonitoredSystem(std::unique_ptr<SystemUnderTest> system, Heartbeat& heartbeat, Timeouts timeouts)
      : system_(std::move(system)), heartbeat_(heartbeat), timeouts_(timeouts) {}

  bool accepts_packed_calls() const override { return system_->accepts_packed_calls(); }
  void begin_test(const std::string& test_name) override;
  Isolation end_test() override;
  const Row* invoke_method(const Call& call) override;
  std::optional<Label> poll_event(std::uint64_t timeout_ms) override;
  std::string format_concrete_value(std::uint32_t handle_number) override {
    return system_->format_concrete_value(handle_number);
  }

 private:
  std::unique_ptr<SystemUnderTest> system_;
  Heartbeat& heartbeat_;
  Timeouts timeouts_;
};

/// Returns a phrase such as " in Add", with a leading space, for an operation that a MonitoredSystem has shown.
std::string describe_operation(std::optional<Operation> operation, std::span<const Action> methods);

/// Returns whether `operation` is the system's teardown.
bool is_teardown(std::optional<Operation> operation);
/// Returns the failure message for an `outcome` that is a crash or a timeout. `operation_text` says when it happened.
std::string describe_system_failure(const JobOutcome& outcome, std::string_view operation_text);

}  // namespace cordon::run
