// Decides what a tester must accept, and how long it waits. Generated tests, suites and walks all take their steps from
// here. docs/choices.md states the rules.
#pragma once

#include <set>

#include "conformance/event_races.hpp"
#include "conformance/quiescence.hpp"

namespace cordon::conformance {

/// Describes a node of a determinized graph.
struct NodeView {
  std::vector<StateView> states;
  /// These are the labels of the node's edges. A caller may omit the calls other than the one that it makes.
  std::vector<LabelId> labels;
};

/// Says what a tester does at a node. An edge is an index into NodeView::labels.
struct Move {
  enum class Wait : std::uint8_t {
    Never,
    IfRacing,    ///< It waits briefly if an event races with the call.
    Preempting,  ///< It does the same, unless the event is required.
    Briefly,     ///< It waits for the quiescence timeout, even for a required event.
    AsRequired,  ///< It waits for a required event, and omits the call. It waits briefly for any other.
  };

  std::optional<std::uint32_t> planned_edge;  ///< It is unset at the end of a test, where only events are checked.
  std::optional<std::uint32_t> call_edge;     ///< The tester makes this call if no event comes.
  Wait wait = Wait::Never;
};

/// Lists the steps that the system may take during a Move.
struct NodeExpectation {
  /// The planned step is first. Steps that only the models allow are last.
  std::vector<TestCase::Step> steps;
  std::vector<std::uint32_t> edge_indexes;  ///< It holds the edge of each step that the slice has.
  TestCase::Quiescence quiescence = TestCase::Quiescence::NoWait;
};

class StepAnalyzer {
 public:
  explicit StepAnalyzer(UnslicedModels& source_models) : models(source_models), quiescence(source_models) {}

  /// The steps have no states, and those of the slice lead to TestCase::end. The responses that only the models allow
  /// are listed only with `should_list_all_responses`, which also sets Step::ambiguity.
  NodeExpectation compute_expected_steps(const NodeView& node, const Move& move, bool should_list_all_responses);

  /// Returns the responses to `call` that the models allow and `node` lacks.
  std::vector<LabelId> find_other_responses(const NodeView& node, LabelId call);
  /// Returns whether the models can take `label` from one of `states` to a state that the slice omits.
  TestCase::Ambiguity classify_ambiguity(std::span<const StateView> states, LabelId label);
  /// Returns the value for Suite::listed_events, from the nodes that have been analysed.
  std::vector<LabelId> collect_listed_events() const;

  UnslicedModels& models;
  QuiescenceAnalysis quiescence;

 private:
  /// The inputs that configs list for an event in every state, with wildcards for handles.
  struct ListedRows {
    const Action* action;
    std::set<Row> rows;
    bool is_constrained = false;
  };

  EventRace find_race(const NodeView& node, LabelId event, LabelId call);
  void append_other_events(const NodeView& node, const Move& move, std::optional<LabelId> call,
                           std::vector<TestCase::Step>& steps);
  bool can_observers_distinguish(StateView source, const std::set<std::string>& slice_targets,
                                 const std::set<std::string>& model_targets);
  void record_listed_rows(const SuccessorGenerator::OpenEvent& event);
  void initialize_outputs(const NodeView& node, std::vector<TestCase::Step>& steps);

  /// Its keys are a state, an observation id and a call id.
  std::map<std::tuple<State, std::uint32_t, std::uint32_t>, EventRace> races_;
  std::map<std::uint32_t, ListedRows> listed_rows_;  ///< Its keys are action ids.
};

}  // namespace cordon::conformance
