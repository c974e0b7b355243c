#pragma once

#include "graph/graph_distances.hpp"

namespace cordon::suite {

/// Says which moves a test makes, depending on the system's choices. It is a tree over a determinized graph.
struct TestPlan {
  static constexpr std::uint32_t no_node = UINT32_MAX;

  struct Branch {
    EdgeId edge;
    std::uint32_t node;
  };
  struct Node {
    StateId state;
    EdgeId planned_edge;
    std::uint32_t next_node = no_node;  ///< It follows `planned_edge`.
    bool should_wait = false;           ///< The test waits for an optional event before it makes a call.
    std::vector<Branch> other_branches = {};
  };

  StateId start{};
  std::vector<Node> nodes;  ///< The root is first. The planned edges from it lead to an accepting state.
};

/// Returns the plan that has only `path`.
inline TestPlan make_linear_plan(const GraphDistances& distances, const Path& path) {
  TestPlan plan{.start = path.start, .nodes = {}};
  plan.nodes.reserve(path.edges.size());
  for (const EdgeId edge : path.edges) {
    const auto next_node = static_cast<std::uint32_t>(plan.nodes.size() + 1);
    plan.nodes.push_back(
        {distances.edge_sources[edge], edge, next_node == path.edges.size() ? TestPlan::no_node : next_node});
  }
  return plan;
}

}  // namespace cordon::suite
