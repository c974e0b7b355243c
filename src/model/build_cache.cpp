#include "model/build_cache.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <boost/algorithm/string/erase.hpp>
#include <charconv>
#include <fstream>
#include <ranges>
#include <set>

#include "model/header_lookups.hpp"
#include "process/subprocess.hpp"
#include "support/content_hash.hpp"
#include "support/error.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace cordon::model {
namespace {

/// A compile is repeated if one of its files is saved while it runs.
constexpr int max_compile_attempts = 3;
constexpr std::size_t max_diagnostic_lines = 40;

fs::path find_compiler(const CompileCommand& command) {
  if (const auto program = find_program(command.compiler.front())) return *program;
  throw Error(fmt::format("cannot build {}: there is no compiler '{}'", command.description, command.compiler.front()),
              "install one (apt install g++), or name yours in $CXX");
}

std::vector<std::string> make_compiler_arguments(const CompileCommand& command) {
  std::vector<std::string> arguments(command.compiler.begin() + 1, command.compiler.end());
  arguments.append_range(command.flags);
  for (const fs::path& input : command.inputs) arguments.push_back(normalize_path(fs::absolute(input)));
  arguments.append_range(command.trailing_flags);
  return arguments;
}

/// Returns at most `max_diagnostic_lines` lines of the compiler's `output`, with "..." for what is omitted. They
/// include the first error, even if a long template backtrace precedes it.
std::string abridge_compiler_output(std::string_view output) {
  if (output.ends_with('\n')) output.remove_suffix(1);
  std::vector<std::string_view> lines;
  for (const auto line : std::views::split(output, '\n')) lines.emplace_back(line);
  const auto first_error = std::ranges::find_if(lines, [](std::string_view line) { return line.contains("error: "); });
  const std::ptrdiff_t context_line_count = max_diagnostic_lines / 2;
  if (lines.size() > max_diagnostic_lines && first_error != lines.end() &&
      first_error - lines.begin() > context_line_count) {
    lines.erase(lines.begin() + 1, first_error - context_line_count + 1);
    lines.front() = "...";
  }
  if (lines.size() > max_diagnostic_lines) {
    lines.resize(max_diagnostic_lines);
    lines.emplace_back("...");
  }
  return join_strings(lines, "\n");
}

Error make_compile_error(const CompileCommand& command, const ProcessResult& process_result) {
  const std::string output = abridge_compiler_output(process_result.error_output);
  Error error(command.description + (command.is_link_only ? " does not link" : " does not compile"));
  if (!output.empty()) error.diagnostics.insert(error.diagnostics.begin(), make_note(output));
  return error;
}

/// Runs the compiler of `command` with `extra_arguments`. Throws Error if it fails.
ProcessResult run_compiler(const CompileCommand& command, const std::vector<std::string>& extra_arguments) {
  std::vector<std::string> arguments = make_compiler_arguments(command);
  arguments.append_range(extra_arguments);
  ProcessResult process_result = run_program(find_compiler(command), arguments);
  if (command.check_diagnostics != nullptr) command.check_diagnostics(command, process_result.error_output);
  if (process_result.exit_status != 0) throw make_compile_error(command, process_result);
  return process_result;
}

/// How the compiler is configured for one command, after wrappers, response files and environment variables.
struct Toolchain {
  std::string key;  ///< This is a hash of all that determines the output, except the sources and their headers.
  std::vector<std::string> search_directories;
  bool has_forced_include = false;  ///< A flag such as -include looks up a header.
};

/// Asks the compiler for its version, its effective flags and its include path, by preprocessing an empty file with -v.
Toolchain query_toolchain(const CompileCommand& command) {
  CompileCommand query = command;
  query.inputs = {};
  query.trailing_flags = {"-v", "-E", "-x", command.inputs.front().extension() == ".c" ? "c" : "c++", "/dev/null"};
  std::string report = run_program(find_compiler(command), make_compiler_arguments(query)).error_output;
  boost::erase_all(report, "compilation-dir=" + fs::current_path().string());  // Clang adds this to its flags.

  Toolchain toolchain{.key = {},
                      .search_directories = {},
                      .has_forced_include = report.contains(" -include ") || report.contains(" -imacros ") ||
                                            report.contains("embed-dir")};
  std::vector<std::string> key_parts = make_compiler_arguments(command);
  key_parts.push_back(report);
  std::vector<std::string> programs = command.compiler;  // A launcher such as ccache may precede the compiler.
  // An indented line is a search directory, or the command line of the compiler proper.
  for (const auto line_range : std::views::split(report, '\n')) {
    const std::string_view line(line_range);
    if (!line.starts_with(' ')) continue;
    std::error_code ignored_error;
    if (fs::is_directory(line.substr(1), ignored_error)) {
      toolchain.search_directories.push_back(fs::absolute(line.substr(1)));
    } else if (const std::vector<std::string> words = split_string(line, line.starts_with(" \"") ? "\"" : " ");
               !words.empty()) {
      programs.push_back(words.front());
    }
  }
  key_parts.append_range(toolchain.search_directories);
  for (const std::string& name : programs) {
    if (const auto program = find_program(name)) {
      key_parts.push_back(fmt::format("{} {} {}", fs::canonical(*program).string(), fs::file_size(*program),
                                      fs::last_write_time(*program).time_since_epoch().count()));
    }
  }
  for (const std::string& flag : command.flags) key_parts.push_back(compute_file_hash(flag));  // It may be an object.
  toolchain.key = compute_hash(join_strings(key_parts, "\n"));
  return toolchain;
}

fs::path get_manifest_path(const Toolchain& toolchain) { return get_cache_directory() / (toolchain.key + ".manifest"); }

struct Dependencies {
  std::vector<std::string> files;
  HeaderLookups lookups;
};

/// Returns the dependencies of a compile that has written `dependency_file`.
Dependencies collect_dependencies(const CompileCommand& command, const fs::path& dependency_file) {
  std::set<std::string> files(std::from_range, parse_make_prerequisites(read_file(dependency_file)));
  for (const fs::path& input : command.inputs) files.insert(normalize_path(fs::absolute(input)));
  Dependencies dependencies{{files.begin(), files.end()}, {}};
  for (const std::string& file : files) {
    // Make's syntax cannot represent every path.
    if (std::error_code ignored_error; fs::is_regular_file(file, ignored_error)) {
      dependencies.lookups.add_source(file, read_file(file));
    } else {
      dependencies.lookups.has_computed_name = true;
    }
  }
  return dependencies;
}

/// Returns a hash of the files that were read, and of the outcome of each lookup. If the lookups are not all known, the
/// preprocessor makes them.
std::string compute_content_key(const CompileCommand& command, const Toolchain& toolchain,
                                const Dependencies& dependencies) {
  std::vector<std::string> key_parts = dependencies.lookups.find_existing_paths(toolchain.search_directories);
  for (const std::string& file : dependencies.files) key_parts.push_back(file + compute_file_hash(file));
  if (dependencies.lookups.has_computed_name || toolchain.has_forced_include) {
    key_parts.push_back(compute_hash(run_compiler(command, {"-E", "-w"}).output));
  }
  return compute_hash(join_strings(key_parts, "\n"));
}

std::string compute_artifact_hash(const CompileCommand& command, const fs::path& artifact) {
  std::error_code ignored_error;
  return command.is_verified_by_size ? std::to_string(fs::file_size(artifact, ignored_error))
                                     : compute_file_hash(artifact);
}

/// Returns the artifact that `manifest` names, if it is intact and its dependencies are unchanged. A manifest has lines
/// for the artifact's name, its hash, `has_computed_name`, and each file. The header names follow an empty line.
std::optional<fs::path> find_cached_artifact(const fs::path& manifest, const CompileCommand& command,
                                             const Toolchain& toolchain) {
  std::ifstream in(manifest);
  std::string name;
  std::string artifact_hash;
  Dependencies dependencies;
  if (!(in >> name >> artifact_hash >> dependencies.lookups.has_computed_name).ignore()) return {};
  for (std::string file; std::getline(in, file) && !file.empty();) dependencies.files.push_back(file);
  for (std::string header; std::getline(in, header);) dependencies.lookups.names.insert(header);
  fs::path artifact = manifest.parent_path() / name;
  const bool is_current =
      name == toolchain.key + '-' + compute_content_key(command, toolchain, dependencies) + command.output_extension;
  return is_current && compute_artifact_hash(command, artifact) == artifact_hash ? std::optional(artifact)
                                                                                 : std::nullopt;
}

/// Removes the artifacts of the same command that are over a day old. Another process may be about to load a newer one.
void remove_stale_artifacts(const fs::path& artifact) {
  const std::string key_prefix = artifact.filename().string().substr(0, artifact.filename().string().find('-') + 1);
  std::error_code ignored_error;
  for (const fs::directory_entry& entry : fs::directory_iterator(artifact.parent_path(), ignored_error)) {
    const bool is_stale =
        entry.last_write_time(ignored_error) < fs::file_time_type::clock::now() - std::chrono::hours(24);
    if (is_stale && entry.path().filename().string().starts_with(key_prefix)) fs::remove(entry, ignored_error);
  }
}

/// Returns the new artifact, or nothing if a dependency changed during the compile, since the output may then match
/// neither version.
std::optional<fs::path> compile_into_cache(const CompileCommand& command, const Toolchain& toolchain,
                                           const fs::path& manifest) {
  std::vector<std::string> arguments;
  if (command.prepare_acceleration != nullptr) arguments = command.prepare_acceleration(command);
  const TemporaryFile output(manifest.parent_path());
  const TemporaryFile dependency_file(manifest.parent_path());
  write_file(dependency_file.get_path(), "");
  const auto start_time = fs::last_write_time(dependency_file.get_path());
  arguments.append_range(
      std::vector<std::string>{"-o", output.get_path(), "-MD", "-MT", "artifact", "-MF", dependency_file.get_path()});
  const ProcessResult process_result = run_compiler(command, arguments);
  if (!fs::exists(output.get_path())) throw make_compile_error(command, process_result);

  const Dependencies dependencies = collect_dependencies(command, dependency_file.get_path());
  const std::string name =
      toolchain.key + '-' + compute_content_key(command, toolchain, dependencies) + command.output_extension;
  const auto end_time = fs::file_time_type::clock::now();
  const auto is_modified_during_compile = [&](const std::string& file) {
    std::error_code ignored_error;
    const auto time = fs::last_write_time(file, ignored_error);
    return time > start_time && time <= end_time;
  };
  if (std::ranges::any_of(dependencies.files, is_modified_during_compile) ||
      std::ranges::any_of(dependencies.lookups.find_existing_paths(toolchain.search_directories),
                          is_modified_during_compile))
    return {};

  fs::path artifact = manifest.parent_path() / name;
  const std::string artifact_hash = compute_artifact_hash(command, output.get_path());
  fs::rename(output.get_path(), artifact);
  remove_stale_artifacts(artifact);
  if (dependencies.lookups.has_assembler_input) return artifact;  // Without a manifest, the next build compiles again.
  write_file(manifest,
             fmt::format("{}\n{}\n{:d}\n{}\n\n{}", name, artifact_hash, dependencies.lookups.has_computed_name,
                         join_strings(dependencies.files, "\n"), join_strings(dependencies.lookups.names, "\n")));
  return artifact;
}

/// Links every time, since no linker reports all that it reads and looks for. The artifact is named by its content.
fs::path link_into_cache(const CompileCommand& command) {
  const fs::path directory = get_cache_directory();
  const TemporaryFile output(directory);
  run_compiler(command, {"-o", output.get_path()});
  fs::path artifact = directory / (compute_hash(join_strings(make_compiler_arguments(command), "\n")) + '-' +
                                   compute_file_hash(output.get_path()) + command.output_extension);
  const bool is_new = !fs::exists(artifact);
  fs::rename(output.get_path(), artifact);
  if (is_new) remove_stale_artifacts(artifact);
  return artifact;
}

}  // namespace

