#include "conformance/initial_outputs.hpp"

#include <catch2/catch.hpp>

namespace cordon::conformance {
namespace {

constexpr Type flag_type{.kind = Type::Kind::Bool, .name = "bool", .size = 1};
constexpr Type number_type{.kind = Type::Kind::Integer, .name = "int", .size = 4, .is_signed = true};
constexpr std::array pair_members{Member{"", &number_type}, Member{"", &flag_type}};
constexpr Type pair_type{.kind = Type::Kind::Tuple, .name = "std::pair", .members = pair_members};

TEST_CASE("an output has a sentinel only where its default value is expected and the sentinel is not") {
  CHECK(make_sentinel(flag_type, {Value::make_bool(false)}) == Value::make_bool(true));
  CHECK_FALSE(make_sentinel(flag_type, {Value::make_bool(false), Value::make_bool(true)}));
  CHECK_FALSE(make_sentinel(number_type, {Value::make_integer(1)}));
}

TEST_CASE("each member of an output gets its own sentinel") {
  const Value expected{.kind = Value::Kind::Tuple, .items = {Value::make_integer(0), Value::make_bool(true)}};
  const Value sentinel = make_sentinel(pair_type, {expected}).value_or(expected);
  CHECK(sentinel.items[0] != expected.items[0]);
  CHECK(sentinel.items[1] != expected.items[1]);
}

}  // namespace
}  // namespace cordon::conformance
