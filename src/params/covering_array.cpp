#include "params/covering_array.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "support/assert.hpp"
#include "support/interrupt.hpp"

namespace cordon::params {
namespace {

/// Work counts look-ups of a tuple. This limit takes about a third of a second, and few tuples get a lower one.
constexpr std::uint64_t max_work = 150'000'000;
constexpr std::uint64_t work_per_tuple = 20'000;
constexpr std::size_t max_trial_values = 256;

/// Builds rows greedily, and then shrinks the array by tabu search: it removes a row, changes single cells until all
/// tuples are covered again, and repeats until that fails. A tuple that stays uncovered gains weight, which leads the
/// search out of local optima.
class CoveringArrayBuilder {
 public:
  CoveringArrayBuilder(const ArgumentConstraints& constraints, const Columns& columns, const TupleIndex& tuples,
                       Solver& solver)
      : constraints_(constraints),
        columns_(columns),
        tuples_(tuples),
        solver_(solver),
        random_(constraints.seed),
        coverage_(tuples.size()),
        uncovered_indexes_(tuples.size(), unassigned),
        free_sources_(columns.size()) {
    for (std::uint32_t column = 0; column < columns.size(); ++column) {
      has_partial_reads_ = has_partial_reads_ || columns[column].is_read_in_part;
      dsl::Variables sources;
      if (columns[column].is_derived) columns[column].path.collect_variables(sources);
      for (const dsl::Variable* source : sources) {
        if (tuples.get_column_groups(source->id).empty()) free_sources_[column].push_back(source->id);
      }
    }
  }

  std::vector<ValueIndexes> build_rows(const std::vector<ValueIndexes>& fixed_rows) {
    for (const ValueIndexes& cells : fixed_rows) add_row(cells);
    fixed_row_count_ = rows_.size();
    build_greedily();
    std::vector<ValueIndexes> best = copy_rows();
    const std::size_t min_row_count = std::max(compute_lower_bound(), fixed_row_count_);
    work_ = 0;
    const std::uint64_t budget = std::min(max_work, work_per_tuple * tuples_.size());
    while (rows_.size() > min_row_count) {
      remove_least_useful_row();
      while (!uncovered_.empty() && work_ < budget) run_search_step();
      if (!uncovered_.empty()) break;
      best = copy_rows();
    }
    return best;
  }

 private:
  struct TupleCoverage {
    std::uint32_t row_count = 0;
    std::uint32_t weight = 1;
  };
  struct CandidateRow {
    ValueIndexes cells;
    std::vector<std::uint32_t> tuples;  ///< It has the row's tuple in each group.
    std::vector<std::uint64_t> last_change_steps;
  };

  std::vector<ValueIndexes> copy_rows() const {
    std::vector<ValueIndexes> rows;
    rows.reserve(rows_.size());
    for (const CandidateRow& row : rows_) rows.push_back(row.cells);
    return rows;
  }

  void cover_tuple(std::uint32_t tuple) {
    if (coverage_[tuple].row_count++ != 0 || uncovered_indexes_[tuple] == unassigned) return;
    uncovered_[uncovered_indexes_[tuple]] = uncovered_.back();
    uncovered_indexes_[uncovered_.back()] = uncovered_indexes_[tuple];
    uncovered_.pop_back();
    uncovered_indexes_[tuple] = unassigned;
  }

  void uncover_tuple(std::uint32_t tuple) {
    CORDON_DEBUG_ASSERT(coverage_[tuple].row_count > 0);
    if (--coverage_[tuple].row_count != 0) return;
    uncovered_indexes_[tuple] = static_cast<std::uint32_t>(uncovered_.size());
    uncovered_.push_back(tuple);
  }

  CandidateRow& add_row(const ValueIndexes& cells) {
    CandidateRow& row =
        rows_.emplace_back(cells, std::vector<std::uint32_t>(), std::vector<std::uint64_t>(cells.size()));
    for (const TupleIndex::Group& group : tuples_.get_groups())
      cover_tuple(row.tuples.emplace_back(TupleIndex::get_tuple_id(group, cells)));
    return row;
  }

  /// Returns the weight that becomes covered, minus the weight that becomes uncovered, if `column` is set to `value`.
  std::int64_t compute_gain(const CandidateRow& row, std::uint32_t column, std::uint32_t value) {
    const std::uint32_t value_delta = value - row.cells[column];
    std::int64_t total = 0;
    for (const auto [group, stride] : tuples_.get_column_groups(column)) {
      const TupleCoverage old_coverage = coverage_[row.tuples[group]];
      const TupleCoverage new_coverage = coverage_[row.tuples[group] + (value_delta * stride)];
      total += std::int64_t{new_coverage.row_count == 0 ? new_coverage.weight : 0} -
               (old_coverage.row_count == 1 ? old_coverage.weight : 0);
    }
    work_ += tuples_.get_column_groups(column).size();
    return total;
  }

