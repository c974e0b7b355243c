#include "slice/product/body_guard_source.hpp"

#include <algorithm>
#include <cctype>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace cordon::slice {
namespace {

/// An identifier, a number, or one character of punctuation.
struct SourceToken {
  std::string_view text;
  std::uint32_t line;
};
using SourceTokens = std::span<const SourceToken>;

bool is_identifier_character(char character) {
  return std::isalnum(static_cast<unsigned char>(character)) != 0 || character == '_' ||
         static_cast<unsigned char>(character) >= 0x80;
}

bool is_any_token(std::string_view text, std::initializer_list<std::string_view> candidates) {
  return std::ranges::contains(candidates, text);
}

/// Returns the size of the comment or the literal that `code` starts with, or 0 if it starts with neither.
std::size_t measure_skipped_text(std::string_view code, std::string_view previous_token) {
  const auto measure_through = [&](std::string_view end, std::size_t offset) {
    return std::min(code.find(end, offset), code.size()) + end.size();
  };
  if (code.starts_with("//")) return measure_through("\n", 2);
  if (code.starts_with("/*")) return measure_through("*/", 2);
  if (code[0] != '"' && code[0] != '\'') return 0;
  if (code[0] == '"' && is_any_token(previous_token, {"R", "LR", "uR", "UR", "u8R"}))
    return measure_through(')' + std::string(code.substr(1, code.find('(') - 1)) + '"', 1);
  std::size_t size = 1;
  while (size < code.size() && code[size] != code[0]) size += code[size] == '\\' ? 2 : 1;
  return size + 1;
}

std::vector<SourceToken> tokenize_source(std::string_view code) {
  std::vector<SourceToken> tokens;
  for (std::uint32_t line = 1; !code.empty();) {
    std::size_t size = std::min(measure_skipped_text(code, tokens.empty() ? "" : tokens.back().text), code.size());
    if (size == 0) {
      const bool is_number = std::isdigit(static_cast<unsigned char>(code[0])) != 0;
      while (size < code.size() && (is_identifier_character(code[size]) || (is_number && code[size] == '\''))) ++size;
      size = std::max<std::size_t>(size, 1);
      if (std::isspace(static_cast<unsigned char>(code[0])) == 0) tokens.push_back({code.substr(0, size), line});
    }
    line += static_cast<std::uint32_t>(std::ranges::count(code.substr(0, size), '\n'));
    code.remove_prefix(size);
  }
  return tokens;
}

/// Returns the tokens from the bracket that `tokens` starts with through the one that closes it, or none.
SourceTokens take_bracketed_tokens(SourceTokens tokens) {
  int depth = 0;
  for (std::size_t index = 0; index < tokens.size(); ++index) {
    if (is_any_token(tokens[index].text, {"(", "[", "{"})) ++depth;
    if (is_any_token(tokens[index].text, {")", "]", "}"})) --depth;
    if (depth == 0) return tokens.first(index + 1);
  }
  return {};
}

struct FunctionDefinition {
  SourceTokens parameters;
  SourceTokens body;
};

/// Returns the definition whose parameter list `tokens` starts with, if it is one.
std::optional<FunctionDefinition> read_function_definition(SourceTokens tokens) {
  if (tokens.empty() || tokens.front().text != "(") return {};
  const SourceTokens parameters = take_bracketed_tokens(tokens);
  tokens = tokens.subspan(parameters.size());
  while (!tokens.empty() && is_any_token(tokens.front().text, {"const", "noexcept"})) tokens = tokens.subspan(1);
  if (parameters.empty() || tokens.empty() || tokens.front().text != "{") return {};
  return FunctionDefinition{parameters, take_bracketed_tokens(tokens)};
}

/// Returns the body of `function` through the statement of its last guard on `line`, or nothing if it has none there.
SourceTokens take_tokens_through_guard(const FunctionDefinition& function, std::uint32_t line) {
  const SourceTokens body = function.body;
  // A compiler may give the line of any token of the call.
  SourceTokens prefix;
  for (std::size_t index = 0; index < body.size() && body[index].line <= line; ++index) {
    if (!is_any_token(body[index].text, {"require", "disabled"})) continue;
    const auto end = std::ranges::find(body.subspan(index), std::string_view(";"), &SourceToken::text);
    if (end != body.end() && end->line >= line) prefix = {body.begin(), end};
  }
  return prefix;
}

/// Returns whether the code in `prefix` runs from top to bottom, without a parameter of `function`.
bool is_independent_of_parameters(const FunctionDefinition& function, SourceTokens prefix) {
  const SourceTokens parameters = function.parameters;
  for (std::size_t index = 0; index + 1 < parameters.size(); ++index) {
    const std::string_view name = parameters[index].text;
    const bool is_parameter_name = is_identifier_character(name[0]) &&
                                   std::isdigit(static_cast<unsigned char>(name[0])) == 0 &&
                                   is_any_token(parameters[index + 1].text, {",", ")", "=", "["});
    if (is_parameter_name && std::ranges::contains(prefix, name, &SourceToken::text)) return false;
  }
  for (std::size_t index = 0; index < prefix.size(); ++index) {
    const bool starts_lambda =
        prefix[index].text == "]" && index + 1 < prefix.size() && is_any_token(prefix[index + 1].text, {"(", "{"});
    if (starts_lambda || is_any_token(prefix[index].text, {"for", "while", "do", "#"})) return false;
  }
  return !std::ranges::contains(function.body, std::string_view("goto"), &SourceToken::text);
}

}  // namespace

bool is_guard_before_parameter_use(std::string_view code, std::uint32_t line, std::string_view function_name) {
  const std::vector<SourceToken> tokens = tokenize_source(code);
  bool has_guard = false;
  for (std::size_t index = 0; index < tokens.size(); ++index) {
    if (tokens[index].text != function_name) continue;
    const std::optional<FunctionDefinition> function = read_function_definition(std::span(tokens).subspan(index + 1));
    if (!function) continue;
    // The guard may be in an overload, or in a recursive call, that runs only for some arguments.
    if (std::ranges::contains(function->body, function_name, &SourceToken::text)) return false;
    const SourceTokens prefix = take_tokens_through_guard(*function, line);
    if (prefix.empty()) continue;
    if (!is_independent_of_parameters(*function, prefix)) return false;
    has_guard = true;
  }
  return has_guard;
}

}  // namespace cordon::slice
