#include "conformance/result_matcher.hpp"

#include <catch2/catch.hpp>
#include <cmath>

namespace cordon::conformance {
namespace {

using Kind = Value::Kind;

Value make_handle(Integer number) { return {.kind = Kind::Handle, .number = number, .text = "File"}; }

ResultMatcher make_matcher(std::optional<double> tolerance = {}, ResultMatcher::Evaluator evaluate = {}) {
  return {tolerance, std::move(evaluate), [](std::uint32_t number) { return "#" + std::to_string(number); }};
}

/// Returns a call that returns the fresh handle `number`.
Label make_open_label(Integer number) {
  static const Action open{.name = "Open", .has_result = true};
  return {.action = &open, .slots = {make_handle(number)}, .fresh_handles = {make_handle(number)}};
}

TEST_CASE("the tolerance of a real is relative, and absolute below 1") {
  const auto matches = [](long double expected, long double actual) {
    return make_matcher(0.01).match_and_bind(Value::make_real(expected), Value::make_real(actual));
  };
  CHECK(matches(1000, 1009));
  CHECK_FALSE(matches(1000, 1011));
  CHECK(matches(0, 0.009));
  CHECK_FALSE(matches(0, 0.011));
  CHECK(matches(NAN, NAN));
  CHECK_FALSE(matches(INFINITY, 1e300));
}

TEST_CASE("a wildcard matches any value, but no exception") {
  CHECK(make_matcher().match_and_bind(Value(), Value::make_integer(3)));
  CHECK_FALSE(make_matcher().match_and_bind(Value(), {.kind = Kind::Thrown, .text = "error"}));
}

TEST_CASE("an expected exception matches its subclasses, and never a message") {
  const Value expected{.kind = Kind::Thrown, .text = "std::logic_error"};
  const auto matches = [&](const std::string& type, const std::string& message, const std::string& base) {
    return make_matcher().match_and_bind(
        expected,
        {.kind = Kind::Thrown, .text = type, .items = {Value::make_string(message), Value::make_string(base)}});
  };
  CHECK(matches("logic_error", "", ""));
  CHECK(matches("std::out_of_range", "", "std::logic_error"));
  CHECK_FALSE(matches("std::runtime_error", "std::logic_error", "std::exception"));
}

TEST_CASE("a handle keeps its concrete value until it is fresh again") {
  ResultMatcher matcher = make_matcher();
  CHECK_THROWS_AS(matcher.to_concrete_value(make_handle(1)), ConformanceFailure);
  REQUIRE(matcher.match_and_bind(make_open_label(1), {make_handle(40)}));
  CHECK(matcher.to_concrete_value(make_handle(1)) == make_handle(40));
  CHECK(matcher.to_model_value(make_handle(40)) == make_handle(1));
  CHECK(matcher.to_model_value(make_handle(42)) == Value{.kind = Kind::Symbol, .text = "#42"});
  CHECK_FALSE(matcher.match_and_bind(make_handle(1), make_handle(42)));
  CHECK(matcher.match_and_bind(make_open_label(1), {make_handle(42)}));
}

TEST_CASE("a response that does not match binds no handle") {
  ResultMatcher matcher = make_matcher();
  const Value expected{.kind = Kind::Tuple, .items = {make_handle(1), Value::make_bool(true)}};
  const Value actual{.kind = Kind::Tuple, .items = {make_handle(40), Value::make_bool(false)}};
  CHECK_FALSE(matcher.match_and_bind(expected, actual));
  CHECK(matcher.match_and_bind(make_handle(1), make_handle(42)));
}

TEST_CASE("a fresh handle may reuse the concrete value only of a handle that is no longer live") {
  ResultMatcher matcher = make_matcher();
  REQUIRE(matcher.match_and_bind(make_open_label(1), {make_handle(40)}));
  REQUIRE(matcher.match_and_bind(make_open_label(2), {make_handle(40)}));
  CHECK_FALSE(matcher.find_reused_handle(make_open_label(2), {make_handle(2)}));
  CHECK(matcher.find_reused_handle(make_open_label(2), {make_handle(1), make_handle(2)}));
}

TEST_CASE("the members of a set are paired even where a wildcard could take the wrong one") {
  const auto make_pair = [](Value first, int second) {
    return Value{.kind = Value::Kind::Tuple, .items = {std::move(first), Value::make_integer(second)}};
  };
  const Value one = Value::make_integer(1);
  const Value expected{.kind = Value::Kind::Set, .items = {make_pair({}, 5), make_pair(one, 5)}};
  CHECK(make_matcher().match_and_bind(
      expected, {.kind = Value::Kind::Set, .items = {make_pair(one, 5), make_pair(Value::make_integer(2), 5)}}));
  CHECK_FALSE(make_matcher().match_and_bind(
      expected, {.kind = Value::Kind::Set, .items = {make_pair(one, 6), make_pair(Value::make_integer(2), 5)}}));
}

TEST_CASE("sets of handles match in any order, and sequences only in the same order") {
  ResultMatcher matcher = make_matcher();
  REQUIRE(matcher.match_and_bind(make_open_label(1), {make_handle(42)}));
  REQUIRE(matcher.match_and_bind(make_open_label(2), {make_handle(40)}));
  const Kind kind = GENERATE(Kind::Set, Kind::Sequence);
  const Value expected{.kind = kind, .items = {make_handle(1), make_handle(2)}};
  const Value actual{.kind = kind, .items = {make_handle(40), make_handle(42)}};
  CHECK(matcher.match_and_bind(expected, actual) == (kind == Kind::Set));
}

TEST_CASE("a Computed value is evaluated with concrete arguments") {
  ResultMatcher matcher = make_matcher({}, [](const Value& call) { return Value::make_integer(call.items[0].number); });
  REQUIRE(matcher.match_and_bind(make_open_label(1), {make_handle(40)}));
  const Value computed{.kind = Kind::Computed, .text = "GetNumber", .items = {make_handle(1)}};
  CHECK(matcher.match_and_bind(computed, Value::make_integer(40)));
  CHECK_FALSE(matcher.match_and_bind(computed, Value::make_integer(1)));
}

}  // namespace
}  // namespace cordon::conformance
