#pragma once

#include "app/sampling/code_coverage.hpp"
#include "app/sampling/path_source.hpp"

namespace cordon::app {

struct MinimizedSuite {
  std::vector<Path> paths;
  std::set<std::uint32_t> covered_points;          ///< The full suite and `paths` both cover these points.
  std::optional<conformance::TestResult> failure;  ///< If a test of the full suite fails, `paths` is empty.
};

/// Returns a small set of paths that cover the same lines and branches as `full_suite_paths`.
MinimizedSuite minimize_by_code_coverage(CodeCoverage& coverage, const PathSource& path_source,
                                         const std::vector<Path>& full_suite_paths,
                                         std::optional<std::uint64_t> max_length, std::uint64_t seed);

}  // namespace cordon::app
