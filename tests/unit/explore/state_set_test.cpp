// Tests the hash tables that hold the visited states.

#include <catch2/catch.hpp>
#include <random>

#include "explore/state_store.hpp"

using namespace cordon;
using namespace cordon::explore;

namespace {

State make_counter_state(std::uint64_t number) {
  // Each bit of the number lies in a byte of its own, so a state takes several words.
  State state{static_cast<std::uint32_t>(number % 2), std::string(16, 'x')};
  for (std::size_t bit = 0; bit < state.data.size(); ++bit)
    state.data[bit] = static_cast<char>((number >> (bit + 1)) & 1U);
  return state;
}

/// Looks up random batches of states in `table`, inserts the new ones, and compares each answer with that of a map.
/// `alter_key` may change the keys that the table computes.
template <class Table>
void check_against_map(Table& table, const StateList& states, std::uint32_t state_count, bool is_numbered,
                       const std::function<void(StateCompressor::Key&)>& alter_key = {}) {
  std::mt19937 random(state_count);
  std::map<State, StateId> oracle;
  Batch batch;
  for (std::uint32_t round = 0; round < state_count / 50; ++round) {
    batch.clear();
    for (int count = 0; count < 100; ++count)
      batch.add_root_candidate(make_counter_state(random() % state_count).to_view());
    batch.successors.data.reserve_tail(sizeof(StateCompressor::StateBuffer));
    for (std::size_t count = 0; count < batch.candidates.size(); ++count) batch.edges.push_back({LabelId{}, no_state});
    REQUIRE(table.compute_keys(batch));
    for (Batch::CandidateState& candidate : batch.candidates) {
      if (alter_key) alter_key(candidate.key);
    }

    if (!oracle.empty()) table.remove_visited(batch);
    std::size_t wrong_count = 0;
    for (std::uint32_t index = 0; index < batch.edges.size(); ++index) {
      if (std::ranges::contains(batch.candidates, index, &Batch::CandidateState::edge_index)) continue;
      const auto entry = oracle.find(copy_state(batch.get_target(index)));
      wrong_count += entry == oracle.end() || (is_numbered && batch.edges[index].target != entry->second) ? 1 : 0;
    }

    while (!table.has_capacity_for(batch.candidates.size())) table.grow(2);
    for (const Batch::CandidateState& candidate : batch.candidates) {
      const StateView state = batch.get_target(candidate.edge_index);
      const auto [entry, is_new] = oracle.try_emplace(copy_state(state), to_id<StateId>(oracle.size()));
      std::size_t free_slot = 0;
      const StateId id = table.find(candidate.key, state, free_slot);
      wrong_count += (id == no_state) != is_new || (!is_new && is_numbered && id != entry->second) ? 1 : 0;
      if (id == no_state) table.insert(candidate.key, state, free_slot);
    }
    REQUIRE(wrong_count == 0);
  }
  REQUIRE(states.size() == oracle.size());
  CHECK(std::ranges::all_of(oracle, [&](const auto& entry) { return states[entry.second] == entry.first; }));
}

template <std::size_t KeyWords, bool IsNumbered>
void check_compressed_set() {
  StateCompressor compressor(make_counter_state(0).to_view());
  compressor.learn_varying_bits(make_counter_state(UINT32_MAX).to_view());
  if (KeyWords == 2) compressor.learn_varying_bits({1, std::string(16, '\x3F')});
  REQUIRE(compressor.compute_layout());
  REQUIRE(compressor.get_key_word_count() == KeyWords);
  StateList states(IsNumbered);
  states.set_compressor(compressor);
  CompressedStateSet<KeyWords, IsNumbered> table(states, compressor);
  const std::size_t initial_bytes = table.get_byte_count();
  check_against_map(table, states, 16'000, IsNumbered);
  CHECK(table.get_byte_count() > initial_bytes);
}

}  // namespace

TEST_CASE("a packed state set agrees with a map") {
  const bool is_numbered = GENERATE(false, true);
  StateList states(is_numbered);
  PackedStateSet table(states, is_numbered);
  check_against_map(table, states, 5000, is_numbered);
}

TEST_CASE("a packed state set compares states exactly when their hashes collide") {
  // The largest hash selects the last bucket, so probing also wraps around.
  const std::uint64_t hash = GENERATE(std::uint64_t{1} << 63U, UINT64_MAX);
  StateList states(true);
  PackedStateSet table(states, true);
  check_against_map(table, states, 300, true, [&](StateCompressor::Key& key) { key[0] = hash; });
}

TEST_CASE("a compressed state set with one-word keys agrees with a map") {
  check_compressed_set<1, false>();
  check_compressed_set<1, true>();
}

TEST_CASE("a compressed state set with two-word keys agrees with a map") {
  check_compressed_set<2, false>();
  check_compressed_set<2, true>();
}

TEST_CASE("a bucket array that grows on several threads keeps each slot within reach of its bucket") {
  using Buckets = HashBucketArray<1>;
  Buckets buckets(std::size_t{1} << 16U);
  const auto find_slot = [&](std::uint64_t hash) {
    for (std::size_t bucket = buckets.get_bucket_index(hash);; bucket = buckets.get_next_bucket(bucket)) {
      for (std::size_t slot = bucket; slot < bucket + Buckets::slots_per_bucket; ++slot) {
        if (buckets[slot][0] == hash || buckets[slot][0] == 0) return slot;
      }
    }
  };
  std::mt19937_64 random(GENERATE(1, 2));
  std::vector<std::uint64_t> hashes(20'000);
  std::ranges::generate(hashes, std::ref(random));
  // These overflow the boundary between two shards, and the end of the array.
  for (std::uint64_t offset = 1; offset < 50; ++offset)
    hashes.append_range(std::array{(UINT64_MAX / 2) - offset, -offset});
  for (const std::uint64_t hash : hashes) buckets.store_slot(find_slot(hash), {hash});

  buckets.grow(std::size_t{3} << 15U, 4, [](const Buckets::Slot& slot) { return slot[0]; });
  CHECK(std::ranges::all_of(hashes, [&](std::uint64_t hash) { return buckets[find_slot(hash)][0] == hash; }));
  std::size_t used_count = 0;
  for (std::size_t bucket = 0; bucket < buckets.get_bucket_count(); ++bucket)
    used_count += buckets.count_used_slots(bucket * Buckets::slots_per_bucket);
  CHECK(used_count == hashes.size());
}
