#pragma once

#include "graph/lazy_graph.hpp"
#include "view/graph_json.hpp"

namespace cordon::view {

/// Tracks which states and transitions of a LazyGraph the page shows, and reports the changes as JSON. Its functions
/// throw an Error if the model fails.
class ViewerGraph {
 public:
  explicit ViewerGraph(std::shared_ptr<Machine> machine);

  /// Reveals all transitions of `state`, and their targets. Throws an Error if there is no such state.
  void expand_state(StateId state);
  /// Expands states breadth first, until about `target_count` are visible.
  void expand_breadth_first(std::size_t target_count);
  /// Reveals the paths of `tests`, which is a result of extract_tests().
  void expand_test_paths(const Json& tests);
  /// Reveals a path that takes each of `steps` in turn, with the fewest other steps before each, and returns its
  /// labels. A step is a call or a whole label. Throws an Error if one cannot be reached.
  std::vector<std::string> plan_steps(const std::vector<std::string>& steps);
  /// Extends the last plan by a shortest path to an accepting state, and returns the added labels. Throws an Error if
  /// it finds none.
  std::vector<std::string> plan_to_acceptance();

  /// Returns the states and transitions that are new or have changed since the last call.
  Json take_delta();
  /// Returns the first delta, with the other data that a page needs at its start.
  Json get_snapshot(const std::string& name);

 private:
  using Node = LazyGraph::Node;

  struct Visibility {
    bool is_visible = false;
    bool has_hidden_edges = true;
    std::set<std::uint32_t> visible_edges = {};
  };

  Visibility& get_visibility(const Node& node);
  const LabelTable::Entry& get_label(const LazyGraph::Edge& edge) const;
  std::span<const LazyGraph::Edge> get_linked_edges(Node& node);
  void reveal_state(const Node& node);
  void reveal_edge(Node& node, std::uint32_t edge_index);
  std::optional<std::vector<std::string>> extend_plan_until(std::function_ref<bool(const LazyGraph::Edge&)> is_goal);

  LazyGraph graph_;                      ///< It has no memory limit, so every node has an id.
  std::deque<Visibility> visibilities_;  ///< It is indexed by state id.
  std::vector<Node*> plan_end_nodes_;    ///< The last plan ends in one of these.
  std::size_t visible_count_ = 0;
  std::set<StateId> changed_states_;
  Json new_transitions_ = Json::array();
};

}  // namespace cordon::view