  void set_cell(CandidateRow& row, std::uint32_t column, std::uint32_t value) {
    const std::uint32_t value_delta = value - std::exchange(row.cells[column], value);
    for (const auto [group, stride] : tuples_.get_column_groups(column)) {
      cover_tuple(row.tuples[group] + (value_delta * stride));
      uncover_tuple(std::exchange(row.tuples[group], row.tuples[group] + (value_delta * stride)));
    }
    row.last_change_steps[column] = step_count_;
    work_ += 4 * tuples_.get_column_groups(column).size();
  }

  /// A parameter that is read in part has many values or many columns, so a search for it has no fixed cost.
  void charge_solver_work() { work_ += has_partial_reads_ ? solver_.get_work() : 0; }

  /// Returns whether the change keeps `row` feasible. For a constrained column, it leaves the result in `trial_row_`.
  bool can_change_cell(const CandidateRow& row, std::uint32_t column, std::uint32_t value) {
    if (solver_.is_unconstrained(column)) return true;
    work_ += 40;
    trial_row_ = row.cells;
    const bool is_derived = columns_[column].is_derived;
    if (is_derived && free_sources_[column].empty()) return false;
    const bool is_feasible = is_derived
                                 ? solver_.try_change_derived_cell(trial_row_, column, value, free_sources_[column])
                                 : solver_.try_change_cell(trial_row_, column, value);
    charge_solver_work();
    return is_feasible;
  }

  void change_cell(CandidateRow& row, std::uint32_t column, std::uint32_t value) {
    // Derived columns come last, and their cells must change with those that they depend on.
    if (solver_.is_unconstrained(column) || !columns_[columns_.size() - 1].is_derived) {
      set_cell(row, column, value);
    } else if (can_change_cell(row, column, value)) {
      replace_row(row, trial_row_);
    }
  }

  void build_greedily() {
    for (std::uint32_t tuple = 0; tuple < tuples_.size(); ++tuple) {
      if (coverage_[tuple].row_count != 0) continue;
      const ValueIndexes required_cells = tuples_.to_partial_row(tuple);
      ValueIndexes cells = required_cells;
      if (!solver_.complete_row(cells, random_)) continue;
      throw_if_interrupted();
      if (rows_.size() > constraints_.row_limit) {
        if (constraints_.find_requested_limit()) return;
        throw_expansion_limit_error(constraints_, fmt::format("more than {} rows", constraints_.row_limit));
      }
      CandidateRow& row = add_row(cells);
      improve_row(row, required_cells);
      // The improvement may have changed a derived cell of the tuple along with another cell.
      if (coverage_[tuple].row_count == 0) replace_row(row, cells);
    }
  }

  /// Hill-climbs on the cells of `row` that `fixed_cells` leaves unassigned.
  void improve_row(CandidateRow& row, const ValueIndexes& fixed_cells) {
    for (int pass = 0; pass < (work_ < max_work ? 3 : 1); ++pass) {
      for (std::uint32_t column = 0; column < fixed_cells.size(); ++column) {
        std::int64_t best_gain = 0;
        std::uint32_t best_value = unassigned;
        const std::size_t value_count = fixed_cells[column] == unassigned ? columns_[column].values.size() : 0;
        const std::size_t start_index = random_.next_below(value_count);
        for (std::size_t i = 0; i < std::min<std::size_t>(value_count, max_trial_values); ++i) {
          const auto value = static_cast<std::uint32_t>((start_index + i) % value_count);
          const std::int64_t score = value == row.cells[column] ? 0 : compute_gain(row, column, value);
          if (score <= best_gain || !can_change_cell(row, column, value)) continue;
          best_gain = score;
          best_value = value;
        }
        if (best_value != unassigned) change_cell(row, column, best_value);
      }
    }
  }

  /// Returns the largest number of feasible tuples in one group, since a row covers only one tuple of each group.
  std::size_t compute_lower_bound() const {
    std::vector<std::size_t> feasible_counts(tuples_.get_groups().size());
    std::size_t group = 0;
    for (std::uint32_t tuple = 0; tuple < tuples_.size(); ++tuple) {
      while (group + 1 < feasible_counts.size() && tuples_.get_groups()[group + 1].first_tuple <= tuple) ++group;
      feasible_counts[group] += coverage_[tuple].row_count == 0 ? 0 : 1;
    }
    return std::ranges::max(feasible_counts);
  }

