#pragma once

// The commands that only open a project and print, or that need the viewer. The others are in `app`.

#include "app/commands/command_context.hpp"

namespace cordon::cli {

struct NewOptions {
  fs::path directory;
  bool should_use_bthreads = false;
};

struct LintOptions {
  std::vector<fs::path> paths;  ///< Unless `is_syntax_only`, a second entry is a machine to resolve.
  bool is_syntax_only = false;
};

struct ExploreOptions {
  std::vector<fs::path> outputs;
  std::string layout = "vertical";
};

struct ViewOptions {
  int port = 0;
  app::SystemOptions system;
};

struct WhyOptions {
  std::optional<std::string> trace;  ///< Without it, the argument in the position of the machine is the trace.
};

struct GlueOptions {
  fs::path output_directory;
};

ExitCode execute_new(app::CommandContext& command, const NewOptions& options);
ExitCode execute_list(app::CommandContext& command);
ExitCode execute_lint(app::CommandContext& command, const LintOptions& options);
ExitCode execute_explore(app::CommandContext& command, const ExploreOptions& options);
ExitCode execute_view(app::CommandContext& command, const ViewOptions& options);
ExitCode execute_why(app::CommandContext& command, const WhyOptions& options);
ExitCode execute_glue(app::CommandContext& command, const GlueOptions& options);

}  // namespace cordon::cli
