#include <random>

#include "harness/harness.hpp"

using namespace harness;

namespace {

using Rows = std::vector<std::vector<int>>;

void write_script(const TemporaryDirectory& directory, const std::string& parameters, const std::string& code) {
  directory.write_file("rows.cord", "config C { action void T.F(" + parameters + ") where {. " + code +
                                        " .}; }\nmachine M() : C { construct parameter expansion for F }");
}

Rows expand_rows(const std::string& parameters, const std::string& code, const Arguments& extra_arguments = {}) {
  const TemporaryDirectory directory;
  write_script(directory, parameters, code);
  const Json explored = explore_to_json(directory.path, "M", extra_arguments);
  Rows rows;
  for (const Json& transition : explored["transitions"]) rows.push_back(transition["args"]);
  return rows;
}

/// Returns the parameters p0, p1, ..., each with as many values as `sizes` gives, and their `where` code. An `@` in
/// `code` stands for the list of all parameters.
std::pair<std::string, std::string> make_declaration(const std::vector<int>& sizes, const std::string& code) {
  std::string parameters;
  std::string domains;
  for (std::size_t i = 0; i < sizes.size(); ++i) {
    const std::string name = "p" + std::to_string(i);
    parameters += (i == 0 ? "int " : ", int ") + name;
    domains.append("Condition.IsTrue(" + name)
        .append(" >= 0 & " + name)
        .append(" < " + std::to_string(sizes[i]) + "); ");
  }
  return {parameters, domains + replace_all(code, "@", replace_all(parameters, "int ", ""))};
}

Rows expand_rows(const std::vector<int>& sizes, const std::string& code) {
  const auto [parameters, statements] = make_declaration(sizes, code);
  return expand_rows(parameters, statements);
}

/// Returns the tuples of `strength` columns that `rows` cover, each as alternating columns and values.
std::set<std::vector<int>> collect_tuples(const Rows& rows, std::size_t strength) {
  std::set<std::vector<int>> tuples;
  for (const std::vector<int>& row : rows) {
    const auto add_tuples = [&](const auto& self, std::size_t from, const std::vector<int>& chosen) -> void {
      if (chosen.size() == 2 * strength) tuples.insert(chosen);
      for (std::size_t column = from; column < row.size() && chosen.size() < 2 * strength; ++column) {
        std::vector<int> extended = chosen;
        extended.insert(extended.end(), {static_cast<int>(column), row[column]});
        self(self, column + 1, extended);
      }
    };
    add_tuples(add_tuples, 0, {});
  }
  return tuples;
}

/// Expands pairs of a domain size and a number of columns, as in the notation 3^4.
std::vector<int> repeat_sizes(const std::vector<std::pair<int, int>>& powers) {
  std::vector<int> sizes;
  for (const auto& [size, count] : powers) sizes.insert(sizes.end(), count, size);
  return sizes;
}

}  // namespace

TEST_CASE("pairwise rows cover every pair within the target row counts") {
  using Powers = std::vector<std::pair<int, int>>;
  const auto [powers, max_row_count] = GENERATE(table<Powers, std::size_t>({{Powers{{3, 4}}, 9},
                                                                            {Powers{{3, 13}}, 17},
                                                                            {Powers{{4, 15}, {3, 17}, {2, 29}}, 34},
                                                                            {Powers{{4, 1}, {3, 39}, {2, 35}}, 26},
                                                                            {Powers{{2, 100}}, 12},
                                                                            {Powers{{10, 20}}, 195}}));
  const std::vector<int> sizes = repeat_sizes(powers);
  const Rows rows = expand_rows(sizes, "Combination.Pairwise(@);");
  std::size_t pair_count = 0;
  for (std::size_t a = 0; a < sizes.size(); ++a) {
    for (std::size_t b = 0; b < a; ++b) pair_count += static_cast<std::size_t>(sizes[a]) * sizes[b];
  }
  CHECK(collect_tuples(rows, 2).size() == pair_count);
  CHECK(rows.size() <= max_row_count);
  CHECK(rows == expand_rows(sizes, "Combination.Pairwise(@);"));
}

TEST_CASE("under random conditions, the rows cover exactly the feasible tuples") {
  for (unsigned seed = 0; seed < 25; ++seed) {
    std::mt19937 random(seed);
    const auto draw_below = [&](unsigned count) { return static_cast<int>(random() % count); };
    const std::vector<int> sizes{2 + draw_below(3), 2 + draw_below(3), 2 + draw_below(2), 3, 2};
    std::vector<std::array<int, 4>> exclusions(1 + draw_below(5));
    std::string code;
    for (std::array<int, 4>& exclusion : exclusions) {
      exclusion = {draw_below(5), draw_below(3), draw_below(5), draw_below(5)};
      code += "Condition.IfThen(p" + std::to_string(exclusion[0]) + " == " + std::to_string(exclusion[1]) + ", p" +
              std::to_string(exclusion[2]) + " + 1 > p" + std::to_string(exclusion[3]) + ");";
    }
    Rows feasible = expand_rows(sizes, "");
    std::erase_if(feasible, [&](const std::vector<int>& row) {
      return std::ranges::any_of(exclusions, [&](const std::array<int, 4>& exclusion) {
        return row[exclusion[0]] == exclusion[1] && row[exclusion[2]] + 1 <= row[exclusion[3]];
      });
    });
    INFO(code);
    REQUIRE(expand_rows(sizes, code) == feasible);
    const std::size_t strength = 2 + (seed % 2);
    const Rows rows = expand_rows(sizes, code + "Combination.NWise(" + std::to_string(strength) + ", @);");
    REQUIRE(std::ranges::includes(feasible, rows));
    REQUIRE(collect_tuples(rows, strength) == collect_tuples(feasible, strength));
    REQUIRE(rows.size() < feasible.size());
  }
}

