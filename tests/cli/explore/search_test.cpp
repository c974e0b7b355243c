#include "harness/harness.hpp"

using namespace harness;

TEST_CASE("the output does not depend on the number of threads") {
  const auto [machine, expected_status] = GENERATE(
      table<std::string, int>({{"KeysUpTo(5)", 0}, {"KeysUpTo(8)", 3}, {"(...; Add/false; _{2}) || KeysUpTo(3)", 0}}));
  const TemporaryDirectory directory;
  for (const std::string threads : {"1", "2", "7"}) {
    CHECK(run_cordon({"explore", get_sample_path("bst"), machine, "--set", "StateBound=9000", "--threads", threads,
                      "-o", directory / (threads + ".json")})
              .exit_status == expected_status);
    CHECK((read_file(directory / (threads + ".json")) == read_file(directory / "1.json")));
  }
}

TEST_CASE("each bound stops the search, and names the switch that raises it") {
  const std::string setting = GENERATE("StateBound=50", "StepBound=50", "PathDepthBound=2", "StepsPerStateBound=1",
                                       "MemoryBound=1", "ExplorationTimeout=0");
  const std::string name = setting.substr(0, setting.find('='));
  const CommandResult result =
      run_cordon({"check", get_sample_path("bst"), "KeysUpTo(11)", "--set", "StateBound=none", "--set", setting});
  CHECK(result.exit_status == 3);
  CHECK_THAT(result.output, Contains("stopped at " + name) && Contains("--set " + name) && !Contains("dead end") &&
                                !Contains("no violations"));
}

TEST_CASE("a graph that exactly fits its bounds is complete") {
  CHECK(explore_to_json(get_sample_path("bst"), "Keys0To2",
                        {"--set", "StateBound=16", "--set", "StepBound=96"})["complete"] == true);
  CHECK(explore_to_json(get_sample_path("bst"), "Keys0To2", {"--set", "StateBound=15"}, 3)["states"].size() == 15);
}

TEST_CASE("a violated invariant gets a shortest trace with each step's changes") {
  const CommandResult result = run_cordon({"check", get_model_path("two"), "{. limit = 9; count = 5; .}: Counter"});
  CHECK(result.exit_status == 1);
  CHECK_THAT(result.output, Contains("the invariant \"never seven\" is broken") &&
                                Contains("2. Inc()  count: 6 -> 7") && !Contains("3. "));
}

TEST_CASE("an error state has no steps: explore draws it, and generate writes nothing") {
  const std::string machine = "{. limit = 9; .}: Up";
  CHECK(get_graph_size(explore_to_json(get_model_path("two"), machine, {}, 1)) == Size(8, 7));
  const TemporaryDirectory directory;
  CHECK(run_cordon({"generate", get_model_path("two"), machine, "-o", directory / "tests.cpp"}).exit_status == 1);
  CHECK(fs::is_empty(directory.path));
}

TEST_CASE("a filter removes steps, and they are counted") {
  const Json summary = Json::parse(run_cordon({"check", get_model_path("two"), "Counter", "--json"}).output);
  CHECK(summary["states"] == 6);
  CHECK(summary["filtered"] == 1);
  CHECK(summary["actions"] == Json{{"Inc", 5}, {"Dec", 5}, {"Reset", 6}});
}

TEST_CASE("an unmet 'sometimes' fails check, unless the graph is incomplete") {
  CHECK(run_cordon({"check", get_model_path("two"), "Counter"}).exit_status == 0);
  const CommandResult unmet = run_cordon({"check", get_model_path("two"), "Inc; Dec || Counter"});
  CHECK(unmet.exit_status == 1);
  CHECK_THAT(unmet.output, Contains("reaches three"));
  CHECK(run_cordon({"check", get_model_path("two"), "Counter", "--set", "StateBound=2"}).exit_status == 3);
}

TEST_CASE("a dead end fails check only where the model does not accept") {
  CHECK(run_cordon({"check", get_model_path("parity"), "C || Program"}).exit_status == 1);
  const CommandResult result = run_cordon({"check", get_model_path("parity"), "B || Program"});
  CHECK(result.exit_status == 0);
  CHECK_THAT(result.output, Contains("warning") && Contains("B cannot happen: the guard 'Odd' is false") &&
                                Contains("never fired: A, B, C"));
}

TEST_CASE("Ctrl-C stops a search and reports what was found") {
  REQUIRE(run_cordon({"lint", get_sample_path("bst")}).exit_status == 0);
  const CommandResult result = run_shell("timeout --preserve-status -s INT 1 cordon check " + get_sample_path("bst") +
                                         " 'KeysUpTo(15)' --set StateBound=none");
  CHECK(result.exit_status == 3);
  CHECK_THAT(result.output, Contains("interrupted") && Contains("transitions so far"));
}

TEST_CASE("a filter applies to the initial state that embedded code sets") {
  CHECK_THAT(run_cordon({"check", get_model_path("two"), "{. count = 6; .}: Counter"}).output,
             Contains("fails its filter 'Small'"));
}
