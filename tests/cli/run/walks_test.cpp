#include "harness/harness.hpp"

using namespace harness;

namespace {

/// Inserts `statement` into the branch of the tree that needs four nodes, and shrinks its failure for many seeds.
void check_shrinks_to_five_steps(const std::string& statement, const std::string& message) {
  const TemporaryDirectory tree(get_sample_path("bst"));
  tree.replace_in_file("bst.hpp", "      successor = &(*successor)->left;",
                       statement + "successor = &(*successor)->left;");
  for (int seed = 1; seed <= 20; ++seed) {
    const Json summary = run_and_read_summary(
        {"run", tree.path, "KeysUpTo(5)", "--on-the-fly", "--timeout", "0.3", "--seed", std::to_string(seed)}, 1);
    const Json& shrunk = summary["failures"][0]["shrunk"];
    INFO(seed << ' ' << shrunk);
    CHECK(shrunk["steps"].size() == 5);
    CHECK_THAT(shrunk["message"], Contains(message));
    CHECK(shrunk["flaky"] == false);
  }
}

Json run_walks(const std::string& project, const std::string& machine, Arguments extra_arguments, int status = 0) {
  extra_arguments.insert(extra_arguments.begin(), {"run", project, machine, "--on-the-fly"});
  return run_and_read_summary(extra_arguments, status);
}

}  // namespace

TEST_CASE("a wrong result in the four-node branch shrinks to five steps") {
  check_shrinks_to_five_steps("if (key != 99) return false;", "expected true, got false");
}

TEST_CASE("a crash in the four-node branch shrinks to five steps") {
  check_shrinks_to_five_steps("if (key != 99) __builtin_trap();", "crashed");
}

TEST_CASE("a hang in the four-node branch shrinks to five steps") {
  check_shrinks_to_five_steps("for (volatile bool is_looping = true; is_looping;) {}", "hangs");
}

