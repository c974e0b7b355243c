#pragma once

// This header allocates Cordon's own tables in a module. They change while b-threads run, so they cannot be in the
// module's globals, or in memory from `operator new` that those own: the command write-protects both.

#include <cstdlib>
#include <map>
#include <new>

namespace cordon::detail {

template <class T>
struct MallocAllocator {
  using value_type = T;

  MallocAllocator() = default;
  template <class Other>
  MallocAllocator(const MallocAllocator<Other>& /*unused*/) {}  // NOLINT(google-explicit-constructor): it rebinds

  static T* allocate(std::size_t count) {
    void* const memory = std::malloc(count * sizeof(T));  // NOLINT(bugprone-sizeof-expression): T may be a pointer
    if (memory == nullptr) throw std::bad_alloc();
    return static_cast<T*>(memory);
  }
  static void deallocate(T* items, std::size_t /*count*/) { std::free(static_cast<void*>(items)); }
  bool operator==(const MallocAllocator&) const = default;
};

template <class Key, class Value>
using InternTable = std::map<Key, Value, std::less<Key>, MallocAllocator<std::pair<const Key, Value>>>;

/// Returns a new value-initialised T that stays writable and is never destroyed.
template <class T>
T& create_writable() {
  return *new (static_cast<void*>(MallocAllocator<T>::allocate(1))) T();
}

}  // namespace cordon::detail
