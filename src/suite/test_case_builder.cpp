#include "suite/test_case_builder.hpp"

#include "conformance/initial_outputs.hpp"

namespace cordon::suite {
namespace {

using conformance::Move;
using conformance::TestCase;

constexpr std::size_t max_detour_search_size = 64;
/// A test follows its plan in this many unplanned nodes, and some more for each node of the plan. Then it only
/// completes.
constexpr std::size_t base_off_plan_budget = 256;
constexpr std::size_t off_plan_budget_per_node = 8;
/// A test checks the events after its end in at most this many nodes.
constexpr std::size_t max_end_nodes = 32;
/// A test that cannot make a call of its plan looks this far ahead for another.
constexpr std::size_t max_skipped_plan_nodes = 64;

}  // namespace

TestCaseBuilder::TestCaseBuilder(const conformance::TestGame& game, conformance::StepAnalyzer& analyzer)
    : game_(game), analyzer_(analyzer), graph_(game.distances.graph) {
  const Machine::Nondeterminism nondeterminism = graph_.machine->get_nondeterminism();
  has_events_ = nondeterminism.has_events ||
                std::ranges::any_of(graph_.get_state_ids(), [&](StateId node) { return game.has_events(node); });
  is_deterministic_ = !has_events_ && !nondeterminism.has_choices && !game.determinized.has_choices();
}

TestCase TestCaseBuilder::build_test(const TestPlan& plan) {
  plan_ = &plan;
  test_ = {.name = {}, .initial_state = plan.start, .nodes = {}, .steps = {}};
  positions_.clear();
  test_nodes_.clear();
  covered_edges_.clear();
  off_plan_budget_ = base_off_plan_budget + (off_plan_budget_per_node * plan.nodes.size());
  end_budget_ = max_end_nodes;
  // The planned path must have the first test nodes.
  for (std::uint32_t plan_node = 0; plan_node < plan.nodes.size(); plan_node = plan.nodes[plan_node].next_node) {
    const Position position = normalize_position({.node = plan.nodes[plan_node].state, .plan_node = plan_node});
    if (!is_deterministic_) test_nodes_.emplace(position, positions_.size());
    positions_.push_back(position);
  }
  test_.planned_step_count = positions_.size();
  while (test_.nodes.size() < positions_.size()) build_node(positions_[test_.nodes.size()]);
  return std::move(test_);
}

bool TestCaseBuilder::is_on_plan(const Position& position) const {
  return position.phase == Phase::Plan && plan_->nodes[position.plan_node].state == position.node;
}

bool TestCaseBuilder::allows_events(StateId node) {
  if (!has_events_) return false;
  const Decision decision{.wait = Move::Wait::Briefly, .position = {}, .call_position = {}};
  return !get_move_steps(node, decision).expectation.steps.empty();
}

/// Returns the live edge of `node` that has the observation of `edge`, or else one that makes the same move.
EdgeId TestCaseBuilder::find_similar_edge(StateId node, EdgeId edge) const {
  if (game_.distances.edge_sources[edge] == node) return edge;
  const conformance::ObservableLabel label = game_.get_observable_label(edge);
  EdgeId similar_edge = no_edge;
  for (const EdgeId other : graph_.get_out_edge_ids(node)) {
    if (game_.get_observable_label(other).call_id != label.call_id || !game_.distances.is_live(other)) continue;
    if (game_.get_observable_label(other).observation_id == label.observation_id) return other;
    if (similar_edge == no_edge) similar_edge = other;
  }
  return similar_edge;
}

/// Searches breadth first for a short path of calls and required events from `node` to `goal`. Returns its first edge.
EdgeId TestCaseBuilder::find_detour(StateId node, StateId goal) const {
  std::set visited{node};
  std::vector<std::pair<StateId, EdgeId>> queue{{node, no_edge}};
  for (std::size_t index = 0; index < std::min(queue.size(), max_detour_search_size); ++index) {
    const auto [source, first_edge] = queue[index];
    for (const EdgeId edge : graph_.get_out_edge_ids(source)) {
      const StateId target = game_.distances.get_target(edge);
      if (is_event(edge) != game_.is_event_required(source) || !visited.insert(target).second) continue;
      queue.emplace_back(target, index == 0 ? edge : first_edge);
      if (target == goal) return queue.back().second;
    }
  }
  return no_edge;
}

TestCaseBuilder::Position TestCaseBuilder::skip_plan_node(Position position) const {
  position.plan_node = plan_->nodes[position.plan_node].next_node;
  return normalize_position(position);
}

/// Resets the members that make no difference, so that equivalent positions are equal.
TestCaseBuilder::Position TestCaseBuilder::normalize_position(Position position) const {
  if (position.phase == Phase::Plan && position.plan_node == TestPlan::no_node) position.phase = Phase::Completion;
  if (position.phase == Phase::Completion && game_.is_accepting(position.node)) return {position.node, Phase::End};
  if (position.phase == Phase::End && !game_.is_accepting(position.node)) position.phase = Phase::FinalCompletion;
  if (position.phase != Phase::Plan) position.plan_node = TestPlan::no_node;
  position.may_detour = position.phase == Phase::Plan && (position.may_detour || is_on_plan(position));
  if (position.phase != Phase::End && !game_.has_events(position.node)) position.has_waited = false;
  return position;
}

/// Returns nothing if the test must skip the node of its plan.
std::optional<TestCaseBuilder::Decision> TestCaseBuilder::decide_plan_move(const Position& position,
                                                                           bool is_call_required) const {
  const TestPlan::Node& plan_node = plan_->nodes[position.plan_node];
  const bool is_required = game_.is_event_required(position.node);
  Decision decision{.planned_edge = find_similar_edge(position.node, plan_node.planned_edge),
                    .position = position,
                    .call_position = position};
  if (decision.planned_edge == no_edge && position.may_detour) {
    decision.planned_edge = find_detour(position.node, plan_node.state);
    decision.is_detour = decision.planned_edge != no_edge;
  }
  if (decision.planned_edge == no_edge && is_required && !is_call_required) {
    // The event may enable the planned call.
    const auto edges = graph_.get_out_edge_ids(position.node);
    const auto event =
        std::ranges::find_if(edges, [this](EdgeId edge) { return is_event(edge) && game_.distances.is_live(edge); });
    decision.planned_edge = event == edges.end() ? no_edge : *event;
    decision.is_detour = true;
  }
  if (decision.planned_edge == no_edge) return {};
  if (is_event(decision.planned_edge)) {
    if (is_call_required || (position.has_waited && !is_required)) return {};
    decision.wait = Move::Wait::AsRequired;
    return decision;
  }
  decision.call_edge = decision.planned_edge;
  if (!game_.has_events(position.node) || position.has_waited) return decision;
  decision.wait = Move::Wait::IfRacing;
  if (is_on_plan(position)) decision.wait = plan_node.should_wait ? Move::Wait::Briefly : Move::Wait::Preempting;
  return decision;
}

/// With `is_call_required`, it returns the call that the test makes if no event comes, or no edge if there is none.
TestCaseBuilder::Decision TestCaseBuilder::decide_move(Position position, bool is_call_required) const {
  for (std::size_t skip_count = 0; position.phase == Phase::Plan; ++skip_count) {
    if (std::optional<Decision> decision = decide_plan_move(position, is_call_required)) {
      if (!is_event(decision->planned_edge) || game_.is_event_required(position.node)) return *decision;
      const Decision fallback = decide_move(position, true);
      decision->call_edge = fallback.call_edge;
      decision->call_position = fallback.call_position;
      return *decision;
    }
    if (skip_count == max_skipped_plan_nodes) position.phase = Phase::Completion;
    const bool has_waited = position.has_waited;
    position = position.phase == Phase::Plan ? skip_plan_node(position) : normalize_position(position);
    position.has_waited = has_waited;
  }
  Decision decision{.position = position, .call_position = position};
  if (position.phase == Phase::End) {
    decision.wait = position.has_waited ? Move::Wait::Never : Move::Wait::Briefly;
    return decision;
  }
  decision.planned_edge = game_.get_completion_edge(position.node);
  if (is_event(decision.planned_edge)) {
    decision.wait = Move::Wait::AsRequired;
  } else {
    decision.call_edge = decision.planned_edge;
    if (game_.has_events(position.node) && !position.has_waited) decision.wait = Move::Wait::IfRacing;
  }
  return decision;
}

TestCaseBuilder::Position TestCaseBuilder::follow_edge(const Decision& decision, EdgeId edge,
                                                       TestCase::Quiescence quiescence) const {
  const Position& source = is_event(edge) ? decision.position : decision.call_position;
  Position target = source;
  target.node = game_.distances.get_target(edge);
  target.has_waited = is_event(edge) && (source.has_waited || quiescence == TestCase::Quiescence::Allowed);
  if (source.phase != Phase::Plan) return target;
  const TestPlan::Node& plan_node = plan_->nodes[source.plan_node];
  const conformance::ObservableLabel label = game_.get_observable_label(edge);
  const auto is_same_step = [&](EdgeId other) {
    if (!is_on_plan(source)) return game_.get_observable_label(other).observation_id == label.observation_id;
    return game_.get_observable_label(other).call_id == label.call_id &&
           game_.distances.get_target(other) == target.node;
  };
  const auto branch = std::ranges::find_if(plan_node.other_branches, is_same_step, &TestPlan::Branch::edge);
  const bool is_planned = is_same_step(plan_node.planned_edge);
  const bool is_planned_move = game_.get_observable_label(plan_node.planned_edge).call_id == label.call_id;
  if (is_planned || branch != plan_node.other_branches.end()) {
    target.plan_node = is_planned ? plan_node.next_node : branch->node;
    target.has_waited = false;
    return target;
  }
  // After another event, the test still waits for the planned one if that is possible, and still makes the planned
  // call.
  if (is_planned_move && (!label.is_event() || find_similar_edge(target.node, plan_node.planned_edge) == no_edge))
    target.plan_node = plan_node.next_node;
  // A detour that fails is not repeated, since a fixed system would make it fail for ever.
  if (!is_on_plan(source) && (!decision.is_detour || edge != decision.planned_edge)) target.may_detour = false;
  return target;
}

const TestCaseBuilder::MoveSteps& TestCaseBuilder::get_move_steps(StateId node, const Decision& decision) {
  const auto [cached, is_new] =
      move_steps_.try_emplace({node, decision.planned_edge, decision.call_edge, decision.wait});
  MoveSteps& result = cached->second;
  if (!is_new) return result;
  const std::vector<State> states = game_.determinized.get_machine_states(node);
  conformance::NodeView view{.states = to_views(states), .labels = {}};
  Move move{.planned_edge = {}, .call_edge = {}, .wait = decision.wait};
  std::vector<EdgeId> edges;
  const auto add_edge = [&](EdgeId edge) {
    if (edge == decision.planned_edge) move.planned_edge = edges.size();
    if (edge == decision.call_edge) move.call_edge = edges.size();
    edges.push_back(edge);
    view.labels.push_back(graph_.edges[edge].label);
  };
  if (!game_.determinized.has_choices() && decision.call_edge != no_edge) add_edge(decision.call_edge);
  for (const EdgeId edge :
       game_.determinized.has_choices() ? graph_.get_out_edge_ids(node) : make_id_range<EdgeId>(0)) {
    // An event after which no test can end is treated as if the slice omitted it.
    if (is_event(edge) ? game_.distances.is_live(edge) || game_.get_observable_label(edge).label->fired_models == 0
                       : decision.call_edge != no_edge && game_.get_observable_label(edge).call_id ==
                                                              game_.get_observable_label(decision.call_edge).call_id)
      add_edge(edge);
  }
  result.expectation = analyzer_.compute_expected_steps(view, move, true);
  for (const std::uint32_t index : result.expectation.edge_indexes) result.edges.push_back(edges[index]);
  // An event of the slice from which no accepting state can be reached must not end a test as passed.
  for (TestCase::Step& step : result.expectation.steps | std::views::drop(result.edges.size())) {
    const auto has_observation = [&](EdgeId edge) {
      return analyzer_.models.labels[graph_.edges[edge].label].observation_id ==
             analyzer_.models.labels[step.label].observation_id;
    };
    if (step.next_node == TestCase::open_end && std::ranges::any_of(graph_.get_out_edge_ids(node), has_observation))
      step.next_node = TestCase::inconclusive;
  }
  const bool would_pass_after_quiescence = decision.planned_edge != no_edge && decision.call_edge == no_edge &&
                                           result.expectation.quiescence == TestCase::Quiescence::Allowed;
  if (would_pass_after_quiescence && !analyzer_.quiescence.can_end_after_quiescence(view.states))
    result.expectation.quiescence = TestCase::Quiescence::Inconclusive;
  return result;
}

std::uint32_t TestCaseBuilder::intern_position(Position position) {
  if (!game_.distances.to_acceptance.has_path(position.node)) return TestCase::inconclusive;
  position = normalize_position(position);
  if (const auto found = test_nodes_.find(position); found != test_nodes_.end()) return found->second;
  if (position.phase == Phase::Plan && !is_on_plan(position)) {
    if (off_plan_budget_ == 0) return intern_position({position.node, Phase::Completion});
    --off_plan_budget_;
  }
  const Decision decision = decide_move(position, false);
  if (decision.planned_edge == no_edge) {
    // The rest of the plan may have been skipped.
    if (position.phase == Phase::Plan) return intern_position(decision.position);
    if (!allows_events(position.node)) return TestCase::end;
    if (position.has_waited && end_budget_ == 0) return TestCase::open_end;
    if (position.has_waited) --end_budget_;
  }
  positions_.push_back(position);
  return test_nodes_[position] = static_cast<std::uint32_t>(positions_.size() - 1);
}

void TestCaseBuilder::build_node(Position position) {
  const auto test_node = static_cast<std::uint32_t>(test_.nodes.size());
  test_.nodes.push_back({static_cast<std::uint32_t>(test_.steps.size())});
  if (is_deterministic_) {
    const EdgeId edge = plan_->nodes[position.plan_node].planned_edge;
    LabelId label = graph_.edges[edge].label;
    if (conformance::has_out_parameters(*game_.get_observable_label(edge).label->action))
      conformance::add_initial_outputs(analyzer_.models, to_views(game_.determinized.get_machine_states(position.node)),
                                       {&label, 1});
    test_.steps.push_back(
        {label, graph_.edges[edge].target, test_node + 1 == positions_.size() ? TestCase::end : test_node + 1});
    covered_edges_.push_back(edge);
    return;
  }
  const Decision decision = decide_move(position, false);
  const auto& [expectation, edges] = get_move_steps(position.node, decision);
  test_.nodes.back().quiescence = expectation.quiescence;
  for (std::size_t index = 0; index < expectation.steps.size(); ++index) {
    TestCase::Step step = expectation.steps[index];
    if (index < edges.size()) {
      const Position target = follow_edge(decision, edges[index], expectation.quiescence);
      const bool is_final = target.phase == Phase::FinalCompletion && game_.is_accepting(target.node);
      step.state = target.node;
      step.next_node = is_final ? TestCase::open_end : intern_position(target);
      if (is_final && !allows_events(target.node)) step.next_node = TestCase::end;
      covered_edges_.push_back(edges[index]);
    }
    if (step.next_node == TestCase::inconclusive && !step.is_deferred)
      inconclusive_steps_.emplace(position.node, step.label);
    test_.steps.push_back(step);
  }
}

}  // namespace cordon::suite
