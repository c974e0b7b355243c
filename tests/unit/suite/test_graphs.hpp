#pragma once

#include <catch2/catch.hpp>
#include <random>
#include <set>

#include "graph/graph_distances.hpp"

namespace unit {

/// Returns a graph with no machine, in which each state has edges to its element of `targets`. State 0 is initial.
inline cordon::Graph make_graph(const std::vector<std::vector<std::size_t>>& targets,
                                const std::set<std::size_t>& accepting_states) {
  cordon::Graph graph;
  graph.initial_states = {cordon::StateId{}};
  for (std::size_t state = 0; state < targets.size(); ++state) {
    for (const std::size_t target : targets[state])
      graph.edges.push_back({cordon::LabelId{}, cordon::to_id<cordon::StateId>(target)});
    graph.flags.push_back({.is_accepting = accepting_states.contains(state)});
    graph.finish_state_edges();
  }
  return graph;
}

/// Returns a graph with up to five states and ten edges. Some states may be unreachable, or dead ends.
inline cordon::Graph make_random_graph(unsigned seed) {
  std::mt19937 random(seed);
  std::vector<std::vector<std::size_t>> targets(2 + (random() % 4));
  std::set<std::size_t> accepting_states{targets.size() - 1};
  for (std::size_t state = 0; state < targets.size(); ++state) {
    targets[state].resize(state == 0 ? 2 : random() % 3);
    for (std::size_t& target : targets[state]) target = random() % targets.size();
    if (random() % 3 == 0) accepting_states.insert(state);
  }
  return make_graph(targets, accepting_states);
}

inline std::vector<bool> get_accepting_flags(const cordon::Graph& graph) {
  std::vector<bool> is_accepting(graph.get_state_count());
  for (const cordon::StateId state : graph.get_state_ids()) is_accepting[state] = graph.flags[state].is_accepting;
  return is_accepting;
}

/// Requires that each of `paths` lead from an initial state to an accepting one, and returns the edges that they take.
inline std::set<cordon::EdgeId> replay_paths(const cordon::Graph& graph, const std::vector<cordon::Path>& paths) {
  std::set<cordon::EdgeId> edges;
  for (const cordon::Path& path : paths) {
    REQUIRE(std::ranges::contains(graph.initial_states, path.start));
    cordon::StateId state = path.start;
    for (const cordon::EdgeId edge : path.edges) {
      REQUIRE(graph.get_source(edge) == state);
      state = graph.edges[edge].target;
      edges.insert(edge);
    }
    const bool is_accepting = graph.flags[state].is_accepting;
    REQUIRE(is_accepting);
  }
  return edges;
}

/// Returns every non-empty path of at most `max_length` steps from state 0 to an accepting state, in sorted order.
inline std::vector<cordon::Path> enumerate_paths_naively(const cordon::Graph& graph, std::size_t max_length) {
  std::vector<cordon::Path> accepted;
  std::vector<cordon::Path> level(1);
  for (std::size_t length = 0; length < max_length; ++length) {
    for (const cordon::Path& path : std::exchange(level, {})) {
      const cordon::StateId state = path.edges.empty() ? path.start : graph.edges[path.edges.back()].target;
      for (const cordon::EdgeId edge : graph.get_out_edge_ids(state)) {
        level.push_back(path);
        level.back().edges.push_back(edge);
        if (graph.flags[graph.edges[edge].target].is_accepting) accepted.push_back(level.back());
      }
    }
  }
  std::ranges::sort(accepted);
  return accepted;
}

}  // namespace unit
