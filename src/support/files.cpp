#include "support/files.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <glob.h>
#include <unistd.h>

#include <boost/locale/utf.hpp>
#include <cstring>
#include <fstream>
#include <random>
#include <sstream>

#include "support/error.hpp"
#include "support/interrupt.hpp"

namespace cordon::inline support {
namespace {

Error make_write_error(const fs::path& path, std::string_view reason) {
  return Error(fmt::format("cannot write '{}': {}", path.string(), reason),
               "choose a file in a directory that exists, is writable and has free space");
}

/// Returns the file that a write to `path` replaces, which for a symbolic link is its target.
fs::path resolve_write_target(const fs::path& path) {
  std::error_code error;
  const fs::path resolved = fs::weakly_canonical(fs::absolute(path), error);
  return error ? path : resolved;
}

/// Throws an Error at the first byte of `text`, the content of `path`, that is not valid UTF-8.
void require_utf8(const fs::path& path, const std::string& text) {
  namespace utf = boost::locale::utf;
  for (auto next = text.begin(); next != text.end();) {
    const auto offset = static_cast<std::uint32_t>(next - text.begin());
    if (utf::is_valid_codepoint(utf::utf_traits<char>::decode(next, text.end()))) continue;
    const Source valid_part{path.string(), text.substr(0, offset)};
    throw Error({&valid_part, offset, offset},
                fmt::format("the byte 0x{:02X} is not UTF-8; the file may be in Windows-1252 or another code page",
                            static_cast<unsigned char>(text[offset])),
                "save it as UTF-8");
  }
}

/// A file that has no name until it is complete, so that a killed process leaves nothing behind. On a file system
/// without O_TMPFILE it is an ordinary file at `link_path`.
class UnlinkedFile {
 public:
  explicit UnlinkedFile(fs::path link_path)
      : link_path_(std::move(link_path)),
        descriptor_(open(link_path_.parent_path().c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666)) {}
  UnlinkedFile(const UnlinkedFile&) = delete;
  UnlinkedFile& operator=(const UnlinkedFile&) = delete;
  ~UnlinkedFile() { close(descriptor_); }

  fs::path get_path() const {
    return descriptor_ < 0 ? link_path_ : fs::path("/proc/self/fd") / std::to_string(descriptor_);
  }
  bool link_into_directory() const {
    return descriptor_ < 0 ||
           linkat(AT_FDCWD, get_path().c_str(), AT_FDCWD, link_path_.c_str(), AT_SYMLINK_FOLLOW) == 0;
  }

 private:
  fs::path link_path_;
  int descriptor_;
};

}  // namespace

std::string read_file(const fs::path& path) {
  const std::ifstream in(path, std::ios::binary);
  if (!in || fs::is_directory(path)) {
    throw Error(fmt::format("cannot read '{}': {}", path.string(), std::strerror(in ? EISDIR : errno)));
  }
  std::ostringstream content;
  content << in.rdbuf();
  return std::move(content).str();
}

std::string read_text_file(const fs::path& path) {
  std::string text = read_file(path);
  if (text.contains('\0'))
    throw Error(fmt::format("'{}' is not UTF-8 text; it may be UTF-16", path.string()), "save it as UTF-8");
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  if (text.starts_with(byte_order_mark)) text.erase(0, byte_order_mark.size());
  require_utf8(path, text);
  return text;
}

std::vector<fs::path> expand_glob(const fs::path& pattern) {
  if (fs::exists(pattern)) return {pattern};
  glob_t matches{};
  glob(pattern.c_str(), 0, nullptr, &matches);
  std::vector<fs::path> files(matches.gl_pathv, matches.gl_pathv + matches.gl_pathc);
  globfree(&matches);
  return files;
}

TemporaryFile::TemporaryFile(const fs::path& directory, std::string_view extension) {
  std::random_device random;
  path_ = directory / fmt::format(".cordon-{:08x}{:08x}{}", random(), random(), extension);
}

TemporaryFile::~TemporaryFile() {
  std::error_code ignored;
  fs::remove(path_, ignored);
}

void require_writable(const fs::path& path) {
  const fs::path target = resolve_write_target(path);
  std::error_code status_error;
  const fs::file_status status = fs::status(target, status_error);
  if (fs::is_directory(status)) throw make_write_error(path, "it is a directory");
  if (!status_error && access(target.c_str(), W_OK) != 0) throw make_write_error(path, std::strerror(errno));
  if (!fs::is_other(status) && access((target.parent_path() / ".").c_str(), W_OK) != 0) {
    throw make_write_error(path, std::strerror(errno));
  }
}

void write_file(const fs::path& path, std::function_ref<void(std::ostream&)> write) {
  const auto write_to = [&](const fs::path& file) {
    std::ofstream out(file, std::ios::binary);
    if (out) write(out);
    out.close();
    if (!out) throw make_write_error(path, std::strerror(errno));
  };
  require_writable(path);
  const fs::path target = resolve_write_target(path);
  if (fs::is_other(target)) {  // A device or a pipe must not be replaced.
    write_to(target);
    return;
  }

  const TemporaryFile temporary_file(target.parent_path());
  const UnlinkedFile unlinked_file(temporary_file.get_path());
  const bool was_already_interrupted = is_interrupted();
  write_to(unlinked_file.get_path());
  if (!was_already_interrupted) throw_if_interrupted();
  if (!unlinked_file.link_into_directory()) throw make_write_error(path, std::strerror(errno));
  std::error_code error;
  if (fs::exists(target)) fs::permissions(temporary_file.get_path(), fs::status(target).permissions(), error);
  fs::rename(temporary_file.get_path(), target, error);
  if (error) throw make_write_error(path, error.message());
}

void write_file(const fs::path& path, std::string_view content) {
  write_file(path, [&](std::ostream& out) { out << content; });
}

}  // namespace cordon::inline support
