#include "harness/harness.hpp"

using namespace harness;

namespace {

/// Inserts `statement` into the branch of the tree that only runs with at least four nodes.
void inject_fault(const TemporaryDirectory& tree, const std::string& statement) {
  tree.replace_in_file("bst.hpp", "#include <vector>",
                       "#include <cstdio>\n#include <cstdlib>\n#include <stdexcept>\n#include <vector>");
  tree.replace_in_file("bst.hpp", "      successor = &(*successor)->left;",
                       statement + "\n      successor = &(*successor)->left;");
}

}  // namespace

TEST_CASE("every sample passes against its real code") {
  for (const char* name :
       {"bst", "stack", "queue", "files", "chat", "pubsub", "morning", "wiper", "sqlite", "rest", "web"}) {
    const Json summary = run_and_read_summary({"run", get_sample_path(name), "--jobs", "2"});
    INFO(name);
    CHECK(summary["passed"] == summary["tests"]);
    CHECK(summary["steps"] > 0);
  }
}

TEST_CASE("a wrong result, a crash, a timeout, an exit and an exception fail one test, and the others still run") {
  const TemporaryDirectory tree(get_sample_path("bst"));
  inject_fault(tree, R"(std::puts("{\"passed\": 99}");
    switch (std::atoi(std::getenv("FAULT"))) {
      case 0: return false;
      case 1: *static_cast<volatile int*>(nullptr) = 1; break;
      case 2: for (volatile bool is_looping = true; is_looping;) {} break;
      case 3: std::exit(0);
      case 4: throw std::runtime_error("boom");
    })");
  const Arguments messages{"expected true, got false", "crashed (segmentation fault) in Remove",
                           "hangs in Remove: no answer in 0.5 s", "exited with status 0 in Remove",
                           "expected true, got throws std::runtime_error (boom)"};
  for (std::size_t fault = 0; fault < messages.size(); ++fault) {
    const CommandResult run =
        run_shell("FAULT=" + std::to_string(fault) + " cordon run " + tree.path +
                  " JoinedTests --timeout 0.5 --json --report " + tree / "report.json" + " 2> /dev/null");
    INFO(run.output);
    CHECK(run.exit_status == 1);
    const Json summary = Json::parse(run.output);
    CHECK(summary["failed"] == 1);
    CHECK(summary["passed"] == 6);
    CHECK_THAT(summary["failures"][0]["message"], Contains("Remove(-1): ") && Contains(messages[fault]));
    CHECK(summary["failures"][0]["shrunk"]["steps"].size() == 5);
    CHECK_THAT(read_file(tree / "report.json"), Contains(R"("output":"{\"passed\": 99}\n")"));
  }
}

TEST_CASE("a saved failure fails as a suite, as a regression test and as Cord, until the fault is fixed") {
  const TemporaryDirectory tree(get_sample_path("bst"));
  inject_fault(tree, "if (key != 99) return false;");
  const Json summary = run_and_read_summary(
      {"run", tree.path, "Keys0To3", "--save-failure", tree / "failure.json", "--save-failure", tree / "tests.cpp"}, 1);
  CHECK(get_suite_size(Json::parse(read_file(tree / "failure.json"))) == Size{5, 1});
  const std::string scenario = summary["failures"][0]["shrunk"]["cord"];
  CHECK(scenario == "(Add(1)/true; Add(0)/true; Add(3)/true; Add(2)/true; Remove(1)/true) || Keys0To3");
  for (const int status : {1, 0}) {
    CHECK(run_and_read_summary({"run", tree.path, "--suite", tree / "failure.json"}, status)["steps"] == 5);
    CHECK(run_and_read_summary({"run", tree.path, scenario}, status)["steps"] == 5);
    compile_tests(tree);
    CHECK(run_shell(tree / "tests").exit_status == status);
    if (status == 1) tree.replace_in_file("bst.hpp", "if (key != 99) return false;", "");
  }
}

TEST_CASE("run and generated tests agree on handles, exceptions, tolerances and nondeterminism") {
  const TemporaryDirectory directory;
  const std::string suite_option = " --suite " + directory / "suite.json";
  REQUIRE(run_cordon({"generate", get_model_path("vault"), "Tour", "-o", directory / "suite.json"}).exit_status == 0);
  const std::vector<std::pair<std::string, std::string>> faults{
      {"same ticket", "expected a new Ticket, got \"t\", which is Ticket(1)"},
      {"no exception", "expected throws std::out_of_range, got 0"},
      {"other ticket", "expected Ticket(2), got Ticket(1)"},
      {"drifting balance", "expected Plus(Amount(1), 5), got "},
      {"wrong sum", "BalanceWith(5): expected Plus(Amount(1), 5), got "},
      {"far off", "Third(): expected 0.333"}};
  for (const std::string& mode_option : {std::string(), suite_option, std::string(" --on-the-fly")}) {
    const std::string command = " cordon run " + get_model_path("vault") + " Tour --no-shrink" + mode_option;
    CHECK_THAT(run_shell("ROLL=2" + command).output, Contains(" passed, 0 failed, 0 skipped\n"));
    CHECK_THAT(run_shell("ROLL=3" + command).output, Contains("0 failed") && Contains("inconclusive"));
    CHECK_THAT(run_shell("ROLL=4" + command).output, Contains("expected") && Contains("got 4"));
    for (const auto& [fault, message] : faults)
      CHECK_THAT(run_shell(replace_all("FAULT='?'", "?", fault) + command).output, Contains(message));
  }
}

TEST_CASE("every kind of value round-trips through the system, also from a stored suite") {
  const TemporaryDirectory directory;
  REQUIRE(run_cordon({"generate", get_model_path("values"), "-o", directory / "suite.json"}).exit_status == 0);
  CHECK(run_and_read_summary({"run", get_model_path("values")})["passed"] == 1);
  CHECK(run_and_read_summary({"run", get_model_path("values"), "--suite", directory / "suite.json"})["passed"] == 1);
}

TEST_CASE("a script with no model runs against an adapter") {
  const TemporaryDirectory directory;
  directory.write_file(
      "adapter.hpp",
      "#include <cstring>\nstruct Text { unsigned long Length(const char* text) { return std::strlen(text); } };");
  directory.write_file("text.cord", "config Main { action int Text.Length(string text); }");
  CHECK(run_and_read_summary({"run", directory.path, "Length(\"abc\")/3"})["passed"] == 1);
  CHECK_THAT(run_cordon({"run", directory.path, "Length(\"abc\")/4"}).output, Contains("expected 4, got 3"));
}

TEST_CASE("the wiper's timers are caught one tick early and one tick late") {
  for (const auto& [name, milliseconds] : {std::pair("SWEEP_MS ", 1200), {"PAUSE_MS ", 4000}, {"SPRAY_MS ", 800}}) {
    for (const int error : {-1, 1}) {
      const TemporaryDirectory wiper(get_sample_path("wiper"));
      wiper.replace_in_file("wiper.c", name + std::to_string(milliseconds),
                            name + std::to_string(milliseconds + error));
      const Json summary = run_and_read_summary({"run", wiper.path}, 1);
      CHECK(summary["failures"][0]["shrunk"]["steps"].back()["in"] ==
            std::to_string(milliseconds + std::min(error, 0)));
    }
  }
}

TEST_CASE("a changed library is linked again") {
  const TemporaryDirectory wiper(get_sample_path("wiper"));
  wiper.replace_in_file("wiper.cord", "Sources = \"wiper.c\"", "Libraries = \"-L" + wiper.path + ", wiper\"");
  for (const int status : {0, 1}) {
    REQUIRE(run_shell("cd " + wiper.path + " && cc -fPIC -c wiper.c && ar rcs libwiper.a wiper.o").exit_status == 0);
    CHECK(run_cordon({"run", wiper.path}).exit_status == status);
    if (status == 0) wiper.replace_in_file("wiper.c", "WASH_SWEEPS 3", "WASH_SWEEPS 2");
  }
}

TEST_CASE("shards and filters split a suite, and hooks run around each test, even one that crashes") {
  const TemporaryDirectory tree(get_sample_path("bst"));
  inject_fault(tree, "if (key != 99) std::abort();");
  const auto make_hook = [&](const char* prefix) {
    return "echo " + std::string(prefix) + " $CORDON_TEST >> " + tree / "log";
  };
  int failed_count = 0;
  for (const char* shard : {"1/3", "2/3", "3/3"})
    failed_count += run_cordon({"run", tree.path, "--shard", shard, "--no-shrink", "--before", make_hook("before"),
                                "--after", make_hook("after")})
                        .exit_status;
  CHECK(failed_count == 1);
  std::string expected;
  for (const int test : {1, 4, 7, 2, 5, 3, 6})
    expected += replace_all("before JoinedTests N\nafter JoinedTests N\n", "N", std::to_string(test));
  CHECK(read_file(tree / "log") == expected);
  CHECK(run_and_read_summary({"run", get_sample_path("bst"), "Keys0To3", "--filter", "Keys0To3 1"})["tests"] == 1);
  CHECK(run_and_read_summary({"run", get_sample_path("bst"), "--filter", "*[12]"})["tests"] == 2);
  CHECK(run_and_read_summary({"run", tree.path, "--dry-run"})["skipped"] == 7);
  CHECK_THAT(run_cordon({"run", get_sample_path("bst"), "--before", "exit 3"}).output,
             Contains("'exit 3' exited with status 3") && Contains("0 passed, 3 failed, 4 skipped"));
}

TEST_CASE("mocked steps are marked in every report, and count for no coverage") {
  const TemporaryDirectory directory;
  const CommandResult run =
      run_cordon({"run", get_sample_path("bst"), "Add(0); Add(1) || BSTModelProgram", "--mock", "Add", "--mock", "Keys",
                  "--teamcity", "--junit-xml", directory / "junit.xml", "--report", directory / "report.json"});
  CHECK_THAT(run.output, Contains("covered 0 of 2 transitions") && Contains("2 steps mocked") &&
                             Contains("|n      1  Add (mocked)  0   true  keys: |[|] -> |[0|]|n"));
  CHECK_THAT(read_file(directory / "junit.xml"), Contains("Add (mocked)"));
  CHECK(Json::parse(read_file(directory / "report.json"))["results"][0]["steps"][1]["mocked"] == true);

  const auto run_with_mock = [](const std::string& mock, const std::string& input = "") {
    return run_shell("printf '" + input + "' | cordon run " + get_model_path("vault") +
                     " 'Roll; Third || Program' --mock " + mock)
        .output;
  };
  CHECK_THAT(run_with_mock("Roll=3"), Contains("Roll (mocked)      3\n") && Contains("1 passed"));
  CHECK_THAT(run_with_mock("Roll=4"), Contains("got 4 from the mock"));
  CHECK_THAT(run_with_mock("Roll=ask", "2\\n2\\n2\\n"),
             Contains("what does Roll() give?") && Contains("Roll (mocked)      2\n"));
}

TEST_CASE("a failing mock fails the given number of calls, and then succeeds") {
  const TemporaryDirectory directory;
  directory.write_file("model.cpp",
                       R"cpp(#include <cordon/model.hpp>
                             struct Mail {
                               bool sent = false;
                               bool Send() { return sent = cordon::choose({true, false}); }
                               bool Unsent() const { return !sent; }
                             };
                             CORDON_FIELDS(Mail, sent);
                             CORDON_MODEL(Mail, cordon::rule<&Mail::Send>("Send()").when<&Mail::Unsent>());)cpp");
  const CommandResult run =
      run_cordon({"run", directory.path, "Send/false*; Send/true || construct model program", "--mock", "Send=fail:2"});
  CHECK_THAT(
      run.output,
      Contains("1  Send (mocked)      false\n      2  Send (mocked)      false\n      3  Send (mocked)      true"));
}

TEST_CASE("JUnit XML is well formed whatever the system prints") {
  const TemporaryDirectory tree(get_sample_path("bst"));
  inject_fault(tree, R"(std::puts("]]> <a>\x01\xff"); if (key != 99) return false;)");
  CHECK(run_cordon({"run", tree.path, "--junit-xml", tree / "junit.xml"}).exit_status == 1);
  const CommandResult parsed =
      run_shell("python3 -c \"import xml.etree.ElementTree as E; s = E.parse('" + tree / "junit.xml" +
                "').find('testsuite'); print(s.get('tests'), s.get('failures'), s.find('*/system-err').text)\"");
  CHECK(parsed.output == "7 1 ]]> <a>\\x01\\xff\n\n");
}

