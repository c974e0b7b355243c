#pragma once

#include "conformance/observable_label.hpp"
#include "graph/graph.hpp"

namespace cordon::conformance {

/// Holds the whole LazyDeterminizedGraph of a Graph, as a Graph. A graph that is already deterministic is used as it
/// is.
class DeterminizedGraph {
 public:
  /// Throws an Error if the subsets become too large.
  DeterminizedGraph(std::shared_ptr<const Graph> source_graph, std::optional<double> tolerance);

  /// Returns the graph whose states are the nodes. It may lack their data.
  const Graph& get_graph() const { return subsets_.empty() ? *source_graph_ : subset_graph_; }
  const Graph& get_source_graph() const { return *source_graph_; }
  std::vector<StateId> get_states(StateId node) const { return subsets_.empty() ? std::vector{node} : subsets_[node]; }
  /// Returns the states of `node` as states of `machine`.
  std::vector<State> get_machine_states(StateId node) const;
  ObservableLabel get_observable_label(LabelId label) const { return observable_labels_[label]; }
  std::optional<double> get_tolerance() const { return observable_labels_.get_tolerance(); }
  /// Returns the edges of the source graph that no node has, because an indistinguishable state lacks their call.
  const std::vector<EdgeId>& get_hidden_edges() const { return hidden_edges_; }
  /// Returns whether the graph has an event, or a call with several responses.
  bool has_choices() const { return has_choices_; }

  const std::shared_ptr<Machine> machine;  ///< It is the source graph as a Machine.

 private:
  /// Also sets `has_choices_`.
  bool detect_nondeterminism();
  bool is_confusable_with_sibling(StateId state, const Edge& edge) const;
  void construct_subsets();
  void find_hidden_edges();

  std::shared_ptr<const Graph> source_graph_;
  ObservableLabelCache observable_labels_;
  Graph subset_graph_;
  std::vector<std::vector<StateId>> subsets_;  ///< It is empty if the source graph is deterministic.
  std::vector<EdgeId> hidden_edges_;
  bool has_choices_ = false;
};

}  // namespace cordon::conformance
