// Compares the verdicts of every mode with a naive check of trace inclusion, on random models.
#include <fmt/ranges.h>

#include <random>

#include "harness/harness.hpp"
#include "models/random_choices/automaton.hpp"

using namespace harness;
using automaton::Automaton;
using automaton::Fault;
using automaton::Outcome;
using automaton::System;

namespace {

using States = std::set<int>;

constexpr int model_count = 500;

/// Returns the states after `value` is observed for `move`, or as an event if `move` is negative.
States follow_value(const Automaton& model, const States& states, int move, int value) {
  States targets;
  for (const int state : states) {
    for (const Outcome outcome : move < 0 ? model.get_events(state) : model.get_outcomes(state, move)) {
      if (outcome.value == value) targets.insert(outcome.target);
    }
  }
  return targets;
}

bool is_allowed(const Automaton& model, const States& states, int move) {
  return std::ranges::none_of(states, [&](int state) { return model.get_outcomes(state, move).empty(); });
}

bool can_accept(const Automaton& model, int start) {
  States reached{start};
  for (std::size_t size = 0; size != reached.size();) {
    size = reached.size();
    for (int move = -1; move < automaton::move_count; ++move) {
      for (int value = 0; value <= automaton::expired_value; ++value)
        reached.merge(follow_value(model, reached, move, value));
    }
  }
  return std::ranges::any_of(reached, [&](int state) { return model.is_accepting(state); });
}

struct NaiveVerdict {
  bool is_conforming = true;
  /// A tester can make the system give `wrong_value` where no event can race with the call, and can still end its test.
  bool has_plain_wrong_answer = false;
  std::vector<std::pair<int, int>> reached_moves;  ///< Each is a state of the system, and a move made there.
};

/// Runs the system under every tester, and tracks the states of the model that explain what it has done.
NaiveVerdict check_trace_inclusion(const System& initial_system) {
  const Automaton& model = initial_system.automaton;
  NaiveVerdict verdict;
  std::set<std::pair<int, States>> visited;
  const auto visit = [&](this const auto& self, System system, States states, bool is_plain) -> void {
    for (const int value : system.send_events()) {
      is_plain = is_plain && std::ranges::all_of(states, [&](int state) { return can_accept(model, state); });
      states = follow_value(model, states, -1, value);
    }
    const auto has_events = [&](int state) { return !model.get_events(state).empty(); };
    // A system may be silent where it accepts, or has nothing to send.
    const bool may_be_silent =
        std::ranges::any_of(states, [&](int state) { return model.is_accepting(state) || !has_events(state); });
    std::erase_if(states, [&](int state) { return model.observe_state(state) != system.observe_state(); });
    if (states.empty() || !may_be_silent) verdict.is_conforming = false;
    if (states.empty() || !visited.emplace(system.state, states).second) return;
    for (int move = 0; move < automaton::move_count; ++move) {
      if (!is_allowed(model, states, move)) continue;
      verdict.reached_moves.emplace_back(system.state, move);
      System next = system;
      const int value = next.make_move(move);
      const bool can_end = std::ranges::any_of(model.get_outcomes(system.state, move),
                                               [&](Outcome outcome) { return can_accept(model, outcome.target); });
      if (value == automaton::wrong_value && is_plain && can_end && std::ranges::none_of(states, has_events))
        verdict.has_plain_wrong_answer = true;
      self(next, follow_value(model, states, move, move == automaton::Open ? 0 : value),
           is_plain && can_accept(model, next.state));
    }
  };
  visit(initial_system, {0}, true);
  return verdict;
}

/// Plants a fault at a move that the conforming system reaches. Every second fault is a wrong result.
System plant_fault(const System& conforming, std::mt19937& random) {
  auto moves = check_trace_inclusion(conforming).reached_moves;
  std::erase_if(moves, [](const auto& reached) { return reached.second == automaton::Open; });
  const auto [state, move] = moves[random() % moves.size()];
  const auto fault = random() % 2 == 0 ? Fault::WrongResult : static_cast<Fault>(2 + (random() % 3));
  return {conforming.automaton, fault, state, move};
}

/// Returns a log of random calls, and whether the model allows it.
std::pair<std::string, bool> record_log(System system, std::mt19937& random) {
  std::string log = fmt::format(R"({{"action": "Start", "args": [{}]}})", system.automaton.seed);
  States states{0};
  for (int step = 0, ticket = 100; step < 30 && !states.empty(); ++step) {
    for (const int value : system.send_events()) {
      log += value == automaton::expired_value ? fmt::format(
                                                     "\n"
                                                     R"({{"event": "Expired", "args": [{}]}})",
                                                     ticket)
                                               : fmt::format(
                                                     "\n"
                                                     R"({{"event": "Notify", "args": [{}]}})",
                                                     value);
      states = follow_value(system.automaton, states, -1, value);
    }
    int move = static_cast<int>(random() % automaton::move_count);
    if (system.automaton.get_outcomes(system.state, move).empty()) move = automaton::First;
    const int value = system.make_move(move);
    states = follow_value(system.automaton, states, move, value);
    if (move == automaton::Open)
      log += fmt::format(
          "\n"
          R"({{"action": "Open", "result": {}}})",
          ++ticket);
    if (move == automaton::Close)
      log += fmt::format(
          "\n"
          R"({{"action": "Close", "args": [{}], "result": {}}})",
          ticket, value);
    if (move < automaton::Open)
      log += fmt::format(
          "\n"
          R"({{"action": "Call", "args": [{}], "result": {}}})",
          move == automaton::Second, value);
  }
  return {log, !states.empty()};
}

/// Holds the model and the adapter, which are built once for all seeds.
class RandomProject {
 public:
  RandomProject() {
    REQUIRE(run_cordon({"glue", directory.path, get_machine("1"), "-o", directory.path}).exit_status == 0);
    const CommandResult build =
        run_shell(fmt::format("cd '{}' && g++ -std=c++20 -shared -fPIC -I'{}/include' model.cpp -o model.so && "
                              "g++ -std=c++20 -shared -fPIC -I'{}/include' -I. glue.cpp "
                              "-Wl,--version-script=exports -o adapter.so",
                              directory.path, SOURCE_DIRECTORY, SOURCE_DIRECTORY));
    INFO(build.output);
    REQUIRE(build.exit_status == 0);
  }

