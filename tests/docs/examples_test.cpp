// Runs the examples in the docs. A fenced block's first line says what it is:
//   cpp FILE, cord FILE   a file to write, or to compare if the repository or a command has one of that name
//   diff FILE             an edit of that file: lines that start with "-", "+" or, as context, a space
//   console               commands after "$ ", each followed by its output, in which "..." stands for any lines
//   cord                  lines "P === Q": two behaviours with the same traces, in the project `demo`

#include <sstream>

#include "harness/harness.hpp"

using namespace harness;

namespace {

struct Block {
  std::string info_string;
  Arguments lines;
};

Arguments split_lines(const std::string& text) {
  Arguments lines;
  std::istringstream in(text);
  for (std::string line; std::getline(in, line);) lines.push_back(line);
  return lines;
}

std::vector<Block> find_blocks(const fs::path& page) {
  std::vector<Block> blocks;
  bool is_inside = false;
  for (const std::string& line : split_lines(read_file(page))) {
    if (line.starts_with("```")) {
      is_inside = !is_inside;
      if (is_inside) blocks.push_back({line.substr(3), {}});
    } else if (is_inside) {
      blocks.back().lines.push_back(line);
    }
  }
  return blocks;
}

bool matches_output(std::span<const std::string> expected, std::span<const std::string> actual) {
  if (expected.empty()) return actual.empty();
  if (expected[0] == "...")
    return matches_output(expected.subspan(1), actual) ||
           (!actual.empty() && matches_output(expected, actual.subspan(1)));
  return !actual.empty() && expected[0] == actual[0] && matches_output(expected.subspan(1), actual.subspan(1));
}

void run_console(const TemporaryDirectory& directory, const Arguments& lines) {
  for (auto line = lines.begin(); line != lines.end();) {
    const auto next =
        std::find_if(line + 1, lines.end(), [](const std::string& text) { return text.starts_with("$ "); });
    const CommandResult result = run_shell("cd " + directory.path + "; " + line->substr(2));
    INFO(*line << '\n' << result.output);
    CHECK(matches_output({line + 1, next}, split_lines(result.output)));
    line = next;
  }
}

void apply_diff(const TemporaryDirectory& directory, const std::string& name, const Arguments& lines) {
  std::string old_text;
  std::string new_text;
  for (const std::string& line : lines) {
    const std::string content = (line.empty() ? "" : line.substr(1)) + '\n';
    if (!line.starts_with('+')) old_text += content;
    if (!line.starts_with('-')) new_text += content;
  }
  directory.replace_in_file(name, old_text, new_text);
}

void run_page(const fs::path& page) {
  const TemporaryDirectory directory;
  fs::create_directory_symlink(SOURCE_DIRECTORY "/samples", directory / "samples");
  fs::create_directory_symlink(BUILD_DIRECTORY, directory / "build");
  for (const Block& block : find_blocks(page)) {
    std::string text;
    for (const std::string& line : block.lines) text += line + '\n';
    if (const std::size_t space = block.info_string.find(' '); space != std::string::npos) {
      const std::string name = block.info_string.substr(space + 1);
      if (block.info_string.starts_with("diff ")) {
        apply_diff(directory, name, block.lines);
      } else if (name.starts_with("samples/") || name.starts_with("tests/")) {
        CHECK_THAT(read_file(SOURCE_DIRECTORY "/" + name), Contains(text));
      } else if (fs::exists(directory / name)) {
        CHECK(read_file(directory / name) == text);
      } else {
        fs::create_directories(fs::path(directory / name).parent_path());
        directory.write_file(name, text);
      }
    }
    if (block.info_string == "console") run_console(directory, block.lines);
    for (const std::string& line :
         block.info_string == "cord" ? Arguments{split_lines(replace_all(text, "\n    ", " "))} : Arguments()) {
      const std::size_t operator_index = line.find("===");
      INFO(line);
      REQUIRE(operator_index != std::string::npos);
      CHECK(get_accepted_traces(explore_to_json(directory / "demo", line.substr(0, operator_index)), 5) ==
            get_accepted_traces(explore_to_json(directory / "demo", line.substr(operator_index + 3)), 5));
    }
  }
}

}  // namespace

TEST_CASE("the examples in the docs do what they say") {
  std::set<fs::path> pages(fs::directory_iterator(SOURCE_DIRECTORY "/docs"), {});
  pages.insert(SOURCE_DIRECTORY "/README.md");
  for (const fs::path& page : pages) {
    INFO(page);
    if (page.extension() == ".md") run_page(page);
  }
}
