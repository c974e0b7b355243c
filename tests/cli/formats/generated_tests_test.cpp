// Compiles generated C++, and runs it against correct and faulty systems.

#include "harness/harness.hpp"

using namespace harness;

TEST_CASE("the suite for three keys misses a branch of the tree, and the joined suite covers the rest") {
  const TemporaryDirectory directory(get_sample_path("bst"));
  const auto measure_taken_branches = [&](const std::string& machine) {
    REQUIRE(run_cordon({"generate", directory.path, machine, "-o", directory / (machine + ".cpp")}).exit_status == 0);
    const CommandResult result = run_shell(
        "cd " + directory.path + " && g++ -std=c++17 --coverage -c " + machine + ".cpp && g++ --coverage -o tests " +
        machine + ".o " CATCH_MAIN_LIBRARY " && ./tests > /dev/null && gcov -b -j -t " + machine + ".o");
    return read_taken_tree_branches(Json::parse(result.output));
  };
  std::vector<bool> taken = measure_taken_branches("Keys0To2");
  const std::vector<bool> joined = measure_taken_branches("JoinedBSTModelProgram");
  REQUIRE(taken.size() == joined.size());
  CHECK(taken.size() > 20);
  CHECK(std::ranges::count(taken, false) == 1);
  for (std::size_t i = 0; i < taken.size(); ++i) CHECK((taken[i] || joined[i]));
}

TEST_CASE("a fault that damages the tree but changes no result is caught by the observer") {
  const TemporaryDirectory directory(get_sample_path("bst"));
  directory.replace_in_file("bst.hpp", "    unlink(*successor);\n", "");
  const CommandResult result = generate_and_run_tests(directory, "FourNodes");
  CHECK(result.exit_status == 1);
  CHECK_THAT(result.output, Contains("{ -2, 0, 0, 1 } == { -2, 0, 1 }") && Contains("step 1: Add(-1)/true") &&
                                Contains("step 5: Remove(-1)/true, then keys = [-2, 1, 0]"));
  directory.replace_in_file("model.cpp", "cordon::observe()", "cordon::probe()");
  CHECK(generate_and_run_tests(directory, "FourNodes").exit_status == 0);
}

TEST_CASE("a long suite runs from a table, and a failure still shows its trace") {
  const TemporaryDirectory directory(get_sample_path("bst"));
  CHECK(generate_and_run_tests(directory, "KeysUpTo(4)", {"--strategy", "long"}).exit_status == 0);
  CHECK_THAT(read_file(directory / "tests.cpp"), Contains("cordon_table_chunks"));
  REQUIRE(run_cordon({"generate", directory.path, "KeysUpTo(4)", "--framework", "gtest", "-o", directory / "tests.cpp"})
              .exit_status == 0);
  compile_tests(directory, "-lgtest -lgtest_main");
  CHECK_THAT(
      run_shell(directory / "tests").output,
      Contains("[  PASSED  ] " +
               std::to_string(get_suite_size(generate_to_json(directory.path, "KeysUpTo(4)")).second) + " tests"));
  directory.replace_in_file("bst.hpp", "    unlink(*successor);\n", "");
  CHECK_THAT(generate_and_run_tests(directory, "KeysUpTo(4)").output,
             Contains("FAILED") && Contains("expected Keys() to be") && Contains("step 1: Add("));
}

TEST_CASE("every kind of value is passed and compared") {
  const TemporaryDirectory directory(get_model_path("values"));
  const std::string machine =
      R"(SwapAll | (Split(9, out _, ref 5); Echo("\"\n*/ ??/ é"); Paint(Point('x', 1)) || Program))";
  CHECK_THAT(generate_and_run_tests(directory, machine).output, Contains("All tests passed"));
  directory.write_file("adapter.hpp",
                       "#include \"types.hpp\"\nstruct Bad : Store {\n  Everything Swap(Everything value) { "
                       "value.places[\"x\"].x = 2; return Store::Swap(value); }\n};\n");
  CHECK(generate_and_run_tests(directory, machine, {"--set", "Adapter=Bad"}).exit_status == 1);
}

TEST_CASE("handles, exceptions, tolerance and choices pass a correct system and fail faulty ones") {
  const TemporaryDirectory directory(get_model_path("vault"));
  const bool is_google_test = GENERATE(false, true);
  // The second machine has so many steps that each test is table-driven.
  const std::string machine = GENERATE("Tour", "Tour | (Third{1500} || Program)");
  REQUIRE(run_cordon({"generate", directory.path, machine, "--framework", is_google_test ? "googletest" : "catch2",
                      "-o", directory / "tests.cpp"})
              .exit_status == 0);
  compile_tests(directory, is_google_test ? "-lgtest -lgtest_main" : "");
  const auto run_tests_with = [&](const std::string& variables) {
    return run_shell(variables + ' ' + (directory / "tests"));
  };
  for (const char* roll : {"ROLL=1", "ROLL=2", "ROLL=3"}) CHECK(run_tests_with(roll).exit_status == 0);
  CHECK_THAT(run_tests_with("ROLL=1").output, !Contains("inconclusive"));
  CHECK_THAT(run_tests_with("ROLL=3").output, Contains("inconclusive"));
  CHECK(run_tests_with("ROLL=4").exit_status != 0);
  for (const std::string fault :
       {"same ticket", "no exception", "other ticket", "drifting balance", "wrong sum", "far off"}) {
    INFO(fault);
    CHECK_THAT(run_tests_with("FAULT='" + fault + "'").output, Contains("FAILED"));
  }
}

