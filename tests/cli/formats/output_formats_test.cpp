#include "harness/harness.hpp"

using namespace harness;

namespace {

const std::string special_text = "=1+1 \"q\" \\N &amp; */ </script> é [.]\nx";
const std::string special_text_machine = "Note(" + Json(special_text).dump() + "); Third || Program";

std::string run_and_read_file(const Arguments& arguments, const std::string& name) {
  const TemporaryDirectory directory;
  Arguments full_arguments = arguments;
  full_arguments.push_back(directory / name);
  const CommandResult result = run_cordon(full_arguments);
  INFO(result.output);
  REQUIRE(result.exit_status <= 1);
  return read_file(directory / name);
}

}  // namespace

TEST_CASE("a graph's JSON has the members of the contract") {
  const Json joined = explore_to_json(get_sample_path("bst"), "JoinedBSTModelProgram");
  CHECK(joined["format"] == "cordon-graph");
  CHECK(joined["version"] == 1);
  CHECK(joined["initial"] == Json{0});
  CHECK(joined["states"][0] == Json::parse(R"({"id": 0, "accepting": false, "data": {"keys": []}})"));
  CHECK(joined["transitions"][0] ==
        Json::parse(R"({"from": 0, "to": 1, "label": "Add(-1)/true", "action": "Add", "args": [-1], "result": true})"));
}

TEST_CASE("Aldebaran has one initial state, and a line for each transition") {
  CHECK(run_and_read_file({"explore", get_sample_path("accumulator"), "InOrder", "-o"}, "a.aut") ==
        "des (0, 2, 3)\n(0, \"A()\", 1)\n(1, \"B()\", 2)\n");
  CHECK_THAT(
      run_and_read_file({"explore", get_sample_path("accumulator"), "construct test cases for Either", "-o"}, "a.aut"),
      Contains("des (4, 4, 5)\n(4, \"i\", 0)"));
}

TEST_CASE("a picture marks each kind of state, and parallel edges share an arrow") {
  const std::string dot =
      run_and_read_file({"explore", get_model_path("parity"), "(C; C | A(0); B | A(1) : fail) || Program", "--layout",
                         "horizontal", "-o"},
                        "a.dot");
  CHECK_THAT(dot, Contains("start0 -> s0") && Contains("peripheries=2") && Contains("dead end") &&
                      Contains("error: the scenario reaches") && Contains("rankdir=LR"));
  CHECK_THAT(run_and_read_file({"explore", get_model_path("parity"), "Program", "-o"}, "a.dot"),
             Contains(R"(s0 -> s1 [label=" A(1)/1\l C()\l"])"));
}

TEST_CASE("Graphviz draws each format, and a big graph says how much of it is drawn") {
  CHECK(run_and_read_file({"explore", get_sample_path("bst"), "AddTwice", "-o"}, "a.png").starts_with("\x89PNG"));
  CHECK(run_and_read_file({"explore", get_sample_path("bst"), "AddTwice", "-o"}, "a.pdf").starts_with("%PDF"));
  CHECK_THAT(
      run_and_read_file({"explore", get_sample_path("bst"), "Keys0To3", "--set", "PictureBound=5", "-o"}, "a.svg"),
      Contains("only the first 5 states are drawn") && Contains("more steps not drawn"));
}

TEST_CASE("special characters stay text in pictures, pages and spreadsheets") {
  const auto generate_file = [](const std::string& option, const std::string& name) {
    return run_and_read_file({"generate", get_model_path("vault"), special_text_machine, option}, name);
  };
  CHECK_THAT(run_and_read_file({"explore", get_model_path("vault"), special_text_machine, "-o"}, "a.svg"),
             Contains(R"(\\N &amp;amp; */ &lt;/script&gt; é)"));
  CHECK(Json::parse(generate_file("-o", "a.json"))["tests"][0]["requirements"][0] == special_text);
  for (const char* option : {"-o", "--matrix"}) {
    CHECK_THAT(generate_file(option, "a.html"), Contains("&lt;/script&gt;") && !Contains("</script>"));
    CHECK_THAT(generate_file(option, "a.csv"), Contains(R"("'=1+1 ""q"")") && !Contains("\nx"));
  }
}

TEST_CASE("special characters stay text in C++") {
  const TemporaryDirectory directory(get_model_path("vault"));
  CHECK_THAT(generate_and_run_tests(directory, special_text_machine, {"--set", "TestCaseName=*/ \\ ?\?/"}).output,
             Contains("All tests passed (1 assertion in 1 test case)"));
}

TEST_CASE("the manual test plan says what to do and expect") {
  CHECK_THAT(run_and_read_file({"generate", get_sample_path("bst"), "FourNodes", "-o"}, "a.csv"),
             Contains("Test,Step,Do,Expect,Check,Then,Requirements,Outcome\r\n") &&
                 Contains("FourNodes 1,2,Add(-2),true,\"Keys = [-2, -1]\",,,\r\n"));
}

TEST_CASE("the matrix shows which tests capture which requirements") {
  CHECK_THAT(run_and_read_file({"generate", get_model_path("two"), "(Inc; Dec | Reset; Inc; Inc; Reset) || Counter",
                                "--max-length", "4", "--matrix"},
                               "a.csv"),
             Contains("two,1,x,\r\nzero,1,,x\r\n") || Contains("two,1,,x\r\nzero,1,x,\r\n"));
}

TEST_CASE("the pytest template gives tests that run") {
  const TemporaryDirectory directory;
  const std::string machine = "Echo(" + Json(special_text).dump() + "); Mark(1) || Program";
  REQUIRE(run_cordon({"generate", get_model_path("values"), machine, "--template",
                      get_sample_path("templates/pytest.mustache"), "-o", directory / "test_store.py"})
              .exit_status == 0);
  for (const auto& [expression, verdict] :
       std::map<std::string, std::string>{{"text", "1 passed"}, {"text.strip('x')", "1 failed"}}) {
    directory.write_file("adapter.py", "class Store:\n    def Echo(self, text): return " + expression +
                                           "\n    def Mark(self, x): pass\n");
    CHECK_THAT(run_shell("cd " + directory.path + " && PYTHONDONTWRITEBYTECODE=1 /usr/bin/python3 -m pytest -q").output,
               Contains(verdict));
  }
}

TEST_CASE("a template without alternatives is rejected for a nondeterministic suite") {
  const std::string gherkin = get_sample_path("templates/gherkin.mustache");
  CHECK_THAT(
      run_and_read_file({"generate", get_sample_path("bst"), "FourNodes", "--template", gherkin, "-o"}, "a.feature"),
      Contains("When I call Add(-1)\n    Then the result is true\n"));
  const TemporaryDirectory directory;
  CHECK(run_cordon({"generate", get_model_path("vault"), "Roll || Program", "--template", gherkin, "-o",
                    directory / "a.feature"})
            .exit_status == 2);
  CHECK(fs::is_empty(directory.path));
}
