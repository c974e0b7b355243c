#pragma once

#include "app/commands/console.hpp"
#include "app/commands/options.hpp"
#include "app/machine_context.hpp"

namespace cordon::app {

/// What every command works with: the common options, the console, and the warnings that it has printed.
class CommandContext {
 public:
  CommandContext(CommonOptions common_options, Console& user_console);

  /// Returns the options of the project, with `--seed` and the goal of `coverage` as switches.
  ProjectOptions make_project_options(const CoverageOptions& coverage = {}) const;
  Project open_project(const CoverageOptions& coverage = {}) { return {make_project_options(coverage), warnings}; }
  explore::SearchOptions make_search_options();
  /// Returns the context of the machine that the command line names, or of the default machine.
  MachineContext open_machine(Project& project) {
    return {project, project.resolve_machine(options.machine), make_search_options(), warnings};
  }

  const CommonOptions options;
  Console& console;
  Warnings warnings;
};

/// Returns the options for the suite of `context`: its switches, overridden by `coverage`.
suite::SuiteOptions resolve_suite_options(const MachineContext& context, const CoverageOptions& coverage);

}  // namespace cordon::app
