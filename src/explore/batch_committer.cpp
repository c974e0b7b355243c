#include "explore/batch_committer.hpp"

#include <algorithm>
#include <ctime>

#include "explore/trace.hpp"
#include "support/interrupt.hpp"

namespace cordon::explore {
namespace {

/// A batch of this size fits in the cache of one core.
constexpr std::size_t target_batch_bytes = std::size_t{128} << 10;
constexpr std::size_t max_job_states = 512;
constexpr auto poll_interval = std::chrono::milliseconds(10);

/// Returns a monotonic time with a resolution of a few milliseconds. It is cheap enough to call for each level of a
/// narrow graph.
std::chrono::nanoseconds get_coarse_time() {
  timespec now{};
  clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
  return std::chrono::seconds(now.tv_sec) + std::chrono::nanoseconds(now.tv_nsec);
}

void reserve_edges(Buffer<Edge>& edges, std::size_t extra_count) {
  const Edge* const end = edges.end();
  if (edges.reserve_tail(extra_count) != end) advise_huge_pages(edges.begin());
}

}  // namespace

void classify_state(Exploration& result, StateId state, const StateProperties& properties, bool is_stuck,
                    bool is_filtered) {
  result.reached_goal_mask |= properties.goal_mask;
  if (properties.error != nullptr) {
    auto entry = std::ranges::find(result.errors, properties.error, [](const auto& error) { return error.first; });
    if (entry == result.errors.end()) entry = result.errors.insert(entry, {properties.error, {}});
    entry->second.add_state(state);
  } else if (properties.is_accepting) {
    result.accepting_states.add_state(state);
  } else if (is_stuck && is_filtered) {
    result.filtered_ends.add_state(state);
  } else if (is_stuck) {
    (properties.is_model_accepting ? result.scenario_dead_ends : result.model_dead_ends).add_state(state);
  }
}

BatchCommitter::BatchCommitter(std::shared_ptr<Machine> machine, const SearchOptions& options)
    : options_(options), start_time_(get_coarse_time()) {
  Graph& graph = result_.graph;
  graph.machine = std::move(machine);
  store_.emplace(graph.states, options);
  Batch initial_batch;
  for (const State& state : graph.machine->get_initial_states()) initial_batch.add_root_candidate(state.to_view());
  store_->prepare_batch(initial_batch);
  for (const Batch::CandidateState& initial_candidate : initial_batch.candidates) {
    const StateId state =
        store_->visit_table([&](auto& table) { return find_or_add_state(initial_batch, initial_candidate, table); });
    if (state == no_state) break;
    graph.initial_states.push_back(to_id<StateId>(graph.get_state_count() - 1));
  }
  result_.level_starts = {StateId{0}, to_id<StateId>(graph.get_state_count())};
}

std::unique_ptr<Expander> BatchCommitter::make_expander() {
  return std::make_unique<Expander>(result_.graph, *store_, options_.should_keep_edges);
}

void BatchCommitter::create_jobs(std::deque<ExpansionJob>& jobs, bool should_flush) {
  const StateList& states = result_.graph.states;
  const std::vector<StateId>& level_starts = result_.level_starts;
  const auto job_size = static_cast<std::uint32_t>(
      std::clamp<std::size_t>(target_batch_bytes / (bytes_per_state_ + 1), 1, max_job_states));
  while (states.size() - next_unscheduled_state_ >= (should_flush ? 1 : job_size)) {
    while (scheduled_depth_ + 1 < level_starts.size() && level_starts[scheduled_depth_ + 1] <= next_unscheduled_state_)
      ++scheduled_depth_;
    const std::uint32_t level_end =
        scheduled_depth_ + 1 < level_starts.size() ? level_starts[scheduled_depth_ + 1] : states.size();
    const std::uint32_t state_count = std::min(job_size, level_end - next_unscheduled_state_);
    jobs.push_back({next_unscheduled_state_, state_count, scheduled_depth_});
    next_unscheduled_state_ = to_id<StateId>(next_unscheduled_state_ + state_count);
  }
}

template <class Code>
void BatchCommitter::run_or_stop(const Code& operation) try {
  operation();
} catch (const MemoryBoundExceeded&) {
  stop_search(StopReason::Memory);
} catch (const std::bad_alloc&) {
  stop_out_of_memory();
} catch (...) {
  failure_ = std::current_exception();
  is_stopped_ = true;
}

void BatchCommitter::commit_batch(Batch& batch) {
  CORDON_ASSERT(is_stopped_ || batch.job.first_state == next_uncommitted_state_);
  Buffer<Edge>& edges = result_.graph.edges;
  const std::size_t first_edge = edges.size();
  run_or_stop([&] {
    if (options_.should_keep_edges && result_.transition_count > no_edge / 2) throw std::bad_alloc();
    if (is_stopped_) return;
    store_->prepare_batch(batch);
    if (options_.should_keep_edges) reserve_edges(edges, batch.edges.size());
  });
  run_or_stop([&] {
    store_->visit_table([&](auto& table) { commit_states(batch, table); });
    if (!is_stopped_ && batch.failure) std::rethrow_exception(batch.failure);
    poll_limits();
  });
  for (const auto& [edge_index, original_edge_index] : batch.duplicate_edges) {
    if (first_edge + edge_index < edges.size())
      edges[first_edge + edge_index].target = edges[first_edge + original_edge_index].target;
  }
}

template <class Table>
void BatchCommitter::commit_states(Batch& batch, Table& table) {
  Graph& graph = result_.graph;
  const Batch::CandidateState* candidate = batch.candidates.begin();

  std::uint32_t begin = 0;
  for (const Batch::ExpandedState& state : batch.states) {
    if (is_stopped_) break;
    std::uint32_t end = begin + apply_step_bounds(state.edges_end - begin, batch.job.depth);
    for (; candidate != batch.candidates.end() && candidate->edge_index < state.edges_end; ++candidate) {
      if (candidate + prefetch_distance < batch.candidates.end()) table.prefetch(candidate[prefetch_distance].key);
      if (candidate->edge_index >= end) continue;
      const StateId target = find_or_add_state(batch, *candidate, table);
      if (target == no_state) end = candidate->edge_index;
      if (options_.should_keep_edges) batch.edges[candidate->edge_index].target = target;
    }
    if (options_.should_keep_edges) graph.edges.append(batch.edges.begin() + begin, end - begin);
    record_state(next_uncommitted_state_, state.properties, end > begin, end < state.edges_end,
                 state.filtered_count != 0);
    result_.transition_count += end - begin;
    result_.filtered_count += state.filtered_count;
    if (end != state.edges_end) subtract_label_counts(batch, end, state.edges_end);
    begin = state.edges_end;
    if (++next_uncommitted_state_ == result_.level_starts.back())
      result_.level_starts.push_back(to_id<StateId>(graph.get_state_count()));
  }
  subtract_label_counts(batch, begin, batch.successors.steps.size());
  const std::size_t bytes = batch.successors.data.size() + (batch.successors.steps.size() * 2 * sizeof(Successor));
  bytes_per_state_ = bytes / std::max<std::size_t>(batch.states.size(), 1);
}

std::uint32_t BatchCommitter::apply_step_bounds(std::uint32_t step_count, std::uint32_t depth) {
  const SearchBounds& bounds = options_.bounds;
  const auto apply_bound = [&](std::uint64_t limit, StopReason reason) {
    if (step_count <= limit) return false;
    step_count = static_cast<std::uint32_t>(limit);
    result_.stop_reason = result_.stop_reason.value_or(reason);
    return true;
  };
  if (depth >= bounds.max_depth) apply_bound(0, StopReason::Depth);
  apply_bound(bounds.max_steps_per_state, StopReason::StepsPerState);
  if (apply_bound(bounds.max_steps - result_.transition_count, StopReason::Steps)) stop_search(StopReason::Steps);
  return step_count;
}

/// Returns the id of the candidate's state, which is added if it is new, or `no_state` if the state bound forbids that.
/// The id of an existing state is meaningful only if edges are kept.
template <class Table>
[[gnu::always_inline]] inline StateId BatchCommitter::find_or_add_state(const Batch& batch,
                                                                        const Batch::CandidateState& candidate,
                                                                        Table& table) {
  std::size_t free_slot = 0;
  if (const StateId existing_id = table.find(candidate.key, batch.get_target(candidate.edge_index), free_slot);
      existing_id != no_state)
    return existing_id;
  const auto id = to_id<StateId>(result_.graph.states.size());
  if (id >= options_.bounds.max_states) {
    stop_search(StopReason::States);
    return no_state;
  }
  table.insert(candidate.key, batch.get_target(candidate.edge_index), free_slot);
  return id;
}

[[gnu::always_inline]] inline void BatchCommitter::record_state(StateId state, const StateProperties& properties,
                                                                bool has_steps, bool is_truncated, bool is_filtered) {
  is_truncated = is_truncated || properties.is_at_depth_limit;
  if (options_.should_keep_edges) {
    Graph& graph = result_.graph;
    graph.flags.push_back({.is_accepting = properties.is_accepting,
                           .is_error = properties.error != nullptr,
                           .is_truncated = is_truncated,
                           .is_filtered = is_filtered});
    if (properties.error != nullptr) graph.errors[state] = properties.error;
    graph.finish_state_edges();
  }
  classify_state(result_, state, properties, !has_steps && !is_truncated, is_filtered);
  if (properties.is_accepting && options_.should_stop_at_accepting) is_stopped_ = true;
  const bool has_more_states = state + 1 < result_.graph.get_state_count();
  if (properties.error != nullptr && ++error_count_ >= options_.bounds.max_errors && has_more_states)
    stop_search(StopReason::Errors);
}

/// Subtracts the steps from `begin` to `end` of `batch`, which an Expander counted but a bound kept out of the graph.
void BatchCommitter::subtract_label_counts(const Batch& batch, std::size_t begin, std::size_t end) {
  for (std::size_t index = begin; index < end; ++index) {
    const LabelId label = batch.successors.steps[index].label;
    if (label >= result_.label_counts.size()) result_.label_counts.resize(label + 1);
    --result_.label_counts[label];
  }
}

void BatchCommitter::poll_limits() {
  if (is_stopped_ || next_uncommitted_state_ == result_.graph.get_state_count()) return;
  if (is_interrupted()) {
    stop_search(StopReason::Interrupt);
    return;
  }
  const std::chrono::nanoseconds now = get_coarse_time();
  if (now - last_poll_time_ < poll_interval) return;
  last_poll_time_ = now;
  const auto seconds = static_cast<std::uint64_t>((now - start_time_) / std::chrono::seconds(1));
  if (seconds >= options_.bounds.max_seconds) stop_search(StopReason::Time);
  if (get_resident_memory() > options_.bounds.max_memory_bytes) stop_search(StopReason::Memory);
  if (options_.report_progress) options_.report_progress(result_.graph.get_state_count(), result_.transition_count);
}

void BatchCommitter::stop_out_of_memory() { stop_search(StopReason::OutOfMemory); }

void BatchCommitter::stop_search(StopReason reason) {
  if (!is_stopped_) result_.stop_reason = reason;
  is_stopped_ = true;
}

/// Records the states that were reached but not expanded. After a state or step bound they are still evaluated, so that
/// their errors and goals are reported.
void BatchCommitter::evaluate_unexpanded_states(SuccessorGenerator& successor_generator) {
  Graph& graph = result_.graph;
  if (options_.should_keep_edges) {
    graph.flags.resize(next_uncommitted_state_);
    graph.first_edge.resize(next_uncommitted_state_ + 1);
    graph.edges.truncate(graph.first_edge.back());
  }
  if (next_uncommitted_state_ == graph.get_state_count()) return;
  const bool should_evaluate = result_.stop_reason == StopReason::States || result_.stop_reason == StopReason::Steps;
  for (auto cursor = graph.states.make_cursor(next_uncommitted_state_);
       next_uncommitted_state_ < graph.get_state_count(); ++next_uncommitted_state_) {
    const StateProperties properties =
        should_evaluate ? successor_generator.evaluate_state(cursor.read_next()) : StateProperties();
    record_state(next_uncommitted_state_, properties, false, properties.error == nullptr, false);
  }
}

Exploration BatchCommitter::finish_search(std::span<const std::unique_ptr<Expander>> expanders) {
  store_.reset();
  result_.graph.states.shrink_to_fit();
  result_.graph.is_complete = !result_.stop_reason;
  std::vector<SuccessorSnapshot> snapshots;
  for (const auto& expander : expanders) {
    const auto& counts = expander->get_label_counts();
    result_.label_counts.resize(std::max(result_.label_counts.size(), counts.size()));
    std::ranges::transform(counts, result_.label_counts, result_.label_counts.begin(), std::plus());
    snapshots.append_range(expander->get_snapshots());
  }
  SuccessorGenerator& successor_generator = expanders.front()->get_successor_generator();
  try {
    if (failure_) std::rethrow_exception(failure_);
    evaluate_unexpanded_states(successor_generator);
  } catch (const ModelFailure& failure) {
    throw make_error_with_trace(failure, result_, next_uncommitted_state_);
  }
  if (!result_.is_out_of_memory()) check_determinism(result_.graph, successor_generator, std::move(snapshots));
  return std::move(result_);
}

}  // namespace cordon::explore
