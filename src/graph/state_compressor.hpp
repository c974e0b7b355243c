#pragma once

#include <array>
#include <bit>

#include "graph/state_list.hpp"

namespace cordon::inline graph {

/// Compresses a small state losslessly into a key of one or two words.
///
/// In most models, only a few bits of a state ever differ from a base state. Each word of the difference is rotated so
/// that its varying bits overlap no other word's, and the words are combined with XOR. The compressor learns which bits
/// vary from the states that it is shown.
class StateCompressor {
 public:
  static constexpr std::size_t max_state_size = StateList::max_compressed_state_size;
  /// The first word of a key is never 0.
  using Key = std::array<std::uint64_t, 2>;
  /// `compress` may read this many bytes from the start of a state's data, whatever its size.
  using StateBuffer = std::array<char, max_state_size>;

  explicit StateCompressor(StateView base);
  /// Records the bits in which `state` differs from the base. The keys of earlier states do not change.
  void learn_varying_bits(StateView state);
  /// Returns whether the current rotations keep all learned bits apart.
  bool is_layout_valid() const;
  /// Chooses new rotations, which changes all keys. Returns false if the learned bits do not fit in a key.
  bool compute_layout();

  std::size_t get_key_word_count() const { return key_word_count_; }

  /// Sets the `key` of each item to that of `get_state(item)`. Returns false if some state has a bit that was not
  /// learned.
  template <std::size_t KeyWordCount, class Item, class StateGetter>
  [[gnu::always_inline]] bool compress(std::span<Item> items, StateGetter get_state) const {
    const std::size_t size = size_;
    const std::uint64_t header_base = header_base_;
    std::uint64_t header_bits = 0;
    Lanes unlearned_bits{};
    for (Item& item : items) {
      const StateView state = get_state(item);
      const char* const mask_bytes = byte_masks.data() + max_state_size - std::min(state.data.size(), max_state_size);
      const std::uint64_t header = get_header(state) ^ header_base;
      header_bits |= header;
      Lanes first{header};
      Lanes second{};
      for (std::size_t offset = 0; offset < size; offset += sizeof(Lanes)) {
        const WordGroup& group = groups_[offset / sizeof(Lanes)];
        Lanes words;
        Lanes size_mask;
        std::memcpy(&words, state.data.data() + offset, sizeof words);
        std::memcpy(&size_mask, mask_bytes + offset, sizeof size_mask);
        words = (words ^ group.base) & size_mask;
        unlearned_bits |= words & ~group.mask;
        words = (words << group.rotation) | (words >> (-group.rotation & 63));
        first ^= KeyWordCount == 2 ? words & ~group.second_word_mask : words;
        if constexpr (KeyWordCount == 2) second ^= words & group.second_word_mask;
      }
      const Lanes pairs =
          __builtin_shufflevector(first, second, 0, 4, 2, 6) ^ __builtin_shufflevector(first, second, 1, 5, 3, 7);
      const auto key = __builtin_shufflevector(pairs, pairs, 0, 1) ^ __builtin_shufflevector(pairs, pairs, 2, 3);
      std::memcpy(&item.key, &key, sizeof(Key));
    }
    return (unlearned_bits[0] | unlearned_bits[1] | unlearned_bits[2] | unlearned_bits[3] |
            (header_bits & ~header_mask_)) == 0;
  }
  StateView decompress(const Key& key, StateBuffer& buffer) const;

 private:
  using Lanes = std::uint64_t __attribute__((vector_size(32), aligned(8)));
  static constexpr std::size_t lane_count = 4;
  static constexpr std::size_t max_word_count = max_state_size / 8;
  /// The parameters for four consecutive words of the data.
  struct WordGroup {
    Lanes base;
    Lanes mask;  ///< These bits vary.
    Lanes rotation;
    Lanes second_word_mask;  ///< A lane is all ones if that word goes into the second word of the key.
  };

  /// Bytes of ones followed by bytes of zeros, from which a mask for any size can be loaded.
  static constexpr auto byte_masks = [] {
    std::array<char, 2 * max_state_size> bytes{};
    for (std::size_t i = 0; i < max_state_size; ++i) bytes[i] = static_cast<char>(0xFF);
    return bytes;
  }();

  /// Returns the size and the position, which are not rotated. The top bit is set, so that no key is 0.
  static std::uint64_t get_header(const StateView& state) {
    return state.data.size() | (std::uint64_t{state.position} << position_shift) | nonzero_bit;
  }
  /// Returns the index of the key word that holds the data word `word_index`, and the bits that it occupies there.
  std::pair<std::size_t, std::uint64_t> get_key_bits(std::size_t word_index) const;

  bool try_layout(std::size_t key_word_count, bool should_reserve_bits);

  static constexpr std::uint64_t nonzero_bit = std::uint64_t{1} << 63;
  static constexpr unsigned position_shift = 24;

  std::array<WordGroup, max_word_count / lane_count> groups_{};
  std::uint64_t header_base_;
  std::uint64_t header_mask_ = 0;
  std::size_t size_ = 0;  ///< No state that can be compressed is larger.
  std::size_t key_word_count_ = 0;
};

}  // namespace cordon::inline graph
