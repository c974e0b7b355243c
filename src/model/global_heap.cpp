#include "model/global_heap.hpp"

#include <dlfcn.h>

#include <cstdlib>
#include <new>

// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming): every sanitizer's allocator defines it
extern "C" [[gnu::weak]] std::size_t __sanitizer_get_heap_size();

bool cordon::model::has_sanitizer_allocator() { return &__sanitizer_get_heap_size != nullptr; }

// ThreadSanitizer's operators cannot be replaced.
#if !__has_feature(thread_sanitizer)

namespace cordon::model {
namespace {

/// Calls the operator that the command's own hides. A sanitizer's operators check that `new` and `delete` match.
template <class Result, class... Parameter>
[[gnu::noinline]] Result call_next_operator(const char* symbol, Parameter... argument) {
  static const auto function = reinterpret_cast<Result (*)(Parameter...)>(dlsym(RTLD_NEXT, symbol));
  return function(argument...);
}

}  // namespace
}  // namespace cordon::model

[[gnu::noinline]] void* operator new(std::size_t size) {
  using namespace cordon::model;
  if (initialiser_depth > 0) [[unlikely]] {
    if (void* const block = global_heap.allocate_block(size)) return block;
  }
  if (void* const block = has_sanitizer_allocator() ? nullptr : std::malloc(size)) return block;
  return call_next_operator<void*>("_Znwm", size);
}

[[gnu::noinline]] void operator delete(void* block) noexcept {
  using namespace cordon::model;
  if (global_heap.contains(block)) return;
  has_sanitizer_allocator() ? call_next_operator<void>("_ZdlPv", block) : std::free(block);
}

[[gnu::noinline]] void operator delete(void* block, std::size_t size) noexcept {
  using namespace cordon::model;
  if (global_heap.contains(block)) return;
  has_sanitizer_allocator() ? call_next_operator<void>("_ZdlPvm", block, size) : std::free(block);
}

#endif
