#include "dsl/script.hpp"

#include <catch2/catch.hpp>

#include "catch_diagnostic.hpp"

using namespace cordon;

namespace {

struct ScriptFixture {
  static dsl::ParsedScript parse_files() {
    dsl::ParsedScript syntax;
    syntax.add_source({"a.cord", R"(
      config Base { action void T.A(int x); action int T.B(); switch StateBound = 1; switch Adapter = "Real"; }
      config Child : Base { action void T.C(); switch StateBound = 2; }
      machine Pair(int x) : Child { A(x); B }
      machine Whole() : Child { (A | C)* })"});
    return syntax;
  }

  Warnings warnings{[](const Diagnostic& warning) { FAIL(warning.message); }};
  dsl::Script script{parse_files(), {}, warnings};
};

}  // namespace

TEST_CASE_METHOD(ScriptFixture,
                 "an anonymous machine has only the project's switches, unless it just invokes a machine") {
  CHECK(script.get_machine("Whole").context.get_settings().get_count("StateBound") == 2);
  CHECK(script.get_machine("Pair(1)").context.get_settings().get_count("StateBound") == 2);
  const dsl::Settings switches = script.get_machine("Pair(1); C").context.get_settings();
  CHECK(switches.find("StateBound") == nullptr);
  CHECK(switches.get_text("Adapter") == "Real");
}

TEST_CASE_METHOD(ScriptFixture, "the options of a construct on the command line are not read as switches") {
  script.get_machine("A || construct bounded exploration where PathDepth = 2 for Whole");
  CHECK(script.get_syntax().collect_switch_values("StateBound").size() == 2);
}

TEST_CASE_METHOD(ScriptFixture, "a sliced machine equals its parsed form, and keeps the ranges of its scenario") {
  const dsl::MachineDefinition& scenario = script.get_machine("B; A(1)");
  const dsl::MachineDefinition& sliced = script.make_sliced_machine(scenario, script.get_machine("Whole"));
  CHECK(sliced.name == "(B; A(1)) || Whole");
  const dsl::Behaviour& built = *sliced.behaviour;
  const dsl::Behaviour& parsed = *script.get_machine(sliced.name).behaviour;
  CHECK(built.kind == parsed.kind);
  CHECK(built.offered_actions == parsed.offered_actions);
  CHECK(built.synchronized_actions == parsed.synchronized_actions);
  CHECK(built.span.resolve() == parsed.span.resolve());
  CHECK(built.operands[1] == parsed.operands[1]);
  CHECK(built.operands[0]->operands[1]->span.format_location() == "<machine>:1:4");
}

TEST_CASE_METHOD(ScriptFixture, "the implicit model program fails as its parsed form does") {
  const Diagnostic diagnostic = unit::catch_diagnostic([&] { script.make_model_program_machine(); });
  CHECK(diagnostic.message == "there is no model");
  CHECK(diagnostic == unit::catch_diagnostic([&] { script.get_machine("construct model program"); }));
}

TEST_CASE_METHOD(ScriptFixture, "a trace joins a call with its return, and allows no other operator") {
  const auto steps = script.parse_trace("A(1); call B; return B/2");
  REQUIRE(steps.size() == 2);
  CHECK(steps[0].front().slots.front().value == Value::make_integer(1));
  CHECK(steps[1].front().slots.back().value == Value::make_integer(2));
  CHECK(unit::catch_diagnostic([&] { script.parse_trace("A; B*"); }).range.value().format_location() == "<trace>:1:4");
}
