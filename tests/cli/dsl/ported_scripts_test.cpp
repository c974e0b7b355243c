// These tests cover the switches, the counting of steps and the layout of projects from Spec Explorer.

#include <fmt/format.h>

#include "harness/harness.hpp"

using namespace harness;

namespace {

using Names = std::set<std::string>;

/// A project without a model, whose config Main has the calls A, B and C and the event E.
struct LetterProject : TemporaryDirectory {
  explicit LetterProject(const std::string& clauses = {}, const std::string& machines = {}) {
    write_file("main.cord",
               "config Main { action void T.A(); action void T.B(); action void T.C(); "
               "action event void T.E(); " +
                   clauses + " }\n" + machines);
  }

  void write_nested_file(const std::string& name, const std::string& text) const {
    fs::create_directories(fs::path(*this / name).parent_path());
    write_file(name, text);
  }
  int count_warnings() const { return run_and_read_summary({"lint", path})["warnings"]; }
  Names list_test_names(const std::string& machine, const std::string& pattern) const {
    const Json suite = generate_to_json(path, machine, {"--set", "TestCaseName=" + pattern});
    Names names;
    for (const Json& test : suite["tests"]) names.insert(test["name"].get<std::string>());
    return names;
  }
};

}  // namespace

TEST_CASE("a switch of Spec Explorer is accepted, with a warning if it would have changed the tests") {
  const auto [assignment, warning_count] = GENERATE(table<std::string, int>({
      {"GenerateEventHandlers = true", 0},
      {"GenerateStaticTestMethods = true", 0},
      {"DynamicTestStrategy = \"My.Traversal\"", 0},
      {"GenerateDynamicTest = false", 0},
      {"GenerateDynamicTest = true", 1},
      {"DefaultParameterExpansion = Pairwise", 0},
      {"DefaultParameterExpansion = None", 1},
      {"ReRuns = 2", 1},
  }));
  CHECK(LetterProject("switch " + assignment + ";").count_warnings() == warning_count);
}

TEST_CASE("StopAtAccepting and MinimumPathLength say where tests end") {
  const auto [options, expected_size] = GENERATE(table<std::string, Size>({
      {"StopAtAccepting = true", {3, 3}},
      {"StopAtAccepting = true, MinimumPathLength = 2", {4, 2}},
      {"Strategy = \"LongTests\", StopAtAccepting = false", {3, 1}},
      {"Strategy = \"LongTests\", MinimumPathLength = 7", {7, 1}},
  }));
  const LetterProject project;
  CHECK(get_suite_size(generate_to_json(project.path, "construct test cases where " + options + " for (A | B | C)*")) ==
        expected_size);
  CHECK(get_suite_size(generate_to_json(project.path, "construct test cases where " + options + " for A | B; C")) ==
        Size(3, 2));
}

TEST_CASE("the hash in a test's name depends only on its steps") {
  const LetterProject project;
  const Names one = project.list_test_names("A; B", "T_$TestCaseHashCode$");
  const Names three = project.list_test_names("C | B; A | A; B", "T_$testcasehashcode$");
  REQUIRE(one.size() == 1);
  CHECK_THAT(*one.begin(), Catch::Matchers::Matches("T_0x[0-9a-f]{32}"));
  CHECK(three.size() == 3);
  CHECK(three.contains(*one.begin()));
  CHECK(project.list_test_names("A", "$MachineName$_%CORDON_UNSET%") == Names{"Scenario_%CORDON_UNSET% 1"});
}

TEST_CASE("the machine's name is substituted in the name of its file") {
  const LetterProject project("switch GeneratedTestFile = \"$MachineName$_suite.json\";",
                              "machine M() : Main { construct test cases for A }");
  REQUIRE(run_cordon({"generate", project.path}).exit_status == 0);
  CHECK(fs::exists(project / "M_suite.json"));
}

