#pragma once

#include "explore/determinism_check.hpp"
#include "explore/state_store.hpp"

namespace cordon::explore {

/// The parallel stage of the search, with one instance for each thread. It only reads the state list and the visited
/// set.
class alignas(cache_line_padding) Expander {
 public:
  Expander(const Graph& graph, StateStore& store, bool should_keep_edges)
      : successor_generator_(graph.machine->make_successor_generator()),
        states_(graph.states),
        store_(store),
        should_keep_edges_(should_keep_edges) {}

  void expand_job(ExpansionJob job, const SearchOptions& options, Batch& batch);

  SuccessorGenerator& get_successor_generator() { return *successor_generator_; }
  const std::vector<std::int64_t>& get_label_counts() const { return label_counts_; }
  const std::vector<SuccessorSnapshot>& get_snapshots() const { return snapshots_; }

 private:
  void collect_candidates(StateId id, const StateView& state, std::size_t first_step_index, Batch& batch);

  std::unique_ptr<SuccessorGenerator> successor_generator_;
  const StateList& states_;
  StateStore& store_;
  RecentStateCache recent_states_;
  bool should_keep_edges_;
  std::vector<std::int64_t> label_counts_;
  std::vector<SuccessorSnapshot> snapshots_;
};

}  // namespace cordon::explore