TEST_CASE("run rejects invalid suites, options and adapters, and says why") {
  const TemporaryDirectory tree(get_sample_path("bst"));
  const auto get_rejection = [&](const Arguments& extra_arguments) {
    Arguments arguments{"run", tree.path};
    arguments.append_range(extra_arguments);
    const CommandResult run = run_cordon(arguments);
    CHECK(run.exit_status == 2);
    return run.output;
  };
  const auto get_step_rejection = [&](const std::string& step) {
    tree.write_file(
        "suite.json",
        R"({"format": "cordon-suite", "version": 1, "machine": "Keys0To2", "tests": [{"name": "t", "steps": [)" + step +
            "]}]}");
    return get_rejection({"--suite", tree / "suite.json"});
  };
  CHECK_THAT(get_step_rejection(R"({"action": "Ad"})"),
             Contains("at the test 't', step 1: the script has no action 'Ad'"));
  CHECK_THAT(get_step_rejection(R"({"action": "Add", "args": ["x"]})"), Contains("x is \"x\", which is no int"));
  CHECK_THAT(get_step_rejection(R"({"action": "Add", "args": [1], "next": 7})"),
             Contains("\"next\" is 7, which is no step"));
  CHECK_THAT(get_step_rejection("{"), Contains("is not JSON") && Contains("line 1"));
  CHECK_THAT(get_step_rejection(std::string(100'000, '[')), Contains("nests more than 256 deep"));
  CHECK_THAT(get_rejection({"--suite", tree / "suite.json", "--save-failure", tree / "suite.json"}),
             Contains("already one of"));
  CHECK_THAT(get_rejection({"--timeout", "nan"}), Contains("nan is not a number"));
  CHECK_THAT(get_rejection({"--shard", "0/2"}), Contains("they count from 1"));
  CHECK_THAT(get_rejection({"--filter", "nothing"}), Contains("no test fits 'nothing'"));
  CHECK_THAT(get_rejection({"--mock", "Ad"}), Contains("did you mean 'Add'?"));
  CHECK_THAT(get_rejection({"--set", "Sources=absent.c"}), Contains("there is no file 'absent.c'"));
  tree.replace_in_file("adapter.hpp", "bool Remove(", "bool Erase(");
  CHECK_THAT(get_rejection({}), Contains("the adapter has no method that fits 'bool BSTTest.Remove(int x)'"));
  fs::remove(tree / "adapter.hpp");
  CHECK_THAT(get_rejection({}), Contains("has no adapter.hpp"));
}