TEST_CASE("with CallsAndReturns, a call is two steps of a depth and an event is one") {
  const LetterProject project("switch StepCounting = CallsAndReturns;");
  const auto explore_to_depth = [&](int depth, const std::string& behaviour) {
    const std::string machine =
        fmt::format("construct bounded exploration where PathDepth = {} for {}", depth, behaviour);
    return get_graph_size(explore_to_json(project.path, machine)).second;
  };
  CHECK(explore_to_depth(0, "A{0,9}") == 0);
  CHECK(explore_to_depth(2, "A{0,9}") == 1);
  CHECK(explore_to_depth(3, "A{0,9}") == 2);
  CHECK(explore_to_depth(4, "E{0,9}") == 4);
  // The state after A is nearer by way of the event, which leaves room for a second B.
  CHECK(explore_to_depth(4, "(A | E); B{0,9}") == 4);
  CHECK(run_cordon({"explore", project.path, "A{3}", "--set", "PathDepthBound=6"}).exit_status == 0);
  CHECK_THAT(run_cordon({"explore", project.path, "A{3}", "--set", "PathDepthBound=4"}).output,
             Contains("stopped at PathDepthBound = 4"));
}

TEST_CASE("lint warns of a count of steps in a script from Spec Explorer that selects no counting") {
  const std::string machine = "machine M() : Main { construct bounded exploration where PathDepth = 2 for A{0,9} }";
  const std::string base_class = "switch TestClassBase = \"vs\";";
  CHECK(LetterProject("switch StepBound = 9;", machine).count_warnings() == 0);
  CHECK(LetterProject(base_class, machine).count_warnings() == 1);
  CHECK(LetterProject(base_class + "switch StepBound = 9; switch PathDepthBound = none;", machine).count_warnings() ==
        2);
  CHECK(LetterProject(base_class + "switch StepCounting = Actions;", machine).count_warnings() == 0);
  const LetterProject project({}, machine);
  project.write_file("other.cord", "// A comment.\nusing Microsoft.Modeling;\nconfig Other { }");
  CHECK_THAT(run_cordon({"explore", project.path}).output, Contains("StepCounting") && Contains("2 transitions"));
}

TEST_CASE("a project has the scripts of its subdirectories, apart from those of builds and other projects") {
  const LetterProject project({}, "machine Top() : Main { A }");
  project.write_nested_file("one/two/deep.cord", "machine Deep() : Main { B; C }");
  for (const std::string directory : {".git", "build", "bin", "out", "nested", "nested/more"})
    project.write_nested_file(directory + "/skipped.cord", "this is not Cord");
  project.write_file("out/CMakeCache.txt", "");
  project.write_file("nested/model.cpp", "");
  fs::create_directory_symlink(project.path, project / "one/loop");
  CHECK(run_and_read_summary({"lint", project.path})["machines"] == 2);
  CHECK(run_and_read_summary({"lint", "--syntax-only", project.path})["files"] == 2);
  CHECK(get_accepted_traces(explore_to_json(project.path, "Deep")) == Names{"B(); C()"});
  CHECK(run_and_read_summary({"explore", project.path})["machine"] == "Top");
  CHECK(run_cordon({"generate", project.path, "Deep", "-o", project / "one/two/deep.cord"}).exit_status == 2);
}

TEST_CASE("a copy or an invalid script in a subdirectory leaves the other machines usable") {
  const LetterProject project({}, "machine Top() : Main { A }");
  project.write_nested_file("old/main.cord", read_file(project / "main.cord"));
  CHECK(project.count_warnings() == 1);
  project.write_nested_file("old/main.cord", GENERATE("machine Old() : Main { Gone }", "machine Old("));
  const CommandResult result = run_cordon({"explore", project.path});
  CHECK(result.exit_status == 0);
  CHECK_THAT(result.output, Contains("old/main.cord:1:") && Contains("Top: 2 states"));
  CHECK(run_cordon({"lint", project.path}).exit_status == 2);
}

TEST_CASE("a scenario of 10,000 steps is explored, and its one unmatched step is named") {
  std::string steps;
  for (int index = 1; index < 10'000; ++index) steps += fmt::format("Put(1, {}); ", index);
  const LetterProject project("action void T.Put(int key, int value);",
                              "machine M() : Main { " + steps + "(A | Put(1, 0)) || (!Put(1, 0))* }");
  const CommandResult result = run_cordon({"check", project.path});
  CHECK_THAT(result.output, Contains("10001 states") && Contains("'Put(1, 0)' matches no step"));
}
