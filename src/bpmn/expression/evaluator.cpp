#include <fmt/format.h>

#include "bpmn/expression/builtin_functions.hpp"
#include "bpmn/expression/iso8601.hpp"

namespace cordon::bpmn {
namespace {

using ExpressionKind = Expression::Kind;

constexpr const char* unknown_key = "$unknown";
constexpr std::size_t max_evaluation_cost = 10'000'000;
constexpr int max_value_depth = 256;

/// Returns the approximate size of `value`, counting its nodes and characters.
std::size_t compute_value_cost(const VariableValue& value, int depth = 0) {
  if (depth > max_value_depth) throw UnsupportedError(fmt::format("a value nests more than {} deep", max_value_depth));
  std::size_t cost = value.is_string() ? 1 + (value.get_ref<const std::string&>().size() / 8) : 1;
  if (!value.is_structured()) return cost;
  for (const VariableValue& item : value) cost += compute_value_cost(item, depth + 1);
  return cost;
}

VariableValue get_member(const VariableValue& value, const std::string& name) {
  if (const char* kind = get_temporal_kind(value)) {
    const auto amount = value.front().get<std::int64_t>();
    if (kind == months_key && (name == "years" || name == "months")) return name == "years" ? amount / 12 : amount % 12;
    const std::optional<std::int64_t> component =
        kind == duration_key ? get_duration_component(amount, name) : get_timestamp_component(amount, name);
    if (!component || kind == months_key) throw UnsupportedError(fmt::format("Cordon knows no '{}' of a time", name));
    return *component;
  }
  if (!value.is_array()) return value.contains(name) ? value[name] : VariableValue();
  VariableValue results = VariableValue::array();
  for (const VariableValue& item : value) results.push_back(get_member(item, name));
  return results;
}

class Evaluator {
 public:
  explicit Evaluator(const EvaluationContext& context) : context_(context) {}

  VariableValue evaluate_checked(const Expression& expression) {
    VariableValue value = evaluate_node(expression);
    if (value.contains(unknown_key)) require_known(value);
    cost_ += compute_value_cost(value);
    if (cost_ > max_evaluation_cost) throw UnsupportedError("it takes too long to evaluate");
    return value;
  }

 private:
  VariableValue evaluate_node(const Expression& expression) {
    const std::vector<Expression>& operands = expression.operands;
    switch (expression.kind) {
      case ExpressionKind::Literal: return expression.value;
      case ExpressionKind::Name: return look_up_name(expression);
      case ExpressionKind::Member: return get_member(evaluate_checked(operands[0]), expression.name);
      case ExpressionKind::Filter: return evaluate_filter(expression);
      case ExpressionKind::List: return evaluate_operands(operands);
      case ExpressionKind::Context: return evaluate_context(expression);
      case ExpressionKind::Call: return evaluate_call(expression);
      case ExpressionKind::If: return evaluate_checked(operands[evaluate_checked(operands[0]) == true ? 1 : 2]);
      case ExpressionKind::Loop: return evaluate_loop(expression);
      default: throw UnsupportedError(expression.name);
    }
  }

  VariableValue::array_t evaluate_operands(const std::vector<Expression>& operands) {
    VariableValue::array_t values;
    for (const Expression& operand : operands) values.push_back(evaluate_checked(operand));
    return values;
  }

  VariableValue look_up_name(const Expression& name) const {
    for (auto local = locals_.rbegin(); local != locals_.rend(); ++local) {
      if (local->contains(name.name)) return (*local)[name.name];
    }
    if (const VariableValue* found = context_.find_variable(name.name)) return *found;
    if (name.is_juel) throw IncidentError(fmt::format("there is no variable '{}'", name.name));
    return {};
  }

  VariableValue evaluate_with_locals(VariableValue bindings, const Expression& expression) {
    locals_.push_back(std::move(bindings));
    VariableValue value = evaluate_checked(expression);
    locals_.pop_back();
    return value;
  }

  VariableValue evaluate_context(const Expression& expression) {
    locals_.push_back(VariableValue::object());
    for (std::size_t i = 0; i < expression.operands.size(); ++i) {
      VariableValue value = evaluate_checked(expression.operands[i]);
      locals_.back()[expression.value[i].get<std::string>()] = std::move(value);
    }
    VariableValue result = std::move(locals_.back());
    locals_.pop_back();
    return result;
  }

