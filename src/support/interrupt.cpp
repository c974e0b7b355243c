#include "support/interrupt.hpp"

#include <atomic>
#include <chrono>
#include <csignal>

#include "support/error.hpp"

namespace cordon::inline support {
namespace {

using Clock = std::chrono::steady_clock;

/// `timeout` and `npm run` deliver one interrupt twice, within this interval.
constexpr auto duplicate_signal_window = std::chrono::milliseconds(500);
constexpr Clock::time_point no_interrupt;
std::atomic<Clock::time_point> first_interrupt_time = no_interrupt;

void handle_interrupt(int signal) {
  const Clock::time_point now = Clock::now();
  if (Clock::time_point first = no_interrupt;
      first_interrupt_time.compare_exchange_strong(first, now) || now - first < duplicate_signal_window)
    return;
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

}  // namespace

void install_interrupt_handler() {
  struct sigaction action{};
  action.sa_handler = handle_interrupt;
  action.sa_flags = SA_RESTART;
  sigaction(SIGINT, &action, nullptr);
}

bool is_interrupted() { return first_interrupt_time.load(std::memory_order_relaxed) != no_interrupt; }

void throw_if_interrupted() {
  if (is_interrupted()) throw Error(ExitCode::Incomplete, {make_note("cordon: stopped by Ctrl-C")});
}

}  // namespace cordon::inline support
