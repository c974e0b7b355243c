#include "app/diagram_backend/diagram_backend.hpp"

#include "support/interrupt.hpp"

namespace cordon::app {
ExitCode DiagramBackend::for_each_diagram(std::function_ref<ExitCode(Project&)> process_project) {
  ProjectOptions options = command_.make_project_options();
  ExitCode exit_code = ExitCode::Success;
  for (const fs::path& file : diagram_files_) {
    throw_if_interrupted();
    try {
      options.path = file;
      Project project(options, command_.warnings);
      exit_code = combine_exit_codes(exit_code, process_project(project));
    } catch (const Error& error) {
      if (has_single_diagram()) throw;
      command_.console.print_diagnostics(error.diagnostics);
      exit_code = combine_exit_codes(exit_code, error.exit_code);
    }
  }
  return exit_code;
}

ExitCode combine_exit_codes(ExitCode a, ExitCode b) {
  return a == ExitCode::Success || b == ExitCode::Success ? std::max(a, b) : std::min(a, b);
}

}  // namespace cordon::app
