#include "harness/harness.hpp"

#include <boost/algorithm/string/replace.hpp>
#include <sstream>

#include "cli/command_line.hpp"
#include "process/subprocess.hpp"
#include "support/files.hpp"

namespace harness {
namespace {

void use_build_cache() { setenv("XDG_CACHE_HOME", BUILD_DIRECTORY "/cache", 1); }

Json run_and_read_output(const std::string& command, const std::string& project, const std::string& machine,
                         const Arguments& extra_arguments, int expected_status) {
  const TemporaryDirectory directory;
  Arguments arguments{command, project, machine, "-o", directory / "out.json"};
  arguments.append_range(extra_arguments);
  const CommandResult result = run_cordon(arguments);
  INFO(machine << '\n' << result.output);
  REQUIRE(result.exit_status == expected_status);
  return Json::parse(read_file(directory / "out.json"));
}

}  // namespace

CommandResult run_cordon(Arguments arguments) {
  use_build_cache();
  std::ostringstream out;
  std::ostringstream errors;
  const int exit_status = cordon::cli::run_command_line(std::move(arguments), out, errors);
  return {exit_status, errors.str() + out.str()};
}

CommandResult run_shell(const std::string& command) {
  use_build_cache();
  const cordon::ProcessResult result =
      cordon::run_program("/bin/bash", {"-c", "exec 2>&1; PATH='" BUILD_DIRECTORY "':$PATH; " + command});
  return {result.exit_status, result.output};
}

std::string get_sample_path(const std::string& name) { return SOURCE_DIRECTORY "/samples/" + name; }
std::string get_model_path(const std::string& name) { return SOURCE_DIRECTORY "/tests/models/" + name; }

fs::path find_corpus() {
  fs::path directory = SOURCE_DIRECTORY "/../shared/corpus";
  if (fs::exists(directory)) return directory;
  WARN("skipped: ../shared/corpus is absent");
  return {};
}

std::string read_file(const fs::path& file) { return cordon::read_file(file); }

std::string replace_all(std::string text, const std::string& from, const std::string& to) {
  boost::replace_all(text, from, to);
  return text;
}

TemporaryDirectory::TemporaryDirectory(const std::string& source_directory)
    : path(fs::temp_directory_path() / "cordon-test-XXXXXX") {
  REQUIRE(mkdtemp(path.data()) != nullptr);
  if (!source_directory.empty()) fs::copy(source_directory, path, fs::copy_options::recursive);
}

TemporaryDirectory::~TemporaryDirectory() {
  std::error_code ignored;
  fs::remove_all(path, ignored);
}

void TemporaryDirectory::write_file(const std::string& name, const std::string& text) const {
  cordon::write_file(*this / name, text);
}

void TemporaryDirectory::replace_in_file(const std::string& name, const std::string& from,
                                         const std::string& to) const {
  const std::string text = read_file(*this / name);
  REQUIRE_THAT(text, Contains(from));
  write_file(name, replace_all(text, from, to));
}

Json run_and_read_summary(Arguments arguments, int expected_status) {
  arguments.emplace_back("--json");
  const CommandResult result = run_cordon(std::move(arguments));
  INFO(result.output);
  REQUIRE(result.exit_status == expected_status);
  return Json::parse(result.output.substr(result.output.rfind('\n', result.output.size() - 2) + 1));
}

Json explore_to_json(const std::string& project, const std::string& machine, const Arguments& extra_arguments,
                     int expected_status) {
  return run_and_read_output("explore", project, machine, extra_arguments, expected_status);
}

Json generate_to_json(const std::string& project, const std::string& machine, const Arguments& extra_arguments) {
  return run_and_read_output("generate", project, machine, extra_arguments, 0);
}

Size get_graph_size(const Json& graph) { return {graph["states"].size(), graph["transitions"].size()}; }

Size get_suite_size(const Json& suite) {
  std::size_t step_count = 0;
  for (const Json& test : suite["tests"]) step_count += test["steps"].size();
  return {step_count, suite["tests"].size()};
}

std::set<std::string> get_labels(const Json& graph) {
  std::set<std::string> labels;
  for (const Json& transition : graph["transitions"]) labels.insert(transition["label"]);
  return labels;
}

std::set<std::string> get_accepted_traces(const Json& graph, std::size_t max_length) {
  std::multimap<std::size_t, std::pair<std::string, std::size_t>> steps;
  for (const Json& step : graph["transitions"])
    steps.emplace(step["from"], std::pair<std::string, std::size_t>(step["label"], step["to"]));
  std::set<std::pair<std::string, std::size_t>> level;
  for (const Json& start : graph["initial"]) level.emplace("", start);
  std::set<std::string> traces;
  for (std::size_t length = 0; length <= max_length; ++length) {
    for (const auto& [trace, state] : std::exchange(level, {})) {
      if (graph["states"][state]["accepting"]) traces.insert(trace);
      for (auto [step, end] = steps.equal_range(state); step != end && length < max_length; ++step) {
        level.emplace(trace + (length == 0 ? "" : "; ") + step->second.first, step->second.second);
      }
    }
  }
  return traces;
}

std::vector<bool> read_taken_tree_branches(const Json& report) {
  const std::string source = read_file(get_sample_path("bst") + "/bst.hpp");
  const auto allocation_line = 1 + std::ranges::count(source.substr(0, source.find("= new Node")), '\n');
  std::vector<bool> taken;
  for (const Json& file : report["files"]) {
    for (const Json& line : file["file"] == "bst.hpp" ? file["lines"] : Json::array()) {
      if (line["line_number"] == allocation_line) continue;
      for (const Json& branch : line["branches"]) {
        if (branch["throw"] == false) taken.push_back(branch["count"] > 0);
      }
    }
  }
  return taken;
}

void compile_tests(const TemporaryDirectory& directory, const std::string& extra_arguments) {
  const CommandResult result =
      run_shell("cd '" + directory.path + "' && g++ -std=c++17 -Wall -Wextra -Werror -pthread -o tests tests.cpp " +
                (extra_arguments.empty() ? CATCH_MAIN_LIBRARY : extra_arguments));
  INFO(result.output);
  REQUIRE(result.exit_status == 0);
}

CommandResult generate_and_run_tests(const TemporaryDirectory& directory, const std::string& machine,
                                     const Arguments& extra_arguments) {
  Arguments arguments{"generate", directory.path, machine, "-o", directory / "tests.cpp"};
  arguments.append_range(extra_arguments);
  const CommandResult generate_result = run_cordon(arguments);
  INFO(generate_result.output);
  REQUIRE(generate_result.exit_status == 0);
  compile_tests(directory);
  return run_shell(directory / "tests");
}

}  // namespace harness
