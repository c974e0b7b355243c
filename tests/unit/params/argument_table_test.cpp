#include "params/argument_table.hpp"

#include <fmt/format.h>

#include <bit>
#include <catch2/catch.hpp>
#include <random>

#include "constraints_fixture.hpp"

using namespace cordon;
using unit::ConstraintsFixture;

namespace {

using IntegerRows = std::vector<std::vector<int>>;

/// Returns code that gives each of `variable_count` variables the values from 0 to 2.
std::string make_ternary_domains(int variable_count) {
  std::string code;
  for (int index = 0; index < variable_count; ++index)
    code += fmt::format("Condition.In({:c}, 0, 1, 2); ", 'a' + index);
  return code;
}

/// Returns each projection of a row onto `strength` columns, with -1 in the other columns.
std::set<std::vector<int>> collect_tuples(const IntegerRows& rows, int strength) {
  std::set<std::vector<int>> tuples;
  for (const std::vector<int>& row : rows) {
    for (unsigned mask = 0; mask < 1U << row.size(); ++mask) {
      if (std::popcount(mask) != strength) continue;
      std::vector<int> tuple = row;
      for (std::size_t column = 0; column < row.size(); ++column) {
        if (((mask >> column) & 1U) == 0) tuple[column] = -1;
      }
      tuples.insert(std::move(tuple));
    }
  }
  return tuples;
}

}  // namespace

TEST_CASE_METHOD(ConstraintsFixture, "pairwise rows of four ternary columns are an orthogonal array") {
  const IntegerRows rows = compute_rows(4, make_ternary_domains(4) + "Combination.Pairwise(a, b, c, d);");
  CHECK(rows.size() == 9);
  CHECK(collect_tuples(rows, 2).size() == 54);
}

TEST_CASE_METHOD(ConstraintsFixture,
                 "under random conditions, the product and a covering array agree with brute force") {
  const unsigned seed = GENERATE(range(0U, 6U));
  std::mt19937 random(seed);
  IntegerRows feasible;
  for (int number = 0; number < 81; ++number)
    feasible.push_back({number / 27, number / 9 % 3, number / 3 % 3, number % 3});
  std::string code = make_ternary_domains(4);
  for (int condition = 0; condition < 3; ++condition) {
    const auto left = static_cast<int>(random() % 4);
    const auto right = static_cast<int>(random() % 4);
    const auto sum = static_cast<int>(random() % 5);
    code += fmt::format("Condition.IsTrue({:c} + {:c} != {}); ", 'a' + left, 'a' + right, sum);
    std::erase_if(feasible, [&](const IntegerRow& row) { return row[left] + row[right] == sum; });
  }
  INFO(code);
  CHECK(compute_rows(4, code) == feasible);
  const IntegerRows rows = compute_rows(4, code + "Combination.Pairwise(a, b, c, d);");
  CHECK(std::ranges::includes(feasible, rows));
  CHECK(collect_tuples(rows, 2) == collect_tuples(feasible, 2));
  CHECK(rows.size() < feasible.size());
}

TEST_CASE_METHOD(ConstraintsFixture, "the default expansion applies only without a Combination") {
  const auto count_rows = [&](params::Expansion expansion, const std::string& combination) {
    params::ArgumentConstraints constraints = make_constraints(3, make_ternary_domains(3) + combination);
    constraints.expansion = expansion;
    return params::ArgumentTable(constraints).get_rows().size();
  };
  CHECK(count_rows(params::Expansion::Product, "") == 27);
  CHECK(count_rows(params::Expansion::Pairwise, "") == 9);
  CHECK(count_rows(params::Expansion::Coverage, "") == 3);
  CHECK(count_rows(params::Expansion::Coverage, "Combination.Interaction(a, b, c);") == 27);
  CHECK(count_rows(params::Expansion::Product, "Combination.Expand(a);") == 3);
}

