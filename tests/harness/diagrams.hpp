#pragma once

// These functions build the XML of small diagrams.

#include <sstream>

#include "harness/harness.hpp"

namespace harness {

inline std::string make_element(const std::string& tag, const std::string& id, const std::string& content = {},
                                const std::string& attributes = {}) {
  return "<" + tag + " id='" + id + "' " + attributes + ">" + content + "</" + tag + ">";
}

inline std::string make_extension_elements(const std::string& extensions) {
  return "<extensionElements>" + extensions + "</extensionElements>";
}

inline std::string make_service_task(const std::string& id, const std::string& extensions = {},
                                     const std::string& extra_content = {}) {
  return make_element(
      "serviceTask", id,
      make_extension_elements("<z:taskDefinition type='" + id + "-job'/>" + extensions) + extra_content);
}

inline std::string make_boundary_event(const std::string& id, const std::string& attached_to,
                                       const std::string& definition, bool is_interrupting = true) {
  return make_element("boundaryEvent", id, definition,
                      "attachedToRef='" + attached_to + (is_interrupting ? "'" : "' cancelActivity='false'"));
}

inline std::string make_timer_definition(const std::string& time) {
  return "<timerEventDefinition>" + make_element(time[0] == 'R' ? "timeCycle" : "timeDuration", "", time) +
         "</timerEventDefinition>";
}

/// Returns `nodes` and the sequence flows that `lines` describe. In a line such as "a b c" or "g x: = n > 1", each id
/// flows to the next, and a condition belongs to the last flow. Flows get ids such as "a-b". A node is added for each
/// undefined id that starts with "start", "end", "job", "xor", "and" or "or".
inline std::string make_flows(const std::string& lines, std::string nodes = {}) {
  const std::map<std::string, std::string> tags{{"start", "startEvent"},     {"end", "endEvent"},
                                                {"xor", "exclusiveGateway"}, {"and", "parallelGateway"},
                                                {"or", "inclusiveGateway"},  {"job", ""}};
  std::string sequence_flows;
  std::istringstream in(lines);
  for (std::string line; std::getline(in, line, '\n');) {
    std::istringstream chain(line.substr(0, line.find(':')));
    const Arguments ids(std::istream_iterator<std::string>(chain), {});
    for (std::size_t i = 0; i < ids.size(); ++i) {
      for (const auto& [prefix, tag] : tags) {
        if (ids[i].starts_with(prefix) && !nodes.contains("id='" + ids[i] + "'"))
          nodes += tag.empty() ? make_service_task(ids[i]) : make_element(tag, ids[i]);
      }
      const bool has_condition = i + 1 == ids.size() && line.contains(':');
      const std::string condition = has_condition ? "<conditionExpression><![CDATA[" + line.substr(line.find(':') + 1) +
                                                        "]]></conditionExpression>"
                                                  : "";
      if (i > 0)
        sequence_flows += make_element("sequenceFlow", ids[i - 1] + '-' + ids[i], condition,
                                       "sourceRef='" + ids[i - 1] + "' targetRef='" + ids[i] + "'");
    }
  }
  return nodes + sequence_flows;
}

/// Returns a file with the process "p", the messages "m" (correlated by `key`) and "go", the signal "s", the error "E"
/// and the escalation "U".
inline std::string make_diagram(const std::string& content, const std::string& extra_content = {},
                                bool is_camunda_8 = true) {
  return std::string(
             "<definitions xmlns='http://www.omg.org/spec/BPMN/20100524/MODEL' "
             "xmlns:c='http://camunda.org/schema/1.0/bpmn'") +
         (is_camunda_8 ? " xmlns:z='http://camunda.org/schema/zeebe/1.0'>" : " xmlns:z='other'>") +
         make_element("process", "p", content) + extra_content +
         make_element("message", "m", make_extension_elements("<z:subscription correlationKey='= key'/>"), "name='m'") +
         make_element("message", "go", "", "name='go'") + make_element("signal", "s", "", "name='s'") +
         make_element("error", "E", "", "errorCode='E'") + make_element("escalation", "U", "", "escalationCode='U'") +
         "</definitions>";
}

inline const std::string message_definition = "<messageEventDefinition messageRef='m'/>";
inline const std::string error_definition = "<errorEventDefinition errorRef='E'/>";
inline const std::string escalation_definition = "<escalationEventDefinition escalationRef='U'/>";
inline const std::string signal_definition = "<signalEventDefinition signalRef='s'/>";

}  // namespace harness
