#include <fmt/format.h>

#include "cli/commands.hpp"
#include "value/json.hpp"

namespace cordon::cli {
namespace {

using ProjectTemplate = std::map<std::string, std::string>;

const ProjectTemplate rules_template{
#include "rules.inc"
};
const ProjectTemplate bthreads_template{
#include "threads.inc"
};

}  // namespace

ExitCode execute_new(app::CommandContext& command, const NewOptions& options) {
  const fs::path& directory = options.directory;
  if (fs::exists(directory) && !fs::is_directory(directory))
    throw Error(fmt::format("'{}' is a file", directory.string()), "name a directory");
  const ProjectTemplate& files = options.should_use_bthreads ? bthreads_template : rules_template;
  for (const auto& [name, text] : files) {
    if (fs::exists(fs::symlink_status(directory / name)))
      throw Error(fmt::format("'{}' exists already, so nothing was written", (directory / name).string()),
                  "name another directory");
  }
  fs::create_directories(directory);
  Json summary;
  for (const auto& [name, text] : files) {
    write_file(directory / name, text);
    command.console.print_info("wrote " + (directory / name).string());
    summary["files"].push_back(directory / name);
  }
  command.console.print_info(fmt::format("try 'cordon run {0}' and 'cordon view {0}'", directory.string()));
  command.console.print_summary(summary);
  return ExitCode::Success;
}

}  // namespace cordon::cli