TEST_CASE_METHOD(ConstraintsFixture, "an isolated condition holds in one row, and a seeded row is present") {
  const IntegerRows rows = compute_rows(
      3,
      make_ternary_domains(3) +
          "Combination.Pairwise(a, b, c); Combination.Isolated(a == 2); Combination.Seeded(a == 1, b == 2, c == 0);");
  CHECK(std::ranges::count(rows, 2, [](const IntegerRow& row) { return row[0]; }) == 1);
  CHECK(std::ranges::count(rows, IntegerRow{1, 2, 0}) == 1);
}

TEST_CASE_METHOD(ConstraintsFixture, "the row limit is inclusive") {
  params::ArgumentConstraints constraints = make_constraints(2, make_ternary_domains(2));
  constraints.row_limit = 9;
  CHECK(params::ArgumentTable(constraints).get_rows().size() == 9);
  constraints.row_limit = 8;
  CHECK_THROWS_WITH(params::ArgumentTable(constraints), "the expansion of F has 9 rows, past the limit of 8");
}

TEST_CASE_METHOD(ConstraintsFixture, "SetLimit keeps that many distinct feasible rows, of a space of any size") {
  const auto [code, row_count] = GENERATE(table<std::string, std::size_t>({
      {make_ternary_domains(3) + "Combination.SetLimit(5);", 5},
      {make_ternary_domains(3) + "Combination.SetLimit(100);", 18},
      {make_ternary_domains(3) + "Combination.Pairwise(a, b, c); Combination.SetLimit(4);", 4},
      {"Condition.In(a, {0..999}); Condition.In(b, {0..999}); Condition.In(c, {0..int.MaxValue}); "
       "Combination.SetLimit(3);",
       3},
  }));
  const IntegerRows rows = compute_rows(3, code + "Condition.IsTrue(a != b);");
  CHECK(std::set(std::from_range, rows).size() == row_count);
  CHECK(rows.size() == row_count);
  CHECK(std::ranges::none_of(rows, [](const IntegerRow& row) { return row[0] == row[1]; }));
}

TEST_CASE_METHOD(ConstraintsFixture, "SetLimit raises the row limit") {
  params::ArgumentConstraints constraints = make_constraints(2, make_ternary_domains(2) + "Combination.SetLimit(9);");
  constraints.row_limit = 2;
  CHECK(params::ArgumentTable(constraints).get_rows().size() == 9);
}

TEST_CASE_METHOD(ConstraintsFixture, "accepted rows replace those of a limited table that a guard rejects") {
  const params::ArgumentTable table(make_constraints(2, make_ternary_domains(2) + "Combination.SetLimit(2);"));
  REQUIRE(table.has_replacement_rows());
  std::vector<bool> is_accepted;
  for (const IntegerRow& row : to_integer_rows(table.get_rows_with_replacements())) is_accepted.push_back(row[1] == 2);
  const std::vector<std::size_t> selected = table.repair_coverage(is_accepted).selected_rows;
  REQUIRE(selected.size() == 2);
  CHECK(is_accepted[selected[0]]);
  CHECK(is_accepted[selected[1]]);
}

TEST_CASE_METHOD(ConstraintsFixture, "a repair covers every pair that an accepted row has, and names the others") {
  const params::ArgumentTable table(make_constraints(3, make_ternary_domains(3) + "Combination.Pairwise(a, b, c);"));
  REQUIRE(table.has_replacement_rows());
  const IntegerRows candidates = to_integer_rows(table.get_rows_with_replacements());
  std::vector<bool> is_accepted;
  IntegerRows accepted;
  for (const IntegerRow& row : candidates) {
    is_accepted.push_back(row[0] != 0 || row[1] != 1);
    if (is_accepted.back()) accepted.push_back(row);
  }
  const params::ArgumentTable::RepairResult repair = table.repair_coverage(is_accepted);
  IntegerRows selected;
  for (const std::size_t index : repair.selected_rows) selected.push_back(candidates[index]);
  CHECK(collect_tuples(selected, 2) == collect_tuples(accepted, 2));
  CHECK(selected.size() <= 10);
  CHECK(repair.uncovered == std::vector<std::string>{"a = 0, b = 1"});
}
