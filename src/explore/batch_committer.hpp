#pragma once

#include <chrono>
#include <deque>

#include "explore/expander.hpp"
#include "explore/search.hpp"

namespace cordon::explore {

/// The serial stage of the parallel search. It takes batches in the order of their states, assigns ids to new states,
/// applies the bounds and updates the statistics. Only one thread may use it at a time.
class BatchCommitter {
 public:
  BatchCommitter(std::shared_ptr<Machine> machine, const SearchOptions& options);

  std::unique_ptr<Expander> make_expander();

  void commit_batch(Batch& batch);
  /// Appends jobs for the states that have none yet. Unless `should_flush` is true, it holds back those that do not
  /// fill a job.
  void create_jobs(std::deque<ExpansionJob>& jobs, bool should_flush);
  void stop_out_of_memory();
  bool is_stopped() const { return is_stopped_; }

  /// Returns the result, or throws an Error if the model failed or is not deterministic. All threads must have
  /// finished.
  Exploration finish_search(std::span<const std::unique_ptr<Expander>> expanders);

 private:
  template <class Code>
  void run_or_stop(const Code& operation);
  template <class Table>
  void commit_states(Batch& batch, Table& table);
  std::uint32_t apply_step_bounds(std::uint32_t step_count, std::uint32_t depth);
  template <class Table>
  StateId find_or_add_state(const Batch& batch, const Batch::CandidateState& candidate, Table& table);
  void record_state(StateId state, const StateProperties& properties, bool has_steps, bool is_truncated,
                    bool is_filtered);
  void subtract_label_counts(const Batch& batch, std::size_t begin, std::size_t end);
  void poll_limits();
  void stop_search(StopReason reason);
  void evaluate_unexpanded_states(SuccessorGenerator& successor_generator);

  const SearchOptions& options_;
  Exploration result_;
  std::optional<StateStore> store_;
  StateId next_uncommitted_state_{};
  StateId next_unscheduled_state_{};
  std::uint32_t scheduled_depth_ = 0;
  std::uint64_t error_count_ = 0;
  std::size_t bytes_per_state_ = 0;  ///< This is the average in the last batch, and decides the size of the next jobs.
  bool is_stopped_ = false;
  std::exception_ptr failure_;
  std::chrono::nanoseconds start_time_;
  std::chrono::nanoseconds last_poll_time_ = start_time_;
};

/// Adds `state` to the error, accepting or dead-end count of `result` that applies to it, and records its goals.
/// `is_stuck` says that it has no steps, and that no bound is the cause.
void classify_state(Exploration& result, StateId state, const StateProperties& properties, bool is_stuck,
                    bool is_filtered);

}  // namespace cordon::explore
