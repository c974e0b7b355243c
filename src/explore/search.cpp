#include "explore/search.hpp"

#include <condition_variable>
#include <thread>

#include "explore/batch_committer.hpp"

namespace cordon::explore {
namespace {

/// Distributes the jobs of a search among threads. The thread that finishes the oldest uncommitted job commits it and
/// the finished jobs after it, so no thread waits for another. Further threads start only when at least two jobs are
/// queued.
class SearchThreadPool {
 public:
  SearchThreadPool(BatchCommitter& committer, const SearchOptions& options)
      : committer_(committer), options_(options), finished_batches_(std::size_t{4} * options.thread_count) {}

  Exploration run_search() {
    expanders_.push_back(committer_.make_expander());
    if (!committer_.is_stopped()) committer_.create_jobs(jobs_, true);
    process_jobs(*expanders_.front());
    worker_threads_.clear();
    return committer_.finish_search(expanders_);
  }

 private:
  using Lock = std::unique_lock<std::mutex>;

  bool has_job() const {
    return !jobs_.empty() && started_job_count_ - committed_job_count_ < finished_batches_.size();
  }
  bool is_finished() const { return jobs_.empty() && started_job_count_ == committed_job_count_; }

  void process_jobs(Expander& expander) {
    Lock lock(mutex_);
    while (true) {
      queue_changed_.wait(lock, [&] { return has_job() || is_finished(); });
      if (is_finished()) break;
      const ExpansionJob job = jobs_.front();
      jobs_.pop_front();
      const std::size_t sequence_number = started_job_count_++;
      std::unique_ptr<Batch> batch = acquire_batch();
      lock.unlock();
      expander.expand_job(job, options_, *batch);
      lock.lock();
      finished_batches_[sequence_number % finished_batches_.size()] = std::move(batch);
      commit_ready_batches(lock);
    }
    queue_changed_.notify_all();
  }

  std::unique_ptr<Batch> acquire_batch() {
    if (free_batches_.empty()) return std::make_unique<Batch>();
    std::unique_ptr<Batch> batch = std::move(free_batches_.back());
    free_batches_.pop_back();
    return batch;
  }

  /// While one thread commits, the next slot of `finished_batches_` is empty, which excludes the other threads.
  void commit_ready_batches(Lock& lock) {
    while (std::unique_ptr<Batch> batch =
               std::move(finished_batches_[committed_job_count_ % finished_batches_.size()])) {
      lock.unlock();
      committer_.commit_batch(*batch);
      lock.lock();
      ++committed_job_count_;
      try {
        free_batches_.push_back(std::move(batch));
        schedule_new_states();
      } catch (const std::bad_alloc&) {
        committer_.stop_out_of_memory();
      }
      if (committer_.is_stopped()) jobs_.clear();
    }
  }

  void schedule_new_states() {
    committer_.create_jobs(jobs_, jobs_.empty());
    if (jobs_.size() < 2 || committer_.is_stopped()) return;
    queue_changed_.notify_all();
    if (expanders_.size() < options_.thread_count) {
      Expander& expander = *expanders_.emplace_back(committer_.make_expander());
      try {
        worker_threads_.emplace_back([this, &expander] { process_jobs(expander); });
      } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch): fewer threads give the same result
      }
    }
  }

  BatchCommitter& committer_;
  const SearchOptions& options_;
  std::mutex mutex_;
  std::condition_variable queue_changed_;
  std::deque<ExpansionJob> jobs_;
  std::size_t started_job_count_ = 0;
  std::size_t committed_job_count_ = 0;
  std::vector<std::unique_ptr<Batch>> finished_batches_;  ///< This ring buffer is indexed by the job's sequence number.
  std::vector<std::unique_ptr<Batch>> free_batches_;
  std::vector<std::unique_ptr<Expander>> expanders_;
  std::vector<std::jthread> worker_threads_;
};

}  // namespace

Exploration explore_machine(std::shared_ptr<Machine> machine, const SearchOptions& options) {
  BatchCommitter committer(std::move(machine), options);
  return SearchThreadPool(committer, options).run_search();
}

Exploration summarize_graph(Graph graph) {
  Exploration result;
  result.transition_count = graph.edges.size();
  result.label_counts.resize(graph.machine->get_labels().size());
  for (const Edge& edge : graph.edges) ++result.label_counts[edge.label];
  const auto successor_generator = graph.machine->make_successor_generator();
  for (const StateId state : graph.get_state_ids()) {
    StateProperties properties = successor_generator->evaluate_state(graph.states[state].to_view());
    properties.is_accepting = graph.flags[state].is_accepting;
    classify_state(result, state, properties, graph.get_out_edges(state).empty() && !graph.flags[state].is_truncated,
                   graph.flags[state].is_filtered);
  }
  result.graph = std::move(graph);
  return result;
}

}  // namespace cordon::explore
