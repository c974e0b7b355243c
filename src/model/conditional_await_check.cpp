#include "model/conditional_await_check.hpp"

#include <algorithm>
#include <ranges>

#include "model/module.hpp"
#include "support/error.hpp"
#include "support/regex.hpp"

namespace cordon::model {
namespace {

bool is_one_of(std::string_view token, std::initializer_list<std::string_view> candidates) {
  return std::ranges::contains(candidates, token);
}

/// Finds conditional awaits in a sequence of tokens.
class AwaitScanner {
 public:
  /// Returns the conditional `co_await` that `token` reveals, or null.
  const char* scan_token(std::string_view token, std::string_view previous, std::string_view next) {
    Group& group = groups_.back();
    if (token == "co_await") return add_await(token.data());
    // A fold expression repeats the operand that precedes its operator.
    if (token == "..." && is_one_of(previous, {"&&", "||", "and", "or"})) return group.last_await;
    if (is_one_of(token, {"(", "[", "{"})) {
      // A brace that follows a parenthesis opens an initialiser list or a statement expression.
      groups_.push_back({.can_be_block = token == "{" && previous != "("});
    } else if (is_one_of(token, {")", "]", "}"}) && groups_.size() > 1) {
      const Group closed = std::move(group);
      groups_.pop_back();
      if (closed.last_await != nullptr && !(closed.can_be_block && closed.has_statement))
        return add_await(closed.last_await);
    } else {
      scan_operator(group, token, previous, next);
    }
    return nullptr;
  }

 private:
  /// The tokens so far between a pair of brackets.
  struct Group {
    bool can_be_block = false;
    bool has_statement = false;
    bool is_after_logical_operator = false;
    bool is_after_question_mark = false;
    int open_question_mark_count = 0;  ///< This many `?` have no `:` yet.
    /// It tells for each unmatched `<`, which may open template arguments, whether it is in a conditional operand.
    std::vector<bool> open_angle_brackets = {};
    const char* last_await = nullptr;

    bool is_conditional() const { return is_after_logical_operator || is_after_question_mark; }
  };

  const char* add_await(const char* position) {
    groups_.back().last_await = position;
    return groups_.back().is_conditional() ? position : nullptr;
  }

  static void scan_operator(Group& group, std::string_view token, std::string_view previous, std::string_view next) {
    const bool is_reference = previous == "auto" || is_one_of(next, {">", ",", ")"});
    if (is_one_of(token, {";", "if", "for", "while", "switch", "try"})) {
      group = {.can_be_block = group.can_be_block, .has_statement = true, .last_await = group.last_await};
    } else if (is_one_of(token, {"||", "or"}) || (is_one_of(token, {"&&", "and"}) && !is_reference)) {
      group.is_after_logical_operator = true;
    } else if (token == "?") {
      group.is_after_question_mark = true;
      ++group.open_question_mark_count;
    } else if (token == ":") {
      group.open_question_mark_count = std::max(group.open_question_mark_count - 1, 0);
      group.is_after_logical_operator = false;
    } else if (token == "=" || token == ",") {
      group.is_after_logical_operator = false;
      if (token == "," && group.open_question_mark_count == 0) group.is_after_question_mark = false;
    } else if (token == "<") {
      group.open_angle_brackets.push_back(group.is_conditional());
    } else if (token == ">" && !group.open_angle_brackets.empty()) {
      // A comma between template arguments does not end the operand.
      if (group.open_angle_brackets.back() && is_one_of(next, {"(", "{", "::", ">"}))
        group.is_after_logical_operator = true;
      group.open_angle_brackets.pop_back();
    }
  }

