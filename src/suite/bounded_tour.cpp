#include "suite/bounded_tour.hpp"

#include <deque>

#include "support/interrupt.hpp"

namespace cordon::suite {
namespace {

/// A search for the next goal may visit this many edges for each step that a restart would cost.
constexpr std::size_t edge_visits_per_step = 200;

class GreedyTourBuilder {
 public:
  GreedyTourBuilder(const GraphDistances& distances, const Goals& goals, std::uint64_t max_length)
      : distances_(distances),
        graph_(distances.graph),
        coverage_(goals),
        max_length_(max_length),
        candidate_edges_(graph_.edges.size()),
        candidate_end_(graph_.first_edge.begin() + 1, graph_.first_edge.end()),
        next_incoming_index_(distances.size()),
        visit_stamps_(distances.size()),
        parent_edges_(distances.size()) {
    // The candidates of a state are tried from the back: self-loops first, then the edges nearest to acceptance.
    for (const StateId state : graph_.get_state_ids()) {
      const std::span<EdgeId> edges(candidate_edges_.data() + graph_.first_edge[state],
                                    graph_.get_out_edges(state).size());
      std::ranges::reverse_copy(graph_.get_out_edge_ids(state), edges.begin());
      std::ranges::stable_sort(edges, std::greater(), [&](EdgeId edge) {
        const StateId target = distances.get_target(edge);
        return target == state ? 0 : std::uint64_t{distances.to_acceptance.distance[target]} + 1;
      });
    }
  }

  bool covers_new_goal(EdgeId edge) const { return coverage_.covers_new_goal(edge); }

  Path build_path_through(EdgeId edge) {
    throw_if_interrupted();
    Path path = find_path_to(distances_.edge_sources[edge]);
    const auto append_edge = [&](EdgeId next) {
      coverage_.cover_edge(next);
      path.edges.push_back(next);
    };
    for (const EdgeId prefix_edge : path.edges) coverage_.cover_edge(prefix_edge);
    append_edge(edge);
    while (true) {
      const std::vector<EdgeId> reversed_edges =
          find_path_to_uncovered_edge(distances_.get_target(path.edges.back()), max_length_ - path.edges.size());
      if (reversed_edges.empty()) break;
      std::for_each(reversed_edges.rbegin(), reversed_edges.rend(), append_edge);
    }
    std::ranges::for_each(distances_.to_acceptance.get_path_edges(distances_.get_target(path.edges.back())),
                          append_edge);
    return path;
  }

 private:
  /// Returns a shortest path to `state`, which prefers edges that cover a new goal.
  Path find_path_to(StateId state) {
    const ShortestPathTree& tree = distances_.from_start;
    Path path;
    while (tree.distance[state] > 0) {
      const std::span<const IncomingEdges::IncomingEdge> incoming_edges = distances_.incoming[state];
      std::uint32_t& next = next_incoming_index_[state];
      const auto is_preferred = [&](const IncomingEdges::IncomingEdge& incoming) {
        return tree.distance[incoming.source] == tree.distance[state] - 1 && coverage_.covers_new_goal(incoming.edge);
      };
      while (next < incoming_edges.size() && !is_preferred(incoming_edges[next])) ++next;
      path.edges.push_back(next < incoming_edges.size() ? incoming_edges[next].edge : tree.parent_edge[state]);
      state = distances_.edge_sources[path.edges.back()];
    }
    path.start = state;
    std::ranges::reverse(path.edges);
    return path;
  }

  /// Returns an edge out of `state` that covers a new goal and lets the test end within `remaining_steps`, or
  /// `no_edge`.
  EdgeId find_uncovered_edge(StateId state, std::uint64_t remaining_steps) {
    std::uint32_t& end = candidate_end_[state];
    while (end > graph_.first_edge[state] && !coverage_.covers_new_goal(candidate_edges_[end - 1])) --end;
    if (end == graph_.first_edge[state]) return no_edge;
    const EdgeId edge = candidate_edges_[end - 1];
    return distances_.to_acceptance.distance[distances_.get_target(edge)] < remaining_steps ? edge : no_edge;
  }

