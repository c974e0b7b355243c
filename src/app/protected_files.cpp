#include "app/protected_files.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <ranges>

#include "model/build_cache.hpp"
#include "process/subprocess.hpp"
#include "support/content_hash.hpp"
#include "support/regex.hpp"
#include "support/text.hpp"

namespace cordon::app {
namespace {

/// A signature stands within this many bytes of the start of its file.
constexpr std::size_t max_signature_end = 4096;

fs::path resolve_path(const fs::path& path) { return fs::weakly_canonical(fs::absolute(path)); }

fs::path get_record_path(const fs::path& file) {
  return model::get_cache_directory() / "generated" / compute_file_hash(file);
}

/// Returns whether `file` starts as one of the formats that Cordon writes to a path of its own choice.
bool has_signature(const fs::path& file) {
  static const Regex signature(
      "\\A\\x{FEFF}?(?:"
      R"(// (?:Generated|Written) by Cordon\b)"                          // C++ tests and cordon_test.hpp
      R"(|#include <cordon/detail/glue\.hpp>)"                           // the glue
      R"(|\{\s*"format":\s*"cordon-suite")"                              // a stored suite
      R"(|<!DOCTYPE html>.*<title>Tests of .*h2 \{ break-after: avoid)"  // a test plan in HTML
      R"(|Test,Step,Do,Expect,Check,Then,Requirements,Outcome\r?\n)"     // a test plan in CSV
      R"(|\{ global: (?:cordon_\w+; )+local: \*; \};))");                // the version script of the glue
  std::string start(max_signature_end, '\0');
  std::ifstream(file, std::ios::binary).read(start.data(), max_signature_end);
  return signature.is_found_in(start);
}

bool is_generated(const fs::path& file) { return has_signature(file) || fs::exists(get_record_path(file)); }

/// Returns the files that the values of the switch `name` match, in any config.
std::vector<fs::path> find_switch_files(const Project& project, std::string_view name) {
  std::vector<fs::path> files;
  for (const dsl::Setting& setting : project.find_all_settings(name)) {
    for (const std::string& pattern : split_string(setting.value.text, ",;"))
      files.append_range(expand_glob(resolve_setting_path(setting, pattern)));
  }
  return files;
}

std::vector<fs::path> get_include_directories(const Project& project) {
  std::vector<std::string> flags = project.compile_flags;
  for (const char* variable : {"CXXFLAGS", "CFLAGS"})
    flags.append_range(split_command_line(get_environment_variable(variable)));
  std::vector<fs::path> directories{project.directory};
  // The value of a flag may be the next argument, so each argument that names a directory is taken.
  for (const std::string& flag : flags) directories.emplace_back(flag.starts_with("-I") ? flag.substr(2) : flag);
  std::error_code invalid_path;
  std::erase_if(directories, [&](const fs::path& path) { return !fs::is_directory(path, invalid_path); });
  return directories;
}

/// Adds `file` to `files`, and each file that it may include. The directives are found in the text, whatever conditions
/// surround them, since a project must open without a compiler and before its system compiles.
void add_with_includes(const fs::path& file, const std::vector<fs::path>& include_directories,
                       std::set<fs::path>& files) {
  static const Regex directive(R"(#[ \t]*(?:include|embed)[ \t]*["<]([^">\r\n]+)[">])");
  std::error_code invalid_path;
  if (!fs::is_regular_file(file, invalid_path) || !files.insert(resolve_path(file)).second) return;
  const std::string text = read_file(file);
  for (const Regex::Match& match : directive.find_all(text)) {
    add_with_includes(file.parent_path() / match.first_group, include_directories, files);
    for (const fs::path& directory : include_directories)
      add_with_includes(directory / match.first_group, include_directories, files);
  }
}

std::set<fs::path> find_build_inputs(const Project& project) {
  const std::vector<fs::path> include_directories = get_include_directories(project);
  std::vector<fs::path> sources = project.input_files;
  sources.append_range(std::array{project.directory / "adapter.hpp", project.directory / "adapter.cpp"});
  sources.append_range(find_switch_files(project, "Sources"));
  for (const dsl::Setting& header : project.find_all_settings("AdapterHeader")) {
    for (const fs::path& directory : include_directories) sources.push_back(directory / header.value.text);
  }
  std::set<fs::path> files;
  for (const fs::path& source : sources) add_with_includes(source, include_directories, files);
  for (const fs::path& library : find_switch_files(project, "Libraries")) files.insert(resolve_path(library));
  for (const dsl::Setting& command : project.find_all_settings("AdapterCommand")) {
    for (const std::string& argument : split_string(command.value.text, " \t'\"")) {
      std::error_code invalid_path;
      if (const fs::path file = resolve_setting_path(command, argument); fs::is_regular_file(file, invalid_path))
        files.insert(resolve_path(file));
    }
  }
  return files;
}

}  // namespace

void require_distinct_files(const std::vector<fs::path>& inputs, const std::vector<fs::path>& outputs) {
  std::set<fs::path> used_paths;
  for (const fs::path& input : inputs) {
    if (!input.empty()) used_paths.insert(resolve_path(input));
  }
  for (const fs::path& output : outputs) {
    if (!output.empty() && !used_paths.insert(resolve_path(output)).second) {
      throw Error(fmt::format("'{}' is already one of the project's or this command's files", output.string()),
                  "write to another file");
    }
  }
}

void require_safe_outputs(const Project& project, const std::vector<fs::path>& inputs,
                          const std::vector<fs::path>& outputs) {
  const std::array adapter_files{project.directory / "adapter.hpp", project.directory / "adapter.cpp"};
  require_distinct_files(
      std::views::concat(inputs, project.input_files, adapter_files) | std::ranges::to<std::vector>(), outputs);
  for (const fs::path& output : outputs) {
    // A pattern in Sources may match the tests that an earlier command generated.
    if (fs::is_regular_file(output) && find_build_inputs(project).contains(resolve_path(output)) &&
        !is_generated(output)) {
      throw Error(fmt::format("'{}' is read by the project's build, so it was not replaced", output.string()),
                  "write to another file");
    }
  }
}

void require_replaceable(const fs::path& file, std::string_view hint) {
  if (fs::is_regular_file(file) && !fs::is_empty(file) && !is_generated(file))
    throw Error(fmt::format("'{}' exists and Cordon did not write it, so it was not replaced", file.string()), hint);
}

void record_generated_file(const fs::path& file) {
  if (!fs::is_regular_file(file)) return;
  const fs::path record = get_record_path(file);
  fs::create_directories(record.parent_path());
  write_file(record, "");
}

}  // namespace cordon::app
