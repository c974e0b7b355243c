#pragma once

#include "dsl/statements.hpp"
#include "support/error.hpp"

namespace cordon::params {

/// Selects how the values of variables combine if there is no `Combination` statement.
enum class Expansion : std::uint8_t { Product, Pairwise, Coverage };

/// The variables that need values, with the statements that constrain them.
struct ArgumentConstraints {
  static constexpr std::uint64_t default_row_limit = 100'000;

  std::string description;  ///< Messages show it, as in "Add(x)".
  SourceRange span = {};
  dsl::Variables variables = {};
  dsl::StatementList statements = {};  ///< They read no state, and no other variables.
  /// Returns the domain of a type, for a variable that the statements give none.
  std::function<std::optional<dsl::Expr>(const Type&)> get_default_domain = {};
  Expansion expansion = Expansion::Product;
  std::uint64_t row_limit = default_row_limit;
  std::uint64_t seed = 0;

  /// Returns the least count that a `SetLimit` statement gives. Rows beyond it are dropped, which is not an error.
  std::optional<std::uint64_t> find_requested_limit() const;
};

/// Reports that a variable, or one of its fields, has no finite domain.
struct MissingDomainError : std::exception {
  MissingDomainError(const dsl::Variable* missing_variable, std::string field_path, const Type* field_type)
      : variable(missing_variable), path(std::move(field_path)), type(field_type) {}

  const dsl::Variable* variable;
  std::string path;
  const Type* type;
};

/// Throws an Error for an expansion past the row limit. `size_text` is a text such as "1e+30 rows".
[[noreturn]] void throw_expansion_limit_error(const ArgumentConstraints& constraints, const std::string& size_text);

}  // namespace cordon::params
