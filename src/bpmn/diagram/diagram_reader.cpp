// This file reads the standard BPMN 2.0 content of a process.

#include "bpmn/diagram/diagram_reader.hpp"

#include <fmt/format.h>

#include "bpmn/diagram/camunda_extensions.hpp"
#include "support/text.hpp"

namespace cordon::bpmn {
namespace {

using ElementType = Element::Type;
using WorkKind = Element::WorkKind;
using Trigger = Element::Trigger;

constexpr int max_subprocess_depth = 32;
constexpr std::size_t max_diagram_elements = 10'000;

const std::map<std::string_view, std::pair<ElementType, WorkKind>> element_kinds_by_tag{
    {"process", {ElementType::Process, {}}},
    {"subProcess", {ElementType::SubProcess, {}}},
    {"transaction", {ElementType::SubProcess, {}}},
    {"adHocSubProcess", {ElementType::AdHoc, {}}},
    {"task", {ElementType::Task, {}}},
    {"manualTask", {ElementType::Task, {}}},
    {"serviceTask", {ElementType::Task, WorkKind::Job}},
    {"sendTask", {ElementType::Task, WorkKind::Job}},
    {"scriptTask", {ElementType::Task, WorkKind::Job}},
    {"businessRuleTask", {ElementType::Task, WorkKind::Job}},
    {"userTask", {ElementType::Task, WorkKind::User}},
    {"callActivity", {ElementType::Task, WorkKind::Call}},
    {"receiveTask", {ElementType::Catch, {}}},
    {"startEvent", {ElementType::Start, {}}},
    {"boundaryEvent", {ElementType::Boundary, {}}},
    {"intermediateCatchEvent", {ElementType::Catch, {}}},
    {"intermediateThrowEvent", {ElementType::Throw, {}}},
    {"endEvent", {ElementType::End, {}}},
    {"exclusiveGateway", {ElementType::Exclusive, {}}},
    {"inclusiveGateway", {ElementType::Inclusive, {}}},
    {"parallelGateway", {ElementType::Parallel, {}}},
    {"eventBasedGateway", {ElementType::EventGateway, {}}},
    {"sequenceFlow", {ElementType::Flow, {}}}};
const std::set<std::string_view> unsupported_tags{"complexGateway",   "choreographyTask",   "subChoreography",
                                                  "callChoreography", "implicitThrowEvent", "event"};
const std::map<std::string_view, Trigger> triggers_by_tag{
    {"messageEventDefinition", Trigger::Message},    {"signalEventDefinition", Trigger::Signal},
    {"timerEventDefinition", Trigger::Timer},        {"conditionalEventDefinition", Trigger::Condition},
    {"errorEventDefinition", Trigger::Error},        {"escalationEventDefinition", Trigger::Escalation},
    {"linkEventDefinition", Trigger::Link},          {"compensateEventDefinition", Trigger::Compensation},
    {"terminateEventDefinition", Trigger::Terminate}};

std::vector<XmlNode> select_process_nodes(XmlNode root) {
  std::vector<XmlNode> process_nodes = find_children(root, "process");
  const auto is_executable = [](XmlNode process) { return find_attribute(process, "isExecutable").as_bool(); };
  if (std::ranges::any_of(process_nodes, is_executable)) std::erase_if(process_nodes, std::not_fn(is_executable));
  return process_nodes;
}

/// Reads one file in stages: it creates all elements, reads their attributes, resolves their references, and validates.
class DiagramReader {
 public:
  DiagramReader(const fs::path& file, Diagram& diagram)
      : diagram_(diagram),
        source_(diagram.sources.emplace_back()),
        document_(read_xml(file, source_)),
        root_(document_.document_element()) {
    for (const XmlNode node : root_.children()) root_definitions_.try_emplace(find_attribute(node, "id").value(), node);
    const auto is_zeebe_namespace = [](pugi::xml_attribute candidate) {
      return std::string_view(candidate.value()).starts_with("http://camunda.org/schema/zeebe/");
    };
    is_camunda_8_ = !root_.find_attribute(is_zeebe_namespace).empty() &&
                    find_attribute(root_, "executionPlatform").value() != std::string_view("Camunda Platform");
  }

