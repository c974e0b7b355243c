#include "conformance/mismatch_text.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "support/text.hpp"

namespace cordon::conformance {
namespace {

constexpr std::size_t max_message_value_length = 600;
/// This many bytes are shown before the first difference of two long texts.
constexpr std::size_t difference_context_length = 40;
constexpr std::size_t difference_excerpt_length = 160;

std::size_t count_common_prefix(const std::string& a, const std::string& b) {
  return std::ranges::mismatch(a, b).in1 - a.begin();
}

bool is_continuation_byte(char byte) { return (static_cast<unsigned char>(byte) & 0xC0U) == 0x80U; }

}  // namespace

std::string format_mismatch(const std::vector<std::string>& expected, const std::string& actual) {
  const std::string& closest = *std::ranges::max_element(
      expected, {}, [&](const std::string& text) { return count_common_prefix(text, actual); });
  const std::size_t difference_index = count_common_prefix(closest, actual);
  if (std::max(closest.size(), actual.size()) <= max_message_value_length ||
      difference_index <= difference_context_length) {
    return fmt::format("expected {}, got {}", truncate_text(join_strings(expected, " or "), max_message_value_length),
                       truncate_text(actual, max_message_value_length));
  }
  std::size_t start = difference_index - difference_context_length;
  while (start > 0 && is_continuation_byte(actual[start])) --start;
  return fmt::format("expected ...{}, got ...{} (they first differ at byte {} of their text{})",
                     truncate_text(closest.substr(start), difference_excerpt_length),
                     truncate_text(actual.substr(start), difference_excerpt_length), difference_index + 1,
                     expected.size() == 1 ? "" : fmt::format("; {} more are allowed", expected.size() - 1));
}

}  // namespace cordon::conformance
