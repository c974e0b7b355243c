#pragma once

#include "params/solver.hpp"
#include "params/tuple_index.hpp"

namespace cordon::params {

/// Returns a small set of rows that covers every feasible tuple and starts with `fixed_rows`. The budget of the search
/// counts steps, never time, so one seed always gives the same rows. Throws an Error past the row limit.
std::vector<ValueIndexes> build_covering_array(const ArgumentConstraints& constraints, const Columns& columns,
                                               const TupleIndex& tuples, Solver& solver,
                                               const std::vector<ValueIndexes>& fixed_rows);

}  // namespace cordon::params
