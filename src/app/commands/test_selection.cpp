#include "app/commands/test_selection.hpp"

#include <fmt/format.h>
#include <fnmatch.h>

#include <algorithm>
#include <set>
#include <sstream>

#include "support/error.hpp"
#include "support/text.hpp"

namespace cordon::app {
namespace {

/// Returns the zero-based index of the shard, and the number of shards.
std::pair<std::size_t, std::size_t> parse_shard(const std::string& text) {
  std::size_t index = 0;
  std::size_t count = 0;
  char slash = 0;
  std::istringstream in(text);
  if (!(in >> index >> slash >> count) || !in.eof() || slash != '/' || index < 1 || index > count || text.contains('-'))
    throw Error(fmt::format("'{}' is no shard", text), "write --shard 2/5 for the second of five; they count from 1");
  return {index - 1, count};
}

}  // namespace

std::vector<std::size_t> select_tests(const std::vector<std::string>& names, const std::vector<std::string>& filters,
                                      const std::string& shard,
                                      const std::function<bool(std::size_t, const std::string&)>& extra_matcher) {
  const std::set<std::string_view> exact_names(names.begin(), names.end());
  const auto [shard_index, shard_count] = parse_shard(shard);
  std::vector<std::size_t> selected;
  std::size_t match_count = 0;
  for (std::size_t test_index = 0; test_index < names.size(); ++test_index) {
    const auto matches_filter = [&](const std::string& filter) {
      if (exact_names.contains(filter)) return names[test_index] == filter;
      return names[test_index].contains(filter) || fnmatch(filter.c_str(), names[test_index].c_str(), 0) == 0 ||
             (extra_matcher && extra_matcher(test_index, filter));
    };
    if ((filters.empty() || std::ranges::any_of(filters, matches_filter)) && match_count++ % shard_count == shard_index)
      selected.push_back(test_index);
  }
  if (match_count == 0)
    throw Error(fmt::format("no test fits '{}'", join_strings(filters, "' or '")), "--dry-run lists their names");
  return selected;
}

}  // namespace cordon::app