TEST_CASE("the chat server's tests pass a thousand times in a row") {
  const TemporaryDirectory directory(get_sample_path("chat"));
  REQUIRE(run_cordon(
              {"generate", directory.path, "Tests", "--set", "ProceedControlTimeout=1", "-o", directory / "tests.cpp"})
              .exit_status == 0);
  compile_tests(directory, "server.cpp " CATCH_MAIN_LIBRARY);
  const CommandResult result =
      run_shell("for i in $(seq 1000); do " + (directory / "tests") + " || exit; done | grep -c 'All tests passed'");
  CHECK(result.output == "1000\n");
}

TEST_CASE("the chat server's tests fail on each planted fault") {
  const TemporaryDirectory directory(get_sample_path("chat"));
  REQUIRE(run_cordon(
              {"generate", directory.path, "Tests", "--set", "QuiescenceTimeout=1000", "-o", directory / "tests.cpp"})
              .exit_status == 0);
  compile_tests(directory, "-c");
  const std::string deliver = "deliver_(receiver, sender, text);";
  const std::string correct_source = read_file(directory / "server.cpp");
  const std::vector<std::pair<std::string, std::string>> faults{
      {deliver, "if (text != \"two\") " + deliver},
      {deliver, deliver + deliver},
      {deliver, "deliver_(sender, receiver, text);"},
      {deliver, "deliver_(receiver, sender, text.substr(0, 3));"},
      {"receiver != sender && ", ""},
      {" && member.present", ""},
      {"  return id;", "  static const Id first = id; return first;"}};
  for (const auto& [from, to] : faults) {
    directory.write_file("server.cpp", correct_source);
    directory.replace_in_file("server.cpp", from, to);
    INFO(to);
    CHECK_THAT(run_shell("cd " + directory.path +
                         " && g++ -std=c++17 -pthread tests server.cpp " CATCH_MAIN_LIBRARY " -o faulty && ./faulty")
                   .output,
               Contains("FAILED"));
  }
}

TEST_CASE("generated tests compile with Catch2 3") {
  const fs::path prefix = BUILD_DIRECTORY "/catch2-3";
  if (!fs::exists(prefix / "include/catch2/catch_test_macros.hpp")) {
    WARN("skipped: scripts/test installs Catch2 3 where micromamba is installed");
    return;
  }
  const TemporaryDirectory directory(get_model_path("vault"));
  REQUIRE(run_cordon({"generate", directory.path, GENERATE("Tour", "Tour | (Store({1..800}); Third || Program)"), "-o",
                      directory / "tests.cpp"})
              .exit_status == 0);
  compile_tests(directory, "-isystem " + (prefix / "include").string() + " -L" + (prefix / "lib").string() +
                               " -Wl,-rpath," + (prefix / "lib").string() + " -lCatch2Main -lCatch2");
  CHECK(run_shell(directory / "tests").exit_status == 0);
  CHECK_THAT(run_shell("FAULT='far off' " + (directory / "tests")).output, Contains("Catch2 v3") && Contains("FAILED"));
}

TEST_CASE("indistinguishable responses, and events that race with an observer, fail no correct system") {
  const TemporaryDirectory directory;
  directory.write_file("model.cpp", R"x(#include <cordon/model.hpp>
    struct M {
      int c = 0;
      bool busy = false;
      int Any() { c = 0; return cordon::unchecked<int>(); }
      int Five() { c = 1; return 5; }
      void Base() { c = 0; cordon::throws<std::logic_error>(); }
      void Derived() { c = 1; cordon::throws<std::out_of_range>(); }
      double Close() { c = cordon::choose({0, 1}); return 1 + (c * 1e-12); }
      void Start() { busy = true; }
      void Done() { busy = false; }
      int C() const { return c; }
      bool Busy() const { return busy; }
      bool Idle() const { return !busy; }
    };
    CORDON_FIELDS(M, c, busy);
    CORDON_MODEL(M, cordon::rule<&M::Any>("Get()/result"), cordon::rule<&M::Five>("Get()"), cordon::rule<&M::Base>("Fail()"),
                 cordon::rule<&M::Derived>("Fail()"), cordon::rule<&M::Close>("Close()"), cordon::rule<&M::Start>("Start()"),
                 cordon::event<&M::Done>("Done()").when<&M::Busy>(), cordon::accepting<&M::Idle>(), cordon::observe<&M::C>(),
                 cordon::observe<&M::Busy>());)x");
  directory.write_file("adapter.hpp", R"(struct System {
      int c = 0;
      int Get() { c = 0; return 5; }
      void Fail() { c = 1; throw std::out_of_range(""); }
      double Close() { c = 1; return 1 + 1e-12; }
      void Start() { cordon::emit("Done"); }
      int C() const { return c; }
      bool Busy() const { return false; }
    };)");
  CHECK_THAT(generate_and_run_tests(directory, "Get | Fail | Close | Start; Done || construct model program",
                                    {"--set", "Adapter=System"})
                 .output,
             Contains("All tests passed"));
}

TEST_CASE(
    "quiescence fails a test where the model requires an event, and is inconclusive where only the scenario does") {
  const auto [accepting_states, verdict] =
      GENERATE(table<std::string, std::string>({{"Set{2}", "FAILED"}, {"Set{1, 2}", "inconclusive"}}));
  const TemporaryDirectory directory(get_model_path("table"));
  directory.write_file("adapter.hpp", "struct Adapter { int Go(int) { return 0; } };");
  const std::string machine =
      "{. edges = [[0, 1, 0, 0], [1, 2, -1, 0]]; ends = " + accepting_states + "; .}: Go; Ping || Program";
  const CommandResult result = generate_and_run_tests(directory, machine, {"--set", "QuiescenceTimeout=10"});
  CHECK_THAT(result.output, Contains(verdict));
  CHECK((result.exit_status == 0) == (verdict == "inconclusive"));
}
