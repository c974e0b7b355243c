#include "bpmn/test_cases/test_case_generator.hpp"

#include <fmt/format.h>

#include <boost/dynamic_bitset.hpp>
#include <ranges>

#include "support/interrupt.hpp"
#include "support/text.hpp"

namespace cordon::bpmn {
namespace {

using ElementType = Element::Type;
using GoalSet = boost::dynamic_bitset<>;
using EdgePath = std::vector<EdgeId>;

struct EdgeDecision {
  bool is_preferred;
  bool should_expand;
};

constexpr int max_drain_steps = 200;
constexpr std::size_t max_branches_in_name = 2;

/// Returns a name for the branch that `goal` selects, or an empty string if it had no alternative.
std::string get_branch_name(const Element& goal) {
  if (!goal.is(ElementType::Flow)) return goal.get_label();
  if (goal.source->is(ElementType::Start) &&
      (goal.scope->start_elements.size() > 1 || goal.scope->is(ElementType::EventSubProcess)))
    return goal.source->get_label();
  if (goal.source->outgoing.size() == 1 || goal.source->is(ElementType::Parallel)) return {};
  if (goal.name.empty()) return goal.target->name.empty() ? goal.id : goal.target->name;
  return goal.source->name.empty() ? goal.name : goal.source->name + ' ' + goal.name;
}

class TestCaseGenerator {
 public:
  explicit TestCaseGenerator(const DiagramReachability& reachability)
      : reachability_(reachability), graph_(reachability.graph), incoming_(graph_) {
    plan_.goals = collect_coverage_goals(reachability.model.diagram);
    for (const Element* goal : plan_.goals) goal_indexes_.emplace(goal, goal_indexes_.size());
    uncovered_goals_.resize(plan_.goals.size(), true);
    infeasible_goals_.resize(uncovered_goals_.size());
    for (const LabelId label : make_id_range<LabelId>(reachability.labels.size())) {
      goals_by_label_.push_back(to_goal_set(reachability.covered_elements[label]));
      actions_by_label_.push_back(reachability.labels[label] == nullptr
                                      ? nullptr
                                      : reachability.model.find_input_action(*reachability.labels[label]));
    }
  }

  TestCasePlan generate_plan() {
    for (const bool is_portable : {true, false}) {
      select_allowed_edges(is_portable);
      compute_reachable_goals();
      infeasible_goals_.reset();
      while (add_test_case()) throw_if_interrupted();
    }
    for (std::size_t goal = uncovered_goals_.find_first(); goal != GoalSet::npos;
         goal = uncovered_goals_.find_next(goal)) {
      const Element& element = *plan_.goals[goal];
      std::string reason =
          infeasible_goals_[goal] ? "no instructions were found that take it" : "no run that takes it comes to an end";
      plan_.uncovered_goals.push_back(
          {&element, reachability_.is_covered(element) ? reason : reachability_.explain_uncovered(element)});
    }
    return std::move(plan_);
  }

 private:
  GoalSet to_goal_set(const Elements& elements) const {
    GoalSet goals(uncovered_goals_.size());
    for (const Element* element : elements) {
      if (goal_indexes_.contains(element)) goals.set(goal_indexes_.at(element));
    }
    return goals;
  }

  bool has_input_kind(const Edge& edge, InputAction::Kind kind) const {
    return actions_by_label_[edge.label] != nullptr && actions_by_label_[edge.label]->kind == kind;
  }

  /// Computes `is_allowed_`. A portable case runs on Camunda's own runner: it triggers no event directly, and since a
  /// mock responds at once, it does nothing else while one can.
  void select_allowed_edges(bool is_portable) {
    is_allowed_.assign(graph_.edges.size(), true);
    if (!is_portable) return;
    for (const StateId state : graph_.get_state_ids()) {
      const bool has_mock = std::ranges::any_of(
          graph_.get_out_edges(state), [&](const Edge& edge) { return has_input_kind(edge, InputAction::Kind::Mock); });
      for (const Edge& edge : graph_.get_out_edges(state))
        is_allowed_[graph_.get_edge_id(edge)] = has_mock ? has_input_kind(edge, InputAction::Kind::Mock)
                                                         : !has_input_kind(edge, InputAction::Kind::TriggerEvent);
    }
  }

