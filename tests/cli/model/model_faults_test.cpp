#include "harness/harness.hpp"

using namespace harness;

namespace {

/// Runs `command` in a process of its own, on a scenario in which the model Faulty offers `actions` after two steps.
CommandResult run_faulty_actions(const std::string& command, const std::string& actions,
                                 const std::string& options = {}) {
  return run_shell("cordon " + command + " " + get_model_path("faults") + " 'Step; Step; (" + actions +
                   ") || FaultyProgram' " + options);
}

}  // namespace

TEST_CASE("a write outside the state is reported with the variable and a trace") {
  const auto [actions, message] = GENERATE(table<std::string, std::string>({{"Unlock | Lock", "'Faulty::is_unlocked'"},
                                                                            {"WriteLocalStatic", "::call_count'"},
                                                                            {"WriteThreadLocal", "'thread_count'"},
                                                                            {"Guarded", "'global_count'"},
                                                                            {"WriteElement", "variable owns"},
                                                                            {"WriteNode", "variable owns"},
                                                                            {"WriteStaticElement", "variable owns"}}));
#if __has_feature(thread_sanitizer)
  if (message == "variable owns") return;  // ThreadSanitizer keeps its own operator new.
#endif
  const CommandResult run = run_faulty_actions("check", actions);
  CHECK(run.exit_status == 2);
  CHECK_THAT(run.output, Contains("() wrote to ") && Contains(message) && Contains("2. Step()"));
}

TEST_CASE("each command reports a failure of the model as bad input") {
  const TemporaryDirectory directory;
  const auto [action, message] = GENERATE(
      table<std::string, std::string>({{"Unlock", "is_unlocked"}, {"Overflow", "overflowed a signed integer"}}));
  for (const auto& [command, options] : {std::pair<std::string, std::string>("explore", ""),
                                         {"generate", "-o " + directory / "suite.json"},
                                         {"run", ""},
                                         {"run", "--on-the-fly --steps 10"}}) {
    const CommandResult run = run_faulty_actions(command, action, options);
    CAPTURE(command, options);
    CHECK(run.exit_status == 2);
    CHECK_THAT(run.output, Contains(action + "() ") && Contains(message));
  }
}

TEST_CASE("a rule may read globals, and initialise a static once") {
  const CommandResult run = run_faulty_actions("check", "ReadConstants*", "--json");
  REQUIRE(run.exit_status == 0);
  CHECK(Json::parse(run.output)["actions"]["ReadConstants"] > 0);
}

TEST_CASE("a rule that reads a random number is caught") {
  const CommandResult run = run_faulty_actions("check", "ReadRandom");
  CHECK(run.exit_status == 2);
  CHECK_THAT(run.output, Contains("ReadRandom() answers differently"));
}

// A sanitizer's allocator ends the process itself.
#if !__has_feature(address_sanitizer) && !__has_feature(thread_sanitizer)
TEST_CASE("a rule that corrupts the heap is reported with a trace") {
  const std::string action = GENERATE("FreeTwice", "OverrunBlock");
  const CommandResult run = run_faulty_actions("check", action);
  CHECK(run.exit_status == 2);
  CHECK_THAT(run.output, Contains(action + "() crashed") && Contains("2. Step()"));
}
#endif

TEST_CASE("a const rule changes a mutable field, and a condition does not") {
  const Json graph = explore_to_json(get_model_path("faults"), "CacheProgram");
  CHECK(get_graph_size(graph) == Size(3, 6));
  CHECK(get_accepted_traces(graph, 3).contains("Peek()/0; Get()/1; Peek()/1"));
}

TEST_CASE("negative zero is distinct from zero in states, arguments and results") {
  const Json graph = explore_to_json(get_model_path("faults"), "ZeroProgram");
  CHECK(get_graph_size(graph) == Size(2, 6));
  CHECK(get_labels(graph) ==
        std::set<std::string>{"Negate()/-0.0", "Negate()/0.0", "IsNegative(-0.0)/true", "IsNegative(0.0)/false"});
  CHECK(get_graph_size(explore_to_json(get_model_path("faults"),
                                       "Negate; {. Condition.IsTrue(value == 0.0); .}: Negate || ZeroProgram")) ==
        Size(3, 2));
}
