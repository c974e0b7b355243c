#include "support/content_hash.hpp"

#include <fmt/format.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace cordon::inline support {

std::string compute_hash(std::string_view bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

std::string compute_file_hash(const fs::path& path) {
  std::error_code error;
  return fs::is_regular_file(path, error) ? compute_hash(read_file(path)) : "absent";
}

}  // namespace cordon::inline support
