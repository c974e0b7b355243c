// Each case states the verdict for one behaviour of a system, which every way of testing it must give.
#include <fmt/format.h>

#include "cli/conformance/exit_statuses.hpp"
#include "harness/harness.hpp"

using namespace harness;

namespace {

/// Selects a behaviour of the adapter for as long as it exists.
struct ScopedVariant {
  explicit ScopedVariant(const std::string& variant) { setenv("VARIANT", variant.c_str(), 1); }
  ScopedVariant(const ScopedVariant&) = delete;
  ScopedVariant& operator=(const ScopedVariant&) = delete;
  ~ScopedVariant() { unsetenv("VARIANT"); }
};

Json run_variant(const std::string& machine, const std::string& variant, Arguments mode, int expected_status) {
  CAPTURE(machine, variant, mode);
  const ScopedVariant scope(variant);
  mode.insert(mode.begin(), {"run", get_model_path("conformance"), machine});
  return run_and_read_summary(mode, expected_status);
}

struct Expectation {
  std::string variant;
  int status;
  std::optional<int> generated_status = {};  ///< It is the status of the generated tests, if that is not `status`.
};

/// Checks `run`, `--suite` and `--on-the-fly`, and with `should_compile` also the generated tests.
void check_verdicts(const std::string& machine, const std::vector<Expectation>& expectations,
                    bool should_compile = false) {
  const TemporaryDirectory directory;
  const std::string project = get_model_path("conformance");
  run_and_read_summary({"generate", project, machine, "-o", directory / "suite.json", "-o", directory / "tests.cpp"});
  if (should_compile)
    compile_tests(directory,
                  fmt::format("-I'{}' -I'{}/src/formats/cpp' {}", project, SOURCE_DIRECTORY, CATCH_MAIN_LIBRARY));
  for (const auto& [variant, status, generated_status] : expectations) {
    for (const Arguments& mode :
         {Arguments{"--no-shrink"}, Arguments{"--no-shrink", "--suite", directory / "suite.json"},
          Arguments{"--no-shrink", "--on-the-fly", "--steps", "300", "--walk-length", "6"}})
      run_variant(machine, variant, mode, status);
    if (!should_compile) continue;
    const ScopedVariant scope(variant);
    const CommandResult result = run_shell(directory / "tests");
    CAPTURE(machine, variant, result.output);
    CHECK((result.exit_status != 0) == (generated_status.value_or(status) == failed));
    if (generated_status.value_or(status) != failed)
      CHECK(result.output.contains("inconclusive") == (generated_status.value_or(status) == incomplete));
  }
}

}  // namespace

TEST_CASE("an event raised during a call waits until the scenario expects it") {
  check_verdicts("Echoes", {{"", passed}, {"wrong echo", failed}, {"no echo", failed}}, true);
}

TEST_CASE("a mismatch after an event that raced with a call fails only if no order explains it") {
  check_verdicts("CountedEchoes", {{"", incomplete}, {"wrong count", failed, incomplete}}, true);
}

TEST_CASE("calls are made and observers are compared where an event may come") {
  check_verdicts("Counter",
                 {{"", passed},
                  {"heartbeats", passed},
                  {"resets", passed},
                  {"wrong wrap", failed},
                  {"wrong observer", failed},
                  {"transient wrong observer", failed},

                  {"silent reset", failed}},
                 true);
}

TEST_CASE("observers narrow the possible states, and a filter is no evidence") {
  check_verdicts("Coin", {{"", passed}, {"turns over", failed}, {"wrong claim", failed}});
  const Json summary = run_variant("Flip; Wait || Coin", "edge", {}, incomplete);
  CHECK(summary["failed"] == 0);
  CHECK(run_variant("Flip; Wait || Coin", "edge", {"--on-the-fly", "--steps", "20"}, incomplete)["failed"] == 0);
}

TEST_CASE("the system's choices make branches and not tests") {
  const Json summary =
      run_and_read_summary({"generate", get_model_path("conformance"), "Presses", "--strategy", "long"});
  CHECK(summary["tests"] == 3);
  check_verdicts("Presses", {{"", passed}, {"wrong key", failed}, {"refuses", incomplete}});
}

TEST_CASE("a value that only a config omits is inconclusive, and one that the model rejects fails") {
  check_verdicts("Job",
                 {{"", passed},
                  {"unlisted code", incomplete},
                  {"listed wrong code", failed},
                  {"unlisted wrong code", failed, incomplete}},
                 true);
}

TEST_CASE("unwritten outputs, overloads, comparators and several owners get the same verdict everywhere") {
  check_verdicts("Cell",
                 {{"", passed},
                  {"unwritten number", failed},
                  {"unwritten text", failed},
                  {"unwritten handle", failed},
                  {"wrong list", failed}},
                 true);
}

TEST_CASE("a log selects an overload by its arguments or its signature") {
  const TemporaryDirectory directory;
  const auto check_log = [&](const std::string& log, int status) {
    directory.write_file("log", log);
    run_variant("Cell", "", {"--trace", directory / "log"}, status);
  };
  check_log(R"({"action": "Put", "args": [2.0], "result": -1})"
            "\n"
            R"({"action": "Put", "args": [2], "result": 2})",
            passed);
  check_log(R"({"action": "Put", "args": [2], "signature": "double", "result": -1})", passed);
  check_log(R"({"action": "Put", "args": [2.0], "result": 2})", failed);
  check_log("Put(2.0)/-1\nPut(2)/2", passed);
  check_log("Put(2.5)/2", failed);
}

TEST_CASE("walks end in an accepting state, and only a required event may fail them by not coming") {
  check_verdicts("Order", {{"", passed}, {"no receipt", failed}});
  run_variant("WideOrder", "", {"--on-the-fly", "--steps", "300"}, passed);
}

