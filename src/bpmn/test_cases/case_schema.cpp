#include "bpmn/test_cases/case_schema.hpp"

#include <fmt/format.h>

#include "support/error.hpp"
#include "support/text.hpp"

namespace cordon::bpmn {
namespace {

// A schema is the name of another schema or of a JSON type, alternatives separated by "|", an array of one schema, or
// an object. In an object, "!" marks a required member, "*" matches any name, and "?" requires at least one member.
const Json case_schemas = parse_json(R"({
  "process": {"processDefinitionId!": "string"},
  "element": {"?": "", "elementId": "string", "elementName": "string"},
  "job": {"?": "", "jobType": "string", "elementId": "string", "processDefinitionId": "string"},
  "task": {"?": "", "elementId": "string", "taskName": "string", "processDefinitionId": "string"},
  "case": {"name!": "string", "description": "string", "instructions!": ["object"], "*": "any",
           "x-penstock": {"*": "any", "behaviours": {"*": {"then": "complete|error|fire|hold", "fail": "count",
                                                           "variables": "object", "errorCode": "string"}}}},
  "CREATE_PROCESS_INSTANCE": {"processDefinitionSelector!": "process", "variables": "object",
      "startInstructions": [{"elementId!": "string"}],
      "runtimeInstructions": [{"type!": "TERMINATE_PROCESS_INSTANCE|", "afterElementId!": "string"}]},
  "COMPLETE_JOB": {"jobSelector!": "job", "variables": "object", "useExampleData": "boolean"},
  "THROW_BPMN_ERROR_FROM_JOB": {"jobSelector!": "job", "errorCode!": "string", "errorMessage": "string", "variables": "object"},
  "COMPLETE_USER_TASK": {"userTaskSelector!": "task", "variables": "object", "useExampleData": "boolean"},
  "MOCK_JOB_WORKER_COMPLETE_JOB": {"jobType!": "string", "variables": "object", "useExampleData": "boolean"},
  "MOCK_JOB_WORKER_THROW_BPMN_ERROR": {"jobType!": "string", "errorCode!": "string", "errorMessage": "string", "variables": "object"},
  "MOCK_CHILD_PROCESS": {"processDefinitionId!": "string", "versionTag": "string", "variables": "object"},
  "MOCK_DMN_DECISION": {"decisionDefinitionId!": "string", "variables": "object", "decisionOutput": "any"},
  "PUBLISH_MESSAGE": {"name!": "string", "correlationKey": "string", "variables": "object", "timeToLive": "count", "messageId": "string"},
  "CORRELATE_MESSAGE": {"name!": "string", "correlationKey": "string", "variables": "object"},
  "BROADCAST_SIGNAL": {"signalName!": "string", "variables": "object"},
  "INCREASE_TIME": {"duration!": "string"},
  "UPDATE_VARIABLES": {"processInstanceSelector!": "process", "variables!": "object", "elementSelector": "element", "createLocalVariables": "boolean"},
  "ASSERT_PROCESS_INSTANCE": {"processInstanceSelector!": "process", "state": "IS_ACTIVE|IS_COMPLETED|IS_CREATED|IS_TERMINATED", "hasActiveIncidents": "boolean"},
  "ASSERT_ELEMENT_INSTANCE": {"processInstanceSelector!": "process", "elementSelector!": "element",
      "state!": "IS_ACTIVE|IS_COMPLETED|IS_TERMINATED", "amount": "positive count"},
  "ASSERT_ELEMENT_INSTANCES": {"processInstanceSelector!": "process", "elementSelectors!": ["element"],
      "state!": "IS_ACTIVE|IS_COMPLETED|IS_TERMINATED|IS_NOT_ACTIVE|IS_NOT_ACTIVATED|IS_ACTIVE_EXACTLY|IS_COMPLETED_IN_ORDER"},
  "ASSERT_VARIABLES": {"processInstanceSelector!": "process", "elementSelector": "element", "variableNames": ["string"], "variables": "object"},
  "ASSERT_USER_TASK": {"userTaskSelector!": "task", "state": "IS_CREATED|IS_COMPLETED|IS_CANCELED|IS_FAILED", "assignee": "string",
      "candidateGroups": ["string"], "priority": "count", "elementId": "string", "name": "string", "dueDate": "string", "followUpDate": "string"}
})",
                                     "the schemas of test cases");

