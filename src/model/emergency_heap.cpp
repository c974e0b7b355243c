#include "model/emergency_heap.hpp"

#include <dlfcn.h>
#include <malloc.h>

#include <algorithm>
#include <cstring>
#include <mutex>

#include "model/global_heap.hpp"
#include "model/loaded_object.hpp"

namespace cordon::model {
namespace {

constexpr std::size_t emergency_heap_capacity = std::size_t{256} << 20U;
/// The size of a block is stored this many bytes before it.
constexpr std::size_t block_header_size = BumpAllocator::alignment;

constinit BumpAllocator emergency_heap;
constinit std::atomic<bool> is_emergency_heap_full = false;
constinit void* (*library_calloc)(std::size_t, std::size_t) = nullptr;
constinit void (*library_free)(void*) = nullptr;

void* allocate_emergency_block(std::size_t size) {
  auto* const header = static_cast<std::byte*>(
      size < emergency_heap_capacity ? emergency_heap.allocate_block(block_header_size + size) : nullptr);
  if (header == nullptr) {
    is_emergency_heap_full = true;
    return library_calloc(1, size);
  }
  std::memcpy(header, &size, sizeof size);
  return header + block_header_size;
}

void* allocate_emergency_array(std::size_t count, std::size_t item_size) {
  std::size_t size = 0;
  return __builtin_mul_overflow(count, item_size, &size) ? nullptr : allocate_emergency_block(size);
}

void free_emergency_block(void* block) {
  if (is_emergency_heap_full && !emergency_heap.contains(block)) library_free(block);
}

void* resize_emergency_block(void* block, std::size_t size) {
  void* const resized = allocate_emergency_block(size);
  if (resized == nullptr || block == nullptr) return resized;
  std::size_t old_size = 0;
  if (emergency_heap.contains(block)) {
    std::memcpy(&old_size, static_cast<std::byte*>(block) - block_header_size, sizeof old_size);
  } else {
    old_size = malloc_usable_size(block);
  }
  std::memcpy(resized, block, std::min(old_size, size));
  free_emergency_block(block);
  return resized;
}

template <class Function>
void redirect_all_imports(std::string_view name, Function* replacement) {
  std::pair redirection(name, replacement);
  const auto redirect_in_object = [](dl_phdr_info* object, std::size_t /*size*/, void* data) {
    const auto [symbol, function] = *static_cast<std::pair<std::string_view, Function*>*>(data);
    LoadedObject(*object).redirect_import(symbol, function);
    return 0;
  };
  dl_iterate_phdr(redirect_in_object, &redirection);
}

}  // namespace

void switch_to_emergency_heap() {
  static std::once_flag once;
  std::call_once(once, [] {
    if (has_sanitizer_allocator() || !emergency_heap.reserve_memory(emergency_heap_capacity)) return;
    library_calloc = reinterpret_cast<decltype(library_calloc)>(dlsym(RTLD_DEFAULT, "calloc"));
    library_free = reinterpret_cast<decltype(library_free)>(dlsym(RTLD_DEFAULT, "free"));
    // Other threads are running, so the functions that take a block are redirected first.
    redirect_all_imports("free", free_emergency_block);
    redirect_all_imports("realloc", resize_emergency_block);
    redirect_all_imports("malloc", allocate_emergency_block);
    redirect_all_imports("calloc", allocate_emergency_array);
  });
}

}  // namespace cordon::model