  void remove_least_useful_row() {
    const auto least_useful = std::ranges::min_element(
        rows_.begin() + static_cast<std::ptrdiff_t>(fixed_row_count_), rows_.end(), {}, [&](const CandidateRow& row) {
          work_ += row.tuples.size();
          return std::ranges::count_if(row.tuples,
                                       [&](std::uint32_t tuple) { return coverage_[tuple].row_count == 1; });
        });
    for (const std::uint32_t tuple : least_useful->tuples) uncover_tuple(tuple);
    rows_.erase(least_useful);
  }

  /// Covers a random uncovered tuple, by the best change of a single cell if there is one.
  void run_search_step() {
    ++step_count_;
    const std::uint32_t tuple = uncovered_[random_.next_below(uncovered_.size())];
    const std::vector<TupleIndex::IndexStride>& group_columns =
        tuples_.get_groups()[tuples_.get_group_index(tuple)].columns;
    ValueIndexes required_cells = tuples_.to_partial_row(tuple);
    work_ += 2 * rows_.size() + required_cells.size();
    CandidateRow* best_row = nullptr;
    std::uint32_t best_column = 0;
    std::pair<std::int64_t, std::uint64_t> best{INT64_MIN, 0};
    for (CandidateRow& row : std::span(rows_).subspan(fixed_row_count_)) {
      std::uint32_t difference_count = 0;
      std::uint32_t column = 0;
      for (const TupleIndex::IndexStride& group_column : group_columns) {
        const bool is_different = row.cells[group_column.index] != required_cells[group_column.index];
        difference_count += is_different ? 1 : 0;
        column = is_different ? group_column.index : column;
      }
      if (difference_count != 1 || row.last_change_steps[column] + tabu_tenure > step_count_) continue;
      const std::pair score(compute_gain(row, column, required_cells[column]),
                            step_count_ - row.last_change_steps[column]);
      if (score <= best || !can_change_cell(row, column, required_cells[column])) continue;
      best = score;
      best_row = &row;
      best_column = column;
    }
    if (best_row != nullptr) {
      change_cell(*best_row, best_column, required_cells[best_column]);
    } else if (rows_.size() > fixed_row_count_) {
      force_tuple(rows_[fixed_row_count_ + random_.next_below(rows_.size() - fixed_row_count_)],
                  std::move(required_cells));
    }
    if (best.first <= 0) ++coverage_[tuple].weight;
  }

  /// Puts `required_cells` in `row`, and solves again for the constrained cells.
  void force_tuple(CandidateRow& row, ValueIndexes required_cells) {
    for (std::uint32_t column = 0; column < required_cells.size(); ++column) {
      if (required_cells[column] == unassigned && solver_.is_unconstrained(column))
        required_cells[column] = row.cells[column];
    }
    work_ += 100 * required_cells.size();
    if (solver_.complete_row(required_cells, random_)) replace_row(row, required_cells);
    charge_solver_work();
  }

  /// Replaces all cells at once. Changing them one by one could pass through infeasible tuples, which must not be
  /// listed as uncovered.
  void replace_row(CandidateRow& row, const ValueIndexes& cells) {
    for (std::size_t group = 0; group < row.tuples.size(); ++group) {
      const std::uint32_t tuple = TupleIndex::get_tuple_id(tuples_.get_groups()[group], cells);
      cover_tuple(tuple);
      uncover_tuple(std::exchange(row.tuples[group], tuple));
    }
    for (std::uint32_t column = 0; column < cells.size(); ++column) {
      if (cells[column] != row.cells[column]) row.last_change_steps[column] = step_count_;
    }
    row.cells = cells;
    work_ += 4 * row.tuples.size();
  }

  /// A cell that has changed stays fixed for this many search steps.
  static constexpr std::uint64_t tabu_tenure = 3;

  const ArgumentConstraints& constraints_;
  const Columns& columns_;
  const TupleIndex& tuples_;
  Solver& solver_;
  RandomGenerator random_;
  std::vector<CandidateRow> rows_;
  std::size_t fixed_row_count_ = 0;
  std::vector<TupleCoverage> coverage_;
  std::vector<std::uint32_t> uncovered_;
  std::vector<std::uint32_t> uncovered_indexes_;  ///< It has the index of each tuple in `uncovered_`, or `unassigned`.
  /// For each derived column, it lists the columns that it is computed from and that are in no group.
  std::vector<std::vector<std::uint32_t>> free_sources_;
  bool has_partial_reads_ = false;
  ValueIndexes trial_row_;
  std::uint64_t step_count_ = tabu_tenure;
  std::uint64_t work_ = 0;
};

}  // namespace

std::vector<ValueIndexes> build_covering_array(const ArgumentConstraints& constraints, const Columns& columns,
                                               const TupleIndex& tuples, Solver& solver,
                                               const std::vector<ValueIndexes>& fixed_rows) {
  return CoveringArrayBuilder(constraints, columns, tuples, solver).build_rows(fixed_rows);
}

}  // namespace cordon::params
