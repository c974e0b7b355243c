#include "process/crash_recovery.hpp"

#include <dlfcn.h>
#include <fmt/format.h>
#include <linux/futex.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <climits>
#include <csignal>
#include <mutex>
#include <utility>
#include <vector>

#include "support/interrupt.hpp"

namespace cordon::inline process::recovery {
namespace {

/// Without a recovery point, ends the process as `crash` would have done without Cordon's handlers.
[[noreturn]] void jump_to_recovery_point(const CrashInfo& crash) {
  if (thread_state.recovery_point != nullptr) {
    thread_state.last_crash = crash;
    siglongjmp(*thread_state.recovery_point, 1);
  }
  if (crash.condition != nullptr)
    fmt::print(stderr, "{}:{}: assertion '{}' failed\n", crash.file, crash.line, crash.condition);
  const int signal = crash.signal == 0 ? SIGABRT : crash.signal;
  std::signal(signal, SIG_DFL);
  std::raise(signal);
  _exit(EXIT_FAILURE);
}

/// Without a recovery point, ends the process as the C library's `function` does.
[[noreturn]] void intercept_exit(const char* function, int status) {
  if (thread_state.recovery_point != nullptr)
    jump_to_recovery_point({.kind = CrashInfo::Kind::Exit, .exit_status = status, .function = function});
  // `_exit` and `_Exit` must be async-signal-safe, which dlsym is not.
  if (*function != '_') reinterpret_cast<void (*)(int)>(dlsym(RTLD_NEXT, function))(status);
  while (true) syscall(SYS_exit_group, status);
}

bool is_in_c_library(const ucontext_t& context) {
#ifdef __x86_64__
  const auto program_counter = context.uc_mcontext.gregs[REG_RIP];
#else
  const auto program_counter = context.uc_mcontext.pc;
#endif
  dl_find_object current_object{};
  dl_find_object libc_object{};
  _dl_find_object(reinterpret_cast<void*>(program_counter), &current_object);  // NOLINT(performance-no-int-to-ptr)
  _dl_find_object(reinterpret_cast<void*>(&getpid), &libc_object);
  return current_object.dlfo_link_map == libc_object.dlfo_link_map;
}

/// Returns the internal lock of the C library for which the interrupted thread is waiting, or null.
int* find_awaited_lock(const ucontext_t& context) {
#ifdef __x86_64__
  const auto& registers = context.uc_mcontext.gregs;
  const std::array call{registers[REG_RAX], registers[REG_RDI], registers[REG_RSI], registers[REG_RDX]};
#else
  const auto& registers = context.uc_mcontext.regs;
  const std::array call{registers[8], registers[0], registers[1], registers[2]};
#endif
  constexpr int contended_lock_value = 2;
  const auto [number, address, operation, value] = call;
  if (!is_in_c_library(context) || number != SYS_futex || static_cast<int>(operation) != FUTEX_WAIT_PRIVATE ||
      static_cast<int>(value) != contended_lock_value)
    return nullptr;
  return reinterpret_cast<int*>(address);  // NOLINT(performance-no-int-to-ptr)
}

/// Unlocks the lock for which this thread has waited for several ticks. No running thread holds an arena for so long.
void release_awaited_lock(const ucontext_t& context) {
  constexpr int max_wait_ticks = 6;
  thread_local int* last_lock = nullptr;
  thread_local int wait_ticks = 0;
  int* const lock = find_awaited_lock(context);
  wait_ticks = std::exchange(last_lock, lock) == lock ? wait_ticks + 1 : 1;
  if (lock == nullptr || wait_ticks < max_wait_ticks) return;
  last_lock = nullptr;
  std::atomic_ref(*lock).store(0);
  syscall(SYS_futex, lock, FUTEX_WAKE_PRIVATE, INT_MAX);
}

void handle_fatal_signal(int signal, siginfo_t* details, void* context) {
  const void* const fault_address = signal == SIGSEGV && details->si_code == SEGV_ACCERR ? details->si_addr : nullptr;
  if (const FaultResolver resolve_fault = fault_resolver;
      fault_address != nullptr && resolve_fault != nullptr && resolve_fault(fault_address))
    return;
  jump_to_recovery_point({.kind = CrashInfo::Kind::Signal,
                          .signal = signal,
                          .fault_address = fault_address,
                          .is_in_c_library = is_in_c_library(*static_cast<ucontext_t*>(context))});
}

void handle_watchdog_tick(int signal, siginfo_t* /*unused*/, void* context) {
  if (thread_state.is_releasing_locks) release_awaited_lock(*static_cast<ucontext_t*>(context));
  thread_local std::pair<std::uint64_t, std::uint32_t> last_progress;
  thread_local double stalled_ticks = 0;
  const volatile std::uint32_t* const counter = thread_state.progress_counter;
  const std::pair<std::uint64_t, std::uint32_t> progress(watchdog::heartbeat, counter == nullptr ? 0 : *counter);
  stalled_ticks = std::exchange(last_progress, progress) == progress ? stalled_ticks + 1 : 1;
  if (thread_state.recovery_point == nullptr) return;

  double timeout_seconds = thread_state.timeout_seconds;
  if (is_interrupted()) timeout_seconds = std::min(1.0, timeout_seconds);
  // A jump out of the C library might leave a lock held, so it is postponed until a tick finds the thread elsewhere.
  const int grace_ticks = is_in_c_library(*static_cast<ucontext_t*>(context)) ? 40 : 0;
  if (stalled_ticks >= (timeout_seconds * watchdog::ticks_per_second) + grace_ticks)
    jump_to_recovery_point({.kind = CrashInfo::Kind::Timeout, .signal = signal, .is_in_c_library = grace_ticks != 0});
}

void set_signal_actions() {
  struct sigaction action{};
  action.sa_sigaction = handle_fatal_signal;
  // The jump does not restore the signal mask, so the signal must stay unblocked in its handler.
  action.sa_flags = SA_ONSTACK | SA_NODEFER | SA_SIGINFO;
  for (const int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP}) sigaction(signal, &action, nullptr);
  action.sa_sigaction = handle_watchdog_tick;
  action.sa_flags |= SA_RESTART;
  sigaction(watchdog::get_signal_number(), &action, nullptr);
}

/// Handles this thread's crashes on an alternate stack, since the crash may be a stack overflow.
class CrashSignalHandlers {
 public:
  CrashSignalHandlers() {
    const stack_t stack{.ss_sp = stack_.data(), .ss_flags = 0, .ss_size = stack_.size()};
    sigaltstack(&stack, &previous_stack_);
    set_signal_actions();
    watchdog::start_thread();
  }
  CrashSignalHandlers(const CrashSignalHandlers&) = delete;
  CrashSignalHandlers& operator=(const CrashSignalHandlers&) = delete;
  ~CrashSignalHandlers() { sigaltstack(&previous_stack_, nullptr); }

