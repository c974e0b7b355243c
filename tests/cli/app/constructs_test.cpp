#include "harness/harness.hpp"

using namespace harness;
using StringSet = std::set<std::string>;

TEST_CASE("accepting paths drops what cannot reach acceptance") {
  CHECK(get_graph_size(explore_to_json(get_model_path("two"),
                                       "construct accepting paths for Inc; (Dec | Inc) || Counter")) == Size(3, 2));
}

TEST_CASE("RemoveFullPath also drops a call that the system could answer with a dead end") {
  const std::string operand = " for {. edges = [[0, 1, 0, 0], [0, 2, 0, 1], [0, 1, 1, 0]]; ends = Set{1}; .}: Program";
  CHECK(get_labels(explore_to_json(get_model_path("table"), "construct accepting paths" + operand)) ==
        StringSet{"Go(0)/0", "Go(1)/0"});
  CHECK(get_labels(explore_to_json(get_model_path("table"),
                                   "construct accepting paths where NonDeterministicPathRemoval = \"RemoveFullPath\"" +
                                       operand)) == StringSet{"Go(1)/0"});
}

TEST_CASE("a bounded exploration is complete, and its frontier is no dead end") {
  const Json bounded =
      explore_to_json(get_sample_path("accumulator"), "construct bounded exploration where PathDepth = 3 for CountUp");
  CHECK(bounded["complete"] == true);
  CHECK(get_graph_size(bounded) == Size(4, 3));
  CHECK(bounded["states"][3]["cut"] == true);
  CHECK(
      run_cordon({"check", get_model_path("two"), "(construct bounded exploration where PathDepth = 3 for Up) || ..."})
          .exit_status == 0);
}

TEST_CASE("completion appends a shortest path to acceptance") {
  const StringSet expected_traces{"", "Inc(); Inc(); Dec(); Dec()"};
  CHECK(get_accepted_traces(explore_to_json(
            get_model_path("two"), "construct bounded exploration where PathDepth = 2, Completer = \"Down\" for Up")) ==
        expected_traces);
  CHECK(get_accepted_traces(
            explore_to_json(get_model_path("two"),
                            "construct accept completion where Completer = \"Down\" for construct bounded exploration "
                            "where PathDepth = 2 for Up")) == expected_traces);
  CHECK(
      get_accepted_traces(explore_to_json(
          get_model_path("two"), "construct accept completion where Completer = \"Counter\" for Inc{3} || Counter")) ==
      StringSet{"Inc(); Inc(); Inc(); Reset()"});
}

TEST_CASE("point shoot continues from each state that meets its condition") {
  const std::string machine =
      "construct point shoot where Shoot = \"Up\", PathDepth = 1, Completer = \"Counter\" with (. Counter.three .) for "
      "Inc{4} || Counter";
  const Json graph = explore_to_json(get_model_path("two"), machine);
  CHECK(get_accepted_traces(graph) == StringSet{"Inc(); Inc(); Inc(); Inc(); Reset()"});
  CHECK(get_graph_size(graph) == Size(6, 5));
}

TEST_CASE("requirement coverage keeps the paths that capture") {
  const std::string operand = " for (Reset | Inc; Dec | Inc; Inc; Reset | Inc; Inc; Dec; Dec) || Counter";
  CHECK(get_accepted_traces(explore_to_json(get_model_path("two"), "construct requirement coverage" + operand)) ==
        StringSet{"Inc(); Dec()", "Inc(); Inc(); Reset()", "Inc(); Inc(); Dec(); Dec()"});
  CHECK(get_accepted_traces(explore_to_json(
            get_model_path("two"),
            "construct requirement coverage where Strategy = \"selective\", RequirementsToCover = \"zero\"" +
                operand)) == StringSet{"Inc(); Dec()"});
  CHECK_THAT(run_cordon({"explore", get_model_path("two"),
                         "construct requirement coverage where MinimumRequirementCount = 3" + operand})
                 .output,
             Contains("capture 2 requirements"));
}

TEST_CASE("a construct starts from the data at its entry, and passes its own data on") {
  const std::string increment_once = "(construct bounded exploration where PathDepth = 1, Completer = \"Down\" for Up)";
  CHECK(get_accepted_traces(
            explore_to_json(get_model_path("two"), "{. count = 1; .}: " + increment_once + "; (Reset || Counter)")) ==
        StringSet{"Inc(); Dec(); Dec(); Reset()"});
  CHECK(get_accepted_traces(explore_to_json(
            get_model_path("two"),
            "(construct accepting paths for (Inc; {. count = 0; .}: Reset?) || Counter); (Inc; Dec || Counter)")) ==
        StringSet{"Inc(); Inc(); Dec()", "Inc(); Reset(); Inc(); Dec()"});
}

TEST_CASE("explored test cases show one initial state for each test") {
  const Size suite_size = get_suite_size(generate_to_json(get_sample_path("bst"), "JoinedTests"));
  const Json graph = explore_to_json(get_sample_path("bst"), "JoinedTests");
  CHECK(graph["initial"].size() == suite_size.second);
  CHECK(get_graph_size(graph) == Size(suite_size.first + suite_size.second, suite_size.first));
}

TEST_CASE("a construct over an incomplete graph is incomplete too") {
  CHECK(run_cordon({"explore", get_sample_path("accumulator"), "A; (construct accepting paths for CountUp)"})
            .exit_status == 3);
}

TEST_CASE("Microsoft's Conflict script gives its 29 tests unchanged") {
  if (find_corpus().empty()) return;
  Arguments scripts;
  for (const fs::directory_entry& file : fs::recursive_directory_iterator(find_corpus())) {
    const bool is_needed = file.path().filename() == "Conflict.cord" ||
                           (file.path().filename() == "Common.cord" && file.path().string().contains("SMB2"));
    if (is_needed) scripts.insert(scripts.end(), {"--script", file.path()});
  }
  REQUIRE(scripts.size() == 4);
  const StringSet labels = get_labels(explore_to_json(get_model_path("conflict"), "ConflictScenario", scripts));
  CHECK(std::ranges::count_if(labels, [](const std::string& label) { return label.starts_with("ConflictRequest"); }) ==
        29);
  const Json tests = generate_to_json(get_model_path("conflict"), "ConflictTestCase", scripts);
  CHECK(get_suite_size(tests) == Size(87, 29));
  CHECK(tests["tests"][0]["steps"][2]["wait"] == "due");
}

TEST_CASE("a construct around a scenario keeps what its variables and negations say") {
  const std::string scenario = GENERATE("(!A(1); C)", "(let int v in A/v; A(v); C?)");
  CHECK(get_accepted_traces(
            explore_to_json(get_model_path("parity"), "(construct accepting paths for " + scenario + ") || Program")) ==
        get_accepted_traces(explore_to_json(get_model_path("parity"), scenario + " || Program")));
}