  /// Computes for each state the goals that lie on its allowed paths to an accepting state.
  void compute_reachable_goals() {
    reachable_goals_.assign(graph_.get_state_count(), {});
    std::deque<StateId> worklist;
    std::vector<bool> is_queued(graph_.get_state_count());
    for (const StateId state : graph_.get_state_ids() | std::views::reverse) {
      if (!graph_.flags[state].is_accepting) continue;
      reachable_goals_[state].resize(uncovered_goals_.size());
      worklist.push_back(state);
    }
    for (GoalSet reachable_goals; !worklist.empty(); worklist.pop_front()) {
      const StateId state = worklist.front();
      is_queued[state] = false;
      for (const auto [source, edge] : incoming_[state]) {
        if (!is_allowed_[edge]) continue;
        reachable_goals = reachable_goals_[state];
        reachable_goals |= goals_by_label_[graph_.edges[edge].label];
        if (!reachable_goals_[source].empty() && reachable_goals.is_subset_of(reachable_goals_[source])) continue;
        reachable_goals_[source].resize(reachable_goals.size());
        reachable_goals_[source] |= reachable_goals;
        if (!is_queued[source]) worklist.push_back(source);
        is_queued[source] = true;
      }
    }
  }

  /// Searches from `from` along the allowed edges, expanding those that `visit_edge` asks for, and returns the path
  /// through the last edge that it prefers. An event that `prefix` triggered directly is not triggered again.
  EdgePath search_breadth_first(StateId from, const EdgePath& prefix,
                                std::function_ref<EdgeDecision(const Edge&)> visit_edge) const {
    std::set<const InputAction*> fired;
    for (const EdgeId edge : prefix) {
      if (has_input_kind(graph_.edges[edge], InputAction::Kind::TriggerEvent))
        fired.insert(actions_by_label_[graph_.edges[edge].label]);
    }
    std::unordered_map<StateId, IncomingEdges::IncomingEdge> parent_edges{{from, {no_state, no_edge}}};
    IncomingEdges::IncomingEdge best_edge{no_state, no_edge};
    for (std::deque queue{from}; !queue.empty(); queue.pop_front()) {
      for (const Edge& edge : graph_.get_out_edges(queue.front())) {
        if (!is_allowed_[graph_.get_edge_id(edge)] || reachable_goals_[edge.target].empty() ||
            fired.contains(actions_by_label_[edge.label]))
          continue;
        const IncomingEdges::IncomingEdge incoming_edge{queue.front(), graph_.get_edge_id(edge)};
        const auto [is_preferred, should_expand] = visit_edge(edge);
        if (is_preferred) best_edge = incoming_edge;
        if (should_expand && parent_edges.try_emplace(edge.target, incoming_edge).second) queue.push_back(edge.target);
      }
    }
    EdgePath path;
    for (; best_edge.edge != no_edge; best_edge = parent_edges.at(best_edge.source)) path.push_back(best_edge.edge);
    std::ranges::reverse(path);
    return path;
  }

  EdgePath find_next_segment(StateId from, const EdgePath& prefix, const GoalSet& target_goals) const {
    std::size_t best_score = 0;
    return search_breadth_first(from, prefix, [&](const Edge& edge) {
      const GoalSet& edge_goals = goals_by_label_[edge.label];
      const GoalSet& later_goals = reachable_goals_[edge.target];
      const std::size_t score =
          edge_goals.intersects(target_goals) ? ((edge_goals | later_goals) & target_goals).count() : 0;
      const bool is_better = score > best_score;
      best_score = std::max(best_score, score);
      return EdgeDecision{.is_preferred = is_better,
                          .should_expand = (later_goals & target_goals).count() > best_score};
    });
  }

  /// Returns a path to an accepting state, or an empty one if no target is reachable. Each segment leads to the nearest
  /// of `target_goals` that leaves the most others reachable.
  EdgePath find_covering_path(GoalSet target_goals) const {
    EdgePath path;
    StateId state = graph_.initial_states.front();
    while (true) {
      const EdgePath segment = find_next_segment(state, path, target_goals);
      if (segment.empty()) break;
      for (const EdgeId edge : segment) target_goals -= goals_by_label_[graph_.edges[edge].label];
      state = graph_.edges[segment.back()].target;
      path.append_range(segment);
    }
    if (path.empty() || graph_.flags[state].is_accepting) return path;
    bool is_found = false;
    path.append_range(search_breadth_first(state, path, [&](const Edge& edge) {
      const bool is_first = !is_found && graph_.flags[edge.target].is_accepting;
      is_found = is_found || is_first;
      return EdgeDecision{.is_preferred = is_first, .should_expand = !is_found};
    }));
    return path;
  }

