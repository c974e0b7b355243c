#include "params/argument_table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <mutex>
#include <queue>
#include <set>

#include "dsl/evaluate.hpp"
#include "params/covering_array.hpp"
#include "support/assert.hpp"

namespace cordon::params {
namespace {

constexpr std::size_t max_replacement_rows = 4096;
constexpr std::size_t replacements_per_required_row = 64;

ArgumentConstraints raise_row_limit(ArgumentConstraints constraints) {
  constraints.row_limit = std::max(constraints.row_limit, constraints.find_requested_limit().value_or(0));
  return constraints;
}

}  // namespace

struct ArgumentTable::Search {
  /// An Isolated or Seeded statement, which one row must satisfy.
  struct RequiredRow {
    std::vector<dsl::Expr> conditions;
    SourceRange span;
    bool counts_for_coverage;  ///< The row meets no Isolated condition, so its tuples count as covered.
  };
  struct CandidateRow {
    ValueIndexes cells;
    std::optional<std::uint32_t> required_index = {};  ///< The row satisfies this element of `required_rows`.
  };

  explicit Search(ArgumentConstraints input_constraints)
      : constraints(raise_row_limit(std::move(input_constraints))),
        columns(constraints),
        tuples(constraints, columns) {}

  void collect_required_rows() {
    std::vector<const dsl::GuardedStatement*> isolated;
    for (const dsl::GuardedStatement& statement : constraints.statements) {
      if (statement.kind != dsl::GuardedStatement::Kind::Isolated) continue;
      isolated.push_back(&statement);
      non_isolated_conditions.push_back(dsl::negate_condition(columns.rewrite_expression(
          dsl::Expr::make_operation("&&", statement.span, {statement.guard, statement.operands[0]}))));
    }
    for (std::size_t i = 0; i < isolated.size(); ++i) {
      required_rows.push_back({non_isolated_conditions, isolated[i]->span, false});
      required_rows.back().conditions[i] = non_isolated_conditions[i].operands[0];
    }
    for (const dsl::GuardedStatement& statement : constraints.statements) {
      if (statement.kind != dsl::GuardedStatement::Kind::Seeded) continue;
      std::vector<dsl::Expr> seed_conditions{columns.rewrite_expression(statement.guard)};
      for (const dsl::Expr& condition : statement.operands)
        seed_conditions.push_back(columns.rewrite_expression(condition));
      std::vector<dsl::Expr> combined_conditions = non_isolated_conditions;
      combined_conditions.append_range(seed_conditions);
      const bool counts_for_coverage = !sample_rows(combined_conditions, 1).empty();
      required_rows.push_back(
          {counts_for_coverage ? combined_conditions : seed_conditions, statement.span, counts_for_coverage});
    }
  }

  /// Returns up to `attempt_count` distinct random rows that satisfy `conditions`, and none if no row does.
  std::set<ValueIndexes> sample_rows(const std::vector<dsl::Expr>& conditions, std::size_t attempt_count) {
    Solver solver(constraints, columns, conditions);
    std::set<ValueIndexes> found;
    for (std::size_t attempt = 0; attempt < attempt_count; ++attempt) {
      ValueIndexes cells(columns.size(), unassigned);
      if (!solver.complete_row(cells, random)) break;
      found.insert(std::move(cells));
    }
    return found;
  }

  /// Returns the rows that meet no Isolated condition: a covering array that includes `seeded`, or else the product.
  std::vector<ValueIndexes> compute_ordinary_rows(const std::vector<ValueIndexes>& seeded) {
    Solver solver(constraints, columns, non_isolated_conditions);
    if (tuples.get_groups().empty()) {
      // One more row shows whether the limit drops any.
      if (requested_limit) return solver.enumerate_first_rows(*requested_limit + seeded.size() + 1);
      auto product = solver.enumerate_rows(constraints.row_limit);
      if (!product) throw_expansion_limit_error(constraints, product.error());
      return *std::move(product);
    }
    if (sample_rows(non_isolated_conditions, 1).empty()) return {};
    std::vector<ValueIndexes> rows = build_covering_array(constraints, columns, tuples, solver, seeded);
    if (rows.size() > constraints.row_limit && !requested_limit)
      throw_expansion_limit_error(constraints, fmt::format("{} rows", rows.size()));
    return rows;
  }

  void solve_rows() {
    collect_required_rows();
    std::vector<ValueIndexes> seeded;
    for (std::uint32_t required_index = 0; required_index < required_rows.size(); ++required_index) {
      for (const ValueIndexes& cells : sample_rows(required_rows[required_index].conditions, 1)) {
        candidates.push_back({cells, required_index});
        if (required_rows[required_index].counts_for_coverage) seeded.push_back(cells);
      }
    }
    for (ValueIndexes& cells : compute_ordinary_rows(seeded)) {
      if (!std::ranges::contains(seeded, cells)) candidates.push_back({std::move(cells)});
    }
    if (requested_limit && candidates.size() > *requested_limit) {
      is_truncated = true;
      candidates.resize(*requested_limit);
    }
  }

