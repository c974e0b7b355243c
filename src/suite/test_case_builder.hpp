#pragma once

#include <map>
#include <set>

#include "conformance/test_game.hpp"
#include "suite/test_plan.hpp"

namespace cordon::suite {

/// Turns a plan into a test case, with a branch for every response or event that the system may give. Where the system
/// leaves the plan, the test still makes the plan's remaining calls wherever they are allowed. A `node` is a state of
/// the determinized graph, and a test node is an index into TestCase::nodes.
class TestCaseBuilder {
 public:
  TestCaseBuilder(const conformance::TestGame& game, conformance::StepAnalyzer& analyzer);

  conformance::TestCase build_test(const TestPlan& plan);
  /// Returns the edges for which the last test has a step.
  const std::vector<EdgeId>& get_covered_edges() const { return covered_edges_; }
  /// Returns each node and label at which a test may end as inconclusive.
  const std::set<std::pair<StateId, LabelId>>& get_inconclusive_steps() const { return inconclusive_steps_; }
  bool has_events() const { return has_events_; }

 private:
  enum class Phase : std::uint8_t {
    Plan,
    Completion,       ///< The test heads for an accepting node.
    End,              ///< It checks the events that still come.
    FinalCompletion,  ///< One of those has led to a node that does not accept.
  };

  /// All that a test remembers. Each distinct position becomes one test node.
  struct Position {
    StateId node;
    Phase phase = Phase::Plan;
    std::uint32_t plan_node = TestPlan::no_node;
    bool has_waited = false;  ///< It has waited for an optional event since its last call, so it does not wait again.
    bool may_detour = false;  ///< It may head back to the node that the plan expects.

    auto operator<=>(const Position&) const = default;
  };

  /// What the test does at a position.
  struct Decision {
    EdgeId planned_edge = no_edge;  ///< It is `no_edge` at the end of the test.
    EdgeId call_edge = no_edge;
    conformance::Move::Wait wait = conformance::Move::Wait::Never;
    Position position;       ///< It governs what follows an event.
    Position call_position;  ///< It governs what follows the call.
    bool is_detour = false;
  };

  /// The steps of a move, each with its edge if the slice has it.
  struct MoveSteps {
    conformance::NodeExpectation expectation;
    std::vector<EdgeId> edges;
  };

  bool is_event(EdgeId edge) const { return game_.get_observable_label(edge).is_event(); }
  bool is_on_plan(const Position& position) const;
  bool allows_events(StateId node);
  EdgeId find_similar_edge(StateId node, EdgeId edge) const;
  EdgeId find_detour(StateId node, StateId goal) const;
  Position skip_plan_node(Position position) const;
  Position normalize_position(Position position) const;
  Decision decide_move(Position position, bool is_call_required) const;
  std::optional<Decision> decide_plan_move(const Position& position, bool is_call_required) const;
  Position follow_edge(const Decision& decision, EdgeId edge, conformance::TestCase::Quiescence quiescence) const;
  const MoveSteps& get_move_steps(StateId node, const Decision& decision);
  /// Returns the test node for `position`, or the value that ends the test there.
  std::uint32_t intern_position(Position position);
  void build_node(Position position);

  const conformance::TestGame& game_;
  conformance::StepAnalyzer& analyzer_;
  const Graph& graph_;
  bool has_events_ = false;
  bool is_deterministic_ = false;  ///< The models leave the system no choice at all.
  std::set<std::pair<StateId, LabelId>> inconclusive_steps_;
  /// Its keys are a node, a planned edge, a call and a wait.
  std::map<std::tuple<StateId, EdgeId, EdgeId, conformance::Move::Wait>, MoveSteps> move_steps_;

  // The remaining members describe the current test.
  const TestPlan* plan_ = nullptr;
  conformance::TestCase test_;
  std::vector<Position> positions_;  ///< It is indexed by test node.
  std::map<Position, std::uint32_t> test_nodes_;
  std::size_t off_plan_budget_ = 0;
  std::size_t end_budget_ = 0;
  std::vector<EdgeId> covered_edges_;
};

}  // namespace cordon::suite
