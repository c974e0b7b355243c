#pragma once

#include "bpmn/analysis/diagram_model.hpp"
#include "graph/graph.hpp"

namespace cordon::bpmn {

/// Indexes the explored graph of a diagram by the diagram's elements.
class DiagramReachability {
 public:
  DiagramReachability(const DiagramModel& diagram_model, const Graph& explored_graph);

  /// Returns the labels of a shortest path to `state`, followed by that of `edge` if it is given.
  std::vector<const LabelTable::Entry*> get_trace_to(StateId state, EdgeId edge = no_edge) const;
  /// Returns whether any edge covers `element`.
  bool is_covered(const Element& element) const { return first_covering_edge[element.index] != no_edge; }
  /// Returns why no edge covers `element`, or an empty string if the cause lies upstream of it.
  std::string explain_uncovered(const Element& element) const;

  const DiagramModel& model;
  const Graph& graph;
  /// It is indexed by LabelId, and is null for a label that no edge has.
  std::vector<const LabelTable::Entry*> labels;
  std::vector<Elements> covered_elements;   ///< It is indexed by LabelId.
  std::vector<EdgeId> first_covering_edge;  ///< It is indexed by element.
  std::map<StepProblem, StateId> problems;  ///< This has the first state for each kind of problem at each element.
  std::map<const Element*, StateId> deadlocks;
  std::vector<bool> is_deadlocked_or_blocked;  ///< It is indexed by StateId.

 private:
  void scan_states();
  bool is_unsupported(const Element& element) const;
  std::string explain_uncovered_flow(const Element& element) const;

  mutable std::optional<ShortestPathTree> shortest_paths_;
};

}  // namespace cordon::bpmn