  void add_replacement_rows() {
    if (!tuples.get_groups().empty() || is_truncated) {
      long double product = 1;
      for (std::uint32_t column = 0; column < columns.size(); ++column)
        product *= static_cast<long double>(columns[column].values.size());
      if (product <= max_replacement_rows) {
        auto all_feasible = Solver(constraints, columns, non_isolated_conditions).enumerate_rows(max_replacement_rows);
        CORDON_ASSERT(all_feasible.has_value());
        for (ValueIndexes& cells : *all_feasible) candidates.push_back({std::move(cells)});
      } else {
        for (const ValueIndexes& cells : sample_rows(non_isolated_conditions, max_replacement_rows))
          candidates.push_back({cells});
      }
    }
    for (std::uint32_t required_index = 0; required_index < required_rows.size(); ++required_index) {
      for (const ValueIndexes& cells :
           sample_rows(required_rows[required_index].conditions, replacements_per_required_row))
        candidates.push_back({cells, required_index});
    }
    for (const CandidateRow& candidate : candidates) all_rows.push_back(columns.to_row(candidate.cells));
  }

  /// Returns the tuples of `candidate`, and its required row, if any. Required rows are numbered after all tuples.
  std::vector<std::uint32_t> get_covered_goals(const CandidateRow& candidate) const {
    std::vector<std::uint32_t> goals;
    if (!candidate.required_index || required_rows[*candidate.required_index].counts_for_coverage) {
      for (const TupleIndex::Group& group : tuples.get_groups())
        goals.push_back(TupleIndex::get_tuple_id(group, candidate.cells));
    }
    if (candidate.required_index) goals.push_back(tuples.size() + *candidate.required_index);
    return goals;
  }

  const ArgumentConstraints constraints;
  const std::optional<std::uint64_t> requested_limit = constraints.find_requested_limit();
  bool is_truncated = false;  ///< It is set if `requested_limit` has dropped rows.
  Columns columns;
  const TupleIndex tuples;
  RandomGenerator random{constraints.seed};
  std::vector<dsl::Expr> non_isolated_conditions;
  std::vector<RequiredRow> required_rows;
  std::vector<CandidateRow> candidates;
  std::once_flag replacements_once;
  std::vector<Row> all_rows;
};

ArgumentTable::ArgumentTable(ArgumentConstraints constraints)
    : search_(std::make_unique<Search>(std::move(constraints))) {
  search_->solve_rows();
  rows_.reserve(search_->candidates.size());
  for (const Search::CandidateRow& candidate : search_->candidates)
    rows_.push_back(search_->columns.to_row(candidate.cells));
  if (search_->tuples.get_groups().empty() && search_->required_rows.empty() && !search_->is_truncated) search_.reset();
}

ArgumentTable::~ArgumentTable() = default;

const std::vector<Row>& ArgumentTable::get_rows_with_replacements() const {
  std::call_once(search_->replacements_once, [&] { search_->add_replacement_rows(); });
  return search_->all_rows;
}

ArgumentTable::RepairResult ArgumentTable::repair_coverage(const std::vector<bool>& is_accepted) const {
  CORDON_ASSERT(has_replacement_rows() && is_accepted.size() <= search_->candidates.size());
  const Search& search = *search_;
  std::vector<bool> is_uncovered(search.tuples.size() + search.required_rows.size());
  const auto mark_goals = [&](std::size_t candidate, bool value) {
    for (const std::uint32_t goal : search.get_covered_goals(search.candidates[candidate])) is_uncovered[goal] = value;
  };
  const auto count_new_goals = [&](std::size_t candidate) {
    return std::ranges::count_if(search.get_covered_goals(search.candidates[candidate]),
                                 [&](std::uint32_t goal) { return is_uncovered[goal]; });
  };
  RepairResult repair;
  const auto select_row = [&](std::size_t candidate) {
    repair.selected_rows.push_back(candidate);
    mark_goals(candidate, false);
  };
  for (std::size_t candidate = 0; candidate < rows_.size(); ++candidate) mark_goals(candidate, true);
  std::priority_queue<std::pair<std::ptrdiff_t, std::size_t>> replacements;
  for (std::size_t candidate = 0; candidate < is_accepted.size(); ++candidate) {
    if (!is_accepted[candidate]) continue;
    if (candidate < rows_.size()) {
      select_row(candidate);
    } else {
      replacements.emplace(count_new_goals(candidate), candidate);
    }
  }
  // This is a lazy greedy set cover: the score of a row only falls, so only the top one needs to be recomputed.
  const std::uint64_t max_row_count = search.requested_limit.value_or(UINT64_MAX);
  while (!replacements.empty() && replacements.top().first > 0 && repair.selected_rows.size() < max_row_count) {
    const auto [stale_score, candidate] = replacements.top();
    replacements.pop();
    if (const std::ptrdiff_t current_score = count_new_goals(candidate); current_score < stale_score) {
      replacements.emplace(current_score, candidate);
    } else {
      select_row(candidate);
    }
  }
  if (search.is_truncated) {
    // The table was not meant to cover everything, so any accepted rows fill it, and nothing is reported.
    std::set<Row> selected;
    for (const std::size_t candidate : repair.selected_rows) selected.insert(search.all_rows[candidate]);
    for (std::size_t candidate = 0; candidate < is_accepted.size() && selected.size() < max_row_count; ++candidate) {
      if (is_accepted[candidate] && selected.insert(search.all_rows[candidate]).second) select_row(candidate);
    }
    return repair;
  }
  for (std::uint32_t goal = 0; goal < is_uncovered.size(); ++goal) {
    if (!is_uncovered[goal]) continue;
    const bool is_tuple = goal < search.tuples.size();
    repair.uncovered.push_back(is_tuple
                                   ? search.tuples.format_tuple(goal)
                                   : std::string(search.required_rows[goal - search.tuples.size()].span.get_text()));
  }
  return repair;
}

}  // namespace cordon::params
