#include "bpmn/analysis/input_action.hpp"

#include <fmt/format.h>

#include "bpmn/expression/iso8601.hpp"
#include "support/text.hpp"

namespace cordon::bpmn {
namespace {

using ElementType = Element::Type;
using WorkKind = Element::WorkKind;
using Trigger = Element::Trigger;
using InputKind = InputAction::Kind;

std::optional<InputKind> get_input_kind(const Element& event) {
  switch (event.trigger) {
    case Trigger::Message:
    case Trigger::Signal: return event.subject ? InputKind::Publish : InputKind::TriggerEvent;
    case Trigger::Timer: return event.subject ? InputKind::AdvanceTime : InputKind::TriggerEvent;
    case Trigger::Condition: return event.condition ? InputKind::SetVariables : InputKind::TriggerEvent;
    case Trigger::Error:
    case Trigger::Escalation: {
      const bool is_thrown_by_tester =
          event.is(ElementType::Boundary) && (event.source->has_job() || event.source->work_kind == WorkKind::Decision);
      return is_thrown_by_tester && (event.trigger == Trigger::Escalation || event.source->is_native_task)
                 ? std::optional(InputKind::TriggerEvent)
                 : std::nullopt;
    }
    default: return {};
  }
}

}  // namespace

std::string InputAction::get_error_code() const {
  return catch_event->subject ? catch_event->subject.get_string_literal() : "ANY_ERROR";
}

std::string InputAction::describe(const VariableValue& variables) const {
  const std::string title = element->get_title();
  const std::string variables_suffix = variables.empty() ? "" : " with " + format_variables(variables);
  const std::string subject = escape_unprintable(element->subject.text);
  switch (kind) {
    case InputKind::Start: return fmt::format("Start at {}{}", title, variables_suffix);
    case InputKind::Complete: return fmt::format("Complete {}{}", title, variables_suffix);
    case InputKind::Mock: return fmt::format("Let a mock answer for {}{}", title, variables_suffix);
    case InputKind::ThrowError:
      return fmt::format("Throw the error '{}' from {}{}", escape_unprintable(get_error_code()), title,
                         variables_suffix);
    case InputKind::Publish:
      return fmt::format("{} '{}' to {}{}",
                         element->trigger == Trigger::Signal ? "Broadcast the signal" : "Publish the message", subject,
                         title, variables_suffix);
    case InputKind::AdvanceTime: return fmt::format("Wait until {} is due ({})", title, subject);
    case InputKind::SetVariables: return fmt::format("Set {} for {}", format_variables(variables), title);
    default: return fmt::format("Trigger {}{}", title, variables_suffix);
  }
}

std::vector<InputAction> collect_input_actions(const Diagram& diagram,
                                               const std::vector<DataFlowFacts>& dataflow_facts) {
  std::vector<InputAction> actions;
  const auto add_action = [&](InputKind kind, const Element& element, const Element* catch_event = nullptr) {
    const bool is_ad_hoc_entry = kind == InputKind::TriggerEvent && element.trigger == Trigger::None;
    const Element& receiver = catch_event == nullptr ? element : *catch_event;
    actions.push_back({kind, &element, catch_event,
                       is_ad_hoc_entry ? InputRows() : InputRows(dataflow_facts[receiver.index].input_domains)});
  };
  for (const Element& element : diagram.elements) {
    if (element.is(ElementType::Start) && element.scope->is(ElementType::Process)) {
      if (element.is_in_main_file) add_action(InputKind::Start, element);
      continue;
    }
    const bool is_mocked = element.work_kind == WorkKind::Decision ||
                           (element.work_kind == WorkKind::Call && diagram.find_called_process(element) == nullptr);
    if (element.has_job() || is_mocked) add_action(is_mocked ? InputKind::Mock : InputKind::Complete, element);
    for (const Element* catch_event :
         element.has_job() || is_mocked ? find_catch_events(element, Trigger::Error) : Elements()) {
      const bool is_direct = catch_event->source == &element;
      if (element.work_kind == WorkKind::Job ||
          (!element.is_native_task && (is_direct || element.work_kind == WorkKind::Call)))
        add_action(InputKind::ThrowError, element, catch_event);
    }
    const bool is_mocked_call = is_mocked && element.work_kind == WorkKind::Call;
    for (const Element* event : element.attached_events) {
      if (is_mocked_call && event->trigger == Trigger::Escalation) add_action(InputKind::TriggerEvent, *event);
    }
    const bool is_catch_event = element.is(ElementType::Catch) || element.is(ElementType::Boundary) ||
                                (element.is(ElementType::Start) && element.scope->is(ElementType::EventSubProcess));
    if (const std::optional<InputKind> kind = is_catch_event ? get_input_kind(element) : std::nullopt)
      add_action(*kind, element);
    for (const Element* entry : element.is(ElementType::AdHoc) && !element.key ? element.start_elements : Elements())
      add_action(InputKind::TriggerEvent, *entry);
  }
  return actions;
}

bool is_action_enabled(const EmbeddedEngine& engine, const Token& token, InputKind kind) {
  if (kind == InputKind::Complete || kind == InputKind::Mock || kind == InputKind::ThrowError)
    return engine.is_awaiting_work(token);
  const bool is_ad_hoc_entry = token.is(Token::Role::Subscribed) && token.element->scope->is(ElementType::AdHoc) &&
                               token.element->incoming.empty() && !token.element->is(ElementType::Boundary);
  return engine.is_awaiting_event(token) && (kind == InputKind::TriggerEvent || !is_ad_hoc_entry) &&
         (kind != InputKind::AdvanceTime || token.find_variable(internal_variable::timer_delay_ms) != nullptr);
}

void execute_input_action(const InputAction& action, TokenId token, const VariableValue& variables,
                          EmbeddedEngine& engine) {
  if (action.kind == InputKind::ThrowError) {
    engine.throw_bpmn_error(token, action.get_error_code(), variables);
    return;
  }
  if (action.kind == InputKind::SetVariables) {
    const TokenId instance_id = std::ranges::find(engine.tokens, token, &Token::id)->instance_id;
    engine.set_variables(instance_id, action.element->get_process(), variables, false);
    return;
  }
  if (action.kind != InputKind::Publish && action.kind != InputKind::AdvanceTime) {
    engine.resume_wait_state(token, variables);
    return;
  }
  std::vector<WaitState> wait_states = engine.get_wait_states();
  const WaitState own_wait_state = *std::ranges::find(wait_states, token, &WaitState::handle);
  if (action.kind == InputKind::Publish) {
    wait_states = find_receivers(engine, action.element->trigger, own_wait_state.get_name(),
                                 own_wait_state.properties.value("key", VariableValue()));
  } else {
    std::erase_if(wait_states, [&](const WaitState& wait_state) {
      return !wait_state.properties.contains("after") ||
             wait_state.properties["after"] > own_wait_state.properties["after"];
    });
    std::ranges::stable_sort(wait_states, {}, [](const WaitState& wait_state) {
      return wait_state.properties["after"].get<std::int64_t>();
    });
  }
  for (const WaitState& wait_state : wait_states) engine.resume_wait_state(wait_state.handle, variables);
}

std::string format_variable_value(const VariableValue& value) {
  constexpr std::size_t max_length = 120;
  return truncate_text(escape_unprintable(value.dump(-1, ' ', false, VariableValue::error_handler_t::replace)),
                       max_length);
}

std::string format_variables(const VariableValue& variables) {
  return join_strings(variables.items(), ", ", [](const auto& entry) {
    return escape_unprintable(entry.key()) + " = " + format_variable_value(entry.value());
  });
}

}  // namespace cordon::bpmn
