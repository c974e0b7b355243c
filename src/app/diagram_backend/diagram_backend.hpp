#pragma once

#include "app/commands/backend.hpp"

namespace cordon::app {

/// The commands for one or more BPMN diagrams, which report in the terms of BPMN. Each is defined in a file of its own.
class DiagramBackend final : public Backend {
 public:
  DiagramBackend(CommandContext& command, std::vector<fs::path> diagram_files)
      : command_(command), diagram_files_(std::move(diagram_files)) {}

  ExitCode execute_check(const CheckOptions& options) override;
  ExitCode execute_generate(const GenerateOptions& options) override;
  ExitCode execute_run(const RunOptions& options, ReportPageRenderer render_page) override;
  ExitCode execute_step(const StepOptions& options) override;

  /// Calls `process_project` with the project of each diagram, and returns the most severe exit code. If there are
  /// several diagrams, an Error in one is printed and does not stop the others.
  ExitCode for_each_diagram(std::function_ref<ExitCode(Project&)> process_project);
  bool has_single_diagram() const { return diagram_files_.size() == 1; }

 private:
  CommandContext& command_;
  std::vector<fs::path> diagram_files_;
};

/// Returns the more severe code: a violation outranks bad input, which outranks an incomplete result.
ExitCode combine_exit_codes(ExitCode a, ExitCode b);

}  // namespace cordon::app
