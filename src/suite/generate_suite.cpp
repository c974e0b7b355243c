#include "suite/generate_suite.hpp"

#include <fmt/format.h>

#include <deque>

#include "suite/adaptive_planner.hpp"
#include "suite/bounded_tour.hpp"
#include "suite/early_stop_tour.hpp"
#include "suite/postman_tour.hpp"
#include "suite/test_case_builder.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace cordon::suite {
namespace {

/// On a larger graph, short tests are planned without the optimal tour, whose time is superlinear.
constexpr std::size_t max_edges_for_postman_tour = 200'000;
/// On a deep graph, the steps of a greedy tour can grow with the square of the depth. It is abandoned at this multiple
/// of the steps that it has to beat.
constexpr std::size_t max_greedy_overhead = 32;

struct PathPlan {
  std::vector<Path> paths;
  std::size_t lower_bound;
};

void assert_plan_invariant(bool condition, const char* message) {
  if (!condition) throw std::logic_error(fmt::format("the suite failed its replay: {}", message));
}

/// Replays `paths`, and throws a std::logic_error unless they are valid tests that cover all of `goals`.
void validate_paths(const GraphDistances& distances, const Goals& goals, const std::vector<Path>& paths,
                    std::uint64_t max_length) {
  GoalCoverage coverage(goals);
  for (const Path& path : paths) {
    assert_plan_invariant(distances.from_start.distance[path.start] == 0, "a test does not begin at the start");
    assert_plan_invariant(path.edges.size() <= max_length, "a test is too long");
    StateId state = path.start;
    for (const EdgeId edge : path.edges) {
      assert_plan_invariant(distances.edge_sources[edge] == state, "a step does not follow the one before");
      state = distances.get_target(edge);
      coverage.cover_edge(edge);
    }
    assert_plan_invariant(distances.graph.flags[state].is_accepting, "a test ends where the machine does not accept");
  }
  assert_plan_invariant(coverage.is_complete(), "a goal is not met");
}

std::uint64_t compute_max_length(const Goals& goals, const SuiteOptions& options) {
  const std::uint64_t max_length = options.max_length.value_or(
      options.strategy == Strategy::Short ? 2 * std::uint64_t{goals.get_min_length_limit()} : UINT64_MAX);
  if (max_length < goals.get_min_length_limit()) {
    throw Error(fmt::format("tests of at most {} cannot cover the machine; that takes {}",
                            format_count(max_length, "step"), goals.get_min_length_limit()),
                fmt::format("raise MaxTestLength or --max-length to {}", goals.get_min_length_limit()));
  }
  return max_length;
}

PathPlan plan_tour(const GraphDistances& distances, const Goals& goals, const SuiteOptions& options) {
  const std::uint64_t max_length = compute_max_length(goals, options);
  const bool covers_every_edge = options.goal == Goal::Transitions || options.goal == Goal::Pairs;
  PathPlan plan{{}, goals.get_step_lower_bound()};
  const auto plan_greedily = [&](std::size_t max_step_count) {
    return trim_paths(distances, goals, compute_greedy_tour(distances, goals, max_length, max_step_count));
  };
  if (!covers_every_edge) {
    plan.paths = plan_greedily(SIZE_MAX);
  } else if (options.strategy == Strategy::Short && goals.size() > max_edges_for_postman_tour) {
    plan.paths = plan_greedily(max_greedy_overhead * goals.size());
  }
  if (covers_every_edge && plan.paths.empty()) {
    plan.paths = compute_postman_tour(distances, options.solver);
    plan.lower_bound = count_steps(plan.paths);
    if (std::ranges::any_of(plan.paths, [&](const Path& path) { return path.edges.size() > max_length; })) {
      plan.paths = trim_paths(distances, goals, split_tour(distances, goals, max_length, plan.paths));
      std::vector<Path> greedy_paths = plan_greedily(max_greedy_overhead * count_steps(plan.paths));
      const auto get_cost = [](const std::vector<Path>& paths) { return std::pair(count_steps(paths), paths.size()); };
      if (!greedy_paths.empty() && get_cost(greedy_paths) <= get_cost(plan.paths)) plan.paths = std::move(greedy_paths);
    }
  }
  validate_paths(distances, goals, plan.paths, max_length);
  return plan;
}

/// Plans the paths, and applies the options that say where a test ends.
PathPlan plan_paths(const GraphDistances& distances, const Goals& goals, const SuiteOptions& options) {
  if (!options.should_stop_at_accepting && options.min_length == 0) return plan_tour(distances, goals, options);
  const Graph& graph = distances.graph;
  const MinimumLength min_length{options.min_length, [&](EdgeId edge) {
                                   // The labels of a line graph are not those of the machine.
                                   const bool is_call = options.goal == Goal::Pairs || !options.counts_returns ||
                                                        !graph.get_label(graph.edges[edge]).action->is_event;
                                   return options.counts_returns && is_call ? 2U : 1U;
                                 }};
  PathPlan plan = options.should_stop_at_accepting
                      ? PathPlan{compute_early_stop_tour(distances, goals, min_length), goals.get_step_lower_bound()}
                      : plan_tour(distances, goals, options);
  extend_short_paths(distances, goals, min_length, plan.paths);
  for (const Path& path : plan.paths) {
    if (path.edges.size() <= options.max_length.value_or(UINT64_MAX)) continue;
    throw Error(fmt::format("StopAtAccepting or MinimumPathLength gives a test of {}, past the limit of {}",
                            format_count(path.edges.size(), "step"), options.max_length.value_or(0)),
                "raise MaxTestLength or --max-length, or remove that option");
  }
  validate_paths(distances, goals, plan.paths, UINT64_MAX);
  return plan;
}

/// Covers all pairs of consecutive edges, by covering the edges of the line graph.
PathPlan plan_pairs(const Graph& graph, const SuiteOptions& options) {
  const Graph pairs = make_line_graph(graph);
  const GraphDistances distances(pairs);
  PathPlan plan = plan_paths(distances, Goals(distances, Goal::Pairs), options);
  for (Path& path : plan.paths) {
    path.start = graph.initial_states[path.start];
    for (EdgeId& edge : path.edges) edge = to_id<EdgeId>(pairs.edges[edge].label);
  }
  return plan;
}

void add_example(TransitionExamples& transitions, const Graph& graph, const ShortestPathTree& tree, StateId state,
                 LabelId label) {
  if (++transitions.count > TransitionExamples::max_examples) return;
  constexpr std::size_t max_trace_length = 100;
  std::string trace = graph.machine->get_labels()[label].name;
  for (; tree.distance[state] > 0 && trace.size() < max_trace_length; state = tree.parent[state]) {
    trace.insert(0, graph.get_label(graph.edges[tree.parent_edge[state]]).name + "; ");
  }
  if (tree.distance[state] > 0) trace.insert(0, "...; ");
  transitions.examples.push_back(std::move(trace));
}

void collect_examples(const conformance::TestGame& game, const TestCaseBuilder& builder, GenerationResult& result) {
  const GraphDistances& distances = game.distances;
  const auto add_edge = [&](TransitionExamples& transitions, EdgeId edge) {
    add_example(transitions, distances.graph, distances.from_start, distances.edge_sources[edge],
                distances.graph.edges[edge].label);
  };
  for (const EdgeId edge : distances.graph.get_edge_ids()) {
    if (!distances.is_live(edge)) add_edge(result.dead_transitions, edge);
  }
  for (const EdgeId edge : game.find_uncontrollable_edges()) add_edge(result.uncontrollable_transitions, edge);
  std::vector inconclusive(builder.get_inconclusive_steps().begin(), builder.get_inconclusive_steps().end());
  std::ranges::sort(inconclusive, {}, [&](const auto& end) {
    return std::pair<StateId, Bytes>(end.first, game.determinized.get_observable_label(end.second).label->name);
  });
  for (const auto& [node, label] : inconclusive)
    add_example(result.inconclusive_steps, distances.graph, distances.from_start, node, label);
  if (game.determinized.get_hidden_edges().empty()) return;
  const Graph& source_graph = game.determinized.get_source_graph();
  const ShortestPathTree tree = find_paths_from_start(source_graph);
  for (const EdgeId edge : game.determinized.get_hidden_edges())
    add_example(result.hidden_calls, source_graph, tree, source_graph.get_source(edge), source_graph.edges[edge].label);
}

/// Builds the tests of one suite.
class SuiteBuilder {
 public:
  explicit SuiteBuilder(std::shared_ptr<const conformance::DeterminizedGraph> determinized)
      : determinized_(std::move(determinized)) {}

