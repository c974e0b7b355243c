#include "support/memory.hpp"

#include <malloc.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <fstream>

#include "support/cgroup.hpp"

namespace cordon::inline support {
PageAllocation::PageAllocation(std::size_t size) {
  void* memory = size < huge_page_size
                     ? std::calloc(size, 1)
                     : mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (memory == nullptr || memory == MAP_FAILED) throw std::bad_alloc();
  if (size >= huge_page_size) madvise(memory, size, MADV_HUGEPAGE);
  memory_ = {static_cast<char*>(memory), {size}};
}

void PageAllocation::release_range(std::size_t begin_offset, std::size_t end_offset) const {
  begin_offset = (begin_offset + huge_page_size - 1) / huge_page_size * huge_page_size;
  end_offset = end_offset / huge_page_size * huge_page_size;
  if (begin_offset < end_offset) madvise(data() + begin_offset, end_offset - begin_offset, MADV_DONTNEED);
}

void PageAllocation::Deleter::operator()(char* memory) const {
  if (size < huge_page_size) {
    std::free(memory);
  } else {
    munmap(memory, size);
  }
}

/// The advice covers the whole mapping, since advice for a part would split it and force `realloc` to copy.
void advise_huge_pages(void* block) {
  const std::size_t size = malloc_usable_size(block);
  const std::size_t page_offset = reinterpret_cast<std::uintptr_t>(block) % sysconf(_SC_PAGESIZE);
  if (size >= 2 * PageAllocation::huge_page_size)
    madvise(static_cast<char*>(block) - page_offset, page_offset + size, MADV_HUGEPAGE);
}

std::size_t get_available_memory() {
  std::size_t min_limit = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
  if (const auto limit = find_cgroup_memory_limit("/proc/self/cgroup", "/sys/fs/cgroup"))
    min_limit = std::min(min_limit, *limit);
  for (const auto resource : {RLIMIT_AS, RLIMIT_DATA}) {
    if (rlimit limit{}; getrlimit(resource, &limit) == 0) min_limit = std::min<std::size_t>(min_limit, limit.rlim_cur);
  }
  return min_limit;
}

std::size_t get_resident_memory() {
  std::size_t mapped_page_count = 0;
  std::size_t resident_page_count = 0;
  std::ifstream("/proc/self/statm") >> mapped_page_count >> resident_page_count;
  return resident_page_count * sysconf(_SC_PAGESIZE);
}

}  // namespace cordon::inline support
