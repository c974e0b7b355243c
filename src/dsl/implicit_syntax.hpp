#pragma once

// Syntax trees for the machines that Cordon supplies when the user writes none.
//
// A node takes its names from its source range, and a diagnostic shows that range, so each function also appends the
// tree's text to a Source. That text is only displayed, never parsed.

#include "dsl/syntax.hpp"

namespace cordon::dsl {

/// Returns the Construct node of `construct model program`, and appends its text to `source`.
SyntaxNode make_model_program_node(Source& source);

/// Returns a Script node that holds `machine NAME() { construct model program }`, and appends its text to `source`.
SyntaxNode make_model_program_script(Source& source, std::string_view machine_name);

/// Appends `text` to `source`, and returns its range.
SourceRange append_source_text(Source& source, std::string_view text);

}  // namespace cordon::dsl
