#include "support/assert.hpp"

#include <fmt/format.h>

#include <filesystem>
#include <stdexcept>

namespace cordon::inline support {

void throw_assertion_failure(const char* condition, std::source_location location) {
  throw std::logic_error(
      fmt::format("internal error: '{}' does not hold at {}:{}; please report this as a bug in Cordon", condition,
                  std::filesystem::path(location.file_name()).filename().string(), location.line()));
}

}  // namespace cordon::inline support
