#pragma once

#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <stdexcept>
#include <string>
#include <system_error>

#include "types.hpp"

namespace fs = std::filesystem;

// The system under test is the standard library, in a fresh temporary directory.
class Scratch {
 public:
  Scratch() = default;
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch() { fs::remove_all(root_, code_); }

  Error CreateDirectory(const std::string& path) {
    fs::create_directory(at(path), code_);
    return error();
  }

  Error Write(const std::string& path, const std::string& text) {
    std::ofstream file(at(path));
    code_.assign(file ? 0 : errno, std::generic_category());
    file << text;
    return error();
  }

  Error Remove(const std::string& path) {
    fs::remove(at(path), code_);
    return error();
  }

  Error RemoveAll(const std::string& path, int& count) {
    count = static_cast<int>(fs::remove_all(at(path), code_));
    return error();
  }

  Error Rename(const std::string& from, const std::string& to) {
    fs::rename(at(from), at(to), code_);
    return error();
  }

  Error CopyFile(const std::string& from, const std::string& to, bool overwrite) {
    fs::copy_file(at(from), at(to), overwrite ? fs::copy_options::overwrite_existing : fs::copy_options::none, code_);
    return error();
  }

  Listing List() const {
    Listing listing;
    for (const auto& entry : fs::recursive_directory_iterator(root_)) {
      auto& text = listing[entry.path().lexically_relative(root_).string()];
      if (entry.is_regular_file()) std::getline(std::ifstream(entry.path()), text.emplace(), '\0');
    }
    return listing;
  }

 private:
  static fs::path fresh_directory() {
    std::string name = (fs::temp_directory_path() / "cordon-filesystem-XXXXXX").string();
    if (mkdtemp(name.data()) == nullptr) throw std::system_error(errno, std::generic_category(), name);
    return name;
  }

  // A scenario may name any path, so reject those that lead out.
  fs::path at(const fs::path& path) const {
    if (path.is_absolute() || path.string().find("..") != std::string::npos) throw std::invalid_argument(path.string());
    return root_ / path;
  }

  Error error() const {
    if (!code_) return Error::None;
    if (code_ == std::errc::no_such_file_or_directory) return Error::Missing;
    if (code_ == std::errc::file_exists) return Error::Exists;
    if (code_ == std::errc::not_a_directory) return Error::NotFolder;
    if (code_ == std::errc::is_a_directory) return Error::IsFolder;
    if (code_ == std::errc::directory_not_empty) return Error::NotEmpty;
    if (code_ == std::errc::invalid_argument) return Error::Invalid;
    throw std::system_error(code_);
  }

  fs::path root_ = fresh_directory();
  std::error_code code_;
};
