#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include "run/walk.hpp"

namespace cordon::run {

/// Finds the steps of a test's result in a lazy graph, whose ids need not be those of the test's suite.
class WalkFinder {
 public:
  explicit WalkFinder(conformance::LazyDeterminizedGraph& graph) : graph_(graph) {}

  /// Returns the walk along the longest prefix of the steps of `result` that the graph has. Its own result is empty.
  Walk find_longest_prefix(const conformance::TestResult& result);

 private:
  std::optional<std::uint32_t> find_first_edge(const LazyGraph::Node& node, std::uint32_t observation_id);
  bool has_expected_data(const LazyGraph::Node& node, const conformance::TestResult& result, StateId state);
  LazyGraph::Path follow_steps(LazyGraph::Node* node, const conformance::TestResult& result);

  conformance::LazyDeterminizedGraph& graph_;
  boost::unordered_flat_map<const Label*, std::uint32_t> observation_ids_;
  /// It maps a node that has many edges, and an observation id, to the index of an edge.
  std::map<StateId, boost::unordered_flat_map<std::uint32_t, std::uint32_t>> edge_indexes_;
};

}  // namespace cordon::run
