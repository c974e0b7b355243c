#include "bpmn/test_cases/test_case_recorder.hpp"

#include <fmt/format.h>

#include "bpmn/expression/iso8601.hpp"
#include "support/text.hpp"

namespace cordon::bpmn {
namespace {

using InputKind = InputAction::Kind;

using WorkKind = Element::WorkKind;
using Trigger = Element::Trigger;

Json make_hold_behaviours(const Diagram& diagram) {
  Json behaviours = Json::object();
  for (const Element& element : diagram.elements) {
    if (element.work_kind == WorkKind::Decision ||
        (element.work_kind == WorkKind::Call && diagram.find_called_process(element) == nullptr))
      behaviours[element.id]["then"] = "hold";
  }
  return behaviours;
}

Json attach_variables(Json instruction, const VariableValue& variables) {
  if (!variables.empty()) instruction["variables"] = variables;
  return instruction;
}

Json make_process_selector(const Element& process) { return {{"processDefinitionId", process.id}}; }

Json make_mock_instruction(const Element& element, const std::string& name, const VariableValue& variables) {
  if (element.work_kind == WorkKind::Call)
    return attach_variables({{"type", "MOCK_CHILD_PROCESS"}, {"processDefinitionId", name}}, variables);
  const VariableValue output = variables.value(element.result_variable, VariableValue::object());
  return {{"type", "MOCK_DMN_DECISION"},
          {"decisionDefinitionId", name},
          {output.is_object() ? "variables" : "decisionOutput", output}};
}

/// Returns an assertion that the owner of `timer` is active. Without it, Camunda would advance its clock too early.
Json make_timer_precondition(const Element& timer) {
  const Element* owner = timer.is(Element::Type::Start) ? timer.scope->scope : timer.source;
  if (timer.is(Element::Type::Catch)) {
    const bool is_after_event_gateway =
        !timer.incoming.empty() && timer.incoming.front()->source->is(Element::Type::EventGateway);
    owner = is_after_event_gateway ? timer.incoming.front()->source : &timer;
  }
  Json assertion{{"type", owner->scope == nullptr ? "ASSERT_PROCESS_INSTANCE" : "ASSERT_ELEMENT_INSTANCES"},
                 {"processInstanceSelector", make_process_selector(timer.get_process())}};
  if (owner->scope != nullptr) assertion["elementSelectors"] = Json::array({{{"elementId", owner->id}}});
  assertion["state"] = "IS_ACTIVE";
  return assertion;
}

std::multiset<const Element*> collect_taken_flows(const std::vector<EngineEvent>& events) {
  std::multiset<const Element*> flows;
  for (const EngineEvent& event : events) {
    if (event.is(EngineEvent::Kind::FlowTaken)) flows.insert(event.element);
  }
  return flows;
}

/// Appends assertions of which elements completed, were terminated or are active, and that the first element of each
/// branch not taken was not activated.
void add_assertions(const ExecutionHistory& history, Json& instructions) {
  const EngineEvent& root = history.events.front();
  std::map<std::string, Elements> elements_by_state;
  const auto add_element = [&](const char* state, const Element* element) {
    if (!std::ranges::contains(elements_by_state[state], element)) elements_by_state[state].push_back(element);
  };
  for (const EngineEvent& event : history.events) {
    const Element& element = *event.element;
    if (event.instance_id != root.instance_id || element.scope == nullptr) continue;
    if (event.is(EngineEvent::Kind::Completed)) add_element("IS_COMPLETED", &element);
    if (event.is(EngineEvent::Kind::Terminated)) add_element("IS_TERMINATED", &element);
    if (!event.is(EngineEvent::Kind::Activated)) continue;
    if (history.count_active({&element}, root.instance_id) != 0) add_element("IS_ACTIVE", &element);
    Elements alternatives = element.attached_events;
    for (const Element* flow : element.outgoing.size() > 1 ? element.outgoing : Elements())
      alternatives.push_back(flow->target);
    for (const Element* other : alternatives) {
      if (history.count_events(EngineEvent::Kind::Activated, {other}, root.instance_id) == 0)
        add_element("IS_NOT_ACTIVATED", other);
    }
  }
  for (const auto& [state, elements] : elements_by_state) {
    Json selectors = Json::array();
    for (const Element* element : elements) selectors.push_back({{"elementId", element->id}});
    instructions.push_back({{"type", "ASSERT_ELEMENT_INSTANCES"},
                            {"processInstanceSelector", make_process_selector(*root.element)},
                            {"elementSelectors", selectors},
                            {"state", state}});
  }
  const bool is_active = history.count_active({root.element}, root.instance_id) != 0;
  instructions.push_back({{"type", "ASSERT_PROCESS_INSTANCE"},
                          {"processInstanceSelector", make_process_selector(*root.element)},
                          {"state", is_active ? "IS_ACTIVE" : "IS_COMPLETED"}});
  if (std::ranges::any_of(history.events, [&](const EngineEvent& event) {
        return event.is_blocking() && event.instance_id == root.instance_id;
      }))
    instructions.back()["hasActiveIncidents"] = true;
}

}  // namespace

Json RecordedTestCase::to_case_json() const {
  const std::string extension_note =
      behaviours.empty() ? "" : " It needs x-penstock, which Camunda's own runner ignores.";
  Json json{{"name", name},
            {"description", join_strings(step_descriptions, ". ") + '.' + extension_note + caveat},
            {"instructions", instructions}};
  if (!behaviours.empty()) json["x-penstock"]["behaviours"] = behaviours;
  return json;
}

TestCaseRecorder::TestCaseRecorder(const Diagram& diagram)
    : diagram_(diagram), engine_(diagram), interpreter_(diagram, engine_, make_hold_behaviours(diagram)) {}

std::optional<WaitState> TestCaseRecorder::find_wait_state(const InputAction& action) {
  const auto token = std::ranges::find_if(engine_.tokens, [&](const Token& candidate) {
    return candidate.element == action.element && is_action_enabled(engine_, candidate, action.kind);
  });
  if (token == engine_.tokens.end() ||
      (action.catch_event != nullptr && !std::ranges::contains(engine_.tokens, action.catch_event, &Token::element)))
    return {};
  const std::vector<WaitState> wait_states = engine_.get_wait_states();
  return *std::ranges::find(wait_states, token->id, &WaitState::handle);
}

bool TestCaseRecorder::is_enabled(const InputAction& action) {
  return action.kind == InputKind::Start ? steps_.empty() : find_wait_state(action).has_value();
}

Json TestCaseRecorder::make_start_instruction(const Element& start, VariableValue variables) const {
  const std::string name = start.subject.get_string_literal();
  Json create{{"type", "CREATE_PROCESS_INSTANCE"}, {"processDefinitionSelector", make_process_selector(*start.scope)}};
  if (is_startable(start)) {
    if (start.trigger == Trigger::None) return attach_variables(create, variables);
    return attach_variables(start.trigger == Trigger::Message
                                ? Json{{"type", "PUBLISH_MESSAGE"}, {"name", name}}
                                : Json{{"type", "BROADCAST_SIGNAL"}, {"signalName", name}},
                            variables);
  }
  // The case starts after the event, so it must provide what the event's mappings would.
  EmbeddedEngine engine(diagram_);
  engine.start_instance({&start}, variables);
  for (const EngineEvent& event : engine.event_log) {
    if (event.is(EngineEvent::Kind::VariableWritten) && event.cause == &start) variables[event.text] = event.value;
  }
  for (const Element* flow : start.outgoing) create["startInstructions"].push_back({{"elementId", flow->target->id}});
  return attach_variables(create, variables);
}

Json TestCaseRecorder::make_instruction(const InputAction& action, const WaitState& wait_state,
                                        const VariableValue& variables) const {
  const Element& element = *action.element;
  const Json selector{{"elementId", element.id}};
  switch (action.kind) {
    case InputKind::ThrowError:
      return attach_variables(
          {{"type", "THROW_BPMN_ERROR_FROM_JOB"}, {"jobSelector", selector}, {"errorCode", action.get_error_code()}},
          variables);
    case InputKind::AdvanceTime:
      return {{"type", "INCREASE_TIME"}, {"duration", format_duration(interpreter_.get_time_until(wait_state))}};
    case InputKind::SetVariables:
      return {{"type", "UPDATE_VARIABLES"},
              {"processInstanceSelector", make_process_selector(element.get_process())},
              {"variables", variables}};
    case InputKind::TriggerEvent: return {};
    case InputKind::Publish: {
      if (element.trigger == Trigger::Signal)
        return attach_variables({{"type", "BROADCAST_SIGNAL"}, {"signalName", wait_state.get_name()}}, variables);
      Json message{{"type", "PUBLISH_MESSAGE"}, {"name", wait_state.get_name()}};
      if (wait_state.properties.contains("key")) message["correlationKey"] = wait_state.properties["key"];
      return attach_variables(message, variables);
    }
    default:
      if (element.work_kind == WorkKind::User)
        return attach_variables({{"type", "COMPLETE_USER_TASK"}, {"userTaskSelector", selector}}, variables);
      return attach_variables({{"type", "COMPLETE_JOB"}, {"jobSelector", selector}}, variables);
  }
}

bool TestCaseRecorder::record_action(const InputAction& action, const VariableValue& variables) {
  if (!is_enabled(action)) return false;
  const WaitState wait_state = action.kind == InputKind::Start ? WaitState() : *find_wait_state(action);
  for (const WaitState& other : action.kind == InputKind::Mock ? std::vector<WaitState>() : engine_.get_wait_states()) {
    if (other.is_work_item && !other.element->has_job()) held_elements_.insert(other.element);
  }
  const RecordedStep& step =
      steps_.emplace_back(&action, variables,
                          action.kind == InputKind::Start ? make_start_instruction(*action.element, variables)
                                                          : make_instruction(action, wait_state, variables),
                          wait_state.get_name());
  if (action.kind == InputKind::TriggerEvent) {
    interpreter_.fire_event(wait_state, variables);
  } else {
    interpreter_.execute_instruction(step.instruction);
  }
  return true;
}

void TestCaseRecorder::add_instructions(RecordedTestCase& test_case) const {
  Json& instructions = test_case.instructions;
  std::map<std::string, Json> mocks;
  std::size_t first_instruction_index = 0;
  std::size_t last_instruction_index = 0;
  const auto insert_mock = [&](std::size_t& index, const Json& mock) {
    instructions.insert(instructions.begin() + static_cast<std::ptrdiff_t>(index++), mock);
  };
  for (const RecordedStep& step : steps_) {
    const Element& element = *step.action->element;
    test_case.step_descriptions.push_back(step.action->describe(step.variables));
    if (step.action->kind == InputKind::TriggerEvent) {
      test_case.behaviours[element.id] = attach_variables({{"then", "fire"}}, step.variables);
    } else if (step.action->kind != InputKind::Mock || held_elements_.contains(&element)) {
      // An assertion can select only the first instance of a process.
      if (step.action->kind == InputKind::AdvanceTime &&
          interpreter_.history.count_events(EngineEvent::Kind::Activated, {&element.get_process()}, 0) == 1)
        instructions.push_back(make_timer_precondition(element));
      if (step.action->kind == InputKind::Complete && element.is(Element::Type::AdHoc))
        test_case.caveat = " Camunda completes an ad-hoc sub-process only by COMPLETE_JOB_AD_HOC_SUB_PROCESS.";
      last_instruction_index = instructions.size();
      instructions.push_back(step.instruction);
    } else if (const Json mock = make_mock_instruction(element, step.name, step.variables); mocks[step.name] != mock) {
      // A mock must be registered before the instruction that activates its element.
      const bool is_first = std::exchange(mocks[step.name], mock).is_null();
      insert_mock(is_first ? first_instruction_index : last_instruction_index, mock);
      if (is_first) ++last_instruction_index;
    }
  }
  for (const Element& element : diagram_.elements) {
    const bool is_still_active = (element.work_kind == WorkKind::Call || element.work_kind == WorkKind::Decision) &&
                                 interpreter_.history.count_active({&element}, 0) != 0 &&
                                 diagram_.find_called_process(element) == nullptr;
    if (held_elements_.contains(&element) || is_still_active) test_case.behaviours[element.id] = {{"then", "hold"}};
    if (interpreter_.history.count_events(EngineEvent::Kind::Activated, {&element}, 0) == 0) continue;
    for (const std::string& type : element.listener_job_types) {
      if (mocks.try_emplace(type).second)
        insert_mock(first_instruction_index, {{"type", "MOCK_JOB_WORKER_COMPLETE_JOB"}, {"jobType", type}});
    }
  }
}

std::optional<RecordedTestCase> TestCaseRecorder::make_test_case() const {
  if (steps_.empty()) return {};
  RecordedTestCase test_case;
  add_instructions(test_case);
  EmbeddedEngine engine(diagram_);
  InstructionInterpreter replay(diagram_, engine, test_case.behaviours);
  try {
    for (const Json& instruction : test_case.instructions) replay.execute_instruction(instruction);
  } catch (const std::runtime_error&) {
    return {};
  }
  if (replay.history.events.empty() ||
      collect_taken_flows(replay.history.events) != collect_taken_flows(interpreter_.history.events))
    return {};
  add_assertions(replay.history, test_case.instructions);
  test_case.events = std::move(replay.history.events);
  return test_case;
}

}  // namespace cordon::bpmn
