#include "explore/packed_state_set.hpp"

namespace cordon::explore {

/// The first pass finds the likely record of each candidate, and the second compares the two, so both can prefetch.
[[gnu::flatten]] void PackedStateSet::remove_visited(Batch& batch) const {
  const std::span<Batch::CandidateState> candidates(batch.candidates.begin(), batch.candidates.end());
  for (std::size_t index = 0; index < candidates.size() + prefetch_distance; ++index) {
    if (index < candidates.size()) prefetch(candidates[index].key);
    if (index >= prefetch_distance)
      candidates[index - prefetch_distance].key[1] = find_likely_entry(candidates[index - prefetch_distance].key[0]);
  }
  Batch::CandidateState* output = candidates.data();
  for (const Batch::CandidateState& candidate : candidates) {
    if (&candidate + prefetch_distance < candidates.data() + candidates.size())
      prefetch_record(std::max<std::uint64_t>((&candidate)[prefetch_distance].key[1], 1));
    if (candidate.key[1] == 0 ||
        !is_record_equal(get_record(candidate.key[1]), batch.get_target(candidate.edge_index))) {
      if (is_numbered_) batch.edges[candidate.edge_index].target = no_state;
      *output++ = candidate;
    } else if (is_numbered_) {
      batch.edges[candidate.edge_index].target = get_state_id(get_record(candidate.key[1]));
    }
  }
  batch.candidates.commit_tail(output);
}

void PackedStateSet::grow(unsigned thread_count) {
  if (slots_.get_bucket_count() * Slots::slots_per_bucket == std::size_t{1} << (64 - StateList::address_bits))
    throw std::bad_alloc();
  slots_.grow(2 * slots_.get_bucket_count(), thread_count,
              [](const Slots::Slot& slot) { return slot[0] & ~address_mask; });
}

}  // namespace cordon::explore
