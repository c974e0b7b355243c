#pragma once

#include <functional>
#include <string>
#include <vector>

namespace cordon::app {

/// Returns the indexes of the `names` that match one of `filters` and fall into `shard`, which is written as "2/5".
/// A filter that equals a name matches only that name. Any other matches as a substring, as a shell pattern, or if
/// `extra_matcher(index, filter)` is true. Throws an Error if no name matches.
std::vector<std::size_t> select_tests(const std::vector<std::string>& names, const std::vector<std::string>& filters,
                                      const std::string& shard = "1/1",
                                      const std::function<bool(std::size_t, const std::string&)>& extra_matcher = {});

}  // namespace cordon::app
