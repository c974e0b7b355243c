#include "process/huge_pages.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <catch2/catch.hpp>
#include <fstream>

#include "support/memory.hpp"

using namespace cordon;

namespace {

std::size_t read_huge_page_bytes() {
  std::ifstream in("/proc/self/smaps_rollup");
  std::size_t kilobytes = 0;
  for (std::string word; in >> word && word != "AnonHugePages:";) {
  }
  in >> kilobytes;
  return kilobytes << 10U;
}

}  // namespace

TEST_CASE("a large heap moves to huge pages, and keeps its content") {
  constexpr int collapse_advice = 25;
  const PageAllocation probe(2 * PageAllocation::huge_page_size);
  std::ranges::fill_n(probe.data(), 2 * PageAllocation::huge_page_size, 'x');
  if (madvise(probe.data(), 2 * PageAllocation::huge_page_size, collapse_advice) != 0) {
    WARN("skipped: the kernel cannot collapse pages");
    return;
  }
  const std::string block(std::size_t{64} << 20, 'x');
  collapse_heap_to_huge_pages();
  CHECK(read_huge_page_bytes() >= block.size() / 2);
  CHECK(block.find_first_not_of('x') == std::string::npos);
}
