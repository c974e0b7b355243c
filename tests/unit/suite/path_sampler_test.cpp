#include "suite/path_sampler.hpp"

#include <catch2/catch.hpp>

#include "support/error.hpp"
#include "test_graphs.hpp"

using namespace cordon;

TEST_CASE("enumeration gives the runs that brute force finds, or nothing past its limit") {
  for (unsigned seed = 0; seed < 100; ++seed) {
    INFO("seed " << seed);
    const Graph graph = unit::make_random_graph(seed);
    const std::vector<Path> expected = unit::enumerate_paths_naively(graph, 6);
    const suite::PathSampler sampler(graph, unit::get_accepting_flags(graph), 6);
    REQUIRE(sampler.enumerate_paths(expected.size()) == expected);
    if (!expected.empty()) REQUIRE(!sampler.enumerate_paths(expected.size() - 1));
  }
}

TEST_CASE("samples are uniform over runs") {
  // In both graphs, the first edge leads to a single run, and the second to all the others.
  const bool has_cycle = GENERATE(false, true);
  const Graph graph = has_cycle ? unit::make_graph({{2, 1}, {1, 1, 2}, {}}, {2})
                                : unit::make_graph({{3, 1}, {2, 2, 3}, {3, 3, 3}, {}}, {3});
  const std::vector<Path> runs = unit::enumerate_paths_naively(graph, 4);
  REQUIRE(runs.size() == 8);
  const suite::PathSampler sampler(graph, unit::get_accepting_flags(graph), 4);
  CHECK(sampler.is_length_limited == has_cycle);
  RandomGenerator random(1);
  std::map<Path, int> draw_counts;
  for (int draw = 0; draw < 4000; ++draw) ++draw_counts[sampler.sample_paths(1, random, {}).at(0)];
  CHECK(draw_counts.size() == runs.size());
  // The standard deviation is 21.
  for (const Path& run : runs) CHECK(draw_counts[run] == Approx(500).margin(85));
}

TEST_CASE("samples are distinct, avoid the excluded runs, and stop when none is left") {
  const Graph graph = unit::make_graph({{0, 0}}, {0});
  const suite::PathSampler sampler(graph, {true}, 5);
  RandomGenerator random(1);
  std::set<Path> drawn;
  for (const std::size_t expected_count : {10, 10, 10, 10, 10, 10, 2, 0}) {
    const std::vector<Path> paths = sampler.sample_paths(10, random, drawn);
    CHECK(paths.size() == expected_count);
    drawn.insert_range(paths);
  }
  CHECK(std::ranges::equal(drawn, unit::enumerate_paths_naively(graph, 5)));
}

TEST_CASE("a length limit that excludes every run is an error") {
  const Graph graph = unit::make_graph({{1}, {2}, {}}, {2});
  CHECK_THROWS_WITH(suite::PathSampler(graph, unit::get_accepting_flags(graph), 1),
                    "no complete run has at most 1 step; the shortest has 2");
}

TEST_CASE("runs are counted exactly beyond 64 bits, and not at all on a cycle") {
  std::vector<std::vector<std::size_t>> targets(71);
  for (std::size_t state = 0; state < 70; ++state) targets[state] = {state + 1, state + 1};
  CHECK(suite::count_runs(unit::make_graph(targets, {70})).value().total == "1180591620717411303424");
  CHECK(!suite::count_runs(unit::make_graph({{1}, {0}}, {0})));
}

TEST_CASE("a run ends at an accepting state only if it cannot go on to a state with no edges") {
  const Graph graph = unit::make_graph({{1, 2, 3}, {}, {2}, {}}, {0, 1, 2});
  CHECK(suite::find_run_end_states(graph) == std::vector{false, true, true, false});
}
