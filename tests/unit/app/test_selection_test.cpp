#include "app/commands/test_selection.hpp"

#include <catch2/catch.hpp>

#include "support/error.hpp"

using cordon::app::select_tests;
using Indexes = std::vector<std::size_t>;

TEST_CASE("a filter selects by exact name first, and otherwise by substring or pattern") {
  const std::vector<std::string> names{"Tree 1", "Tree 10", "Queue 1"};
  CHECK(select_tests(names, {}) == Indexes{0, 1, 2});
  CHECK(select_tests(names, {"Tree 1"}) == Indexes{0});
  CHECK(select_tests(names, {"Tree"}) == Indexes{0, 1});
  CHECK(select_tests(names, {"* 1"}) == Indexes{0, 2});
  CHECK(select_tests(names, {"R7"}, "1/1",
                     [](std::size_t index, const std::string& /*filter*/) { return index == 2; }) == Indexes{2});
  CHECK_THROWS_AS(select_tests(names, {"Stack"}), cordon::Error);
}

TEST_CASE("the shards partition the tests that match") {
  const std::vector<std::string> names{"A1", "B1", "A2", "A3", "B2", "A4"};
  CHECK(select_tests(names, {"A"}, "1/3") == Indexes{0, 5});
  CHECK(select_tests(names, {"A"}, "2/3") == Indexes{2});
  CHECK(select_tests(names, {"A"}, "3/3") == Indexes{3});
  CHECK(select_tests(names, {"B"}, "3/3").empty());
  for (const char* shard : {"0/2", "3/2", "1", "1/2x", "-1/-1"})
    CHECK_THROWS_AS(select_tests(names, {}, shard), cordon::Error);
}
