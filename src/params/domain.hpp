#pragma once

#include "dsl/expression.hpp"

namespace cordon::params {

/// A set of single values and of inclusive integer ranges. A bound of `infinite` or `-infinite` leaves a range open.
struct Domain {
  static constexpr Integer infinite = Integer{1} << 100;

  static Domain from_range(Integer lower, Integer upper) { return {{}, {{lower, upper}}}; }
  /// Returns the values that `pattern` allows, or nothing if it has a wildcard or a variable.
  static std::optional<Domain> from_pattern(const dsl::Expr& pattern, const Type* type);

  bool is_finite() const;
  /// Counts a duplicate value each time that it occurs.
  long double size() const;
  void unite(const Domain& other);
  Domain intersect(const Domain& other) const;
  /// Returns the single values, with the lowest `count` integers of each range.
  Domain truncate_ranges(std::uint64_t count) const;
  /// Returns the values, sorted and without duplicates. Integers that `type` cannot hold are omitted.
  std::vector<Value> enumerate_values(const Type* type) const;

  std::vector<Value> values;
  std::vector<std::pair<Integer, Integer>> ranges;
};

/// Returns the values that an expression can take, if they are known.
using ValueEnumerator = std::function_ref<std::optional<std::vector<Value>>(const dsl::Expr&)>;

/// Returns a superset of the values of the variable or field `path` that satisfy `condition`. Returns nothing unless
/// comparisons and domains, joined by logical operators, restrict `path`.
std::optional<Domain> infer_domain_from_condition(const dsl::Expr& condition, const dsl::Expr& path,
                                                  ValueEnumerator get_values);

/// Returns all values that a domain such as `{0..x, y}` allows for some values of its variables.
std::optional<Domain> infer_domain_from_pattern(const dsl::Expr& pattern, const Type* type, ValueEnumerator get_values);

/// Returns whether `a` and `b` are the same variable, or the same field of it.
bool is_same_path(const dsl::Expr& a, const dsl::Expr& b);

}  // namespace cordon::params