TEST_CASE("walks stop at a step count, a time or a coverage level, and report an unreachable level") {
  CHECK(run_walks(get_sample_path("accumulator"), "AccumulatorModelProgram",
                  {"--steps", "2500", "--walk-length", "100"})["walks"] >= 25);
  CHECK(run_walks(get_sample_path("bst"), "Keys0To3", {"--steps", "5000"})["steps"] == 5000);
  CHECK(run_walks(get_sample_path("bst"), "Keys0To3", {"--time", "0.1"})["steps"] > 0);
  CHECK(run_walks(get_sample_path("bst"), "Keys0To3", {"--coverage", "50"})["coverage"]["transitions"] ==
        Json{{"covered", 260}, {"known", 520}});
  const Json exhaustive = run_walks(get_sample_path("bst"), "Keys0To3", {});
  CHECK(exhaustive["coverage"]["transitions"]["covered"] == 520);
  CHECK(exhaustive["steps"] < 3 * 652);
  CHECK(run_walks(get_sample_path("bst"), "Keys0To3", {"--coverage", "100", "--goal", "actions"})["steps"] < 10);
  CHECK(run_walks(get_sample_path("bst"), "Keys0To3", {"--coverage", "100", "--walk-length", "2"},
                  3)["coverage"]["transitions"]["covered"] == 40);
  CHECK(run_walks(get_sample_path("bst"), "Keys0To3", {"--coverage", "100", "--weight", "Remove=0"},
                  3)["coverage"]["transitions"]["covered"] == 260);
  CHECK(run_walks(get_sample_path("accumulator"), "AccumulatorModelProgram", {"--coverage", "90"}, 3)["steps"] <=
        100'000);
  CHECK(run_walks(get_sample_path("pubsub"), "Tests", {"--coverage", "100", "--set", "ProceedControlTimeout=1"},
                  3)["failed"] == 0);
}

TEST_CASE("the same seed gives the same walks, and weights set the frequency of actions") {
  const auto collect_labels = [](const Arguments& extra_arguments) {
    const TemporaryDirectory directory;
    Arguments arguments{"--steps", "1000", "--report", directory / "report.json"};
    arguments.append_range(extra_arguments);
    run_walks(get_sample_path("stack"), "(Push(1) | Push(2); Pop)* || construct model program", arguments);
    Arguments labels;
    const Json report = Json::parse(read_file(directory / "report.json"));
    for (const Json& step : report["results"][0]["steps"]) labels.push_back(step["label"]);
    return labels;
  };
  CHECK(collect_labels({"--seed", "5"}) == collect_labels({"--seed", "5"}));
  CHECK(collect_labels({"--seed", "5"}) != collect_labels({"--seed", "6"}));

  const TemporaryDirectory directory;
  directory.write_file("ab.cord", "config Main { action void A(); action void B(); }");
  run_walks(directory.path, "(A | B)*",
            {"--steps", "1000", "--weight", "A=9", "--mock", "*", "--report", directory / "report.json"});
  const Json steps = Json::parse(read_file(directory / "report.json"))["results"][0]["steps"];
  CHECK(std::ranges::count_if(steps, [](const Json& step) { return step["label"] == "A()"; }) ==
        Approx(0.9 * steps.size()).epsilon(0.05));
}

TEST_CASE("each walk is isolated from the global state and the threads of earlier walks") {
  CHECK(run_walks(get_sample_path("wiper"), "Program",
                  {"--steps", "20000", "--walk-length", "30"})["coverage"]["transitions"]["covered"] == 253);
  const TemporaryDirectory wiper(get_sample_path("wiper"));
  wiper.replace_in_file(
      "adapter.hpp", "struct Wiper {",
      "#include <unistd.h>\n#include <thread>\nstruct Wiper { Wiper() { std::thread([] { while (true) "
      "usleep(10); }).detach(); }");
  CHECK(run_walks(wiper.path, "Program", {"--walk-length", "30"})["coverage"]["transitions"]["covered"] == 253);
}

TEST_CASE("a fault among transient nodes is found and shrunk") {
  const TemporaryDirectory directory;
  directory.write_file("model.cpp", R"cpp(#include <cordon/model.hpp>
                                          struct Sum {
                                            long value = 0;
                                            long Add(int x) { return value = (value * 7 + x) % 1000003; }
                                          };
                                          CORDON_FIELDS(Sum, value);
                                          CORDON_MODEL(Sum, cordon::rule<&Sum::Add>("Add(x)"));)cpp");
  directory.write_file(
      "sum.cord",
      "config Main { action all Real; domain int = {0..199}; } machine Program() : Main { construct model program }");
  directory.write_file("adapter.hpp", R"(struct Real { long value = 0; int calls = 0;
    long Add(int x) { value = (value * 7 + x) % 1000003; return ++calls > 500 && x == 77 ? -1 : value; } };)");
  const Json summary =
      run_walks(directory.path, "Program", {"--set", "CoverageMemory=1", "--set", "ShrinkTimeout=3"}, 1);
  CHECK(summary["coverage"]["states"]["known"] < 300);
  CHECK_THAT(summary["failures"][0]["message"], Contains("Add(77): expected") && Contains("got -1"));
  CHECK(summary["failures"][0]["shrunk"]["steps"].back()["in"] == "77");
}

TEST_CASE("a failure that cannot be reproduced is reported as flaky") {
  const TemporaryDirectory tree(get_sample_path("bst"));
  tree.replace_in_file("adapter.hpp", "class BSTTest", "#include <cstdio>\nclass BSTTest");
  tree.replace_in_file("adapter.hpp", "return tree_.remove(x);",
                       "return tree_.remove(x) != (std::remove(\"" + tree / "once" + "\") == 0);");
  tree.write_file("once", "");
  const CommandResult run = run_cordon({"run", tree.path, "Keys0To2", "--on-the-fly"});
  CHECK(run.exit_status == 1);
  CHECK_THAT(run.output, Contains("is flaky: its failure did not repeat"));
}

