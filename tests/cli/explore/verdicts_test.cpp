#include "harness/harness.hpp"

using namespace harness;

namespace {

Json check_machine(const std::string& machine, int expected_status) {
  return run_and_read_summary({"check", get_model_path("faults"), machine}, expected_status);
}

}  // namespace

TEST_CASE("a state that only a filter blocks is no dead end, no hot end and no trap") {
  const std::string machine =
      GENERATE("WireProgram", "construct bounded exploration where PathDepth = 9 for WireProgram",
               "(construct bounded exploration where PathDepth = 9 for WireProgram) || ...");
  CHECK(check_machine(machine, 0)["states"] == 6);
  CHECK(!explore_to_json(get_model_path("faults"), machine)["states"][5].contains("dead_end"));
}

TEST_CASE("a state that a scenario blocks is still a violation in a model with a filter") {
  CHECK_THAT(check_machine("Send || WireProgram", 1)["violations"].dump(), Contains("a hot end") && Contains("a trap"));
}

TEST_CASE("a sometimes condition that only a filter keeps unmet gives no verdict") {
  const TemporaryDirectory directory;
  directory.write_file("model.cpp", R"model(#include <cordon/model.hpp>
struct Dial {
  int position = 0;
  void Turn() { ++position; }
  bool IsLow() const { return position < 3; }
  bool IsHigh() const { return position == 5; }
};
CORDON_FIELDS(Dial, position);
CORDON_MODEL(Dial, cordon::rule<&Dial::Turn>("Turn()"), cordon::filter<&Dial::IsLow>(),
             cordon::sometimes<&Dial::IsHigh>("is high"));)model");
  const CommandResult result = run_cordon({"check", directory.path});
  CHECK(result.exit_status == 3);
  CHECK_THAT(result.output, Contains("is high") && Contains("a state that the filters leave out may"));
}

TEST_CASE("only a field without a limit is said to keep growing") {
  const auto describe_bound = [](const std::string& machine) {
    const CommandResult run = run_cordon({"check", get_model_path("faults"), machine, "--set", "StateBound=300"});
    CHECK(run.exit_status == 3);
    return run.output;
  };
  CHECK_THAT(describe_bound("(TurnWide | TurnNarrow)* || DialsProgram"),
             !Contains("growing") && Contains("'wide' has the most distinct values"));
  CHECK_THAT(describe_bound("DialsProgram"), Contains("'log' keeps growing"));
}

TEST_CASE("every invariant that a state breaks is a violation") {
  const Json violations = check_machine("Clear || RowsProgram", 1)["violations"];
  REQUIRE(violations.size() == 2);
  CHECK_THAT(violations[0]["message"], Contains("\"first\" is broken"));
  CHECK_THAT(violations[1]["message"], Contains("\"second\" is broken"));
  CHECK(violations[1]["trace"] == Arguments{"Clear()"});
  CHECK_THAT(check_machine("Spoil || RowsProgram", 1)["violations"][1]["message"], Contains("\"second\" threw"));
}

TEST_CASE("a condition that throws is named") {
  const auto [row, condition] = GENERATE(table<std::string, std::string>({{"2", "invariant \"second\""},
                                                                          {"3", "accepting condition \"Accepts\""},
                                                                          {"4", "filter \"Passes\""},
                                                                          {"5", "condition \"fifth\""}}));
  const CommandResult run = run_cordon({"check", get_model_path("faults"), "Erase(" + row + ") || RowsProgram"});
  CHECK(run.exit_status == 2);
  CHECK_THAT(run.output, Contains(condition + " threw std::out_of_range") && Contains("Erase(" + row + ")"));
}

TEST_CASE("check reports the error states that a construct prunes, and explore leaves them out") {
  const std::string machine = GENERATE("construct accepting paths for Clear? || RowsProgram",
                                       "construct requirement coverage for Clear? || RowsProgram",
                                       "(construct accepting paths for Clear? || RowsProgram) || ...");
  const Json violations = check_machine(machine, 1)["violations"];
  REQUIRE(violations.size() == 2);
  CHECK(violations[0]["trace"] == Arguments{"Clear()"});
  CHECK(get_graph_size(explore_to_json(get_model_path("faults"), machine)) == Size(1, 0));
}
