#include <catch2/catch.hpp>

#include "catch_diagnostic.hpp"
#include "dsl/script.hpp"

using namespace cordon;

namespace {

constexpr Type int_type{.kind = Type::Kind::Integer, .name = "int", .size = 4, .is_signed = true};
constexpr std::array<Member, 1> counter_fields{{{"count", &int_type}}};
constexpr Type counter_state{.name = "Counter", .members = counter_fields};
constexpr std::array<ModelDescription::Parameter, 2> add_parameters{{{&int_type, false}, {&int_type, true}}};

/// Describes one rule with `constraints`, and is never instantiated.
class ConstrainedModel final : public Model {
 public:
  ConstrainedModel(const char* name, const char* constraints)
      : rule_{.signature = "Add(x, sum)", .parameters = add_parameters, .constraints = constraints},
        description_{.name = name, .state_type = &counter_state, .rules = {&rule_, 1}, .properties = {}} {}

  const ModelDescription& get_description() const override { return description_; }
  ModelInstance* create_instance(double /*rule_timeout_seconds*/) const override { return nullptr; }

 private:
  ModelDescription::Rule rule_;
  ModelDescription description_;
};

struct RuleConstraintsFixture {
  /// Returns a script with no files and two models, of which the second has `constraints`.
  dsl::Script make_script(const char* constraints) {
    return {
        {},
        {std::make_shared<ConstrainedModel>("First", ""), std::make_shared<ConstrainedModel>("Second", constraints)},
        warnings};
  }

  Warnings warnings{[](const Diagnostic& warning) { FAIL(warning.message); }};
};

}  // namespace

TEST_CASE_METHOD(RuleConstraintsFixture, "a rule's statements read its parameters, and the fields of its own model") {
  const dsl::Script script = make_script("Condition.In(x, count)");
  const dsl::ActionTable::Entry& entry = script.get_action_table()[0];
  CHECK(entry.rules.at(0).constraints.empty());
  const dsl::GuardedStatement& statement = entry.rules.at(1).constraints.at(0);
  CHECK(statement.operands.at(0).variable == entry.parameters.at(0));
  CHECK(statement.operands.at(1).operands.at(0).model_index == 1);
}

TEST_CASE_METHOD(RuleConstraintsFixture, "an error in a rule's statements names the rule, and points into the text") {
  const auto [constraints, column] = GENERATE(table<std::string, std::string>({{"Combination.Pairwise(x, y);", "25"},
                                                                               {"Condition.In(x 1);", "16"},
                                                                               {" Condition.In(sum, 1);", "2"},
                                                                               {"count = 1;", "1"}}));
  const Diagnostic diagnostic = unit::catch_diagnostic([&] { make_script(constraints.c_str()); });
  CHECK(diagnostic.range.value().format_location() == "<rule Add(x, sum) of Second>:1:" + column);
}
