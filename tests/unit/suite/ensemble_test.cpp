#include "suite/ensemble.hpp"

#include <catch2/catch.hpp>

#include "test_graphs.hpp"

using namespace cordon;

TEST_CASE("an ensemble with no size covers exactly the edges that some run takes") {
  for (unsigned seed = 0; seed < 40; ++seed) {
    INFO("seed " << seed);
    const Graph graph = unit::make_random_graph(seed);
    const suite::PathSampler sampler(graph, unit::get_accepting_flags(graph), 5);
    const auto criterion = suite::make_coverage_criterion(graph, suite::Goal::Transitions, false);
    const suite::EnsembleResult result = suite::optimise_ensemble(sampler, *criterion, {}, seed);
    const std::set<EdgeId> feasible_edges = unit::replay_paths(graph, unit::enumerate_paths_naively(graph, 5));
    REQUIRE(unit::replay_paths(graph, result.paths) == feasible_edges);
    REQUIRE(result.infeasible_goals.size() == graph.edges.size() - feasible_edges.size());
    for (const Path& path : result.paths) REQUIRE(path.edges.size() <= 5);
  }
}

TEST_CASE("a small pool is searched exhaustively") {
  std::vector<Path> pool;
  for (const StateId start : make_id_range<StateId>(7)) pool.push_back({start, {}});
  std::set<std::vector<std::uint32_t>> ranked_selections;
  const auto rank = [&](std::span<const std::uint32_t> indexes) {
    ranked_selections.emplace(std::from_range, indexes);
    return std::ranges::equal(indexes, std::array{1U, 4U, 6U}) ? 1.0 : 0.0;
  };
  const suite::EnsembleResult result = suite::select_from_pool(pool, 3, rank, 0);
  CHECK(ranked_selections.size() == 35);
  CHECK(result.is_optimal);
  CHECK(result.paths == std::vector{pool[1], pool[4], pool[6]});
}
