#pragma once

#include "conformance/determinized_graph.hpp"
#include "conformance/suite.hpp"
#include "suite/goals.hpp"
#include "suite/min_cost_flow.hpp"

namespace cordon::suite {

enum class Strategy : std::uint8_t { Short, Long };

struct SuiteOptions {
  Strategy strategy = Strategy::Short;
  Goal goal = Goal::Transitions;
  std::optional<std::uint64_t> max_length = {};
  FlowSolver solver = FlowSolver::Automatic;
  std::optional<double> tolerance = {};
  bool should_stop_at_accepting = false;  ///< A test ends in the first accepting state after a new goal.
  std::uint64_t min_length = 0;           ///< A test that can continue has at least this many steps.
  bool counts_returns = false;            ///< For `min_length`, a call is two steps and an event is one.
};

/// Counts the transitions of one kind that the user is warned about, and keeps the first few.
struct TransitionExamples {
  static constexpr std::size_t max_examples = 1000;

  std::size_t count = 0;
  std::vector<std::string> examples;  ///< Each is a trace in Cord that ends with the transition.
};

struct GenerationResult {
  conformance::Suite suite;                       ///< Its tests have no names yet.
  std::size_t lower_bound = 0;                    ///< No plan that covers the goals has fewer steps.
  std::shared_ptr<Machine> machine;               ///< It has the states and edges of the graph that the suite covers.
  bool has_all_routes = true;                     ///< See RouteTree::is_complete().
  TransitionExamples dead_transitions;            ///< No accepting state is reachable after these.
  TransitionExamples hidden_calls;                ///< An indistinguishable state does not allow these calls.
  TransitionExamples uncontrollable_transitions;  ///< Only the choices of the system can reach these.
  TransitionExamples inconclusive_steps;  ///< The models allow these and the slice does not, so they end a test.
};

/// Returns tests that cover `options.goal`. `graph` must be complete and have no error states. Throws an Error if
/// `options.max_length` is too small.
GenerationResult generate_suite(std::shared_ptr<const Graph> graph, const SuiteOptions& options);

/// Returns the paths that `generate_suite` would plan. The graph must already be determinised.
std::vector<Path> plan_covering_paths(const GraphDistances& distances, const SuiteOptions& options);

/// Returns a test for each of `paths`, which lie in the graph of `determinized`.
conformance::Suite build_suite_from_paths(const std::shared_ptr<const conformance::DeterminizedGraph>& determinized,
                                          const std::vector<Path>& paths);

}  // namespace cordon::suite
