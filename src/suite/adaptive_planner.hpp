#pragma once

#include "suite/route_tree.hpp"
#include "suite/test_plan.hpp"

namespace cordon::suite {

struct LengthLimit {
  std::uint64_t step_count;
  bool is_strict;  ///< Otherwise, it is raised to fit every route.
};

/// Returns plans that make each move at the end of each of `routes`. A move is a call, or a wait for an event. Moves
/// that follow different choices of the system share a plan, so only the tester's own choices add plans.
std::vector<TestPlan> plan_adaptive_tests(const conformance::TestGame& game, const RouteTree& routes,
                                          LengthLimit limit);

}  // namespace cordon::suite
