// Values that a model leaves free, and guards in the bodies of rules.
#include <fmt/format.h>

#include "cli/conformance/exit_statuses.hpp"
#include "harness/harness.hpp"

using namespace harness;

namespace {

const std::string& get_project() {
  static const std::string project = get_model_path("free_values");
  return project;
}

struct ExpectedVerdict {
  const char* variant;
  int status;
};

/// Checks `run`, `--suite` and `--on-the-fly`. With `is_table_layout`, it also checks that the generated tests have
/// that layout and give the same verdicts.
void check_all_modes(const std::string& machine, const std::vector<ExpectedVerdict>& verdicts,
                     std::optional<bool> is_table_layout = {}) {
  const TemporaryDirectory directory;
  run_and_read_summary(
      {"generate", get_project(), machine, "-o", directory / "suite.json", "-o", directory / "tests.cpp"});
  if (is_table_layout) {
    CHECK(read_file(directory / "tests.cpp").contains("cordon_run_test") == *is_table_layout);
    compile_tests(directory, fmt::format("-I. -I'{}' {}", get_project(), CATCH_MAIN_LIBRARY));
  }
  for (const auto& [variant, status] : verdicts) {
    setenv("VARIANT", variant, 1);
    for (Arguments mode : {Arguments{}, Arguments{"--suite", directory / "suite.json"},
                           Arguments{"--on-the-fly", "--steps", "60", "--walk-length", "12"}}) {
      CAPTURE(machine, variant, mode);
      mode.insert(mode.begin(), {"run", get_project(), machine, "--no-shrink"});
      run_and_read_summary(mode, status);
    }
    if (!is_table_layout) continue;
    const CommandResult result = run_shell(directory / "tests");
    CAPTURE(machine, variant, result.output);
    CHECK((result.exit_status != 0) == (status == failed));
    if (status != failed) CHECK(result.output.contains("inconclusive") == (status == incomplete));
  }
  unsetenv("VARIANT");
}

int check_log(const std::string& machine, const std::string& log) {
  const TemporaryDirectory directory;
  directory.write_file("log", log);
  return run_cordon({"run", get_project(), machine, "--trace", directory / "log"}).exit_status;
}

std::set<std::string> explore_traces(const std::string& machine) {
  return get_accepted_traces(explore_to_json(get_project(), machine));
}

std::string explore_to_error(const std::string& machine) {
  const CommandResult result = run_cordon({"explore", get_project(), machine});
  CAPTURE(machine, result.output);
  CHECK(result.exit_status == bad_input);
  return result.output;
}

}  // namespace

TEST_CASE("free arguments and outputs match any value of their type") {
  CHECK(explore_traces("Weighing") == std::set<std::string>{"Weigh(); Done(true, _, _, _, _); Read(out 5, out _)"});
  check_all_modes("Weighing", {{"", passed}, {"not ok", failed}, {"wrong grams", failed}, {"too large", failed}},
                  false);
  CHECK(check_log("Scale", R"(Weigh; Done(true, 1, 2, "x", []); Read(out 5, out 9))") == passed);
  CHECK(check_log("Scale", R"(Weigh; Done(false, 1, 2, "x", []))") == failed);
}

TEST_CASE("a variable keeps a free value for later steps") {
  check_all_modes("Variables", {{"", passed}, {"equal ids", passed}, {"wrong id", failed}, {"other last", incomplete}},
                  false);
}

TEST_CASE("a free value is bound only where the scenario uses it later") {
  using Traces = std::set<std::string>;
  CHECK(explore_traces("let int id in (Open/id; GetLast) || Desk") == Traces{"Open()/_; GetLast()/_"});
  CHECK(explore_traces("(Open/5) || Desk") == Traces{"Open()/5"});
  CHECK(explore_traces("let string s in (Describe/Info(name = s); Describe/Info(name = s)) || Desk") ==
        Traces{"Describe()/Info(is_valid = _, name = Symbolic(1), weights = _); "
               "Describe()/Info(is_valid = _, name = Symbolic(1), weights = _)"});
  const std::string scenario = "let int a, int b in (Acquire/a; Release(a); Acquire/b; Release(a); Release(b)) || Pool";
  const Traces expected{
      "Acquire()/Symbolic(1); Release(Symbolic(1))/true; Acquire()/Symbolic(2); Release(Symbolic(1))/false; "
      "Release(Symbolic(2))/true"};
  CHECK(explore_traces(scenario) == expected);
  CHECK(explore_traces("(construct accepting paths for " + scenario + ") || ...") == expected);
}