 private:
  std::vector<char> stack_ = std::vector<char>(std::size_t{64} << 10);
  stack_t previous_stack_{};
};

}  // namespace

void install_handlers() {
  thread_local const CrashSignalHandlers signal_handlers;
  thread_state.has_handlers = true;
}

void restart_after_fork() {
  if (thread_state.has_handlers) set_signal_actions();
  watchdog::restart_after_fork();
}

void release_allocator_locks() {
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  thread_state.is_releasing_locks = true;
  watchdog::advance_heartbeat();
  // `fork` is the only function that locks every arena without reading the heap, which may be corrupt. The watchdog's
  // ticks release each lock on which it blocks.
  const pid_t child = fork();
  if (child == 0) syscall(SYS_exit_group, 0);
  watchdog::advance_heartbeat();
  thread_state.is_releasing_locks = false;
  if (child > 0) waitpid(child, nullptr, 0);
}

}  // namespace cordon::inline process::recovery

// These definitions replace those of the C and C++ libraries. The executable exports them (see src/CMakeLists.txt), so
// a shared object that it loads calls them too.
// NOLINTBEGIN(bugprone-reserved-identifier,readability-*)
extern "C" void __assert_fail(const char* condition, const char* file, unsigned line,
                              const char* /*function*/) noexcept {
  cordon::recovery::jump_to_recovery_point(
      {.kind = cordon::CrashInfo::Kind::Assertion, .condition = condition, .file = file, .line = line});
}

extern "C" void exit(int status) noexcept { cordon::recovery::intercept_exit("exit", status); }
extern "C" void quick_exit(int status) noexcept { cordon::recovery::intercept_exit("quick_exit", status); }
extern "C" void _exit(int status) { cordon::recovery::intercept_exit("_exit", status); }
extern "C" void _Exit(int status) noexcept { cordon::recovery::intercept_exit("_Exit", status); }

namespace std {
void __glibcxx_assert_fail(const char* file, int line, const char* function, const char* condition) noexcept {
  cordon::recovery::jump_to_recovery_point({.kind = cordon::CrashInfo::Kind::LibraryAssertion,
                                            .function = function,
                                            .condition = condition,
                                            .file = file,
                                            .line = static_cast<unsigned>(line)});
}
}  // namespace std
// NOLINTEND(bugprone-reserved-identifier,readability-*)