  /// Returns, in reverse, a path through the nearest edge that covers a new goal and fits in `remaining_steps`. It is
  /// empty if there is none, or if a restart would be cheaper.
  std::vector<EdgeId> find_path_to_uncovered_edge(StateId from, std::uint64_t remaining_steps) {
    const std::uint64_t to_end = distances_.to_acceptance.distance[from];
    std::size_t visit_budget = edge_visits_per_step * (1 + to_end + distances_.from_start.distance[from]);
    visit_stamps_[from] = ++current_stamp_;
    queue_.assign(1, {from, 0});
    for (std::size_t next = 0; next < queue_.size(); ++next) {
      const auto [state, distance] = queue_[next];
      const EdgeId found = distance <= to_end + distances_.from_start.distance[state]
                               ? find_uncovered_edge(state, remaining_steps - distance)
                               : no_edge;
      if (found != no_edge) {
        std::vector<EdgeId> reversed_edges{found};
        for (StateId ancestor = state; ancestor != from; ancestor = distances_.edge_sources[reversed_edges.back()])
          reversed_edges.push_back(parent_edges_[ancestor]);
        return reversed_edges;
      }
      const std::span<const Edge> edges = graph_.get_out_edges(state);
      for (const Edge& edge : edges.first(std::min(visit_budget, edges.size()))) {
        --visit_budget;
        if (visit_stamps_[edge.target] == current_stamp_ || !distances_.to_acceptance.has_path(edge.target)) continue;
        const std::uint64_t min_steps_from_target = std::max(distances_.to_acceptance.distance[edge.target], 1U);
        if (distance + 1 + min_steps_from_target > remaining_steps) continue;
        visit_stamps_[edge.target] = current_stamp_;
        parent_edges_[edge.target] = graph_.get_edge_id(edge);
        queue_.emplace_back(edge.target, distance + 1);
      }
    }
    return {};
  }

