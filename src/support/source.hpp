#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace cordon::inline support {

struct Source {
  std::string name;
  std::string text;
};

/// A range of a file that does not refer to its Source. Lines and columns count from 1, and columns count code points.
struct ResolvedRange {
  /// The part of the first line that surrounds the range.
  struct Excerpt {
    std::string text;
    std::size_t range_offset = 0;  ///< This many code points precede the range.
    std::size_t range_width = 0;

    auto operator<=>(const Excerpt&) const = default;
  };

  std::string file;
  std::size_t line = 0;
  std::optional<std::size_t> column = {};  ///< There is none if the range is a whole line.
  std::optional<Excerpt> excerpt = {};

  /// Returns a text such as "bst.cord:14:9".
  std::string format_location() const;
  /// Returns the excerpt, with the range underlined and `hint` beside it. There must be an excerpt.
  std::string format_excerpt(std::string_view hint) const;

  auto operator<=>(const ResolvedRange&) const = default;
};

/// A range of bytes in a Source, which must outlive it. A default SourceRange has no source.
struct SourceRange {
  const Source* source = nullptr;
  std::uint32_t begin = 0;
  std::uint32_t end = 0;

  std::string_view get_text() const;
  /// Computes the line, the column and the excerpt. There must be a source.
  ResolvedRange resolve() const;
  std::string format_location() const { return resolve().format_location(); }
  std::string format_excerpt(std::string_view hint) const { return resolve().format_excerpt(hint); }
};

}  // namespace cordon::inline support
