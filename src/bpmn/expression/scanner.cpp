#include "bpmn/expression/scanner.hpp"

#include <fmt/format.h>

#include <boost/algorithm/string/trim.hpp>
#include <charconv>

#include "bpmn/expression/builtin_functions.hpp"
#include "support/text.hpp"

namespace cordon::bpmn {
namespace {

constexpr int max_expression_depth = 64;
constexpr int max_expression_nodes = 2000;
constexpr std::string_view no_break_space = "\xC2\xA0";

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_identifier_char(char c) {
  return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_' || (c & 0x80) != 0;
}

}  // namespace

void Scanner::skip_white_space() {
  for (std::size_t previous_size = SIZE_MAX; std::exchange(previous_size, remaining.size()) != remaining.size();) {
    const auto skip_past = [&](std::string_view end) {
      remaining.remove_prefix(!remaining.contains(end) ? remaining.size() : remaining.find(end) + end.size());
    };
    remaining.remove_prefix(std::min(remaining.find_first_not_of(" \t\r\n"), remaining.size()));
    if (remaining.starts_with(no_break_space)) skip_past(no_break_space);
    if (!is_juel_ && remaining.starts_with("//")) skip_past("\n");
    if (!is_juel_ && remaining.starts_with("/*")) skip_past("*/");
  }
}

bool Scanner::peek_token(std::string_view expected) {
  skip_white_space();
  if (!remaining.starts_with(expected)) return false;
  const std::string_view following = remaining.substr(expected.size());
  return expected.empty() || !is_identifier_char(expected.back()) || following.empty() ||
         !is_identifier_char(following[0]) || following.starts_with(no_break_space);
}

std::string Scanner::consume_any_token(std::initializer_list<std::string_view> candidates) {
  const auto* const found =
      std::ranges::find_if(candidates, [&](std::string_view candidate) { return consume_token(candidate); });
  return std::string(found == candidates.end() ? "" : *found);
}

void Scanner::expect_token(std::string_view expected) {
  if (!consume_token(expected)) throw_syntax_error();
}

void Scanner::throw_syntax_error() {
  if (is_at_end()) throw UnsupportedError("it ends too early");
  throw UnsupportedError(
      fmt::format("it cannot be read from '{}'", truncate_text(escape_unprintable(remaining.substr(0, 100)), 30)));
}

std::string_view Scanner::peek_identifier() {
  if (is_at_end() || is_digit(remaining[0])) return {};
  const std::string_view characters =
      remaining.substr(0, std::ranges::find_if_not(remaining, is_identifier_char) - remaining.begin());
  return characters.substr(0, characters.find(no_break_space));
}

std::string Scanner::consume_identifier() {
  const std::string_view found = peek_identifier();
  if (found.empty()) throw_syntax_error();
  remaining.remove_prefix(found.size());
  return std::string(found);
}

std::string Scanner::parse_string_literal() {
  const char quote = remaining[0];
  std::string text;
  for (remaining.remove_prefix(1); !remaining.starts_with(quote); remaining.remove_prefix(1)) {
    if (remaining.empty()) throw_syntax_error();
    constexpr std::string_view escapes = "nrt\"'\\";
    const std::size_t escape =
        remaining[0] == '\\' && remaining.size() > 1 ? escapes.find(remaining[1]) : std::string_view::npos;
    if (remaining.starts_with("\\u")) throw UnsupportedError("it has a \\u escape; write the character itself");
    if (escape == std::string_view::npos) {
      text += remaining[0];
    } else {
      text += "\n\r\t\"'\\"[escape];
      remaining.remove_prefix(1);
    }
  }
  remaining.remove_prefix(1);
  return text;
}

std::optional<Expression> Scanner::parse_literal(std::string_view quotes) {
  const auto make_literal = [&](VariableValue value) {
    return make_node(Expression::Kind::Literal, "", {}, std::move(value));
  };
  if (const std::string name = consume_any_token({"true", "false", "null"}); !name.empty())
    return make_literal(VariableValue::parse(name));
  if (is_at_end()) return {};
  if (quotes.contains(remaining[0])) return make_literal(parse_string_literal());
  if (!is_digit(remaining[0]) && (remaining.size() < 2 || remaining[0] != '.' || !is_digit(remaining[1]))) return {};
  double value = 0;
  const std::string_view digits = remaining.substr(0, std::min(remaining.substr(0, 400).find(".."), remaining.size()));
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value);
  if (error != std::errc()) throw_syntax_error();
  remaining.remove_prefix(end - remaining.data());
  return make_literal(make_number(value));
}

Expression Scanner::make_node(Expression::Kind kind, std::string name, std::vector<Expression> operands,
                              VariableValue value) {
  if (++node_count_ > max_expression_nodes)
    throw UnsupportedError(fmt::format("it has more than {} parts", max_expression_nodes));
  return {kind, std::move(name), std::move(value), std::move(operands), is_juel_};
}

Expression Scanner::make_call(std::string name, Expression operand) {
  Expression result = make_node(Expression::Kind::Call, std::move(name), {});
  result.operands.push_back(std::move(operand));
  return result;
}

Expression Scanner::make_call(std::string name, Expression left, Expression right) {
  Expression result = make_call(std::move(name), std::move(left));
  result.operands.push_back(std::move(right));
  return result;
}

Expression Scanner::copy_expression(const Expression& original) {
  Expression copy = make_node(original.kind, original.name, {}, original.value);
  for (const Expression& operand : original.operands) copy.operands.push_back(copy_expression(operand));
  return copy;
}

Scanner::DepthGuard::DepthGuard(Scanner& scanner) : depth_(scanner.depth_) {
  if (depth_ == max_expression_depth)
    throw UnsupportedError(fmt::format("it nests more than {} deep", max_expression_depth));
  ++depth_;
}

ParsedExpression parse_expression(std::string_view text, ExpressionLanguage default_language) {
  ParsedExpression parsed{boost::trim_copy(std::string(text))};
  const std::string_view trimmed = parsed.text;
  try {
    if (trimmed.empty()) return parsed;
    if (default_language == ExpressionLanguage::Other)
      throw UnsupportedError("it is a script, and Cordon runs only FEEL and JUEL");
    if (trimmed.starts_with('=')) {
      parsed.tree = parse_feel(trimmed.substr(1), false);
    } else if (trimmed.contains("${") || trimmed.contains("#{")) {
      parsed.tree = parse_juel(trimmed);
    } else if (default_language == ExpressionLanguage::Text) {
      parsed.tree.value = parsed.text;
    } else {
      parsed.tree = parse_feel(trimmed, default_language == ExpressionLanguage::XPath);
    }
  } catch (const UnsupportedError& error) {
    parsed.tree = {Expression::Kind::Unsupported, error.what()};
  }
  return parsed;
}

}  // namespace cordon::bpmn