  void read_diagram() {
    const std::size_t first_index = diagram_.elements.size();
    for (const XmlNode process : select_process_nodes(root_)) {
      if (process.find_child([](XmlNode node) { return element_kinds_by_tag.contains(get_tag(node)); }))
        diagram_.processes.push_back(&add_element(process, nullptr, 0));
    }
    if (nodes_.empty())
      throw_error(root_, "the file has no process with anything in it", "give a BPMN 2.0 file that has a <process>");
    const auto run_stage = [&](void (DiagramReader::*stage)(Element&, XmlNode)) {
      for (std::size_t i = 0; i < nodes_.size(); ++i) (this->*stage)(diagram_.elements[first_index + i], nodes_[i]);
    };
    run_stage(&DiagramReader::read_attributes);
    run_stage(&DiagramReader::connect_element);
    run_stage(&DiagramReader::finalize_element);
  }

 private:
  SourceRange get_source_range(XmlNode node) const {
    const auto begin = static_cast<std::uint32_t>(node.offset_debug());
    return source_.text.empty()
               ? SourceRange()
               : SourceRange{&source_, begin, begin + static_cast<std::uint32_t>(std::strlen(node.name()))};
  }

  [[noreturn]] void throw_error(XmlNode node, const std::string& message, const std::string& hint) const {
    throw Error(get_source_range(node), (source_.text.empty() ? source_.name + ": " : "") + message, hint);
  }

  Element& add_element(XmlNode node, Element* scope, int depth) {
    if (depth > max_subprocess_depth)
      throw_error(node, fmt::format("sub-processes nest more than {} deep, which is the limit", max_subprocess_depth),
                  "");
    if (diagram_.elements.size() == max_diagram_elements)
      throw_error(
          node,
          fmt::format("the diagram has more than {} elements and flows, which is the limit", max_diagram_elements), "");
    Element& element = diagram_.elements.emplace_back();
    element.index = static_cast<std::uint32_t>(diagram_.elements.size() - 1);
    element.id = escape_unprintable(find_attribute(node, "id").value());
    element.name = escape_unprintable(join_strings(split_string(find_attribute(node, "name").value(), " \t\r\n"), " "));
    element.tag = get_tag(node);
    element.span = get_source_range(node);
    element.scope = scope;
    element.is_camunda_8 = is_camunda_8_;
    if (element.id.empty()) throw_error(node, fmt::format("this {} has no id", element.tag), "give it one");
    if (!elements_by_id_.try_emplace(element.id, &element).second)
      throw_error(node, fmt::format("two elements have the id '{}'", element.id), "give each its own");
    if (element_kinds_by_tag.contains(element.tag))
      std::tie(element.type, element.work_kind) = element_kinds_by_tag.at(element.tag);
    if (find_attribute(node, "triggeredByEvent").as_bool()) element.type = ElementType::EventSubProcess;
    nodes_.push_back(node);
    for (const XmlNode child : element.is_scope() ? node.children() : XmlNode().children()) {
      const std::string_view tag = get_tag(child);
      if ((element_kinds_by_tag.contains(tag) && tag != "process") || unsupported_tags.contains(tag))
        element.children.push_back(&add_element(child, &element, depth + 1));
      if (tag == "association") associations_.emplace(find_attribute(child, "sourceRef").value(), child);
    }
    return element;
  }

  /// Returns the entry of `targets_by_id` that the attribute `name` refers to, with or without a namespace prefix.
  /// Throws Error if there is none.
  template <class Map>
  Map::mapped_type resolve_reference(const Map& targets_by_id, XmlNode node, const char* name,
                                     const Element& referrer) const {
    const std::string id = find_attribute(node, name).value();
    for (const std::string& key : {id, id.substr(id.find(':') + 1)}) {
      if (!id.empty() && targets_by_id.contains(key)) return targets_by_id.at(key);
    }
    std::vector<std::string> ids;
    ids.reserve(targets_by_id.size());
    for (const auto& entry : targets_by_id) ids.push_back(entry.first);
    throw_error(node,
                id.empty() ? fmt::format("{} has no {}", referrer.id, name)
                           : fmt::format("the {} of {} is '{}', and there is no such element", name, referrer.id,
                                         escape_unprintable(id)),
                suggest_name(id, ids, "connect it again in the modeler"));
  }

  Element& resolve_sibling(XmlNode node, const char* name, const Element& referrer) const {
    Element& found = *resolve_reference(elements_by_id_, node, name, referrer);
    if (found.scope != referrer.scope || found.is(ElementType::Flow) || found.is(ElementType::EventSubProcess))
      throw_error(node,
                  fmt::format("the {} of {} is '{}', which is no node of the same process or sub-process", name,
                              referrer.id, found.id),
                  "connect it again in the modeler");
    return found;
  }

