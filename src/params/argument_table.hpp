#pragma once

#include <memory>

#include "params/argument_constraints.hpp"

namespace cordon::params {

/// The rows of argument values that satisfy an ArgumentConstraints: their product, or a covering array.
class ArgumentTable {
 public:
  /// Throws a MissingDomainError, or an Error if a limit is exceeded.
  explicit ArgumentTable(ArgumentConstraints constraints);
  ArgumentTable(const ArgumentTable&) = delete;
  ArgumentTable& operator=(const ArgumentTable&) = delete;
  ~ArgumentTable();

  const std::vector<Row>& get_rows() const { return rows_; }

  /// Returns whether feasible rows were omitted, which can replace rows that a guard rejects.
  bool has_replacement_rows() const { return search_ != nullptr; }
  /// Returns the rows, followed by up to a few thousand replacements. It is thread-safe, and `has_replacement_rows()`
  /// must hold.
  const std::vector<Row>& get_rows_with_replacements() const;

  struct RepairResult {
    std::vector<std::size_t> selected_rows;  ///< They are indexes into `get_rows_with_replacements()`.
    std::vector<std::string> uncovered;      ///< These describe the combinations that only rejected rows cover.
  };
  /// Selects the accepted rows, and a few accepted replacements that cover what the rejected rows did. `is_accepted`
  /// has a flag for each of `get_rows_with_replacements()`.
  RepairResult repair_coverage(const std::vector<bool>& is_accepted) const;

 private:
  struct Search;

  std::vector<Row> rows_;
  std::unique_ptr<Search> search_;
};

}  // namespace cordon::params
