#include <fmt/format.h>

#include <catch2/catch.hpp>

#include "constraints_fixture.hpp"
#include "support/text.hpp"

using namespace cordon;
using unit::ConstraintsFixture;

namespace {

/// Returns the pairs of values that two of `masks` select from one of `values`, each after its mask.
std::set<std::array<unsigned, 4>> collect_masked_pairs(const std::vector<int>& values,
                                                       const std::vector<unsigned>& masks) {
  std::set<std::array<unsigned, 4>> pairs;
  for (const int value : values) {
    const auto bits = static_cast<unsigned>(value);
    for (std::size_t first = 0; first < masks.size(); ++first) {
      for (std::size_t second = first + 1; second < masks.size(); ++second)
        pairs.insert({masks[first], bits & masks[first], masks[second], bits & masks[second]});
    }
  }
  return pairs;
}

std::vector<unsigned> list_single_bits(unsigned count) {
  std::vector<unsigned> masks(count);
  for (unsigned index = 0; index < count; ++index) masks[index] = 1U << index;
  return masks;
}

struct BitFieldFixture : ConstraintsFixture {
  /// Returns the values of `a` under `code`.
  std::vector<int> compute_values(const std::string& code) {
    return compute_rows(1, code) | std::views::join | std::ranges::to<std::vector>();
  }
  std::vector<int> compute_pairwise_values(const std::string& condition, const std::vector<unsigned>& masks) {
    const std::string operands = join_strings(masks, ", ", [](unsigned mask) { return fmt::format("a & {}", mask); });
    return compute_values(fmt::format("Condition.IsTrue({}); Combination.Pairwise({});", condition, operands));
  }
};

}  // namespace

TEST_CASE_METHOD(BitFieldFixture, "pairwise rows over the bits of an integer cover all pairs in few rows") {
  // The least possible numbers of rows are 6, 6, 8 and 8.
  const auto [bit_count, condition, max_row_count] = GENERATE(table<unsigned, std::string, std::size_t>(
      {{5, "a >= 0 & a < 32", 6}, {8, "a >= 0 & a <= 255", 7}, {16, "a >= 0 && a < 65536", 8}, {32, "true", 9}}));
  const std::vector<unsigned> masks = list_single_bits(bit_count);
  const std::vector<int> values = compute_pairwise_values(condition, masks);
  CHECK(collect_masked_pairs(values, masks).size() == 2UZ * bit_count * (bit_count - 1));
  CHECK(values.size() <= max_row_count);
}

TEST_CASE_METHOD(BitFieldFixture, "rows over bit fields stay in the range, and cover the pairs that it allows") {
  const auto [lower, upper] =
      GENERATE(table<int, int>({{0, 1000}, {1, 1023}, {300, 700}, {-300, 300}, {-1000, -500}, {700, 1030}, {5, 77}}));
  const std::vector<unsigned> masks{0x1, 0x6, 0x40, 0x100, 0x200, 0x80000000};
  const std::vector<int> domain(std::from_range, std::views::iota(lower, upper + 1));
  const std::vector<int> values = compute_pairwise_values(fmt::format("a >= {} & {} >= a", lower, upper), masks);
  CHECK(std::ranges::includes(domain, values));
  CHECK(collect_masked_pairs(values, masks) == collect_masked_pairs(domain, masks));
  CHECK(values.size() <= 14);
}

TEST_CASE_METHOD(BitFieldFixture, "shifts, casts, divisions and comparisons read only some bits") {
  const auto [operands, masks] = GENERATE(table<std::string, std::vector<unsigned>>({
      {"(a & 1) != 0, (a & 0x100) == 0x100, a >> 30", {0x1, 0x100, 0x40000000}},
      {"a % 2, a / 1024 % 2, (a >> 20) & 1", {0x1, 0x400, 0x100000}},
      {"(byte)a >> 7, (byte)(a >> 8) & 1, a.HasFlag(2)", {0x80, 0x100, 0x2}},
  }));
  const std::vector<int> values = compute_values("Condition.IsTrue(a >= 0); Combination.Pairwise(" + operands + ");");
  CHECK(collect_masked_pairs(values, masks).size() == 12);
  CHECK(values.size() == 4);
}

TEST_CASE_METHOD(BitFieldFixture, "conditions on the bits hold, and bits that nothing reads are 0 without a domain") {
  CHECK(compute_values("Condition.IfThen((a & 1) != 0, (a & 4) != 0); Combination.Interaction(a & 1, a & 4);") ==
        std::vector{0, 4, 5});
}

TEST_CASE_METHOD(BitFieldFixture, "a combination of other functions of a parameter does not take each of its values") {
  CHECK(compute_values("Condition.In(a, {0..999}); Combination.Pairwise(a % 3, a % 5 == 0, a > 500);").size() == 6);
  CHECK(compute_values("Condition.In(a, {0..9}); Combination.Pairwise(a % 2, a > 4); Combination.Expand(a);").size() ==
        10);
}

TEST_CASE_METHOD(BitFieldFixture, "a comparison with a constant finds its one value among 2^32") {
  const auto [condition, expected] = GENERATE(table<std::string, int>({{"a == 0", 0},
                                                                       {"-77 == a", -77},
                                                                       {"a > 2147483646", INT32_MAX},
                                                                       {"-2147483647 > a", INT32_MIN},
                                                                       {"a >= 9 & (a & 0x7FFFFFF6) == 0", 9}}));
  const std::vector<int> values =
      compute_values("Combination.Pairwise(a & 1, a & 2); Combination.Isolated(" + condition + ");");
  CHECK(std::ranges::count(values, expected) == 1);
  CHECK(values.size() == 5);
}
