#include "support/files.hpp"

#include <catch2/catch.hpp>

#include "support/error.hpp"

using namespace cordon;

TEST_CASE("a write that throws leaves the old content") {
  const TemporaryFile file(fs::temp_directory_path());
  write_file(file.get_path(), "old");
  const auto write_partially = [](std::ostream& out) {
    out << "new" << std::flush;
    throw Error("failed");
  };
  CHECK_THROWS_AS(write_file(file.get_path(), write_partially), Error);
  CHECK(read_file(file.get_path()) == "old");
}

TEST_CASE("a write through a symbolic link replaces its target, and keeps its permissions") {
  const TemporaryFile target(fs::temp_directory_path());
  const TemporaryFile link(fs::temp_directory_path());
  write_file(target.get_path(), "old");
  fs::permissions(target.get_path(), fs::perms::owner_all);
  fs::create_symlink(target.get_path(), link.get_path());
  write_file(link.get_path(), "new");
  CHECK(fs::is_symlink(link.get_path()));
  CHECK(read_file(target.get_path()) == "new");
  CHECK(fs::status(target.get_path()).permissions() == fs::perms::owner_all);
}

TEST_CASE("a text file loses its byte-order mark, and UTF-16 is rejected") {
  const TemporaryFile file(fs::temp_directory_path());
  write_file(file.get_path(), "\xEF\xBB\xBFtext");
  CHECK(read_text_file(file.get_path()) == "text");
  write_file(file.get_path(), std::string("\xFF\xFEt\0", 4));
  CHECK_THROWS_AS(read_text_file(file.get_path()), Error);
}

TEST_CASE("a text file in a code page is rejected at its first invalid byte") {
  const TemporaryFile file(fs::temp_directory_path());
  write_file(file.get_path(), GENERATE("one\n\xC3\xA9t\xE9 three", "one\n\xC3\xA9t\xC3"));
  try {
    read_text_file(file.get_path());
    FAIL("read_text_file did not throw");
  } catch (const Error& error) {
    CHECK(error.diagnostics.back().range.value_or(ResolvedRange()).format_location() ==
          file.get_path().string() + ":2:3");
  }
}
