#pragma once

#include <sys/mman.h>

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <span>

namespace cordon::model {

/// Allocates zeroed blocks from one mapping, independently of `malloc`, and never frees them. It is thread-safe.
class BumpAllocator {
 public:
  static constexpr std::size_t alignment = alignof(std::max_align_t);

  /// Reserves `capacity` bytes of address space, unless it already has some. Returns whether it has.
  bool reserve_memory(std::size_t capacity) {
    if (capacity_ != 0) return true;
    void* const memory =
        mmap(nullptr, capacity, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (memory == MAP_FAILED) return false;
    begin_ = static_cast<std::byte*>(memory);
    capacity_ = capacity;
    return true;
  }

  /// Returns null if fewer than `size` bytes are left.
  void* allocate_block(std::size_t size) {
    if (size >= capacity_) return nullptr;
    const std::size_t padded_size = ((size / alignment) + 1) * alignment;
    std::size_t offset = used_size_;
    while (offset + padded_size <= capacity_) {
      if (used_size_.compare_exchange_weak(offset, offset + padded_size)) return begin_ + offset;
    }
    return nullptr;
  }

  bool contains(const void* address) const {
    const auto begin = reinterpret_cast<std::uintptr_t>(begin_.load(std::memory_order_relaxed));
    return reinterpret_cast<std::uintptr_t>(address) - begin < capacity_.load(std::memory_order_relaxed);
  }
  std::span<std::byte> get_used_bytes() const { return {begin_.load(), used_size_.load()}; }

 private:
  std::atomic<std::byte*> begin_ = nullptr;
  std::atomic<std::size_t> capacity_ = 0;
  std::atomic<std::size_t> used_size_ = 0;
};

}  // namespace cordon::model
