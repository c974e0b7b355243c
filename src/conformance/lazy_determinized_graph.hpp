#pragma once

#include "conformance/expected_steps.hpp"
#include "graph/lazy_graph.hpp"

namespace cordon::conformance {

/// Determinizes a Machine by subset construction, on demand. A node is the set of states that one observable trace may
/// lead to. It has the calls that all of those states allow, and the events that any of them allows, and it accepts if
/// all of them accept. Where the observers tell the targets of one step apart, each group of targets has an edge of its
/// own. Every node is expanded at its creation.
class LazyDeterminizedGraph final : public LazyGraph {
 public:
  struct Options {
    std::optional<double> tolerance;      ///< See get_tolerance().
    std::size_t memory_limit = SIZE_MAX;  ///< It is in bytes.
    /// If it is set, it is called once for each label, and throws if no test may take that step.
    std::function<void(const LabelTable::Entry&)> validate_label = {};
    bool should_pack_observers = false;  ///< Each node then stores `packed_observers`.
  };

  LazyDeterminizedGraph(std::shared_ptr<Machine> source_machine, Options options);

  const LabelTable::Entry& get_label(const Edge& edge) const { return *models.labels[edge.label].label; }
  std::uint32_t get_observation_id(const Edge& edge) const { return models.labels[edge.label].observation_id; }
  /// Returns each label that a node has had, once. Later calls only append to the result.
  std::span<const LabelTable::Entry* const> get_seen_labels() const { return seen_labels_; }

  /// Returns the index of the first edge with `observation_id`, if `node` has one.
  std::optional<std::uint32_t> find_edge(const Node& node, std::uint32_t observation_id) const;
  /// Returns the index of the edge for a Node::sampled_call of another process, in which `node` had only that edge.
  std::optional<std::uint32_t> find_sampled_edge(const Node& node, std::uint32_t call_index) const;
  static std::optional<std::uint32_t> find_first_event(const Node& node);
  static NodeView make_view(const Node& node);

  Suite::ExpectedState get_expected_state(Bytes packed_states) {
    return models.compute_expected_state(unpack_states(packed_states));
  }
  Suite::ExpectedState get_expected_state(const Node& node) { return get_expected_state(node.packed_states); }

  UnslicedModels models;
  StepAnalyzer analyzer{models};

 private:
  /// The steps in `successors_` that one edge stands for, and their distinct targets in order.
  struct TargetGroup {
    std::vector<LabelId> labels;
    std::vector<StateView> states;
  };

  void refine_node(Node& node) override;
  void append_merged_target(const Node& node, std::uint32_t edge_index, std::string& packed_states) override;
  void register_label(LabelId label);
  void merge_edges(Node& node);
  std::vector<TargetGroup> group_targets(LabelId label);
  std::vector<std::size_t> partition_by_observers(const std::vector<StateView>& states);
  LabelId merge_labels(const std::vector<LabelId>& labels);
  void pack_observers(Node& node);

  Options options_;
  std::vector<std::uint8_t> is_label_seen_;  ///< It is indexed by LabelId.
  std::vector<const LabelTable::Entry*> seen_labels_;
  /// Holds, for each call id, the stamp of the last node that had the call. It finds repeated calls without a set.
  std::vector<std::uint32_t> call_stamps_;
  std::uint32_t node_stamp_ = 0;
  std::string observer_buffer_;
};

}  // namespace cordon::conformance
