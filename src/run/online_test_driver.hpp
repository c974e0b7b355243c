#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include "conformance/lazy_determinized_graph.hpp"
#include "run/test_executor.hpp"
#include "run/walk.hpp"

namespace cordon::run {

/// Steps a lazy graph and the system under test together, inside a worker. Its functions throw as those of a TestOracle
/// do.
class OnlineTestDriver {
 public:
  struct StepResult {
    conformance::StepOutcome::Kind kind;
    std::uint32_t edge_index = 0;  ///< If a step was taken, this is its edge.
  };

  /// Is told when the system misses a planned edge, and when it takes an uncovered one. A mock never covers an edge.
  class Listener {
   public:
    virtual ~Listener() = default;
    virtual void on_edge_missed(LazyGraph::Node& source, std::uint32_t planned_edge) = 0;
    virtual void on_edge_covered(LazyGraph::Node& source, std::uint32_t executed_edge) = 0;
  };

  /// Holds what the walks of one run have learnt on their way to acceptance.
  struct CompletionState {
    /// It is halved whenever a search finds no path, so that a machine that never accepts costs little.
    std::size_t search_budget = default_acceptance_search_budget;
    bool has_missed_event = false;  ///< A walk could not end, since an event did not come.
  };

  /// `listener` may be null.
  OnlineTestDriver(conformance::LazyDeterminizedGraph& graph, TestExecutor& executor, Listener* listener = nullptr)
      : graph_(graph), executor_(executor), listener_(listener) {}

  /// Returns how many steps a walk may take in all, if it plans `planned_step_count`.
  static std::size_t get_max_trace_length(const ExecutionConfig& config, std::size_t planned_step_count);

  void begin_walk(std::uint32_t initial_index, const std::string& name);
  /// Tries to take an edge of the current node. The system may take another one.
  StepResult execute_edge(std::uint32_t planned_edge);
  /// Makes each call of `path` that is allowed, and waits for each of its events, whatever else the system does.
  void execute_path(std::uint32_t initial_index, const LazyGraph::Path& path);
  /// Takes events for as long as they come and the machine does not accept.
  void wait_for_required_events();
  /// Takes steps until the machine accepts, unless the search for a path exhausts its budget. It avoids the actions
  /// whose weight is 0. If there is no path, or the system prevents every one, it throws an InconclusiveTest.
  /// `walk_length` is the number of steps that the walk could plan.
  void head_for_acceptance(std::uint64_t walk_length, std::span<const double> weights, CompletionState& completion);
  /// Checks the events that still come, and the observers.
  void finish_walk();

  LazyGraph::Node& get_node() const { return *node_; }

 private:
  const conformance::AdapterInterface& get_interface() const { return executor_.config.adapter_interface; }
  StepResult execute_deterministic_call(std::uint32_t planned_edge);
  StepResult execute_nondeterministic_step(std::uint32_t planned_edge);
  StepResult execute_expected_steps(conformance::ExpectedSteps expected_steps,
                                    std::span<const std::uint32_t> edge_indexes);
  LabelId initialize_outputs(std::uint32_t edge_index);
  std::optional<std::uint32_t> find_queued_event();
  std::optional<std::uint32_t> find_closest_edge(conformance::ObservableLabel planned_label) const;
  bool has_ambiguous_step();

  conformance::LazyDeterminizedGraph& graph_;
  TestExecutor& executor_;
  Listener* listener_;
  LazyGraph::Node* node_ = nullptr;
  std::vector<std::pair<const LazyGraph::Node*, LabelId>> taken_steps_;
  bool has_waited_ = false;  ///< An event has preempted a call, and no call has been made since.
  /// It maps a cached node and the index of an edge to the label with initial values for the outputs.
  boost::unordered_flat_map<std::pair<StateId, std::uint32_t>, LabelId> initialized_labels_;
};

}  // namespace cordon::run
