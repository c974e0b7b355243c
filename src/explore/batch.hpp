#pragma once

#include <exception>

#include "graph/graph.hpp"
#include "graph/state_compressor.hpp"

namespace cordon::explore {

/// Consecutive states of one level of the search, for one thread to expand.
struct ExpansionJob {
  StateId first_state{};
  std::uint32_t state_count = 0;
  std::uint32_t depth = 0;
};

/// The result of an ExpansionJob. An edge has its target if the visited set held that state at the time; the other
/// targets wait in `candidates` for the commit.
struct alignas(cache_line_padding) Batch {
  struct ExpandedState {
    StateProperties properties;
    std::uint32_t edges_end;
    std::uint32_t filtered_count;
  };
  struct CandidateState {
    StateCompressor::Key key;  ///< This is the compressed state, or its hash if states are not compressed.
    std::uint32_t edge_index;
  };

  /// An edge that has the same target as an earlier edge of the batch.
  struct DuplicateEdge {
    std::uint32_t edge_index;
    std::uint32_t original_edge_index;
  };

  /// Returns get_target as a function object whose captures a loop can keep in registers.
  auto make_target_getter() const {
    return [steps = successors.steps.begin(), data = successors.data.begin()](std::uint32_t edge_index) {
      return StateView{steps[edge_index].position, {data + steps[edge_index].offset, steps[edge_index].size}};
    };
  }
  StateView get_target(std::uint32_t edge_index) const { return make_target_getter()(edge_index); }

  void clear() {
    states.clear();
    successors.clear();
    edges.clear();
    candidates.clear();
    duplicate_edges.clear();
    key_epoch = 0;
    failure = nullptr;
  }
  /// Adds `state` as a candidate that no expanded state leads to.
  void add_root_candidate(StateView state) {
    candidates.push_back({{}, static_cast<std::uint32_t>(successors.steps.size())});
    successors.steps.push_back({LabelId{}, state.position, static_cast<std::uint32_t>(successors.data.size()),
                                static_cast<std::uint32_t>(state.data.size())});
    successors.data.append(state.data.data(), state.data.size());
  }

  ExpansionJob job;
  std::vector<ExpandedState> states;
  Successors successors;
  Buffer<Edge> edges;  ///< There is one edge for each successor, if edges are kept.
  /// At first there is a candidate for each step that changes the state. The look-up keeps those that may be new.
  Buffer<CandidateState> candidates;
  Buffer<DuplicateEdge> duplicate_edges;  ///< They are recorded only if edges are kept.
  /// This is the store's epoch when the keys were computed, or 0 if some candidate has no key.
  std::uint64_t key_epoch = 0;
  std::exception_ptr failure;  ///< This is what expanding the state after the last one in `states` threw.
};

/// A loop prefetches the memory that it will read this many iterations later.
inline constexpr std::size_t prefetch_distance = 24;

}  // namespace cordon::explore