TEST_CASE("a model stores free values, which may be equal or zero") {
  check_all_modes("Pool", {{"", passed}, {"equal ids", passed}, {"wrong id", failed}, {"wrong token", failed}}, true);
  const std::string start = R"({"action": "Acquire", "result": 7}
{"action": "Acquire", "result": 7}
{"action": "Release", "args": [7], "result": true}
)";
  CHECK(check_log("Pool", start + R"({"action": "Release", "args": [7], "result": true})") == passed);
  CHECK(check_log("Pool", start + R"({"action": "Release", "args": [7], "result": false})") == failed);
  CHECK(check_log("Pool", start + R"({"action": "Release", "args": [8], "result": false})") == passed);
  CHECK(check_log("Pool", start + R"({"action": "Release", "args": [8], "result": true})") == failed);
  CHECK(check_log("Pool", R"(Request; Granted("a"); Surrender/"a"; Request; Granted("b"); Surrender/"b")") == passed);
  CHECK(check_log("Pool", R"(Request; Granted("a"); Surrender/"b")") == failed);
}

TEST_CASE("a rule that depends on a free value is an error that names the parameter") {
  CHECK_THAT(explore_to_error("Stored || Meter"),
             Contains("'value' of Stored(value)") && Contains("cordon::Symbolic<int>"));
  CHECK_THAT(explore_to_error("Matched || Meter"), Contains("'value' of Matched(value)") && Contains("8642"));
  CHECK_THAT(explore_to_error("Reported || Meter"), Contains("'info' of Reported(info)"));
  CHECK_THAT(explore_to_error("(Create; Expired) || Meter"), Contains("'id' of Expired(id)"));
  CHECK(get_labels(explore_to_json(get_project(), "Reported || ReportingMeter")).size() == 2);
  for (const char* scenario :
       {"IsEven(id)) || Desk", "Use(id + 1)) || Desk", "GetSeven/id) || Desk", "Use(id)) || ListedDesk"})
    CHECK_THAT(explore_to_error(fmt::format("let int id in (Open/id; {}", scenario)),
               Contains("needs the concrete value"));
  CHECK_THAT(run_cordon({"explore", get_project(), "(Create; IsZero) || Meter"}).output,
             Contains("needs its concrete value"));
}

TEST_CASE("the rule judges a concrete value that no sample has") {
  check_all_modes("Stop", {{"", passed}, {"rejected code", failed}});
  check_all_modes("let int id in (Open/id; IsCommon(id)) || Desk", {{"", failed}});
  CHECK(check_log("Stop", "Start; Stopped(730)") == passed);
  CHECK(check_log("Stop", "Start; Stopped(731)") == failed);
}

TEST_CASE("a guard in a body needs no domain unless it may depend on an argument") {
  CHECK(get_labels(explore_to_json(get_project(), "HeatedOven")) ==
        std::set<std::string>{"Preheat(200)", R"(Bake()/"10")", R"(Bake()/"20")"});
  CHECK_THAT(explore_to_error("Grill || Oven"),
             Contains("'degrees' of Grill(degrees) has no domain") && Contains(".when"));
}

TEST_CASE("why names the line of a false cordon::require") {
  const std::string source = read_file(get_project() + "/model.cpp");
  const auto format_location = [&](const char* text) {
    return fmt::format("model.cpp:{} ", 1 + std::ranges::count(source.substr(0, source.find(text)), '\n'));
  };
  CHECK_THAT(run_cordon({"why", get_project(), "Bake || Oven", "Bake"}).output,
             Contains(format_location("require(heat >=")));
  CHECK_THAT(run_cordon({"why", get_project(), "HeatedOven", "Preheat(200); Reheat(1)"}).output,
             Contains(format_location("require(heat ==")));
}
