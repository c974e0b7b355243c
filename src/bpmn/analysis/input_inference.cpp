// This file infers values for an expression's variables from target values of the expression. The inference is
// heuristic: the engine executes every candidate, so a poor one can miss a path but never produces an infeasible one.

#include <fmt/format.h>

#include <cmath>

#include "bpmn/analysis/input_domains.hpp"
#include "bpmn/expression/builtin_functions.hpp"
#include "bpmn/expression/iso8601.hpp"

namespace cordon::bpmn {
namespace {

using ExpressionKind = Expression::Kind;
using ValueList = VariableValue::array_t;

constexpr std::size_t max_path_length = 12;
constexpr double max_generated_length = 300;

/// Returns the value of `expression`, or nothing if it reads a variable or fails.
std::optional<VariableValue> evaluate_constant(const Expression& expression) {
  const auto reject_variable = [](const std::string& name) -> const VariableValue* { throw UnsupportedError(name); };
  try {
    return evaluate_expression(expression, {reject_variable, clock_start_ms});
  } catch (const std::runtime_error&) {
    return {};
  }
}

CandidateValues transform_candidates(const CandidateValues& targets,
                                     std::function_ref<ValueList(const VariableValue&)> transform) {
  CandidateValues result;
  for (const VariableValue& value : targets.values) result.merge_values({transform(value)});
  for (const VariableValue& fallback : targets.fallback_values)
    result.merge_values({.fallback_values = transform(fallback)});
  return result;
}

ValueList make_singleton(const VariableValue& value) { return ValueList(1, value); }
ValueList get_list_items(const VariableValue& list) { return list.is_array() ? list.get<ValueList>() : ValueList(); }
bool is_valid_length(const VariableValue& value) {
  return value.is_number_integer() && value >= 0 && value <= max_generated_length;
}

/// Converts an ISO 8601 string to a temporal value, and returns any other `value` unchanged.
VariableValue parse_temporal_text(const VariableValue& value) {
  if (!value.is_string()) return value;
  const auto& text = value.get_ref<const std::string&>();
  if (!parse_duration(text) && !parse_timestamp(text)) return value;
  if (parse_duration(text)) return apply_function("duration", make_singleton(value), false);
  return apply_function(text.contains('T') ? "date and time" : "date", make_singleton(value), false);
}

/// Returns the ISO 8601 text of a timestamp or duration whose `component` equals `value`, or an empty list.
ValueList make_time_with_component(const std::string& component, const VariableValue& value) {
  if (!value.is_number_integer() || value < 0 || value > 9999) return {};
  const auto count = value.get<int>();
  if (component == "year" || component == "month")
    return make_singleton(
        format_timestamp(add_months(clock_start_ms, component == "year" ? 12 * (count - 2025) : count - 1)));
  // `clock_start_ms` is on a Wednesday.
  if (component == "day" || component == "weekday")
    return make_singleton(format_timestamp(clock_start_ms + ((count + (component == "day" ? -1 : 4)) * day_ms)));
  if (component.empty()) return {};
  const std::string duration_text =
      fmt::format("P{}{}{}", component == "days" ? "" : "T", count,
                  static_cast<char>(std::toupper(static_cast<unsigned char>(component[0]))));
  return make_singleton(component.ends_with('s')
                            ? duration_text
                            : format_timestamp(clock_start_ms + parse_duration(duration_text).value_or(0)));
}

/// Guesses whether `member` projects over a list, as in `sum(items.price)`, and not as in `count(order.items)`.
bool is_projection(const Expression& member, const CandidateValues& targets) {
  const Expression& object = member.operands[0];
  return (object.is(ExpressionKind::Filter) || object.name.ends_with('s')) && !member.name.ends_with('s') &&
         !targets.values.empty() && std::ranges::all_of(targets.values, &VariableValue::is_array);
}

/// Returns a string that matches `pattern`, if that is a simple regular expression.
std::string generate_regex_example(std::string_view pattern) {
  std::string text;
  std::string last_atom;
  const auto consume_until = [&](char end) {
    const std::size_t size = std::min(pattern.find(end), pattern.size());
    return std::string(std::exchange(pattern, pattern.substr(std::min(size + 1, pattern.size()))).substr(0, size));
  };
  const auto expand_escape = [](char c) {
    // The two strings pair each character class with one of its members.
    const std::size_t class_index = std::string_view("dwsSDW").find(c);
    return std::string(1, class_index == std::string_view::npos ? c : "1a aa-"[class_index]);
  };
  const auto append_atom = [&](std::string atom) {
    text += atom;
    last_atom = std::move(atom);
  };
  while (!pattern.empty() && text.size() < max_generated_length) {
    const char character = pattern.front();
    pattern.remove_prefix(1);
    if (character == '|') {
      consume_until(')');
    } else if (character == '{') {
      for (long repeat_count = std::min(std::strtol(consume_until('}').c_str(), nullptr, 10), 100L); repeat_count > 1;
           --repeat_count)
        text += last_atom;
    } else if (character == '(' && pattern.starts_with('?')) {
      pattern.remove_prefix(std::min(pattern.find_first_of(":)"), pattern.size() - 1) + 1);
    } else if (character == '[') {
      const std::string set = consume_until(']') + "aa";
      append_atom(set[0] == '\\' ? expand_escape(set[1]) : std::string(1, set[0] == '^' ? 'a' : set[0]));
    } else if (character == '\\' && !pattern.empty()) {
      if (pattern.front() != 'b') append_atom(expand_escape(pattern.front()));
      pattern.remove_prefix(1);
    } else if (!std::string_view("^$()*+?").contains(character)) {
      append_atom(std::string(1, character == '.' ? 'a' : character));
    }
  }
  return text;
}

/// Returns the boundary values of the comparison `variable operator_token limit`. The first one satisfies it.
CandidateValues make_boundary_values(const std::string& operator_token, const VariableValue& limit) {
  if (limit.is_null()) return {make_singleton(nullptr), make_singleton("value")};
  if (limit.is_boolean()) return {{limit == (operator_token == "="), limit != (operator_token == "=")}};
  VariableValue below =
      limit.is_array() ? VariableValue::array({"other"}) : VariableValue(limit == "other" ? "another" : "other");
  VariableValue above = below;
  if (limit.is_number()) {
    const double step = limit.is_number_integer()
                            ? 1
                            : std::pow(10, std::min(-2.0, std::floor(std::log10(std::abs(limit.get<double>()))) - 1));
    below = make_number(limit.get<double>() - step);
    above = make_number(limit.get<double>() + step);
  } else if (get_temporal_kind(limit) != nullptr) {
    below = apply_function("-", ValueList{limit, {{duration_key, day_ms}}}, false);
    above = apply_function("+", ValueList{limit, {{duration_key, day_ms}}}, false);
  } else if (limit.is_string() && operator_token != "=" && operator_token != "!=") {
    below = "";
    above = limit.get<std::string>() + 'z';
  }
  const std::map<std::string, ValueList> values_by_operator{{"=", {limit, above, below}}, {"!=", {above, limit, below}},
                                                            {">", {above, limit}},        {"<=", {limit, above}},
                                                            {"<", {below, limit}},        {">=", {limit, below}}};
  return {normalize_value(values_by_operator.at(operator_token))};
}

/// Returns an x for which `constant operator_token x` equals `target`, or `x operator_token constant` unless
/// `is_constant_left`. Where it finds none, it returns some value of a plausible type.
VariableValue solve_for_operand(char operator_token, const VariableValue& constant, bool is_constant_left,
                                const VariableValue& target) {
  if (constant.is_string()) {
    const std::string target_text = target.is_string() ? target.get<std::string>() : "";
    const auto& affix = constant.get_ref<const std::string&>();
    const bool has_affix = is_constant_left ? target_text.starts_with(affix) : target_text.ends_with(affix);
    if (target_text.size() <= affix.size() || !has_affix) return "1";
    return target_text.substr(is_constant_left ? affix.size() : 0, target_text.size() - affix.size());
  }
  const VariableValue target_value = parse_temporal_text(target);
  if ((!target_value.is_number() && get_temporal_kind(target_value) == nullptr) || operator_token == '%') return target;
  const bool is_self_inverse = is_constant_left && (operator_token == '-' || operator_token == '/');
  const std::string inverse{is_self_inverse ? operator_token : "-+/*"[std::string_view("+-*/").find(operator_token)]};
  const ValueList operands = is_self_inverse ? ValueList{constant, target_value} : ValueList{target_value, constant};
  const VariableValue solution = normalize_value(apply_function(inverse, operands, false));
  return solution.is_null() ? target : solution;
}

/// Propagates target values from the root of an expression down to its variables.
class InputInference {
 public:
  explicit InputInference(InputDomains& domains) : domains_(domains) {}

