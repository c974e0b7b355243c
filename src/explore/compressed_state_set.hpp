#pragma once

#include "explore/batch.hpp"
#include "explore/hash_bucket_array.hpp"

namespace cordon::explore {

/// A visited set of compressed states. A slot holds the whole key and, if `IsNumbered`, the state's id plus one, so a
/// look-up costs one cache miss. Any number of threads may read while one inserts, but none during `grow`.
template <std::size_t KeyWords, bool IsNumbered>
class CompressedStateSet {
 public:
  CompressedStateSet(StateList& states, const StateCompressor& compressor) : states_(states), compressor_(compressor) {}

  /// Computes the key of each candidate in `batch`. Returns false if the compressor cannot represent one of them.
  [[gnu::always_inline]] bool compute_keys(Batch& batch) const {
    return compressor_.compress<KeyWords>(
        std::span(batch.candidates.begin(), batch.candidates.end()),
        [get_target = batch.make_target_getter()](const Batch::CandidateState& candidate) {
          return get_target(candidate.edge_index);
        });
  }
  void prefetch(const StateCompressor::Key& key) const { prefetch_bucket(get_bucket_index(key)); }
  static constexpr bool has_exact_keys = true;

  /// Removes the visited states from the candidates of `batch`, and sets the targets of their edges.
  [[gnu::flatten]] void remove_visited(Batch& batch) const {
    const std::span<Batch::CandidateState> candidates(batch.candidates.begin(), batch.candidates.end());
    Batch::CandidateState* output = candidates.data();
    std::array<std::size_t, 2 * std::bit_floor(prefetch_distance)> bucket_indexes;
    const std::size_t lookahead = std::min(prefetch_distance, candidates.size());
    for (std::size_t index = 0; index < candidates.size() + lookahead; ++index) {
      if (index < candidates.size())
        prefetch_bucket(bucket_indexes[index % bucket_indexes.size()] = get_bucket_index(candidates[index].key));
      if (index < lookahead) continue;
      const Batch::CandidateState candidate = candidates[index - lookahead];
      const std::uint64_t id_plus_one =
          probe_buckets(bucket_indexes[(index - lookahead) % bucket_indexes.size()], candidate.key).second;
      if constexpr (IsNumbered) batch.edges[candidate.edge_index].target = to_id<StateId>(id_plus_one - 1);
      *output = candidate;
      output += id_plus_one == 0 ? 1 : 0;
    }
    batch.candidates.commit_tail(output);
  }

  /// Returns the id of the state, or 0 for any state unless `IsNumbered`. If the state is absent, it returns `no_state`
  /// and sets `free_slot` to the slot for `insert`.
  [[gnu::always_inline]] StateId find(const StateCompressor::Key& key, const StateView& /*state*/,
                                      std::size_t& free_slot) const {
    const auto [bucket, id_plus_one] = probe_buckets(get_bucket_index(key), key);
    free_slot = bucket + slots_.count_used_slots(bucket);
    return to_id<StateId>(id_plus_one - 1);
  }

  void insert(const StateCompressor::Key& key, const StateView& /*state*/, std::size_t free_slot) {
    CORDON_DEBUG_ASSERT(key[0] != 0 && has_capacity_for(1));
    Slot slot{};
    std::copy_n(key.begin(), KeyWords, slot.begin());
    if constexpr (IsNumbered) slot.back() = std::uint64_t{states_.size()} + 1;
    states_.append(std::span(key).first(KeyWords));
    slots_.store_slot(free_slot, slot);
  }

  bool has_capacity_for(std::size_t extra_count) const { return states_.size() + extra_count <= slots_.get_capacity(); }
  std::size_t get_byte_count() const { return slots_.get_byte_count(); }

  void grow(unsigned thread_count) {
    // Two-word slots are most of the memory of a search without edges, so that table grows by half in place of
    // doubling.
    slots_.grow(KeyWords == 1 || IsNumbered ? 2 * slots_.get_bucket_count() : slots_.get_bucket_count() / 2 * 3,
                thread_count, [](const Slot& slot) { return compute_hash({slot[0], slot[KeyWords - 1]}); });
  }

 private:
  using Slots = HashBucketArray<KeyWords + (IsNumbered ? 1 : 0)>;
  using Slot = Slots::Slot;

  void prefetch_bucket(std::size_t bucket) const {
    __builtin_prefetch(&slots_[bucket]);
    if constexpr (KeyWords == 2 && IsNumbered) __builtin_prefetch(&slots_[bucket + Slots::slots_per_bucket - 1].back());
  }

  /// Returns the first bucket that holds `key` or has a free slot, and the state's id plus one, or 0 if it is absent.
  /// No branch depends on whether the key is present, since it would often be mispredicted.
  [[gnu::always_inline]] std::pair<std::size_t, std::uint64_t> probe_buckets(std::size_t bucket,
                                                                             const StateCompressor::Key& key) const {
    for (;; bucket = slots_.get_next_bucket(bucket)) {
      const Slot* const slots = &slots_[bucket];
      const std::uint64_t last_slot_word = Slots::load_word(slots[Slots::slots_per_bucket - 1][0]);
      std::uint64_t min_difference = UINT64_MAX;
      std::uint64_t id_plus_one = 0;
#pragma GCC unroll 4
      for (std::size_t i = 0; i < Slots::slots_per_bucket; ++i) {
        std::uint64_t difference = Slots::load_word(slots[i][0]) ^ key[0];
        if constexpr (KeyWords == 2) difference |= Slots::load_word(slots[i][1]) ^ key[1];
        min_difference = std::min(min_difference, difference);
        if constexpr (IsNumbered) id_plus_one |= Slots::load_word(slots[i][KeyWords]) & -std::uint64_t{difference == 0};
      }
      if (std::min(min_difference, last_slot_word) == 0) [[likely]] {
        return {bucket, IsNumbered ? id_plus_one : std::uint64_t{min_difference == 0}};
      }
    }
  }

  static std::uint64_t compute_hash(const StateCompressor::Key& key) {
    __extension__ using Uint128 = unsigned __int128;
    const Uint128 product =
        Uint128{key[0] ^ (KeyWords == 2 ? std::rotl(key[1] * 0xD6E8FEB86659FD93, 32) : 0)} * 0x9E3779B97F4A7C15;
    return static_cast<std::uint64_t>(product ^ (product >> 64U)) * 0xBF58476D1CE4E5B9;
  }
  std::size_t get_bucket_index(const StateCompressor::Key& key) const {
    return slots_.get_bucket_index(compute_hash(key));
  }

  StateList& states_;
  const StateCompressor& compressor_;
  Slots slots_{4096};
};

}  // namespace cordon::explore