  /// Replays `path` as instructions. The search ignores that a timer may fire together with another, so tasks may
  /// remain at the end, and they are completed.
  std::optional<RecordedTestCase> record_path(const EdgePath& path) const try {
    const DiagramModel& model = reachability_.model;
    TestCaseRecorder recorder(model.diagram);
    for (const EdgeId edge : path) {
      const LabelId label = graph_.edges[edge].label;
      if (actions_by_label_[label] != nullptr &&
          !recorder.record_action(*actions_by_label_[label],
                                  model.to_variables(*actions_by_label_[label], reachability_.labels[label]->slots)))
        return {};
    }
    for (int count = 0; count < max_drain_steps && !recorder.has_ended(); ++count) {
      const auto next = std::ranges::find_if(model.input_actions, [&](const InputAction& action) {
        return (action.kind == InputAction::Kind::Complete || action.kind == InputAction::Kind::Mock) &&
               recorder.is_enabled(action);
      });
      if (next == model.input_actions.end()) break;
      recorder.record_action(*next, next->input_rows.to_variables(next->input_rows.rows.front()));
    }
    return recorder.has_ended() ? recorder.make_test_case() : std::nullopt;
  } catch (const std::runtime_error&) {
    return {};
  }

  /// Tries to cover more goals, and returns false if none is left to try.
  bool add_test_case() {
    const GoalSet target_goals = uncovered_goals_ - infeasible_goals_;
    const EdgePath path = find_covering_path(target_goals);
    if (path.empty()) return false;
    if (accept_test_case(record_path(path), target_goals)) return true;
    // The instructions for one goal may interfere with those for another, so each is tried alone.
    GoalSet path_goals(uncovered_goals_.size());
    for (const EdgeId edge : path) path_goals |= goals_by_label_[graph_.edges[edge].label];
    for (std::size_t goal = uncovered_goals_.size(); goal-- > 0;) {
      const GoalSet single_goal = GoalSet(uncovered_goals_.size()).set(goal);
      if (path_goals[goal] && target_goals[goal] && uncovered_goals_[goal] &&
          !accept_test_case(record_path(find_covering_path(single_goal)), single_goal))
        infeasible_goals_.set(goal);
    }
    return true;
  }

  bool accept_test_case(std::optional<RecordedTestCase> test_case, const GoalSet& target_goals) {
    if (!test_case) return false;
    Elements covered_elements;
    for (const EngineEvent& event : test_case->events) {
      if (event.is(EngineEvent::Kind::Activated) || event.is(EngineEvent::Kind::FlowTaken))
        covered_elements.push_back(event.element);
    }
    if (!to_goal_set(covered_elements).intersects(target_goals)) return false;
    const std::string name = make_test_name(covered_elements);
    test_case->name = name;
    for (int count = 2; std::ranges::contains(plan_.test_cases, test_case->name, &RecordedTestCase::name); ++count)
      test_case->name = fmt::format("{} {}", name, count);
    uncovered_goals_ -= to_goal_set(covered_elements);
    plan_.test_cases.push_back(*std::move(test_case));
    return true;
  }

  /// Names a case after its last named element, and its last branches that no earlier case took.
  std::string make_test_name(const Elements& covered_elements) const {
    const auto last = std::find_if(covered_elements.rbegin(), covered_elements.rend(), [](const Element* candidate) {
      return candidate->is_in_main_file && !candidate->name.empty() && !candidate->is(ElementType::Flow);
    });
    const Element& end = last == covered_elements.rend() ? *covered_elements.back() : **last;
    std::vector<std::string> branch_names;
    for (const Element* element : covered_elements | std::views::reverse) {
      if (branch_names.size() == max_branches_in_name || !goal_indexes_.contains(element) ||
          !uncovered_goals_[goal_indexes_.at(element)])
        continue;
      const std::string branch_name = get_branch_name(*element);
      if (!branch_name.empty() && branch_name != end.get_label() && !std::ranges::contains(branch_names, branch_name))
        branch_names.insert(branch_names.begin(), branch_name);
    }
    return end.get_label() + (branch_names.empty() ? "" : " (" + join_strings(branch_names, "; ") + ')');
  }

  const DiagramReachability& reachability_;
  const Graph& graph_;
  const IncomingEdges incoming_;
  TestCasePlan plan_;
  std::map<const Element*, std::size_t> goal_indexes_;
  std::vector<GoalSet> goals_by_label_;
  std::vector<const InputAction*> actions_by_label_;
  GoalSet uncovered_goals_;
  GoalSet infeasible_goals_;
  std::vector<bool> is_allowed_;
  std::vector<GoalSet> reachable_goals_;  ///< It is indexed by state, and has size 0 where the process cannot end.
};

}  // namespace

Elements collect_coverage_goals(const Diagram& diagram) {
  Elements goals;
  for (const Element& element : diagram.elements) {
    const bool is_isolated_start = element.scope != nullptr && element.outgoing.empty() &&
                                   std::ranges::contains(element.scope->start_elements, &element);
    if (element.is_in_main_file &&
        (element.is(ElementType::Flow) || element.is(ElementType::Boundary) || is_isolated_start))
      goals.push_back(&element);
  }
  return goals;
}

TestCasePlan generate_test_cases(const DiagramReachability& reachability) {
  return TestCaseGenerator(reachability).generate_plan();
}

}  // namespace cordon::bpmn
