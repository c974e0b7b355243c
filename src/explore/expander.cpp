#include "explore/expander.hpp"

#include <algorithm>
#include <bit>

namespace cordon::explore {
namespace {

constexpr std::size_t max_snapshots = 256;

}  // namespace

void Expander::expand_job(ExpansionJob job, const SearchOptions& options, Batch& batch) {
  const bool is_within_depth = job.depth < options.depth_limit;
  const bool has_state_filter = static_cast<bool>(options.should_expand);
  batch.clear();
  batch.job = job;
  const auto read_lock = store_.lock_for_reading();
  try {
    StateList::Cursor cursor = states_.make_cursor(job.first_state);
    for (const StateId id : make_id_range<StateId>(job.first_state, job.first_state + job.state_count)) {
      const StateView state = cursor.read_next();
      const std::size_t first_step_index = batch.successors.steps.size();
      const bool should_generate_successors = is_within_depth && (!has_state_filter || options.should_expand(state));
      const StateProperties properties = should_generate_successors
                                             ? successor_generator_->expand_state(state, batch.successors)
                                             : successor_generator_->evaluate_state(state);
      if (should_generate_successors) collect_candidates(id, state, first_step_index, batch);
      batch.states.push_back({properties, static_cast<std::uint32_t>(batch.successors.steps.size()),
                              static_cast<std::uint32_t>(std::exchange(batch.successors.filtered_count, 0))});
    }
    batch.successors.data.reserve_tail(sizeof(StateCompressor::StateBuffer));
    store_.remove_visited(batch, recent_states_);
  } catch (...) {
    batch.failure = std::current_exception();
  }
}

void Expander::collect_candidates(StateId id, const StateView& state, std::size_t first_step_index, Batch& batch) {
  Successors& successors = batch.successors;
  const std::span<Successor> steps(successors.steps.begin() + first_step_index, successors.steps.end());
  Batch::CandidateState* candidate = batch.candidates.reserve_tail(steps.size());
  bool should_take_snapshot = std::has_single_bit(id + 1);
  const std::uint32_t position = state.position;
  auto edge_index = static_cast<std::uint32_t>(first_step_index);
  std::span counts(label_counts_);
  for (Successor& step : steps) {
    if (step.label >= counts.size() || counts[step.label] == 0) [[unlikely]] {
      label_counts_.resize(std::max<std::size_t>(step.label + 1, counts.size()));
      counts = label_counts_;
      should_take_snapshot = true;
    }
    ++counts[step.label];
    if (step.position != position && step.size == Successor::unchanged_data) [[unlikely]] {
      step.offset = static_cast<std::uint32_t>(successors.data.size());
      step.size = static_cast<std::uint32_t>(state.data.size());
      successors.data.append(state.data.data(), state.data.size());
    }
    candidate->edge_index = edge_index++;
    candidate += (step.size ^ Successor::unchanged_data) >> 31U;  // A comparison would compile to a branch.
  }
  batch.candidates.commit_tail(candidate);
  if (should_keep_edges_) {
    Edge* const edges = batch.edges.reserve_tail(steps.size());
    batch.edges.commit_tail(
        std::ranges::transform(steps, edges, [&](const Successor& step) { return Edge{step.label, id}; }).out);
  }
  if (should_take_snapshot && snapshots_.size() < max_snapshots)
    snapshots_.push_back(make_snapshot(id, state, successors, first_step_index));
}

}  // namespace cordon::explore
