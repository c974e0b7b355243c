
#include "bpmn/diagram/camunda_extensions.hpp"

#include "support/text.hpp"

namespace cordon::bpmn {
namespace {

using WorkKind = Element::WorkKind;

ParsedExpression parse_attribute_expression(XmlNode node, const char* name) {
  return parse_expression(find_attribute(node, name).value(), ExpressionLanguage::Text);
}

/// Parses an attribute in which Camunda 7 accepts either a variable's name or an expression.
ParsedExpression parse_variable_or_expression(const std::string& text) {
  if (text.empty() || text.contains('{')) return parse_expression(text, ExpressionLanguage::Text);
  return {text, {Expression::Kind::Name, text}};
}

void add_mapping(std::vector<VariableMapping>& mappings, VariablePath target, ParsedExpression source) {
  if (!target.empty()) mappings.push_back({std::move(target), std::move(source)});
}

/// Reads a task's assignment, schedule, example data and connector results.
void read_camunda_8_properties(XmlNode extensions, Element& element) {
  for (const char* tag : {"assignmentDefinition", "taskSchedule", "priorityDefinition", "taskDefinition"}) {
    for (const pugi::xml_attribute xml_attribute : find_child(extensions, tag).attributes())
      element.properties[xml_attribute.name()] = parse_expression(xml_attribute.value(), ExpressionLanguage::Text);
  }
  for (const XmlNode property : find_child(extensions, "properties").children()) {
    if (find_attribute(property, "name").value() == std::string_view("camundaModeler:exampleOutputJson"))
      element.properties["example"].text = find_attribute(property, "value").value();
  }
  for (const XmlNode header : find_child(extensions, "taskHeaders").children()) {
    const std::string_view key = find_attribute(header, "key").value();
    const Expression value =
        key.starts_with("result") ? parse_attribute_expression(header, "value").tree : Expression();
    if (key == "resultVariable" && value.value.is_string()) element.connector_results.push_back(value.value);
    if (key == "resultExpression" && value.is(Expression::Kind::Context))
      element.connector_results.append_range(value.value.get<std::vector<std::string>>());
  }
}

void read_camunda_8_extensions(XmlNode node, Element& element) {
  const XmlNode extensions = find_child(node, "extensionElements");
  for (const XmlNode mapping : find_child(extensions, "ioMapping").children()) {
    const bool is_input = get_tag(mapping) == "input";
    add_mapping(is_input ? element.inputs : element.outputs,
                split_string(find_attribute(mapping, "target").value(), "."),
                parse_attribute_expression(mapping, "source"));
  }
  const auto read_work_definition = [&](WorkKind work_kind, const char* tag, const char* subject) {
    const XmlNode found = find_child(extensions, tag);
    if (!found) return;
    element.work_kind = work_kind;
    element.subject = parse_attribute_expression(found, subject);
    element.result_variable = find_attribute(found, "resultVariable").value();
  };
  if (element.trigger == Element::Trigger::None || element.trigger == Element::Trigger::Message) {
    if (!element.is(Element::Type::Catch) && !element.is(Element::Type::Start) && !element.is(Element::Type::Boundary))
      read_work_definition(element.work_kind == WorkKind::User ? WorkKind::User : WorkKind::Job, "taskDefinition",
                           "type");
  }
  read_work_definition(WorkKind::Script, "script", "expression");
  read_work_definition(WorkKind::Decision, "calledDecision", "decisionId");
  read_work_definition(WorkKind::Call, "calledElement", "processId");
  if (const XmlNode called_element = find_child(extensions, "calledElement")) {
    element.propagates_all_inputs = find_attribute(called_element, "propagateAllParentVariables").as_bool(true);
    element.propagates_all_outputs =
        find_attribute(called_element, "propagateAllChildVariables").as_bool(true) && element.outputs.empty();
  }
  if (const XmlNode loop =
          find_child(find_child(find_child(node, "multiInstanceLoopCharacteristics"), "extensionElements"),
                     "loopCharacteristics")) {
    element.multi_instance->input_collection = parse_attribute_expression(loop, "inputCollection");
    element.multi_instance->input_element = find_attribute(loop, "inputElement").value();
    element.multi_instance->output_collection = find_attribute(loop, "outputCollection").value();
    element.multi_instance->output_element = parse_attribute_expression(loop, "outputElement");
  }
  if (const XmlNode ad_hoc = find_child(extensions, "adHoc"))
    element.key = parse_attribute_expression(ad_hoc, "activeElementsCollection");
  element.is_native_task = !find_child(extensions, "userTask").empty();
  read_camunda_8_properties(extensions, element);
  if (!element.is_camunda_8) return;
  for (const char* tag : {"executionListeners", "taskListeners"}) {
    for (const XmlNode listener : find_child(extensions, tag).children())
      element.listener_job_types.emplace_back(find_attribute(listener, "type").value());
  }
}

/// Parses an input or output parameter, which holds text, an expression, a list, a map or a script.
ParsedExpression parse_parameter(XmlNode node, int depth = 0) {
  constexpr int max_parameter_depth = 16;
  const XmlNode child = node.find_child([](XmlNode candidate) { return candidate.type() == pugi::node_element; });
  if (!child) return parse_expression(get_node_text(node), ExpressionLanguage::Text);
  if (get_tag(child) == "script" || depth == max_parameter_depth)
    return parse_expression("a script", ExpressionLanguage::Other);
  const bool is_map = get_tag(child) == "map";
  ParsedExpression result{std::string(get_tag(child)), {is_map ? Expression::Kind::Context : Expression::Kind::List}};
  for (const XmlNode item : child.children()) {
    result.tree.operands.push_back(parse_parameter(item, depth + 1).tree);
    if (is_map) result.tree.value.push_back(find_attribute(item, "key").value());
  }
  return result;
}

void read_camunda_7_call(XmlNode node, XmlNode extensions, Element& element) {
  element.subject = parse_attribute_expression(node, "calledElement");
  element.propagates_all_inputs = false;
  element.propagates_all_outputs = false;
  for (const XmlNode mapping_node : extensions.children()) {
    const bool is_input = get_tag(mapping_node) == "in";
    if (!is_input && get_tag(mapping_node) != "out") continue;
    (is_input ? element.propagates_all_inputs : element.propagates_all_outputs) |=
        !find_attribute(mapping_node, "variables").empty();
    add_mapping(is_input ? element.inputs : element.outputs,
                split_string(find_attribute(mapping_node, "target").value(), ""),
                find_attribute(mapping_node, "source")
                    ? parse_variable_or_expression(find_attribute(mapping_node, "source").value())
                    : parse_attribute_expression(mapping_node, "sourceExpression"));
  }
}

void read_camunda_7_extensions(XmlNode node, Element& element) {
  const XmlNode extensions = find_child(node, "extensionElements");
  for (const XmlNode parameter : find_child(extensions, "inputOutput").children()) {
    const bool is_input = get_tag(parameter) == "inputParameter";
    // The tester replaces a job's code, including the scripts that compute its results.
    if (!is_input && element.has_job() && find_child(parameter, "script")) continue;
    add_mapping(is_input ? element.inputs : element.outputs,
                split_string(find_attribute(parameter, "name").value(), ""), parse_parameter(parameter));
  }
  if (element.work_kind == WorkKind::Call && !find_child(extensions, "calledElement"))
    read_camunda_7_call(node, extensions, element);
  if (const XmlNode loop = find_child(node, "multiInstanceLoopCharacteristics"); find_attribute(loop, "collection")) {
    element.multi_instance->input_collection = parse_variable_or_expression(find_attribute(loop, "collection").value());
    element.multi_instance->input_element = find_attribute(loop, "elementVariable").value();
  }
  if (element.is_camunda_8) return;
  const XmlNode message = find_child(node, "messageEventDefinition");
  for (const char* attribute_name : {"topic", "class", "expression", "delegateExpression"}) {
    if (find_attribute(message, attribute_name) && (element.is(Element::Type::Throw) || element.is(Element::Type::End)))
      element.work_kind = WorkKind::Job;
  }
  if (element.work_kind == WorkKind::Job)
    element.subject = parse_attribute_expression(message.empty() ? node : message, "topic");
  const std::string format = to_lowercase(find_attribute(node, "scriptFormat").value());
  if (find_attribute(node, "decisionRef") || ((format == "feel" || format == "juel") && find_child(node, "script"))) {
    element.work_kind = format.empty() ? WorkKind::Decision : WorkKind::Script;
    element.subject = format.empty()
                          ? parse_attribute_expression(node, "decisionRef")
                          : parse_expression(get_node_text(find_child(node, "script")), ExpressionLanguage::Feel);
    element.result_variable = find_attribute(node, "resultVariable").value();
  }
  for (const char* name : {"assignee", "candidateGroups", "priority", "dueDate", "followUpDate"}) {
    if (find_attribute(node, name)) element.properties[name] = parse_attribute_expression(node, name);
  }
}

}  // namespace

void read_camunda_extensions(XmlNode node, Element& element) {
  read_camunda_8_extensions(node, element);
  read_camunda_7_extensions(node, element);
}

}  // namespace cordon::bpmn
