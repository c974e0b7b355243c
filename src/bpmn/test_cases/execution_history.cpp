#include "bpmn/test_cases/execution_history.hpp"

#include <fmt/format.h>

#include <ranges>

#include "bpmn/analysis/input_action.hpp"
#include "support/text.hpp"

namespace cordon::bpmn {
namespace {

using EventKind = EngineEvent::Kind;
using ElementType = Element::Type;

bool is_gateway(const Element& element) {
  return element.type >= ElementType::Exclusive && element.type <= ElementType::EventGateway;
}

bool is_decision_point(const Element& element) {
  return element.is(ElementType::EventGateway) ||
         (!element.is(ElementType::Parallel) && std::ranges::any_of(element.outgoing, [](const Element* flow) {
           return static_cast<bool>(flow->condition);
         }));
}

std::string describe_writer(const Element& writer) {
  if (writer.multi_instance || writer.work_kind == Element::WorkKind::Call) return writer.id;
  return (writer.work_kind == Element::WorkKind::Script ? "the script " : "a mapping of ") + writer.id;
}

std::string join_titles(const Elements& elements) {
  return join_strings(elements, " or ", std::mem_fn(&Element::get_title));
}

}  // namespace

bool matches_selector(const Json& selector, const Element& element) {
  const auto matches_key = [&](const char* key, const std::string& text) {
    return !selector.contains(key) ||
           join_strings(split_string(selector[key].get<std::string>(), " \t\r\n"), " ") == text;
  };
  return matches_key("elementId", element.id) && matches_key("elementName", element.name) &&
         matches_key("taskName", element.name) && matches_key("processDefinitionId", element.get_process().id);
}

std::vector<std::string> ExecutionHistory::add_event(const EngineEvent& event, std::size_t step,
                                                     const std::string& origin) {
  if (event.is(EventKind::VariableWritten)) {
    const std::string source = event.cause == nullptr ? origin : describe_writer(*event.cause);
    variables_[{event.instance_id, event.element, event.text}] = {event.value,
                                                                  fmt::format("step {}, from {}", step, source)};
    if (event.cause == event.element) return {};  // An input mapping is local to its element.
    return {
        fmt::format("{} = {} (from {})", escape_unprintable(event.text), format_variable_value(event.value), source)};
  }
  if (event.is(EventKind::Overlap)) return {};
  if (event.is(EventKind::Activated)) {
    const auto first = variables_.lower_bound({event.instance_id, event.element, ""});
    if (!event.element->multi_instance && event.element->scope != nullptr)
      variables_.erase(first, std::find_if(first, variables_.end(), [&](const auto& entry) {
                         return std::get<1>(entry.first) != event.element;
                       }));
  }
  events.push_back(event);
  if (event.is(EventKind::NoOutgoingFlow)) events.back().text += describe_condition_inputs(event);
  if (!event.is(EventKind::FlowTaken) || !is_decision_point(*event.element->source)) return {};
  const std::string reason =
      describe_condition_inputs({.element = event.element->source, .instance_id = event.instance_id});
  events.back().text = reason;
  return reason.empty() ? std::vector<std::string>() : std::vector{event.element->source->id + reason.substr(1)};
}

std::string ExecutionHistory::describe_condition_inputs(const EngineEvent& event) const {
  InputDomains read_domains;
  for (const Element* flow : event.element->outgoing) infer_input_domains(flow->condition.tree, {}, {}, read_domains);
  std::set<std::string> names;
  for (const auto& [path, candidates] : read_domains) names.insert(path.front());
  if (names.empty()) return {};
  return "; read " + join_strings(names, " and ", [&](const std::string& name) {
           const Variable* const variable = find_variable(event.instance_id, *event.element, name);
           return variable == nullptr ? escape_unprintable(name) + ", which is not set"
                                      : fmt::format("{} = {} ({})", escape_unprintable(name),
                                                    format_variable_value(variable->value), variable->origin);
         });
}

const ExecutionHistory::Variable* ExecutionHistory::find_variable(std::uint32_t instance_id, const Element& element,
                                                                  const std::string& name) const {
  const auto found = variables_.find({instance_id, &element, name});
  if (found != variables_.end()) return &found->second;
  return element.scope == nullptr ? nullptr : find_variable(instance_id, *element.scope, name);
}

const EngineEvent& ExecutionHistory::get_instance_event(const Json& selector) const {
  const std::string id = selector["processDefinitionId"];
  const auto found = std::ranges::find_if(
      events, [&](const EngineEvent& event) { return event.element->scope == nullptr && event.element->id == id; });
  if (found != events.end()) return *found;
  const Element* const process = diagram.find_process(id);
  if (process == nullptr)
    throw AssertionFailure("the process " + escape_unprintable(id),
                           "but the diagram has only " + join_titles(diagram.processes));
  throw explain_missing({process}, "an instance of " + id);
}

Elements ExecutionHistory::select_elements(const Json& selector, const Element* process) const {
  Elements found;
  for (const Element& element : diagram.elements) {
    if (element.scope != nullptr && !element.is(ElementType::Flow) &&
        (process == nullptr || &element.get_process() == process) && matches_selector(selector, element))
      found.push_back(&element);
  }
  return found;
}

std::size_t ExecutionHistory::count_events(EventKind kind, const Elements& elements, std::uint32_t instance_id,
                                           bool should_count_bodies) const {
  return std::ranges::count_if(events, [&](const EngineEvent& event) {
    return event.is(kind) && (instance_id == 0 || event.instance_id == instance_id) &&
           (should_count_bodies || !event.is_multi_instance_body) && std::ranges::contains(elements, event.element);
  });
}

std::size_t ExecutionHistory::count_active(const Elements& elements, std::uint32_t instance_id,
                                           bool should_count_bodies) const {
  const std::size_t activated_count = count_events(EventKind::Activated, elements, instance_id, should_count_bodies);
  return activated_count -
         std::min(activated_count, count_events(EventKind::Completed, elements, instance_id, should_count_bodies) +
                                       count_events(EventKind::Terminated, elements, instance_id, should_count_bodies));
}

std::string ExecutionHistory::describe_current_state() const {
  if (const auto blocking_event = std::ranges::find_if(events, &EngineEvent::is_blocking);
      blocking_event != events.end())
    return fmt::format("{} has an incident: {}", blocking_event->element->get_title(), blocking_event->text);
  std::map<std::uint32_t, int> token_counts;
  const Element* end = nullptr;
  for (const EngineEvent& event : events) {
    if (event.is(EventKind::FlowTaken) && event.element->target->is_join())
      token_counts[event.element->target->index] = 1;
    if (event.is(EventKind::Activated) && event.element->is_join()) token_counts[event.element->index] = 0;
    if (event.kind <= EventKind::Terminated && !event.element->is_scope())
      token_counts[event.element->index] += event.is(EventKind::Activated) ? 1 : -1;
    if (event.is(EventKind::Activated) && event.element->is(ElementType::End)) end = event.element;
  }
  std::erase_if(token_counts, [](const auto& entry) { return entry.second <= 0; });
  if (token_counts.empty())
    return events.empty() ? "no process has started"
                          : "the process has ended" + (end == nullptr ? "" : " at " + end->get_title());
  return "the process waits at " +
         truncate_text(join_strings(token_counts, " and ",
                                    [&](const auto& entry) { return diagram.elements[entry.first].get_title(); }),
                       300);
}

AssertionFailure ExecutionHistory::explain_decision(std::size_t decision_index, const std::string& expected) const {
  const Element& flow = *events[decision_index].element;
  const Element* next = flow.target;
  for (const EngineEvent& event : std::span(events).subspan(decision_index)) {
    if (event.is(EventKind::FlowTaken) && event.element->source == next && is_gateway(*next))
      next = event.element->target;
  }
  return {expected, "took " + next->get_title(),
          fmt::format(" at {}{}", flow.source->get_title(), events[decision_index].text)};
}

AssertionFailure ExecutionHistory::explain_missing(const Elements& expected_elements,
                                                   const std::string& expectation) const {
  if (expected_elements.empty()) return {expectation, "but the diagram has no such element"};
  const bool is_reached =
      count_active(expected_elements, 0) != 0 || std::ranges::any_of(events, &EngineEvent::is_blocking);
  for (std::size_t i = is_reached ? 0 : events.size(); i-- > 0;) {
    const Element& element = *events[i].element;
    if (events[i].is(EventKind::Activated) && std::ranges::contains(expected_elements, &element)) break;
    if (!events[i].is(EventKind::FlowTaken) || !is_decision_point(*element.source)) continue;
    const auto compute_distance = [&](const Elements& from) {
      // Paths through tasks count as longer, since a case that expects the element next does not complete them.
      for (const bool can_pass_tasks : {false, true}) {
        const std::vector<bool> is_reachable = compute_reachable_elements(diagram, from, [&](const Element& candidate) {
          return &candidate == element.source ||
                 (!can_pass_tasks && candidate.is(ElementType::Flow) &&
                  (candidate.source->has_job() || candidate.source->is(ElementType::Catch)));
        });
        if (std::ranges::any_of(expected_elements,
                                [&](const Element* candidate) { return is_reachable[candidate->index]; }))
          return can_pass_tasks ? 1 : 0;
      }
      return 2;
    };
    Elements alternatives = element.source->outgoing;
    std::erase(alternatives, &element);
    if (compute_distance(alternatives) < compute_distance({&element}))
      return explain_decision(i, join_titles(expected_elements));
  }
  return {expectation, "but " + describe_current_state()};
}

AssertionFailure ExecutionHistory::explain_unexpected(const Element& element) const {
  const auto first_event = std::ranges::find(events, &element, &EngineEvent::element);
  for (auto i = static_cast<std::size_t>(first_event - events.begin()); i-- > 0 && !element.incoming.empty();) {
    const Element& flow = *events[i].element;
    if (!events[i].is(EventKind::FlowTaken) || !is_decision_point(*flow.source) ||
        !compute_reachable_elements(diagram, {&flow})[element.index])
      continue;
    Elements alternatives;
    for (const Element* other : flow.source->outgoing) {
      if (other != &flow) alternatives.push_back(other->target);
    }
    if (!alternatives.empty()) return explain_decision(i, join_titles(alternatives));
  }
  return {"another path", "took " + element.get_title()};
}

}  // namespace cordon::bpmn
