#pragma once

#include <shared_mutex>
#include <variant>

#include "explore/compressed_state_set.hpp"
#include "explore/packed_state_set.hpp"
#include "explore/recent_state_cache.hpp"
#include "explore/search.hpp"

namespace cordon::explore {

struct MemoryBoundExceeded : std::bad_alloc {};

/// The visited set of a search. It starts as a PackedStateSet, changes to a CompressedStateSet once enough states show
/// which bits vary, and changes back if later states do not fit in a key.
class alignas(cache_line_padding) StateStore {
 public:
  /// The store knows the ids of states only if `options` keeps edges. Its methods throw MemoryBoundExceeded in place of
  /// exceeding the memory bound.
  StateStore(StateList& states, const SearchOptions& options);

  /// Returns the lock that a thread must hold to read the states or to call remove_visited.
  std::shared_lock<std::shared_mutex> lock_for_reading() { return std::shared_lock(table_mutex_); }
  /// Removes visited and repeated states from the candidates of `batch`. The edge of each gets its target, or is
  /// recorded as a duplicate of an earlier edge.
  void remove_visited(Batch& batch, RecentStateCache& recent_states) const;

  /// Reserves capacity for the candidates of `batch`, and gives each a current key. Only the committing thread calls
  /// it.
  void prepare_batch(Batch& batch);
  template <class Code>
  decltype(auto) visit_table(const Code& visitor) {
    return std::visit(visitor, table_);
  }

 private:
  void compute_keys(Batch& batch);
  std::optional<StateCompressor> build_compressor(const Batch& batch) const;
  void extend_compressor(const Batch& batch);
  void rebuild_table(std::optional<StateCompressor> compressor);
  template <bool IsNumbered>
  void create_compressed_table();
  void insert_states(const StateList& old_states);
  void reserve_states(std::size_t extra_count);
  void check_memory_bound(std::size_t extra_bytes) const;

  StateList& states_;
  const bool is_numbered_;
  const unsigned thread_count_;
  const std::uint64_t max_memory_bytes_;
  const bool can_remove_duplicates_;  ///< This is false if a bound may drop a step and keep its later duplicate.
  std::optional<StateCompressor> compressor_;
  bool has_tried_compression_ = false;
  std::uint64_t key_epoch_ = 1;  ///< It increases whenever the keys of states change.
  std::variant<PackedStateSet, CompressedStateSet<1, false>, CompressedStateSet<2, false>, CompressedStateSet<1, true>,
               CompressedStateSet<2, true>>
      table_;
  alignas(cache_line_padding) std::shared_mutex table_mutex_;
};

}  // namespace cordon::explore
