#pragma once

#include <optional>

#include "support/files.hpp"

namespace cordon::inline support {

/// Returns the lowest memory limit in bytes of the control groups in `membership_file`, which has the format of
/// /proc/self/cgroup, and of their ancestors. The groups are mounted at `mount_directory`.
std::optional<std::size_t> find_cgroup_memory_limit(const fs::path& membership_file, const fs::path& mount_directory);

}  // namespace cordon::inline support
