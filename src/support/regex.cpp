#include "support/regex.hpp"

#include <boost/locale/encoding_utf.hpp>
#include <boost/regex.hpp>

namespace cordon::inline support {
namespace {

/// The code points of a UTF-8 text. Each invalid byte becomes one replacement character.
struct DecodedText {
  explicit DecodedText(std::string_view utf8_text) : text(utf8_text) {
    namespace utf = boost::locale::utf;
    for (const char* next = text.begin(); next != text.end();) {
      const char* const begin = next;
      const utf::code_point code_point = utf::utf_traits<char>::decode(next, text.end());
      if (!utf::is_valid_codepoint(code_point)) next = begin + 1;
      code_points += utf::is_valid_codepoint(code_point) ? static_cast<wchar_t>(code_point) : L'\uFFFD';
      positions.push_back(begin);
    }
    positions.push_back(text.end());
  }

  /// Returns the part of `text` that `match`, a range of `code_points`, was decoded from.
  std::string_view get_source(const boost::wssub_match& match) const {
    if (!match.matched) return {};
    return {positions[match.first - code_points.begin()], positions[match.second - code_points.begin()]};
  }

  std::string_view text;
  std::wstring code_points;
  std::vector<const char*> positions;  ///< It has the start of each code point in `text`, and the end of `text`.
};

}  // namespace

struct Regex::Implementation {
  explicit Implementation(const std::string& pattern) {
    static const std::locale unicode("C.UTF-8");
    expression.imbue(unicode);
    expression.assign(DecodedText(pattern).code_points);
  }

  boost::wregex expression;
};

Regex::Regex(const std::string& pattern) : implementation_(std::make_shared<Implementation>(pattern)) {}

bool Regex::is_found_in(std::string_view text) const {
  return boost::regex_search(DecodedText(text).code_points, implementation_->expression);
}

std::vector<Regex::Match> Regex::find_all(std::string_view text) const {
  const DecodedText decoded(text);
  std::vector<Match> matches;
  for (auto match = boost::make_regex_iterator(decoded.code_points, implementation_->expression);
       match != boost::wsregex_iterator(); ++match)
    matches.push_back({decoded.get_source((*match)[0]), decoded.get_source((*match)[1])});
  return matches;
}

std::string Regex::replace_all(std::string_view text, const std::string& replacement) const {
  return boost::locale::conv::utf_to_utf<char>(boost::regex_replace(
      DecodedText(text).code_points, implementation_->expression, DecodedText(replacement).code_points));
}

}  // namespace cordon::inline support
