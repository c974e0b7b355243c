#include <fmt/format.h>

#include "cli/commands.hpp"
#include "view/server.hpp"

namespace cordon::cli {
namespace {

/// Returns the arguments with which `cordon run` opens the same project and starts the same system.
std::vector<std::string> make_run_arguments(const app::CommonOptions& options, const app::SystemOptions& system) {
  std::vector<std::string> arguments;
  const auto append_option = [&](const char* name, const auto& values) {
    for (const auto& value : values) {
      if (!value.empty()) arguments.insert(arguments.end(), {std::string(name), std::string(value)});
    }
  };
  append_option("--set", options.project.settings);
  append_option("-D", options.project.defines);
  append_option("-I", options.project.include_paths);
  append_option("--script", options.project.scripts);
  append_option("--module", std::array{options.project.module_path});
  append_option("--adapter", std::array{system.adapter_command});
  append_option("--adapter-module", std::array{system.adapter_module});
  append_option("--mock", system.mocks);
  append_option("--before", std::array{system.before_hook});
  append_option("--after", std::array{system.after_hook});
  append_option("--timeout", std::array{system.timeout ? fmt::to_string(*system.timeout) : ""});
  append_option("--seed", std::array{options.seed ? fmt::to_string(*options.seed) : ""});
  return arguments;
}

}  // namespace

ExitCode execute_view(app::CommandContext& command, const ViewOptions& options) {
  if (!fs::exists(command.options.project.path)) command.open_project();  // This throws the error for a missing path.
  view::ViewerSession session(command.make_project_options(), make_run_arguments(command.options, options.system));
  view::serve_viewer(session, command.options.machine, options.port, [&](const std::string& address) {
    command.console.print_raw(fmt::format("open {}\nCtrl-C stops\n", address));
  });
  return ExitCode::Success;
}

}  // namespace cordon::cli
