#include "explore/state_store.hpp"

#include <algorithm>

namespace cordon::explore {
namespace {

constexpr std::size_t min_states_to_compress = 4096;
/// A smaller table grows without a check of the memory bound, since reading the resident size would cost more.
constexpr std::size_t small_table_bytes = std::size_t{128} << 10;

}  // namespace

StateStore::StateStore(StateList& states, const SearchOptions& options)
    : states_(states),
      is_numbered_(options.should_keep_edges),
      thread_count_(options.thread_count),
      max_memory_bytes_(options.bounds.max_memory_bytes),
      can_remove_duplicates_(options.bounds.max_steps_per_state == unbounded),
      table_(std::in_place_type<PackedStateSet>, states, is_numbered_) {
  states = StateList(is_numbered_);
  states.reserve_for_readers();
}

void StateStore::remove_visited(Batch& batch, RecentStateCache& recent_states) const {
  if (!can_remove_duplicates_) return;
  std::visit(
      [&](const auto& table) {
        const bool has_keys = is_numbered_ ? recent_states.remove_duplicates<true>(table, key_epoch_, batch)
                                           : recent_states.remove_duplicates<false>(table, key_epoch_, batch);
        if (!has_keys) return;
        table.remove_visited(batch);
        batch.key_epoch = key_epoch_;
      },
      table_);
  auto* output = batch.duplicate_edges.begin();
  for (const auto& [edge_index, original_edge_index] : batch.duplicate_edges) {
    const StateId target = batch.edges[edge_index].target = batch.edges[original_edge_index].target;
    *output = {edge_index, original_edge_index};
    output += target == no_state ? 1 : 0;
  }
  batch.duplicate_edges.commit_tail(output);
}

void StateStore::prepare_batch(Batch& batch) {
  if (!has_tried_compression_ && states_.size() >= min_states_to_compress) {
    has_tried_compression_ = true;
    if (const std::optional<StateCompressor> compressor = build_compressor(batch)) rebuild_table(compressor);
  }
  if (batch.key_epoch != key_epoch_) compute_keys(batch);
  if (batch.key_epoch != key_epoch_) {
    extend_compressor(batch);
    compute_keys(batch);
    CORDON_ASSERT(batch.key_epoch == key_epoch_);
  }
  if (visit_table([&](const auto& table) { return table.has_capacity_for(batch.candidates.size()); })) return;
  const std::unique_lock write_lock(table_mutex_);
  reserve_states(batch.candidates.size());
}

void StateStore::compute_keys(Batch& batch) {
  batch.successors.data.reserve_tail(sizeof(StateCompressor::StateBuffer));
  batch.key_epoch = visit_table([&](const auto& table) { return table.compute_keys(batch); }) ? key_epoch_ : 0;
}

/// Returns a compressor for the stored states and the candidates of `batch`, if they fit in a key. The longest state is
/// the base, since the bytes that a shorter one lacks then cost no bits.
std::optional<StateCompressor> StateStore::build_compressor(const Batch& batch) const {
  const auto for_each_state = [&](const auto& visit) {
    auto cursor = states_.make_cursor();
    for (std::size_t index = 0; index < states_.size(); ++index) visit(cursor.read_next());
    for (const Batch::CandidateState& candidate : batch.candidates) visit(batch.get_target(candidate.edge_index));
  };
  State longest = states_[StateId{0}];
  for_each_state([&](StateView state) {
    if (state.data.size() > longest.data.size()) longest = copy_state(state);
  });
  StateCompressor compressor(longest.to_view());
  for_each_state([&](StateView state) { compressor.learn_varying_bits(state); });
  return compressor.compute_layout() ? std::optional(compressor) : std::nullopt;
}

void StateStore::extend_compressor(const Batch& batch) {
  StateCompressor extended = *compressor_;
  for (const Batch::CandidateState& candidate : batch.candidates)
    extended.learn_varying_bits(batch.get_target(candidate.edge_index));
  if (!extended.is_layout_valid()) {
    rebuild_table(build_compressor(batch));
    return;
  }
  const std::unique_lock write_lock(table_mutex_);
  *compressor_ = extended;
  states_.set_compressor(extended);
}

/// Moves all states to a table for `compressor`, or to a packed table without one. If it throws, the state list is
/// unchanged and the table is empty.
void StateStore::rebuild_table(std::optional<StateCompressor> compressor) {
  const std::unique_lock write_lock(table_mutex_);
  ++key_epoch_;
  table_.emplace<PackedStateSet>(states_, is_numbered_);
  compressor_ = compressor;
  StateList old_states = std::exchange(states_, StateList(is_numbered_));
  try {
    states_.reserve_for_readers();
    if (compressor) states_.set_compressor(*compressor);
    if (compressor && is_numbered_) create_compressed_table<true>();
    if (compressor && !is_numbered_) create_compressed_table<false>();
    reserve_states(old_states.size());
    insert_states(old_states);
  } catch (...) {
    table_.emplace<PackedStateSet>(states_, is_numbered_);
    states_ = std::move(old_states);
    throw;
  }
}

template <bool IsNumbered>
void StateStore::create_compressed_table() {
  if (compressor_->get_key_word_count() == 1) {
    table_.emplace<CompressedStateSet<1, IsNumbered>>(states_, *compressor_);
  } else {
    table_.emplace<CompressedStateSet<2, IsNumbered>>(states_, *compressor_);
  }
}

/// Inserts `old_states`, which are distinct, into the empty table in their order, so that they keep their ids.
void StateStore::insert_states(const StateList& old_states) {
  Batch batch;
  auto cursor = old_states.make_cursor();
  while (states_.size() < old_states.size()) {
    batch.clear();
    while (batch.candidates.size() < std::min<std::size_t>(old_states.size() - states_.size(), min_states_to_compress))
      batch.add_root_candidate(cursor.read_next());
    compute_keys(batch);
    if (states_.size() % (16 * min_states_to_compress) == 0) check_memory_bound(0);
    visit_table([&](auto& table) {
      for (const Batch::CandidateState& candidate : batch.candidates) {
        if (&candidate + prefetch_distance < batch.candidates.end())
          table.prefetch((&candidate)[prefetch_distance].key);
        std::size_t free_slot = 0;
        table.find(candidate.key, batch.get_target(candidate.edge_index), free_slot);
        table.insert(candidate.key, batch.get_target(candidate.edge_index), free_slot);
      }
    });
  }
}

void StateStore::reserve_states(std::size_t extra_count) {
  visit_table([&](auto& table) {
    while (!table.has_capacity_for(extra_count)) {
      if (table.get_byte_count() > small_table_bytes) check_memory_bound(table.get_byte_count());
      table.grow(thread_count_);
    }
  });
}

void StateStore::check_memory_bound(std::size_t extra_bytes) const {
  if (get_resident_memory() + extra_bytes > max_memory_bytes_) throw MemoryBoundExceeded();
}

}  // namespace cordon::explore
