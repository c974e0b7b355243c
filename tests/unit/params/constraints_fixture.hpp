#pragma once

#include "params/argument_table.hpp"

namespace unit {

/// Builds ArgumentConstraints from Cord code, and owns everything that they refer to.
class ConstraintsFixture {
 public:
  using IntegerRow = std::vector<int>;

  /// Returns the constraints that `code` puts on `variable_count` integer variables, which are named a, b, c and so on.
  cordon::params::ArgumentConstraints make_constraints(std::size_t variable_count, const std::string& code) {
    cordon::params::ArgumentConstraints constraints{.description = "F"};
    cordon::dsl::Scope scope;
    for (std::size_t index = 0; index < variable_count; ++index) {
      const cordon::dsl::Variable& variable =
          symbols_.create_variable({static_cast<char>('a' + index)}, get_type("int"), {});
      constraints.variables.push_back(&variable);
      scope.emplace_back(variable.name, cordon::dsl::Expr::from_variable(variable));
    }
    const cordon::Source& source = sources_.emplace_back("test", "{. " + code + " .}");
    constraints.statements = cordon::dsl::resolve_statements(cordon::dsl::parse_behaviour(source), symbols_, scope);
    return constraints;
  }

  /// Returns the rows for `code`, sorted.
  std::vector<IntegerRow> compute_rows(std::size_t variable_count, const std::string& code) {
    std::vector<IntegerRow> rows =
        to_integer_rows(cordon::params::ArgumentTable(make_constraints(variable_count, code)).get_rows());
    std::ranges::sort(rows);
    return rows;
  }

  static std::vector<IntegerRow> to_integer_rows(const std::vector<cordon::Row>& rows) {
    std::vector<IntegerRow> result;
    for (const cordon::Row& row : rows) {
      result.emplace_back();
      for (const cordon::Value& value : row) result.back().push_back(static_cast<int>(value.number));
    }
    return result;
  }

  const cordon::Type* get_type(std::string_view name) const { return symbols_.types.find_type(name); }

 private:
  std::deque<cordon::Source> sources_;
  cordon::Warnings warnings_{[](const cordon::Diagnostic& /*warning*/) {}};
  cordon::dsl::SymbolTable symbols_{{}, warnings_};
};

}  // namespace unit
