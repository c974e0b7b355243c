#include "app/sampling/gcov_branches.hpp"

#include <catch2/catch.hpp>

namespace {

using cordon::Json;

Json make_branch(int source_block, int destination_block, int count, bool is_fallthrough, bool is_throw = false) {
  return {{"source_block_id", source_block},
          {"destination_block_id", destination_block},
          {"count", count},
          {"fallthrough", is_fallthrough},
          {"throw", is_throw}};
}

/// Returns the source branches of a line with the code `text`, which has a call in each of `call_blocks`.
std::vector<std::size_t> find_branches(const std::string& text, const std::vector<Json>& branches,
                                       const std::vector<int>& call_blocks) {
  Json line{{"line_number", 1}, {"branches", branches}, {"calls", Json::array()}};
  for (const int block : call_blocks) line["calls"].push_back({{"source_block_id", block}});
  return cordon::app::find_source_branches(line, std::vector{text});
}

}  // namespace

TEST_CASE("the two exits of a call that may throw are not source branches") {
  const std::vector branches{make_branch(2, 3, 1, true), make_branch(2, 9, 0, false, true), make_branch(3, 4, 1, true),
                             make_branch(3, 5, 0, false)};
  CHECK(find_branches("if (is_full()) return;", branches, {2}) == std::vector<std::size_t>{2, 3});
}

TEST_CASE("an untaken branch to a call is a cleanup only in a statement with a new-expression") {
  const std::vector branches{make_branch(3, 4, 0, true), make_branch(3, 5, 1, false)};
  CHECK(find_branches("if (true) node = new Node{key};", branches, {2, 4}).empty());
  CHECK(find_branches("if (renew()) log();", branches, {2, 4}).size() == 2);
  CHECK(find_branches("if (test()) log(\"new key\");  // a new key", branches, {2, 4}).size() == 2);
}

TEST_CASE("the null test of delete is not a source branch, unless the statement has a condition") {
  const std::vector branches{make_branch(3, 4, 1, true), make_branch(3, 5, 0, false)};
  CHECK(find_branches("delete node;", branches, {4}).empty());
  CHECK(find_branches("if (is_owner) delete node;", branches, {4}).size() == 2);
}