  void add_test(const TestPlan& plan) { suite_.tests.push_back(tests.build_test(plan)); }
  void add_test(const Path& path) { add_test(make_linear_plan(distances, path)); }

  conformance::Suite take_suite() {
    suite_.labels = &determinized_->machine->get_labels();
    suite_.has_events = tests.has_events();
    suite_.listed_events = analyzer_.collect_listed_events();
    suite_.get_expected_state = [determinized = determinized_, models = models_](StateId node) {
      return models->compute_expected_state(to_views(determinized->get_machine_states(node)));
    };
    return std::move(suite_);
  }

 private:
  std::shared_ptr<const conformance::DeterminizedGraph> determinized_;
  std::shared_ptr<conformance::UnslicedModels> models_ =
      std::make_shared<conformance::UnslicedModels>(determinized_->machine, determinized_->get_tolerance());
  conformance::StepAnalyzer analyzer_{*models_};
  conformance::Suite suite_;

 public:
  const GraphDistances distances{determinized_->get_graph()};
  const conformance::TestGame game{*determinized_, distances, analyzer_};
  TestCaseBuilder tests{game, analyzer_};
};

}  // namespace

GenerationResult generate_suite(std::shared_ptr<const Graph> graph, const SuiteOptions& options) {
  const auto determinized = std::make_shared<const conformance::DeterminizedGraph>(std::move(graph), options.tolerance);
  SuiteBuilder builder(determinized);
  const GraphDistances& distances = builder.distances;
  const Goals goals(distances, options.goal);
  GenerationResult result;
  result.machine = determinized->machine;
  GoalCoverage coverage(goals);
  const auto add_test = [&](const auto& plan) {
    builder.add_test(plan);
    for (const EdgeId edge : builder.tests.get_covered_edges()) coverage.cover_edge(edge);
  };

  std::optional<std::size_t> lower_bound;
  const bool has_end_options = options.should_stop_at_accepting || options.min_length != 0;
  if (determinized->has_choices() && options.goal == Goal::Transitions && !has_end_options) {
    const RouteTree routes(builder.game);
    result.has_all_routes = routes.is_complete();
    const LengthLimit limit{compute_max_length(goals, options), options.max_length.has_value()};
    for (const TestPlan& plan : plan_adaptive_tests(builder.game, routes, limit)) add_test(plan);
    // The routes with the fewest assumptions may be too long for the limit.
    for (const EdgeId edge : goals.get_shortest_witnesses()) {
      if (coverage.covers_new_goal(edge)) add_test(distances.extend_to_test_path({&edge, 1}));
    }
  } else {
    const PathPlan plan =
        options.goal == Goal::Pairs ? plan_pairs(distances.graph, options) : plan_paths(distances, goals, options);
    lower_bound = plan.lower_bound;
    for (const Path& path : plan.paths) {
      // A test also covers the responses that it did not plan for, which may make a later path redundant.
      if (!determinized->has_choices() || options.goal == Goal::Pairs ||
          std::ranges::any_of(path.edges, [&](EdgeId edge) { return coverage.covers_new_goal(edge); })) {
        add_test(path);
      } else {
        lower_bound.reset();
      }
    }
  }
  assert_plan_invariant(coverage.is_complete(), "the tests lack a step of their paths");
  collect_examples(builder.game, builder.tests, result);
  result.suite = builder.take_suite();
  result.lower_bound =
      lower_bound.value_or(std::min<std::size_t>(goals.get_min_length_limit(), result.suite.count_planned_steps()));
  return result;
}

std::vector<Path> plan_covering_paths(const GraphDistances& distances, const SuiteOptions& options) {
  return plan_paths(distances, Goals(distances, options.goal), options).paths;
}

conformance::Suite build_suite_from_paths(const std::shared_ptr<const conformance::DeterminizedGraph>& determinized,
                                          const std::vector<Path>& paths) {
  SuiteBuilder builder(determinized);
  for (const Path& path : paths) builder.add_test(path);
  return builder.take_suite();
}

}  // namespace cordon::suite
