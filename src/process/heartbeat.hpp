#pragma once

#include <atomic>
#include <cstdint>
#include <limits>
#include <optional>

namespace cordon::inline process {

/// Describes a piece of a job that has a timeout. The job defines what `kind` and `argument` mean.
struct Operation {
  std::uint16_t kind = 0;
  bool is_measured = false;  ///< Its duration counts towards JobOutcome::max_operation_seconds.
  std::uint32_t argument = 0;

  bool operator==(const Operation&) const = default;
};

/// Tells a supervisor which operation its worker is in. It lives in shared memory, and the supervisor polls it, so an
/// operation costs the worker a few stores and no system call. A worker cannot time out between operations.
class Heartbeat {
 public:
  /// Marks the worker as being in `operation` for the lifetime of this object. Scopes do not nest.
  class Scope {
   public:
    Scope(Heartbeat& heartbeat, Operation operation, double timeout_seconds) : heartbeat_(heartbeat) {
      heartbeat.count_.store(heartbeat.count_.load(std::memory_order_relaxed) + 1, std::memory_order_relaxed);
      heartbeat.operation_.store(operation, std::memory_order_relaxed);
      heartbeat.timeout_seconds_.store(timeout_seconds, std::memory_order_release);
    }
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope() { heartbeat_.set_idle(); }

   private:
    Heartbeat& heartbeat_;
  };

  struct Snapshot {
    std::uint64_t count = 0;  ///< This many operations have begun.
    std::optional<Operation> operation;
    double timeout_seconds = 0;  ///< It applies only if there is an operation.
  };

  /// Reads the count last, so that a new timeout is never paired with the start of an earlier operation.
  Snapshot take_snapshot() const {
    Snapshot snapshot;
    snapshot.timeout_seconds = timeout_seconds_.load(std::memory_order_acquire);
    if (snapshot.timeout_seconds != idle_timeout) snapshot.operation = operation_.load(std::memory_order_relaxed);
    snapshot.count = count_.load(std::memory_order_relaxed);
    return snapshot;
  }
  void set_idle() { timeout_seconds_.store(idle_timeout, std::memory_order_relaxed); }

 private:
  static constexpr double idle_timeout = std::numeric_limits<double>::lowest();
  static_assert(std::atomic<Operation>::is_always_lock_free, "a lock would not be shared between processes");

  std::atomic<std::uint64_t> count_ = 0;
  std::atomic<Operation> operation_ = Operation();
  std::atomic<double> timeout_seconds_ = idle_timeout;
};

}  // namespace cordon::inline process
