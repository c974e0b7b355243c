#pragma once

#include <cstddef>
#include <memory>

namespace cordon::inline support {

/// Data that one thread writes often must be this far from data that another uses, since processors fetch cache lines
/// in pairs.
inline constexpr std::size_t cache_line_padding = 128;

/// A block of zeroed memory. A large block uses huge pages, and is returned to the operating system when it is freed.
class PageAllocation {
 public:
  static constexpr std::size_t huge_page_size = std::size_t{2} << 20;

  PageAllocation() = default;
  explicit PageAllocation(std::size_t size);

  char* data() const { return memory_.get(); }
  /// Returns the whole huge pages between `begin_offset` and `end_offset` to the operating system.
  void release_range(std::size_t begin_offset, std::size_t end_offset) const;

 private:
  struct Deleter {
    std::size_t size;
    void operator()(char* memory) const;
  };
  std::unique_ptr<char, Deleter> memory_{nullptr, {0}};
};

/// Requests huge pages for `block`, which `malloc` allocated, if it is large.
void advise_huge_pages(void* block);

/// Returns the bytes that this process may use: the minimum of physical memory, its cgroup's limit and its own limits.
std::size_t get_available_memory();

/// Returns the resident set size of this process, in bytes.
std::size_t get_resident_memory();

}  // namespace cordon::inline support
