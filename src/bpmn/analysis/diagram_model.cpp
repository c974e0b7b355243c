#include "bpmn/analysis/diagram_model.hpp"

#include <fmt/format.h>

#include "support/text.hpp"
#include "value/packing.hpp"
#include "value/types.hpp"

namespace cordon::bpmn {
namespace {

using TypeKind = Type::Kind;

constexpr Type integer_type{.kind = TypeKind::Integer, .name = "long", .size = sizeof(std::int64_t), .is_signed = true};
constexpr Type double_type{.kind = TypeKind::Real, .name = "double", .size = sizeof(double)};
/// Lists, objects and columns of mixed types are passed as JSON text. The type is recognised by its address.
constexpr Type json_type = string_type;

std::string to_identifier(std::string text) {
  std::ranges::replace_if(text, [](unsigned char c) { return std::isalnum(c) == 0; }, '_');
  return std::isdigit(static_cast<unsigned char>(text.front())) != 0 ? '_' + text : text;
}

const Type* get_value_type(const VariableValue& value) {
  if (value.is_number_integer()) return &integer_type;
  if (value.is_number()) return &double_type;
  if (value.is_boolean()) return &boolean_type;
  return value.is_string() ? &string_type : &json_type;
}

/// Returns the name of the rule for `input_action`, which may not be unique.
std::string make_action_name(const InputAction& input_action) {
  const Element& element = *input_action.element;
  std::string element_name = to_identifier(element.id);
  if (input_action.kind == InputAction::Kind::ThrowError) {
    const std::string event_name = to_identifier(input_action.catch_event->id);
    return input_action.catch_event->source == &element ? event_name : element_name + "_throws_" + event_name;
  }
  if (input_action.kind == InputAction::Kind::TriggerEvent && element.trigger == Element::Trigger::None)
    return "start_" + element_name;
  return element_name;
}

Value to_model_value(const VariableValue& data, const Type& type) {
  if (&type == &json_type)
    return Value::make_string(swap_quotes(data.dump(-1, ' ', false, VariableValue::error_handler_t::replace)));
  if (data.is_null()) return Value::make_null();
  if (data.is_string()) return Value::make_string(data);
  if (data.is_boolean()) return Value::make_bool(data);
  return data.is_number_integer() ? Value::make_integer(data.get<std::int64_t>())
                                  : Value::make_real(data.get<double>());
}

VariableValue to_variable_value(const Value& value, const Type& type) {
  if (&type == &json_type) {
    const VariableValue parsed = VariableValue::parse(swap_quotes(value.text), nullptr, false);
    return parsed.is_discarded() ? VariableValue(value.text) : parsed;
  }
  switch (value.kind) {
    case Value::Kind::String: return value.text;
    case Value::Kind::Bool: return value.number != 0;
    case Value::Kind::Int: return static_cast<std::int64_t>(value.number);
    case Value::Kind::Real: return normalize_value(static_cast<double>(value.real));
    default: return {};
  }
}

void warn_about_limitations(const Diagram& diagram, const std::vector<InputAction>& actions, Warnings& warnings) {
  for (const Element& element : diagram.elements) {
    for (const ParsedExpression* expression : collect_expressions(element)) {
      if (expression->tree.is(Expression::Kind::Unsupported) && expression != &element.condition &&
          expression != &element.key)
        warnings.add(element.span, fmt::format("the value of '{}' at {} is unknown to Cordon, since {}",
                                               truncate_text(escape_unprintable(expression->text), 80),
                                               element.get_title(), expression->tree.name));
    }
    if (!element.listener_job_types.empty())
      warnings.add(element.span,
                   fmt::format("Cordon does not run the listeners of {}, and goes on as if they changed nothing",
                               element.get_title()));
  }
  for (const InputAction& input_action : actions) {
    if (!input_action.input_rows.is_exhaustive)
      warnings.add(input_action.element->span,
                   fmt::format("{} gives so many variables that only {} of their combinations are tried",
                               input_action.element->get_title(), input_action.input_rows.rows.size()));
  }
}

}  // namespace

DiagramModel::DiagramModel(const fs::path& file, Warnings& warnings)
    : diagram(file, warnings),
      dataflow_facts(analyze_dataflow(diagram)),
      input_actions(collect_input_actions(diagram, dataflow_facts)),
      state_type_(diagram) {
  if (!std::ranges::contains(input_actions, InputAction::Kind::Start, &InputAction::kind))
    throw Error(diagram.processes.front()->span,
                fmt::format("the process {} has no start event", diagram.processes.front()->get_title()), "add one");
  warn_about_limitations(diagram, input_actions, warnings);
  find_non_interrupting_branches();
  find_acyclic_merges();
  for (const InputAction& input_action : input_actions) add_rule(input_action);
  description_ = {
      .name = name,
      .state_type = state_type_.get_type(),
      .rules = rules_,
      .properties = {},
      .bound_hint =
          "a loop may keep changing a variable that a condition reads, or many branches may run side by side"};
}

void DiagramModel::find_non_interrupting_branches() {
  const auto is_non_interrupting = [](const Element& element) {
    return !element.is_interrupting && (element.is(Element::Type::Boundary) || element.is(Element::Type::Start));
  };
  is_non_interrupting_branch = compute_reachable_elements(diagram, diagram.processes, is_non_interrupting);
  is_non_interrupting_branch.flip();
  for (const Element& event : diagram.elements) {
    if (!is_non_interrupting(event)) continue;
    std::vector<bool>& branch = non_interrupting_branches[event.index] = compute_reachable_elements(
        diagram, {&event}, [&](const Element& candidate) { return !is_non_interrupting_branch[candidate.index]; });
    branch[event.index] = false;
  }
}

void DiagramModel::find_acyclic_merges() {
  is_acyclic_merge.resize(diagram.elements.size());
  for (const Element& merge : diagram.elements) {
    if (!merge.is_merge() || is_non_interrupting_branch[merge.index]) continue;
    std::set<const Element*> predecessors;
    for (Elements worklist = merge.incoming; !worklist.empty();) {
      const Element* const element = worklist.back();
      worklist.pop_back();
      if (element == nullptr || !predecessors.insert(element).second) continue;
      worklist.append_range(element->incoming);
      worklist.push_back(element->source);
      if (element->trigger != Element::Trigger::Link) continue;
      for (const Element* sibling : merge.scope->children) {
        if (sibling->target == element) worklist.push_back(sibling);
      }
    }
    is_acyclic_merge[merge.index] = !predecessors.contains(&merge) && !merge.scope->is(Element::Type::AdHoc);
    for (const Element* element : predecessors)
      dataflow_facts[element->index].live_variables.insert(get_merge_marker(merge));
  }
}

const Type* DiagramModel::infer_column_type(const InputRows& input_rows, std::size_t column) {
  std::set<const Type*> types;
  bool has_null = false;
  for (const VariableValue::array_t& row : input_rows.rows) {
    const VariableValue& value = row[column];
    has_null = has_null || value.is_null();
    if (!value.is_null()) types.insert(get_value_type(value));
  }
  if (types.contains(&double_type)) types.erase(&integer_type);
  if (types.size() != 1 || types.contains(&json_type)) return &json_type;
  if (!has_null) return *types.begin();
  return &types_.emplace_back(TypeKind::Optional, "std::optional", 0, false, false,
                              members_.emplace_back(1, Member{"", *types.begin()}));
}

void DiagramModel::add_rule(const InputAction& input_action) {
  std::string action_name = make_action_name(input_action);
  while (action_name == name || !rule_indexes_by_action_.try_emplace(action_name, rules_.size()).second)
    action_name += '_';

  std::vector<ModelDescription::Parameter>& parameters = parameters_.emplace_back();
  std::vector<Member>& tuple_members = members_.emplace_back();
  std::vector<std::string> names;
  for (const VariablePath& path : input_action.input_rows.columns) {
    tuple_members.push_back(
        {"", parameters.emplace_back(infer_column_type(input_action.input_rows, names.size())).type});
    std::string parameter = to_identifier(join_strings(path, "_") + (path.front().empty() ? "_" : ""));
    while (parameter == "this" || std::ranges::contains(names, parameter)) parameter += '_';
    names.push_back(std::move(parameter));
  }
  ModelDescription::Rule& rule = rules_.emplace_back(
      texts_.emplace_back(fmt::format("{}({})", action_name, join_strings(names))).c_str(), parameters);
  rule.has_fixed_domains = true;
  std::string& packed = packed_rows.emplace_back();
  if (tuple_members.empty()) return;
  const Type* const row_type =
      tuple_members.size() == 1 ? tuple_members[0].type
                                : &types_.emplace_back(TypeKind::Tuple, "std::tuple", 0, false, false, tuple_members);
  rule.domains = {&domains_.emplace_back(nullptr, row_type), 1};
  pack_count(input_action.input_rows.rows.size(), packed);
  for (const VariableValue::array_t& row : input_action.input_rows.rows) {
    for (std::size_t i = 0; i < row.size(); ++i)
      pack_value(*convert_value(to_model_value(row[i], *tuple_members[i].type), *tuple_members[i].type),
                 *tuple_members[i].type, packed);
  }
}

const InputAction* DiagramModel::find_input_action(const Label& label) const {
  const auto found = rule_indexes_by_action_.find(label.action->name);
  return found == rule_indexes_by_action_.end() || label.fired_models == 0 ? nullptr : &input_actions[found->second];
}

VariableValue DiagramModel::to_variables(const InputAction& input_action, const Row& inputs) const {
  VariableValue::array_t row;
  for (const ModelDescription::Parameter& parameter : rules_[&input_action - input_actions.data()].parameters)
    row.push_back(to_variable_value(inputs[row.size()], *parameter.type));
  return input_action.input_rows.to_variables(row);
}

std::string DiagramModel::describe_label(const Label& label) const {
  const InputAction* const input_action = find_input_action(label);
  return input_action == nullptr ? label.format_step()
                                 : input_action->describe(to_variables(*input_action, label.slots));
}

}  // namespace cordon::bpmn
