#pragma once

#include "support/files.hpp"

namespace cordon::inline support {

/// Returns a 128-bit hash of `bytes`, in hexadecimal.
std::string compute_hash(std::string_view bytes);

/// Returns the hash of the content of `path`, or "absent" if it is not a regular file.
std::string compute_file_hash(const fs::path& path);

}  // namespace cordon::inline support
