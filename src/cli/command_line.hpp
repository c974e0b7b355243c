#pragma once

#include <iosfwd>
#include <string>
#include <vector>

namespace cordon::cli {

/// Runs one command, and returns the exit status.
int run_command_line(std::vector<std::string> arguments, std::ostream& out, std::ostream& errors);

}  // namespace cordon::cli