  ParsedExpression read_condition(XmlNode node) const {
    const std::string own_language = to_lowercase(find_attribute(node, "language").value());
    const std::string language =
        own_language.empty() ? to_lowercase(find_attribute(root_, "expressionLanguage").value()) : own_language;

    const bool is_script = !own_language.empty() && !language.contains("feel") && !language.contains("xpath") &&
                           !language.contains("juel");
    if (const pugi::xml_attribute file = find_attribute(node, "resource"))
      return parse_expression(file.value(), ExpressionLanguage::Other);
    if (is_script) return parse_expression(get_node_text(node), ExpressionLanguage::Other);
    return parse_expression(get_node_text(node),
                            language.contains("xpath") ? ExpressionLanguage::XPath : ExpressionLanguage::Feel);
  }

  void read_trigger(Element& element, XmlNode definition) {
    const auto resolve_definition = [&](const char* name) {
      return find_attribute(definition, name).empty() ? XmlNode()
                                                      : resolve_reference(root_definitions_, definition, name, element);
    };
    const auto read_subject = [&](XmlNode node, const char* name) {
      element.subject = parse_expression(find_attribute(node, name).value(), ExpressionLanguage::Text);
    };
    switch (element.trigger) {
      case Trigger::Message: {
        const XmlNode message = resolve_definition("messageRef");
        const XmlNode subscription = find_child(find_child(message, "extensionElements"), "subscription");
        read_subject(message, "name");
        element.key =
            parse_expression(find_attribute(subscription, "correlationKey").value(), ExpressionLanguage::Text);
        return;
      }
      case Trigger::Signal: read_subject(resolve_definition("signalRef"), "name"); return;
      case Trigger::Error:
        element.result_variable = find_attribute(definition, "errorCodeVariable").value();
        read_subject(resolve_definition("errorRef"), "errorCode");
        return;
      case Trigger::Escalation: read_subject(resolve_definition("escalationRef"), "escalationCode"); return;
      case Trigger::Link: read_subject(definition, "name"); return;
      case Trigger::Condition: element.condition = read_condition(find_child(definition, "condition")); return;
      case Trigger::Compensation:
        if (find_attribute(definition, "activityRef"))
          element.target = resolve_reference(elements_by_id_, definition, "activityRef", element);
        if (element.is(ElementType::Start)) element.unsupported_reason = "it starts a sub-process on compensation";
        return;
      default: break;
    }
    for (const auto& [tag, timer] : {std::pair("timeDuration", Element::TimerKind::Duration),
                                     {"timeDate", Element::TimerKind::Date},
                                     {"timeCycle", Element::TimerKind::Cycle}}) {
      if (const std::string text = get_node_text(find_child(definition, tag)); !text.empty()) {
        element.timer_kind = timer;
        element.subject = parse_expression(text, ExpressionLanguage::Text);
      }
    }
  }

  void read_attributes(Element& element, XmlNode node) {
    if (unsupported_tags.contains(element.tag)) element.unsupported_reason = "it is a " + element.tag;
    if (find_child(node, "standardLoopCharacteristics")) element.unsupported_reason = "it has a loop marker";
    element.is_interrupting =
        find_attribute(node, element.is(ElementType::Start) ? "isInterrupting" : "cancelActivity").as_bool(true);
    element.cancels_remaining_instances = find_attribute(node, "cancelRemainingInstances").as_bool(true);
    element.condition = read_condition(
        find_child(node, element.is(ElementType::AdHoc) ? "completionCondition" : "conditionExpression"));
    if (element.tag == "receiveTask") {
      element.trigger = Trigger::Message;
      read_trigger(element, node);
    }
    for (XmlNode definition : node.children()) {
      if (get_tag(definition) == "eventDefinitionRef" && root_definitions_.contains(get_node_text(definition)))
        definition = root_definitions_.at(get_node_text(definition));
      const std::string_view tag = get_tag(definition);
      if (!tag.ends_with("EventDefinition") && tag != "eventDefinitionRef") continue;
      if (element.trigger != Trigger::None || !triggers_by_tag.contains(tag)) {
        element.unsupported_reason =
            triggers_by_tag.contains(tag) ? "it has several event definitions" : fmt::format("it has a {}", tag);
        continue;
      }
      element.trigger = triggers_by_tag.at(tag);
      read_trigger(element, definition);
    }
    if (element.trigger == Trigger::Error) element.is_interrupting = true;
    if (const XmlNode loop = find_child(node, "multiInstanceLoopCharacteristics")) {
      element.multi_instance = {.is_sequential = find_attribute(loop, "isSequential").as_bool(),
                                .input_collection = read_condition(find_child(loop, "loopCardinality")),
                                .completion_condition = read_condition(find_child(loop, "completionCondition"))};
    }
    read_camunda_extensions(node, element);
    if (element.multi_instance && !element.multi_instance->input_collection)
      element.unsupported_reason = "it is multi-instance, and has no collection and no count";
    if ((element.is(ElementType::Catch) || element.is(ElementType::Boundary)) && element.trigger == Trigger::None &&
        element.unsupported_reason.empty())
      element.unsupported_reason = "it catches no kind of event";
  }

