// This part of Columns represents an integer by one column for each of its bit fields.

#include <fmt/format.h>

#include <algorithm>

#include "dsl/operators.hpp"
#include "params/columns.hpp"

namespace cordon::params {
namespace {

using Op = dsl::Expr::Op;

/// A range of at most this many values stays one column, on which any condition is a look-up in a memo.
constexpr Integer max_unsplit_size = 256;

/// Returns the union of the enumerators of `type` that are single bits.
BitMask get_flag_bits(const Type& type) {
  BitMask bits = 0;
  for (const Member& member : type.members) {
    const BitMask flag = truncate_mask(member.value, type);
    if ((flag & (flag - 1)) == 0) bits |= flag;
  }
  return bits;
}

}  // namespace

/// Returns the domain that the statements or the config give `path`, or nothing if there is none. It may be unbounded.
std::optional<Domain> Columns::find_declared_domain(const dsl::Expr& path,
                                                    const std::optional<Domain>& explicit_domain) const {
  std::optional<Domain> bounds = infer_domain(path);
  if (explicit_domain) return bounds ? explicit_domain->intersect(*bounds) : *explicit_domain;
  if (bounds && bounds->is_finite()) return bounds;
  const std::optional<Domain> fallback = get_fallback_domain(path, false);
  if (!fallback) return bounds;
  return bounds ? fallback->intersect(*bounds) : *fallback;
}

/// Creates the columns of the bit fields of `path`, and returns the expression that joins them. It returns nothing
/// unless a `Combination` reads only parts of `path`, and its domain is a wide range or is not declared.
std::optional<dsl::Expr> Columns::try_create_bit_columns(const dsl::Expr& path, const std::string& name,
                                                         const std::optional<Domain>& explicit_domain) {
  const Type* type = path.type;
  if (type == nullptr || (type->kind != Type::Kind::Integer && type->kind != Type::Kind::Enum) ||
      !std::ranges::contains(constraints_.statements, dsl::GuardedStatement::Kind::Interact,
                             &dsl::GuardedStatement::kind))
    return {};
  const std::optional<Domain> domain = find_declared_domain(path, explicit_domain);
  std::pair<Integer, Integer> range = get_type_range(*type);
  if (domain) {
    if (type->kind == Type::Kind::Enum || !domain->values.empty() || domain->ranges.size() != 1) return {};
    range = {std::max(range.first, domain->ranges[0].first), std::min(range.second, domain->ranges[0].second)};
    if (range.second - range.first < (domain->is_finite() ? max_unsplit_size : 0)) return {};
  }
  const BitUsage usage = analyze_bit_usage(constraints_.statements, path, range.first >= 0);
  BitMask bits = get_range_bits(range, *type);
  if (type->kind == Type::Kind::Enum) bits &= get_flag_bits(*type);
  const auto reads_all_bits = [&](BitMask mask) { return (bits & ~mask) == 0; };
  if ((usage.combined_bits & bits) == 0 || std::ranges::any_of(usage.combined_masks, reads_all_bits)) return {};
  if (!domain) bits &= usage.used_bits;

  BitLayout& layout = bit_layouts_.emplace_back(path, range.first >= 0);
  for (const BitMask field : partition_bits(bits, usage.combined_masks)) {
    layout.fields.emplace_back(field, size());
    const std::string field_name = fmt::format("{} & {:#x}", name, static_cast<std::uint64_t>(field));
    columns_.push_back({.variable = {size(), field_name, nullptr},
                        .path = path,
                        .values = enumerate_field_values(field),
                        .is_read_in_part = true});
  }
  for (const dsl::Expr& bound : make_range_conditions(path, range)) conditions_.push_back(rewrite_expression(bound));
  return join_bit_fields(layout, all_bits);
}

const Columns::BitLayout* Columns::find_bit_layout(const dsl::Expr& path) const {
  const auto found =
      std::ranges::find_if(bit_layouts_, [&](const BitLayout& layout) { return is_same_path(layout.path, path); });
  return found == bit_layouts_.end() ? nullptr : &*found;
}

/// Returns an expression that equals the path of `layout` in the bits `mask`, and reads only the fields that hold
/// those.
dsl::Expr Columns::join_bit_fields(const BitLayout& layout, BitMask mask) const {
  const Type* type = layout.path.type;
  dsl::Expr joined = dsl::Expr::make_literal(Value::make_integer(0));
  for (const auto& [field, column] : layout.fields) {
    if ((field & truncate_mask(mask, *type)) != 0)
      joined = dsl::Expr::make_operation("|", {}, {joined, dsl::Expr::from_variable(columns_[column].variable)});
  }
  return {.op = Op::Cast, .type = type, .operands = {std::move(joined)}};
}

/// Returns whether `condition` compares a path that has bit fields with a constant, which its range already ensures.
bool Columns::is_bound_on_bit_fields(const dsl::Expr& condition) const {
  const bool is_ordering =
      condition.name == "<" || condition.name == "<=" || condition.name == ">" || condition.name == ">=";
  if (!condition.is(Op::Operator) || !is_ordering) return false;
  const auto is_bounded_by = [&](const dsl::Expr& path, const dsl::Expr& bound) {
    return find_bit_layout(path) != nullptr && path.type->kind == Type::Kind::Integer && bound.is(Op::Literal) &&
           dsl::is_integral(bound.value);
  };
  return is_bounded_by(condition.operands[0], condition.operands[1]) ||
         is_bounded_by(condition.operands[1], condition.operands[0]);
}

}  // namespace cordon::params
