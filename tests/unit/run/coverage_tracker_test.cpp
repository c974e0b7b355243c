#include "run/coverage_tracker.hpp"

#include <catch2/catch.hpp>

#include "run/test_supervisor.hpp"
#include "table_system.hpp"

namespace cordon::run {
namespace {

TEST_CASE("the parent replays the links, the coverage and the misses of a worker") {
  const auto graph = unit::make_lazy_table_graph({{{0, 1}, {1, 2}}, {{0, 0}}, {}});
  LazyGraph::Node& start = *graph->initial_nodes[0];
  CoverageTracker tracker(*graph, {0}, 1024);
  const auto execute = [&](TestExecutor& /*executor*/) {
    tracker.start_logging();
    graph->follow_edge(start, 0);
    tracker.mark_covered(start, 0);
    tracker.record_miss(start, 1);
  };
  const ExecutionConfig config;
  REQUIRE(TestSupervisor(config, {&graph->machine->get_labels(), execute}, SharedTestState(1)).run_job());
  REQUIRE(graph->get_nodes().size() == 1);

  tracker.replay_log();
  CHECK(start.edges[0].is_covered);
  CHECK(start.edges[1].miss_count == 1);
  const conformance::Coverage coverage = tracker.compute_coverage();
  CHECK(coverage.counts[conformance::Coverage::Transitions].covered_count == 1);
  CHECK(coverage.counts[conformance::Coverage::Transitions].total_count == 3);
  CHECK(coverage.counts[conformance::Coverage::States].covered_count == 2);
  CHECK_FALSE(coverage.is_total_exact);
}

}  // namespace
}  // namespace cordon::run
