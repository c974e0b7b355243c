// Checks that what users wrote and stored with a release keeps working. tests/released/COMMIT has the samples of that
// release as an archive, and the files that it wrote for them. Never change those files.

#include "harness/harness.hpp"

using namespace harness;

namespace {

const std::string release_directory = SOURCE_DIRECTORY "/tests/released/501608a/";

class ReleasedSamples : public TemporaryDirectory {
 public:
  ReleasedSamples() {
    REQUIRE(run_shell("tar xf " + release_directory + "samples.tar.gz --strip-components 1 -C " + path).exit_status ==
            0);
    fs::create_directory_symlink(SOURCE_DIRECTORY "/node_modules", *this / "node_modules");
  }
};

}  // namespace

TEST_CASE("the released samples pass the suites that the release stored") {
  const ReleasedSamples samples;
  for (const std::string file : {"bst.suite.json", "chat.suite.json", "files.suite.json", "morning.suite.json",
                                 "pubsub.suite.json", "stack.suite.json", "wiper.suite.json"}) {
    INFO(file);
    const Json summary =
        run_and_read_summary({"run", samples / file.substr(0, file.find('.')), "--suite", release_directory + file});
    CHECK(summary["passed"] == Json::parse(read_file(release_directory + file))["tests"].size());
  }
}

// The adapter of the sample implements more b-threads than WithCoffee selects, so these runs can pass only against
// mocks.
TEST_CASE("the random runs that the release stored can be run and appended to") {
  const ReleasedSamples samples;
  const std::string file = samples / "runs.json";
  samples.write_file("runs.json", read_file(release_directory + "morning.samples.json"));
  const Json old_tests = Json::parse(read_file(file))["tests"];
  CHECK(run_and_read_summary({"run", samples / "morning", "--suite", file, "--mock", "*"})["passed"] ==
        old_tests.size());
  CHECK(run_and_read_summary(
            {"sample", samples / "morning", "WithCoffee", "--size", "1", "--append", "-o", file})["added"] == 1);
  Json new_tests = Json::parse(read_file(file))["tests"];
  new_tests.erase(new_tests.size() - 1);
  CHECK(new_tests == old_tests);
}

TEST_CASE("the released tree sample gives the graph that the release stored") {
  const ReleasedSamples samples;
  CHECK(explore_to_json(samples / "bst", "JoinedBSTModelProgram") ==
        Json::parse(read_file(release_directory + "bst.graph.json")));
}

TEST_CASE("each annotated sample has the graph of its released form") {
  const ReleasedSamples samples;
  struct Sample {
    std::string name;
    std::string machine = "Program";
  };
  for (const auto& [name, machine] : std::vector<Sample>{{"abp", "AlternatingBit"},
                                                         {"accumulator", "AccumulatorModelProgram"},
                                                         {"bst", "KeysUpTo(3)"},
                                                         {"chat", "Conversation"},
                                                         {"files", "Sessions"},
                                                         {"filesystem"},
                                                         {"pubsub", "Broadcast"},
                                                         {"queue"},
                                                         {"rest"},
                                                         {"sqlite"},
                                                         {"stack"},
                                                         {"web"},
                                                         {"wiper"}}) {
    INFO(name);
    CHECK_THAT(read_file(get_sample_path(name + "/model.cpp")), !Contains("CORDON_"));
    // Several of the machines are infinite.
    const auto explore_sample = [&](const std::string& project) {
      const std::string file = samples / "graph.json";
      fs::remove(file);
      run_cordon({"explore", project, machine, "--set", "StateBound=500", "-o", file});
      return Json::parse(read_file(file));
    };
    const Json graph = explore_sample(get_sample_path(name));
    CHECK(graph["transitions"].size() >= 10);
    CHECK(Json::diff(explore_sample(samples / name), graph) == Json::array());
  }
}

TEST_CASE("the released samples without a stored suite pass against their systems") {
  const ReleasedSamples samples;
  // The adapter was written for version 9 of bpmn-moddle, which is the one that bpmn-engine installs.
  fs::create_directory_symlink(SOURCE_DIRECTORY "/node_modules/bpmn-engine/node_modules",
                               samples / "bpmn-engine/node_modules");
  for (Arguments arguments : std::vector<Arguments>{
           {"accumulator", "Cycle"},
           {"filesystem", "Tests"},
           {"queue", "Tests"},
           {"sqlite", "--on-the-fly", "--steps", "200"},
           {"rest", "--on-the-fly", "--steps", "50", "--timeout", "120"},
           {"web", "--on-the-fly", "--steps", "10", "--timeout", "120"},
           {"order"},
           {"order", "--adapter", "node " + samples / "bpmn-engine/adapter.mjs", "--timeout", "120"}}) {
    INFO(arguments.front());
    arguments.front() = samples / arguments.front();
    arguments.insert(arguments.begin(), "run");
    const Json summary = run_and_read_summary(arguments);
    CHECK(summary["tests"] > 0);
    CHECK(summary["passed"] == summary["tests"]);
  }
}

TEST_CASE("the released samples without a system give the results of the release") {
  const ReleasedSamples samples;
  CHECK(get_graph_size(explore_to_json(samples / "abp", "AlternatingBit")) == Size(34331, 114618));
  CHECK(run_and_read_summary({"check", samples / "faulty-orders"}, 1)["findings"].size() == 7);
  REQUIRE(run_cordon({"generate", samples / "stack", "TwoDeep", "--template", samples / "templates/gherkin.mustache",
                      "-o", samples / "stack.feature"})
              .exit_status == 0);
  CHECK_THAT(read_file(samples / "stack.feature"), Contains("When I call Push(1)"));
}