  void infer_expression(const Expression& expression, const VariablePath& member_path, const CandidateValues& targets) {
    const std::vector<Expression>& operands = expression.operands;
    VariablePath extended_path = member_path;
    extended_path.insert(extended_path.begin(), expression.name);
    if (extended_path.size() > max_path_length) extended_path.resize(max_path_length);
    switch (expression.kind) {
      case ExpressionKind::Name: domains_[extended_path].merge_values(targets); return;
      case ExpressionKind::Member:
        if (!member_path.empty() || !is_projection(expression, targets)) {
          infer_expression(operands[0], extended_path, targets);
          return;
        }
        infer_expression(operands[0], {}, transform_candidates(targets, [&](VariableValue list) {
                           for (VariableValue& item : list) item = VariableValue::object({{expression.name, item}});
                           return make_singleton(list);
                         }));
        return;
      case ExpressionKind::Filter: infer_filter(expression, member_path, targets); return;
      case ExpressionKind::Loop: infer_loop(expression, targets); return;
      case ExpressionKind::Call: infer_call(expression, member_path, targets); return;
      default: break;
    }
    for (std::size_t i = 0; i < operands.size(); ++i) {
      if (expression.is(ExpressionKind::If) && i == 0) {
        infer_expression(operands[i], {}, targets == CandidateValues() ? targets : boolean_candidates);
      } else if (expression.is(ExpressionKind::If)) {
        infer_expression(operands[i], member_path, targets);
      } else if (expression.is(ExpressionKind::List)) {
        infer_expression(operands[i], {}, transform_candidates(targets, get_list_items));
      } else if (member_path.empty() || expression.value[i] == member_path.front()) {
        infer_expression(operands[i],
                         member_path.empty() ? member_path : VariablePath(member_path.begin() + 1, member_path.end()),
                         member_path.empty() ? CandidateValues() : targets);
      }
    }
  }

