#pragma once

// Comparisons of the signatures of actions, as rules and as declarations give them. A `declaration` is an Action node.

#include <optional>

#include "dsl/syntax.hpp"
#include "graph/action.hpp"

namespace cordon::dsl {

/// Returns "Owner" for a declaration of "Owner.Name".
std::string get_owner_name(const SyntaxNode& declaration);
/// Returns the parameter types of `declaration` as written, without white space.
std::string format_parameter_types(const SyntaxNode& declaration);
/// Returns the direction that the `out` or `ref` token of a Parameter or DirectedArgument node gives.
Parameter::Direction get_direction(const SyntaxNode& parameter);

/// Returns whether the parameter types have the same names in Cord, so that a script cannot tell the actions apart.
bool have_same_parameter_types(const Action& a, const Action& b);
/// Returns whether the actions agree in their C++ types, in their directions, and in being events.
bool have_same_signature(const Action& a, const Action& b);
bool have_same_input_types(const Action& a, const Action& b);

/// Returns whether `declaration` has the number and the types of the parameters of `rule`.
bool has_parameter_types(const SyntaxNode& declaration, const Action& rule);

struct SignatureMismatch {
  SourceRange location;
  std::string message;
};

/// Returns the first difference between `declaration` and the action of a model's rule, if there is one.
std::optional<SignatureMismatch> find_signature_mismatch(const SyntaxNode& declaration, const Action& rule);

/// Copies to `action` what a rule's signature cannot express: the receiver, `ref`, and the names of parameters.
void apply_declaration(Action& action, const SyntaxNode& declaration);

}  // namespace cordon::dsl
