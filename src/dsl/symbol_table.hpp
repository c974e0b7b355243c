#pragma once

#include "dsl/expression.hpp"
#include "dsl/type_table.hpp"
#include "support/error.hpp"

namespace cordon::dsl {

/// Holds the models and types that any expression of a script can name, and owns the script's variables.
class SymbolTable {
 public:
  SymbolTable(Models initial_models, Warnings& warning_sink)
      : models(std::move(initial_models)), types(models), warnings(warning_sink) {}

  const Variable& create_variable(std::string name, const Type* type, SourceRange span);
  /// Returns a State expression for the field or probe `name`. If several models have one, `qualifier` must name a
  /// model, or else it throws an Error.
  std::optional<Expr> find_state_field(const std::string& qualifier, const std::string& name,
                                       SourceRange location) const;
  /// Returns the enumerators called `name` in the enums that are in use, or if they have none, in the others.
  std::vector<Value> find_enum_constants(const std::string& name) const;
  std::vector<std::string> list_state_field_names() const;

  Models models;  ///< The module's own models come first, and then those that Features selects from them.
  const std::size_t module_model_count = models.size();
  TypeTable types;
  Warnings& warnings;
  /// It is set while the code of a rule is resolved. An unqualified field of that model hides those of the others.
  std::optional<std::size_t> enclosing_model;

 private:
  std::deque<Variable> variables_;
};

/// The variables, locals and machine parameters that are in scope. A later entry shadows an earlier one.
using Scope = std::vector<std::pair<std::string, Expr>>;

}  // namespace cordon::dsl
