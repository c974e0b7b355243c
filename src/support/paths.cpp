#include "support/paths.hpp"

namespace cordon::inline support {

fs::path normalize_path(const fs::path& path) {
  fs::path result;
  for (const fs::path& component : path) {
    if (component == "..") {
      if (!result.has_filename()) result = result.parent_path();
      std::error_code ignored_error;
      if (fs::is_symlink(result, ignored_error)) result = fs::weakly_canonical(result);
    }
    result = (result / component).lexically_normal();
  }
  return result;
}

}  // namespace cordon::inline support
