#include "dsl/expression.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace cordon::dsl {

bool Expr::contains_op(Op other) const {
  return is(other) || std::ranges::any_of(operands, [&](const Expr& operand) { return operand.contains_op(other); });
}

void insert_variable(Variables& variables, const Variable* variable) {
  const auto position = std::ranges::lower_bound(variables, variable->id, {}, &Variable::id);
  if (position == variables.end() || *position != variable) variables.insert(position, variable);
}

void Expr::collect_variables(Variables& variables) const {
  if (variable != nullptr) insert_variable(variables, variable);
  for (const Expr& operand : operands) operand.collect_variables(variables);
}

void Expr::append_key(std::string& key) const {
  key += to_text(value);
  if (!is(Op::Literal)) {
    key += fmt::format("({} {} {} {} {} {}", std::to_underlying(op), name, fmt::ptr(variable), fmt::ptr(type),
                       model_index, draw_salt);
    for (const Expr& operand : operands) {
      key += ' ';
      operand.append_key(key);
    }
    key += ')';
  }
  key += ';';
}

const Value* Bindings::find(const Variable* variable) const {
  const auto found =
      std::ranges::lower_bound(entries_, variable->id, {}, [](const Entry& entry) { return entry.first->id; });
  return found != entries_.end() && found->first == variable ? &found->second : nullptr;
}

bool Bindings::bind(const Variable* variable, Value value) {
  if (const Value* existing = find(variable)) return *existing == value;
  const auto position =
      std::ranges::find_if(entries_, [&](const Entry& entry) { return entry.first->id > variable->id; });
  entries_.emplace(position, variable, std::move(value));
  return true;
}

bool Bindings::bind_all(const Bindings& other) {
  return std::ranges::all_of(other, [&](const Entry& entry) { return bind(entry.first, entry.second); });
}

Bindings Bindings::extract(const Variables& variables) {
  Bindings extracted;
  std::erase_if(entries_, [&](const Entry& entry) {
    return std::ranges::contains(variables, entry.first) && extracted.bind(entry.first, entry.second);
  });
  return extracted;
}

}  // namespace cordon::dsl
