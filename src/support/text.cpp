#include "support/text.hpp"

#include <fmt/format.h>

#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/split.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <boost/locale/utf.hpp>

namespace cordon::inline support {
namespace {

std::string escape_characters(std::string_view text, std::string_view extra_characters) {
  constexpr std::string_view controls = "\n\r\t";
  const auto is_plain = [&](char c) { return c >= ' ' && c <= '~' && !std::ranges::contains(extra_characters, c); };
  std::string out(text.begin(), std::ranges::find_if_not(text, is_plain));
  text.remove_prefix(out.size());
  while (!text.empty()) {
    const std::size_t size = get_printable_char_size(text);
    if (size > 0) {
      if (extra_characters.contains(text[0])) out += '\\';
      out += text.substr(0, size);
    } else if (const auto control_index = controls.find(text[0]); control_index != std::string_view::npos) {
      out += {'\\', "nrt"[control_index]};
    } else {
      out += fmt::format("\\x{:02x}", static_cast<unsigned char>(text[0]));
    }
    text.remove_prefix(std::max<std::size_t>(size, 1));
  }
  return out;
}

}  // namespace

std::string to_lowercase(std::string_view text) { return boost::to_lower_copy(std::string(text)); }

std::vector<std::string> split_string(std::string_view text, std::string_view separators) {
  std::vector<std::string> parts;
  boost::split(parts, text, [&](char c) { return separators.contains(c); });
  for (std::string& part : parts) boost::trim(part);
  std::erase(parts, "");
  return parts;
}

std::string get_unqualified_name(std::string_view qualified) {
  return boost::trim_copy(std::string(qualified.substr(qualified.find_last_of(".:") + 1)));
}

std::string format_count(std::uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::size_t get_printable_char_size(std::string_view text) {
  const char* next = text.data();
  const auto code_point = boost::locale::utf::utf_traits<char>::decode(next, text.data() + text.size());
  const bool is_control =
      code_point < ' ' || (code_point >= 0x7F && code_point < 0xA0) || code_point == 0xFFFE || code_point == 0xFFFF;
  return is_control || !boost::locale::utf::is_valid_codepoint(code_point) ? 0 : next - text.data();
}

std::string quote_string(std::string_view text, char quote) {
  return quote + escape_characters(text, std::string{'\\', quote}) + quote;
}

std::string escape_unprintable(std::string_view text) { return escape_characters(text, ""); }

std::string escape_unprintable_lines(const std::string& text) {
  std::string lines;
  for (std::size_t begin = 0; begin < text.size();) {
    const std::size_t end = std::min(text.find('\n', begin), text.size());
    lines += escape_unprintable(std::string_view(text).substr(begin, end - begin)) + '\n';
    begin = end + 1;
  }
  return lines;
}

std::string truncate_text(std::string text, std::size_t limit) {
  if (text.size() <= limit) return text;
  while (limit > 0 && boost::locale::utf::utf_traits<char>::is_trail(text[limit])) --limit;
  text.resize(limit);
  return text + "...";
}

}  // namespace cordon::inline support
