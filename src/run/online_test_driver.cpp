#include "run/online_test_driver.hpp"

#include "conformance/initial_outputs.hpp"

namespace cordon::run {
namespace {

using conformance::InconclusiveTest;
using conformance::LazyDeterminizedGraph;
using conformance::Move;
using conformance::StepOutcome;
using conformance::TestCase;

constexpr std::uint64_t max_unplanned_steps = 10'000'000;
/// A walk that heads for acceptance gives up an edge that the system has missed this often.
constexpr int max_completion_misses = 3;
constexpr std::size_t min_acceptance_search_budget = 200;

std::uint64_t get_loop_bound(const ExecutionConfig& config) {
  return std::min(config.adapter_interface.adapter_config.loop_bound, max_unplanned_steps);
}

void require_no_error(const LazyGraph::Node& node) {
  if (node.error != nullptr)
    throw conformance::ConformanceFailure("the model itself is in an error state: " + *node.error);
}

}  // namespace

std::size_t OnlineTestDriver::get_max_trace_length(const ExecutionConfig& config, std::size_t planned_step_count) {
  // LoopBound limits the unplanned steps during the path, on the way to acceptance, and at the end.
  return (2 * planned_step_count) + (3 * get_loop_bound(config)) + 1;
}

bool OnlineTestDriver::has_ambiguous_step() {
  return graph_.machine->get_nondeterminism().has_choices &&
         std::ranges::any_of(taken_steps_, [this](const auto& step) {
           return graph_.analyzer.classify_ambiguity(LazyGraph::unpack_states(step.first->packed_states),
                                                     step.second) != TestCase::Ambiguity::None;
         });
}

void OnlineTestDriver::begin_walk(std::uint32_t initial_index, const std::string& name) {
  node_ = graph_.initial_nodes[initial_index];
  taken_steps_.clear();
  has_waited_ = false;
  executor_.shared_state->job_index = initial_index;
  const auto get_initial_states = [start = node_] {
    return std::vector{copy_state(LazyGraph::unpack_states(start->packed_states).front())};
  };
  const auto is_refuted = [=, this](const conformance::History& history, conformance::Mismatch mismatch) {
    return conformance::is_refuted(graph_.models, get_interface(), get_initial_states(), history, mismatch);
  };
  const auto find_dependence = [=, this](const conformance::History& history) {
    return conformance::find_free_input_dependence(graph_.models, get_interface(), get_initial_states(), history);
  };
  executor_.begin_test(name, {[this] { return has_ambiguous_step(); }, is_refuted, find_dependence});
  require_no_error(*node_);
  executor_.get_oracle().check_state({}, 0, node_->packed_observers, [this](std::uint32_t /*step_index*/) {
    return graph_.get_expected_state(*node_);
  });
}

OnlineTestDriver::StepResult OnlineTestDriver::execute_edge(std::uint32_t planned_edge) {
  LazyGraph::Node& source = *node_;
  const bool is_deterministic = !source.has_merged_edges && !get_interface().has_events;
  StepResult result;
  try {
    result = is_deterministic ? execute_deterministic_call(planned_edge) : execute_nondeterministic_step(planned_edge);
  } catch (const InconclusiveTest&) {
    // Otherwise every later walk would be steered to this edge again.
    if (listener_ != nullptr) listener_->on_edge_missed(source, planned_edge);
    throw;
  }

  if (listener_ == nullptr) return result;
  const bool is_executed = result.kind == StepOutcome::Kind::Taken && executor_.get_last_step().is_mocked == 0;
  if (!is_executed || result.edge_index != planned_edge) listener_->on_edge_missed(source, planned_edge);
  if (is_executed && !source.edges[result.edge_index].is_covered) listener_->on_edge_covered(source, result.edge_index);
  return result;
}

LabelId OnlineTestDriver::initialize_outputs(std::uint32_t edge_index) {
  if (const auto found = initialized_labels_.find({node_->id, edge_index}); found != initialized_labels_.end())
    return found->second;
  LabelId label = node_->edges[edge_index].label;
  conformance::add_initial_outputs(graph_.models, LazyGraph::unpack_states(node_->packed_states), {&label, 1});
  if (node_->is_cached()) initialized_labels_[{node_->id, edge_index}] = label;
  return label;
}

/// This is the fast path of a walk: it allocates nothing.
OnlineTestDriver::StepResult OnlineTestDriver::execute_deterministic_call(std::uint32_t planned_edge) {
  const LazyGraph::Edge& edge = node_->edges[planned_edge];
  const bool has_outputs = conformance::has_out_parameters(get_interface().methods[edge.action_id]);
  const TestCase::Step step{has_outputs ? initialize_outputs(planned_edge) : edge.label, no_state, TestCase::end};
  return execute_expected_steps({{&step, 1}}, {&planned_edge, 1});
}

/// Returns the edge of the event that is already queued, if the slice has it.
std::optional<std::uint32_t> OnlineTestDriver::find_queued_event() {
  std::vector<TestCase::Step> steps;
  std::vector<std::uint32_t> edge_indexes;
  for (std::uint32_t index = 0; index < node_->edges.size(); ++index) {
    if (!node_->edges[index].is_event()) continue;
    steps.push_back({node_->edges[index].label, no_state, TestCase::end});
    edge_indexes.push_back(index);
  }
  if (steps.empty()) return {};
  return executor_.get_oracle().peek_event(steps, TestCase::Quiescence::NoWait).transform([&](std::uint32_t index) {
    return edge_indexes[index];
  });
}

OnlineTestDriver::StepResult OnlineTestDriver::execute_nondeterministic_step(std::uint32_t planned_edge) {
  const conformance::NodeView view = LazyDeterminizedGraph::make_view(*node_);
  const auto execute_move = [&](const Move& move) {
    const conformance::NodeExpectation expectation = graph_.analyzer.compute_expected_steps(view, move, false);
    return execute_expected_steps({expectation.steps, expectation.quiescence}, expectation.edge_indexes);
  };
  const bool is_call_planned = !node_->edges[planned_edge].is_event();
  // An event that has already come needs no analysis of races or of quiescence.
  if (const std::optional<std::uint32_t> event_edge = find_queued_event()) {
    has_waited_ = has_waited_ || is_call_planned;
    return execute_move({event_edge, {}, Move::Wait::Never});
  }
  if (is_call_planned) {
    const LazyGraph::Node& source = *node_;
    const Move::Wait wait = source.edges[planned_edge].is_covered ? Move::Wait::IfRacing : Move::Wait::Preempting;
    const StepResult result = execute_move({planned_edge, planned_edge, has_waited_ ? Move::Wait::Never : wait});
    has_waited_ = source.edges[result.edge_index].is_event();
    return result;
  }
  // Deciding whether an event is required takes a search, so that is left until a brief wait has brought none.
  const StepResult result = execute_move({planned_edge, {}, Move::Wait::Briefly});
  if (result.kind == StepOutcome::Kind::Taken ||
      graph_.analyzer.quiescence.classify_quiescence(view.states) == TestCase::Quiescence::Allowed)
    return result;
  return execute_move({planned_edge, {}, Move::Wait::AsRequired});
}

/// `edge_indexes` holds the edge of each step that can be taken.
OnlineTestDriver::StepResult OnlineTestDriver::execute_expected_steps(conformance::ExpectedSteps expected_steps,
                                                                      std::span<const std::uint32_t> edge_indexes) {
  LazyGraph::Node& source = *node_;
  const auto find_other_responses = [&](LabelId call) {
    const LabelId plain_call =
        source
            .edges[edge_indexes[std::ranges::find(expected_steps.steps, call, &TestCase::Step::label) -
                                expected_steps.steps.begin()]]
            .label;
    return graph_.analyzer.find_other_responses(LazyDeterminizedGraph::make_view(source), plain_call);
  };
  expected_steps.find_other_responses.emplace(find_other_responses);
  const StepOutcome outcome = executor_.execute_step(expected_steps, [&](std::uint32_t step_index) {
    if (source.sampled_call) return TraceStep{.index = *source.sampled_call, .is_call_index = 1};
    return TraceStep{.index = edge_indexes[step_index]};
  });
  if (!outcome.is_taken()) return {outcome.kind};

  taken_steps_.emplace_back(&source, source.edges[edge_indexes[outcome.step_index]].label);
  node_ = &graph_.follow_edge(source, edge_indexes[outcome.step_index]);
  require_no_error(*node_);
  const auto get_state = [&](std::uint32_t step_index) {
    return graph_.get_expected_state(
        step_index == outcome.step_index ? *node_ : graph_.follow_edge(source, edge_indexes[step_index]));
  };
  const std::uint32_t step_index =
      executor_.get_oracle().check_state(expected_steps.steps, outcome.step_index, node_->packed_observers, get_state);
  if (step_index != outcome.step_index) {
    executor_.get_last_step().index = edge_indexes[step_index];
    node_ = &graph_.follow_edge(source, edge_indexes[step_index]);
  }
  return {outcome.kind, edge_indexes[step_index]};
}

/// Returns the edge with the observation of `planned_label`, or else another response to its call, or another event.
std::optional<std::uint32_t> OnlineTestDriver::find_closest_edge(conformance::ObservableLabel planned_label) const {
  if (const auto edge_index = graph_.find_edge(*node_, planned_label.observation_id)) return edge_index;
  const auto found = std::ranges::find(node_->edges, planned_label.call_id, &LazyGraph::Edge::call_id);
  if (found == node_->edges.end()) return {};
  return found - node_->edges.begin();
}

void OnlineTestDriver::execute_path(std::uint32_t initial_index, const LazyGraph::Path& path) {
  LazyGraph::Node* planned_node = graph_.initial_nodes[initial_index];
  std::uint64_t remaining_event_count = get_loop_bound(executor_.config);
  for (const std::uint32_t planned_edge : path) {
    const conformance::ObservableLabel planned_label = graph_.models.labels[planned_node->edges[planned_edge].label];
    planned_node = &graph_.follow_edge(*planned_node, planned_edge);
    while (const std::optional<std::uint32_t> edge_index = find_closest_edge(planned_label)) {
      const LazyGraph::Node& source = *node_;
      const StepResult result = execute_edge(*edge_index);
      // If an event came before the planned call, the call is tried again.
      if (result.kind != StepOutcome::Kind::Taken || planned_label.is_event() ||
          !source.edges[result.edge_index].is_event())
        break;
      if (remaining_event_count-- == 0) throw InconclusiveTest("the system sends events for longer than LoopBound");
    }
  }
}

void OnlineTestDriver::wait_for_required_events() {
  for (std::uint64_t event_count = 0; !node_->is_accepting && event_count < get_loop_bound(executor_.config);
       ++event_count) {
    const std::optional<std::uint32_t> event_edge = LazyDeterminizedGraph::find_first_event(*node_);
    if (!event_edge || execute_edge(*event_edge).kind != StepOutcome::Kind::Taken) return;
  }
}

void OnlineTestDriver::head_for_acceptance(std::uint64_t walk_length, std::span<const double> weights,
                                           CompletionState& completion) {
  if (node_->is_accepting) return;
  // A sampled node has only one of its edges.
  if (node_->sampled_call) node_ = &graph_.intern_node(node_->packed_states);
  std::map<std::pair<Bytes, std::uint32_t>, int> miss_counts;
  const auto can_take_edge = [&](const LazyGraph::Node& source, std::uint32_t edge_index) {
    const auto misses = miss_counts.find({source.packed_states, edge_index});
    const LazyGraph::Edge& edge = source.edges[edge_index];
    return (edge.is_event() || weights[edge.action_id] != 0) &&
           (misses == miss_counts.end() || misses->second < max_completion_misses);
  };
  std::uint64_t remaining_steps = walk_length + get_loop_bound(executor_.config);
  bool is_quiescent = false;
  std::expected<LazyGraph::Path, SearchFailure> path;
  while ((path = find_path_to_acceptance(graph_, *node_, can_take_edge, completion.search_budget))) {
    completion.search_budget = default_acceptance_search_budget;
    if (path->empty()) return;
    for (const std::uint32_t edge_index : *path) {
      if (remaining_steps-- == 0) throw InconclusiveTest("the walk reaches no accepting state within LoopBound");
      const LazyGraph::Node& source = *node_;
      const StepResult result = execute_edge(edge_index);
      is_quiescent = result.kind == StepOutcome::Kind::NoEvent;
      if (!is_quiescent && result.edge_index == edge_index) continue;
      // An event that changes nothing only delays a call or a required event.
      const bool is_delayed =
          !is_quiescent && source.edges[result.edge_index].is_event() && node_->packed_states == source.packed_states &&
          (!source.edges[edge_index].is_event() ||
           graph_.analyzer.quiescence.classify_quiescence(LazyGraph::unpack_states(source.packed_states)) !=
               TestCase::Quiescence::Allowed);
      if (!is_delayed) ++miss_counts[{source.packed_states, edge_index}];
      break;
    }
  }
  const bool is_unknown = miss_counts.empty() && path.error() == SearchFailure::BudgetExhausted;
  if (is_unknown) completion.search_budget = std::max(completion.search_budget / 2, min_acceptance_search_budget);
  wait_for_required_events();
  if (is_unknown || node_->is_accepting) return;
  finish_walk();
  completion.has_missed_event = completion.has_missed_event || is_quiescent;
  throw InconclusiveTest(is_quiescent ? "no event came, and the walk found no other path to an accepting state"
                                      : "the walk cannot reach an accepting state from here");
}

void OnlineTestDriver::finish_walk() {
  conformance::TestOracle& oracle = executor_.get_oracle();
  const std::uint64_t max_event_count = get_interface().has_events ? get_loop_bound(executor_.config) : 0;
  for (std::uint64_t event_count = 0; event_count < max_event_count; ++event_count) {
    const Move move{{}, {}, event_count == 0 ? Move::Wait::Briefly : Move::Wait::Never};
    const conformance::NodeExpectation expectation =
        graph_.analyzer.compute_expected_steps(LazyDeterminizedGraph::make_view(*node_), move, false);
    oracle.confirm_observers(expectation.quiescence);
    const std::optional<std::uint32_t> step_index = oracle.peek_event(expectation.steps, expectation.quiescence);
    oracle.require_allowed_event(expectation.steps);
    if (!step_index || *step_index >= expectation.edge_indexes.size()) break;
    execute_edge(expectation.edge_indexes[*step_index]);
  }
  executor_.finish_steps(node_->is_accepting);
}

}  // namespace cordon::run
