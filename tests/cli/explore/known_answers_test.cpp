#include "harness/harness.hpp"

using namespace harness;

TEST_CASE("the accumulator's slices have the known sizes") {
  const auto [scenario, size] = GENERATE(table<std::string, Size>({{"A | B", {3, 2}},
                                                                   {"A ; B", {3, 2}},
                                                                   {"(A | B) ; (A ; B)", {7, 6}},
                                                                   {"A*", {1, 1}},
                                                                   {"B ; A*", {3, 3}},
                                                                   {"(A ; B)*", {4, 4}}}));
  CHECK(get_graph_size(explore_to_json(get_sample_path("accumulator"), scenario + " || AccumulatorModelProgram")) ==
        size);
}

TEST_CASE("an infinite machine stops at a bound, with a message that names the field") {
  const CommandResult result =
      run_cordon({"explore", get_sample_path("accumulator"), GENERATE("CountUp", "AccumulatorModelProgram")});
  CHECK(result.exit_status == 3);
  CHECK_THAT(result.output,
             Contains("PathDepthBound = 10000") && Contains("'value' keeps growing") && !Contains("dead end"));
}

TEST_CASE("the tree's machines have the known sizes") {
  CHECK(get_graph_size(explore_to_json(get_sample_path("bst"), "Keys0To2")) == Size(16, 96));
  CHECK(get_graph_size(explore_to_json(get_sample_path("bst"), "Keys0To3")) == Size(65, 520));
  CHECK(get_labels(explore_to_json(get_sample_path("bst"), "SlicedTreeScenario")) ==
        std::set<std::string>{"Add(-1)/_", "Add(-2)/_"});
  CHECK(get_suite_size(generate_to_json(get_sample_path("bst"), "FourNodes")) == Size(5, 1));
}

TEST_CASE("a sequence passes the first program's state to the second") {
  const Json joined = explore_to_json(get_sample_path("bst"), "JoinedBSTModelProgram");
  CHECK(get_graph_size(joined) == Size(12, 52));
  CHECK_THAT(joined["states"].dump(), Contains(R"({"keys":[-1,-2,1,0]})"));
}

TEST_CASE("a result in a scenario keeps only the runs that give it") {
  CHECK(get_accepted_traces(explore_to_json(get_sample_path("bst"), "Add; Add/False || BSTModelProgram")) ==
        std::set<std::string>{"Add(0)/true; Add(0)/false", "Add(1)/true; Add(1)/false"});
}

TEST_CASE("the benchmark models have as many states as SPIN finds") {
  const auto [name, size, state_count] =
      GENERATE(table<std::string, std::string, int>({{"bst", "7", 2950}, {"commit", "5", 8832}, {"lru", "4", 633}}));
  const std::string models = SOURCE_DIRECTORY "/bench/models/";
  const TemporaryDirectory directory;
  directory.write_file("size.cord", replace_all(read_file(models + name + "/search.cord.in"), "@N@", size));
  const CommandResult result = run_cordon({"check", models + name, "Alone", "-D", "N=" + size, "--script",
                                           directory / "size.cord", "--script", models + "machines.cord", "--json"});
  CHECK(Json::parse(result.output)["states"] == state_count);
}
