#include "support/cgroup.hpp"

#include <catch2/catch.hpp>

using namespace cordon;

TEST_CASE("the memory limit of a control group is found, also if its path has a colon") {
  const TemporaryFile directory(fs::temp_directory_path());
  const fs::path& root = directory.get_path();
  fs::create_directories(root / "pod:1/job");
  write_file(root / "cgroup", "0::/pod:1/job\n");
  write_file(root / "pod:1/job/memory.max", "max\n");
  CHECK_FALSE(find_cgroup_memory_limit(root / "cgroup", root));
  write_file(root / "pod:1/memory.max", "5000\n");
  CHECK(find_cgroup_memory_limit(root / "cgroup", root) == 5000U);

  fs::create_directories(root / "memory/a:b");
  write_file(root / "cgroup", "4:memory:/a:b\n");
  write_file(root / "memory/a:b/memory.limit_in_bytes", "3000\n");
  CHECK(find_cgroup_memory_limit(root / "cgroup", root) == 3000U);
  fs::remove_all(root);
}
