#include "support/cgroup.hpp"

#include <algorithm>
#include <fstream>

namespace cordon::inline support {

std::optional<std::size_t> find_cgroup_memory_limit(const fs::path& membership_file, const fs::path& mount_directory) {
  std::optional<std::size_t> min_limit;
  std::ifstream groups(membership_file);
  for (std::string line; std::getline(groups, line);) {
    // Each line is "number:controllers:group", and only the group may contain a colon.
    const std::size_t group_offset = line.find(':', line.find(':') + 1) + 1;
    for (std::string group = line.substr(group_offset) + '/'; group.contains('/');) {
      group.erase(group.rfind('/'));
      for (const std::string& file : {group + "/memory.max", "/memory" + group + "/memory.limit_in_bytes"}) {
        if (std::size_t limit = 0; std::ifstream(mount_directory.string() + file) >> limit)
          min_limit = std::min(min_limit.value_or(limit), limit);
      }
    }
  }
  return min_limit;
}

}  // namespace cordon::inline support