  VariableValue evaluate_filter(const Expression& expression) {
    const VariableValue list = evaluate_checked(expression.operands[0]);
    const VariableValue index = evaluate_checked(expression.operands[1]);
    if (expression.is_juel && index.is_string()) return get_member(list, index);
    if (!list.is_array()) return {};
    if (index.is_number()) {
      const auto size = static_cast<double>(list.size());
      // JUEL counts from 0. FEEL counts from 1, or from the end if the index is negative.
      double position = index.get<double>();
      if (!expression.is_juel) position += index < 0 ? size : -1;
      return position >= 0 && position < size ? list[static_cast<std::size_t>(position)] : VariableValue();
    }
    VariableValue matches = VariableValue::array();
    for (const VariableValue& item : list) {
      VariableValue bindings = item.is_object() ? item : VariableValue::object();
      bindings.emplace("item", item);
      if (evaluate_with_locals(std::move(bindings), expression.operands[1]) == true) matches.push_back(item);
    }
    return matches;
  }

  VariableValue evaluate_loop(const Expression& expression) {
    const VariableValue list = evaluate_checked(expression.operands[0]);
    if (!list.is_array()) return {};
    VariableValue values = VariableValue::array();
    for (const VariableValue& item : list)
      values.push_back(evaluate_with_locals({{expression.name, item}}, expression.operands[1]));
    if (expression.value == "for") return values;
    const auto true_count = static_cast<std::size_t>(std::ranges::count(values, VariableValue(true)));
    return expression.value == "some" ? true_count != 0 : true_count == values.size();
  }

  VariableValue evaluate_call(const Expression& call) {
    if (call.name == "now") return {{timestamp_key, context_.now_ms}};
    if (call.name == "today") return {{date_key, context_.now_ms / day_ms * day_ms}};
    if (call.name == "and" || call.name == "or") {
      const bool short_circuit_value = call.name == "or";
      const VariableValue left = evaluate_checked(call.operands[0]);
      if (left == short_circuit_value) return short_circuit_value;
      const VariableValue right = evaluate_checked(call.operands[1]);
      return right == short_circuit_value || (left.is_boolean() && right.is_boolean()) ? right : VariableValue();
    }
    const VariableValue::array_t arguments = evaluate_operands(call.operands);
    std::ranges::for_each(arguments, require_known);
    return apply_function(call.name, arguments, call.is_juel);
  }

  const EvaluationContext& context_;
  std::vector<VariableValue> locals_;
  std::size_t cost_ = 0;
};

}  // namespace

VariableValue evaluate_expression(const Expression& expression, const EvaluationContext& context) {
  return Evaluator(context).evaluate_checked(expression);
}

VariableValue make_unknown_value(const std::string& reason) { return {{unknown_key, reason}}; }

bool is_unknown(const VariableValue& value) { return value.contains(unknown_key) && value[unknown_key].is_string(); }

void require_known(const VariableValue& value) {
  if (is_unknown(value))
    throw UnsupportedError("it reads a value that is not known: " + value[unknown_key].get<std::string>());
  if (value.is_structured()) std::ranges::for_each(value, require_known);
}

VariableValue normalize_value(VariableValue value) {
  if (value.is_number_float()) return make_number(value.get<double>());
  if (get_temporal_kind(value) == months_key)
    return fmt::format("{}P{}M", value.front() < 0 ? "-" : "", std::abs(value.front().get<std::int64_t>()));
  if (const char* kind = get_temporal_kind(value))
    return kind == duration_key ? format_duration(value.front()) : format_timestamp(value.front(), kind == date_key);
  if (!value.is_structured()) return value;
  for (VariableValue& item : value) item = normalize_value(std::move(item));
  return value;
}

void set_value_at_path(VariableValue& root, const VariablePath& path, VariableValue value) {
  VariableValue* current = &root;
  for (const std::string& name : path) {
    if (!current->is_object()) *current = VariableValue::object();
    current = &(*current)[name];
  }
  *current = std::move(value);
}

}  // namespace cordon::bpmn
