#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <future>
#include <utility>
#include <vector>

#include "support/assert.hpp"
#include "support/memory.hpp"

namespace cordon::explore {

/// The slots of an open-addressing hash table. The first word of a free slot is 0. A bucket is identified by the index
/// of its first slot, fills from the front, and overflows into the next bucket. Any number of threads may read while
/// one writes.
template <std::size_t SlotWords>
class HashBucketArray {
 public:
  static constexpr std::size_t slots_per_bucket = 4;
  using Slot = std::array<std::uint64_t, SlotWords>;

  explicit HashBucketArray(std::size_t bucket_count) : bucket_count_(bucket_count), memory_(get_byte_count()) {}

  std::size_t get_bucket_count() const { return bucket_count_; }
  std::size_t get_byte_count() const { return bucket_count_ * slots_per_bucket * sizeof(Slot); }
  std::size_t get_capacity() const { return bucket_count_ * slots_per_bucket / 4 * 3; }

  /// Returns the bucket for `hash`. The mapping is monotonic, so it depends only on the high bits.
  std::size_t get_bucket_index(std::uint64_t hash) const {
    __extension__ using Uint128 = unsigned __int128;
    return static_cast<std::size_t>((Uint128{hash} * bucket_count_) >> 64U) * slots_per_bucket;
  }
  std::size_t get_next_bucket(std::size_t bucket) const {
    return bucket + slots_per_bucket == bucket_count_ * slots_per_bucket ? 0 : bucket + slots_per_bucket;
  }
  Slot& operator[](std::size_t index) const { return reinterpret_cast<Slot*>(memory_.data())[index]; }

  static std::uint64_t load_word(const std::uint64_t& word) {
    return std::atomic_ref(const_cast<std::uint64_t&>(word)).load(std::memory_order_acquire);
  }
  /// Stores `slot` at the free `index`. The first word is written last, so a reader that sees it also sees the rest.
  void store_slot(std::size_t index, const Slot& slot) {
    CORDON_DEBUG_ASSERT(index < bucket_count_ * slots_per_bucket && (*this)[index][0] == 0 && slot[0] != 0);
    for (std::size_t word_index = SlotWords; word_index-- > 0;)
      std::atomic_ref((*this)[index][word_index]).store(slot[word_index], std::memory_order_release);
  }
  [[gnu::always_inline]] std::size_t count_used_slots(std::size_t bucket) const {
    const Slot* const slots = &(*this)[bucket];
    std::size_t used_count = 0;
#pragma GCC unroll 4
    for (std::size_t i = 0; i < slots_per_bucket; ++i) used_count += load_word(slots[i][0]) != 0 ? 1 : 0;
    return used_count;
  }

  /// Rehashes into `bucket_count` buckets; no other thread may read meanwhile. Each of up to `thread_count` threads
  /// moves one shard of the old slots to the same shard of the new ones. The few slots that belong in another shard are
  /// inserted at the end.
  template <class HashFunction>
  void grow(std::size_t bucket_count, unsigned thread_count, HashFunction compute_hash) {
    CORDON_ASSERT(bucket_count > bucket_count_ && thread_count > 0);
    const HashBucketArray old_buckets = std::exchange(*this, HashBucketArray(bucket_count));
    const std::size_t shard_count =
        std::clamp<std::size_t>(old_buckets.get_byte_count() / min_shard_bytes, 1, thread_count);
    const auto rehash_one_shard = [&](std::size_t shard_index) {
      return rehash_shard(old_buckets, shard_index, shard_count, compute_hash);
    };
    std::vector<std::future<std::vector<Slot>>> futures;
    for (std::size_t shard_index = 1; shard_index < shard_count; ++shard_index)
      futures.push_back(std::async(rehash_one_shard, shard_index));
    std::vector<Slot> overflow_slots = rehash_one_shard(0);
    for (auto& future : futures) overflow_slots.append_range(future.get());
    for (const Slot& slot : overflow_slots) {
      std::size_t bucket = get_bucket_index(compute_hash(slot));
      while (!try_insert(bucket, slot)) bucket = get_next_bucket(bucket);
    }
  }

 private:
  static constexpr std::size_t min_shard_bytes = std::size_t{512} << 10;

  [[gnu::always_inline]] bool try_insert(std::size_t bucket, const Slot& slot) {
    const std::size_t used_count = count_used_slots(bucket);
    if (used_count != slots_per_bucket) (*this)[bucket + used_count] = slot;
    return used_count != slots_per_bucket;
  }

  std::pair<std::size_t, std::size_t> get_shard_range(std::size_t shard_index, std::size_t shard_count) const {
    return {bucket_count_ * shard_index / shard_count * slots_per_bucket,
            bucket_count_ * (shard_index + 1) / shard_count * slots_per_bucket};
  }

  /// Moves one shard, releasing the old memory as it goes. Returns the slots that fall outside the new shard.
  template <class HashFunction>
  std::vector<Slot> rehash_shard(const HashBucketArray& old_buckets, std::size_t shard_index, std::size_t shard_count,
                                 HashFunction compute_hash) {
    const auto [old_begin, old_end] = old_buckets.get_shard_range(shard_index, shard_count);
    const auto [begin, end] = get_shard_range(shard_index, shard_count);
    std::vector<Slot> overflow_slots;
    for (std::size_t index = old_begin; index < old_end; ++index) {
      if (index % (PageAllocation::huge_page_size / sizeof(std::uint64_t)) == 0)
        old_buckets.memory_.release_range(old_begin * sizeof(Slot), index * sizeof(Slot));
      const Slot slot = old_buckets[index];
      if (slot[0] == 0) continue;
      std::size_t bucket = get_bucket_index(compute_hash(slot));
      while (bucket >= begin && bucket < end && !try_insert(bucket, slot)) bucket += slots_per_bucket;
      if (bucket < begin || bucket >= end) overflow_slots.push_back(slot);
    }
    return overflow_slots;
  }

  std::size_t bucket_count_;
  PageAllocation memory_;
};

}  // namespace cordon::explore
