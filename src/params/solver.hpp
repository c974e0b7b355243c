#pragma once

#include <expected>

#include "params/columns.hpp"
#include "support/random.hpp"

namespace cordon::params {

/// Finds rows that satisfy conditions, by backtracking with forward checking. A search throws an Error if it exceeds a
/// fixed budget.
class Solver {
 public:
  /// `extra_conditions` apply in addition to those of `columns`, and must be in terms of the columns' variables.
  Solver(const ArgumentConstraints& argument_constraints, const Columns& columns,
         const std::vector<dsl::Expr>& extra_conditions);

  /// Returns whether no condition on `column` is false for `cells`.
  bool is_consistent(const ValueIndexes& cells, std::uint32_t column);
  bool is_unconstrained(std::uint32_t column) const { return constraints_by_column_[column].empty(); }
  /// Assigns the unassigned cells at random so that all conditions hold. Returns false if that is impossible.
  bool complete_row(ValueIndexes& cells, RandomGenerator& random);
  /// Sets a cell of a complete row, and updates the derived cells. Returns false if the row then violates a condition.
  bool try_change_cell(ValueIndexes& cells, std::uint32_t column, std::uint32_t value);

  /// Sets a derived cell of a complete row, by solving again for `free_columns`. Returns false if that is impossible.
  bool try_change_derived_cell(ValueIndexes& cells, std::uint32_t column, std::uint32_t value,
                               std::span<const std::uint32_t> free_columns);
  /// Returns the work of the most recent search.
  std::uint64_t get_work() const { return work_; }

  /// Returns the first `max_row_count` of the rows that satisfy the conditions.
  std::vector<ValueIndexes> enumerate_first_rows(std::uint64_t max_row_count);
  /// Returns all rows that satisfy the conditions. If there are more than `max_row_count`, it returns their number as
  /// a text for a message, such as "1e+30 rows".
  std::expected<std::vector<ValueIndexes>, std::string> enumerate_rows(std::uint64_t max_row_count);

 private:
  enum class MemoEntry : std::uint8_t { Unknown, Violated, MayHold };
  struct Constraint {
    dsl::Expr condition;
    std::vector<std::uint32_t> columns;
    std::vector<MemoEntry> memo = {};  ///< It has an entry for each partial row, or none if there are too many.
  };
  using SolutionCallback = std::function_ref<bool(const ValueIndexes&)>;

  /// Returns whether `constraint` is true or still unknown for the partial row `cells`.
  bool may_hold(Constraint& constraint, const ValueIndexes& cells);
  /// Returns whether every unassigned neighbour of `column` still has a consistent value.
  bool passes_forward_check(ValueIndexes& cells, std::uint32_t column);
  std::vector<std::uint32_t> collect_connected_columns(std::vector<std::uint32_t> queue,
                                                       std::vector<bool>& visited) const;
  /// Assigns the columns in `order`, and calls `on_solution` until that returns true. Returns whether it did. If
  /// `random` is not null, each column starts at a random value.
  bool search_assignments(ValueIndexes& cells, std::span<const std::uint32_t> order, RandomGenerator* random,
                          SolutionCallback on_solution);

  const ArgumentConstraints& argument_constraints_;
  const Columns& columns_;
  bool is_unsatisfiable_ = false;
  std::vector<Constraint> constraints_;
  std::vector<std::vector<std::uint32_t>> constraints_by_column_;
  std::vector<std::vector<std::uint32_t>> neighbours_;  ///< Each column shares a constraint with these columns.
  std::uint64_t work_ = 0;
};

}  // namespace cordon::params
