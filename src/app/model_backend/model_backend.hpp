#pragma once

#include "app/commands/backend.hpp"

namespace cordon::app {

/// The commands for a project of C++ models and Cord scripts. Each larger command is defined in a file of its own.
class ModelBackend final : public Backend {
 public:
  explicit ModelBackend(CommandContext& command) : command_(command) {}

  ExitCode execute_check(const CheckOptions& options) override;
  ExitCode execute_generate(const GenerateOptions& options) override;
  ExitCode execute_run(const RunOptions& options, ReportPageRenderer render_page) override;
  ExitCode execute_step(const StepOptions& options) override;

 private:
  CommandContext& command_;
};

}  // namespace cordon::app
