#pragma once

// Memory that a process shares with the processes that it forks later. Its content survives the crash of any of them.
// The classes here are handles: a copy refers to the same memory.

#include <algorithm>
#include <memory>
#include <span>
#include <string>

#include "support/assert.hpp"

namespace cordon::inline process {

/// Maps `size` zeroed bytes, of which only the pages that are touched take memory. Throws std::bad_alloc.
std::shared_ptr<void> allocate_shared_memory(std::size_t size);

/// Holds one value-initialized `T` in shared memory. `T` must not own other memory.
template <class T>
  requires std::is_trivially_destructible_v<T>
class SharedValue {
 public:
  T& operator*() const { return *value_; }
  T* operator->() const { return value_; }

 private:
  std::shared_ptr<void> memory_ = allocate_shared_memory(sizeof(T));
  T* value_ = new (memory_.get()) T();
};

/// Holds up to `capacity` items in shared memory. It has no lock, so only one process may use it at a time.
template <class T>
  requires std::is_trivially_copyable_v<T>
class SharedList {
 public:
  explicit SharedList(std::size_t capacity)
      : capacity_(capacity), memory_(allocate_shared_memory(sizeof(std::size_t) + (capacity * sizeof(T)))) {}

  /// Does nothing if the list is full.
  void push_back(const T& item) { append({&item, 1}); }
  /// Appends all of `new_items`, or none if they do not fit. Returns whether they fit.
  bool append(std::span<const T> new_items) {
    if (get_size_field() + new_items.size() > capacity_) return false;
    std::ranges::copy(new_items, data() + get_size_field());
    get_size_field() += new_items.size();
    return true;
  }
  /// Replaces the content with as many of `new_items` as fit.
  void assign(std::span<const T> new_items) {
    clear();
    append(new_items.first(std::min(new_items.size(), capacity_)));
  }
  void pop_back() {
    CORDON_DEBUG_ASSERT(!empty());
    --get_size_field();
  }
  void clear() { get_size_field() = 0; }

  /// The size is clamped, because faulty code in a worker may have overwritten it.
  std::size_t size() const { return std::min(get_size_field(), capacity_); }
  bool empty() const { return size() == 0; }
  std::span<T> get_items() const { return {data(), size()}; }

 private:
  std::size_t& get_size_field() const { return *static_cast<std::size_t*>(memory_.get()); }
  T* data() const { return reinterpret_cast<T*>(&get_size_field() + 1); }

  std::size_t capacity_;
  std::shared_ptr<void> memory_;
};

inline std::string copy_to_string(const SharedList<char>& list) { return {list.get_items().data(), list.size()}; }

}  // namespace cordon::inline process
