// This file implements the reactions between two instructions: timers fire, buffered messages are delivered, and mocks
// respond.

#include <fmt/format.h>

#include "bpmn/analysis/input_action.hpp"
#include "bpmn/test_cases/instruction_interpreter.hpp"
#include "support/text.hpp"

namespace cordon::bpmn {
namespace {

using WorkKind = Element::WorkKind;

constexpr std::size_t max_automatic_steps = 10'000;
constexpr std::uint64_t default_job_retries = 3;

}  // namespace

void InstructionInterpreter::run_until_quiescent() {
  for (std::size_t count = 0; count < max_automatic_steps; ++count) {
    const std::vector<WaitState> wait_states = engine_.get_wait_states();
    for (const WaitState& wait_state : wait_states) {
      if (wait_state.properties.contains("after"))
        timer_deadlines_.try_emplace(wait_state.handle,
                                     engine_.elapsed_ms + wait_state.properties["after"].get<std::int64_t>());
      if (wait_state.is_work_item && wait_state.element->work_kind == WorkKind::User)
        user_tasks_[wait_state.element] = wait_state.properties;
    }
    if (!run_next_reaction(wait_states)) {
      check_supported(wait_states);
      return;
    }
  }
  throw AssertionFailure("the process to wait",
                         fmt::format("but mocks and timers keep it going for {} steps", max_automatic_steps));
}

bool InstructionInterpreter::run_next_reaction(const std::vector<WaitState>& wait_states) {
  const auto try_behaviour = [&](const WaitState& wait_state) {
    return behaviours_.contains(wait_state.element->id) &&
           apply_behaviour(wait_state, behaviours_[wait_state.element->id]);
  };
  if (std::ranges::any_of(
          wait_states,
          [&](const WaitState& wait_state) { return !wait_state.is_work_item && try_behaviour(wait_state); }) ||
      fire_due_timer(wait_states))
    return true;
  for (auto message = buffered_messages_.begin(); message != buffered_messages_.end(); ++message) {
    if (message->expiry_ms <= engine_.elapsed_ms || !deliver_message(message->instruction)) continue;
    buffered_messages_.erase(message);
    record_events("a message that was kept");
    return true;
  }
  return std::ranges::any_of(wait_states, [&](const WaitState& wait_state) {
    // Firing a task of an ad-hoc sub-process only activates it.
    const bool has_own_behaviour = behaviours_.contains(wait_state.element->id) &&
                                   (behaviours_[wait_state.element->id].value("then", "") != "fire" ||
                                    !wait_state.element->scope->is(Element::Type::AdHoc));
    return wait_state.is_work_item && (has_own_behaviour ? try_behaviour(wait_state) : apply_mock(wait_state));
  });
}

/// The clock jumps, so a cycle fires once however many of its periods are skipped.
bool InstructionInterpreter::fire_due_timer(const std::vector<WaitState>& wait_states) {
  const WaitState* earliest = nullptr;
  for (const WaitState& wait_state : wait_states) {
    if (timer_deadlines_.contains(wait_state.handle) && get_time_until(wait_state) <= 0 &&
        (earliest == nullptr || get_time_until(wait_state) < get_time_until(*earliest)))
      earliest = &wait_state;
  }
  if (earliest == nullptr) return false;
  const std::int64_t period_ms = earliest->properties["after"];
  std::int64_t& deadline_ms = timer_deadlines_[earliest->handle];
  deadline_ms = (deadline_ms + period_ms > engine_.elapsed_ms ? deadline_ms : engine_.elapsed_ms) + period_ms;
  engine_.resume_wait_state(earliest->handle, VariableValue::object());
  record_events("a timer");
  return true;
}

void InstructionInterpreter::fire_event(const WaitState& wait_state, const VariableValue& variables) {
  steps.push_back(
      {"fire",
       format_instruction_arguments({{"type", ""}, {"id", wait_state.element->id}, {"variables", variables}}),
       true,
       {wait_state.element}});
  engine_.resume_wait_state(wait_state.handle, variables);
  record_events("its behaviour");
  run_until_quiescent();
}

bool InstructionInterpreter::apply_behaviour(const WaitState& wait_state, const Json& behaviour) {
  const Element& element = *wait_state.element;
  const auto failure_count = behaviour.value("fail", std::uint64_t{0});
  const std::string outcome = behaviour.value("then", behaviour.contains("errorCode") ? "error" : "complete");
  if (!handled_waits_.insert(wait_state.handle).second) return false;
  const auto retries_property = element.properties.find("retries");
  const std::uint64_t retries = retries_property == element.properties.end()
                                    ? 0
                                    : std::strtoull(retries_property->second.text.c_str(), nullptr, 10);
  if (failure_count != 0 && wait_state.is_work_item) {
    steps.push_back({"fail", fmt::format("{}, {}", element.id, format_count(failure_count, "time")), true, {&element}});
    if (failure_count >= (retries == 0 ? default_job_retries : retries)) {
      const auto last_event =
          std::ranges::find(history.events.rbegin(), history.events.rend(), &element, &EngineEvent::element);
      engine_.event_log.push_back({.kind = EngineEvent::Kind::Incident,
                                   .element = &element,
                                   .instance_id = last_event == history.events.rend() ? 0 : last_event->instance_id,
                                   .text = "its job has failed, and has no retries left"});
      record_events("");
      return true;
    }
  }
  if (outcome == "hold") return false;
  Json instruction{{"type", outcome}, {"id", element.id}, {"variables", behaviour.value("variables", Json::object())}};
  if (outcome == "error" && wait_state.is_work_item) {
    const Elements catch_events = find_catch_events(element, Element::Trigger::Error);
    instruction["errorCode"] =
        behaviour.value("errorCode", catch_events.empty() ? "" : catch_events.front()->subject.get_string_literal());
  }
  steps.push_back({outcome, format_instruction_arguments(instruction), true});
  complete_work_item(wait_state, instruction);
  record_events("its behaviour");
  return true;
}

bool InstructionInterpreter::apply_mock(const WaitState& wait_state) {
  const Element& element = *wait_state.element;
  const bool is_user_job = element.work_kind == WorkKind::User && !element.is_native_task;
  std::string name = wait_state.get_name();
  if (is_user_job && name.empty()) name = user_task_job_type;
  const auto found = mocks_.find({is_user_job ? WorkKind::Job : element.work_kind, name});
  if (found == mocks_.end()) return false;
  Json instruction = found->second;
  if (element.work_kind == WorkKind::Decision) {
    const Json output = instruction.value("decisionOutput", instruction.value("variables", Json::object()));
    instruction = {
        {"type", ""},
        {"id", wait_state.get_name()},
        {"variables", element.result_variable.empty() ? Json::object() : Json{{element.result_variable, output}}}};
  }
  steps.push_back(
      {instruction.contains("errorCode") ? "error" : "complete", format_instruction_arguments(instruction), true});
  complete_work_item(wait_state, instruction);
  record_events("the mock of " + escape_unprintable(wait_state.get_name()));
  return true;
}

void InstructionInterpreter::check_supported(const std::vector<WaitState>& wait_states) const {
  const auto unsupported_event = std::ranges::find(history.events, EngineEvent::Kind::Unsupported, &EngineEvent::kind);
  if (unsupported_event != history.events.end())
    throw UnsupportedError(
        fmt::format("stopped at {}. {}", unsupported_event->element->get_title(), unsupported_event->text));
  for (const WaitState& wait_state : wait_states) {
    const Element& element = *wait_state.element;
    if (!wait_state.is_work_item || element.has_job() || behaviours_.contains(element.id)) continue;
    throw UnsupportedError(
        element.work_kind == WorkKind::Call
            ? fmt::format("{} calls '{}', which is in no file beside the diagram; add MOCK_CHILD_PROCESS before this",
                          element.get_title(), escape_unprintable(wait_state.get_name()))
            : fmt::format("{} needs the decision '{}', and Cordon runs no DMN; add MOCK_DMN_DECISION before this",
                          element.get_title(), escape_unprintable(wait_state.get_name())));
  }
}

}  // namespace cordon::bpmn
