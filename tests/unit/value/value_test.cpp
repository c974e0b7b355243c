#include <catch2/catch.hpp>
#include <cordon/detail/packing.hpp>
#include <random>

#include "support/error.hpp"
#include "value/json.hpp"
#include "value/packing.hpp"
#include "value/state_diff.hpp"
#include "value/types.hpp"

using namespace cordon;

namespace {

using Nested = std::map<std::string, std::vector<std::optional<std::int64_t>>>;

Nested make_random_nested(std::mt19937_64& random) {
  Nested nested;
  for (auto entry_count = random() % 4; entry_count > 0; --entry_count) {
    auto& items = nested[std::string(random() % 3, static_cast<char>(random()))];
    for (auto item_count = random() % 5; item_count > 0; --item_count) {
      const auto number = static_cast<std::int64_t>(random());
      items.push_back(random() % 4 == 0 ? std::nullopt : std::optional(number >> (random() % 64)));
    }
  }
  return nested;
}

Value make_struct(const std::string& field, Value item) {
  Value result{.kind = Value::Kind::Struct};
  result.add_field(field, std::move(item));
  return result;
}

}  // namespace

TEST_CASE("a value that a model packed survives unpacking, JSON and packing") {
  std::mt19937_64 random(GENERATE(range(0, 50)));
  Buffer<char> buffer;
  detail::append_packed(buffer, make_random_nested(random));
  const std::string packed(buffer.begin(), buffer.end());
  const Type& type = *detail::get_type_descriptor<Nested>();

  const Value unpacked = decode_value(packed, type);
  const Value parsed = value_from_json(parse_json(serialize_json(to_json(unpacked)), "the value"), &type);
  CHECK(parsed == unpacked);
  std::string repacked;
  pack_value(parsed, type, repacked);
  CHECK(repacked == packed);
}

TEST_CASE("an integer converts only to a type that can hold it") {
  const Type& byte = *detail::get_type_descriptor<std::uint8_t>();
  const Type& integer = *detail::get_type_descriptor<std::int32_t>();
  CHECK(is_convertible_to(Value::make_integer(255), byte));
  CHECK_FALSE(is_convertible_to(Value::make_integer(256), byte));
  CHECK_FALSE(is_convertible_to(Value::make_integer(-1), byte));
  CHECK(is_convertible_to(Value::make_integer(INT32_MIN), integer));
  CHECK_FALSE(is_convertible_to(Value::make_integer(Integer{INT32_MAX} + 1), integer));
}

TEST_CASE("a wildcard subsumes any part, and not the reverse") {
  const Value general = make_struct("x", {});
  const Value specific = make_struct("x", Value::make_integer(1));
  CHECK(subsumes(general, specific));
  CHECK_FALSE(subsumes(specific, general));
}

TEST_CASE("the difference of two large sets lists only the elements that changed") {
  const auto make_state = [](int first) {
    Row items;
    for (int item = first; item < first + 30; ++item) items.push_back(Value::make_integer(item));
    return make_struct("keys", Value::make_collection(Value::Kind::Set, items));
  };
  CHECK(diff_states(make_state(0), make_state(1)) == std::vector<std::string>{"keys[0]: removed", "keys[30]: added"});
}

TEST_CASE("JSON that is nested too deeply is rejected") {
  CHECK(parse_json(std::string(200, '[') + std::string(200, ']'), "the file").is_array());
  CHECK_THROWS_AS(parse_json(std::string(300, '[') + std::string(300, ']'), "the file"), Error);
}

TEST_CASE("a long double survives JSON exactly") {
  using Limits = std::numeric_limits<long double>;
  const Type& type = *detail::get_type_descriptor<long double>();
  const long double real =
      GENERATE(0.0L, 0.1L, static_cast<long double>(0.1), 1.0L / 3, 1e20L, -1e400L, 1e-320L, Limits::max(),
               Limits::min(), Limits::denorm_min(), 1 + Limits::epsilon(), Limits::infinity());
  const Value value{.kind = Value::Kind::Real, .type = &type, .real = real};
  CHECK(value_from_json(parse_json(serialize_json(to_json(value)), "the value"), &type).real == real);
  CHECK(to_json({.kind = Value::Kind::Real, .type = &type, .real = 0.1L}) == 0.1);
}
