#pragma once

#include <set>

#include "conformance/lazy_determinized_graph.hpp"
#include "conformance/report.hpp"
#include "run/execution_config.hpp"

namespace cordon::run {

/// Counts what the system has covered of a lazy graph, and marks it in the graph's nodes and edges.
///
/// A worker changes only its own copy of the graph. It logs its changes in shared memory, and the parent replays them,
/// so that the next worker starts with the same nodes and marks.
class CoverageTracker {
 public:
  /// `action_ids` are the actions that the machine offers, whether or not it can take them. `log_size` is in bytes.
  /// Changes that do not fit are not passed on.
  CoverageTracker(conformance::LazyDeterminizedGraph& graph, std::vector<std::uint32_t> action_ids,
                  std::size_t log_size);

  /// Records that the system has taken an uncovered edge. Returns whether the coverage has changed.
  bool mark_covered(LazyGraph::Node& node, std::uint32_t edge_index);
  /// Records the steps of a suite's `results` that have been shown to work.
  void mark_results(std::span<const conformance::TestResult> results);
  /// Records that an edge was planned, and the system did not take it.
  void record_miss(LazyGraph::Node& node, std::uint32_t edge_index);

  /// The totals count what the graph holds so far. Transient nodes add only their actions and requirements.
  conformance::Coverage compute_coverage();
  /// Names the actions, observers and `sometimes` conditions that have not been exercised.
  void list_omissions(const ExecutionConfig& config, conformance::Report::Omissions& omissions) const;
  /// Returns the ids of the calls that some node has had.
  std::set<std::uint32_t> get_seen_calls(const ExecutionConfig& config) const;

  /// Starts to log changes. Only a worker calls this.
  void start_logging();
  /// Applies the changes that a worker has logged, and clears the log.
  void replay_log();

 private:
  struct GraphUpdate {
    enum class Kind : std::uint8_t { Link, Cover, Miss };

    StateId node_id;
    std::uint32_t edge_index : 30;
    Kind kind : 2;
  };
  /// These sets also hold what only transient nodes have had. An action or a goal is named by its number.
  enum ItemSet : std::uint8_t {
    SeenActions,
    SeenRequirements,
    CoveredActions,
    CoveredRequirements,
    ReachedGoals,
    ItemSetCount
  };

  void add_item(ItemSet set, const std::string& name);
  void add_label(ItemSet actions, ItemSet requirements, const Label& label);
  void add_goals(const LazyGraph::Node& node);
  bool has_item(ItemSet set, std::size_t number) const { return items_[set].contains(std::to_string(number)); }
  void log_update(const LazyGraph::Node& node, std::uint32_t edge_index, GraphUpdate::Kind kind);

  conformance::LazyDeterminizedGraph& graph_;
  std::vector<std::uint32_t> action_ids_;
  std::vector<std::string> goals_;
  SharedList<GraphUpdate> update_log_;
  SharedList<char> item_log_;  ///< Each record is an ItemSet and a packed string.
  bool is_logging_ = false;
  std::uint64_t covered_edge_count_ = 0;
  std::uint64_t covered_node_count_ = 0;
  std::vector<std::uint8_t> is_label_covered_;  ///< It is indexed by LabelId.
  std::array<std::set<std::string>, ItemSetCount> items_;
  std::size_t seen_label_count_ = 0;  ///< `items_` includes this many of the graph's labels.
};

}  // namespace cordon::run
