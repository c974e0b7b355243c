#pragma once

#include "explore/batch.hpp"

namespace cordon::explore {

/// A direct-mapped cache of the successors that one thread generated last. Consecutive states share most of their
/// successors, and a look-up here costs far less than one in the visited set.
class RecentStateCache {
 public:
  /// Computes the key of each candidate in `batch`, and removes those that the cache holds. Returns false if some
  /// candidate has no key. A new `key_epoch` invalidates the cache.
  template <bool IsNumbered, class Table>
  bool remove_duplicates(const Table& table, std::uint64_t key_epoch, Batch& batch) {
    // An entry's edge index is valid only within its batch, and both edges and inexact keys need it.
    if (std::exchange(key_epoch_, key_epoch) != key_epoch || IsNumbered || !Table::has_exact_keys) ++generation_;
    if (entries_.empty() && batch.candidates.size() >= min_candidates_to_allocate)
      entries_.resize(std::size_t{1} << index_bit_count);
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2")) return remove_duplicates_avx2<IsNumbered>(table, batch);
#endif
    return remove_duplicates_portable<IsNumbered>(table, batch);
  }

 private:
  static constexpr unsigned index_bit_count = 12;
  static constexpr std::size_t min_candidates_to_allocate = 64;
  struct Entry {
    StateCompressor::Key key;
    std::uint32_t edge_index;
    std::uint32_t generation;
  };

#ifdef __x86_64__
  template <bool IsNumbered, class Table>
  [[gnu::target("avx2"), gnu::flatten]] bool remove_duplicates_avx2(const Table& table, Batch& batch) {
    return remove_duplicates_portable<IsNumbered>(table, batch);
  }
#endif

  template <bool IsNumbered, class Table>
  [[gnu::always_inline]] bool remove_duplicates_portable(const Table& table, Batch& batch) {
    const std::span<Batch::CandidateState> candidates(batch.candidates.begin(), batch.candidates.end());
    const auto get_target = batch.make_target_getter();
    const bool has_keys = table.compute_keys(batch);
    if (!has_keys || entries_.empty()) return has_keys;

    Entry* const entries = entries_.data();
    const std::uint32_t generation = generation_;
    Batch::CandidateState* output = candidates.data();
    Batch::DuplicateEdge* duplicate = batch.duplicate_edges.reserve_tail(IsNumbered ? candidates.size() : 0);
    for (const Batch::CandidateState candidate : candidates) {
      Entry& entry = entries[((candidate.key[0] + (candidate.key[1] * 0xD6E8FEB86659FD93)) * 0x9E3779B97F4A7C15) >>
                             (64 - index_bit_count)];
      bool is_duplicate = ((entry.key[0] ^ candidate.key[0]) | (entry.key[1] ^ candidate.key[1]) |
                           (entry.generation ^ generation)) == 0;
      if constexpr (!Table::has_exact_keys)
        is_duplicate = is_duplicate && get_target(entry.edge_index) == get_target(candidate.edge_index);
      if constexpr (IsNumbered) {
        *duplicate = {candidate.edge_index, entry.edge_index};
        duplicate += is_duplicate ? 1 : 0;
      }
      entry = {candidate.key, candidate.edge_index, generation};
      *output = candidate;
      output += is_duplicate ? 0 : 1;
    }
    batch.candidates.commit_tail(output);
    batch.duplicate_edges.commit_tail(duplicate);
    return true;
  }

  std::vector<Entry> entries_;
  std::uint64_t key_epoch_ = 0;
  std::uint32_t generation_ = 0;  ///< Only the entries of this generation are valid.
};

}  // namespace cordon::explore
