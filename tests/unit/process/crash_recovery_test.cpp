#include "process/crash_recovery.hpp"

#include <unistd.h>

#include <catch2/catch.hpp>
#include <chrono>
#include <csignal>
#include <cstdlib>
#include <thread>

#undef NDEBUG
#include <cassert>

namespace cordon {
namespace {

/// Runs `operation` on a new thread. Catch2 installs its own signal handlers for each test case, and a thread installs
/// Cordon's only once.
template <class Operation>
std::expected<void, CrashInfo> run_on_new_thread(const Operation& operation, double timeout_seconds = 60,
                                                 const volatile std::uint32_t* progress_counter = nullptr) {
  std::expected<void, CrashInfo> result;
  std::jthread([&] { result = run_with_recovery_point(timeout_seconds, operation, progress_counter); }).join();
  return result;
}

void spin_for(std::chrono::milliseconds duration) {
  const auto deadline = std::chrono::steady_clock::now() + duration;
  while (std::chrono::steady_clock::now() < deadline) {
    // Most of the time is spent outside the C library, where a timeout would be postponed.
    for (volatile int i = 0; i < 100'000; i = i + 1) {
    }
  }
}

TEST_CASE("crash recovery reports the signal of a crash") {
  const int signal = GENERATE(SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT);
  const auto result = run_on_new_thread([&] { std::raise(signal); });
  REQUIRE(!result);
  CHECK(result.error().kind == CrashInfo::Kind::Signal);
  CHECK(result.error().signal == signal);
}

TEST_CASE("crash recovery intercepts each exit function") {
  using ExitFunction = void (*)(int);
  const auto [name, function] = GENERATE(table<std::string, ExitFunction>(
      {{"exit", &exit}, {"quick_exit", &quick_exit}, {"_exit", &_exit}, {"_Exit", &_Exit}}));
  const auto result = run_on_new_thread([&] { function(7); });
  REQUIRE(!result);
  CHECK(result.error().kind == CrashInfo::Kind::Exit);
  CHECK(result.error().function == name);
  CHECK(result.error().exit_status == 7);
}

TEST_CASE("crash recovery reports the condition and line of a failed assertion") {
  const volatile int count = 1;
  const auto result = run_on_new_thread([&] { assert(count == 2); });
  const unsigned assertion_line = __LINE__ - 1;
  REQUIRE(!result);
  CHECK(result.error().kind == CrashInfo::Kind::Assertion);
  CHECK(result.error().condition == std::string("count == 2"));
  CHECK(result.error().line == assertion_line);
}

TEST_CASE("crash recovery ends an operation that exceeds its timeout") {
  const auto result = run_on_new_thread([] { spin_for(std::chrono::seconds(30)); }, 0.1);
  REQUIRE(!result);
  CHECK(result.error().kind == CrashInfo::Kind::Timeout);
}

TEST_CASE("a change of the progress counter restarts the timeout") {
  volatile std::uint32_t progress = 0;
  const auto make_progress = [&] {
    for (; progress < 70; progress = progress + 1) spin_for(std::chrono::milliseconds(10));
  };
  CHECK(run_on_new_thread(make_progress, 0.4, &progress).has_value());
}

TEST_CASE("a thread can run more operations after a crash and after an exception") {
  std::vector<std::string> outcomes;
  const auto record_outcome = [&](void (*operation)()) {
    try {
      outcomes.emplace_back(run_with_recovery_point(60, operation) ? "returned" : "crashed");
    } catch (const std::out_of_range&) {
      outcomes.emplace_back("threw");
    }
    if (recovery::thread_state.recovery_point != nullptr) outcomes.emplace_back("dangling recovery point");
  };
  std::jthread([&] {
    record_outcome([] { std::raise(SIGSEGV); });
    record_outcome([] { std::raise(SIGSEGV); });
    record_outcome([] { throw std::out_of_range("index"); });
    record_outcome([] {});
  }).join();
  CHECK(outcomes == std::vector<std::string>{"crashed", "crashed", "threw", "returned"});
}

}  // namespace
}  // namespace cordon
