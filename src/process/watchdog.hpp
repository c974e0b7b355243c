#pragma once

#include <atomic>
#include <cstdint>

namespace cordon::inline process {

/// A watchdog thread monitors the thread that started it. While that thread stays in one monitored section, it receives
/// the signal get_signal_number() at each tick.
namespace watchdog {

inline constexpr int ticks_per_second = 20;

/// Is advanced on entering and on leaving a monitored section. So it is odd inside one, and differs between any two.
inline thread_local std::atomic<std::uint64_t> heartbeat = 0;
inline void advance_heartbeat() {
  heartbeat.store(heartbeat.load(std::memory_order_relaxed) + 1, std::memory_order_relaxed);
}

int get_signal_number();
/// Starts a watchdog for the calling thread, unless it has one. The watchdog ends with that thread.
void start_thread();
/// Restarts the calling thread's watchdog in a child process, since threads do not survive a fork.
void restart_after_fork();

}  // namespace watchdog
}  // namespace cordon::inline process
