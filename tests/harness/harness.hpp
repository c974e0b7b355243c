#pragma once

// Runs Cordon as its users do: through its command line, on directories, and by reading the files that it writes.

#include <catch2/catch.hpp>
#include <filesystem>
#include <nlohmann/json.hpp>
#include <set>

namespace harness {

namespace fs = std::filesystem;
using Catch::Matchers::Contains;
using Json = nlohmann::json;
using Arguments = std::vector<std::string>;

struct CommandResult {
  int exit_status = 0;
  std::string output;  ///< It is standard error followed by standard output.
};

CommandResult run_cordon(Arguments arguments);
CommandResult run_shell(const std::string& command);

std::string get_sample_path(const std::string& name);
std::string get_model_path(const std::string& name);
/// Returns the directory of public test files, or an empty path if it is not beside the checkout.
fs::path find_corpus();
std::string read_file(const fs::path& file);
std::string replace_all(std::string text, const std::string& from, const std::string& to);

/// A temporary directory, which starts as a copy of `source_directory` if that is given.
class TemporaryDirectory {
 public:
  explicit TemporaryDirectory(const std::string& source_directory = {});
  TemporaryDirectory(const TemporaryDirectory&) = delete;
  TemporaryDirectory& operator=(const TemporaryDirectory&) = delete;
  ~TemporaryDirectory();

  std::string operator/(const std::string& name) const { return path + '/' + name; }
  void write_file(const std::string& name, const std::string& text) const;
  /// Replaces `from`, which the file must contain, by `to`.
  void replace_in_file(const std::string& name, const std::string& from, const std::string& to) const;

  std::string path;
};

/// Runs a command with `--json`, requires `expected_status`, and returns its summary.
Json run_and_read_summary(Arguments arguments, int expected_status = 0);

/// These run `explore` or `generate`, require `expected_status` or success, and return the JSON file that was written.
Json explore_to_json(const std::string& project, const std::string& machine, const Arguments& extra_arguments = {},
                     int expected_status = 0);
Json generate_to_json(const std::string& project, const std::string& machine, const Arguments& extra_arguments = {});

using Size = std::pair<std::size_t, std::size_t>;
/// Returns the numbers of states and transitions.
Size get_graph_size(const Json& graph);
/// Returns the numbers of steps and tests.
Size get_suite_size(const Json& suite);
std::set<std::string> get_labels(const Json& graph);
/// Returns each accepted trace of at most `max_length` steps, with its labels joined by "; ".
std::set<std::string> get_accepted_traces(const Json& graph, std::size_t max_length = 8);

/// Compiles tests.cpp in `directory`, with warnings as errors, to the program `tests` there.
void compile_tests(const TemporaryDirectory& directory, const std::string& extra_arguments = {});
/// Returns for each branch of the sample bst.hpp whether it was taken, from gcov's JSON `report`. It omits what GCC
/// generates for exceptions: the throwing exit of a call, and the cleanup of the new-expression.
std::vector<bool> read_taken_tree_branches(const Json& report);
/// Generates, compiles and runs the tests of `machine`.
CommandResult generate_and_run_tests(const TemporaryDirectory& directory, const std::string& machine,
                                     const Arguments& extra_arguments = {});

}  // namespace harness