  const GraphDistances& distances_;
  const Graph& graph_;
  GoalCoverage coverage_;
  std::uint64_t max_length_;
  std::vector<EdgeId> candidate_edges_;
  /// For each state, the candidates from this index on cover no new goal.
  std::vector<std::uint32_t> candidate_end_;
  std::vector<std::uint32_t> next_incoming_index_;
  std::vector<std::uint32_t> visit_stamps_;
  std::vector<EdgeId> parent_edges_;
  std::vector<std::pair<StateId, std::uint32_t>> queue_;
  std::uint32_t current_stamp_ = 0;
};

/// Splits `path` optimally into tests of at most `max_length` steps, by dynamic programming, and appends them to
/// `segments`. `required_indexes` are the indexes of the edges that must be kept.
void split_path(const GraphDistances& distances, std::int64_t max_length, const Path& path,
                const std::vector<std::size_t>& required_indexes, std::vector<Path>& segments) {
  // A segment from required edge i to j has get_prefix_cost(i) + get_suffix_cost(j) steps. The first never rises and
  // the second never falls, so the starts that fit form a sliding window.
  const auto get_prefix_cost = [&](std::size_t i) {
    return std::int64_t{distances.from_start.distance[distances.edge_sources[path.edges[required_indexes[i]]]]} -
           static_cast<std::int64_t>(required_indexes[i]);
  };
  const auto get_suffix_cost = [&](std::size_t j) {
    return static_cast<std::int64_t>(
        required_indexes[j] + 1 +
        distances.to_acceptance.distance[distances.get_target(path.edges[required_indexes[j]])]);
  };
  // best[k] is the least number of steps, and then of segments, that covers the first k required edges.
  std::vector<std::pair<std::int64_t, std::size_t>> best(required_indexes.size() + 1);
  std::vector<std::size_t> segment_starts(required_indexes.size());
  const auto get_start_cost = [&](std::size_t i) {
    return std::pair(best[i].first + get_prefix_cost(i), best[i].second);
  };
  std::deque<std::size_t> window;
  for (std::size_t j = 0; j < required_indexes.size(); ++j) {
    while (!window.empty() && get_start_cost(window.back()) >= get_start_cost(j)) window.pop_back();
    window.push_back(j);
    while (window.size() > 1 && get_prefix_cost(window.front()) + get_suffix_cost(j) > max_length) window.pop_front();
    segment_starts[j] = window.front();
    best[j + 1] = {get_start_cost(segment_starts[j]).first + get_suffix_cost(j), best[segment_starts[j]].second + 1};
  }
  const std::size_t first_segment_index = segments.size();
  for (std::size_t end = required_indexes.size(); end > 0; end = segment_starts[end - 1]) {
    const std::size_t begin = required_indexes[segment_starts[end - 1]];
    segments.push_back(
        distances.extend_to_test_path(std::span(path.edges).subspan(begin, required_indexes[end - 1] + 1 - begin)));
  }
  std::reverse(segments.begin() + static_cast<std::ptrdiff_t>(first_segment_index), segments.end());
}

}  // namespace

std::vector<Path> compute_greedy_tour(const GraphDistances& distances, const Goals& goals, std::uint64_t max_length,
                                      std::size_t max_step_count) {
  std::vector<EdgeId> order = goals.get_shortest_witnesses();
  std::ranges::stable_sort(order, std::greater(), [&](EdgeId edge) { return distances.get_min_test_length(edge); });
  GreedyTourBuilder builder(distances, goals, max_length);
  std::vector<Path> paths;
  std::size_t step_count = 0;
  for (const EdgeId edge : order) {
    if (!builder.covers_new_goal(edge)) continue;
    paths.push_back(builder.build_path_through(edge));
    step_count += paths.back().edges.size();
    if (step_count > max_step_count) return {};
  }
  return paths;
}

std::vector<Path> split_tour(const GraphDistances& distances, const Goals& goals, std::uint64_t max_length,
                             const std::vector<Path>& long_paths) {
  GoalCoverage coverage(goals);
  std::vector<Path> segments;
  for (const Path& path : long_paths) {
    std::vector<std::size_t> required_indexes;
    for (std::size_t index = 0; index < path.edges.size(); ++index) {
      if (distances.get_min_test_length(path.edges[index]) <= max_length && coverage.cover_edge(path.edges[index]))
        required_indexes.push_back(index);
    }
    split_path(distances, static_cast<std::int64_t>(std::min<std::uint64_t>(max_length, INT32_MAX)), path,
               required_indexes, segments);
  }
  return segments;
}

std::vector<Path> trim_paths(const GraphDistances& distances, const Goals& goals, std::vector<Path> paths) {
  std::vector<std::uint32_t> cover_counts(goals.size());
  const auto update_counts = [&](const Path& path, int delta) {
    for (const EdgeId edge : path.edges) {
      for (const std::uint32_t goal : goals.get_edge_goals(edge)) cover_counts[goal] += delta;
    }
  };
  const auto is_needed = [&](EdgeId edge) {
    return std::ranges::any_of(goals.get_edge_goals(edge), [&](std::uint32_t goal) { return cover_counts[goal] == 0; });
  };
  for (const Path& path : paths) update_counts(path, 1);
  for (Path& path : paths) {
    update_counts(path, -1);
    const auto first = std::ranges::find_if(path.edges, is_needed);
    const auto last = std::find_if(path.edges.rbegin(), path.edges.rend(), is_needed).base();
    Path trimmed_path = first == path.edges.end() ? Path() : distances.extend_to_test_path({first, last});
    if (trimmed_path.edges.size() < path.edges.size()) path = std::move(trimmed_path);
    update_counts(path, 1);
  }
  std::erase_if(paths, [](const Path& path) { return path.edges.empty(); });
  return paths;
}

}  // namespace cordon::suite
