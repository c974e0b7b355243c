#pragma once

#include "support/diagnostic.hpp"
#include "value/json.hpp"

namespace cordon::app {

/// The interface through which a command talks to its user. The front end decides which kinds of output are shown.
class Console {
 public:
  virtual ~Console() = default;

  /// Prints a line of the command's normal result.
  virtual void print_info(const std::string& text) = 0;
  /// Prints a line about a violation or a failed test.
  virtual void print_violation(const std::string& text) = 0;
  /// Prints a line that explains why the command did not do all of its work.
  virtual void print_error(const std::string& text) = 0;
  /// Prints the diagnostics of an error after which the command continues.
  virtual void print_diagnostics(std::span<const Diagnostic> diagnostics) = 0;
  virtual void print_warning(const Diagnostic& warning) = 0;
  /// Prints `text` unchanged and unconditionally, for another program to read.
  virtual void print_raw(const std::string& text) = 0;
  /// Prints the machine-readable result of the whole command.
  virtual void print_summary(const Json& summary) = 0;
  /// Shows `text` in place of the previous progress text.
  virtual void show_progress(const std::string& text) = 0;
  /// Returns a line of input, or nothing at the end of the input or after Ctrl-C.
  virtual std::optional<std::string> prompt_user(const std::string& prompt) = 0;
};

}  // namespace cordon::app