 private:
  void infer_filter(const Expression& expression, const VariablePath& member_path, const CandidateValues& targets) {
    const Expression& index = expression.operands[1];
    if (const std::optional<VariableValue> position = evaluate_constant(index);
        position && position->is_number_integer()) {
      const double size =
          std::clamp(std::abs(position->get<double>()) + (expression.is_juel ? 1 : 0), 1.0, max_generated_length);
      infer_expression(expression.operands[0], {}, transform_candidates(targets, [&](const VariableValue& value) {
                         VariableValue item;
                         set_value_at_path(item, member_path, value);
                         return make_singleton(ValueList(static_cast<std::size_t>(size), item));
                       }));
      return;
    }
    // A name in the condition may be a member of the item or a variable, so both get candidates.
    InputDomains inner_domains;
    InputInference(inner_domains).infer_expression(index, {}, boolean_candidates);
    InputDomains item_domains;
    for (const auto& [path, candidates] : inner_domains) {
      VariablePath item_path = path;
      if (path.front() != "item") {
        ValueList first_value = candidates.get_all_values();
        if (first_value.size() > 1) first_value.resize(1);
        domains_[path].merge_values({.fallback_values = first_value});
        item_path.insert(item_path.begin(), "item");
      }
      item_domains[item_path].merge_values(candidates);
    }
    CandidateValues lists{extract_item_lists("item", item_domains)};
    for (const VariableValue& list : ValueList(lists.values)) {
      lists.merge_values(transform_candidates(targets, [&](const VariableValue& value) {
        return make_singleton(ValueList(get_list_items(value).size(), list.front()));
      }));
    }
    infer_expression(expression.operands[0], {}, lists);
  }

  void infer_loop(const Expression& expression, const CandidateValues& targets) {
    InputDomains inner_domains;
    InputInference(inner_domains)
        .infer_expression(
            expression.operands[1], {},
            expression.value == "for" ? transform_candidates(targets, get_list_items) : boolean_candidates);
    CandidateValues lists{extract_item_lists(expression.name, inner_domains), targets.fallback_values};
    if (expression.value != "for") lists.merge_values({make_singleton(VariableValue::array())});
    merge_domains(domains_, inner_domains);
    infer_expression(expression.operands[0], {}, lists);
  }

