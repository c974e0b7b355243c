#pragma once

#include <optional>
#include <set>
#include <vector>

#include "support/files.hpp"

namespace cordon::model {

/// One invocation of a compiler that produces one file.
struct CompileCommand {
  std::string description;            ///< Messages use it as their subject, as in "the model".
  std::vector<std::string> compiler;  ///< This is the program and its own flags.
  std::vector<std::string> flags;
  std::vector<fs::path> inputs;                  ///< They may be sources, objects and libraries.
  std::vector<std::string> trailing_flags = {};  ///< These flags must follow the inputs.
  std::string output_extension;
  bool is_link_only = false;         ///< Such a command runs every time.
  bool is_verified_by_size = false;  ///< The output is too large to hash at each use.
  /// Returns flags that make the compile faster and leave its output unchanged. It is called only on a cache miss.
  std::vector<std::string> (*prepare_acceleration)(const CompileCommand&) = nullptr;
  /// Receives the compiler's diagnostics, and may throw an Error that explains them, even if they are only warnings.
  void (*check_diagnostics)(const CompileCommand&, std::string_view) = nullptr;
};

/// Returns the unescaped prerequisites of `make_rule`, which is in the format that `-MD` writes.
std::vector<std::string> parse_make_prerequisites(std::string_view make_rule);

/// Returns `$CXX`, or `$CC` if `source` is a C file, split into arguments.
std::vector<std::string> get_compiler_command(const fs::path& source);

/// Returns `$XDG_CACHE_HOME/cordon`, creating it if necessary. Throws Error if it is not writable.
fs::path get_cache_directory();

/// Returns the output of `command`, from the cache if the compiler, the flags, the contents of all dependencies and the
/// outcome of each header lookup are unchanged. A command that compiles must have one source. Throws Error if the
/// compiler fails.
fs::path build_cached(const CompileCommand& command);

/// Returns the output of `command` if `build_cached` would take it from the cache.
std::optional<fs::path> find_cached(const CompileCommand& command);

/// Writes the output of `command` to `artifact`, and returns that path. Throws Error if the compiler fails.
fs::path build_uncached(const CompileCommand& command, const fs::path& artifact);

/// Returns the directories in which the compiler of `command` looks for headers.
std::vector<std::string> find_search_directories(const CompileCommand& command);

/// Returns the major version of the compiler of `command`, or 0 if it is not GCC.
int query_gcc_version(const CompileCommand& command);

/// Returns the canonical paths of the files that the compiler reads as system headers when it runs `command`.
std::set<fs::path> find_system_headers(const CompileCommand& command);

}  // namespace cordon::model
