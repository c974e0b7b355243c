#include "params/domain.hpp"

#include <algorithm>
#include <array>
#include <range/v3/view/filter.hpp>

#include "dsl/evaluate.hpp"
#include "dsl/operators.hpp"
#include "support/error.hpp"
#include "value/types.hpp"

namespace cordon::params {
namespace {

using dsl::is_integral;
using Op = dsl::Expr::Op;
using Kind = Value::Kind;

bool is_in_ranges(const Domain& domain, const Value& value) {
  return is_integral(value) && std::ranges::any_of(domain.ranges, [&](const auto& range) {
           return range.first <= value.number && value.number <= range.second;
         });
}

/// Returns the values x of `type` for which `x symbol other` can hold, if the comparison bounds them.
std::optional<Domain> infer_domain_from_comparison(std::string_view symbol, const dsl::Expr& other, const Type* type,
                                                   ValueEnumerator get_values) {
  const std::optional<std::vector<Value>> values = get_values(other);
  if (!values) return {};
  if (symbol == "==") {
    Domain equal;
    for (const Value& value : *values) {
      if (value.contains_kind(Kind::Any)) return {};
      if (auto converted_value = type == nullptr ? value : convert_value(value, *type))
        equal.values.push_back(*converted_value);
    }
    return equal;
  }
  const bool is_countable = type == nullptr || type->kind == Type::Kind::Integer || type->kind == Type::Kind::Char;
  if (!is_countable || values->empty() || !std::ranges::all_of(*values, is_integral)) return {};
  const auto [lower, upper] = std::ranges::minmax(*values, {}, &Value::number);
  const int strict_offset = symbol.size() == 1 ? 1 : 0;
  if (symbol[0] == '<') return Domain::from_range(-Domain::infinite, upper.number - strict_offset);
  if (symbol[0] == '>') return Domain::from_range(lower.number + strict_offset, Domain::infinite);
  return {};
}

struct ComparisonOperator {
  std::string_view symbol;
  std::string_view negation;  ///< It holds exactly when `symbol` does not.
  std::string_view converse;  ///< It means the same with the operands swapped.
};

const ComparisonOperator* find_comparison_operator(std::string_view symbol) {
  static constexpr std::array<ComparisonOperator, 6> operators{{{"==", "!=", "=="},
                                                                {"!=", "==", "!="},
                                                                {"<", ">=", ">"},
                                                                {">", "<=", "<"},
                                                                {"<=", ">", ">="},
                                                                {">=", "<", "<="}}};
  const auto* const found = std::ranges::find(operators, symbol, &ComparisonOperator::symbol);
  return found == operators.end() ? nullptr : found;
}

/// Returns a superset of the values of `path` for which `condition` evaluates to `polarity`, if it can find one.
std::optional<Domain> infer_domain_with_polarity(const dsl::Expr& condition, bool polarity, const dsl::Expr& path,
                                                 ValueEnumerator get_values) {
  if (condition.is(Op::Within) && polarity && is_same_path(condition.operands[0], path)) {
    const std::optional<Domain> explicit_domain = Domain::from_pattern(condition.operands[1], path.type);
    return explicit_domain ? explicit_domain : infer_domain_from_pattern(condition.operands[1], path.type, get_values);
  }
  if (!condition.is(Op::Operator)) return {};
  if (condition.name == "!") return infer_domain_with_polarity(condition.operands[0], !polarity, path, get_values);
  const char first_character = condition.name[0];
  if (first_character == '&' || first_character == '|') {
    std::optional<Domain> left = infer_domain_with_polarity(condition.operands[0], polarity, path, get_values);
    std::optional<Domain> right = infer_domain_with_polarity(condition.operands[1], polarity, path, get_values);
    const bool is_conjunction = (first_character == '&') == polarity;
    if (!left || !right) {
      if (!is_conjunction) return {};
      return left ? left : right;
    }
    if (is_conjunction) return left->intersect(*right);
    left->unite(*right);
    return left;
  }
  const ComparisonOperator* comparison = find_comparison_operator(condition.name);
  if (comparison == nullptr) return {};
  if (!polarity) comparison = find_comparison_operator(comparison->negation);
  if (is_same_path(condition.operands[0], path))
    return infer_domain_from_comparison(comparison->symbol, condition.operands[1], path.type, get_values);
  if (is_same_path(condition.operands[1], path))
    return infer_domain_from_comparison(comparison->converse, condition.operands[0], path.type, get_values);
  return {};
}

}  // namespace

std::optional<Domain> Domain::from_pattern(const dsl::Expr& pattern, const Type* type) {
  if (pattern.is(Op::ElementOf)) return {};
  if (pattern.is(Op::OneOf)) {
    Domain result;
    for (const dsl::Expr& alternative : pattern.operands) {
      const std::optional<Domain> part = from_pattern(alternative, type);
      if (!part) return {};
      result.unite(*part);
    }
    return result;
  }
  if (pattern.contains_op(Op::Variable) || pattern.contains_op(Op::OneOf)) return {};
  if (pattern.is(Op::Range)) {
    const Value lower = dsl::evaluate_expression(pattern.operands[0]);
    const Value upper = dsl::evaluate_expression(pattern.operands[1]);
    return is_integral(lower) && is_integral(upper) ? std::optional(from_range(lower.number, upper.number))
                                                    : std::nullopt;
  }
  const Value value = dsl::evaluate_expression(pattern);
  if (value.contains_kind(Kind::Any)) return {};
  return Domain{{type == nullptr ? value : dsl::convert_or_throw(value, *type, pattern.span)}, {}};
}

bool Domain::is_finite() const {
  return std::ranges::all_of(ranges,
                             [](const auto& range) { return range.first > -infinite && range.second < infinite; });
}

long double Domain::size() const {
  auto count = static_cast<long double>(values.size());
  for (const auto& [lower, upper] : ranges) count += static_cast<long double>(std::max<Integer>(upper - lower + 1, 0));
  return count;
}

void Domain::unite(const Domain& other) {
  values.append_range(other.values);
  ranges.append_range(other.ranges);
}

Domain Domain::intersect(const Domain& other) const {
  Domain result;
  std::vector<Value> sorted = other.values;
  std::ranges::sort(sorted);
  for (const Value& value : values) {
    if (std::ranges::binary_search(sorted, value) || is_in_ranges(other, value)) result.values.push_back(value);
  }
  result.values.append_range(sorted |
                             ::ranges::views::filter([&](const Value& value) { return is_in_ranges(*this, value); }));
  for (const auto& a : ranges) {
    for (const auto& b : other.ranges) {
      const auto common = std::pair(std::max(a.first, b.first), std::min(a.second, b.second));
      if (common.first <= common.second) result.ranges.push_back(common);
    }
  }
  return result;
}

Domain Domain::truncate_ranges(std::uint64_t count) const {
  Domain result = *this;
  for (auto& [lower, upper] : result.ranges) upper = std::min(upper, lower + count - 1);
  return result;
}

std::vector<Value> Domain::enumerate_values(const Type* type) const {
  const Type* underlying_type = type != nullptr && type->kind == Type::Kind::Optional ? type->members[0].type : type;
  std::vector<Value> result = values;
  for (const auto& [lower, upper] : ranges) {
    for (Integer number = lower; number <= upper; ++number) {
      const Value value = underlying_type == nullptr
                              ? Value::make_integer(number)
                              : dsl::cast_value(Value::make_integer(number), *underlying_type, {});
      const bool is_unnamed_enumerator =
          value.is(Kind::Enum) && !value.type->members.empty() && find_enumerator_name(value) == nullptr;
      if (!is_unnamed_enumerator && (!is_integral(value) || value.number == number)) result.push_back(value);
    }
  }
  std::ranges::sort(result);
  result.erase(std::ranges::unique(result).begin(), result.end());
  return result;
}

std::optional<Domain> infer_domain_from_condition(const dsl::Expr& condition, const dsl::Expr& path,
                                                  ValueEnumerator get_values) {
  return infer_domain_with_polarity(condition, true, path, get_values);
}

std::optional<Domain> infer_domain_from_pattern(const dsl::Expr& pattern, const Type* type,
                                                ValueEnumerator get_values) {
  if (pattern.is(Op::Range)) {
    const std::optional<Domain> lower_bounded =
        infer_domain_from_comparison(">=", pattern.operands[0], type, get_values);
    const std::optional<Domain> upper_bounded =
        infer_domain_from_comparison("<=", pattern.operands[1], type, get_values);
    return lower_bounded && upper_bounded ? std::optional(lower_bounded->intersect(*upper_bounded)) : std::nullopt;
  }
  Domain result;
  if (pattern.is(Op::ElementOf)) {
    const std::optional<Domain> collections = infer_domain_from_pattern(pattern.operands[0], nullptr, get_values);
    if (!collections) return {};
    for (const Value& collection : collections->values) result.values.append_range(collection.items);
    return result;
  }
  if (!pattern.is(Op::OneOf)) {
    if (pattern.contains_op(Op::OneOf)) return {};
    return infer_domain_from_comparison("==", pattern, type, get_values);
  }
  for (const dsl::Expr& alternative : pattern.operands) {
    const std::optional<Domain> part = infer_domain_from_pattern(alternative, type, get_values);
    if (!part) return {};
    result.unite(*part);
  }
  return result;
}

bool is_same_path(const dsl::Expr& a, const dsl::Expr& b) {
  if (a.is(Op::Member) && b.is(Op::Member)) return a.name == b.name && is_same_path(a.operands[0], b.operands[0]);
  return a.is(Op::Variable) && a.variable == b.variable;
}

}  // namespace cordon::params
