#include "app/constructs/graph_pruning.hpp"

#include <fmt/format.h>

#include <range/v3/range/conversion.hpp>
#include <range/v3/view/filter.hpp>

#include "graph/graph_distances.hpp"
#include "support/text.hpp"

namespace cordon::app {
namespace {

/// Returns for each state whether an accepting state is reachable from it over `kept_edges`.
std::vector<bool> find_live_states(const GraphDistances& distances, const std::vector<bool>& kept_edges) {
  std::vector<bool> live(distances.size());
  std::vector<StateId> queue;
  for (const StateId state : distances.graph.get_state_ids()) {
    if (distances.graph.flags[state].is_accepting) live[queue.emplace_back(state)] = true;
  }
  for (std::size_t queue_index = 0; queue_index < queue.size(); ++queue_index) {
    for (const auto [source, edge] : distances.incoming[queue[queue_index]]) {
      if (kept_edges[edge] && !live[source]) live[queue.emplace_back(source)] = true;
    }
  }
  return live;
}

/// Removes each call whose result may lead to a state that is not live, and clears `live` for each state with an event
/// into such a state. Returns whether it removed an edge.
bool remove_forced_losses(const GraphDistances& distances, std::vector<bool>& live, std::vector<bool>& kept_edges) {
  const Graph& graph = distances.graph;
  bool has_removed = false;
  std::vector<StateId> losing_states;
  for (const StateId state : distances.graph.get_state_ids()) {
    if (!live[state]) losing_states.push_back(state);
  }
  for (std::size_t queue_index = 0; queue_index < losing_states.size(); ++queue_index) {
    for (const auto [source, edge] : distances.incoming[losing_states[queue_index]]) {
      const Label& label = graph.get_label(graph.edges[edge]);
      if (label.action->is_event && live[source]) live[losing_states.emplace_back(source)] = false;
      if (!kept_edges[edge]) continue;
      for (const Edge& other : graph.get_out_edges(source)) {
        const bool is_same_call = graph.get_label(other).action == label.action &&
                                  graph.get_label(other).format_call() == label.format_call();
        if (label.action->is_event || is_same_call) kept_edges[graph.get_edge_id(other)] = false;
      }
      has_removed = true;
    }
  }
  return has_removed;
}

/// Returns the part of `graph` that `kept_edges` reach. If no initial state is kept, the result has the first one
/// alone.
Graph extract_kept_subgraph(const Graph& graph, const std::vector<bool>& kept_edges,
                            std::function_ref<bool(StateId)> should_keep_initial) {
  auto initial_states = graph.initial_states | ranges::views::filter(should_keep_initial) | ranges::to<std::vector>();
  if (initial_states.empty() && !graph.initial_states.empty()) initial_states = {graph.initial_states.front()};
  return extract_subgraph(graph, initial_states, kept_edges);
}

/// A growing union of shortest accepting paths.
class PathSelection {
 public:
  explicit PathSelection(const GraphDistances& distances)
      : kept_edges(distances.graph.edges.size()),
        distances_(distances),
        has_prefix_(distances.size()),
        has_suffix_(distances.size()) {}

  void add_path_through(EdgeId edge) {
    add_tree_path(distances_.from_start, distances_.edge_sources[edge], has_prefix_);
    add_edge(edge);
    add_tree_path(distances_.to_acceptance, distances_.get_target(edge), has_suffix_);
  }

  std::vector<bool> kept_edges;
  std::set<std::string> covered_requirements;

 private:
  void add_edge(EdgeId edge) {
    kept_edges[edge] = true;
    covered_requirements.insert_range(distances_.graph.get_label(distances_.graph.edges[edge]).requirements);
  }

  void add_tree_path(const ShortestPathTree& tree, StateId state, std::vector<bool>& is_visited) {
    for (; tree.distance[state] > 0 && !is_visited[state]; state = tree.parent[state]) {
      is_visited[state] = true;
      add_edge(tree.parent_edge[state]);
    }
  }

  const GraphDistances& distances_;
  std::vector<bool> has_prefix_;
  std::vector<bool> has_suffix_;
};

}  // namespace

Graph prune_to_accepting_paths(const Graph& graph, const dsl::Settings& options) {
  const GraphDistances distances(graph);
  std::vector<bool> kept_edges(graph.edges.size(), true);
  std::vector<bool> live = find_live_states(distances, kept_edges);
  while (options.get_text("NonDeterministicPathRemoval") == "RemoveFullPath" &&
         remove_forced_losses(distances, live, kept_edges)) {
    const std::vector<bool> still_live = find_live_states(distances, kept_edges);
    for (const StateId state : distances.graph.get_state_ids()) live[state] = live[state] && still_live[state];
  }
  for (const EdgeId edge : graph.get_edge_ids())
    kept_edges[edge] = kept_edges[edge] && live[distances.get_target(edge)] && live[distances.edge_sources[edge]];
  return extract_kept_subgraph(graph, kept_edges, [&](StateId state) { return live[state]; });
}

Graph prune_to_requirement_coverage(const Graph& graph, const dsl::Settings& options, SourceRange location,
                                    Warnings& warnings) {
  const GraphDistances distances(graph);
  const std::vector<std::string> listed_requirements = split_string(options.get_text("RequirementsToCover"), ",");
  const auto is_requested = [&](const std::string& name) {
    return listed_requirements.empty() || std::ranges::contains(listed_requirements, name);
  };
  std::vector<EdgeId> capturing_edges;
  for (const EdgeId edge : graph.get_edge_ids()) {
    if (distances.is_live(edge) && std::ranges::any_of(graph.get_label(graph.edges[edge]).requirements, is_requested))
      capturing_edges.push_back(edge);
  }
  // Each requirement is covered by its edge with the shortest test. The requirement with the longest test comes first,
  // since its path may capture others.
  std::map<std::string, EdgeId> nearest_edges;
  for (const EdgeId edge : capturing_edges) {
    for (const std::string& name : graph.get_label(graph.edges[edge]).requirements) {
      if (!is_requested(name)) continue;
      EdgeId& best = nearest_edges.try_emplace(name, edge).first->second;
      if (distances.get_min_test_length(edge) < distances.get_min_test_length(best)) best = edge;
    }
  }
  PathSelection selection(distances);
  std::vector<std::pair<std::string, EdgeId>> farthest_first(nearest_edges.begin(), nearest_edges.end());
  std::ranges::stable_sort(farthest_first, std::greater(),
                           [&](const auto& entry) { return distances.get_min_test_length(entry.second); });
  for (const auto& [name, edge] : farthest_first) {
    if (!selection.covered_requirements.contains(name)) selection.add_path_through(edge);
  }
  if (options.get_text("Strategy", "Full") == "Full") {
    for (const EdgeId edge : capturing_edges) selection.add_path_through(edge);
  }

  for (const std::string& name : listed_requirements) {
    if (!nearest_edges.contains(name))
      warnings.add(options.find("RequirementsToCover")->span,
                   fmt::format("no accepting path captures {}", quote_string(name)));
  }
  if (const std::uint64_t min_count = options.get_count("MinimumRequirementCount", 0);
      min_count != dsl::Settings::unlimited && nearest_edges.size() < min_count) {
    throw Error(location, fmt::format("the paths capture {}, but MinimumRequirementCount is {}",
                                      format_count(nearest_edges.size(), "requirement"), min_count));
  }
  return extract_kept_subgraph(graph, selection.kept_edges, [&](StateId state) {
    return std::ranges::any_of(graph.get_out_edge_ids(state), [&](EdgeId edge) { return selection.kept_edges[edge]; });
  });
}

}  // namespace cordon::app
