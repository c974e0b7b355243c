#pragma once

#include <array>
#include <bit>
#include <span>

#include "support/memory.hpp"

namespace cordon::inline support {

/// An array of trivial items that never move, so other threads may read earlier items while one thread appends. Each
/// block is twice as large as the previous one, and only the pages that are written take memory.
template <class T>
class StableArray {
 public:
  void push_back(const T& item) {
    if (free_slots_.empty()) [[unlikely]] {
      blocks_[block_count_] = PageAllocation((first_block_size << block_count_) * sizeof(T));
      free_slots_ = {reinterpret_cast<T*>(blocks_[block_count_].data()), first_block_size << block_count_};
      ++block_count_;
    }
    free_slots_.front() = item;
    free_slots_ = free_slots_.subspan(1);
  }
  const T& operator[](std::size_t index) const {
    return reinterpret_cast<T*>(blocks_[get_block_index(index)]
                                    .data())[index + first_block_size - (first_block_size << get_block_index(index))];
  }

 private:
  static constexpr std::size_t first_block_size = 16;

  static std::size_t get_block_index(std::size_t index) {
    return std::bit_width(index + first_block_size) - std::bit_width(first_block_size);
  }

  std::array<PageAllocation, 30> blocks_;
  alignas(cache_line_padding) std::size_t block_count_ = 0;
  std::span<T> free_slots_;
};

}  // namespace cordon::inline support
