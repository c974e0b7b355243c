#pragma once

#include "explore/batch.hpp"
#include "explore/hash_bucket_array.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace cordon::explore {

/// A visited set that indexes the records of a StateList. Any number of threads may read while one inserts, but none
/// during `grow`.
///
/// A slot holds the high bits of a state's hash above the address of its record. The same bits select the bucket, so
/// the table grows without reading a state.
class PackedStateSet {
 public:
  using Hash = std::uint64_t;

  PackedStateSet(StateList& states, bool is_numbered) : states_(states), is_numbered_(is_numbered) {}

  static Hash compute_hash(StateView state) {
    return XXH3_64bits(state.data.data(), state.data.size()) + (state.position * 0x9E3779B97F4A7C15);
  }

  [[gnu::always_inline]] static bool compute_keys(Batch& batch) {
    const auto get_target = batch.make_target_getter();
    for (Batch::CandidateState& candidate : batch.candidates)
      candidate.key = {compute_hash(get_target(candidate.edge_index)), 0};
    return true;
  }
  void prefetch(const StateCompressor::Key& key) const { __builtin_prefetch(&slots_[get_bucket_index(key[0])]); }
  static constexpr bool has_exact_keys = false;
  /// Removes most visited states from the candidates of `batch`, and sets the targets of their edges. The set must not
  /// be empty.
  void remove_visited(Batch& batch) const;

  /// Returns the id of `state`, or 0 for any state if they are not numbered. If it is absent, it returns `no_state` and
  /// sets `free_slot` to the slot for `insert`.
  [[gnu::always_inline]] StateId find(const StateCompressor::Key& key, const StateView& state,
                                      std::size_t& free_slot) const {
    for (std::size_t bucket = get_bucket_index(key[0]);; bucket = slots_.get_next_bucket(bucket)) {
      const BucketScan scan_result = scan_bucket(bucket, key[0]);
      for (const Slots::Slot& slot : std::span(&slots_[bucket], scan_result.entry == 0 ? 0 : scan_result.used_count)) {
        const std::uint64_t entry = Slots::load_word(slot[0]);
        if ((entry ^ key[0]) <= address_mask && is_record_equal(get_record(entry), state))
          return get_state_id(get_record(entry));
      }
      free_slot = bucket + scan_result.used_count;
      if (scan_result.used_count < Slots::slots_per_bucket) return no_state;
    }
  }

  void insert(const StateCompressor::Key& key, const StateView& state, std::size_t free_slot) {
    slots_.store_slot(free_slot, {(key[0] & ~address_mask) | (states_.append(state) + 1)});
  }

  bool has_capacity_for(std::size_t extra_count) const { return states_.size() + extra_count <= slots_.get_capacity(); }
  std::size_t get_byte_count() const { return slots_.get_byte_count(); }
  void grow(unsigned thread_count);

 private:
  static constexpr std::uint64_t address_mask = (std::uint64_t{1} << StateList::address_bits) - 1;
  static constexpr std::size_t typical_record_bytes = 27;
  using Slots = HashBucketArray<1>;

  struct BucketScan {
    std::uint64_t entry = 0;  ///< This is a slot with the same hash bits, or 0.
    std::size_t used_count = 0;

    bool should_continue() const { return (entry | (Slots::slots_per_bucket - used_count)) == 0; }
  };

  /// Returns the first slot with the same high bits as `hash`, or 0 if there is none.
  std::uint64_t find_likely_entry(Hash hash) const {
    std::size_t bucket = get_bucket_index(hash);
    BucketScan scan_result = scan_bucket(bucket, hash);
    while (scan_result.should_continue()) [[unlikely]] {
      bucket = slots_.get_next_bucket(bucket);
      scan_result = scan_bucket(bucket, hash);
    }
    return scan_result.entry;
  }
  const char* get_record(std::uint64_t entry) const { return states_.get_record((entry & address_mask) - 1); }
  void prefetch_record(std::uint64_t entry) const {
    __builtin_prefetch(get_record(entry));
    __builtin_prefetch(get_record(entry) + typical_record_bytes);
  }

  [[gnu::always_inline]] bool is_record_equal(const char* record, const StateView& state) const {
    const StateView stored = states_.read_state(record);
    const std::size_t size = state.data.size();
    if (stored.position != state.position || stored.data.size() != size) return false;
    // Most states are so short that calling memcmp would cost more than the comparison.
    const auto xor_words_at = [&](std::size_t offset) {
      std::uint64_t left = 0;
      std::uint64_t right = 0;
      std::memcpy(&left, stored.data.data() + offset, sizeof left);
      std::memcpy(&right, state.data.data() + offset, sizeof right);
      return left ^ right;
    };
    if (size >= 8 && size <= 16) return (xor_words_at(0) | xor_words_at(size - 8)) == 0;
    if (size > 16 && size <= 32)
      return (xor_words_at(0) | xor_words_at(8) | xor_words_at(size - 16) | xor_words_at(size - 8)) == 0;
    return stored.data == state.data;
  }

  StateId get_state_id(const char* record) const { return is_numbered_ ? StateList::read_id(record) : StateId{0}; }

  std::size_t get_bucket_index(Hash hash) const { return slots_.get_bucket_index(hash & ~address_mask); }

  /// Reads every slot of `bucket`, since an early exit would nearly always be mispredicted.
  [[gnu::always_inline]] BucketScan scan_bucket(std::size_t bucket, Hash hash) const {
    BucketScan scan_result;
    const Slots::Slot* const slots = &slots_[bucket];
#pragma GCC unroll 8
    for (std::size_t i = Slots::slots_per_bucket; i-- > 0;) {
      const std::uint64_t entry = Slots::load_word(slots[i][0]);
      scan_result.entry =
          __builtin_expect_with_probability((entry ^ hash) <= address_mask, 1, 0.5) ? entry : scan_result.entry;
      scan_result.used_count += entry != 0 ? 1 : 0;
    }
    return scan_result;
  }

  StateList& states_;
  bool is_numbered_;
  Slots slots_{64};
};

}  // namespace cordon::explore