using SchemaErrors = std::vector<std::string>;

void validate_json(const Json& value, const Json& schema, const std::string& location, SchemaErrors& errors);

void validate_members(const Json& value, const Json& schema, const std::string& location, SchemaErrors& errors) {
  std::vector<std::string> names;
  for (const auto& [key, member] : schema.items()) {
    if (key == "?" || key == "*") continue;
    const std::string& name = names.emplace_back(key.substr(0, key.find('!')));
    if (value.contains(name)) validate_json(value[name], member, fmt::format("'{}' of {}", name, location), errors);
    if (!value.contains(name) && name != key) errors.push_back(fmt::format("{} lacks '{}'", location, name));
  }
  if (schema.contains("?") && value.empty())
    errors.push_back(fmt::format("{} lacks one of {}", location, join_strings(names)));
  for (const auto& [key, member] : value.items()) {
    if (std::ranges::contains(names, key)) continue;
    const std::string printable_key = truncate_text(escape_unprintable(key), 60);
    if (schema.contains("*")) {
      validate_json(member, schema["*"], fmt::format("'{}' of {}", printable_key, location), errors);
    } else {
      errors.push_back(fmt::format("{} may not have '{}' ({})", location, printable_key,
                                   suggest_name(key, names, "it takes " + join_strings(names))));
    }
  }
}

void validate_json(const Json& value, const Json& schema, const std::string& location, SchemaErrors& errors) {
  const std::string name = schema.is_string() ? schema.get<std::string>() : schema.type_name();
  if (case_schemas.contains(name)) {
    validate_json(value, case_schemas[name], location, errors);
    return;
  }
  const std::vector<std::string> alternatives = split_string(name, "|");
  const bool is_choice = name.contains('|');
  const bool is_valid =
      name == "any" || name == value.type_name() ||
      (name.ends_with("count") && value.is_number_integer() && value >= (name == "count" ? 0 : 1)) ||
      (is_choice && value.is_string() && std::ranges::contains(alternatives, value.get<std::string>()));
  if (!is_valid) {
    errors.push_back(fmt::format(
        "{} must be {}, and is {}", location,
        is_choice ? "one of " + join_strings(alternatives) : (name[0] == 'o' || name[0] == 'a' ? "an " : "a ") + name,
        truncate_text(escape_unprintable(serialize_json(value)), 60)));
    return;
  }
  if (schema.is_object()) validate_members(value, schema, location, errors);
  for (std::size_t i = 0; schema.is_array() && i < value.size(); ++i)
    validate_json(value[i], schema[0], fmt::format("item {} in {}", i + 1, location), errors);
}

}  // namespace

std::vector<std::string> validate_test_case(const Json& test_case) {
  SchemaErrors errors;
  validate_json(test_case, "case", "the case", errors);
  if (!test_case.contains("instructions") || !test_case["instructions"].is_array()) return errors;
  std::vector<std::string> types;
  for (const auto& [type, schema] : case_schemas.items()) {
    if (type != to_lowercase(type)) types.push_back(type);
  }
  std::size_t instruction_number = 0;
  for (Json instruction : test_case["instructions"]) {
    const std::string location = fmt::format("instruction {}", ++instruction_number);
    if (!instruction.is_object()) continue;
    const std::string type = instruction["type"].is_string() ? instruction["type"].get<std::string>() : "";
    instruction.erase("type");
    if (std::ranges::contains(types, type)) {
      validate_json(instruction, type, fmt::format("{} ({})", location, type), errors);
    } else {
      errors.push_back(type.empty() ? location + " lacks 'type'"
                                    : fmt::format("{} is {}, which Cordon does not run", location,
                                                  truncate_text(escape_unprintable(type), 60)));
    }
  }
  return errors;
}

}  // namespace cordon::bpmn
