#pragma once

// LEMON's CostScaling compiles only as C++17, so this header and its source use nothing newer.

#include <cstdint>
#include <vector>

namespace cordon::suite {

struct FlowProblem {
  struct Arc {
    int from;
    int to;
    int cost;
  };

  std::vector<Arc> arcs;             ///< They must be sorted by `from`. Each has unlimited capacity.
  std::vector<std::int64_t> supply;  ///< It has the outflow minus the inflow of each node.
};

enum class FlowSolver : std::uint8_t { Automatic, NetworkSimplex, CostScaling };

/// Returns the flow on each arc in a minimum-cost flow. Throws a std::logic_error if no flow is feasible.
std::vector<std::int64_t> solve_min_cost_flow(const FlowProblem& problem, FlowSolver solver);

}  // namespace cordon::suite
