#pragma once

#include <span>

#include "value/json.hpp"

namespace cordon::app {

/// Returns the indexes of those "branches" of `line`, an entry of gcov's JSON report, that the source code shows.
/// `source_lines` are the lines of its file. The compiler generated the other branches, to handle exceptions.
std::vector<std::size_t> find_source_branches(const Json& line, std::span<const std::string> source_lines);

}  // namespace cordon::app
