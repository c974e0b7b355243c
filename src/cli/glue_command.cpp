#include "app/adapter_builder.hpp"
#include "app/protected_files.hpp"
#include "cli/commands.hpp"
#include "value/json.hpp"

namespace cordon::cli {

ExitCode execute_glue(app::CommandContext& command, const GlueOptions& options) {
  const fs::path& output_directory = options.output_directory;
  app::Project project = command.open_project();
  app::MachineContext context = command.open_machine(project);
  Json summary;
  const std::map<std::string, std::string> files =
      app::generate_glue_files(app::build_adapter_interface(context, nullptr));
  for (const auto& [name, text] : files)
    app::require_replaceable(output_directory / name, "pass another directory to -o");
  for (const auto& [name, text] : files) {
    write_file(output_directory / name, text);
    command.console.print_info("wrote " + (output_directory / name).string());
    summary["files"].push_back(output_directory / name);
  }
  command.console.print_summary(summary);
  return ExitCode::Success;
}

}  // namespace cordon::cli
