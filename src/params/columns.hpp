#pragma once

#include <deque>

#include "params/argument_constraints.hpp"
#include "params/bit_fields.hpp"
#include "params/domain.hpp"

namespace cordon::params {

/// A row, as the index of a value for each column. A cell of a partial row may be `unassigned`.
using ValueIndexes = std::vector<std::uint32_t>;
inline constexpr std::uint32_t unassigned = UINT32_MAX;

/// Represents the variables of an ArgumentConstraints as columns with finite domains. A struct is either one column, or
/// one column for each field. An integer is one column, or one for each bit field that a `Combination` reads.
class Columns {
 public:
  struct Column {
    dsl::Variable variable;  ///< Its id is the index of the column.
    dsl::Expr path;  ///< It is a variable or a field. For a derived column, it is an expression over other columns.
    std::vector<Value> values = {};
    bool is_derived = false;
    /// A `Combination` reads only a function of the variable, so the values of this column need not all occur.
    bool is_read_in_part = false;
  };

  /// `constraints` must outlive this object. Throws a MissingDomainError, or an Error if a domain is too large.
  explicit Columns(const ArgumentConstraints& constraints);
  Columns(const Columns&) = delete;
  Columns& operator=(const Columns&) = delete;
  ~Columns() = default;

  std::uint32_t size() const { return static_cast<std::uint32_t>(columns_.size()); }
  const Column& operator[](std::size_t index) const { return columns_[index]; }
  /// Returns the conditions that the columns' domains do not already ensure.
  const std::vector<dsl::Expr>& get_conditions() const { return conditions_; }

  /// Returns `expr` in terms of the columns' variables. An integer result is right only in the bits `result_mask`.
  dsl::Expr rewrite_expression(const dsl::Expr& expr, BitMask result_mask = all_bits) const;
  /// Returns the columns that make up `expr`. An expression that is not injective gets a new derived column.
  std::vector<std::uint32_t> get_or_add_columns(const dsl::Expr& expr);
  /// Returns a value for each variable of the constraints. `cells` must be complete.
  Row to_row(const ValueIndexes& cells) const;

 private:
  struct BitLayout {
    dsl::Expr path;
    bool is_non_negative;
    std::vector<std::pair<BitMask, std::uint32_t>> fields = {};  ///< Each has its bits and the index of its column.
  };

  dsl::Expr create_columns(const dsl::Expr& path, const std::string& name, std::vector<dsl::Expr> patterns);
  dsl::Expr create_field_columns(const dsl::Expr& path, const std::string& name,
                                 const std::vector<dsl::Expr>& patterns);
  std::vector<std::string> list_fields_with_domains(const dsl::Expr& path) const;
  std::optional<Domain> infer_domain(const dsl::Expr& path) const;
  std::optional<Domain> get_fallback_domain(const dsl::Expr& path, bool may_enumerate_type = true) const;
  void assign_domain(Column& column, const Domain& domain) const;
  bool try_assign_pending(std::size_t pending_index, const std::optional<Domain>& domain);
  bool assign_inferred_domains();
  bool assign_one_fallback_domain();
  void assign_remaining_domains();
  Value build_value(const dsl::Expr& layout, const ValueIndexes& cells) const;
  std::optional<std::vector<Value>> enumerate_values(const dsl::Expr& rewritten_expr) const;

  // These are defined in columns_bit_fields.cpp.
  std::optional<Domain> find_declared_domain(const dsl::Expr& path, const std::optional<Domain>& explicit_domain) const;
  std::optional<dsl::Expr> try_create_bit_columns(const dsl::Expr& path, const std::string& name,
                                                  const std::optional<Domain>& explicit_domain);
  const BitLayout* find_bit_layout(const dsl::Expr& path) const;
  dsl::Expr join_bit_fields(const BitLayout& layout, BitMask mask) const;
  bool is_bound_on_bit_fields(const dsl::Expr& condition) const;

  const ArgumentConstraints& constraints_;
  std::vector<BitLayout> bit_layouts_;
  std::deque<Column> columns_;
  std::vector<Column*> pending_columns_;  ///< These columns have no domain yet.
  /// Pairs each variable or field with its layout: the expression that builds its value from columns.
  std::vector<std::pair<dsl::Expr, dsl::Expr>> path_layouts_;
  /// It says for each statement whether a column's domain already ensures it.
  std::vector<bool> is_statement_applied_;
  std::vector<dsl::Expr> conditions_;
  std::vector<dsl::Expr> variable_layouts_;  ///< It has the layout of each variable.
};

}  // namespace cordon::params
