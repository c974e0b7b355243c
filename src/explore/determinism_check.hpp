#pragma once

// A rule that reads a clock or a random number gives a wrong graph. Expanding some states a second time detects that.

#include "explore/search.hpp"

namespace cordon::explore {

/// The successors of one state, as the search computed them.
struct SuccessorSnapshot {
  StateId state{};
  std::vector<std::pair<LabelId, std::size_t>> steps;  ///< Each label comes with the hash of its target.
};

SuccessorSnapshot make_snapshot(StateId id, StateView state, const Successors& successors,
                                std::size_t first_step_index);

/// Expands the states of `snapshots` again, and throws an Error that names the first action whose successors differ.
void check_determinism(const Graph& graph, SuccessorGenerator& successor_generator,
                       std::vector<SuccessorSnapshot> snapshots);

}  // namespace cordon::explore
