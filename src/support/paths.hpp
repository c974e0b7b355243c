#pragma once

#include "support/files.hpp"

namespace cordon::inline support {

/// Returns `path` without `.` and `..` components where possible. Unlike `lexically_normal`, the result names the same
/// file: a symbolic link that `..` follows is resolved. Other links are kept.
fs::path normalize_path(const fs::path& path);

}  // namespace cordon::inline support