std::vector<std::string> parse_make_prerequisites(std::string_view make_rule) {
  std::vector<std::string> files{""};
  for (std::size_t offset = make_rule.find(':') + 1; offset < make_rule.size(); ++offset) {
    const std::string_view next_two = make_rule.substr(offset, 2);
    if (next_two == "\\ " || next_two == "\\#" || next_two == "$$") {
      files.back() += make_rule[++offset];
    } else if (make_rule[offset] == ' ' || make_rule[offset] == '\n' || next_two == "\\\n") {
      files.emplace_back();
    } else {
      files.back() += make_rule[offset];
    }
  }
  std::erase(files, "");
  return files;
}

std::vector<std::string> get_compiler_command(const fs::path& source) {
  const bool is_c = source.extension() == ".c";
  std::vector<std::string> arguments = split_command_line(get_environment_variable(is_c ? "CC" : "CXX"));
  if (arguments.empty()) arguments.emplace_back(is_c ? "cc" : "c++");
  return arguments;
}

fs::path get_cache_directory() {
  const fs::path directory =
      fs::absolute(get_environment_variable("XDG_CACHE_HOME", get_environment_variable("HOME", ".") + "/.cache")) /
      "cordon";
  std::error_code error;
  fs::create_directories(directory, error);
  if (error || access(directory.c_str(), W_OK) != 0) {
    throw Error(fmt::format("cannot write to the cache '{}'", directory.string()),
                "set $XDG_CACHE_HOME to a directory that you may write to");
  }
  return directory;
}

