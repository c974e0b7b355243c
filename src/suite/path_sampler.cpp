#include "suite/path_sampler.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/multiprecision/cpp_int.hpp>
#include <cmath>
#include <numeric>

#include "support/assert.hpp"
#include "support/error.hpp"
#include "support/interrupt.hpp"
#include "support/text.hpp"

namespace cordon::suite {
namespace {

constexpr std::uint64_t min_default_length_limit = 20;
constexpr std::uint64_t max_table_size = 250'000'000;
constexpr std::size_t max_total_steps = 50'000'000;

/// Returns the states, each before its successors, or nothing if `graph` has a cycle.
std::optional<std::vector<StateId>> compute_topological_order(const Graph& graph) {
  std::vector<std::uint32_t> in_degrees(graph.get_state_count());
  for (const Edge& edge : graph.edges) ++in_degrees[edge.target];
  std::vector<StateId> order;
  for (const StateId state : graph.get_state_ids()) {
    if (in_degrees[state] == 0) order.push_back(state);
  }
  for (std::size_t next = 0; next < order.size(); ++next) {
    for (const Edge& edge : graph.get_out_edges(order[next])) {
      if (--in_degrees[edge.target] == 0) order.push_back(edge.target);
    }
  }
  return order.size() == graph.get_state_count() ? std::optional(std::move(order)) : std::nullopt;
}

/// Copies the edges of `graph`, without its states, and makes exactly the end states accepting.
Graph copy_structure(const Graph& graph, const std::vector<bool>& is_end_state) {
  CORDON_ASSERT(is_end_state.size() == graph.get_state_count());
  Graph structure{.machine = graph.machine,
                  .initial_states = graph.initial_states,
                  .flags = graph.flags,
                  .first_edge = graph.first_edge};
  structure.edges.append(graph.edges.begin(), graph.edges.size());
  for (const StateId state : graph.get_state_ids()) structure.flags[state].is_accepting = is_end_state[state];
  return structure;
}

/// Holds the logarithm of the number of paths from each state to an end, within each number of remaining steps.
/// Choosing each edge in proportion to those numbers draws paths uniformly.
class LogPathCounts {
 public:
  /// `order` is a topological order if the length limit excludes no path, and null otherwise.
  LogPathCounts(const PathSampler& sampler, const std::vector<StateId>* order)
      : graph_(sampler.distances.graph), is_layered_(order == nullptr) {
    const std::uint64_t layer_count = is_layered_ ? sampler.length_limit + 1 : 1;
    if (layer_count * graph_.get_state_count() > max_table_size)
      throw Error(fmt::format("runs of {} through {} are too many to count", format_count(sampler.length_limit, "step"),
                              format_count(graph_.get_state_count(), "state")),
                  "lower --max-length");
    table_.resize(layer_count * graph_.get_state_count());
    for (std::uint64_t remaining_steps = 0; remaining_steps < layer_count; ++remaining_steps) {
      throw_if_interrupted();
      for (std::size_t index = graph_.get_state_count(); index-- > 0;) {
        const StateId state = is_layered_ ? to_id<StateId>(index) : (*order)[index];
        const double scale = compute_option_weights(state, remaining_steps);
        double sum = 0;
        for (const double weight : weights_) sum += weight;
        table_[(remaining_steps * graph_.get_state_count()) + state] =
            static_cast<float>(sum == 0 ? -INFINITY : scale + std::log(sum));
      }
    }
  }

  Path draw_path(RandomGenerator& random, std::uint64_t length_limit) {
    weights_.clear();
    for (const StateId start : graph_.initial_states) weights_.push_back(get_log_count(start, length_limit));
    normalise_weights();
    Path path{graph_.initial_states[draw_option(random)], {}};
    for (StateId state = path.start;; state = graph_.edges[path.edges.back()].target) {
      compute_option_weights(state, length_limit - path.edges.size());
      const std::size_t choice = draw_option(random);
      if (choice == 0) return path;
      path.edges.push_back(to_id<EdgeId>(graph_.first_edge[state] + choice - 1));
    }
  }

 private:
  double get_log_count(StateId state, std::uint64_t remaining_steps) const {
    return table_[(is_layered_ ? remaining_steps * graph_.get_state_count() : 0) + state];
  }

  /// Sets `weights_` to the relative weight of ending at `state`, followed by that of each edge. Returns the logarithm
  /// of their unit.
  double compute_option_weights(StateId state, std::uint64_t remaining_steps) {
    weights_.assign(1, graph_.flags[state].is_accepting ? 0 : -INFINITY);
    if (!is_layered_ || remaining_steps > 0) {
      for (const Edge& edge : graph_.get_out_edges(state))
        weights_.push_back(get_log_count(edge.target, remaining_steps - 1));
    }
    return normalise_weights();
  }
  double normalise_weights() {
    const double scale = std::ranges::max(weights_);
    for (double& weight : weights_) weight = std::isinf(weight) ? 0 : std::exp(weight - scale);
    return scale;
  }
  std::size_t draw_option(RandomGenerator& random) {
    std::partial_sum(weights_.begin(), weights_.end(), weights_.begin());
    return std::ranges::upper_bound(weights_, random.next_fraction() * weights_.back()) - weights_.begin();
  }

