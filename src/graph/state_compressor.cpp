#include "graph/state_compressor.hpp"

#include <algorithm>
#include <numeric>

namespace cordon::inline graph {
namespace {

/// Returns the word `index` of `bytes`, padded with zeros.
std::uint64_t load_word(Bytes bytes, std::size_t index) {
  std::uint64_t word = 0;
  if (8 * index < bytes.size()) bytes.copy(reinterpret_cast<char*>(&word), 8, 8 * index);
  return word;
}

}  // namespace

StateCompressor::StateCompressor(StateView base) : header_base_(get_header(base) ^ nonzero_bit) {
  for (std::size_t i = 0; i < max_word_count; ++i)
    groups_[i / lane_count].base[i % lane_count] = load_word(base.data, i);
  learn_varying_bits(base);
}

void StateCompressor::learn_varying_bits(StateView state) {
  const Bytes mask_bytes(byte_masks.data(), std::min(state.data.size(), max_state_size));
  for (std::size_t i = 0; 8 * i < mask_bytes.size(); ++i)
    groups_[i / lane_count].mask[i % lane_count] |=
        (load_word(state.data, i) ^ groups_[i / lane_count].base[i % lane_count]) & load_word(mask_bytes, i);
  header_mask_ |= get_header(state) ^ header_base_;
  size_ = (header_base_ | header_mask_) & ((1U << position_shift) - 1);
}

std::pair<std::size_t, std::uint64_t> StateCompressor::get_key_bits(std::size_t word_index) const {
  const WordGroup& group = groups_[word_index / lane_count];
  return {group.second_word_mask[word_index % lane_count] & 1U,
          std::rotl(group.mask[word_index % lane_count], static_cast<int>(group.rotation[word_index % lane_count]))};
}

bool StateCompressor::is_layout_valid() const {
  Key used_bits{header_mask_, 0};
  for (std::size_t i = 0; i < max_word_count; ++i) {
    const auto [key_word_index, bits] = get_key_bits(i);
    if ((std::exchange(used_bits[key_word_index], used_bits[key_word_index] | bits) & bits) != 0) return false;
  }
  return size_ <= max_state_size;
}

/// Places the words first fit, the fullest first. With `should_reserve_bits`, each byte reserves every bit that varies
/// in any byte, since those are likely to vary later.
bool StateCompressor::try_layout(std::size_t key_word_count, bool should_reserve_bits) {
  std::uint64_t common_bits = 0;
  for (std::size_t i = 0; should_reserve_bits && i < max_word_count; ++i)
    common_bits |= groups_[i / lane_count].mask[i % lane_count];
  for (int shift = 8; shift < 64; shift *= 2) common_bits |= std::rotl(common_bits, shift);
  const auto get_required_bits = [&](std::size_t i) {
    return groups_[i / lane_count].mask[i % lane_count] | (common_bits & load_word({byte_masks.data(), size_}, i));
  };
  std::vector<std::size_t> order(max_word_count);
  std::ranges::iota(order, 0);
  std::ranges::stable_sort(order, std::greater(), [&](std::size_t i) { return std::popcount(get_required_bits(i)); });
  Key used_bits{header_mask_, 0};
  return std::ranges::all_of(order, [&](std::size_t i) {
    for (std::size_t bit_offset = 0; bit_offset < 64 * key_word_count; ++bit_offset) {
      const std::size_t key_word_index = key_word_count - 1 - (bit_offset / 64);
      const std::uint64_t bits = std::rotl(get_required_bits(i), static_cast<int>(bit_offset % 64));
      if ((used_bits[key_word_index] & bits) != 0) continue;
      used_bits[key_word_index] |= bits;
      groups_[i / lane_count].rotation[i % lane_count] = bit_offset % 64;
      groups_[i / lane_count].second_word_mask[i % lane_count] = -key_word_index;
      return true;
    }
    return false;
  });
}

bool StateCompressor::compute_layout() {
  for (key_word_count_ = 1; size_ <= max_state_size && key_word_count_ <= std::tuple_size_v<Key>; ++key_word_count_) {
    if (try_layout(key_word_count_, true) || try_layout(key_word_count_, false)) return true;
  }
  return false;
}

StateView StateCompressor::decompress(const Key& key, StateBuffer& buffer) const {
  for (std::size_t i = 0; 8 * i < size_; ++i) {
    const WordGroup& group = groups_[i / lane_count];
    const std::uint64_t bits =
        std::rotr(key[group.second_word_mask[i % lane_count] & 1U], static_cast<int>(group.rotation[i % lane_count]));
    const std::uint64_t word = (bits & group.mask[i % lane_count]) ^ group.base[i % lane_count];
    std::memcpy(buffer.data() + (8 * i), &word, sizeof word);
  }
  const std::uint64_t header = (key[0] & header_mask_) ^ header_base_;
  return {static_cast<std::uint32_t>(header >> position_shift), {buffer.data(), header & ((1U << position_shift) - 1)}};
}

}  // namespace cordon::inline graph
