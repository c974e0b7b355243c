#include "run/online_runner.hpp"

#include <unistd.h>

#include <catch2/catch.hpp>

#include "run/shrinker.hpp"
#include "table_system.hpp"

namespace cordon::run {
namespace {

using conformance::Coverage;
using conformance::TestResult;

WalkOptions make_walk_options() {
  WalkOptions options;
  options.max_step_count = 10'000;
  options.should_stop_when_exhausted = true;
  options.max_walk_length = 50;
  options.memory_limit = std::size_t{1} << 20;
  options.weights = {1};
  return options;
}

/// Returns a cycle of four states. The argument 0 advances, and the arguments 1 and 2 are loops.
unit::TableMachine::Table make_counter_table() {
  unit::TableMachine::Table table;
  for (std::uint32_t state = 0; state < 4; ++state) table.push_back({{0, (state + 1) % 4}, {1, state}, {2, state}});
  return table;
}

TEST_CASE("walks cover every reachable transition, and then stop") {
  const auto table = unit::make_random_table(GENERATE(range(0U, 5U)), 20, 3);
  const auto full_graph = unit::make_lazy_table_graph(table);
  full_graph->expand_all(UINT64_MAX);
  conformance::Report report;
  const Walk walk = run_online_tests(unit::make_table_config([](const std::vector<int>&) {}),
                                     *unit::make_lazy_table_graph(table), make_walk_options(), report);
  CHECK(walk.result.verdict == TestResult::Verdict::Passed);
  CHECK(report.coverage.counts[Coverage::Transitions].covered_count == full_graph->get_edge_count());
  CHECK(report.coverage.counts[Coverage::States].covered_count == full_graph->get_nodes().size());
  CHECK(report.coverage.is_total_exact);
  CHECK(report.step_count < make_walk_options().max_step_count);
}

TEST_CASE("a crash or a timeout fails a walk, whose trace ends with the unfinished step") {
  const auto kind = GENERATE(TestResult::FailureKind::Crash, TestResult::FailureKind::Hang);
  ExecutionConfig config = unit::make_table_config([kind](const std::vector<int>& arguments) {
    if (arguments.size() < 3) return;
    if (kind == TestResult::FailureKind::Crash) _exit(1);
    sleep(60);
  });
  config.timeout = 0.3;
  conformance::Report report;
  const Walk walk =
      run_online_tests(config, *unit::make_lazy_table_graph(make_counter_table()), make_walk_options(), report);
  CHECK(walk.result.has_failed());
  CHECK(walk.result.failure_kind == kind);
  CHECK(walk.result.steps.size() == 3);
  CHECK(walk.result.is_last_unfinished);
  CHECK_THAT(walk.result.message, Catch::Contains(" in Step"));
}

TEST_CASE("an Error in a worker is rethrown with its hint") {
  const ExecutionConfig config =
      unit::make_table_config([](const std::vector<int>&) { throw Error("message", "hint"); });
  conformance::Report report;
  try {
    run_online_tests(config, *unit::make_lazy_table_graph(make_counter_table()), make_walk_options(), report);
    FAIL("no exception was thrown");
  } catch (const Error& error) {
    CHECK(error.diagnostics == Error("message", "hint").diagnostics);
  }
}

TEST_CASE("a failed walk shrinks to the shortest walk that fails") {
  const ExecutionConfig config = unit::make_table_config([](const std::vector<int>& arguments) {
    if (arguments.back() == 2 && std::ranges::count(arguments, 0) % 4 == 3)
      throw conformance::ConformanceFailure("fault");
  });
  const auto graph = unit::make_lazy_table_graph(make_counter_table());
  WalkOptions options = make_walk_options();
  options.seed = GENERATE(1, 2, 3);
  conformance::Report report;
  const Walk walk = run_online_tests(config, *graph, options, report);
  REQUIRE(walk.result.steps.size() > 4);
  const std::optional<conformance::ShrinkResult> shrunk = shrink_failure(config, graph, walk.result, 60);
  REQUIRE(shrunk);
  CHECK(shrunk->cord_scenario == "Step(0); Step(0); Step(0); Step(2)");
  CHECK(shrunk->result.message == "fault");
  CHECK(shrunk->reproduced_count == 3);
}

}  // namespace
}  // namespace cordon::run
