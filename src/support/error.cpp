#include "support/error.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "support/text.hpp"

namespace cordon::inline support {
namespace {

/// Returns the minimum number of insertions, deletions, substitutions and adjacent transpositions that turn `a` into
/// `b`.
std::size_t compute_edit_distance(std::string_view a, std::string_view b) {
  std::vector cost(a.size() + 1, std::vector<std::size_t>(b.size() + 1));
  for (std::size_t i = 0; i <= a.size(); ++i) {
    for (std::size_t j = 0; j <= b.size(); ++j) {
      if (i == 0 || j == 0) {
        cost[i][j] = i + j;
        continue;
      }
      cost[i][j] = std::min({cost[i - 1][j] + 1, cost[i][j - 1] + 1, cost[i - 1][j - 1] + (a[i - 1] != b[j - 1])});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        cost[i][j] = std::min(cost[i][j], cost[i - 2][j - 2] + 1);
      }
    }
  }
  return cost.back().back();
}

}  // namespace

std::string render_error(const std::exception& error) {
  const auto* const structured_error = dynamic_cast<const Error*>(&error);
  return structured_error != nullptr ? render_diagnostics(structured_error->diagnostics)
                                     : render_diagnostic({.message = error.what()});
}

std::string suggest_name(std::string_view name, const std::vector<std::string>& candidates, std::string fallback) {
  constexpr std::size_t max_name_length = 200;
  if (name.size() > max_name_length) return fallback;
  std::size_t best_distance = std::min(name.size(), (name.size() / 3) + 2);
  for (const std::string& candidate : candidates) {
    if (candidate.size() > max_name_length) continue;
    if (const std::size_t distance = compute_edit_distance(to_lowercase(name), to_lowercase(candidate));
        distance < best_distance) {
      best_distance = distance;
      fallback = fmt::format("did you mean '{}'?", candidate);
    }
  }
  return fallback;
}

}  // namespace cordon::inline support
