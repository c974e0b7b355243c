#pragma once

// Splits an integer into bit fields, so that a combination of its bits never enumerates its domain.

#include "dsl/statements.hpp"

namespace cordon::params {

/// A set of bits in two's complement, so a negative mask includes all high bits.
using BitMask = Integer;
inline constexpr BitMask all_bits = -1;

/// Tests a variable or a field, and returns false for any other expression.
using PathPredicate = std::function_ref<bool(const dsl::Expr& path)>;

/// Returns the bits of operand `operand_index` on which the bits `result_mask` of `expr` may depend.
BitMask get_operand_mask(const dsl::Expr& expr, std::size_t operand_index, BitMask result_mask,
                         PathPredicate is_non_negative);

/// Returns the bits of a value of `type` that determine the bits `mask` of its extension to any width.
BitMask truncate_mask(BitMask mask, const Type& type);

/// The bits of one integer or enum that a list of statements reads.
struct BitUsage {
  std::vector<BitMask> combined_masks;  ///< Each is what one operand of a `Combination` reads, and is not 0.
  BitMask combined_bits = 0;            ///< This is the union of `combined_masks`.
  BitMask used_bits = 0;                ///< Some statement reads these.
};

/// Returns the bits of the variable or field `path` that `statements` read. `path` must have a type.
BitUsage analyze_bit_usage(const dsl::StatementList& statements, const dsl::Expr& path, bool is_non_negative);

/// Partitions `bits` into fields, so that each of `masks` includes a field or is disjoint from it. A bit that is in
/// none of `masks` is a field by itself. The highest field comes first, so that a search decides the bounds early.
std::vector<BitMask> partition_bits(BitMask bits, const std::vector<BitMask>& masks);

/// Returns every subset of the bits of `field`, in ascending order.
std::vector<Value> enumerate_field_values(BitMask field);

/// Returns the range of the values of an Integer or Enum `type`.
std::pair<Integer, Integer> get_type_range(const Type& type);

/// Returns the bits that a value of `type` in `range` may have set.
BitMask get_range_bits(std::pair<Integer, Integer> range, const Type& type);

/// Returns conditions that all hold exactly if `value` is in `range`, given that it has only the bits of
/// `get_range_bits`. They test single bits, so that they can prune a partial row.
std::vector<dsl::Expr> make_range_conditions(const dsl::Expr& value, std::pair<Integer, Integer> range);

/// Returns `comparison` as tests of single bits, if it compares a constant with a path that `is_split` accepts.
std::optional<dsl::Expr> expand_comparison(const dsl::Expr& comparison, PathPredicate is_split);

}  // namespace cordon::params
