#include "model/header_lookups.hpp"

#include <unistd.h>

#include <algorithm>
#include <boost/algorithm/string/erase.hpp>

namespace cordon::model {
namespace {

constexpr std::string_view blank_characters = " \t\f\v";

std::string_view skip_blanks(std::string_view text) {
  return text.substr(std::min(text.find_first_not_of(blank_characters), text.size()));
}

/// Returns the text that follows the keyword at `offset` in `text`, if that is a directive or an operator that looks up
/// a header. The keyword is `keyword_size` long, without any suffix `_next`.
std::optional<std::string_view> find_lookup_operand(std::string_view text, std::size_t offset,
                                                    std::size_t keyword_size) {
  std::string_view before = text.substr(0, offset);
  std::string_view after = text.substr(offset + keyword_size);
  if (after.starts_with("_next")) after.remove_prefix(std::string_view("_next").size());
  // In a comment, the keyword may start a longer word, as in "#include's".
  if (after.find_first_of(" \t\f\v<\"(/") != 0) return {};
  after = skip_blanks(after);
  if (before.ends_with("__has_")) return after.starts_with('(') ? std::optional(after.substr(1)) : std::nullopt;

  const auto trim_end = [](std::string_view part) {
    return part.substr(0, part.find_last_not_of(blank_characters) + 1);
  };
  before = trim_end(before);
  // A comment may stand before or after the `#`.
  if (before.ends_with("*/") || before.ends_with("%:")) return after;
  if (!before.ends_with('#')) return {};
  before = trim_end(before.substr(0, before.size() - 1));
  const bool starts_line = before.empty() || before.ends_with('\n') || before.ends_with('\r') ||
                           before.ends_with("*/") || before == "\xEF\xBB\xBF";
  return starts_line ? std::optional(after) : std::nullopt;
}

}  // namespace

void HeaderLookups::add_source(const fs::path& file, std::string_view text) {
  std::string spliced_text(text);
  boost::erase_all(spliced_text, "\\\r\n");
  boost::erase_all(spliced_text, "\\\n");
  has_assembler_input = has_assembler_input || spliced_text.contains(".incbin");
  for (const std::string_view keyword : {"include", "import", "embed"}) {
    for (std::size_t offset = spliced_text.find(keyword); offset != std::string::npos;
         offset = spliced_text.find(keyword, offset + 1)) {
      const std::optional<std::string_view> following_text = find_lookup_operand(spliced_text, offset, keyword.size());
      if (!following_text) continue;
      const std::string_view operand = skip_blanks(following_text->substr(0, following_text->find('\n')));
      const bool is_quoted = operand.starts_with('"');
      const std::size_t name_end = operand.find(is_quoted ? '"' : '>', 1);
      if ((!is_quoted && !operand.starts_with('<')) || name_end == std::string_view::npos) {
        has_computed_name = true;
        continue;
      }
      const std::string name(operand.substr(1, name_end - 1));
      names.insert(name);
      if (is_quoted) names.insert(fs::absolute(file).parent_path() / name);
    }
  }
}

std::vector<std::string> HeaderLookups::find_existing_paths(const std::vector<std::string>& search_directories) const {
  std::vector<std::string> paths;
  const auto add_if_exists = [&](const std::string& path) {
    if (access(path.c_str(), F_OK) == 0) paths.push_back(path);
  };
  for (const std::string& name : names) {
    if (name.starts_with('/')) {
      add_if_exists(name);
    } else {
      for (const std::string& directory : search_directories) add_if_exists((directory + '/').append(name));
    }
  }
  return paths;
}

}  // namespace cordon::model
