#include "slice/product/wildcard_rows.hpp"

#include <fmt/format.h>

#include <range/v3/range/conversion.hpp>
#include <range/v3/view/filter.hpp>

#include "dsl/evaluate.hpp"
#include "params/domain.hpp"

namespace cordon::slice {
namespace {

using Op = dsl::Expr::Op;

std::optional<Value> unify(const Value& a, const Value& b) {
  if (a.is_wildcard() || b.is_wildcard()) return a.is_wildcard() ? b : a;
  if (a.items.empty() || b.items.empty()) return a == b ? std::optional(a) : std::nullopt;
  std::optional<Row> items =
      a.kind == b.kind && a.text == b.text && a.number == b.number ? slice::unify(a.items, b.items) : std::nullopt;
  if (!items) return {};
  Value unifier = a;
  unifier.items = *std::move(items);
  return unifier;
}

void check_row_limit(const params::ArgumentConstraints& constraints, long double row_count) {
  if (row_count > static_cast<long double>(constraints.row_limit))
    params::throw_expansion_limit_error(constraints, fmt::format("{:.0f} rows or more", row_count));
}

std::vector<Row> compute_cartesian_product(const std::vector<std::vector<Value>>& columns,
                                           const params::ArgumentConstraints& constraints) {
  long double row_count = 1;
  for (const std::vector<Value>& column : columns) row_count *= static_cast<long double>(column.size());
  check_row_limit(constraints, row_count);
  std::vector<Row> rows(static_cast<std::size_t>(row_count));
  for (std::size_t index = 0; index < rows.size(); ++index) {
    std::size_t remainder = index;
    for (const std::vector<Value>& column : columns) {
      rows[index].push_back(column[remainder % column.size()]);
      remainder /= column.size();
    }
  }
  return rows;
}

/// Returns the values that `pattern` allows, with a wildcard for each part that it does not bound.
std::vector<Value> enumerate_pattern_values(const dsl::Expr& pattern, const Type* type,
                                            const params::ArgumentConstraints& constraints) {
  if (const std::optional<params::Domain> domain =
          pattern.value.is(Value::Kind::Thrown) ? std::nullopt : params::Domain::from_pattern(pattern, type)) {
    check_row_limit(constraints, domain->size());
    return domain->enumerate_values(type);
  }
  std::vector<Value> values;
  if (pattern.is(Op::OneOf)) {
    for (const dsl::Expr& operand : pattern.operands)
      append_moved(values, enumerate_pattern_values(operand, type, constraints));
    return values;
  }
  if (!pattern.is(Op::Build)) return {pattern.is(Op::Literal) ? pattern.value : Value()};
  std::vector<std::vector<Value>> item_values;
  item_values.reserve(pattern.operands.size());
  for (const dsl::Expr& operand : pattern.operands)
    item_values.push_back(enumerate_pattern_values(operand, nullptr, constraints));
  for (Row& items : compute_cartesian_product(item_values, constraints)) {
    Value aggregate = pattern.value;
    aggregate.items = std::move(items);
    values.push_back(dsl::convert_pattern(dsl::Expr::make_literal(aggregate, pattern.span), type).value);
  }
  return values;
}

}  // namespace

std::optional<Row> unify(const Row& a, const Row& b) {
  if (a.size() != b.size()) return {};
  Row unifier;
  for (std::size_t i = 0; i < a.size(); ++i) {
    std::optional<Value> value = unify(a[i], b[i]);
    if (!value) return {};
    unifier.push_back(*std::move(value));
  }
  return unifier;
}

std::vector<Row> narrow_rows(const std::vector<Row>& rows, const dsl::InvocationPattern& pattern,
                             const params::ArgumentConstraints& constraints) {
  std::vector<Row> result;
  for (const Row& row : rows) {
    std::vector<std::vector<Value>> columns(row.size());
    for (std::size_t slot = 0; slot < row.size(); ++slot) {
      const dsl::Expr expected = replace_variables_with_wildcards(pattern.slots[slot]);
      dsl::Bindings bindings;
      if (!row[slot].contains_kind(Value::Kind::Any)) {
        if (dsl::match_pattern(expected, row[slot], bindings)) columns[slot] = {row[slot]};
        continue;
      }
      for (const Value& value : enumerate_pattern_values(expected, pattern.action->get_slot_type(slot), constraints)) {
        if (std::optional<Value> unifier = unify(row[slot], value)) columns[slot].push_back(*std::move(unifier));
      }
    }
    append_moved(result, compute_cartesian_product(columns, constraints));
    check_row_limit(constraints, result.size());
  }
  return result;
}

void split_overlaps(std::map<Row, std::vector<IdSet>>& rows, const params::ArgumentConstraints& constraints) {
  // A row can overlap another only if it has a wildcard in a slot where some row has a value.
  std::vector<bool> is_known(rows.empty() ? 0 : rows.begin()->first.size());
  for (const auto& entry : rows) {
    for (std::size_t slot = 0; slot < is_known.size(); ++slot)
      is_known[slot] = is_known[slot] || !entry.first[slot].is_wildcard();
  }
  const auto can_overlap = [&](const auto& entry) {
    for (std::size_t slot = 0; slot < is_known.size(); ++slot) {
      if (is_known[slot] && entry.first[slot].contains_kind(Value::Kind::Any)) return true;
    }
    return false;
  };
  const auto general_rows =
      rows | ranges::views::filter(can_overlap) | ranges::to<std::vector<std::pair<Row, std::vector<IdSet>>>>();
  for (const auto& [row, participant_sets] : general_rows) {
    std::vector<std::pair<Row, std::vector<IdSet>>> overlaps;
    for (const auto& other : rows) {
      if (std::optional<Row> unifier = unify(row, other.first))
        overlaps.emplace_back(*std::move(unifier), other.second);
    }
    for (auto& [unifier, inherited] : overlaps) {
      inherited.append_range(participant_sets);
      std::vector<IdSet>& existing = rows[std::move(unifier)];
      for (const IdSet& participants : inherited) {
        if (!std::ranges::contains(existing, participants)) existing.push_back(participants);
      }
    }
    check_row_limit(constraints, rows.size());
  }
}

dsl::Expr replace_variables_with_wildcards(const dsl::Expr& pattern) {
  if (!pattern.contains_op(Op::Variable)) return pattern;
  if (!pattern.is(Op::OneOf) &&
      (!pattern.is(Op::Build) || pattern.value.is(Value::Kind::Set) || pattern.value.is(Value::Kind::Map)))
    return {};
  dsl::Expr wildcard_pattern = pattern;
  for (dsl::Expr& operand : wildcard_pattern.operands) operand = replace_variables_with_wildcards(operand);
  return wildcard_pattern;
}

}  // namespace cordon::slice
