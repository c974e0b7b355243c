#include "params/bit_fields.hpp"

#include <algorithm>
#include <bit>
#include <map>

#include "dsl/operators.hpp"
#include "params/domain.hpp"

namespace cordon::params {
namespace {

using Op = dsl::Expr::Op;

constexpr int max_field_width = 8;
constexpr int max_shift_count = 63;

int get_bit_width(const Type& type) { return static_cast<int>(8 * type.size); }
BitMask get_type_bits(const Type& type) { return (BitMask{1} << get_bit_width(type)) - 1; }
BitMask get_sign_bit(const Type& type) { return type.is_signed ? BitMask{1} << (get_bit_width(type) - 1) : 0; }

std::optional<Integer> get_integer_constant(const dsl::Expr& expr) {
  return expr.is(Op::Literal) && dsl::is_integral(expr.value) ? std::optional(expr.value.number) : std::nullopt;
}

bool is_non_negative_expression(const dsl::Expr& expr, PathPredicate is_non_negative) {
  if (expr.is(Op::Cast)) return !expr.type->is_signed;
  if (!expr.is(Op::Operator)) return is_non_negative(expr);
  if (expr.operands.size() != 2 || get_integer_constant(expr.operands[1]).value_or(-1) < 0) return false;
  const bool preserves_sign = expr.name == "/" || expr.name == "%" || expr.name == ">>";
  return expr.name == "&" || (preserves_sign && is_non_negative_expression(expr.operands[0], is_non_negative));
}

/// Returns whether `expr` is a struct that contains the field `path`.
bool is_enclosing_path(const dsl::Expr& expr, const dsl::Expr& path) {
  return path.is(Op::Member) && (is_same_path(expr, path.operands[0]) || is_enclosing_path(expr, path.operands[0]));
}

BitMask find_used_bits(const dsl::Expr& expr, BitMask result_mask, const dsl::Expr& path, bool is_non_negative) {
  if (is_same_path(expr, path)) return truncate_mask(result_mask, *path.type);
  if (is_enclosing_path(expr, path)) return truncate_mask(all_bits, *path.type);
  if (expr.is(Op::Member) && is_enclosing_path(expr.operands[0], path)) return 0;
  const auto has_no_sign = [&](const dsl::Expr& other) { return is_non_negative && is_same_path(other, path); };
  BitMask bits = 0;
  for (std::size_t index = 0; index < expr.operands.size(); ++index) {
    bits |= find_used_bits(expr.operands[index], get_operand_mask(expr, index, result_mask, has_no_sign), path,
                           is_non_negative);
  }
  return bits;
}

/// Returns the condition that the bit `bit` of `value` equals `is_set`.
dsl::Expr make_bit_test(const dsl::Expr& value, BitMask bit, bool is_set) {
  const dsl::Expr masked =
      dsl::Expr::make_operation("&", {}, {value, dsl::Expr::make_literal(Value::make_integer(bit))});
  return dsl::Expr::make_operation(is_set ? "!=" : "==", {}, {masked, dsl::Expr::make_literal(Value::make_integer(0))});
}

dsl::Expr make_truth_value(bool value) { return dsl::Expr::make_literal(Value::make_bool(value)); }

/// Returns the condition `value <= bound`, or `value >= bound`, as a lexicographic comparison of `bits`.
dsl::Expr make_bound_condition(const dsl::Expr& value, BitMask bits, Integer bound, bool is_upper_bound) {
  dsl::Expr condition = make_truth_value(true);
  for (BitMask bit = 1; bit <= bits; bit <<= 1) {
    const bool inner_value = is_upper_bound == (bit == get_sign_bit(*value.type));
    const bool is_required = ((bound & bit) != 0) == inner_value;
    if ((bits & bit) == 0 || (!is_required && condition.is(Op::Literal))) continue;
    dsl::Expr combined =
        dsl::Expr::make_operation(is_required ? "&&" : "||", {}, {make_bit_test(value, bit, inner_value)});
    combined.operands.push_back(std::move(condition));
    condition = std::move(combined);
  }
  return condition;
}

/// Returns the condition `(value & mask) == expected`.
dsl::Expr make_equality_condition(const dsl::Expr& value, BitMask mask, Integer expected) {
  dsl::Expr condition = make_truth_value((expected & ~mask) == 0);
  for (BitMask bit = 1; bit <= mask; bit <<= 1) {
    if ((mask & bit) == 0) continue;
    dsl::Expr combined = dsl::Expr::make_operation("&&", {}, {make_bit_test(value, bit, (expected & bit) != 0)});
    combined.operands.push_back(std::move(condition));
    condition = std::move(combined);
  }
  return condition;
}

/// Returns `value <= bound`, or `value >= bound`, for a bound that may be outside the type of `value`.
dsl::Expr make_ordering_condition(const dsl::Expr& value, Integer bound, bool is_upper_bound) {
  const auto [min_value, max_value] = get_type_range(*value.type);
  if (bound < min_value || bound > max_value) return make_truth_value((bound > max_value) == is_upper_bound);
  return make_bound_condition(value, get_type_bits(*value.type), bound, is_upper_bound);
}

/// Returns `operand == constant` as tests of bits, if `operand` is a split path, or several bits of one.
std::optional<dsl::Expr> expand_equality(const dsl::Expr& operand, Integer constant, PathPredicate is_split) {
  if (is_split(operand)) {
    const auto [min_value, max_value] = get_type_range(*operand.type);
    if (constant < min_value || constant > max_value) return make_truth_value(false);
    return make_equality_condition(operand, get_type_bits(*operand.type), constant & get_type_bits(*operand.type));
  }
  if (!operand.is(Op::Operator) || operand.name != "&" || !is_split(operand.operands[0])) return {};
  const dsl::Expr& path = operand.operands[0];
  const BitMask mask = get_integer_constant(operand.operands[1]).value_or(0);
  if (mask <= 0 || mask > get_type_bits(*path.type) || (mask & (mask - 1)) == 0) return {};
  return make_equality_condition(path, mask, constant);
}

}  // namespace

BitMask get_operand_mask(const dsl::Expr& expr, std::size_t operand_index, BitMask result_mask,
                         PathPredicate is_non_negative) {
  if (expr.is(Op::Cast)) {
    const bool is_integral_cast = expr.type->kind == Type::Kind::Integer || expr.type->kind == Type::Kind::Enum;
    return is_integral_cast ? truncate_mask(result_mask, *expr.type) : all_bits;
  }
  if (expr.operands.size() != 2) return all_bits;
  const std::optional<Integer> constant = get_integer_constant(expr.operands[1 - operand_index]);
  if (expr.is(Op::Method) && expr.name == "HasFlag" && operand_index == 0) return constant.value_or(all_bits);
  if (!expr.is(Op::Operator)) return all_bits;
  if (expr.name == "&") return result_mask & constant.value_or(all_bits);
  if (expr.name == "|" || expr.name == "^") return result_mask;
  if (operand_index != 0 || !constant || *constant < 0 || *constant > INT64_MAX) return all_bits;
  if (expr.name == ">>" && *constant <= max_shift_count) return result_mask << *constant;
  if (expr.name == "<<" && *constant <= max_shift_count) return result_mask >> *constant;
  const auto divisor = static_cast<std::uint64_t>(*constant);
  if (!std::has_single_bit(divisor) || !is_non_negative_expression(expr.operands[0], is_non_negative)) return all_bits;
  if (expr.name == "/") return result_mask << std::countr_zero(divisor);
  return expr.name == "%" ? result_mask & (*constant - 1) : all_bits;
}

BitMask truncate_mask(BitMask mask, const Type& type) {
  const BitMask type_bits = get_type_bits(type);
  return (mask & type_bits) | ((mask & ~type_bits) == 0 ? 0 : get_sign_bit(type));
}

BitUsage analyze_bit_usage(const dsl::StatementList& statements, const dsl::Expr& path, bool is_non_negative) {
  BitUsage usage;
  for (const dsl::GuardedStatement& statement : statements) {
    usage.used_bits |= find_used_bits(statement.guard, all_bits, path, is_non_negative);
    for (const dsl::Expr& operand : statement.operands) {
      const BitMask mask = find_used_bits(operand, all_bits, path, is_non_negative);
      usage.used_bits |= mask;
      if (statement.kind != dsl::GuardedStatement::Kind::Interact || mask == 0) continue;
      usage.combined_masks.push_back(mask);
      usage.combined_bits |= mask;
    }
  }
  return usage;
}

std::vector<BitMask> partition_bits(BitMask bits, const std::vector<BitMask>& masks) {
  std::vector<BitMask> fields;
  std::map<std::vector<bool>, std::size_t> field_index_by_membership;
  for (BitMask bit = BitMask{1} << max_shift_count; bit != 0; bit >>= 1) {
    if ((bits & bit) == 0) continue;
    std::vector<bool> membership;
    membership.reserve(masks.size());
    for (const BitMask mask : masks) membership.push_back((mask & bit) != 0);
    const auto [entry, is_new] = field_index_by_membership.try_emplace(membership);
    if (is_new || !std::ranges::contains(membership, true) ||
        std::popcount(static_cast<std::uint64_t>(fields[entry->second])) == max_field_width) {
      entry->second = fields.size();
      fields.push_back(0);
    }
    fields[entry->second] |= bit;
  }
  return fields;
}

std::vector<Value> enumerate_field_values(BitMask field) {
  std::vector<Value> values{Value::make_integer(0)};
  while (values.back().number != field) values.push_back(Value::make_integer((values.back().number - field) & field));
  return values;
}

std::pair<Integer, Integer> get_type_range(const Type& type) {
  return {-get_sign_bit(type), get_type_bits(type) - get_sign_bit(type)};
}

BitMask get_range_bits(std::pair<Integer, Integer> range, const Type& type) {
  if (range.first < 0) return get_type_bits(type);
  return (BitMask{1} << std::bit_width(static_cast<std::uint64_t>(range.second))) - 1;
}

std::vector<dsl::Expr> make_range_conditions(const dsl::Expr& value, std::pair<Integer, Integer> range) {
  const BitMask bits = get_range_bits(range, *value.type);
  return {make_bound_condition(value, bits, range.first, false), make_bound_condition(value, bits, range.second, true)};
}

std::optional<dsl::Expr> expand_comparison(const dsl::Expr& comparison, PathPredicate is_split) {
  if (!comparison.is(Op::Operator) || comparison.operands.size() != 2) return {};
  const bool is_reversed = comparison.operands[0].is(Op::Literal);
  const dsl::Expr& operand = comparison.operands[is_reversed ? 1 : 0];
  const std::optional<Integer> constant = get_integer_constant(comparison.operands[is_reversed ? 0 : 1]);
  const std::string& symbol = comparison.name;
  if (!constant) return {};
  if (symbol == "==" || symbol == "!=") {
    const std::optional<dsl::Expr> equality = expand_equality(operand, *constant, is_split);
    return equality && symbol == "!=" ? dsl::negate_condition(*equality) : equality;
  }
  const bool is_strict = symbol == "<" || symbol == ">";
  if ((!is_strict && symbol != "<=" && symbol != ">=") || !is_split(operand)) return {};
  const bool is_upper_bound = symbol.starts_with('<') != is_reversed;
  const int offset = is_upper_bound ? -1 : 1;
  return make_ordering_condition(operand, *constant + (is_strict ? offset : 0), is_upper_bound);
}

}  // namespace cordon::params
