#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace cordon::inline support {

std::string to_lowercase(std::string_view text);

/// Splits `text` at any of `separators`, trims white space from each part, and drops the empty parts.
std::vector<std::string> split_string(std::string_view text, std::string_view separators);

/// Returns "C" for "A.B.C" and for "A::B::C".
std::string get_unqualified_name(std::string_view qualified);

/// Returns "1 state" or "2 states" for the noun "state".
std::string format_count(std::uint64_t count, std::string_view noun);

/// Returns the size in bytes of the first UTF-8 character of `text`, or 0 if it is a control character or invalid.
std::size_t get_printable_char_size(std::string_view text);

/// Returns `text` as a Cord literal between two `quote` characters.
std::string quote_string(std::string_view text, char quote = '"');

/// Replaces control characters and invalid UTF-8 by escape sequences, so that the result is one printable line.
std::string escape_unprintable(std::string_view text);
/// Applies escape_unprintable to each line of `text`, and ends each with a newline.
std::string escape_unprintable_lines(const std::string& text);

/// Truncates `text` at a character boundary to at most `limit` bytes, and appends "..." if it was longer.
std::string truncate_text(std::string text, std::size_t limit);

/// Formats each of `items` with `format_item`, and joins the results with `separator`.
template <class Range, class Formatter>
std::string join_strings(const Range& items, std::string_view separator, Formatter format_item) {
  std::string text;
  std::string_view next_separator;
  for (const auto& item : items) {
    text.append(next_separator).append(format_item(item));
    next_separator = separator;
  }
  return text;
}

template <class Range>
std::string join_strings(const Range& texts, std::string_view separator = ", ") {
  return join_strings(texts, separator, [](std::string_view text) { return text; });
}

}  // namespace cordon::inline support
