#pragma once

#include <filesystem>
#include <functional>
#include <iosfwd>
#include <string>
#include <vector>

namespace cordon::inline support {

namespace fs = std::filesystem;

std::string read_file(const fs::path& path);
/// Returns the content of `path` without a byte-order mark. Throws an Error if it is not text, as UTF-16 is not.
std::string read_text_file(const fs::path& path);

/// Returns `pattern` itself if that file exists, and otherwise the files that match it as a shell pattern.
std::vector<fs::path> expand_glob(const fs::path& pattern);

/// A unique path in `directory`. The destructor removes the file at that path, if there is one.
class TemporaryFile {
 public:
  explicit TemporaryFile(const fs::path& directory, std::string_view extension = ".tmp");
  TemporaryFile(const TemporaryFile&) = delete;
  TemporaryFile& operator=(const TemporaryFile&) = delete;
  ~TemporaryFile();

  const fs::path& get_path() const { return path_; }

 private:
  fs::path path_;
};

/// Writes `path` atomically: the old content stays until `write` has returned. Throws an Error if that fails.
void write_file(const fs::path& path, std::function_ref<void(std::ostream&)> write);
void write_file(const fs::path& path, std::string_view content);

/// Throws the Error that write_file would throw for `path`, so that a command can fail before its long work.
void require_writable(const fs::path& path);

}  // namespace cordon::inline support
