#include "params/domain.hpp"

#include <fmt/format.h>

#include <catch2/catch.hpp>
#include <random>

#include "constraints_fixture.hpp"

using namespace cordon;
using params::Domain;
using unit::ConstraintsFixture;

namespace {

std::set<int> enumerate_integers(const Domain& domain, const Type* type = nullptr) {
  std::set<int> integers;
  for (const Value& value : domain.enumerate_values(type))
    REQUIRE(integers.insert(static_cast<int>(value.number)).second);
  return integers;
}

/// Returns a domain of single values and ranges, with the set that it stands for.
std::pair<Domain, std::set<int>> generate_domain(std::mt19937& random) {
  Domain domain;
  std::set<int> members;
  for (int part = 0; part < 4; ++part) {
    const auto lower = static_cast<int>(random() % 20);
    const int upper = lower + static_cast<int>(random() % 4);
    domain.unite(lower == upper ? Domain{{Value::make_integer(lower)}, {}} : Domain::from_range(lower, upper));
    members.insert_range(std::views::iota(lower, upper + 1));
  }
  return {domain, members};
}

}  // namespace

TEST_CASE("union and intersection of domains agree with sets") {
  std::mt19937 random(GENERATE(1U, 2U));
  for (int round = 0; round < 200; ++round) {
    const auto [left, left_members] = generate_domain(random);
    const auto [right, right_members] = generate_domain(random);
    REQUIRE(enumerate_integers(left) == left_members);
    std::set<int> expected = left_members;
    std::erase_if(expected, [&](int member) { return !right_members.contains(member); });
    REQUIRE(enumerate_integers(left.intersect(right)) == expected);
  }
}

TEST_CASE_METHOD(ConstraintsFixture, "a range omits the integers that its type cannot hold") {
  CHECK(enumerate_integers(Domain::from_range(254, 300), get_type("byte")) == std::set{254, 255});
  CHECK(enumerate_integers(Domain::from_range(-2, 1), get_type("uint")) == std::set{0, 1});
}

TEST_CASE_METHOD(ConstraintsFixture, "conditions give a variable its domain") {
  const auto [code, expected] = GENERATE(table<std::string, IntegerRow>({
      {"Condition.IsTrue(a >= 1 && a < 3);", IntegerRow{1, 2}},
      {"Condition.IsTrue(1 < a && 3 >= a);", IntegerRow{2, 3}},
      {"Condition.IsTrue(1 <= a && 3 > a);", IntegerRow{1, 2}},
      {"Condition.IsFalse(a < 1 || a > 2);", IntegerRow{1, 2}},
      {"Condition.IsFalse(a <= 1 || 4 <= a);", IntegerRow{2, 3}},
      {"Condition.IsFalse(a != 7);", IntegerRow{7}},
      {"Condition.IsTrue(a == 9 || (a > 0 && a <= 4 && a % 2 == 0));", IntegerRow{2, 4, 9}},
      {"Condition.In(a, {0..1000000000}); Condition.IsTrue(a < 2);", IntegerRow{0, 1}},
      {"Condition.IsTrue(a > 2 && a < 2);", IntegerRow{}},
  }));
  INFO(code);
  CHECK((compute_rows(1, code) | std::views::join | std::ranges::to<std::vector>()) == expected);
}

TEST_CASE_METHOD(ConstraintsFixture, "a domain may depend on a later variable") {
  using Rows = std::vector<IntegerRow>;
  CHECK(compute_rows(2, "Condition.In(a, {1..b}); Condition.In(b, 1, 2);") == Rows{{1, 1}, {1, 2}, {2, 2}});
  CHECK(compute_rows(2, "Condition.In(a, new Set<int>(b, 5)); Condition.In(b, 1, 2);") ==
        Rows{{1, 1}, {2, 2}, {5, 1}, {5, 2}});
}

TEST_CASE_METHOD(ConstraintsFixture, "a variable with no finite domain is named") {
  const std::string condition = GENERATE("true", "b > 0", "b != 0", "b == 1 || a == 1");
  INFO(condition);
  CHECK_THROWS_MATCHES(compute_rows(2, fmt::format("Condition.In(a, 1); Condition.IsTrue({});", condition)),
                       params::MissingDomainError,
                       Catch::Predicate<params::MissingDomainError>(
                           [](const params::MissingDomainError& error) { return error.path == "b"; }));
}