TEST_CASE("events and handles work on the fly, and shrink") {
  const TemporaryDirectory chat(get_sample_path("chat"));
  const Arguments short_run_options{
      "--steps", "400", "--walk-length", "25", "--set", "ProceedControlTimeout=5", "--set", "QuiescenceTimeout=500"};
  const std::string machine = "bind Post(_, {\"a\", \"b\"}) in Program";
  CHECK(run_walks(chat.path, machine, short_run_options)["coverage"]["actions"]["covered"] == 4);
  chat.replace_in_file("adapter.hpp", "sender, text);\n  }}", "sender, text == \"b\" ? \"?\" : text);\n  }}");
  const Json shrunk = run_walks(chat.path, machine, short_run_options, 1)["failures"][0]["shrunk"];
  CHECK(shrunk["steps"].size() == 4);
  CHECK_THAT(shrunk["message"], Contains("\"b\"), got Received(User(") && Contains("\"?\")"));
}

TEST_CASE("a log is checked against the model's rules, in Cord or in JSON") {
  const TemporaryDirectory directory;
  const auto validate_log = [&](const std::string& project, const std::string& machine, const std::string& log) {
    directory.write_file("log", log);
    return run_cordon({"run", project, machine, "--trace", directory / "log"}).output;
  };
  CHECK_THAT(validate_log(get_sample_path("bst"), "Keys0To2",
                          "\xEF\xBB\xBF"
                          "Add(70)/true;\r\n\r\n// again\r\nAdd(70)/false; Remove(70)"),
             Contains("allows all of the log's 3 steps"));
  CHECK_THAT(validate_log(get_sample_path("bst"), "Keys0To2", "Add(70)/true\nAdd(70)/true\n"),
             Contains("step 2, Add(70): expected false, got true") && Contains("log:2)"));
  CHECK_THAT(validate_log(get_sample_path("bst"), "Keys0To2", "Add(70)/true\nAd(1)\n"),
             Contains("log:2: this line is no step") && Contains("did you mean 'Add'?"));
  CHECK_THAT(validate_log(get_sample_path("stack"), "TwoDeep", "Pop/1"),
             Contains("the model does not allow Pop() here"));
  const std::string chat_log = R"({"action": "Join", "result": "ann"}
    {"action": "Join", "result": "bob"}
    {"action": "Post", "args": ["bob", "hello"]}
    {"event": "Received", "args": ["ann", "bob", "hello"]})";
  CHECK_THAT(validate_log(get_sample_path("chat"), "Program", replace_all(chat_log, "bob", "ann")),
             Contains("expected a new User, got \"ann\", which is User(1)"));
  CHECK_THAT(validate_log(get_sample_path("chat"), "Program", chat_log), Contains("1 passed"));
  CHECK_THAT(
      validate_log(get_sample_path("chat"), "Program", replace_all(chat_log, R"("ann", "bob")", R"("bob", "ann")")),
      Contains("does not allow Received(User(2), User(1), \"hello\")"));
}

TEST_CASE("an interactive walk can be undone, executed on the system, and saved") {
  const TemporaryDirectory wiper(get_sample_path("wiper"));
  const auto run_stepper = [&](const std::string& input, const std::string& options) {
    return run_shell("cd " + wiper.path + "; printf '" + input + "' | cordon step . Program " + options);
  };
  const std::string input = R"(Wash\nundo\nSet(Lever.Interval)\nnonsense\nElapse(1199)\n)";
  for (const char* options : {"-o walk.cord", "--live -o walk.cord"}) {
    const CommandResult run = run_stepper(input, options);
    CHECK(run.exit_status == 0);
    CHECK_THAT(run.output,
               Contains("step 2: Elapse(1199)   sweep: 1200 -> 1") && Contains("'nonsense' is no step here"));
  }
  CHECK(get_accepted_traces(explore_to_json(wiper.path, "Walk2")) ==
        std::set<std::string>{"Set(Lever.Interval); Elapse(1199)"});
  wiper.replace_in_file("wiper.c", "SWEEP_MS 1200", "SWEEP_MS 1199");
  CHECK(run_stepper(input, "").exit_status == 0);
  CHECK_THAT(run_stepper(input, "--live").output,
             Contains("FAILED, after step 2, Elapse(1199): Motor(): expected true, got false"));
}
