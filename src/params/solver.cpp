#include "params/solver.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "dsl/evaluate.hpp"
#include "support/assert.hpp"
#include "support/interrupt.hpp"

namespace cordon::params {
namespace {

constexpr long double max_memo_size = 1 << 20;
/// This much work takes about a second. Evaluating a condition costs far more than a look-up in its memo.
constexpr std::uint64_t max_solver_work = 100'000'000;
constexpr std::uint64_t work_per_evaluation = 40;

std::string format_row_count(long double count) {
  return count < 1e15L ? fmt::format("{:.0f} rows", count) : fmt::format("{:.3g} rows", count);
}

bool stop_at_first(const ValueIndexes& /*solution*/) { return true; }

/// A set of columns that no condition connects to any other column.
struct ColumnComponent {
  std::vector<std::uint32_t> columns;
  std::vector<std::uint32_t> solutions = {};  ///< Each solution is `columns.size()` consecutive value indexes.
};

/// Returns the Cartesian product of the solutions of `components`, which has `row_count` rows.
std::vector<ValueIndexes> combine_solutions(const std::vector<ColumnComponent>& components, std::size_t row_count,
                                            std::size_t column_count) {
  std::vector<ValueIndexes> rows(row_count, ValueIndexes(column_count));
  for (std::size_t index = 0; index < rows.size(); ++index) {
    std::size_t remainder = index;
    for (const auto& [columns, solutions] : components) {
      const std::size_t solution_count = solutions.size() / columns.size();
      for (std::size_t i = 0; i < columns.size(); ++i)
        rows[index][columns[i]] = solutions[((remainder % solution_count) * columns.size()) + i];
      remainder /= solution_count;
    }
  }
  return rows;
}

}  // namespace

Solver::Solver(const ArgumentConstraints& argument_constraints, const Columns& columns,
               const std::vector<dsl::Expr>& extra_conditions)
    : argument_constraints_(argument_constraints),
      columns_(columns),
      constraints_by_column_(columns.size()),
      neighbours_(columns.size()) {
  for (const std::vector<dsl::Expr>* conditions : {&columns.get_conditions(), &extra_conditions}) {
    for (const dsl::Expr& condition : *conditions) {
      dsl::Variables used_variables;
      condition.collect_variables(used_variables);
      is_unsatisfiable_ = is_unsatisfiable_ || (used_variables.empty() && dsl::evaluate_condition(condition) == false);
      Constraint& constraint = constraints_.emplace_back(condition);
      long double partial_row_count = 1;
      for (const dsl::Variable* variable : used_variables) {
        constraint.columns.push_back(variable->id);
        constraints_by_column_[variable->id].push_back(static_cast<std::uint32_t>(constraints_.size() - 1));
        for (const dsl::Variable* other : used_variables) neighbours_[variable->id].push_back(other->id);
        partial_row_count *= static_cast<long double>(columns[variable->id].values.size() + 1);
      }
      if (partial_row_count <= max_memo_size) constraint.memo.resize(static_cast<std::size_t>(partial_row_count));
    }
  }
  for (std::vector<std::uint32_t>& neighbours : neighbours_) {
    std::ranges::sort(neighbours);
    neighbours.erase(std::ranges::unique(neighbours).begin(), neighbours.end());
  }
}

bool Solver::may_hold(Constraint& constraint, const ValueIndexes& cells) {
  // The key is a mixed-radix number. Adding 1 wraps `unassigned` around to the digit 0.
  std::size_t key = 0;
  for (const std::uint32_t column : constraint.columns) {
    key = (key * (columns_[column].values.size() + 1)) + static_cast<std::uint32_t>(cells[column] + 1);
  }
  ++work_;
  if (!constraint.memo.empty() && constraint.memo[key] != MemoEntry::Unknown)
    return constraint.memo[key] == MemoEntry::MayHold;
  work_ += work_per_evaluation * constraint.columns.size() / 2;
  dsl::Bindings bindings;
  for (const std::uint32_t column : constraint.columns) {
    if (cells[column] != unassigned) bindings.bind(&columns_[column].variable, columns_[column].values[cells[column]]);
  }
  const bool is_satisfiable = dsl::evaluate_condition(constraint.condition, {&bindings}) != false;
  if (!constraint.memo.empty()) constraint.memo[key] = is_satisfiable ? MemoEntry::MayHold : MemoEntry::Violated;
  return is_satisfiable;
}

bool Solver::is_consistent(const ValueIndexes& cells, std::uint32_t column) {
  return std::ranges::all_of(constraints_by_column_[column],
                             [&](std::uint32_t index) { return may_hold(constraints_[index], cells); });
}

bool Solver::passes_forward_check(ValueIndexes& cells, std::uint32_t column) {
  return std::ranges::all_of(neighbours_[column], [&](std::uint32_t other) {
    if (cells[other] != unassigned) return true;
    bool has_value = false;
    for (cells[other] = 0; !has_value && cells[other] < columns_[other].values.size(); ++cells[other])
      has_value = is_consistent(cells, other);
    cells[other] = unassigned;
    return has_value;
  });
}

/// Returns the columns in `queue` and all that constraints connect to them, in the order of a search.
std::vector<std::uint32_t> Solver::collect_connected_columns(std::vector<std::uint32_t> queue,
                                                             std::vector<bool>& visited) const {
  for (const std::uint32_t column : queue) visited[column] = true;
  for (std::size_t queue_index = 0; queue_index < queue.size(); ++queue_index) {
    for (const std::uint32_t other : neighbours_[queue[queue_index]]) {
      if (!visited[other]) queue.push_back(other);
      visited[other] = true;
    }
  }
  // Bit fields are numbered from the highest down, the order in which their bounds prune soonest.
  if (std::ranges::any_of(queue, [&](std::uint32_t column) { return columns_[column].is_read_in_part; }))
    std::ranges::sort(queue);
  return queue;
}

bool Solver::search_assignments(ValueIndexes& cells, std::span<const std::uint32_t> order, RandomGenerator* random,
                                SolutionCallback on_solution) {
  if (order.empty()) return on_solution(cells);
  const std::uint32_t column = order.front();
  if (cells[column] != unassigned) return search_assignments(cells, order.subspan(1), random, on_solution);
  if (work_ > max_solver_work) {
    throw_if_interrupted();
    throw Error(argument_constraints_.span,
                fmt::format("the conditions on {} rule out too many rows to search", argument_constraints_.description),
                "narrow the domains, or list the rows in the model with .rows<>()");
  }
  const std::size_t value_count = columns_[column].values.size();
  const std::size_t start_index = random == nullptr ? 0 : random->next_below(value_count);
  for (std::size_t i = 0; i < value_count; ++i) {
    cells[column] = static_cast<std::uint32_t>((start_index + i) % value_count);
    if (is_consistent(cells, column) && passes_forward_check(cells, column) &&
        search_assignments(cells, order.subspan(1), random, on_solution))
      return true;
  }
  cells[column] = unassigned;
  return false;
}

bool Solver::complete_row(ValueIndexes& cells, RandomGenerator& random) {
  CORDON_DEBUG_ASSERT(cells.size() == columns_.size());
  work_ = 0;
  std::vector<std::uint32_t> assigned_columns;
  for (std::uint32_t column = 0; column < cells.size(); ++column) {
    if (cells[column] == unassigned) continue;
    if (!is_consistent(cells, column) || !passes_forward_check(cells, column)) return false;
    assigned_columns.push_back(column);
  }
  std::vector<bool> visited(cells.size());

  if (is_unsatisfiable_ ||
      !search_assignments(cells, collect_connected_columns(assigned_columns, visited), &random, stop_at_first))
    return false;
  for (std::uint32_t column = 0; column < cells.size(); ++column) {
    if (!visited[column] &&
        !search_assignments(cells, collect_connected_columns({column}, visited), &random, stop_at_first))
      return false;
  }
  return true;
}

bool Solver::try_change_cell(ValueIndexes& cells, std::uint32_t column, std::uint32_t value) {
  cells[column] = value;
  for (const std::uint32_t other : neighbours_[column]) {
    if (columns_[other].is_derived) cells[other] = unassigned;
  }
  work_ = 0;
  return is_consistent(cells, column) && search_assignments(cells, neighbours_[column], nullptr, stop_at_first);
}

bool Solver::try_change_derived_cell(ValueIndexes& cells, std::uint32_t column, std::uint32_t value,
                                     std::span<const std::uint32_t> free_columns) {
  work_ = 0;
  cells[column] = value;
  for (const std::uint32_t other : free_columns) cells[other] = unassigned;
  return is_consistent(cells, column) && search_assignments(cells, free_columns, nullptr, stop_at_first);
}

std::vector<ValueIndexes> Solver::enumerate_first_rows(std::uint64_t max_row_count) {
  work_ = 0;
  std::vector<ColumnComponent> components;
  std::vector<bool> visited(columns_.size());
  long double row_count = is_unsatisfiable_ ? 0 : 1;
  for (std::uint32_t start = 0; start < columns_.size() && row_count > 0; ++start) {
    if (visited[start]) continue;
    ColumnComponent& component = components.emplace_back(collect_connected_columns({start}, visited));
    ValueIndexes cells(columns_.size(), unassigned);
    std::uint64_t solution_count = 0;
    search_assignments(cells, component.columns, nullptr, [&](const ValueIndexes& solution) {
      for (const std::uint32_t column : component.columns) component.solutions.push_back(solution[column]);
      return static_cast<long double>(++solution_count) * row_count >= static_cast<long double>(max_row_count);
    });
    row_count *= static_cast<long double>(solution_count);
  }
  row_count = std::min(row_count, static_cast<long double>(max_row_count));
  return combine_solutions(components, static_cast<std::size_t>(row_count), columns_.size());
}

std::expected<std::vector<ValueIndexes>, std::string> Solver::enumerate_rows(std::uint64_t max_row_count) {
  work_ = 0;
  // Independent components are solved separately, so the number of rows is known before any row is built.
  std::vector<ColumnComponent> components;
  std::vector<bool> visited(columns_.size());
  long double row_count = is_unsatisfiable_ ? 0 : 1;
  long double upper_bound = 1;
  bool is_exact = true;
  for (std::uint32_t start = 0; start < columns_.size() && row_count > 0; ++start) {
    upper_bound *= columns_[start].is_derived ? 1 : static_cast<long double>(columns_[start].values.size());
    if (visited[start]) continue;
    ColumnComponent& component = components.emplace_back(collect_connected_columns({start}, visited));
    std::uint64_t solution_count = 0;
    ValueIndexes cells(columns_.size(), unassigned);
    const bool was_stopped = search_assignments(cells, component.columns, nullptr, [&](const ValueIndexes& solution) {
      for (const std::uint32_t column : component.columns) component.solutions.push_back(solution[column]);
      return ++solution_count > max_row_count && component.columns.size() > 1;
    });
    is_exact = is_exact && !was_stopped;
    row_count *= static_cast<long double>(solution_count);
  }
  if (row_count > static_cast<long double>(max_row_count))
    return std::unexpected(is_exact ? format_row_count(row_count) : "up to " + format_row_count(upper_bound));
  return combine_solutions(components, static_cast<std::size_t>(row_count), columns_.size());
}

}  // namespace cordon::params
