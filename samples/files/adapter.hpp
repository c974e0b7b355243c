#pragma once

#include <fcntl.h>
#include <unistd.h>

#include <filesystem>
#include <optional>
#include <string>

#include "types.hpp"

// The system under test is the operating system. Where the model has a File, this has a file descriptor.
class Posix {
 public:
  Posix() = default;
  Posix(const Posix&) = delete;
  Posix& operator=(const Posix&) = delete;
  ~Posix() { unlink(path_.c_str()); }

  std::optional<int> Open(Options options) {
    int flags = options.access == Access::Read ? O_RDONLY : O_WRONLY;
    if (options.access == Access::Both) flags = O_RDWR;
    if (options.create) flags |= O_CREAT;
    if (options.exclusive) flags |= O_EXCL;
    if (options.truncate) flags |= O_TRUNC;
    if (options.append) flags |= O_APPEND;
    const int file = open(path_.c_str(), flags, S_IRUSR | S_IWUSR);
    return file < 0 ? std::nullopt : std::optional(file);
  }

  static bool Write(int file, const std::string& text) { return write(file, text.data(), text.size()) >= 0; }

  static std::optional<std::string> ReadAll(int file) {
    std::string bytes(100, '\0');
    const ssize_t size = pread(file, bytes.data(), bytes.size(), 0);
    return size < 0 ? std::nullopt : std::optional(bytes.substr(0, size));
  }

  static void Close(int file) { close(file); }

  std::size_t Size() const { return std::filesystem::exists(path_) ? std::filesystem::file_size(path_) : 0; }

 private:
  std::filesystem::path path_ = std::filesystem::temp_directory_path() / ("cordon-files-" + std::to_string(getpid()));
};
