#include "process/shared_memory.hpp"

#include <sys/mman.h>

namespace cordon::inline process {

std::shared_ptr<void> allocate_shared_memory(std::size_t size) {
  void* memory = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (memory == MAP_FAILED) throw std::bad_alloc();
  return {memory, [size](void* block) { munmap(block, size); }};
}

}  // namespace cordon::inline process
