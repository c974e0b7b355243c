#include "params/tuple_index.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "support/assert.hpp"
#include "support/text.hpp"

namespace cordon::params {
namespace {

using Indexes = std::vector<std::uint32_t>;

constexpr std::uint32_t max_tuple_count = 5'000'000;
constexpr std::size_t max_group_count = 200'000;

[[noreturn]] void throw_tuple_limit_error(const ArgumentConstraints& constraints, long double count,
                                          std::string_view unit_name, std::size_t limit) {
  throw Error(constraints.span,
              fmt::format("{} has {:.0f} {} to cover or more, past the limit of {}", constraints.description, count,
                          unit_name, limit),
              "combine fewer parameters at a time");
}

/// Adds to `groups` the union of `subset` with each choice of `strength` of the `units`.
void add_subsets(const ArgumentConstraints& constraints, std::span<const Indexes> units, std::size_t strength,
                 Indexes subset, std::set<Indexes>& groups) {
  if (strength == 0) {
    std::ranges::sort(subset);
    subset.erase(std::ranges::unique(subset).begin(), subset.end());
    if (!subset.empty()) groups.insert(std::move(subset));
    if (groups.size() > max_group_count)
      throw_tuple_limit_error(constraints, groups.size(), "sets of parameters", max_group_count);
    return;
  }
  for (; units.size() >= strength; units = units.subspan(1)) {
    Indexes extended_subset = subset;
    extended_subset.append_range(units.front());
    add_subsets(constraints, units.subspan(1), strength - 1, std::move(extended_subset), groups);
  }
}

}  // namespace

TupleIndex::TupleIndex(const ArgumentConstraints& constraints, Columns& columns) : columns_(columns) {
  std::vector<Indexes> singleton_groups(columns.size());
  for (std::uint32_t column = 0; column < columns.size(); ++column) singleton_groups[column] = {column};
  std::set<Indexes> groups;

  bool has_explicit_combination = false;
  for (const dsl::GuardedStatement& statement : constraints.statements) {
    if (statement.kind != dsl::GuardedStatement::Kind::Interact) continue;
    std::vector<Indexes> units;
    units.reserve(statement.operands.size());
    for (const dsl::Expr& operand : statement.operands) units.push_back(columns.get_or_add_columns(operand));
    add_subsets(constraints, units, std::min(statement.strength, units.size()), {}, groups);
    has_explicit_combination = true;
  }
  if (!has_explicit_combination && constraints.expansion == Expansion::Pairwise)
    add_subsets(constraints, singleton_groups, 2, {}, groups);
  // A group of all columns asks for the product, which is faster to enumerate than to cover.
  const std::size_t column_count = singleton_groups.size();
  if (has_explicit_combination) {
    const bool has_derived_columns = columns.size() > column_count;
    if (!has_derived_columns &&
        std::ranges::contains(groups, column_count, [](const Indexes& group) { return group.size(); }))
      return;
  } else {
    const std::size_t strength = constraints.expansion == Expansion::Pairwise ? 2 : 1;
    if (constraints.expansion == Expansion::Product || column_count <= strength) return;
  }

  groups_by_column_.resize(columns.size());
  for (const Indexes& group : groups) add_group(constraints, group);
  for (const Indexes& singleton : singleton_groups) {
    const std::uint32_t column = singleton.front();
    if (groups_by_column_[column].empty() && !columns[column].is_read_in_part) add_group(constraints, singleton);
  }
}

void TupleIndex::add_group(const ArgumentConstraints& constraints, const Indexes& columns) {
  long double count = 1;
  for (const std::uint32_t column : columns) count *= static_cast<long double>(columns_[column].values.size());
  if (count + size_ > max_tuple_count)
    throw_tuple_limit_error(constraints, count + size_, "combinations", max_tuple_count);
  Group group{size_, {}};
  std::uint32_t stride = 1;
  for (const std::uint32_t column : columns) {
    group.columns.push_back({column, stride});
    groups_by_column_[column].push_back({static_cast<std::uint32_t>(groups_.size()), stride});
    stride *= static_cast<std::uint32_t>(columns_[column].values.size());
  }
  size_ += stride;
  groups_.push_back(std::move(group));
}

std::uint32_t TupleIndex::get_group_index(std::uint32_t tuple) const {
  CORDON_DEBUG_ASSERT(tuple < size_);
  return static_cast<std::uint32_t>(std::ranges::upper_bound(groups_, tuple, {}, &Group::first_tuple) -
                                    groups_.begin() - 1);
}

ValueIndexes TupleIndex::to_partial_row(std::uint32_t tuple) const {
  ValueIndexes cells(columns_.size(), unassigned);
  const Group& group = groups_[get_group_index(tuple)];
  for (const IndexStride& column : group.columns) {
    cells[column.index] =
        static_cast<std::uint32_t>((tuple - group.first_tuple) / column.stride % columns_[column.index].values.size());
  }
  return cells;
}

std::string TupleIndex::format_tuple(std::uint32_t tuple) const {
  const ValueIndexes cells = to_partial_row(tuple);
  return join_strings(groups_[get_group_index(tuple)].columns, ", ", [&](const IndexStride& group_column) {
    const Columns::Column& column = columns_[group_column.index];
    return column.variable.name + " = " + to_text(column.values[cells[group_column.index]]);
  });
}

}  // namespace cordon::params
