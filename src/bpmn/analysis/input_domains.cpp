#include "bpmn/analysis/input_domains.hpp"

#include <span>

#include "support/random.hpp"

namespace cordon::bpmn {
namespace {

constexpr std::size_t max_candidate_values = 256;

void append_distinct(VariableValue::array_t& existing, const VariableValue::array_t& additions) {
  for (const VariableValue& value : additions) {
    if (existing.size() < max_candidate_values && !std::ranges::contains(existing, value)) existing.push_back(value);
  }
}

}  // namespace

VariableValue::array_t CandidateValues::get_all_values() const {
  VariableValue::array_t result = values;
  if (std::ranges::all_of(values, &VariableValue::is_null))
    result.insert(result.begin(), fallback_values.begin(), fallback_values.end());
  return result;
}

void CandidateValues::merge_values(const CandidateValues& additions) {
  append_distinct(values, additions.values);
  // The generic placeholder is replaced by a fallback of a specific type.
  if (fallback_values == VariableValue::array_t{"value"} && !additions.fallback_values.empty()) fallback_values.clear();
  if (fallback_values.empty()) fallback_values = additions.fallback_values;
}

void merge_domains(InputDomains& domains, const InputDomains& additions) {
  for (const auto& [path, candidates] : additions) domains[path].merge_values(candidates);
}

InputDomains extract_domains(InputDomains& domains,
                             std::function_ref<bool(const VariablePath&, const CandidateValues&)> predicate) {
  InputDomains extracted;
  for (auto next_entry = domains.begin(); next_entry != domains.end();) {
    if (const auto entry = next_entry++; predicate(entry->first, entry->second))
      extracted.insert(domains.extract(entry));
  }
  return extracted;
}

InputRows::InputRows(const InputDomains& domains) {
  std::vector<VariableValue::array_t> column_values;
  double combination_count = 1;
  for (const auto& [path, candidates] : domains) {
    if (candidates.get_all_values().empty()) continue;
    columns.push_back(path);
    combination_count *= static_cast<double>(column_values.emplace_back(candidates.get_all_values()).size());
    rows.front().push_back(column_values.back().front());
  }
  is_exhaustive = combination_count <= max_rows;
  // This builds the Cartesian product. If that is too large, it varies one column of the first row at a time, and then
  // adds random rows.
  for (std::size_t column = 0; column < columns.size(); ++column) {
    for (std::size_t row = 0, row_count = is_exhaustive ? rows.size() : 1; row < row_count; ++row) {
      for (const VariableValue& value : std::span(column_values[column]).subspan(1))
        rows.emplace_back(rows[row])[column] = value;
    }
  }
  for (RandomGenerator random(0); !is_exhaustive && rows.size() < max_rows;) {
    rows.emplace_back();
    for (const VariableValue::array_t& domain : column_values)
      rows.back().push_back(domain[random.next_below(domain.size())]);
  }
}

VariableValue InputRows::to_variables(const VariableValue::array_t& row) const {
  VariableValue result = VariableValue::object();
  const VariablePath* null_path = nullptr;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    const VariablePath& path = columns[i];
    if (null_path != nullptr && path.size() > null_path->size() &&
        std::equal(null_path->begin(), null_path->end(), path.begin()))
      continue;
    null_path = row[i].is_null() ? &path : nullptr;
    set_value_at_path(result, path, row[i]);
  }
  return result;
}

VariableValue::array_t extract_item_lists(const std::string& item, InputDomains& domains) {
  const InputRows input_rows(extract_domains(
      domains, [&](const VariablePath& path, const CandidateValues& /*unused*/) { return path.front() == item; }));
  VariableValue::array_t lists;
  for (const VariableValue::array_t& row : input_rows.rows) {
    if (!row.empty())
      append_distinct(lists, VariableValue::array_t(1, VariableValue::array({input_rows.to_variables(row)[item]})));
  }
  return lists;
}

}  // namespace cordon::bpmn
