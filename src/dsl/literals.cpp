#include "dsl/literals.hpp"

#include <boost/locale/encoding_utf.hpp>
#include <charconv>
#include <cmath>

#include "support/error.hpp"
#include "support/text.hpp"

namespace cordon::dsl {
namespace {

int get_number_base(std::string_view text) {
  if (text.starts_with("0x")) return 16;
  return text.starts_with("0b") ? 2 : 10;
}

Value parse_number_literal(const SyntaxNode& literal) {
  std::string text = to_lowercase(literal.get_text());
  std::erase(text, '_');
  const int base = get_number_base(text);
  const bool is_real = base == 10 && text.find_first_of(".efdm") != std::string::npos;
  const char* const end = text.data() + text.find_last_not_of(is_real ? "fdm" : "ul") + 1;
  std::uint64_t integer = 0;
  double real = 0;
  const auto [parsed_end, error_code] = is_real
                                            ? std::from_chars(text.data(), end, real)
                                            : std::from_chars(text.data() + (base == 10 ? 0 : 2), end, integer, base);
  if (error_code == std::errc::result_out_of_range) throw Error(literal.span, "this number does not fit in 64 bits");
  if (error_code != std::errc() || parsed_end != end) {
    throw Error(literal.span, "this is not a number", "write one as 12, 0x1F or 1.5e3");
  }
  if (!is_real) return Value::make_integer(integer);
  return Value::make_real(text.ends_with('f') ? static_cast<float>(real) : real);
}

/// Removes up to `max_digit_count` hexadecimal digits from the front of `text`, and returns their value.
char32_t consume_hex_digits(std::string_view& text, std::size_t max_digit_count, const SyntaxNode& literal) {
  std::uint32_t code = 0;
  const char* const parsed_end =
      std::from_chars(text.data(), text.data() + std::min(max_digit_count, text.size()), code, 16).ptr;
  if (parsed_end == text.data()) throw Error(literal.span, "an escape in this text lacks its hexadecimal digits");
  text.remove_prefix(parsed_end - text.data());
  return code;
}

/// Returns the UTF-8 for the digits of a `\u` or `\U` escape. C# writes a character past U+FFFF as a surrogate pair.
std::string consume_unicode_escape(std::string_view& text, std::size_t digit_count, const SyntaxNode& literal) {
  const char32_t code = consume_hex_digits(text, digit_count, literal);
  if (code < 0xD800 || code >= 0xDC00 || !text.starts_with("\\u")) {
    return boost::locale::conv::utf_to_utf<char>(std::u32string{code});
  }
  text.remove_prefix(2);
  const auto low_surrogate = static_cast<char16_t>(consume_hex_digits(text, digit_count, literal));
  return boost::locale::conv::utf_to_utf<char>(std::u16string{static_cast<char16_t>(code), low_surrogate});
}

std::string unescape_literal(const SyntaxNode& literal) {
  constexpr std::string_view escape_letters = "0abfnrtv\\'\"";
  constexpr std::string_view escape_values("\0\a\b\f\n\r\t\v\\'\"", escape_letters.size());
  std::string_view text = literal.get_text().substr(1, literal.get_text().size() - 2);
  std::string result;
  while (text.contains('\\')) {
    const std::size_t backslash_index = text.find('\\');
    result += text.substr(0, backslash_index);
    const char letter = text[backslash_index + 1];
    text.remove_prefix(backslash_index + 2);
    if (letter == 'x') {
      result += static_cast<char>(consume_hex_digits(text, 2, literal));
    } else if (letter == 'u' || letter == 'U') {
      result += consume_unicode_escape(text, letter == 'u' ? 4 : 8, literal);
    } else if (const std::size_t escape_index = escape_letters.find(letter); escape_index != std::string_view::npos) {
      result += escape_values[escape_index];
    } else {
      throw Error(literal.span, "'\\" + escape_unprintable({&letter, 1}) + "' is not an escape",
                  "double the backslash, or write @ before the text");
    }
  }
  return result.append(text);
}

/// Converts CRLF to LF, so that the value does not depend on the line endings of the file.
std::string parse_verbatim_string(std::string_view text) {
  std::string result;
  for (std::size_t index = 2; index + 1 < text.size(); ++index) {
    if (text[index] == '"' || text.substr(index).starts_with("\r\n")) ++index;
    result += text[index];
  }
  return result;
}

}  // namespace

Value parse_literal(const SyntaxNode& literal) {
  if (literal.is(SyntaxNode::Kind::Number)) return parse_number_literal(literal);
  if (literal.is(SyntaxNode::Kind::VerbatimString))
    return Value::make_string(parse_verbatim_string(literal.get_text()));
  std::string text = unescape_literal(literal);
  if (literal.is(SyntaxNode::Kind::String)) return Value::make_string(std::move(text));
  if (text.size() != 1) throw Error(literal.span, "a character is one byte", "write a string in double quotes");
  return {.kind = Value::Kind::Char, .number = static_cast<unsigned char>(text.front())};
}

}  // namespace cordon::dsl
