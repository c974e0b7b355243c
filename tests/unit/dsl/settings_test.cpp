#include "dsl/settings.hpp"

#include <catch2/catch.hpp>

#include "catch_diagnostic.hpp"

using namespace cordon;

namespace {

/// Reads `assignments` as the switches of a machine. The ranges in the result are not valid.
dsl::Settings parse_switches(const std::string& assignments) {
  const Source source{"test", "machine M() where " + assignments + " { }"};
  return dsl::read_switches(dsl::parse_script(source)[0]);
}

}  // namespace

TEST_CASE("switches ignore case and quotes, and are stored under their canonical names") {
  const dsl::Settings switches = parse_switches(
      R"(statebound = "12", StepBound = none, STOPATERROR = True, Tolerance = 1e-3, TestGoal = pairs, Group = "a b")");
  CHECK(switches.get_count("StateBound") == 12);
  CHECK(switches.get_count("StepBound", 5) == dsl::Settings::unlimited);
  CHECK(switches.get_count("PathDepthBound", 5) == 5);
  CHECK(switches.get_bool("StopAtError", false));
  CHECK(switches.get_number("Tolerance", 0) == 1e-3);
  CHECK(switches.get_text("TestGoal") == "Pairs");
  CHECK(switches.get_text("Group") == "a b");
}

TEST_CASE("the switches that only Spec Explorer uses are accepted and dropped") {
  CHECK(parse_switches(R"(StackDepth = "any", TestMethodAttribute = "a")").entries.empty());
}

TEST_CASE("an override replaces only the settings that it has") {
  dsl::Settings switches = parse_switches("StateBound = 1, StepBound = 2");
  switches.override_with(parse_switches("StepBound = 3"));
  CHECK(switches.get_count("StateBound") == 1);
  CHECK(switches.get_count("StepBound") == 3);
}

TEST_CASE("an invalid switch is an error") {
  const auto [text, message, hint] = GENERATE(table<std::string, std::string, std::string>({
      {"StateBond = 1", "no switch is named 'StateBond'", "did you mean 'StateBound'?"},
      {"Zzz = 1", "no switch is named 'Zzz'", ""},
      {"StateBound = 1.5", "StateBound takes a whole number, 0 or more, or none", ""},
      {"StopAtError = none", "StopAtError takes true or false", ""},
      {"Tolerance = -1", "Tolerance takes a number, 0 or more", ""},
      {"Tolerance = nan", "Tolerance takes a number, 0 or more", ""},
      {"TestFramework = Catch", "TestFramework takes one of Catch2, GoogleTest", "did you mean 'Catch2'?"},
  }));
  const Diagnostic diagnostic = unit::catch_diagnostic([&] { parse_switches(text); });
  CHECK(diagnostic.message == message);
  CHECK(diagnostic.hint == hint);
}

TEST_CASE("an unknown option of a construct is an error that lists the known ones") {
  const Source source{"test", "construct x where TestMethodAttribute = 1"};
  const dsl::SyntaxNode construct = dsl::parse_behaviour(source);
  const std::vector<dsl::SettingSpec> specs{{"Scope"}, {"Depth"}};
  CHECK(unit::catch_diagnostic([&] { dsl::read_construct_options(construct, specs); }).hint ==
        "this construct has Scope, Depth");
  CHECK(unit::catch_diagnostic([&] { dsl::read_construct_options(construct, {}); }).hint == "this construct has none");
}
