#include "slice/product/wildcard_rows.hpp"

#include <catch2/catch.hpp>
#include <random>

using namespace cordon;

namespace {

/// Returns the row for a text such as "1_0", in which `_` is a wildcard.
Row parse_row(std::string_view text) {
  Row row;
  for (const char cell : text) row.push_back(cell == '_' ? Value() : Value::make_integer(cell - '0'));
  return row;
}

bool subsumes_row(const Row& general, const Row& specific) { return std::ranges::equal(general, specific, subsumes); }

}  // namespace

TEST_CASE("unification fills the wildcards of each row from the other") {
  CHECK(slice::unify(parse_row("1__"), parse_row("_2_")) == parse_row("12_"));
  CHECK(!slice::unify(parse_row("1_"), parse_row("2_")));
  CHECK(!slice::unify(parse_row("1_"), parse_row("1")));
}

TEST_CASE(
    "after overlaps are split, each step has one most specific row, with the participants of all that subsume it") {
  std::mt19937 random(GENERATE(1U, 2U));
  for (int round = 0; round < 100; ++round) {
    std::map<Row, std::vector<IdSet>> original_rows;
    for (std::uint32_t participant = 0; participant < 4; ++participant) {
      const std::string text{"01__"[random() % 4], "01__"[random() % 4], "01__"[random() % 4]};
      original_rows[parse_row(text)].emplace_back(participant);
    }
    std::map<Row, std::vector<IdSet>> rows = original_rows;
    slice::split_overlaps(rows, {});
    for (const char* text : {"000", "001", "010", "011", "100", "101", "110", "111"}) {
      std::set<IdSet> expected_participants;
      Row unifier = parse_row("___");
      for (const auto& [row, participants] : original_rows) {
        if (!subsumes_row(row, parse_row(text))) continue;
        expected_participants.insert_range(participants);
        unifier = slice::unify(unifier, row).value();
      }
      if (expected_participants.empty()) continue;
      REQUIRE(rows.contains(unifier));
      REQUIRE(std::set(std::from_range, rows.at(unifier)) == expected_participants);
    }
  }
}