  void infer_comparison(const Expression& expression, const CandidateValues& targets) {
    const std::array constants{evaluate_constant(expression.operands[0]), evaluate_constant(expression.operands[1])};
    std::string operator_token = expression.name;
    if (!constants[0] && !constants[1]) {
      // The operands of an equality may have any type, so their candidates are only fallbacks.
      const bool is_order = operator_token != "=" && operator_token != "!=";
      infer_expression(expression.operands[0], {},
                       is_order ? CandidateValues{{3, 1, 6}} : CandidateValues{.fallback_values = {1, 2}});
      infer_expression(expression.operands[1], {},
                       is_order ? CandidateValues{{2, 5}} : CandidateValues{.fallback_values = {1, 2}});
      return;
    }
    if (!constants[1] && operator_token[0] != '=' && operator_token[0] != '!')
      operator_token[0] = operator_token[0] == '<' ? '>' : '<';
    CandidateValues candidates = make_boundary_values(operator_token, *constants[constants[1] ? 1 : 0]);
    if (!targets.values.empty() && targets.values[0] == false && candidates.values.size() > 1)
      std::swap(candidates.values[0], candidates.values[1]);
    infer_expression(expression.operands[constants[1] ? 0 : 1], {}, candidates);
  }

  /// Adds the midpoint of a narrow interval, since no integer boundary value satisfies `x > 0 and x < 1`.
  void infer_midpoint(const Expression& low, const Expression& high) {
    if (!low.is_call_to(">") || !high.is_call_to("<")) return;
    const VariableValue from = evaluate_constant(low.operands[1]).value_or(VariableValue());
    const VariableValue to = evaluate_constant(high.operands[1]).value_or(VariableValue());
    if (from.is_number() && to.is_number() && to.get<double>() - from.get<double>() <= 1)
      infer_expression(low.operands[0], {}, {make_singleton(make_number((from.get<double>() + to.get<double>()) / 2))});
  }

  void infer_arithmetic(const Expression& expression, const CandidateValues& targets) {
    const std::optional<VariableValue> left = evaluate_constant(expression.operands[0]);
    const VariableValue constant_operand =
        left.value_or(evaluate_constant(expression.operands[1]).value_or(VariableValue()));
    const char operator_token = expression.name[0];
    if (constant_operand.is_null()) {
      // Neither operand is constant, so the first gets the targets and the second gets the identity element.
      CandidateValues identity;
      if (const ValueList values = targets.get_all_values(); !values.empty()) {
        const int number = operator_token == '+' || operator_token == '-' ? 0 : 1;
        identity.fallback_values =
            make_singleton(values.front().is_string() ? VariableValue("") : VariableValue(number));
      }
      infer_expression(expression.operands[0], {}, targets);
      infer_expression(expression.operands[1], {}, identity);
      return;
    }
    const auto solve = [&](const VariableValue& value) {
      return make_singleton(solve_for_operand(operator_token, constant_operand, left.has_value(), value));
    };
    infer_expression(expression.operands[left ? 1 : 0], {}, transform_candidates(targets, solve));
  }

  /// Handles a function that tests whether one operand contains the other.
  void infer_containment(const Expression& expression) {
    const std::string& name = expression.name;
    const bool is_in = name == "in";
    const Expression& container = expression.operands[is_in ? 1 : 0];
    const Expression& member = expression.operands[is_in ? 0 : 1];
    if (const std::optional<VariableValue> constant_container = evaluate_constant(container)) {
      for (const VariableValue& item :
           constant_container->is_array() ? get_list_items(*constant_container) : make_singleton(*constant_container))
        infer_expression(member, {}, make_boundary_values("=", item));
      return;
    }
    VariableValue item = evaluate_constant(member).value_or("value");
    infer_expression(member, {}, {.fallback_values = make_singleton(item)});
    if (name == "matches" && item.is_string()) item = generate_regex_example(item.get<std::string>());
    const bool is_list = is_in || name == "list contains" || !item.is_string();
    if (!is_list) {
      infer_expression(container, {}, {{item, name == "matches" ? "" : "-"}});
      return;
    }
    infer_expression(container, {},
                     transform_candidates(make_boundary_values("=", item), [](const VariableValue& value) {
                       return make_singleton(VariableValue::array({value}));
                     }));
  }