TEST_CASE("conditions prune a product of 10^30 while pairwise rows are built") {
  std::string code;
  for (int i = 0; i < 29; ++i)
    code += "Condition.IsTrue(p" + std::to_string(i) + " != p" + std::to_string(i + 1) + ");";
  const Rows rows = expand_rows(repeat_sizes({{10, 30}}), code + "Combination.Pairwise(@);");
  CHECK(collect_tuples(rows, 2).size() == (435 * 100) - (29 * 10));
  CHECK(std::ranges::all_of(rows,
                            [](const std::vector<int>& row) { return std::ranges::adjacent_find(row) == row.end(); }));
}

TEST_CASE("an expansion past its limit is rejected with its size") {
  const TemporaryDirectory directory;
  const auto [parameters, code] = make_declaration(repeat_sizes({{10, 30}}), "");
  write_script(directory, parameters, code);
  const CommandResult run = run_cordon({"explore", directory.path});
  CHECK(run.exit_status == 2);
  CHECK_THAT(run.output, Contains("1e+30 rows") && Contains("DefaultParameterExpansionLimit"));
}

TEST_CASE("an isolated value is in one row, and a seeded row is present") {
  const Rows rows =
      expand_rows(std::vector{3, 3, 3},
                  "Combination.Pairwise(@); Combination.Isolated(p0 == 2); Combination.Isolated(p1 == 2); "
                  "Combination.Seeded(p0 == 1, p1 == 1, p2 == 2);");
  const auto count_rows = [&](const auto& predicate) { return std::ranges::count_if(rows, predicate); };
  CHECK(count_rows([](const auto& row) { return row[0] == 2; }) == 1);
  CHECK(count_rows([](const auto& row) { return row[1] == 2; }) == 1);
  CHECK(count_rows([](const auto& row) { return row[0] == 2 && row[1] == 2; }) == 0);
  CHECK(std::ranges::count(rows, std::vector{1, 1, 2}) == 1);
}

TEST_CASE("an interaction of expressions covers their values, and not the parameters'") {
  std::set<std::pair<bool, int>> seen;
  const Rows rows = expand_rows(std::vector{4, 4}, "Combination.Interaction(p0 > 0, p1 % 2);");
  for (const std::vector<int>& row : rows) seen.emplace(row[0] > 0, row[1] % 2);
  CHECK(seen.size() == 4);
  CHECK(rows.size() < 8);
}

TEST_CASE("domains come from lists, bounds, equations and branches") {
  CHECK(expand_rows("int x", "Condition.In(x, 3, 1, 3, 1 << 2);") == Rows{{1}, {3}, {4}});
  CHECK(expand_rows("uint x, int y", "Condition.IsTrue(x < 2 && y == x * 10 + 1);") == Rows{{0, 1}, {1, 11}});
  CHECK(expand_rows(
            "int x, int y",
            "int top = 2; Condition.In(x, 1, top); if (x == top) Condition.In(y, 7, 8); else Condition.In(y, 0);") ==
        Rows{{1, 0}, {2, 7}, {2, 8}});
  CHECK(expand_rows("int x", "Condition.In<int>(x, new Set<int>(5, 6).Add(7).Remove(5));") == Rows{{6}, {7}});
  CHECK(expand_rows("int x, int y", "Condition.In(x, 0, 1); Condition.In(y, 0, 1, 2);",
                    {"--set", "DefaultParameterExpansion=Coverage"})
            .size() == 3);
}

TEST_CASE("a probability is drawn from the seed") {
  std::set<Rows> seen;
  for (int seed = 0; seed < 12; ++seed) {
    seen.insert(expand_rows("int x", "if (Probability.IsTrue(0.5)) Condition.In(x, 1); else Condition.In(x, 2);",
                            {"--seed", std::to_string(seed)}));
  }
  CHECK(seen == std::set<Rows>{{{1}}, {{2}}});
}

TEST_CASE("pairwise rows that a guard rejects are repaired, and uncovered pairs are reported") {
  const Json explored = explore_to_json(get_model_path("two"), "Pick || Full");
  Rows rows;
  for (const Json& transition : explored["transitions"]) rows.push_back(transition["args"]);
  CHECK(collect_tuples(rows, 2).size() == (3 * 16) - 4);
  CHECK(rows.size() < 24);
  CHECK_THAT(run_cordon({"explore", get_model_path("two"), "Pick || Full"}).output,
             Contains("leaves 4 combinations uncovered") && Contains("a = 0, b = 0"));
}
