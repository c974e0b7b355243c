#pragma once

#include <array>

#include "conformance/lazy_determinized_graph.hpp"
#include "process/shared_memory.hpp"
#include "support/random.hpp"

namespace cordon::run {

/// Chooses the steps of walks, guided by coverage. In order of priority, it takes or steers towards:
///
/// 1. an untaken *step class*: an action and its requirements, at a size of the state, with an effect on that size.
///    This reaches faults that lie deep in an infinite machine;
/// 2. an uncovered transition;
/// 3. any transition, at random.
///
/// What it learns is in shared memory, so it outlasts the worker that has learnt it.
class WalkStrategy {
 public:
  /// `weights` is indexed by action id. An action of weight 0 is never chosen.
  WalkStrategy(conformance::LazyDeterminizedGraph& graph, std::vector<double> weights);

  /// Seeds the random choices for one walk, and returns the index of its initial node.
  std::uint32_t begin_walk(std::uint64_t seed, std::uint64_t walk_index);
  /// Returns the index of an edge of `node`, or nothing if the walk should end.
  std::optional<std::uint32_t> choose_edge(LazyGraph::Node& node, std::uint64_t remaining_steps);
  /// Selects one of `calls` by the weights alone; see LazyGraph::sampler.
  std::uint32_t sample_call(std::span<const SuccessorGenerator::CallGroup> calls);
  /// Returns whether no walk can reach an uncovered transition.
  bool is_exhausted() const { return has_failed_from_all_starts(NewTransition); }

 private:
  using Node = LazyGraph::Node;
  using Edge = LazyGraph::Edge;

  enum Priority : std::uint8_t { NewStepClass, NewTransition, AnyEdge };
  enum class ClassStatus : std::uint8_t { Unseen, Pending, Taken };
  enum class RouteResult : std::uint8_t {
    Found,
    Restart,  ///< No candidate can be reached from here, but one may be from an initial node.
    None,
  };
  /// Limits the searches for the candidates of one priority.
  struct SearchState {
    std::int64_t budget = 0;        ///< Searches may visit this many more edges.
    std::int64_t min_budget = 0;    ///< No search starts until the budget exceeds this.
    std::size_t failure_count = 0;  ///< This many consecutive searches from an initial node have found nothing.
  };
  /// Each state size up to this many bytes above the initial state's is a class. Larger sizes are grouped by logarithm.
  static constexpr std::size_t exact_size_limit = 128;
  static constexpr std::size_t size_class_count = exact_size_limit + 24;
  /// A step shrinks the state, keeps its size, grows it, or is a loop.
  static constexpr std::size_t effect_count = 4;
  /// A *label class* is the part of a step class that the label determines: a hash of its action and its requirements.
  static constexpr std::size_t label_class_count = 1021;

  struct Progress {
    /// It is indexed by label class, size class and effect.
    std::array<ClassStatus, label_class_count * size_class_count * effect_count> class_statuses{};
    std::uint64_t pending_class_count = 0;
    std::array<SearchState, 2> searches;  ///< It is indexed by the first two priorities.
    std::int64_t detour_budget = 0;       ///< Routes to new step classes may take this many more steps.
  };

  struct RouteStep {
    const Node* source;
    std::uint32_t edge_index;
  };

  bool has_failed_from_all_starts(Priority priority) const {
    return progress_->searches[priority].failure_count >= graph_.initial_nodes.size();
  }
  static std::size_t get_size_class(std::size_t extra_size);
  void resample_swarm_weights();
  bool is_candidate(Priority priority, const Node& node, const Edge& edge);
  ClassStatus& get_class_status(const Node& node, const Edge& edge);
  std::uint32_t intern_label_class(const Edge& edge);
  std::optional<std::uint32_t> pick_weighted_edge(Priority priority, Node& node);
  std::uint32_t pick_uniform_edge(const Node& node, std::span<const std::uint32_t> edge_indexes);
  RouteResult find_route(Priority priority, Node& node, std::uint64_t remaining_steps);
  void set_route(const Node& start, const LazyGraph::Path& path);
  std::uint32_t commit_choice(Node& node, std::uint32_t edge_index);

  conformance::LazyDeterminizedGraph& graph_;
  const std::vector<double> configured_weights_;
  std::vector<double> swarm_weights_;
  std::uint32_t steps_until_resample_ = 0;
  FastRandomGenerator random_{0};
  std::vector<std::uint32_t> candidates_;

  SharedValue<Progress> progress_;
  std::vector<std::optional<std::uint32_t>> class_by_label_;

  std::size_t initial_state_size_;

  std::vector<RouteStep> route_;  ///< It leads to a candidate. The next step is last.

  bool is_at_start_ = true;
};

}  // namespace cordon::run
