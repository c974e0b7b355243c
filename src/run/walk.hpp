#pragma once

#include <expected>

#include "conformance/lazy_determinized_graph.hpp"
#include "run/shared_test_state.hpp"

namespace cordon::run {

/// Is one execution along a path of a lazy graph.
struct Walk {
  std::uint32_t initial_index = 0;  ///< It indexes LazyGraph::initial_nodes.
  LazyGraph::Path path = {};
  conformance::TestResult result = {};
};

/// Returns the node before each edge of `path`, and the node after the last.
std::vector<LazyGraph::Node*> get_path_nodes(LazyGraph& graph, std::uint32_t initial_index,
                                             const LazyGraph::Path& path);

enum class SearchFailure : std::uint8_t { NotFound, BudgetExhausted };

inline constexpr std::size_t default_acceptance_search_budget = 50'000;

/// Searches for a path from `start` to an accepting node, and follows at most `edge_budget` edges. It visits smaller
/// states first, which empties a container without trying all the ways to fill it, and among those the nearest.
std::expected<LazyGraph::Path, SearchFailure> find_path_to_acceptance(
    LazyGraph& graph, LazyGraph::Node& start,
    std::function_ref<bool(const LazyGraph::Node&, std::uint32_t edge_index)> can_take_edge,
    std::size_t edge_budget = default_acceptance_search_budget);
/// Returns the walk that an OnlineTestDriver has recorded. Throws the Error in `outcome`, if there is one.
Walk read_walk(const SharedTestState& shared_state, conformance::LazyDeterminizedGraph& graph, std::string name,
               const JobOutcome& outcome = {});

/// Returns a function that describes the node whose packed states are `packed_states[id]`.
std::function<conformance::Suite::ExpectedState(StateId id)> make_expected_state_lookup(
    const std::shared_ptr<conformance::LazyDeterminizedGraph>& graph, std::vector<std::string> packed_states);

/// Lets `walk.result` describe its states. It copies them, so the graph's transient nodes may be freed afterwards.
void attach_expected_states(Walk& walk, const std::shared_ptr<conformance::LazyDeterminizedGraph>& graph);

}  // namespace cordon::run
