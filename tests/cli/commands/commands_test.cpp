#include "harness/harness.hpp"

using namespace harness;

TEST_CASE("bad input gives one message and status 2, and leaves the output as it was") {
  const TemporaryDirectory directory;
  directory.write_file("out.svg", "old content");
  const auto [command, message] = GENERATE(table<std::string, std::string>({
      {"cordon explore BST 'Add(' -o out.svg", "expected ',' or ')'"},
      {"cordon explore BST Joined -o out.svg", "no action or machine is named 'Joined'"},
      {"cordon explore BST 'Add(true)' -o out.svg", "not a value of type int"},
      {"cordon explore BST SlicedModelProgram -o out.svg", "'x' of Remove(x) has no domain"},
      {"cordon explore BST -o out.svg", "several machines"},
      {"cordon explore nowhere -o out.svg", "no file or directory 'nowhere'"},
      {"CXX=no-such-compiler cordon explore BST AddTwice -o out.svg", "no-such-compiler"},
      {"c=$(command -v cordon); PATH=/nowhere $c explore BST AddTwice -o out.svg", "need Graphviz"},
      {"cordon explore BST AddTwice -o out.svg -o missing/out.svg", "missing"},
      {"cordon explore BST AddTwice -o out.svg -o out.txt", "end its name with .svg"},
      {"cordon explore BST AddTwice --set StateBond=1 -o out.svg", "did you mean 'StateBound'?"},
      {"cordon explore BST AddTwice --layout up -o out.svg", "--layout"},
      {"cordon expolre BST", "did you mean 'explore'?"},
  }));
  const CommandResult result =
      run_shell("cd " + directory.path + "; " + replace_all(command, "BST", get_sample_path("bst")));
  INFO(command);
  CHECK(result.exit_status == 2);
  CHECK_THAT(result.output, Contains(message));
  CHECK(result.output.find("error:") == result.output.rfind("error:"));
  CHECK(read_file(directory / "out.svg") == "old content");
  CHECK(std::distance(fs::directory_iterator(directory.path), {}) == 1);
}

TEST_CASE("generate writes nothing from an incomplete graph") {
  const TemporaryDirectory directory;
  CHECK(
      run_cordon({"generate", get_sample_path("accumulator"), "CountUp", "-o", directory / "tests.cpp"}).exit_status ==
      3);
  CHECK(fs::is_empty(directory.path));
}

TEST_CASE("the JSON summary is all that is printed") {
  const Json summary = Json::parse(
      run_shell("cordon generate " + get_sample_path("bst") + " JoinedBSTModelProgram --strategy long --json").output);
  for (const auto& [key, value] : std::map<std::string, Json>{
           {"states", 12}, {"transitions", 52}, {"complete", true}, {"tests", 5}, {"steps", 68}})
    CHECK(summary[key] == value);
}

TEST_CASE("the machine may be omitted where only one is outermost") {
  CHECK(run_cordon({"explore", get_sample_path("stack") + "/stack.cord"}).output ==
        "TwoDeep: 9 states, 12 transitions\n");
}

TEST_CASE("a script with no model needs no compiler, and list shows what is for exploration") {
  const TemporaryDirectory directory;
  directory.write_file(
      "a.cord",
      R"(config C { action void T.A(int x); } machine Shown(int n) : C where Description = "one" { A(n) }
      machine Hidden() : C where ForExploration = false { A })");
  CHECK(run_shell("CXX=no-such-compiler cordon list " + directory.path).output ==
        "Machines:\n  Shown(int n)  one\nActions:\n  void T.A(int x)\n");
  CHECK_THAT(run_cordon({"generate", directory.path, "Hidden"}).output, Contains("'x' has no value"));
  CHECK_THAT(run_cordon({"generate", directory.path, "Shown(1)"}).output, Contains("check nothing"));
}

TEST_CASE("generate with no machine writes each enabled suite where its switches say, and --check sees a change") {
  const TemporaryDirectory directory;
  directory.write_file("a.cord", R"(config C { action void T.A(); switch GeneratedTestPath = "out\\tests"; }
      machine One() : C { construct test cases for A }
      machine Two() : C where GeneratedTestFile = "second.json" { construct test cases for A{2} }
      machine Off() : C where TestEnabled = false { construct test cases for A })");
  CHECK(run_cordon({"generate", directory.path, "--check"}).exit_status == 1);
  REQUIRE(run_cordon({"generate", directory.path}).exit_status == 0);
  CHECK(std::set<fs::path>(fs::directory_iterator(directory / "out/tests"), {}) ==
        std::set<fs::path>{directory / "out/tests/One.cpp", directory / "out/tests/second.json"});
  CHECK(run_cordon({"generate", directory.path, "--check"}).exit_status == 0);
  directory.replace_in_file("a.cord", "A{2}", "A{3}");
  const CommandResult stale = run_cordon({"generate", directory.path, "--check"});
  CHECK(stale.exit_status == 1);
  CHECK_THAT(stale.output, Contains("second.json is out of date") && Contains("One.cpp is up to date"));
}

TEST_CASE("a module that the user built is loaded without a compiler") {
  const TemporaryDirectory directory;
  const CommandResult result = run_shell(
      "cd " + directory.path + " && g++ -std=c++26 -freflection -shared -fPIC -I " SOURCE_DIRECTORY "/include " +
      get_sample_path("stack") + "/model.cpp -o stack.so && CXX=no-such-compiler cordon explore " +
      get_sample_path("stack") + " --module stack.so");
  CHECK(result.output == "TwoDeep: 9 states, 12 transitions\n");
}

TEST_CASE("generate never overwrites its own inputs") {
  const TemporaryDirectory directory(get_sample_path("stack"));
  CHECK(run_cordon({"generate", directory.path, "-o", directory / "./model.cpp"}).exit_status == 2);
  CHECK(read_file(directory / "model.cpp") == read_file(get_sample_path("stack/model.cpp")));
  CHECK(run_cordon({"generate", directory.path, "-o", directory / "a.csv", "--matrix", directory / "a.csv"})
            .exit_status == 2);
}

TEST_CASE("a new project explores and runs at once, and replaces nothing") {
  for (const Arguments& options : {Arguments{}, Arguments{"--bthreads"}}) {
    const TemporaryDirectory directory;
    Arguments command{"new", directory / "my project"};
    command.append_range(options);
    REQUIRE(run_cordon(command).exit_status == 0);
    CHECK(run_and_read_summary({"explore", directory / "my project"})["states"] == (options.empty() ? 7 : 9));
    CHECK(run_and_read_summary({"run", directory / "my project"})["passed"] > 0);
    directory.write_file("my project/model.cpp", "mine");
    CHECK_THAT(run_cordon(command).output, Contains("exists already"));
    CHECK(read_file(directory / "my project/model.cpp") == "mine");
  }
}
