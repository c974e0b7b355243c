#include "support/paths.hpp"

#include <catch2/catch.hpp>

using namespace cordon;

TEST_CASE("a path without symbolic links is normalized as text") {
  const fs::path path = GENERATE("", ".", "./a", "a/./b/", "a/..", "a/b/../../..", "../../a", "/../a", "a//b/./../c");
  CHECK(normalize_path(path) == path.lexically_normal());
}

TEST_CASE("the parent of a symbolic link is the parent of its target") {
  const TemporaryFile directory(fs::canonical(fs::temp_directory_path()));
  const fs::path& root = directory.get_path();
  fs::create_directories(root / "real/project");
  fs::create_directory_symlink("real/project", root / "link");
  CHECK(normalize_path(root / "link/../a.cpp") == root / "real/a.cpp");
  CHECK(normalize_path(root / "link/./b/../../a.cpp") == root / "real/a.cpp");
  CHECK(normalize_path(root / "link/./a.cpp") == root / "link/a.cpp");
  fs::remove_all(root);
}
