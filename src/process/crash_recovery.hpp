#pragma once

// Recovers from crashes, failed assertions, exits and hangs of untrusted code that runs in this process.
//
// The signal handlers and the replacements of `exit` and `assert` jump back to a recovery point with siglongjmp. The
// jump runs no destructors, so whatever the failed code was modifying may be corrupt, and its memory is leaked.

#include <csetjmp>
#include <cstdint>
#include <expected>

#include "process/watchdog.hpp"

namespace cordon::inline process {

/// Describes why an operation did not return. The strings are literals of the code that failed.
struct CrashInfo {
  enum class Kind : std::uint8_t {
    Signal,            ///< `signal` is set.
    Timeout,           ///< `signal` is the watchdog's.
    Exit,              ///< `function` and `exit_status` are set.
    Assertion,         ///< `condition`, `file` and `line` are set.
    LibraryAssertion,  ///< A precondition of libstdc++ failed. `function` is set too.
  };

  Kind kind = Kind::Signal;
  int signal = 0;
  int exit_status = 0;
  const char* function = nullptr;
  const char* condition = nullptr;
  const char* file = nullptr;
  unsigned line = 0;
  const void* fault_address = nullptr;  ///< A page's protection denied an access to this address.
  bool is_in_c_library = false;         ///< The signal interrupted the C library.
};

namespace recovery {

/// The state that a thread shares with its signal handlers.
struct ThreadState {
  sigjmp_buf* recovery_point = nullptr;
  const volatile std::uint32_t* progress_counter = nullptr;
  double timeout_seconds = 0;
  bool has_handlers = false;
  bool is_releasing_locks = false;
  CrashInfo last_crash;
};

inline thread_local constinit ThreadState thread_state;

/// Installs the signal handlers, and gives this thread a signal stack and a watchdog.
void install_handlers();
/// Restores the signal handlers and the watchdog in a child process, if the calling thread had them.
void restart_after_fork();

/// Is called when a page's protection denies an access to `address`. If it returns true, the access is retried.
using FaultResolver = bool (*)(const void* address);
inline std::atomic<FaultResolver> fault_resolver = nullptr;

/// Unlocks each arena of the C library's allocator that a jump out of `malloc` or `free` has left locked.
void release_allocator_locks();

inline void set_recovery_point(sigjmp_buf* jump_buffer, const volatile std::uint32_t* progress_counter) {
  thread_state.recovery_point = jump_buffer;
  thread_state.progress_counter = progress_counter;
  const bool is_monitored = watchdog::heartbeat.load(std::memory_order_relaxed) % 2 == 1;
  if (is_monitored != (jump_buffer != nullptr)) watchdog::advance_heartbeat();
}

inline void clear_recovery_point() { set_recovery_point(nullptr, nullptr); }

}  // namespace recovery

/// Calls `operation`, and returns a CrashInfo if it crashes, fails an assertion, exits, or runs for `timeout_seconds`.
/// The timeout restarts whenever `*progress_counter` changes, and is at most one second after Ctrl-C. Exceptions
/// propagate. Calls must not be nested.
///
/// The search calls this for every state, so it makes no system call after the first call on a thread.
template <class Operation>
std::expected<void, CrashInfo> run_with_recovery_point(double timeout_seconds, const Operation& operation,
                                                       const volatile std::uint32_t* progress_counter = nullptr) {
  if (!recovery::thread_state.has_handlers) [[unlikely]] {
    recovery::install_handlers();
  }
  recovery::thread_state.timeout_seconds = timeout_seconds;
  sigjmp_buf jump_buffer;
  if (sigsetjmp(jump_buffer, 0) != 0) {
    recovery::clear_recovery_point();
    return std::unexpected(recovery::thread_state.last_crash);
  }
  recovery::set_recovery_point(&jump_buffer, progress_counter);
  // The fences keep an inlined `operation` between the stores that the signal handlers read.
  std::atomic_signal_fence(std::memory_order_seq_cst);
  try {
    operation();
  } catch (...) {
    recovery::clear_recovery_point();
    throw;
  }
  std::atomic_signal_fence(std::memory_order_seq_cst);
  recovery::clear_recovery_point();
  return {};
}

}  // namespace cordon::inline process
