#include "support/diagnostic.hpp"

#include <fmt/format.h>

#include "support/text.hpp"

namespace cordon::inline support {

Diagnostic make_diagnostic(Severity severity, SourceRange range, std::string_view message, std::string_view hint) {
  return {severity, range.source == nullptr ? std::nullopt : std::optional(range.resolve()), std::string(message),
          std::string(hint)};
}

Diagnostic make_note(std::string_view message) { return make_diagnostic(Severity::Note, {}, message); }

std::string render_diagnostic(const Diagnostic& diagnostic) {
  const auto& [severity, range, message, hint] = diagnostic;
  std::string text = range ? range->format_location() + ": " : "";
  if (severity != Severity::Note)
    text += fmt::format("{}{}: ", range ? "" : "cordon: ", severity == Severity::Error ? "error" : "warning");
  text += message;
  if (range && range->excerpt) return text + '\n' + range->format_excerpt(hint);
  return hint.empty() ? text : text + "\n  " + hint;
}

std::string render_diagnostics(std::span<const Diagnostic> diagnostics) {
  return join_strings(diagnostics, "\n", render_diagnostic);
}

void Warnings::add(SourceRange range, std::string_view message, std::string_view hint) {
  const auto [warning, is_new] = reported_.insert(make_diagnostic(Severity::Warning, range, message, hint));
  if (is_new) sink_(*warning);
}

}  // namespace cordon::inline support
