#pragma once

#include <optional>
#include <vector>

#include "support/files.hpp"

namespace cordon::inline process {

/// Returns the executable file that a shell would run for `name`, if there is one.
std::optional<fs::path> find_program(const std::string& name);

/// Splits and unquotes `line` as a shell would, but expands nothing. Throws an Error for an invalid escape sequence.
std::vector<std::string> split_command_line(const std::string& line);

/// Returns the value of the variable `name`, or `fallback` if it is unset or empty.
std::string get_environment_variable(const char* name, std::string fallback = {});

/// Returns a text such as "crashed (aborted)" or "exited with status 3" for a `status` from `waitpid`.
std::string describe_exit_status(int status);

struct ProcessResult {
  int exit_status = 0;
  std::string output;
  std::string error_output;
};

/// Runs `program` with `input` on its standard input, and waits for it. Throws an Error if it fails after Ctrl-C.
ProcessResult run_program(const fs::path& program, const std::vector<std::string>& arguments,
                          std::string_view input = {});

}  // namespace cordon::inline process
