#pragma once

#include <cstddef>
#include <cstdlib>
#include <cstring>
#include <new>
#include <string_view>
#include <utility>

namespace cordon {

/// A dynamic array of trivially copyable items that can be written before its size is known. Unlike a standard
/// container, it has the same layout under all compiler flags, so `cordon` and a module can both append to it.
template <class T>
class Buffer {
 public:
  Buffer() = default;
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;
  Buffer(Buffer&& other) noexcept { *this = std::move(other); }
  Buffer& operator=(Buffer&& other) noexcept {
    std::swap(items_, other.items_);
    std::swap(size_, other.size_);
    std::swap(capacity_, other.capacity_);
    return *this;
  }
  ~Buffer() { std::free(items_); }

  /// Reserves capacity for `count` more items and returns a pointer to the first. Items written there are part of the
  /// buffer only after `commit_tail`.
  T* reserve_tail(std::size_t count) {
    if (size_ + count >= capacity_) [[unlikely]] {
      grow(size_ + count);
    }
    return items_ + size_;
  }
  void commit_tail(const T* end) { size_ = static_cast<std::size_t>(end - items_); }
  void append(const T* items, std::size_t count) {
    T* target = reserve_tail(count);
    if (count != 0) std::memcpy(target, items, count * sizeof(T));
    size_ += count;
  }
  void push_back(const T& item) {
    *reserve_tail(1) = item;
    ++size_;
  }
  void truncate(std::size_t size) { size_ = size; }
  void clear() { size_ = 0; }

  std::size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  T* begin() const { return items_; }
  T* end() const { return items_ + size_; }
  T& operator[](std::size_t index) const { return items_[index]; }

 private:
  [[gnu::noinline]] void grow(std::size_t required_size) {
    const std::size_t capacity = (2 * required_size) + 64;
    void* items = std::realloc(items_, capacity * sizeof(T));  // NOLINT(bugprone-sizeof-expression): T may be a pointer
    if (items == nullptr) throw std::bad_alloc();
    items_ = static_cast<T*>(items);
    capacity_ = capacity;
  }

  T* items_ = nullptr;
  std::size_t size_ = 0;
  std::size_t capacity_ = 0;
};

/// A value or a state in the packed encoding of its Type.
using Bytes = std::string_view;

inline Bytes to_bytes(const Buffer<char>& buffer) { return {buffer.begin(), buffer.size()}; }

}  // namespace cordon