  static std::string get_machine(const std::string& seeds) { return fmt::format("(Start({}); ...) || Program", seeds); }

  CommandResult run_command(const std::string& command, int seed, const Arguments& extra_arguments) const {
    Arguments arguments{command,
                        directory.path,
                        get_machine(std::to_string(seed)),
                        "--module",
                        directory / "model.so",
                        "--threads",
                        "1",
                        "--set",
                        "LoopBound=20"};
    arguments.append_range(extra_arguments);
    // A process of its own keeps this one small, which makes the forks of the tests cheap.
    return run_shell(fmt::format("'{}/cordon' '{}'", BUILD_DIRECTORY, fmt::join(arguments, "' '")));
  }

  /// Returns whether `run` fails `system`.
  bool has_failure(const System& system, Arguments mode) const {
    setenv("PLANTED_FAULT",
           fmt::format("{} {} {}", std::to_underlying(system.fault), system.faulty_state, system.faulty_move).c_str(),
           1);
    mode.insert(mode.end(), {"--adapter-module", directory / "adapter.so", "--no-shrink"});
    const CommandResult result = run_command("run", system.automaton.seed, mode);
    unsetenv("PLANTED_FAULT");
    INFO(result.output);
    REQUIRE(result.exit_status != 2);
    if (result.exit_status == 1 && system.fault == Fault::None) UNSCOPED_INFO(result.output);
    return result.exit_status == 1;
  }

  const TemporaryDirectory directory{get_model_path("random_choices")};
};

}  // namespace