  void connect_element(Element& element, XmlNode node) {
    if (element.is(ElementType::Flow)) {
      Element& source = resolve_sibling(node, "sourceRef", element);
      Element& target = resolve_sibling(node, "targetRef", element);
      if (target.is(ElementType::Start) || target.is(ElementType::Boundary))
        throw_error(node, fmt::format("the flow {} leads into the {} {}", element.id, target.tag, target.id),
                    "no flow may; connect it again in the modeler");
      element.source = &source;
      element.target = &target;
      source.outgoing.push_back(&element);
      target.incoming.push_back(&element);
      if (source.is(ElementType::EventGateway)) source.attached_events.push_back(&target);
      if (source.is(ElementType::EventGateway) && !target.is(ElementType::Catch))
        source.unsupported_reason = fmt::format("{} follows it, and is no event", target.id);
    }
    if (find_attribute(node, "default"))
      element.default_flow = &*resolve_reference(elements_by_id_, node, "default", element);
    if (element.is(ElementType::Start)) {
      Element& scope = *elements_by_id_.at(element.scope->id);
      scope.start_elements.push_back(&element);
      if (scope.is(ElementType::EventSubProcess))
        elements_by_id_.at(scope.scope->id)->attached_events.push_back(&element);
    }
    if (!element.is(ElementType::Boundary)) return;
    Element& activity = resolve_sibling(node, "attachedToRef", element);
    element.source = &activity;
    activity.attached_events.push_back(&element);
    for (auto [link, last] = associations_.equal_range(element.id); link != last; ++link) {
      const auto handler = elements_by_id_.find(find_attribute(link->second, "targetRef").value());
      if (element.trigger == Trigger::Compensation && handler != elements_by_id_.end())
        element.target = handler->second;
    }
  }

  void finalize_element(Element& element, XmlNode node) {
    if (element.default_flow != nullptr && element.default_flow->source != &element)
      throw_error(
          node,
          fmt::format("the default flow of {} is '{}', which does not leave it", element.id, element.default_flow->id),
          "choose one that does");
    if (element.trigger == Trigger::Link && element.is(ElementType::Throw)) {
      const auto link_target = std::ranges::find_if(element.scope->children, [&](const Element* candidate) {
        return candidate->trigger == Trigger::Link && candidate->is(ElementType::Catch) &&
               candidate->subject.text == element.subject.text;
      });
      if (link_target == element.scope->children.end())
        throw_error(
            node,
            fmt::format("no event catches the link '{}' of {}", escape_unprintable(element.subject.text), element.id),
            "give both ends the same link name");
      element.target = *link_target;
    }
    if (element.is(ElementType::EventSubProcess) ||
        (!element.start_elements.empty() && !element.is(ElementType::AdHoc)))
      return;
    // A scope without a start event starts at every node that has no incoming flow.
    for (const Element* child : element.children) {
      const XmlNode child_node = nodes_[child->index - (diagram_.elements.size() - nodes_.size())];
      if (!child->incoming.empty() || child->is(ElementType::Flow) || child->is(ElementType::Boundary) ||
          child->is(ElementType::EventSubProcess) || child->trigger == Trigger::Link ||
          find_attribute(child_node, "isForCompensation").as_bool())
        continue;
      element.start_elements.push_back(child);
    }
    if (element.is(ElementType::Process)) element.start_elements.clear();
  }

  Diagram& diagram_;
  Source& source_;
  pugi::xml_document document_;
  XmlNode root_;
  bool is_camunda_8_ = false;
  std::vector<XmlNode> nodes_;
  std::map<std::string, Element*> elements_by_id_;
  std::map<std::string, XmlNode> root_definitions_;  ///< These are the messages, errors, signals and so on.
  std::multimap<std::string, XmlNode> associations_;
};

}  // namespace

void read_processes(const fs::path& file, Diagram& diagram) { DiagramReader(file, diagram).read_diagram(); }

std::vector<std::string> read_process_ids(const fs::path& file) {
  try {
    Source source;
    const pugi::xml_document document = read_xml(file, source);
    std::vector<std::string> ids;
    for (const XmlNode process : select_process_nodes(document.document_element()))
      ids.emplace_back(find_attribute(process, "id").value());
    return ids;
  } catch (const Error&) {
    return {};
  }
}

}  // namespace cordon::bpmn
