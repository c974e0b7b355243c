#include "bpmn/test_cases/instruction_interpreter.hpp"

#include <fmt/format.h>

#include "bpmn/analysis/input_action.hpp"
#include "bpmn/expression/iso8601.hpp"
#include "bpmn/test_cases/assertion_checker.hpp"
#include "support/text.hpp"

namespace cordon::bpmn {
namespace {

using ElementType = Element::Type;
using WorkKind = Element::WorkKind;
using Trigger = Element::Trigger;

constexpr std::int64_t default_time_to_live_ms = 3'600'000;
constexpr std::int64_t max_elapsed_ms = 10'000LL * 365 * day_ms;

std::string flatten_to_text(const Json& value) {
  if (value.is_structured()) return join_strings(value, " ", flatten_to_text);
  return value.is_string() ? escape_unprintable(value.get<std::string>()) : serialize_json(value);
}

/// Returns whether `instruction` selects the job of a listener. Cordon runs no listeners, so no such job is waiting.
bool selects_listener_job(const Json& instruction, const ExecutionHistory& history) {
  const std::string job_type = instruction.value(Json::json_pointer("/jobSelector/jobType"), "");
  return std::ranges::any_of(history.events, [&](const EngineEvent& event) {
    return std::ranges::contains(event.element->listener_job_types, job_type);
  });
}

}  // namespace

VariableValue get_instruction_variables(const Json& instruction) {
  return normalize_value(instruction.value("variables", Json::object()));
}

bool is_startable(const Element& start) {
  if (start.trigger == Trigger::Message || start.trigger == Trigger::Signal)
    return !start.subject.get_string_literal().empty();
  const auto none_start = std::ranges::find(start.scope->start_elements, Trigger::None, &Element::trigger);
  return none_start != start.scope->start_elements.end() && *none_start == &start;
}

std::string format_instruction_arguments(const Json& instruction) {
  std::vector<std::string> parts;
  for (const auto& [key, value] : instruction.items()) {
    const bool is_implied = key == "processInstanceSelector" && instruction["type"] != "ASSERT_PROCESS_INSTANCE";
    if (key == "type" || is_implied || value.empty()) continue;
    const std::string prefix = value.is_boolean() || value.is_number() ? key + ' ' : "";
    if (key == "variables") {
      parts.push_back(format_variables(value));
    } else if (key == "decisionOutput") {
      parts.push_back(format_variable_value(value));
    } else {
      parts.push_back(prefix + flatten_to_text(value));
    }
  }
  return join_strings(parts);
}

InstructionInterpreter::InstructionInterpreter(const Diagram& diagram, ProcessEngine& engine, Json behaviours)
    : history(diagram), diagram_(diagram), engine_(engine), behaviours_(std::move(behaviours)) {
  for (const auto& [id, behaviour] : behaviours_.items()) {
    if (behaviour.value("then", "") != "fire") engine_.stubbed_ids.insert(id);
  }
}

void InstructionInterpreter::execute_instruction(const Json& instruction) {
  steps.push_back({instruction["type"], format_instruction_arguments(instruction)});
  dispatch_instruction(instruction);
  record_events("the case");
  run_until_quiescent();
}

void InstructionInterpreter::record_events(const std::string& origin) {
  Step& step = steps.back();
  for (const EngineEvent& event : std::exchange(engine_.event_log, {})) {
    step.changes.append_range(history.add_event(event, steps.size(), origin));
    const Element& element = *event.element;
    if (event.is_blocking())
      step.output_text += fmt::format("{}stuck at {}", step.output_text.empty() ? "" : ", ", element.id);
    if (element.scope == nullptr || event.is_multi_instance_body ||
        !(event.is(EngineEvent::Kind::Activated) || event.is(EngineEvent::Kind::FlowTaken)))
      continue;
    step.elements.push_back(&element);
    if (!element.is(ElementType::Flow)) step.output_text += (step.output_text.empty() ? "" : ", ") + element.id;
  }
}

void InstructionInterpreter::dispatch_instruction(const Json& instruction) {
  const std::string type = instruction["type"];
  if (type.starts_with("ASSERT_")) {
    check_assertion(instruction, history, user_tasks_);
  } else if (type == "CREATE_PROCESS_INSTANCE") {
    create_instance(instruction);
  } else if (type == "INCREASE_TIME") {
    increase_time(instruction);
  } else if (type == "UPDATE_VARIABLES") {
    update_variables(instruction);
  } else if (type.ends_with("_MESSAGE")) {
    publish_message(instruction);
  } else if (type == "BROADCAST_SIGNAL") {
    broadcast_signal(instruction);
  } else if (type.starts_with("MOCK_JOB")) {
    mocks_[{WorkKind::Job, instruction["jobType"]}] = instruction;
  } else if (type == "MOCK_DMN_DECISION") {
    mocks_[{WorkKind::Decision, instruction["decisionDefinitionId"]}] = instruction;
  } else if (type == "MOCK_CHILD_PROCESS") {
    engine_.stubbed_ids.insert(instruction["processDefinitionId"].get<std::string>());
    mocks_[{WorkKind::Call, instruction["processDefinitionId"]}] = instruction;
  } else if (type != "COMPLETE_JOB" || !selects_listener_job(instruction, history)) {
    complete_work_item(select_wait_state(instruction), instruction);
  }
}

void InstructionInterpreter::broadcast_signal(const Json& instruction) {
  const VariableValue variables = get_instruction_variables(instruction);
  for (const WaitState& wait_state : find_receivers(engine_, Trigger::Signal, instruction["signalName"], {}))
    engine_.resume_wait_state(wait_state.handle, variables);
  start_on_event(Trigger::Signal, instruction["signalName"], variables);
}

void InstructionInterpreter::create_instance(const Json& instruction) {
  const std::string id = instruction["processDefinitionSelector"]["processDefinitionId"];
  const Element* const process = diagram_.find_process(id);
  // For an unknown process, this throws the AssertionFailure that lists the known ones.
  if (process == nullptr) history.get_instance_event(instruction["processDefinitionSelector"]);
  const auto find_element = [&](const Json& requested) {
    const Elements found = history.select_elements({{"elementId", requested}}, process);
    if (found.empty()) throw history.explain_missing({}, "the element " + flatten_to_text(requested));
    return found.front();
  };
  for (const Json& entry : instruction.value("runtimeInstructions", Json::array()))
    engine_.terminate_after_elements.push_back(find_element(entry["afterElementId"]));
  Elements start_elements;
  for (const Json& entry : instruction.value("startInstructions", Json::array()))
    start_elements.push_back(find_element(entry["elementId"]));
  const Element* skipped_start = nullptr;
  for (const Element* start : process->start_elements) {
    if (!is_startable(*start) && std::ranges::equal(start_elements, start->outgoing, {}, {}, &Element::target))
      skipped_start = start;
    if (start_elements.empty() &&
        (start->trigger == Trigger::None || (!process->is_camunda_8 && process->start_elements.size() == 1)))
      start_elements = {start};
  }
  if (start_elements.empty())
    throw AssertionFailure("a plain start event", fmt::format("but {} has none", process->get_title()),
                           "; send its message, or give startInstructions");
  steps.back().elements = {start_elements.front()};
  const std::size_t first_event_index = engine_.event_log.size();
  engine_.start_instance(start_elements, get_instruction_variables(instruction));
  // A case that starts directly after a start event that no instruction can trigger covers that event's flows.
  if (skipped_start == nullptr || first_event_index == engine_.event_log.size()) return;
  for (const Element* flow : skipped_start->outgoing)
    engine_.event_log.push_back({EngineEvent::Kind::FlowTaken, flow, engine_.event_log[first_event_index].instance_id});
}

WaitState InstructionInterpreter::select_wait_state(const Json& instruction) {
  const bool is_job = instruction.contains("jobSelector");
  const Json& selector = instruction[is_job ? "jobSelector" : "userTaskSelector"];
  const auto matches = [&](const Element& element, const std::string& type) {
    if (!is_job) return element.work_kind == WorkKind::User && matches_selector(selector, element);
    const std::string job_type = element.work_kind == WorkKind::User && type.empty() ? user_task_job_type : type;
    return element.work_kind != WorkKind::None && !element.is_native_task && matches_selector(selector, element) &&
           selector.value("jobType", job_type) == job_type;
  };
  for (const WaitState& wait_state : engine_.get_wait_states()) {
    if (wait_state.is_work_item && matches(*wait_state.element, wait_state.get_name())) return wait_state;
  }
  Elements candidates = history.select_elements(selector, nullptr);
  const std::string expectation =
      fmt::format("the {} {} to wait", is_job ? "job" : "user task", flatten_to_text(selector));
  if (candidates.size() == 1 && !matches(*candidates[0], selector.value("jobType", "")))
    throw AssertionFailure(expectation, fmt::format("but {} is a {}", candidates[0]->get_title(), candidates[0]->tag));
  std::erase_if(candidates, [&](const Element* candidate) {
    return !matches(*candidate,
                    candidate->subject.text.starts_with('=') ? selector.value("jobType", "") : candidate->subject.text);
  });
  if (!candidates.empty()) steps.back().elements = {candidates.front()};
  throw history.explain_missing(candidates, expectation);
}

void InstructionInterpreter::complete_work_item(const WaitState& wait_state, const Json& instruction) {
  const Element& element = *wait_state.element;
  steps.back().elements = {&element};
  VariableValue variables = get_instruction_variables(instruction);
  if (instruction.value("useExampleData", false)) {
    const auto example = element.properties.find("example");
    variables =
        example == element.properties.end()
            ? VariableValue::object()
            : normalize_value(VariableValue(parse_json(example->second.text, "the example data of " + element.id)));
    if (!variables.is_object())
      throw UnsupportedError(fmt::format("the example data of {} is no JSON object", element.get_title()));
  }
  if (instruction.contains("errorCode")) {
    engine_.throw_bpmn_error(wait_state.handle, instruction["errorCode"], variables);
    return;
  }
  engine_.resume_wait_state(wait_state.handle, variables);
}

bool InstructionInterpreter::start_on_event(Trigger trigger, const std::string& name, const VariableValue& variables) {
  bool has_started = false;
  for (const Element* process : diagram_.processes) {
    for (const Element* start : process->start_elements) {
      if (start->trigger != trigger || start->subject.get_string_literal() != name) continue;
      steps.back().elements.push_back(start);
      engine_.start_instance({start}, variables);
      has_started = true;
    }
  }
  return has_started;
}

bool InstructionInterpreter::deliver_message(const Json& message) {
  const std::vector<WaitState> wait_states =
      find_receivers(engine_, Trigger::Message, message["name"], message.value("correlationKey", ""));
  for (const WaitState& wait_state : wait_states) {
    steps.back().elements.push_back(wait_state.element);
    engine_.resume_wait_state(wait_state.handle, get_instruction_variables(message));
  }
  return !wait_states.empty();
}

void InstructionInterpreter::publish_message(const Json& instruction) {
  if (instruction.contains("messageId")) {
    const std::string key =
        serialize_json({instruction["name"], instruction.value("correlationKey", ""), instruction["messageId"]});
    if (!message_ids_.insert(key).second)
      throw AssertionFailure("a new message", "but one with this messageId was published before");
  }
  if (deliver_message(instruction) ||
      start_on_event(Trigger::Message, instruction["name"], get_instruction_variables(instruction)))
    return;
  std::vector<std::string> keys;
  for (const WaitState& wait_state : find_receivers(engine_, Trigger::Message, instruction["name"], {}))
    keys.push_back(format_variable_value(wait_state.properties["key"]));
  const std::string reason =
      keys.empty() ? "nothing waits for it" : "what waits for it has the key " + join_strings(keys);
  if (instruction["type"] == "CORRELATE_MESSAGE") throw AssertionFailure("the message to be taken", "but " + reason);
  steps.back().output_text = "kept, since " + reason;
  const double time_to_live_ms =
      std::min<double>(instruction.value("timeToLive", double{default_time_to_live_ms}), max_elapsed_ms);
  buffered_messages_.push_back({instruction, engine_.elapsed_ms + static_cast<std::int64_t>(time_to_live_ms)});
}

void InstructionInterpreter::increase_time(const Json& instruction) {
  const std::optional<std::int64_t> duration_ms = parse_duration(instruction["duration"].get<std::string>());
  if (!duration_ms || *duration_ms < 0 || engine_.elapsed_ms + *duration_ms > max_elapsed_ms)
    throw AssertionFailure("a duration in ISO 8601, such as PT1H or P2D",
                           "got " + flatten_to_text(instruction["duration"]));
  for (const WaitState& wait_state : engine_.get_wait_states()) {
    if (wait_state.properties.contains("refused"))
      throw UnsupportedError(
          fmt::format("{}: {}", wait_state.element->get_title(), wait_state.properties["refused"].get<std::string>()));
  }
  engine_.elapsed_ms += *duration_ms;
  if (!history.events.empty()) return;
  for (const Element* process : diagram_.processes) {
    for (const Element* start : process->start_elements) {
      if (start->trigger != Trigger::Timer) continue;
      const std::string time = start->subject.get_string_literal();
      const std::optional<std::int64_t> date = parse_timestamp(time);
      const std::optional<std::int64_t> delay_ms =
          date ? *date - clock_start_ms : parse_duration(time.substr(time.starts_with('R') ? time.find('/') + 1 : 0));
      if (!delay_ms)
        throw UnsupportedError(fmt::format("Cordon cannot tell when {} is due; start after it with startInstructions",
                                           start->get_title()));
      if (*delay_ms <= engine_.elapsed_ms) engine_.start_instance({start}, VariableValue::object());
    }
  }
}

void InstructionInterpreter::update_variables(const Json& instruction) {
  const EngineEvent instance = history.get_instance_event(instruction["processInstanceSelector"]);
  const Elements scopes = instruction.contains("elementSelector")
                              ? history.select_elements(instruction["elementSelector"], instance.element)
                              : Elements{instance.element};
  for (const Element* scope : scopes) {
    if (engine_.set_variables(instance.instance_id, *scope, get_instruction_variables(instruction),
                              instruction.value("createLocalVariables", false)))
      return;
  }
  throw history.explain_missing(scopes, "an active scope for the variables");
}

}  // namespace cordon::bpmn
