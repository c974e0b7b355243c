#pragma once

#include <stdexcept>
#include <vector>

#include "support/diagnostic.hpp"

namespace cordon::inline support {

enum class ExitCode : std::uint8_t { Success = 0, Violation = 1, BadInput = 2, Incomplete = 3 };

/// Ends a command. `what()` is only the message of the last diagnostic, without its location and hint.
class Error : public std::runtime_error {
 public:
  Error(SourceRange range, std::string_view message, std::string_view hint = {})
      : Error(ExitCode::BadInput, {make_diagnostic(Severity::Error, range, message, hint)}) {}
  explicit Error(std::string_view message, std::string_view hint = {}) : Error(SourceRange(), message, hint) {}
  Error(ExitCode code, std::string_view message, std::string_view hint)
      : Error(code, {make_diagnostic(Severity::Error, {}, message, hint)}) {}
  /// `reasons` must not be empty.
  Error(ExitCode code, std::vector<Diagnostic> reasons)
      : std::runtime_error(reasons.back().message), exit_code(code), diagnostics(std::move(reasons)) {}

  ExitCode exit_code;
  std::vector<Diagnostic> diagnostics;  ///< They are shown in this order.
};

/// Returns the text that a front end shows for `error`: the diagnostics of an Error, or else `what()` as an error.
std::string render_error(const std::exception& error);

/// Returns "did you mean 'X'?" for the candidate that is nearest to the mistyped `name`, or `fallback` if none is near.
std::string suggest_name(std::string_view name, const std::vector<std::string>& candidates, std::string fallback = {});

}  // namespace cordon::inline support