TEST_CASE("every mode agrees with a naive check of trace inclusion on random models") {
  const RandomProject project;
  const std::string suite_file = project.directory / "suite.json";
  int faulty_count = 0;
  int caught_count = 0;
  for (int seed = 1; seed <= model_count; ++seed) {
    std::mt19937 random(static_cast<unsigned>(seed));
    const System conforming{{seed}};
    const System mutant = plant_fault(conforming, random);
    const NaiveVerdict expected = check_trace_inclusion(mutant);
    CAPTURE(seed, mutant.fault, mutant.faulty_state, mutant.faulty_move);
    REQUIRE(check_trace_inclusion(conforming).is_conforming);
    REQUIRE(project.run_command("generate", seed, {"-o", suite_file}).exit_status == 0);
    const Arguments walk_mode{"--on-the-fly", "--steps", "200", "--walk-length", "20"};
    for (const Arguments& mode : {Arguments{}, Arguments{"--suite", suite_file}, walk_mode})
      CHECK_FALSE(project.has_failure(conforming, mode));

    const bool is_caught = project.has_failure(mutant, {});
    if (seed % 5 == 0) CHECK(project.has_failure(mutant, {"--suite", suite_file}) == is_caught);
    if (expected.is_conforming) CHECK_FALSE((is_caught || project.has_failure(mutant, walk_mode)));
    if (expected.has_plain_wrong_answer && mutant.automaton.is_observable()) CHECK(is_caught);
    faulty_count += expected.is_conforming ? 0 : 1;
    caught_count += is_caught ? 1 : 0;

    for (const System& system : {conforming, mutant}) {
      const auto [log, is_allowed] = record_log(system, random);
      project.directory.write_file("log.jsonl", log);
      CHECK(project.run_command("run", seed, {"--trace", project.directory / "log.jsonl"}).exit_status ==
            (is_allowed ? 0 : 1));
    }
  }
  // The other faults need a sequence of transitions, or are hidden by a race.
  WARN(caught_count << " of " << faulty_count << " faulty systems were caught by a suite");
  CHECK(faulty_count > model_count / 2);
  CHECK(10 * caught_count >= 9 * faulty_count);
}

TEST_CASE("generated tests pass the conforming systems of random models, and fail only where run does") {
  const RandomProject project;
  const std::string machine = RandomProject::get_machine("{1..40}");
  const Arguments common_arguments{project.directory.path, machine, "--module", project.directory / "model.so"};
  const auto run_command = [&](const std::string& command, const Arguments& extra_arguments) {
    Arguments arguments{command};
    arguments.append_range(common_arguments);
    arguments.append_range(extra_arguments);
    return run_cordon(arguments);
  };
  REQUIRE(run_command("generate", {"-o", project.directory / "tests.cpp"}).exit_status == 0);
  compile_tests(project.directory);
  const CommandResult conforming = run_shell(project.directory / "tests");
  INFO(conforming.output.substr(0, 5000));
  CHECK(conforming.exit_status == 0);

  for (const char* fault : {"1 0 0", "1 2 1", "2 2 0", "3 3 0", "4 0 0"}) {
    setenv("PLANTED_FAULT", fault, 1);
    run_command("run", {"--adapter-module", project.directory / "adapter.so", "--no-shrink", "--report",
                        project.directory / "report.json"});
    run_shell(fmt::format("'{}' -r xml -o '{}'", project.directory / "tests", project.directory / "report.xml"));
    unsetenv("PLANTED_FAULT");
    const std::string xml = read_file(project.directory / "report.xml");
    int failure_count = 0;
    std::size_t position = 0;
    const Json report = Json::parse(read_file(project.directory / "report.json"));
    for (const Json& result : report["results"]) {
      position = xml.find("<OverallResult success=", position + 1);
      if (!xml.substr(position, 40).contains("false")) continue;
      CAPTURE(fault, result["name"]);
      CHECK(result["verdict"] == "failed");
      ++failure_count;
    }
    CHECK(failure_count > 0);
  }
}