  const Graph& graph_;
  bool is_layered_;
  std::vector<float> table_;
  std::vector<double> weights_;
};

}  // namespace

std::optional<RunCount> count_runs(const Graph& graph) {
  using boost::multiprecision::cpp_int;
  const std::optional<std::vector<StateId>> order = compute_topological_order(graph);
  if (!order) return {};
  std::vector<cpp_int> path_counts(graph.get_state_count());
  for (const StateId state : graph.initial_states) ++path_counts[state];
  cpp_int total_count;
  cpp_int error_count;
  for (const StateId state : *order) {
    const cpp_int incoming_count = std::exchange(path_counts[state], 0);
    for (const Edge& edge : graph.get_out_edges(state)) path_counts[edge.target] += incoming_count;
    if (graph.get_out_edges(state).empty()) total_count += incoming_count;
    if (graph.flags[state].is_error) error_count += incoming_count;
  }
  return RunCount{total_count.str(), error_count.str()};
}

std::vector<bool> find_run_end_states(const Graph& graph) {
  std::vector<bool> is_end_state(graph.get_state_count());
  for (const StateId state : graph.get_state_ids()) is_end_state[state] = graph.get_out_edges(state).empty();
  const Graph structure = copy_structure(graph, is_end_state);
  const ShortestPathTree tree = find_paths_to_acceptance(structure, IncomingEdges(structure));
  for (const StateId state : graph.get_state_ids())
    is_end_state[state] = graph.flags[state].is_accepting && (is_end_state[state] || !tree.has_path(state));
  return is_end_state;
}

PathSampler::PathSampler(const Graph& graph, const std::vector<bool>& is_end_state,
                         std::optional<std::uint64_t> max_length)
    : structure_(copy_structure(graph, is_end_state)),
      topological_order_(compute_topological_order(graph)),
      distances(structure_) {
  std::uint64_t min_run_length = UINT64_MAX;
  for (const EdgeId edge : graph.get_edge_ids()) {
    if (!distances.is_live(edge)) continue;
    length_limit =
        std::max({length_limit, min_default_length_limit, 2 * std::uint64_t{distances.get_min_test_length(edge)}});
    min_run_length = std::min<std::uint64_t>(min_run_length, distances.get_min_test_length(edge));
  }
  if (topological_order_) {
    std::vector<std::uint32_t> depths(graph.get_state_count());
    for (const StateId state : *topological_order_) {
      for (const Edge& edge : graph.get_out_edges(state))
        depths[edge.target] = std::max(depths[edge.target], depths[state] + 1);
    }
    length_limit = std::ranges::max(depths);
    is_length_limited = max_length && *max_length < length_limit;
  }
  if (max_length && is_length_limited) length_limit = *max_length;
  if (min_run_length != UINT64_MAX && min_run_length > length_limit)
    throw Error(fmt::format("no complete run has at most {}; the shortest has {}", format_count(length_limit, "step"),
                            min_run_length),
                "raise --max-length");
}

std::optional<std::vector<Path>> PathSampler::enumerate_paths(std::size_t max_path_count) const {
  std::vector<Path> paths;
  std::size_t step_count = 0;
  for (const StateId start : structure_.initial_states) {
    Path path{start, {}};
    // This is a depth-first search. `next` is the next edge to try out of the last state of `path`.
    EdgeId next = structure_.first_edge[start];
    while (true) {
      const StateId state = path.edges.empty() ? start : distances.get_target(path.edges.back());
      const bool has_next_edge = next < structure_.first_edge[state + 1];
      if (has_next_edge && !can_end(distances.get_target(next), path.edges.size() + 1)) {
        ++next;
      } else if (has_next_edge) {
        path.edges.push_back(next);
        const StateId target = distances.get_target(next);
        next = structure_.first_edge[target];
        if (!structure_.flags[target].is_accepting) continue;
        step_count += path.edges.size();
        if (paths.size() == max_path_count || step_count > max_total_steps) return {};
        paths.push_back(path);
      } else if (path.edges.empty()) {
        break;
      } else {
        next = to_id<EdgeId>(path.edges.back() + 1);
        path.edges.pop_back();
      }
    }
  }
  return paths;
}

std::vector<Path> PathSampler::sample_paths(std::size_t count, RandomGenerator& random, std::set<Path> excluded) const {
  // If most draws would be duplicates, it shuffles the list of all paths instead.
  if (std::optional<std::vector<Path>> all_paths = enumerate_paths(2 * (count + excluded.size()))) {
    std::erase_if(*all_paths, [&](const Path& path) { return excluded.contains(path); });
    for (std::size_t i = 0; i < all_paths->size(); ++i)
      std::swap((*all_paths)[i], (*all_paths)[i + random.next_below(all_paths->size() - i)]);
    all_paths->resize(std::min(count, all_paths->size()));
    return *std::move(all_paths);
  }
  LogPathCounts path_counts(*this, is_length_limited ? nullptr : &*topological_order_);
  std::vector<Path> paths;
  const std::size_t max_repeat_count = 1000 + (10 * count);
  std::size_t repeat_count = 0;
  while (paths.size() < count && repeat_count < max_repeat_count) {
    throw_if_interrupted();
    Path path = path_counts.draw_path(random, length_limit);
    const bool is_new = !path.edges.empty() && excluded.insert(path).second;
    if (is_new) {
      paths.push_back(std::move(path));
    } else {
      ++repeat_count;
    }
  }
  return paths;
}

}  // namespace cordon::suite
