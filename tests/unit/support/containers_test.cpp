#include <catch2/catch.hpp>
#include <random>
#include <ranges>
#include <set>

#include "support/id_set.hpp"
#include "support/stable_array.hpp"

using namespace cordon;

TEST_CASE("the operations of IdSet agree with those on sorted sets") {
  std::mt19937 random(GENERATE(range(0, 30)));
  const std::uint32_t id_count = random() % 2 == 0 ? 64 : 200;
  std::array<IdSet, 2> sets;
  std::array<std::set<std::uint32_t>, 2> oracles;
  for (int count = 0; count < 40; ++count) {
    const std::uint32_t id = random() % id_count;
    sets[count % 2].add(id);
    oracles[count % 2].insert(id);
  }
  const auto select_ids = [&](auto is_member) {
    const auto is_selected = [&](std::uint32_t id) {
      return is_member(oracles[0].contains(id), oracles[1].contains(id));
    };
    return std::views::iota(0U, id_count) | std::views::filter(is_selected) | std::ranges::to<std::vector>();
  };
  CHECK((sets[0] | sets[1]).to_vector() == select_ids(std::logical_or()));
  CHECK((sets[0] & sets[1]).to_vector() == select_ids(std::logical_and()));
  CHECK((sets[0] - sets[1]).to_vector() == select_ids(std::greater()));
  CHECK(sets[0] - (sets[0] | sets[1]) == IdSet());
}

TEST_CASE("the items of a StableArray keep their values and addresses as it grows") {
  StableArray<std::size_t> array;
  std::vector<const std::size_t*> addresses;
  for (std::size_t index = 0; index < 5000; ++index) {
    array.push_back(3 * index);
    addresses.push_back(&array[index]);
  }
  const auto is_intact = [&](std::size_t index) {
    return &array[index] == addresses[index] && array[index] == 3 * index;
  };
  CHECK(std::ranges::all_of(std::views::iota(std::size_t{0}, addresses.size()), is_intact));
}
