#pragma once

// These functions render the help of the command line for `man` and for shell completion.

#include <string>
#include <vector>

namespace cordon::cli {

struct CommandHelp {
  struct Option {
    std::string names;  ///< The names are separated by commas.
    bool takes_value;
    std::string description;
    bool is_shared;  ///< Every command that opens a project has the option.
  };

  std::string name;
  std::string description;
  std::string example;
  std::vector<Option> options = {};
};

std::string render_man_page(const std::vector<CommandHelp>& commands, const std::string& footer);
std::string render_bash_completion(const std::vector<CommandHelp>& commands);

}  // namespace cordon::cli