TEST_CASE("a reply stays required although further calls are possible") {
  check_verdicts("Server", {{"dropped reply", failed}});
  CHECK(run_variant("Server", "", {"--on-the-fly", "--steps", "100"}, passed)["failed"] == 0);
}

TEST_CASE("a call that is possible only before a required event does not wait for that event") {
  run_variant("Lease", "", {}, passed);
  run_variant("Lease", "refuses renewal", {"--no-shrink"}, failed);
}

TEST_CASE("an event in a log must lie in the domain that the model gives it") {
  const TemporaryDirectory directory;
  for (const auto& [log, status] :
       {std::pair("Request(1); Reply(1)", passed), std::pair("Request(7); Reply(7)", passed),
        std::pair("Request(1); Reply(2); Reply(1)", failed)}) {
    directory.write_file("log", log);
    run_variant("Server", "", {"--trace", directory / "log"}, status);
  }
}

TEST_CASE("walks stop trying a call whose answer always leaves the slice") {
  const Json summary = run_variant("Hello/1 || Device", "", {"--on-the-fly"}, incomplete);
  CHECK(summary["failed"] == 0);
  CHECK(summary["steps"] < 1000);
}

TEST_CASE("the totals are the machine's, and what never ran is named") {
  for (const Arguments& mode : {Arguments{}, Arguments{"--on-the-fly", "--steps", "200"}}) {
    const Json summary = run_variant("Device", "", mode, passed);
    CHECK(summary["never_ran"].dump().contains("Upgrade"));
    CHECK(summary["never_met"] == Json{"is upgradable"});
  }
  CHECK(run_variant("Presses", "", {"--goal", "actions"}, passed)["coverage"]["transitions"]["known"] == 21);
  run_variant("Device", "", {"--on-the-fly", "--goal", "actions", "--coverage", "100"}, incomplete);
  CHECK(run_variant("Counter", "", {"--mock", "Value"}, passed)["never_compared"] == Json{"Value"});
  CHECK(run_and_read_summary({"generate", get_model_path("conformance"), "Device"})["never_fired"].dump().contains(
      "Upgrade"));
}

TEST_CASE("a shrunk failure is the failure that was found") {
  int wrong_result_count = 0;
  for (int seed = 1; seed <= 6; ++seed) {
    const Json failure =
        run_variant("Deposits", "two faults", {"--on-the-fly", "--seed", std::to_string(seed)}, failed)["failures"][0];
    const bool is_crash = failure["message"].dump().contains("crashed");
    CHECK(failure["shrunk"]["message"].dump().contains("crashed") == is_crash);
    wrong_result_count += is_crash ? 0 : 1;
  }
  CHECK(wrong_result_count > 0);
}

TEST_CASE("check writes a counterexample as a test") {
  const TemporaryDirectory directory;
  run_and_read_summary({"check", get_model_path("conformance"), "Bank", "--save-failure", directory / "trace.json"},
                       failed);
  const Json steps = Json::parse(read_file(directory / "trace.json"))["tests"][0]["steps"];
  REQUIRE(steps.size() == 2);
  CHECK(steps[1]["label"] == "Take()/-1");
  run_variant("Bank", "", {"--suite", directory / "trace.json"}, passed);
  run_variant("Bank", "no overdraft", {"--suite", directory / "trace.json"}, failed);
}

TEST_CASE("generated tests compare a result with all the flags of a scenario") {
  const TemporaryDirectory directory;
  directory.write_file("main.cord", R"(config Main { action static Access Files.Mode(); }
machine Either() : Main { Mode/(Access.Read | Access.Write) | Mode/Access.None })");
  directory.write_file(
      "adapter.hpp",
      "namespace Access { enum Flags { None, Read, Write }; }\nstruct Files { int Mode() { return 77; } };");
  CHECK(generate_and_run_tests(directory, "Either").exit_status != 0);
}

TEST_CASE("a system that exits fails a generated test, and one whose child process exits does not") {
  const TemporaryDirectory directory;
  directory.write_file("main.cord", "config Main { action static int Shell.Run(); }");
  directory.write_file("adapter.hpp", R"(#include <sys/wait.h>
#include <unistd.h>
struct Shell {
  int Run() {
    int status = -1;
    if (std::getenv("VARIANT") != nullptr || fork() == 0) std::exit(0);
    wait(&status);
    return status;
  }
};)");
  // The second test is a table.
  CHECK(generate_and_run_tests(directory, GENERATE("Run/0", "(Run/0){200}")).exit_status == 0);
  const CommandResult result = run_shell("VARIANT=exits " + directory / "tests");
  CHECK(result.exit_status == 1);
  CHECK_THAT(result.output, Contains("the system called exit() during a test"));
}

TEST_CASE("a log may omit the internal steps of b-threads") {
  const TemporaryDirectory directory;
  directory.write_file("model.cpp", R"(#include <cordon/bthreads.hpp>
const cordon::Event Login("Login"), Buy("Buy"), Logout("Logout");
cordon::BThread shopper() {
  co_await cordon::request(Login);
  const bool buys = co_await cordon::maybe("buys");
  if (buys) co_await cordon::request(Buy);
  co_await cordon::request(Logout);
}
CORDON_BTHREADS(Shop, shopper);)");
  for (const auto& [log, status] : {std::pair("Login; Buy; Logout", passed), std::pair("Login; Logout", passed),
                                    std::pair("Login; Buy; Buy", failed)}) {
    directory.write_file("log", log);
    run_and_read_summary({"run", directory.path, "--trace", directory / "log"}, status);
  }
}
