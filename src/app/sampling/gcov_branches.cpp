#include "app/sampling/gcov_branches.hpp"

#include <algorithm>
#include <limits>
#include <ranges>
#include <set>

#include "support/regex.hpp"
#include "support/text.hpp"

namespace cordon::app {
namespace {

/// Returns the code of the statements on the line `line_number`, with the lines that they continue from and onto. It
/// has no comments and no literals.
std::string get_statement(std::span<const std::string> source_lines, std::size_t line_number) {
  static const Regex comment_or_literal(R"re(//.*|/\*.*?(?:\*/|$)|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])')re");
  constexpr std::size_t max_continuation_lines = 20;
  if (line_number == 0 || line_number > source_lines.size()) return {};
  const auto get_code = [&](std::size_t number) {
    return comment_or_literal.replace_all(source_lines[number - 1], "") + ' ';
  };
  const auto is_continued = [&](std::size_t number) {
    return get_code(number).find_first_of(";{}") == std::string::npos;
  };
  std::size_t first = line_number;
  while (first > 1 && line_number - first < max_continuation_lines && is_continued(first - 1)) --first;
  std::size_t last = line_number;
  while (last < source_lines.size() && last - line_number < max_continuation_lines && is_continued(last)) ++last;
  return join_strings(std::views::iota(first, last + 1), "", get_code);
}

/// Returns whether `statement` has no condition, but has a construct for which GCC generates one: the null test of
/// `delete`, the size test and the cleanup of `new`, the guard of a local static, or the type test of `catch`. A name
/// in capitals may be a macro that has a condition.
bool has_only_generated_conditions(const std::string& statement) {
  static const Regex generating_keyword(R"(\b(?:new|delete|static|thread_local|catch)\b)");
  static const Regex condition(R"(\b(?:if|for|while|switch|and|or|assert|[A-Z][A-Z_\d]+)\b|\?|&&|\|\|)");
  return generating_keyword.is_found_in(statement) && !condition.is_found_in(statement);
}

std::size_t count_new_expressions(const std::string& statement) {
  static const Regex keyword(R"(\bnew\b\s*[\w(:])");
  return keyword.find_all(statement).size();
}

/// GCC ends a new-expression with a test that calls `operator delete` if the initialisation threw. Returns whether
/// `branch` has that form: it follows a call, falls through to another, and was never taken.
bool can_be_allocation_cleanup(const Json& line, const Json& branch) {
  const auto has_call_in = [&](const auto& is_block) {
    return std::ranges::any_of(line["calls"], [&](const Json& call) { return is_block(call["source_block_id"]); });
  };
  return branch["fallthrough"] == true && branch["count"] == 0 &&
         has_call_in([&](const Json& block) { return block <= branch["source_block_id"]; }) &&
         has_call_in([&](const Json& block) { return block == branch["destination_block_id"]; });
}

}  // namespace

std::vector<std::size_t> find_source_branches(const Json& line, std::span<const std::string> source_lines) {
  const Json& branches = line["branches"];
  if (branches.empty()) return {};
  const std::string statement = get_statement(source_lines, line["line_number"]);
  if (has_only_generated_conditions(statement)) return {};
  std::set<Json> generated_blocks;
  Json first_unwinding_block = std::numeric_limits<int>::max();
  for (const Json& branch : branches) {
    if (branch["throw"] == false) continue;
    generated_blocks.insert(branch["source_block_id"]);
    first_unwinding_block = std::min(first_unwinding_block, branch["destination_block_id"]);
  }
  // The blocks that unwind the stack are numbered after all others of their function.
  for (const Json& branch : branches) {
    if (branch["source_block_id"] >= first_unwinding_block && !statement.contains("catch"))
      generated_blocks.insert(branch["source_block_id"]);
  }
  // gcov does not name the function that a call calls, so the text decides how many cleanups the line has. They come
  // after the conditions that guard them.
  std::size_t cleanup_count = count_new_expressions(statement);
  for (const Json& branch : branches | std::views::reverse) {
    if (cleanup_count > 0 && can_be_allocation_cleanup(line, branch) &&
        generated_blocks.insert(branch["source_block_id"]).second)
      --cleanup_count;
  }
  const auto is_in_source = [&](std::size_t index) {
    return !generated_blocks.contains(branches[index]["source_block_id"]);
  };
  return std::views::iota(std::size_t{0}, branches.size()) | std::views::filter(is_in_source) |
         std::ranges::to<std::vector>();
}

}  // namespace cordon::app