fs::path build_uncached(const CompileCommand& command, const fs::path& artifact) {
  run_compiler(command, {"-o", artifact});
  return artifact;
}

std::vector<std::string> find_search_directories(const CompileCommand& command) {
  return query_toolchain(command).search_directories;
}

int query_gcc_version(const CompileCommand& command) {
  std::vector<std::string> arguments(command.compiler.begin() + 1, command.compiler.end());
  arguments.emplace_back("-dumpfullversion");  // Only GCC has this option.
  const std::string version = run_program(find_compiler(command), arguments).output;
  int major_version = 0;
  std::from_chars(version.data(), version.data() + version.size(), major_version);
  return major_version;
}

std::set<fs::path> find_system_headers(const CompileCommand& command) {
  const auto list_dependencies = [&](const char* flag) {
    return parse_make_prerequisites(run_compiler(command, {flag}).output);
  };
  // -M lists every file that is read, and -MM omits the system headers.
  std::set<fs::path> headers;
  for (const std::string& file : list_dependencies("-M")) headers.insert(fs::weakly_canonical(file));
  for (const std::string& file : list_dependencies("-MM")) headers.erase(fs::weakly_canonical(file));
  return headers;
}

std::optional<fs::path> find_cached(const CompileCommand& command) {
  const Toolchain toolchain = query_toolchain(command);
  return find_cached_artifact(get_manifest_path(toolchain), command, toolchain);
}

fs::path build_cached(const CompileCommand& command) {
  if (command.is_link_only) return link_into_cache(command);
  const Toolchain toolchain = query_toolchain(command);
  const fs::path manifest = get_manifest_path(toolchain);
  std::optional<fs::path> artifact = find_cached_artifact(manifest, command, toolchain);
  for (int attempt = 0; !artifact && attempt < max_compile_attempts; ++attempt)
    artifact = compile_into_cache(command, toolchain, manifest);
  if (!artifact)
    throw Error(fmt::format("the files of {} keep changing while it compiles", command.description), "try again");
  return *artifact;
}

}  // namespace cordon::model
