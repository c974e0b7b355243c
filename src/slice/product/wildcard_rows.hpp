#pragma once

// The rows of steps that no model takes. Their values come from the scenario's patterns, and may contain wildcards.

#include "params/argument_constraints.hpp"
#include "slice/terms/term.hpp"

namespace cordon::slice {

/// Returns the most general row that both `a` and `b` subsume, if there is one.
std::optional<Row> unify(const Row& a, const Row& b);

/// Returns the intersection of each of `rows` with `pattern`. A set in the pattern gives a row for each value. Throws
/// an Error past the row limit.
std::vector<Row> narrow_rows(const std::vector<Row>& rows, const dsl::InvocationPattern& pattern,
                             const params::ArgumentConstraints& constraints);

/// Adds a row for each overlap of `rows`, so that the most specific row that subsumes a step is unique.
void split_overlaps(std::map<Row, std::vector<IdSet>>& rows, const params::ArgumentConstraints& constraints);

/// Returns `pattern` with a wildcard for each part that depends on a variable.
dsl::Expr replace_variables_with_wildcards(const dsl::Expr& pattern);

}  // namespace cordon::slice
