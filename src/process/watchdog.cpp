#include "process/watchdog.hpp"

#include <pthread.h>

#include <csignal>
#include <future>
#include <memory>
#include <thread>
#include <utility>

namespace cordon::inline process::watchdog {
namespace {

constexpr auto tick_interval = std::chrono::milliseconds(1000 / ticks_per_second);

class WatchdogThread {
 public:
  WatchdogThread()
      : thread_([this, monitored_thread = pthread_self(), &monitored_heartbeat = heartbeat] {
          monitor_heartbeat(monitored_thread, monitored_heartbeat);
        }) {}
  WatchdogThread(const WatchdogThread&) = delete;
  WatchdogThread& operator=(const WatchdogThread&) = delete;
  ~WatchdogThread() { stop_promise_.set_value(); }

 private:
  void monitor_heartbeat(pthread_t monitored_thread, const std::atomic<std::uint64_t>& monitored_heartbeat) {
    sigset_t all_signals;
    sigfillset(&all_signals);
    pthread_sigmask(SIG_BLOCK, &all_signals, nullptr);
    std::uint64_t previous_count = 0;
    while (stop_future_.wait_for(tick_interval) == std::future_status::timeout) {
      const std::uint64_t current_count = monitored_heartbeat.load(std::memory_order_relaxed);
      if (std::exchange(previous_count, current_count) == current_count && current_count % 2 == 1)
        pthread_kill(monitored_thread, get_signal_number());
    }
  }

  std::promise<void> stop_promise_;
  std::future<void> stop_future_ = stop_promise_.get_future();
  std::jthread thread_;
};

thread_local std::unique_ptr<WatchdogThread> watchdog_thread;

}  // namespace

int get_signal_number() { return SIGRTMIN + 1; }

void start_thread() try {
  if (!watchdog_thread) watchdog_thread = std::make_unique<WatchdogThread>();
} catch (const std::system_error&) {
  throw std::bad_alloc();  // There was no memory for the thread's stack.
}

void restart_after_fork() {
  // The old object is leaked, since its destructor would wait for a thread that does not exist here.
  if (watchdog_thread.release() != nullptr) start_thread();
}

}  // namespace cordon::inline process::watchdog
