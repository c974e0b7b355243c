#pragma once

#include "conformance/determinized_graph.hpp"
#include "conformance/expected_steps.hpp"
#include "graph/graph_distances.hpp"

namespace cordon::conformance {

/// Views a determinized graph as a two-player game: the tester picks a call, and the system picks the response or sends
/// an event.
class TestGame {
 public:
  TestGame(const DeterminizedGraph& determinized_graph, const GraphDistances& graph_distances, StepAnalyzer& analyzer);

  bool has_events(StateId node) const { return has_events_[node]; }
  /// Returns whether quiescence at `node` ends a test; see QuiescenceAnalysis.
  bool is_event_required(StateId node) const { return is_event_required_[node]; }
  /// Returns the edge with which a test heads for an accepting node, or `no_edge` if `node` accepts or cannot reach
  /// one. It prefers a move that gets there whatever the system chooses, and then one that needs no optional event.
  EdgeId get_completion_edge(StateId node) const {
    return completion_edges_.empty() ? distances.to_acceptance.parent_edge[node] : completion_edges_[node];
  }
  bool is_accepting(StateId node) const { return distances.graph.flags[node].is_accepting; }
  ObservableLabel get_observable_label(EdgeId edge) const {
    return determinized.get_observable_label(distances.graph.edges[edge].label);
  }

  /// Returns the live edges that no tester can force the system to take.
  std::vector<EdgeId> find_uncontrollable_edges() const;

  const DeterminizedGraph& determinized;
  const GraphDistances& distances;

 private:
  /// Partitions the edges into the sets among which the system picks: the responses to one call, or a node's events.
  struct ChoiceSets {
    std::vector<std::uint32_t> set_by_edge;
    std::vector<std::uint32_t> set_sizes;     ///< Where quiescence is allowed, it counts as one more event.
    std::vector<std::uint32_t> event_counts;  ///< It is indexed by node.
  };

  void assign_completion_edges();
  ChoiceSets compute_choice_sets() const;
  bool can_force(StateId goal, const ChoiceSets& choice_sets, std::size_t& work) const;

  std::vector<bool> has_events_;
  std::vector<bool> is_event_required_;
  std::vector<EdgeId> completion_edges_;  ///< It is empty if the graph has no choices.
};

}  // namespace cordon::conformance
