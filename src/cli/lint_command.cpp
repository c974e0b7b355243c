#include <fmt/format.h>

#include "app/constructs/step_counting.hpp"
#include "cli/commands.hpp"
#include "support/text.hpp"
#include "value/json.hpp"

namespace cordon::cli {
namespace {

ExitCode check_syntax(app::CommandContext& command, const LintOptions& options) {
  std::vector<fs::path> files;
  for (const fs::path& path : options.paths) {
    files.append_range(fs::is_directory(path) ? app::list_scripts(path) : std::vector{path});
    if (fs::is_directory(path)) files.append_range(app::list_nested_scripts(path));
  }
  std::size_t error_count = 0;
  for (const fs::path& file : files) {
    try {
      dsl::parse_script(app::read_source(file));
    } catch (const Error& error) {
      command.console.print_diagnostics(error.diagnostics);
      ++error_count;
    }
  }
  command.console.print_info(
      fmt::format("{}, {}", format_count(files.size(), "file"), format_count(error_count, "error")));
  command.console.print_summary({{"files", files.size()}, {"errors", error_count}});
  return error_count == 0 ? ExitCode::Success : ExitCode::BadInput;
}

}  // namespace

ExitCode execute_lint(app::CommandContext& command, const LintOptions& options) {
  if (options.is_syntax_only) return check_syntax(command, options);
  if (options.paths.size() > 2)
    throw Error("lint checks one project", "give one directory, or add --syntax-only to parse many files");
  app::ProjectOptions project_options = command.make_project_options();
  project_options.path = options.paths.front();
  project_options.requires_nested_scripts = true;
  app::Project project(project_options, command.warnings);
  for (const dsl::MachineDefinition& machine : project.script->get_machines()) {
    const dsl::Settings switches = project.get_switches(machine);
    app::warn_about_path_depths(*project.script, *machine.behaviour, switches, command.warnings);
    app::warn_about_step_bounds(*project.script, switches, command.warnings);
  }
  if (options.paths.size() == 2) project.resolve_machine(options.paths.back().string());
  command.console.print_info(fmt::format("{}, no errors, {}",
                                         format_count(project.script->get_machines().size(), "machine"),
                                         format_count(command.warnings.get_count(), "warning")));
  command.console.print_summary(
      {{"machines", project.script->get_machines().size()}, {"errors", 0}, {"warnings", command.warnings.get_count()}});
  return ExitCode::Success;
}

}  // namespace cordon::cli
