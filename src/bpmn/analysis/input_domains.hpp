#pragma once

// This header determines which values to try for the variables that an expression reads.

#include "bpmn/expression/expression.hpp"

namespace cordon::bpmn {

/// The values to try for one variable. If both lists are empty, the variable is read, but no branch is known to depend
/// on it.
struct CandidateValues {
  /// Returns `values`, preceded by `fallback_values` if none of `values` is non-null.
  VariableValue::array_t get_all_values() const;
  void merge_values(const CandidateValues& additions);
  bool operator==(const CandidateValues&) const = default;

  VariableValue::array_t values = {};           ///< Each decides some condition; the first satisfies it.
  VariableValue::array_t fallback_values = {};  ///< Any one of these suffices.
};

using InputDomains = std::map<VariablePath, CandidateValues>;

inline const CandidateValues boolean_candidates{{true, false}};

void merge_domains(InputDomains& domains, const InputDomains& additions);
/// Removes the entries that satisfy `predicate` from `domains`, and returns them.
InputDomains extract_domains(InputDomains& domains,
                             std::function_ref<bool(const VariablePath&, const CandidateValues&)> predicate);

/// Adds to `domains` the variable values that should make the member `member_path` of the value of `expression` equal
/// to each of `targets`.
void infer_input_domains(const Expression& expression, const VariablePath& member_path, const CandidateValues& targets,
                         InputDomains& domains);

/// The combinations of values that are tried for a set of variables.
struct InputRows {
  static constexpr std::size_t max_rows = 2048;

  InputRows() = default;
  explicit InputRows(const InputDomains& domains);
  /// Returns `row` as a JSON object of variables.
  VariableValue to_variables(const VariableValue::array_t& row) const;

  std::vector<VariablePath> columns;
  std::vector<VariableValue::array_t> rows = {{}};
  bool is_exhaustive = true;  ///< If it is false, the rows are a sample.
};

/// Removes the domains of the loop variable `item` from `domains`, and returns a one-item list for each value to try.
VariableValue::array_t extract_item_lists(const std::string& item, InputDomains& domains);

}  // namespace cordon::bpmn
