#include "slice/product/free_inputs.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "support/error.hpp"
#include "support/text.hpp"
#include "value/types.hpp"

namespace cordon::slice {
namespace {

/// No other symbolic value has this number.
constexpr Integer placeholder_number = 0;

/// Returns a text such as "info.time." for a variable or a field of one, and an empty text for any other expression.
std::string format_input_path(const dsl::Expr& expr) {
  if (expr.is(dsl::Expr::Op::Variable)) return expr.variable->name + '.';
  const std::string parent_path = expr.is(dsl::Expr::Op::Member) ? format_input_path(expr.operands[0]) : "";
  return parent_path.empty() ? "" : parent_path + expr.name + '.';
}

/// Returns whether `expr` reads the input at `path`, a part of it, or a value that contains it.
bool reads_input(const dsl::Expr& expr, const std::string& path) {
  if (const std::string own_path = format_input_path(expr); !own_path.empty())
    return own_path.starts_with(path) || path.starts_with(own_path);
  return std::ranges::any_of(expr.operands, [&](const dsl::Expr& operand) { return reads_input(operand, path); });
}

bool constrains_input(const dsl::GuardedStatement& statement, const std::string& path) {
  return statement.is_constraint() && reads_input(statement.to_condition(), path);
}

/// Returns whether `statement` is a struct pattern around the input at `path`. It has a wildcard there if that input
/// has no domain.
bool is_enclosing_pattern(const dsl::GuardedStatement& statement, const std::string& path) {
  if (statement.kind != dsl::GuardedStatement::Kind::In || !statement.is_unconditional()) return false;
  const std::string target_path = format_input_path(statement.operands[0]);
  return !target_path.empty() && target_path != path && path.starts_with(target_path) &&
         !reads_input(statement.operands[1], path);
}

dsl::Expr make_field_path(const params::MissingDomainError& missing) {
  dsl::Expr path = dsl::Expr::from_variable(*missing.variable);
  for (const std::string& field : split_string(missing.path.substr(missing.variable->name.size()), ".")) {
    const Type* const type = std::ranges::find(path.type->members, field, &Member::name)->type;
    path = {.op = dsl::Expr::Op::Member, .name = field, .type = type, .operands = {path}};
  }
  return path;
}

}  // namespace

bool add_free_input(const params::MissingDomainError& missing, params::ArgumentConstraints& constraints) {
  const Type* const type = missing.variable->type;
  if (type == nullptr || can_contain_handles(*type)) return false;
  dsl::Expr input = dsl::Expr::from_variable(*missing.variable);
  std::string path = format_input_path(input);
  const auto is_constraint = [&](const dsl::GuardedStatement& statement) { return constrains_input(statement, path); };
  // A struct is free as a whole, unless some field needs a value of its own.
  if (std::ranges::any_of(constraints.statements, is_constraint) ||
      (!type->is_symbolic && contains_symbolic_type(*type))) {
    input = make_field_path(missing);
    path = format_input_path(input);
    for (const dsl::GuardedStatement& statement : constraints.statements) {
      if (is_constraint(statement) && !is_enclosing_pattern(statement, path)) return false;
    }
  }
  const dsl::Expr placeholder = dsl::Expr::make_literal(Value::make_symbolic(placeholder_number, input.type));
  constraints.statements.push_back({dsl::GuardedStatement::Kind::In, {}, {input, placeholder}});
  return true;
}

std::vector<Row> replace_placeholders(std::vector<Row> rows, const std::set<Value>& used_values) {
  for (Row& row : rows) {
    std::set<Value> row_values = used_values;
    for (const Value& input : row) collect_handles(input, row_values);
    for (Value& input : row) {
      input = rewrite_value(input, [&](const Value& part) -> std::optional<Value> {
        if (!part.is_symbolic() || part.number != placeholder_number) return {};
        return part.is_plain_symbolic() ? Value{.type = part.type} : allocate_symbolic_value(part.type, row_values);
      });
    }
  }
  return rows;
}

void reject_constrained_symbolic_inputs(const dsl::StatementList& statements, bool has_rule_rows) {
  for (const dsl::GuardedStatement& statement : statements) {
    if (statement.kind != dsl::GuardedStatement::Kind::In || !statement.operands[1].value.is_plain_symbolic()) continue;
    const std::string path = format_input_path(statement.operands[0]);
    const auto is_other_constraint = [&](const dsl::GuardedStatement& other) {
      const bool is_identity = other.kind == dsl::GuardedStatement::Kind::In && other.operands[1].value.is_symbolic();
      return !is_identity && constrains_input(other, path);
    };
    if (!has_rule_rows && std::ranges::none_of(statements, is_other_constraint)) continue;
    const std::string name = path.substr(0, path.size() - 1);
    throw Error(statement.span,
                fmt::format("the domain of '{}' needs the concrete value of {}, which only the system knows", name,
                            to_text(statement.operands[1].value)),
                fmt::format("remove the domain of '{}', or give one to the argument or result that the variable is "
                            "bound to",
                            name));
  }
}

std::set<Value> collect_used_values(const CompositeState& models, Bytes data) {
  std::set<Value> used_values(std::from_range, models.collect_handles(data));
  used_values.insert_range(models.retained_values);
  return used_values;
}

std::string make_handles_key(const CompositeState& models, Bytes data) {
  std::string key;
  for (const Value& handle : models.collect_handles(data))
    key += to_text(handle) + (handle.is_symbolic() ? get_cpp_type_name(*handle.type) : "") + ',';
  return key + join_strings(models.retained_values, "", to_text);
}

Value allocate_symbolic_value(const Type* type, std::set<Value>& used_values) {
  Value value = Value::make_symbolic(1, type);
  while (!used_values.insert(value).second) ++value.number;
  return value;
}

std::vector<std::size_t> list_observed_slots(const Action& action) {
  std::vector<std::size_t> slots;
  for (std::size_t i = 0; i < action.parameters.size(); ++i) {
    if (action.is_event || action.parameters[i].is_output()) slots.push_back(action.get_event_slot(i));
  }
  if (action.has_result) slots.push_back(action.get_result_slot());
  return slots;
}

void mark_fresh_values(Label& label, const std::set<Value>& used_values) {
  std::set<Value> fresh_handles(std::from_range, label.fresh_handles);
  std::set<Value> passed_values;
  for (std::size_t i = 0; i < label.action->parameters.size() && !label.action->is_event; ++i)
    collect_handles(label.slots[i], passed_values);
  for (const std::size_t slot : list_observed_slots(*label.action)) {
    label.slots[slot].for_each([&](const Value& part) {
      if (part.is_symbolic() && !used_values.contains(part) && !passed_values.contains(part))
        fresh_handles.insert(part);
    });
  }
  label.fresh_handles.assign_range(fresh_handles);
}

}  // namespace cordon::slice
