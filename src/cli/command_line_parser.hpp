#pragma once

#include <CLI/CLI.hpp>

#include "cli/commands.hpp"
#include "cli/manual.hpp"
#include "cli/stream_console.hpp"

namespace cordon::cli {

/// Declares the commands and their options to CLI11. Parsing with `parser` fills in the other public members.
class CommandLineParser {
 public:
  CommandLineParser();

  std::vector<CommandHelp> collect_help() const;

  CLI::App parser{"Cordon: model-based testing for C++", "cordon"};
  app::CommonOptions common_options;
  ConsoleOptions console_options;
  /// This runs the selected command with its own options. It is empty for `manual`.
  std::function<ExitCode(app::CommandContext&)> execute_command;
  std::string manual_format;

 private:
  /// Adds a subcommand with the common options, and `execute` as what it runs.
  CLI::App& add_command(const std::string& name, const std::string& description, const std::string& example,
                        std::function<ExitCode(app::CommandContext&)> execute);
  /// Adds a subcommand that also takes the arguments PATH and MACHINE.
  CLI::App& add_machine_command(const std::string& name, const std::string& description, const std::string& example,
                                std::function<ExitCode(app::CommandContext&)> execute);
  void add_path_argument(CLI::App& command);

  void add_new_command();
  void add_list_command();
  void add_lint_command();
  void add_explore_command();
  void add_check_command();
  void add_generate_command();
  void add_sample_command();
  void add_ensemble_command();
  void add_run_command();
  void add_step_command();
  void add_view_command();
  void add_why_command();
  void add_glue_command();
  void add_manual_command();

  NewOptions new_;
  LintOptions lint_;
  ExploreOptions explore_;
  app::CheckOptions check_;
  app::GenerateOptions generate_;
  app::SampleOptions sample_;
  app::EnsembleOptions ensemble_;
  app::RunOptions run_;
  app::StepOptions step_;
  ViewOptions view_;
  WhyOptions why_;
  GlueOptions glue_;
};

}  // namespace cordon::cli
