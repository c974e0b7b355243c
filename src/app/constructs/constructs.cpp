#include "app/constructs/constructs.hpp"

#include <fmt/format.h>

#include "app/constructs/graph_pruning.hpp"
#include "app/constructs/step_counting.hpp"
#include "conformance/determinized_graph.hpp"
#include "dsl/evaluate.hpp"
#include "graph/graph_builder.hpp"

namespace cordon::app {

using conformance::TestCase;
using dsl::Behaviour;
using dsl::Construct;
using slice::TermRef;
using suite::Goal;

namespace {

using Kind = Construct::Kind;

constexpr std::uint64_t max_minimum_path_length = 1'000'000;

bool needs_completion(const Graph& graph, StateId state) {
  const StateFlags flags = graph.flags[state];
  return graph.get_out_edges(state).empty() && !flags.is_error && (flags.is_truncated || !flags.is_accepting);
}

}  // namespace

suite::SuiteOptions make_suite_options(const dsl::Settings& switches, const Construct* test_cases) {
  dsl::Settings settings = switches;
  if (test_cases != nullptr) settings.override_with(test_cases->options);
  const std::map<std::string, Goal> goals{{"Transitions", Goal::Transitions},
                                          {"States", Goal::States},
                                          {"Actions", Goal::Actions},
                                          {"Requirements", Goal::Requirements},
                                          {"Pairs", Goal::Pairs}};
  suite::SuiteOptions options{
      settings.get_text("Strategy") == "LongTests" ? suite::Strategy::Long : suite::Strategy::Short,
      goals.at(settings.get_text("TestGoal", "Transitions"))};
  if (settings.find("MaxTestLength") != nullptr) options.max_length = settings.get_count("MaxTestLength");
  if (settings.get_text("FlowSolver") == "NetworkSimplex") options.solver = suite::FlowSolver::NetworkSimplex;
  if (settings.get_text("FlowSolver") == "CostScaling") options.solver = suite::FlowSolver::CostScaling;
  if (settings.find("Tolerance") != nullptr) options.tolerance = settings.get_number("Tolerance", 0);
  options.should_stop_at_accepting = settings.get_bool("StopAtAccepting", false);
  if (const std::uint64_t length = settings.get_count("MinimumPathLength"); length != dsl::Settings::unlimited) {
    if (length > max_minimum_path_length) {
      throw Error(settings.find("MinimumPathLength")->span,
                  fmt::format("MinimumPathLength may be at most {}", max_minimum_path_length));
    }
    options.min_length = length;
  }
  options.counts_returns = counts_returns(settings);
  return options;
}

TermRef ConstructEvaluator::lower_operand(const Behaviour& behaviour) {
  return slicer_.lower_behaviour(behaviour.construct ? *behaviour.operands.front() : behaviour);
}

Graph ConstructEvaluator::explore_operand(std::shared_ptr<Machine> machine, std::uint64_t depth_limit,
                                          bool should_stop_at_acceptance) {
  explore::SearchOptions options = search_options_;
  options.should_keep_edges = true;
  options.should_stop_at_accepting = should_stop_at_acceptance;
  std::set<State> expanded_states;
  if (depth_limit != explore::unbounded && counts_returns(slicer_.switches)) {
    expanded_states = find_states_within_depth(*machine, depth_limit, options.bounds.max_states);
    options.should_expand = [&](StateView state) { return expanded_states.contains(copy_state(state)); };
  } else {
    options.depth_limit = depth_limit;
  }
  explore::Exploration exploration = explore::explore_machine(std::move(machine), options);
  if (exploration.stop_reason) throw IncompleteConstructError(std::move(exploration));
  Graph& graph = exploration.graph;
  if (options.should_expand || depth_limit < exploration.level_starts.size()) {
    const auto generator = graph.machine->make_successor_generator();
    const StateId first_state = options.should_expand ? StateId{} : exploration.level_starts[depth_limit];
    for (StateId state = first_state; state < graph.get_state_count(); ++state) {
      if (expanded_states.contains(graph.states[state])) continue;
      Successors successors;
      generator->expand_state(graph.states[state].to_view(), successors);
      graph.flags[state].is_truncated = graph.flags[state].is_truncated || !successors.steps.empty();
    }
  }
  return std::move(graph);
}

/// The graph of a directly nested construct is used as it is, since exploring it again would merge the tests of a
/// suite.
Graph ConstructEvaluator::build_inner_graph(const Behaviour& construct, TermRef operand, Bytes data) {
  const Behaviour& inner = *construct.operands.front();
  if (inner.construct && operand == slicer_.lower_behaviour(inner))
    return build_graph(inner, lower_operand(inner), data);
  return explore_operand(slicer_.make_machine(operand, {std::string(data)}));
}

Graph ConstructEvaluator::build_graph(const Behaviour& behaviour, TermRef operand, Bytes data) {
  if (!behaviour.construct) return explore_operand(slicer_.make_machine(operand, {std::string(data)}));
  const Construct& construct = *behaviour.construct;
  if (construct.kind == Kind::BoundedExploration)
    return explore_bounded(slicer_.make_machine(operand, {std::string(data)}), construct);

  Graph graph = build_inner_graph(behaviour, operand, data);
  if (construct.kind == Kind::AcceptCompletion) return append_completions(std::move(graph), construct.completer);
  if (construct.kind == Kind::PointShoot) return build_point_shoot(behaviour, graph);
  if (construct.kind == Kind::TestCases) return build_test_case_graph(construct, std::move(graph));
  return prune_graph(behaviour, std::move(graph), data);
}

Graph ConstructEvaluator::prune_graph(const Behaviour& behaviour, Graph graph, Bytes data) {
  const Construct& construct = *behaviour.construct;
  Graph pruned_graph = construct.kind == Kind::AcceptingPaths
                           ? prune_to_accepting_paths(graph, construct.options)
                           : prune_to_requirement_coverage(graph, construct.options, behaviour.span, warnings_);
  if (graph.errors.empty()) return pruned_graph;
  warnings_.add(behaviour.span, fmt::format("this leaves out error states, where {}", *graph.errors.begin()->second),
                "'cordon check' reports them");
  if (pruned_errors_ != nullptr) {
    explore::Exploration operand = explore::summarize_graph(std::move(graph));
    const std::scoped_lock lock(pruned_errors_->mutex);
    pruned_errors_->operands.try_emplace({behaviour.span.format_location(), std::string(data)}, std::move(operand));
  }
  return pruned_graph;
}

Graph ConstructEvaluator::explore_bounded(std::shared_ptr<Machine> machine, const Construct& construct) {
  return append_completions(explore_operand(std::move(machine), construct.options.get_count("PathDepth")),
                            construct.completer);
}

Graph ConstructEvaluator::append_completions(Graph graph, const Behaviour* completer) {
  if (completer == nullptr) return graph;
  GraphBuilder builder(graph.machine);
  builder.add_graph(graph);
  builder.initial_states = graph.initial_states;
  std::map<State, StateId> appended_states;
  for (const StateId end_state : graph.get_state_ids()) {
    if (!needs_completion(graph, end_state)) continue;
    const Graph completion_graph =
        explore_operand(slicer_.make_machine(slicer_.lower_behaviour(*completer), {graph.states[end_state].data}),
                        explore::unbounded, true);
    const auto goal = std::ranges::find_if(completion_graph.flags, [](StateFlags flags) { return flags.is_accepting; });
    if (goal == completion_graph.flags.end()) continue;
    std::vector<EdgeId> path = find_paths_from_start(completion_graph)
                                   .get_path_edges(static_cast<StateId>(goal - completion_graph.flags.begin()));
    builder.nodes[end_state].flags = {.is_accepting = path.empty()};
    // The path stops at a state of an earlier completion, since the rest of that completion is a shortest path too.
    for (StateId from = end_state; !path.empty(); path.pop_back()) {
      const Edge edge = completion_graph.edges[path.back()];
      const auto [entry, is_new] =
          appended_states.try_emplace(completion_graph.states[edge.target], to_id<StateId>(builder.nodes.size()));
      if (is_new) builder.nodes[builder.add_state(completion_graph, edge.target)].flags.is_truncated = false;
      builder.nodes[std::exchange(from, entry->second)].edges.push_back({edge.label, entry->second});
      if (!is_new) break;
    }
  }
  return builder.build_graph();
}

Graph ConstructEvaluator::build_point_shoot(const Behaviour& behaviour, const Graph& graph) {
  const Construct& construct = *behaviour.construct;
  slice::CompositeState models(slicer_.composition);
  std::vector<StateId> points;
  std::vector<std::string> data;
  for (const StateId state : graph.get_state_ids()) {
    const std::string state_data = graph.states[state].data;
    const auto read_field = [&](const dsl::Expr& field) { return models.read_field(state_data, field); };
    if (graph.flags[state].is_error ||
        !(construct.with_condition
              ? dsl::evaluate_condition(*construct.with_condition, {.read_state = read_field}) == true
              : graph.flags[state].is_accepting))
      continue;
    points.push_back(state);
    data.emplace_back(state_data);
  }
  if (points.empty())
    warnings_.add(behaviour.span, construct.with_condition ? "no state satisfies the 'with' condition"
                                                           : "no state accepts, so there is no point to shoot from");

  const TermRef shoot = slicer_.lower_behaviour(*construct.shoot_behaviour);
  const Graph shot_graph = explore_bounded(slicer_.make_machine(shoot, data), construct);
  std::map<State, StateId> initial_ids;
  for (const StateId start : shot_graph.initial_states) initial_ids[shot_graph.states[start]] = start;
  GraphBuilder builder(graph.machine);
  builder.add_graph(graph);
  builder.initial_states = graph.initial_states;
  const StateId offset = builder.add_graph(shot_graph);
  for (std::size_t i = 0; i < points.size(); ++i) {
    for (const State& start : slicer_.make_machine(shoot, {data[i]})->get_initial_states()) {
      const GraphBuilder::Node& first = builder.nodes[offset + initial_ids.at(start)];
      GraphBuilder::Node& point = builder.nodes[points[i]];
      point.edges.append_range(first.edges);
      point.flags = {.is_accepting = point.flags.is_accepting || first.flags.is_accepting,
                     .is_truncated = first.flags.is_truncated && point.edges.empty()};
    }
  }
  return explore_operand(slicer_.make_machine(builder.build_graph(), behaviour));
}

Graph ConstructEvaluator::build_test_case_graph(const Construct& construct, Graph graph) {
  if (!graph.errors.empty()) throw IncompleteConstructError(explore::summarize_graph(std::move(graph)));
  const auto shared_graph = std::make_shared<const Graph>(std::move(graph));
  const suite::SuiteOptions options = make_suite_options(slicer_.switches, &construct);
  const conformance::DeterminizedGraph determinized(shared_graph, options.tolerance);
  GraphBuilder builder(shared_graph->machine);
  const auto add_node = [&](StateId node, bool is_accepting) {
    const StateId added = builder.add_state(*shared_graph, determinized.get_states(node).front());
    builder.nodes[added].flags = {.is_accepting = is_accepting};
    return added;
  };
  for (const TestCase& test : suite::generate_suite(shared_graph, options).suite.tests) {
    std::vector<StateId> state_of_node(test.nodes.size(), test.initial_state);
    for (const TestCase::Step& step : test.steps) {
      if (step.next_node < test.nodes.size()) state_of_node[step.next_node] = step.state;
    }
    const auto first = static_cast<StateId>(builder.nodes.size());
    builder.initial_states.push_back(first);
    for (std::size_t node_index = 0; node_index < test.nodes.size(); ++node_index) {
      const auto is_event = [&](const TestCase::Step& step) {
        return determinized.get_observable_label(step.label).is_event();
      };
      add_node(state_of_node[node_index], test.nodes[node_index].quiescence <= TestCase::Quiescence::Allowed &&
                                              std::ranges::all_of(test.get_steps(node_index), is_event));
    }
    for (std::size_t node_index = 0; node_index < test.nodes.size(); ++node_index) {
      for (const TestCase::Step& step : test.get_steps(node_index)) {
        if (step.next_node == TestCase::inconclusive || step.state == no_state) continue;
        const StateId target =
            step.next_node < test.nodes.size() ? to_id<StateId>(first + step.next_node) : add_node(step.state, true);
        builder.nodes[first + node_index].edges.push_back({step.label, target});
      }
    }
  }
  if (builder.initial_states.empty())
    builder.initial_states.push_back(builder.add_state(*shared_graph, shared_graph->initial_states.front()));
  return builder.build_graph();
}

}  // namespace cordon::app
