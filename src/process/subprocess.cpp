#include "process/subprocess.hpp"

#include <unistd.h>

#include <algorithm>
#include <utility>
// Boost.Process 1.81 relies on the two headers above.
#include <boost/process/args.hpp>
#include <boost/process/child.hpp>
#include <boost/process/exe.hpp>
#include <boost/process/io.hpp>
#include <boost/process/search_path.hpp>
#include <boost/tokenizer.hpp>

#include "support/error.hpp"
#include "support/interrupt.hpp"
#include "support/text.hpp"

namespace cordon::inline process {

namespace bp = boost::process;

std::optional<fs::path> find_program(const std::string& name) {
  fs::path path = name.contains('/') ? fs::path(name) : bp::search_path(name);
  if (path.empty() || access(path.c_str(), X_OK) != 0 || fs::is_directory(path)) return {};
  return path;
}

std::vector<std::string> split_command_line(const std::string& line) {
  try {
    const boost::tokenizer<boost::escaped_list_separator<char>> tokens(
        line, boost::escaped_list_separator<char>("\\", " \t\n", "\"'"));
    std::vector<std::string> arguments(tokens.begin(), tokens.end());
    std::erase(arguments, "");
    return arguments;
  } catch (const boost::escaped_list_error&) {
    throw Error("cannot split '" + line + "' into arguments", "a backslash may only escape a space, a quote or itself");
  }
}

std::string get_environment_variable(const char* name, std::string fallback) {
  const char* value = std::getenv(name);
  return value == nullptr || *value == '\0' ? std::move(fallback) : value;
}

std::string describe_exit_status(int status) {
  // A shell passes on its command's signal as a status above 128.
  constexpr int signal_status_base = 128;
  const int code = WIFEXITED(status) ? WEXITSTATUS(status) : signal_status_base + WTERMSIG(status);
  if (code <= signal_status_base || code - signal_status_base > SIGSYS)
    return "exited with status " + std::to_string(code);
  return "crashed (" + to_lowercase(strsignal(code - signal_status_base)) + ')';
}

ProcessResult run_program(const fs::path& program, const std::vector<std::string>& arguments, std::string_view input) {
  const fs::path directory = fs::temp_directory_path();
  const TemporaryFile stdin_file(directory);
  const TemporaryFile stdout_file(directory);
  const TemporaryFile stderr_file(directory);
  write_file(stdin_file.get_path(), input);
  bp::child child(bp::exe = program.string(), bp::args = arguments, (bp::std_in < stdin_file.get_path()),
                  (bp::std_out > stdout_file.get_path()), (bp::std_err > stderr_file.get_path()));
  child.wait();
  if (child.exit_code() != 0) throw_if_interrupted();
  return {child.exit_code(), read_file(stdout_file.get_path()), read_file(stderr_file.get_path())};
}

}  // namespace cordon::inline process
