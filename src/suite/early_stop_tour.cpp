#include "suite/early_stop_tour.hpp"

#include <ranges>

#include "support/interrupt.hpp"

namespace cordon::suite {
namespace {

/// Returns a live edge from `state`, preferring one with a new goal, and then one that the path can continue after.
std::optional<EdgeId> select_extension(const GraphDistances& distances, const GoalCoverage& coverage, StateId state) {
  std::optional<EdgeId> selected;
  for (const EdgeId edge : distances.graph.get_out_edge_ids(state)) {
    if (!distances.is_live(edge)) continue;
    if (coverage.covers_new_goal(edge)) return edge;
    if (!selected || distances.graph.get_out_edges(distances.get_target(*selected)).empty()) selected = edge;
  }
  return selected;
}

/// Extends `path` until it accepts with `min_length` or has no live edge, and adds its goals to `coverage`.
void extend_path(const GraphDistances& distances, const MinimumLength& min_length, GoalCoverage& coverage, Path& path) {
  std::uint64_t step_count = 0;
  for (const EdgeId edge : path.edges) {
    coverage.cover_edge(edge);
    step_count += min_length.count_edge_steps(edge);
  }
  while (true) {
    throw_if_interrupted();
    const StateId state = path.edges.empty() ? path.start : distances.get_target(path.edges.back());
    const bool is_long_enough = step_count >= min_length.step_count;
    if (is_long_enough && distances.graph.flags[state].is_accepting) return;
    std::optional<EdgeId> edge = select_extension(distances, coverage, state);
    if (!edge) return;
    if (is_long_enough && !coverage.covers_new_goal(*edge)) edge = distances.to_acceptance.parent_edge[state];
    path.edges.push_back(*edge);
    coverage.cover_edge(*edge);
    step_count += min_length.count_edge_steps(*edge);
  }
}

}  // namespace

std::vector<Path> compute_early_stop_tour(const GraphDistances& distances, const Goals& goals,
                                          const MinimumLength& min_length) {
  std::vector<EdgeId> witnesses = goals.get_shortest_witnesses();
  std::ranges::stable_sort(witnesses, {},
                           [&](EdgeId edge) { return distances.from_start.distance[distances.edge_sources[edge]]; });
  GoalCoverage coverage(goals);
  std::vector<Path> paths;
  for (const EdgeId edge : witnesses) {
    if (!coverage.covers_new_goal(edge)) continue;
    std::vector<EdgeId> edges = distances.from_start.get_path_edges(distances.edge_sources[edge]);
    std::ranges::reverse(edges);
    edges.push_back(edge);
    const StateId start = distances.edge_sources[edges.front()];
    extend_path(distances, min_length, coverage, paths.emplace_back(start, std::move(edges)));
  }
  return paths;
}

void extend_short_paths(const GraphDistances& distances, const Goals& goals, const MinimumLength& min_length,
                        std::vector<Path>& paths) {
  GoalCoverage coverage(goals);
  for (Path& path : paths) extend_path(distances, min_length, coverage, path);
}

}  // namespace cordon::suite
