#include "process/huge_pages.hpp"

#include <sys/mman.h>

#include <cstdint>
#include <fstream>
#include <sstream>
#include <vector>

#include "support/memory.hpp"

namespace cordon::inline process {
namespace {

/// This is MADV_COLLAPSE, which the headers of glibc have only since 2.37.
constexpr int collapse_advice = 25;
/// A process with less resident memory forks quickly enough.
constexpr std::size_t min_resident_size = std::size_t{32} << 20;

struct MemoryMapping {
  std::uintptr_t begin = 0;
  std::uintptr_t end = 0;
  std::size_t anonymous_size = 0;  ///< This many bytes are resident and belong to no file.
};

std::vector<MemoryMapping> read_memory_mappings() {
  std::vector<MemoryMapping> mappings;
  std::ifstream smaps("/proc/self/smaps");
  // A line "begin-end permissions ..." starts a mapping, and lines "Name: size kB" follow it.
  for (std::string line; std::getline(smaps, line);) {
    const std::string_view first_field = std::string_view(line).substr(0, line.find(' '));
    if (first_field == "Anonymous:" && !mappings.empty()) {
      mappings.back().anonymous_size = std::stoull(line.substr(first_field.size())) << 10U;
    } else if (!first_field.ends_with(':')) {
      MemoryMapping& mapping = mappings.emplace_back();
      char dash = 0;
      std::istringstream(line) >> std::hex >> mapping.begin >> dash >> mapping.end;
    }
  }
  return mappings;
}

}  // namespace

void collapse_heap_to_huge_pages() {
  if (get_resident_memory() < min_resident_size) return;
  for (const auto& [begin, end, anonymous_size] : read_memory_mappings()) {
    // Collapsing a sparse mapping, such as a thread's stack, would allocate its untouched pages.
    if (anonymous_size >= PageAllocation::huge_page_size && anonymous_size >= (end - begin) / 2)
      madvise(reinterpret_cast<void*>(begin), end - begin, collapse_advice);  // NOLINT(performance-no-int-to-ptr)
  }
}

}  // namespace cordon::inline process
