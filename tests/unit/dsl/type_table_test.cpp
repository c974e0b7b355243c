#include <catch2/catch.hpp>

#include "dsl/script.hpp"

using namespace cordon;

namespace {

constexpr std::array<Member, 2> used_modes{{{"Read", nullptr, 1}, {"Write", nullptr, 2}}};
constexpr std::array<Member, 2> unused_modes{{{"Read", nullptr, 7}, {"Append", nullptr, 8}}};
constexpr std::array<Member, 1> toppings{{{"Olives", nullptr, 2}}};
constexpr Type used_mode{.kind = Type::Kind::Enum, .name = "file::Mode", .size = 1, .members = used_modes};
constexpr Type unused_mode{.kind = Type::Kind::Enum, .name = "log::Mode", .size = 1, .members = unused_modes};
constexpr Type topping{.kind = Type::Kind::Enum, .name = "Topping", .size = 1, .members = toppings};
constexpr Type named_as_field{.kind = Type::Kind::Enum, .name = "mode", .size = 1, .members = toppings};
constexpr std::array<Member, 1> fields{{{"mode", &used_mode}}};
constexpr Type state{.name = "Store", .members = fields};
constexpr std::array<const Type*, 4> declared_enums{&unused_mode, &topping, &used_mode, &named_as_field};

/// Has a description and no rules, so it is never instantiated.
class EnumModel final : public Model {
 public:
  const ModelDescription& get_description() const override { return description_; }
  ModelInstance* create_instance(double /*rule_timeout_seconds*/) const override { return nullptr; }

 private:
  ModelDescription description_{
      .name = "Store", .state_type = &state, .rules = {}, .properties = {}, .enums = declared_enums};
};

struct EnumFixture {
  /// Returns `expression` as a statement resolves it. Its source range is not valid.
  dsl::Expr resolve_expression(const std::string& expression) {
    const Source source{"test", "Combination.Expand(" + expression + ")"};
    return dsl::resolve_statements(dsl::parse_statements(source), symbols, {}).at(0).operands.at(0);
  }

  Warnings warnings{[](const Diagnostic& warning) { FAIL(warning.message); }};
  dsl::SymbolTable symbols{{std::make_shared<EnumModel>()}, warnings};
};

}  // namespace

TEST_CASE_METHOD(EnumFixture, "Cord names an enum that no field or parameter uses") {
  CHECK(symbols.types.find_type("Topping") == &topping);
  CHECK(resolve_expression("(byte)Topping.Olives").value == Value::make_integer(2));
  CHECK(resolve_expression("Append").value.type == &unused_mode);
  CHECK(resolve_expression("log.Mode.Read").value.type == &unused_mode);
}

TEST_CASE_METHOD(EnumFixture, "an unused enum hides no type, enumerator or field that is in use") {
  CHECK(symbols.types.find_type("Mode") == &used_mode);
  for (const char* name : {"Read", "Mode.Read", "Other.Mode.Read"})
    CHECK(resolve_expression(name).value.type == &used_mode);
  CHECK(resolve_expression("mode.Value").contains_op(dsl::Expr::Op::State));
}
