#include "explore/liveness.hpp"

#include <algorithm>
#include <set>

#include "explore/pending_graph.hpp"
#include "support/interrupt.hpp"
#include "support/text.hpp"

namespace cordon::explore {
namespace {

using VertexId = PendingGraph::VertexId;

/// Returns the vertices of each group of obligations, which point into `obligations`. Marks the hot states of `graph`.
std::map<std::string, std::vector<PendingGraph::Vertex>> collect_obligations(
    Graph& graph, std::set<LivenessObligation>& obligations) {
  std::map<std::string, std::vector<PendingGraph::Vertex>> vertices_by_group;
  const auto successor_generator = graph.machine->make_successor_generator();
  auto cursor = graph.states.make_cursor();
  for (const StateId state : graph.get_state_ids()) {
    throw_if_interrupted();
    const StateView view = cursor.read_next();
    if (graph.flags[state].is_error) continue;
    for (LivenessObligation& obligation : successor_generator->get_obligations(view)) {
      graph.flags[state].is_hot = graph.flags[state].is_hot || !obligation.is_from_start;
      const std::string group = obligation.key.substr(0, obligation.key.find(obligation_member_separator));
      vertices_by_group[group].push_back({state, &*obligations.insert(std::move(obligation)).first});
    }
  }
  return vertices_by_group;
}

/// Returns the states that cannot reach an accepting state. A truncated or filtered state counts as accepting, since
/// some of its successors are unknown, and so does an error state, which is reported separately.
std::vector<StateId> find_trap_states(Graph& graph) {
  const std::vector<StateFlags> saved_flags = graph.flags;
  for (StateFlags& state : graph.flags)
    state.is_accepting = state.is_accepting || state.is_truncated || state.is_filtered || state.is_error;
  const ShortestPathTree paths_to_acceptance = find_paths_to_acceptance(graph, IncomingEdges(graph));
  graph.flags = saved_flags;
  std::vector<StateId> trap_states;
  for (const StateId state : graph.get_state_ids()) {
    if (!paths_to_acceptance.has_path(state)) trap_states.push_back(state);
  }
  return trap_states;
}

/// Keeps the violation with the shortest stem for each description, and marks the violating states in the graph.
class ViolationCollector {
 public:
  explicit ViolationCollector(Graph& graph) : graph_(graph), shortest_paths_(find_paths_from_start(graph)) {}

  void add_hot_ends(const PendingGraph& pending) {
    std::map<std::string, std::vector<VertexId>> ends_by_description;
    for (const VertexId vertex : pending.find_terminal_vertices())
      ends_by_description[pending.vertices[vertex].obligation->description].push_back(vertex);
    for (const auto& [description, ends] : ends_by_description) {
      auto [target, stem] = pending.find_stem(ends, shortest_paths_);
      add_violation("a hot end",
                    {"the run stops, and " + description, 0, pending.vertices[target].state, std::move(stem)},
                    get_states(pending, ends));
    }
  }

  void add_hot_cycle(const PendingGraph& pending) {
    const std::vector<VertexId> cyclic_vertices = pending.find_cyclic_vertices();
    if (cyclic_vertices.empty()) return;
    auto [target, stem] = pending.find_stem(cyclic_vertices, shortest_paths_);
    PendingGraph::Path cycle = pending.find_shortest_cycle(target);
    std::vector<std::string> descriptions;
    for (const VertexId vertex : cycle.vertices) {
      const std::string& description = pending.vertices[vertex].obligation->description;
      if (descriptions.size() < max_cycle_descriptions && !std::ranges::contains(descriptions, description))
        descriptions.push_back(description);
    }
    add_violation("a hot cycle",
                  {"a run can go round for ever while " + join_strings(descriptions, ", or "), 0,
                   pending.vertices[target].state, std::move(stem), std::move(cycle.edges)},
                  get_states(pending, cyclic_vertices));
  }

  void add_trap() {
    const std::vector<StateId> states = find_trap_states(graph_);
    if (states.empty()) return;
    const StateId target =
        *std::ranges::min_element(states, {}, [&](StateId state) { return shortest_paths_.distance[state]; });
    const std::vector<EdgeId> reversed_stem = shortest_paths_.get_path_edges(target);
    add_violation(
        "a trap",
        {"no accepting state can be reached any more", 0, target, {reversed_stem.rbegin(), reversed_stem.rend()}},
        states);
  }

  std::map<std::string, LivenessViolation> violations_by_description;

 private:
  static constexpr std::size_t max_cycle_descriptions = 4;

  static std::vector<StateId> get_states(const PendingGraph& pending, const std::vector<VertexId>& vertices) {
    std::vector<StateId> states;
    for (const VertexId vertex : vertices) {
      if (states.empty() || states.back() != pending.vertices[vertex].state)
        states.push_back(pending.vertices[vertex].state);
    }
    return states;
  }

  void add_violation(std::string_view kind, LivenessViolation violation, const std::vector<StateId>& states) {
    violation.description = kind + (": " + violation.description);
    for (const StateId state : states) graph_.liveness_violations.try_emplace(state, kind, violation.description);
    LivenessViolation& kept = violations_by_description[violation.description];
    const std::uint64_t state_count = kept.state_count + states.size();
    if (kept.state_count == 0 || violation.stem.size() < kept.stem.size()) kept = std::move(violation);
    kept.state_count = state_count;
  }

  Graph& graph_;
  ShortestPathTree shortest_paths_;
};

}  // namespace

std::vector<LivenessViolation> find_liveness_violations(Graph& graph) {
  ViolationCollector collector(graph);
  std::set<LivenessObligation> obligations;
  for (auto& [group, vertices] : collect_obligations(graph, obligations)) {
    const PendingGraph pending(graph, std::move(vertices));
    collector.add_hot_ends(pending);
    collector.add_hot_cycle(pending);
  }
  if (graph.machine->get_liveness().must_reach_acceptance) collector.add_trap();
  auto violations =
      collector.violations_by_description | std::views::values | std::views::as_rvalue | std::ranges::to<std::vector>();
  std::ranges::stable_sort(violations, {}, [](const LivenessViolation& violation) { return violation.stem.size(); });
  return violations;
}

}  // namespace cordon::explore
