#pragma once

#include <chrono>
#include <iosfwd>

#include "app/commands/console.hpp"

namespace cordon::cli {

struct ConsoleOptions {
  bool is_json = false;   ///< Standard output gets only the summary, and violations go to standard error.
  bool is_quiet = false;  ///< Only errors and violations are printed.
};

/// A Console on two streams and standard input. It shows progress only on a terminal.
class StreamConsole final : public app::Console {
 public:
  StreamConsole(ConsoleOptions options, std::ostream& out, std::ostream& errors);

  void print_info(const std::string& text) override;
  void print_violation(const std::string& text) override;
  void print_error(const std::string& text) override;
  void print_diagnostics(std::span<const Diagnostic> diagnostics) override;
  void print_warning(const Diagnostic& warning) override;
  void print_raw(const std::string& text) override;
  void print_summary(const Json& summary) override;
  void show_progress(const std::string& text) override;
  std::optional<std::string> prompt_user(const std::string& prompt) override;

  bool has_printed_summary() const { return has_printed_summary_; }

 private:
  void clear_progress();

  ConsoleOptions options_;
  std::ostream& out_;
  std::ostream& errors_;
  std::chrono::steady_clock::time_point next_progress_time_;
  bool is_progress_visible_ = false;
  bool has_printed_summary_ = false;
};

}  // namespace cordon::cli
