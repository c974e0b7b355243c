#pragma once

#include <fmt/compile.h>

#include <functional>
#include <ostream>
#include <vector>

namespace cordon::formats {

/// Buffers formatted text, and writes it to a stream in large blocks.
class TextStream {
 public:
  explicit TextStream(std::ostream& out) : out_(out) {}

  template <class Format, class... Argument>
  void print(const Format& format, const Argument&... argument) {
    fmt::format_to(fmt::appender(buffer_), format, argument...);
    if (buffer_.size() > flush_threshold) flush();
  }
  /// Writes the buffered text. The destructor does not, so call this last.
  void flush() {
    out_.write(buffer_.data(), static_cast<std::streamsize>(buffer_.size()));
    buffer_.clear();
  }

 private:
  static constexpr std::size_t flush_threshold = std::size_t{1} << 16;

  std::ostream& out_;
  fmt::memory_buffer buffer_;
};

/// Caches a text for each dense id, which it computes on first use.
template <class Id>
class TextCache {
 public:
  explicit TextCache(std::function<std::string(Id)> make_text) : make_text_(std::move(make_text)) {}

  const std::string& operator[](Id id) {
    if (id >= texts_.size()) texts_.resize(std::size_t{id} + 1);
    if (texts_[id].empty()) texts_[id] = make_text_(id);
    return texts_[id];
  }

 private:
  std::function<std::string(Id)> make_text_;
  std::vector<std::string> texts_;
};

}  // namespace cordon::formats
