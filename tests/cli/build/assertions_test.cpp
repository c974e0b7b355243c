#include "cli/build/counter_project.hpp"

using namespace harness;

namespace {

/// Builds the system with `assertion` on line 5, and checks that it fails a test in each phase of the adapter.
void check_assertion_fails_test(const CounterProject& project, const std::string& header, const std::string& assertion,
                                const Arguments& extra_arguments) {
  INFO(assertion);
  project.write_file("system.cpp", "#include <" + header + R"(>
    extern "C" int next(int count) { return (count + 1) % 3; }
    extern "C" void visit(const char* name) {
      const std::string phase = name, faulty_phase = std::getenv("FAULTY_PHASE");
      )" + assertion + "; }");
  Arguments arguments{"--set", "Sources=" + project / "system.cpp"};
  arguments.append_range(extra_arguments);
  setenv("FAULTY_PHASE", "none", 1);
  project.run_tests(arguments, 0);
  for (const char* phase : {"constructor", "call", "observer", "destructor"}) {
    INFO(phase);
    setenv("FAULTY_PHASE", phase, 1);
    const Json summary = project.run_tests(arguments, 1);
    CHECK_THAT(summary["failures"][0]["message"],
               Contains("system.cpp:5") && Contains("faulty_phase") && Contains(phase) && Contains("unsound"));
  }
  unsetenv("FAULTY_PHASE");
}

}  // namespace

TEST_CASE("a failed GoogleTest or Catch2 assertion in the system fails the test, and a passing one does not") {
  const CounterProject project;
  check_assertion_fails_test(project, "gtest/gtest.h", R"(SUCCEED(); ASSERT_NE(phase, faulty_phase) << "unsound")",
                             {"--set", "Libraries=gtest"});
  // A failed REQUIRE throws, which a destructor must not.
  check_assertion_fails_test(
      project, "catch2/catch.hpp",
      R"(INFO("unsound"); if (phase == "destructor") CHECK(phase != faulty_phase); else REQUIRE(phase != faulty_phase))",
      {"--on-the-fly", "--steps", "12", "--walk-length", "4"});
}
