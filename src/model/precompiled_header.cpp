#include "model/precompiled_header.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "support/content_hash.hpp"
#include "support/error.hpp"
#include "support/regex.hpp"
#include "support/text.hpp"

namespace cordon::model {
namespace {

/// Each set of flags has a precompiled header of its own, of up to 100 MB.
constexpr std::size_t max_precompiled_header_count = 6;
/// A regular expression would run out of stack in a much longer sequence of comments.
constexpr std::size_t max_preamble_size = 32768;

/// Writes `text` to `header` unless it has that content. A new timestamp would make a concurrent compile start again.
fs::path write_header(const fs::path& header, std::string_view text) {
  if (compute_file_hash(header) != compute_hash(text)) write_file(header, text);
  return header;
}

/// Marks `used_header` as the most recently used precompiled header, and removes the least recently used ones.
void evict_precompiled_headers(const fs::path& used_header) {
  std::error_code ignored_error;
  const auto now = fs::file_time_type::clock::now();
  fs::last_write_time(used_header, now, ignored_error);
  std::vector<std::pair<fs::file_time_type, fs::path>> headers;
  for (const fs::directory_entry& entry : fs::directory_iterator(used_header.parent_path(), ignored_error)) {
    if (entry.path().extension() == ".gch") headers.emplace_back(entry.last_write_time(ignored_error), entry.path());
  }
  std::ranges::sort(headers, std::greater());
  for (std::size_t index = max_precompiled_header_count; index < headers.size(); ++index) {
    // Another process may be about to read one that was used just now.
    if (headers[index].first < now - std::chrono::minutes(1)) fs::remove(headers[index].second, ignored_error);
  }
}

/// Returns whether this is the first call for `header_command` since the cache was created.
bool record_first_use(const CompileCommand& header_command) {
  const std::string key = compute_hash(header_command.description + join_strings(header_command.flags, "\n"));
  const fs::path marker = get_cache_directory() / (key + ".used");
  if (fs::exists(marker)) return false;
  write_file(marker, "");
  return true;
}

/// Returns whether `flag` defines one of the single-letter macros that Cordon's headers ignore.
bool is_letter_definition(const std::string& flag) {
  return flag.size() > 2 && flag.starts_with("-D") && std::isupper(static_cast<unsigned char>(flag[2])) != 0 &&
         (flag.size() == 3 || flag[3] == '=');
}

/// Returns whether `directory` has an entry with the name of one in `search_directories`.
bool may_shadow_headers(const fs::path& directory, const std::vector<std::string>& search_directories) {
  std::error_code ignored_error;
  return std::ranges::any_of(fs::directory_iterator(directory, ignored_error), [&](const fs::directory_entry& entry) {
    return std::ranges::any_of(search_directories, [&](const fs::path& other) {
      return fs::exists(other / entry.path().filename(), ignored_error);
    });
  });
}

/// Removes the flags of a project that do not affect the header, so that projects share it.
void remove_project_flags(CompileCommand& header_command) {
  // GCC reads the header's text instead if the precompiled one mentions a macro that is defined differently.
  std::erase_if(header_command.flags, [](const std::string& flag) {
    return flag.size() > 2 && flag.starts_with("-D") && !flag.starts_with("-D_");
  });
  const auto is_include_flag = [](const std::string& flag) { return flag.starts_with("-I/"); };
  CompileCommand shared_command = header_command;
  if (std::erase_if(shared_command.flags, is_include_flag) == 0) return;
  const std::vector<std::string> search_directories = find_search_directories(shared_command);
  std::erase_if(header_command.flags, [&](const std::string& flag) {
    return is_include_flag(flag) && !may_shadow_headers(flag.substr(2), search_directories);
  });
}

std::vector<std::string> prepare_precompiled_header(const CompileCommand& command, const std::string& header_name) {
  // A precompiled header must be the first thing that the compiler reads.
  const auto is_forced_include = [](const std::string& flag) {
    return flag.starts_with("-include") || flag.starts_with("-imacros");
  };
  if (std::ranges::any_of(command.flags, is_forced_include) || query_gcc_version(command) == 0) return {};
  const std::string include_directive = fmt::format("#include <{}>\n", header_name);
  const fs::path directory = get_cache_directory();
  CompileCommand header_command{
      .description = header_name,
      .compiler = command.compiler,
      .flags = command.flags,
      .inputs = {write_header(directory / (compute_hash(include_directive) + ".hpp"), include_directive)},
      .output_extension = ".hpp.gch",
      .is_verified_by_size = true};
  remove_project_flags(header_command);
  // Precompiling takes longer than one compile saves, so a cache that serves a single build must not pay for it. An
  // annotated model is the exception, so that its first edit is as fast as the others.
  if (!std::ranges::contains(command.flags, std::string_view("-freflection")) && record_first_use(header_command))
    return {};
  fs::path precompiled_header;
  try {
    precompiled_header = build_cached(header_command);
  } catch (const Error&) {
    return {};  // The flags do not suit a header, or the compile of the source will report what is wrong with them.
  }
  evict_precompiled_headers(precompiled_header);
  std::vector<std::string> flags{"-fpch-deps", "-include",
                                 write_header(precompiled_header.replace_extension(), include_directive)};

  // The header mentions every single letter, so those macros are defined after it.
  std::string definitions;
  for (const std::string& flag : command.flags) {
    if (!is_letter_definition(flag)) continue;
    flags.push_back(fmt::format("-U{}", flag[2]));
    definitions += fmt::format("#undef {0}\n#define {0} {1}\n", flag[2], flag.size() == 3 ? "1" : flag.substr(4));
  }
  if (!definitions.empty())
    flags.append_range(std::vector<std::string>{
        "-include", write_header(directory / (compute_hash(definitions) + ".hpp"), definitions)});
  return flags;
}

}  // namespace

bool can_use_precompiled_header(std::string_view source_text) {
  static const Regex preamble(
      R"re(\A\x{FEFF}?(?>\s+|//[^\n\\]*(?=\n)|/\*.*?\*/|#\s*include\s*<[a-z_]+>)*+#\s*include\s*[<"]cordon/(model|bthreads|ranking)\.hpp)re");
  return preamble.is_found_in(source_text.substr(0, max_preamble_size));
}

std::vector<std::string> prepare_model_header(const CompileCommand& command) {
  if (!can_use_precompiled_header(read_file(command.inputs.front()))) return {};
  return prepare_precompiled_header(command, "cordon/detail/precompiled.hpp");
}

std::vector<std::string> prepare_glue_header(const CompileCommand& command) {
  return prepare_precompiled_header(command, "cordon/detail/glue.hpp");
}

}  // namespace cordon::model
