#include "support/source.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "support/assert.hpp"

namespace cordon::inline support {
namespace {

/// An excerpt shows this many bytes of a long line on each side of the caret.
constexpr std::size_t context_bytes = 100;

bool is_utf8_continuation(char byte) { return (static_cast<unsigned char>(byte) & 0xC0) == 0x80; }

std::size_t count_code_points(std::string_view text) {
  return text.size() - std::ranges::count_if(text, is_utf8_continuation);
}

struct SourceLine {
  std::size_t number = 1;
  std::size_t begin = 0;
  std::size_t end = 0;
};

SourceLine find_line(std::string_view text, std::size_t offset) {
  SourceLine line;
  for (std::size_t index = 0; index < offset; ++index) {
    if (text[index] == '\n' || (text[index] == '\r' && !text.substr(index).starts_with("\r\n"))) {
      line = {line.number + 1, index + 1};
    }
  }
  line.end = std::min(text.find_first_of("\r\n", offset), text.size());
  return line;
}

}  // namespace

std::string_view SourceRange::get_text() const {
  return source == nullptr ? std::string_view() : std::string_view(source->text).substr(begin, end - begin);
}

ResolvedRange SourceRange::resolve() const {
  CORDON_ASSERT(source != nullptr);
  const std::string_view source_text = source->text;
  const SourceLine line = find_line(source_text, begin);
  std::size_t excerpt_begin = begin - std::min(begin - line.begin, context_bytes);
  std::size_t excerpt_end = std::min(line.end, begin + context_bytes);
  while (excerpt_begin < begin && is_utf8_continuation(source_text[excerpt_begin])) ++excerpt_begin;
  while (excerpt_end < line.end && is_utf8_continuation(source_text[excerpt_end])) ++excerpt_end;
  std::string excerpt_text(source_text.substr(excerpt_begin, excerpt_end - excerpt_begin));
  std::ranges::replace_if(excerpt_text, [](unsigned char c) { return c < ' '; }, ' ');
  const std::size_t underline_width =
      count_code_points(source_text.substr(begin, std::min<std::size_t>(end, excerpt_end) - begin));
  return {source->name, line.number, count_code_points(source_text.substr(line.begin, begin - line.begin)) + 1,
          ResolvedRange::Excerpt{std::move(excerpt_text),
                                 count_code_points(source_text.substr(excerpt_begin, begin - excerpt_begin)),
                                 underline_width}};
}

std::string ResolvedRange::format_location() const {
  return column ? fmt::format("{}:{}:{}", file, line, *column) : fmt::format("{}:{}", file, line);
}

std::string ResolvedRange::format_excerpt(std::string_view hint) const {
  CORDON_ASSERT(excerpt.has_value());
  return fmt::format("{:5} | {}\n      | {}^{}{}{}", line, excerpt->text, std::string(excerpt->range_offset, ' '),
                     std::string(std::max<std::size_t>(excerpt->range_width, 1) - 1, '~'), hint.empty() ? "" : " ",
                     hint);
}

}  // namespace cordon::inline support