  std::vector<Group> groups_{Group()};
};

[[noreturn]] void throw_await_error(const Source& source, std::size_t offset, std::size_t size) {
  throw Error({&source, static_cast<std::uint32_t>(offset), static_cast<std::uint32_t>(offset + size)},
              "GCC miscompiles a co_await that follows ?, && or ||", "give it a statement of its own, under an 'if'");
}

void check_source_text(const fs::path& file, std::set<fs::path>& visited_files) {
  if (!fs::is_regular_file(file) || !visited_files.insert(fs::canonical(file)).second) return;
  const Source source{file.string(), read_file(file)};
  static const Regex include_pattern(R"re(^\s*#\s*include\s*"([^"\n]+)")re");
  for (const Regex::Match& match : include_pattern.find_all(source.text))
    check_source_text(file.parent_path() / match.first_group, visited_files);
  if (const auto offset = find_conditional_await(source.text); offset && source.text.contains("BThread"))
    throw_await_error(source, *offset, std::string_view("co_await").size());
}

/// The lines of a preprocessed file that come from the user's own files.
struct UserCode {
  struct Line {
    std::size_t offset;  ///< It is the start of the line in `text`.
    std::string_view file;
    std::size_t number;
  };

  std::string text;
  std::vector<Line> lines;
};

UserCode extract_user_code(std::string_view preprocessed) {
  const std::string cordon_directory = (get_header_directory() / "cordon/").string();
  UserCode code;
  UserCode::Line position{0, {}, 0};
  bool is_user_file = false;
  while (!preprocessed.empty()) {
    const std::string_view line = preprocessed.substr(0, preprocessed.find('\n'));
    preprocessed.remove_prefix(std::min(line.size() + 1, preprocessed.size()));
    // A line marker is `# NUMBER "FILE" FLAGS`. The flag 3 marks a system header, or the expansion of its macro.
    if (line.starts_with("# ") && line.contains('"')) {
      const std::string_view file = line.substr(0, line.rfind('"')).substr(line.find('"') + 1);
      const bool is_system_code = line.substr(line.rfind('"')).contains('3');
      if (file != position.file) is_user_file = !is_system_code && !file.starts_with(cordon_directory);
      position = {0, file, std::stoul(std::string(line.substr(2)))};
      continue;
    }
    if (is_user_file && !line.empty()) {
      code.lines.push_back({code.text.size(), position.file, position.number});
      code.text.append(line).push_back('\n');
    }
    ++position.number;
  }
  return code;
}

void check_preprocessed_text(std::string_view preprocessed) {
  const UserCode code = extract_user_code(preprocessed);
  const std::optional<std::size_t> offset = find_conditional_await(code.text);
  if (!offset) return;
  const UserCode::Line& line = *std::prev(std::ranges::upper_bound(code.lines, *offset, {}, &UserCode::Line::offset));
  const Source source{std::string(line.file), fs::is_regular_file(line.file) ? read_file(line.file) : ""};
  std::string_view rest = source.text;
  for (std::size_t number = 1; number < line.number && rest.contains('\n'); ++number)
    rest.remove_prefix(rest.find('\n') + 1);
  rest.remove_prefix(std::min(rest.find_first_not_of(" \t"), rest.size()));
  throw_await_error(source, source.text.size() - rest.size(), std::min(rest.find('\n'), rest.size()));
}

std::optional<fs::path> preprocess_model(const fs::path& model_path, const std::vector<std::string>& flags) try {
  CompileCommand command = make_model_command({model_path}, flags);
  command.trailing_flags = {"-E"};
  command.output_extension = ".ii";
  command.prepare_acceleration = nullptr;
  return build_cached(command);
} catch (const Error&) {
  return {};
}

}  // namespace

std::optional<std::size_t> find_conditional_await(std::string_view code) {
  if (!code.contains("co_await")) return {};
  // Comments and literals are single tokens, so that nothing inside them matches. The first group is what is ignored.
  static const Regex token_pattern(
      R"re((//[^\n]*|/\*.*?\*/)|(?:u8|[uUL])?R"([^(\s]*)\(.*?\)\2"|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|)re"
      R"re(\d[\w']*|\w+|\.\.\.|&&|\|\||::|->|<=>|<<|[=!<>]=|\S)re");
  std::vector<std::string_view> tokens{""};
  for (const auto [token, comment] : token_pattern.find_all(code)) {
    if (comment.empty()) tokens.push_back(token);
  }
  tokens.emplace_back("");
  AwaitScanner scanner;
  for (std::size_t index = 1; index + 1 < tokens.size(); ++index) {
    if (const char* const position = scanner.scan_token(tokens[index], tokens[index - 1], tokens[index + 1]))
      return position - code.data();
  }
  return {};
}

void reject_conditional_awaits(const fs::path& model_path, const std::vector<std::string>& flags) {
  if (const std::optional<fs::path> preprocessed = preprocess_model(model_path, flags)) {
    check_preprocessed_text(read_file(*preprocessed));
  } else {
    std::set<fs::path> visited_files;
    check_source_text(model_path, visited_files);
  }
}

}  // namespace cordon::model
