#pragma once

#include <functional>
#include <optional>
#include <set>
#include <span>

#include "support/source.hpp"

namespace cordon::inline support {

/// A note is printed without a label. It carries context for an error, such as the output of a compiler.
enum class Severity : std::uint8_t { Error, Warning, Note };

/// A message for the user. It owns all that it shows, so it may outlive its source, and only a front end renders it.
struct Diagnostic {
  Severity severity = Severity::Error;
  std::optional<ResolvedRange> range = {};
  std::string message = {};
  std::string hint = {};  ///< The hint says what the user can do.

  auto operator<=>(const Diagnostic&) const = default;
};

/// Returns a diagnostic at `range`, or one without a location if `range` has no source.
Diagnostic make_diagnostic(Severity severity, SourceRange range, std::string_view message, std::string_view hint = {});
Diagnostic make_note(std::string_view message);

/// Formats `diagnostic` as compilers do, without a final newline.
std::string render_diagnostic(const Diagnostic& diagnostic);
/// Formats `diagnostics` one below the other.
std::string render_diagnostics(std::span<const Diagnostic> diagnostics);

/// Passes each distinct warning to a sink once.
class Warnings {
 public:
  explicit Warnings(std::function<void(const Diagnostic&)> sink) : sink_(std::move(sink)) {}

  void add(SourceRange range, std::string_view message, std::string_view hint = {});
  std::size_t get_count() const { return reported_.size(); }

 private:
  std::function<void(const Diagnostic&)> sink_;
  std::set<Diagnostic> reported_;
};

}  // namespace cordon::inline support
