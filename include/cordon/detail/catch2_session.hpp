#pragma once

// Catch2's assertions work only while a test case runs. This file runs one on a thread of its own, which waits for the
// rest of the process's life, and records the first assertion that fails on any thread. One source file of a glue
// module includes it if the adapter uses Catch2. With Catch2 2, that file also holds the implementation of the
// framework.

#if __has_include("catch_amalgamated.hpp")
#include "catch_amalgamated.hpp"
#elif __has_include(<catch2/catch_session.hpp>)
#include <catch2/catch_session.hpp>
#include <catch2/catch_test_macros.hpp>
#include <catch2/reporters/catch_reporter_event_listener.hpp>
#include <catch2/reporters/catch_reporter_registrars.hpp>
#elif __has_include("catch.hpp")
#define CATCH_CONFIG_RUNNER
#include "catch.hpp"
#else
#define CATCH_CONFIG_RUNNER
#include <catch2/catch.hpp>
#endif

#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>
#include <cstdio>
#include <future>
#include <sstream>
#include <thread>

namespace cordon::glue::catch2 {

inline std::atomic<const std::string*> first_failure;
inline std::promise<void> test_case_started;

inline void record_assertion(const Catch::AssertionStats& assertion) {
  const Catch::AssertionResult& result = assertion.assertionResult;
  if (result.isOk() || first_failure != nullptr) return;
  std::ostringstream out;
  out << result.getSourceInfo() << ": " << (result.hasExpression() ? result.getExpressionInMacro() : "");
  if (result.hasExpandedExpression()) out << " with expansion " << result.getExpandedExpression();
  for (const Catch::MessageInfo& message : assertion.infoMessages) out << '\n' << message.message;
  first_failure = new std::string(out.str());
  // A failed REQUIRE in a destructor terminates the process, and then only its output is reported.
  std::fprintf(stderr, "%s\n", out.str().c_str());
}

#ifdef CATCH_CONFIG_RUNNER
struct FailureListener : Catch::TestEventListenerBase {
  using TestEventListenerBase::TestEventListenerBase;
  bool assertionEnded(const Catch::AssertionStats& assertion) override {
    record_assertion(assertion);
    return true;
  }
};
#else
struct FailureListener : Catch::EventListenerBase {
  using EventListenerBase::EventListenerBase;
  void assertionEnded(const Catch::AssertionStats& assertion) override { record_assertion(assertion); }
};
#endif

CATCH_REGISTER_LISTENER(FailureListener)

INTERNAL_CATCH_TESTCASE("cordon_adapter") {
  // Cordon reports a crash itself, so Catch2's handlers are removed.
  for (const int signal : {SIGINT, SIGILL, SIGFPE, SIGSEGV, SIGTERM, SIGABRT}) std::signal(signal, SIG_DFL);
  test_case_started.set_value();
  while (true) pause();
}

inline void start_session() {
  const std::future<void> started = test_case_started.get_future();
  std::thread([] {
    // Catch2 passes the seed to `srand`, and a new process has the seed 1.
    const std::array arguments{"cordon", "cordon_adapter", "--rng-seed", "1", "--out", "/dev/null"};
    Catch::Session().run(static_cast<int>(arguments.size()), arguments.data());
  }).detach();
  started.wait();
}

}  // namespace cordon::glue::catch2

/// Returns the text of the first failed assertion, or null. The first call starts the session.
// NOLINTNEXTLINE(misc-definitions-in-headers)
extern "C" const char* cordon_find_catch2_failure() {
  static std::once_flag start_flag;
  std::call_once(start_flag, cordon::glue::catch2::start_session);
  const std::string* const failure = cordon::glue::catch2::first_failure;
  return failure == nullptr ? nullptr : failure->c_str();
}
