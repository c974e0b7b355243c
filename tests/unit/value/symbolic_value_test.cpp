#include <catch2/catch.hpp>

#include "value/json.hpp"
#include "value/packing.hpp"
#include "value/sample_values.hpp"
#include "value/types.hpp"

namespace cordon::inline value {
namespace {

constexpr Type plain_number_type{.kind = Type::Kind::Integer, .name = "int", .size = 4, .is_signed = true};
constexpr Type symbolic_number_type{
    .kind = Type::Kind::Integer, .name = "int", .size = 4, .is_signed = true, .is_symbolic = true};
constexpr std::array number_members{Member{.type = &plain_number_type}};
constexpr Type optional_number_type{.kind = Type::Kind::Optional, .name = "std::optional", .members = number_members};

Value pack_and_unpack(const Value& value, const Type& type) {
  std::string bytes;
  pack_value(value, type, bytes);
  Bytes remaining = bytes;
  Value result = unpack_value(remaining, type);
  CHECK(remaining.empty());
  return result;
}

TEST_CASE("only a symbolic type packs a symbolic value") {
  CHECK(pack_and_unpack(Value::make_symbolic(300, &symbolic_number_type), symbolic_number_type) ==
        Value::make_symbolic(300, nullptr));
  CHECK(pack_and_unpack(Value::make_integer(-70000), symbolic_number_type) == Value::make_integer(-70000));
  CHECK(pack_and_unpack(Value::make_symbolic(3, &plain_number_type), plain_number_type) == Value::make_integer(0));
  CHECK_FALSE(is_same_type(plain_number_type, symbolic_number_type));
}

TEST_CASE("JSON tells a symbolic optional from an optional with a symbolic payload") {
  for (const Type* type : {&plain_number_type, &optional_number_type})
    CHECK(value_from_json(to_json(Value::make_symbolic(1, type)), &optional_number_type).type == type);
}

TEST_CASE("samples include the extremes of a type, and related values with their neighbours") {
  const std::vector samples = list_sample_values(plain_number_type, std::array{Value::make_integer(5000)});
  for (const int number : {0, -1, 4999, 5000, 5001, INT32_MIN, INT32_MAX})
    CHECK(std::ranges::count(samples, Value::make_integer(number)) == 1);
}

}  // namespace
}  // namespace cordon::inline value