  void infer_call(const Expression& expression, const VariablePath& member_path, const CandidateValues& targets) {
    const std::string& name = expression.name;
    const std::vector<Expression>& operands = expression.operands;
    const auto is_one_of = [&](std::initializer_list<std::string_view> names) {
      return std::ranges::contains(names, name);
    };
    for (const Expression& operand : std::span(operands).subspan(std::min<std::size_t>(operands.size(), 2)))
      infer_expression(operand, {}, {});
    if (targets.get_all_values().empty() || operands.empty()) {
      for (const Expression& operand : std::span(operands).first(std::min<std::size_t>(operands.size(), 2)))
        infer_expression(operand, {}, {});
      return;
    }
    if (member_path.size() == 1 && is_one_of({"date", "date and time", "duration", "+", "-"})) {
      infer_call(expression, {}, transform_candidates(targets, [&](const VariableValue& value) {
                   return make_time_with_component(member_path[0], value);
                 }));
      return;
    }
    if (is_one_of({"=", "!=", "<", "<=", ">", ">="})) {
      infer_comparison(expression, targets);
      return;
    }
    if (is_one_of({"+", "-", "*", "/", "%"})) {
      infer_arithmetic(expression, targets);
      return;
    }
    if (is_one_of({"in", "list contains", "contains", "holds", "starts with", "ends with", "matches"})) {
      infer_containment(expression);
      return;
    }
    if (name == "and") {
      infer_midpoint(operands[0], operands[1]);
      infer_midpoint(operands[1], operands[0]);
    }
    const CandidateValues operand_targets =
        member_path.empty() && is_one_of({"and", "or", "not", "truth"})
            ? CandidateValues{{targets.get_all_values().front() == true, targets.get_all_values().front() != true}}
            : targets;
    if (operands.size() > 1)
      infer_expression(
          operands[1], {},
          is_one_of({"and", "or", "max", "min", "concatenate", "union"}) ? operand_targets : CandidateValues());
    infer_expression(operands[0], member_path, infer_first_operand(name, operand_targets));
  }

  static CandidateValues infer_first_operand(const std::string& name, const CandidateValues& targets) {
    const auto is_one_of = [&](std::initializer_list<std::string_view> names) {
      return std::ranges::contains(names, name);
    };
    if (name == "is defined") return {make_singleton(nullptr), make_singleton("value")};
    if (name == "empty") return {make_singleton(nullptr), make_singleton("value")};
    if (name == "is blank") return {{"", "value"}};
    if (name == "is empty") return {{VariableValue::array(), VariableValue::array({"item"})}};
    if (is_one_of({"odd", "even"})) return {{1, 2}};
    return transform_candidates(targets, [&](const VariableValue& value) -> ValueList {
      if (name == "not") return make_singleton(value != true);
      if (is_one_of({"date", "date and time"}) && is_valid_length(value))
        return make_singleton(format_timestamp(clock_start_ms + (value.get<int>() * day_ms), name == "date"));
      if (name == "date" && parse_temporal_text(value) != value)
        return make_singleton(normalize_value(apply_function(name, make_singleton(parse_temporal_text(value)), false)));
      if (name == "duration" && is_valid_length(value)) return make_time_with_component("days", value);
      if (is_one_of({"count", "size"}))
        return is_valid_length(value) ? make_singleton(ValueList(value.get<std::size_t>(), "item")) : ValueList();
      if (name == "string length")
        return is_valid_length(value) ? make_singleton(std::string(value.get<std::size_t>(), 'a')) : ValueList();
      if (is_one_of({"sum", "mean", "any", "all", "string join"})) return make_singleton(VariableValue::array({value}));
      return make_singleton(name == "number" ? apply_function("string", make_singleton(value), false) : value);
    });
  }

  InputDomains& domains_;
};

}  // namespace

void infer_input_domains(const Expression& expression, const VariablePath& member_path, const CandidateValues& targets,
                         InputDomains& domains) {
  InputInference(domains).infer_expression(expression, member_path, targets);
}

}  // namespace cordon::bpmn
