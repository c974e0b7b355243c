// This file implements how the embedded engine throws and catches events.

#include <fmt/format.h>

#include "bpmn/engine/embedded_engine.hpp"
#include "bpmn/expression/iso8601.hpp"
#include "support/text.hpp"

namespace cordon::bpmn {
namespace {

using ElementType = Element::Type;
using Trigger = Element::Trigger;
using Role = Token::Role;

std::string to_unquoted_text(const VariableValue& value) {
  return value.is_string() ? value.get<std::string>() : value.dump();
}

}  // namespace

void EmbeddedEngine::subscribe_attached_events(TokenId id, bool is_for_subprocesses) {
  const Element& element = *get_token(id).element;
  const bool is_body = get_token(id).is(Role::MultiInstanceBody);
  for (const Element* event : element.attached_events) {
    if (event->is(ElementType::Start) != is_for_subprocesses ||
        (event->trigger == Trigger::Compensation && event->unsupported_reason.empty()))
      continue;
    if (element.multi_instance && event->is(ElementType::Boundary) != is_body) continue;
    const TokenId subscription_id = add_token(*event, Role::Subscribed, id);
    run_or_block_token(subscription_id, [&] { subscribe_event(subscription_id); });
    // Camunda 8 does not start an activity or a gateway unless all its events can be subscribed.
    if (is_for_subprocesses || !event->is_camunda_8 || !get_token(subscription_id).is(Role::Blocked) ||
        !event_log.back().is(EngineEvent::Kind::Incident))
      continue;
    const std::string reason = event_log.back().text;
    event_log.pop_back();
    for (const TokenId child : get_child_ids(id)) remove_token(child);
    throw IncidentError(fmt::format("{} cannot wait: {}", event->get_title(), reason));
  }
}

void EmbeddedEngine::subscribe_event(TokenId id) {
  const Element& event = *get_token(id).element;
  if (!event.unsupported_reason.empty()) throw UnsupportedError("Cordon cannot run it: " + event.unsupported_reason);
  if (event.trigger == Trigger::Timer && event.subject) set_timer(id);
  if (event.trigger != Trigger::Message || !event.key) return;
  const VariableValue key = evaluate_in_scope(event.key, id);
  if (!key.is_string() && !key.is_number())
    throw IncidentError(fmt::format("its correlation key '{}' is {}, and not a string or a number",
                                    escape_unprintable(event.key.text), truncate_text(key.dump(), 80)));
  set_local_variable(id, internal_variable::correlation_key, to_unquoted_text(key));
}

void EmbeddedEngine::set_timer(TokenId id) {
  const Element& event = *get_token(id).element;
  const std::string text = to_unquoted_text(evaluate_in_scope(event.subject, id));
  std::optional<std::int64_t> delay_ms;
  std::optional<int> repetition_count = 1;
  switch (event.timer_kind) {
    case Element::TimerKind::Duration: delay_ms = parse_duration(text); break;
    case Element::TimerKind::Date:
      delay_ms = parse_timestamp(text);
      if (delay_ms) *delay_ms -= clock_start_ms + elapsed_ms;
      break;
    case Element::TimerKind::Cycle: {
      const std::optional<TimerCycle> cycle = split_cycle(text);
      if (!cycle) {
        set_local_variable(id, internal_variable::timer_unsupported_reason,
                           fmt::format("Cordon cannot tell when the cycle '{}' is due", escape_unprintable(text)));
        return;
      }
      delay_ms = parse_duration(cycle->period);
      repetition_count = cycle->repetition_count;
      break;
    }
  }
  if (!delay_ms)
    throw IncidentError(fmt::format("its time '{}' is not in ISO 8601", truncate_text(escape_unprintable(text), 80)));
  set_local_variable(id, internal_variable::timer_delay_ms, std::max<std::int64_t>(*delay_ms, 0));
  if (repetition_count && !event.is_interrupting)
    set_local_variable(id, internal_variable::timer_repetitions_left, *repetition_count);
}

void EmbeddedEngine::trigger_event(TokenId id, const VariableValue& variables) {
  const Element& event = *get_token(id).element;
  const TokenId owner_id = get_token(id).parent_id;
  if (get_token(owner_id).element == event.scope && !event.is(ElementType::Start)) {
    // The subscription is an element that an ad-hoc sub-process may activate.
    activate_element(event, owner_id);
    return;
  }
  TokenId scope = get_token(owner_id).parent_id;
  if (!event.is_interrupting) {
    const VariableValue* const remaining_count = get_token(id).find_variable(internal_variable::timer_repetitions_left);
    const bool is_last = event.trigger == Trigger::Condition || (remaining_count != nullptr && *remaining_count <= 1);
    if (remaining_count != nullptr)
      set_local_variable(id, internal_variable::timer_repetitions_left, remaining_count->get<int>() - 1);
    if (is_last) remove_token(id);
  } else if (event.is(ElementType::Start)) {
    for (const TokenId child : get_child_ids(owner_id)) {
      if (!get_token(child).is(Role::Compensable) &&
          !(get_token(child).is(Role::Subscribed) && get_token(child).element->is(ElementType::Boundary)))
        terminate_token(child);
    }
  } else if (event.is(ElementType::Catch)) {
    terminate_children(owner_id);
    log_event(EngineEvent::Kind::Completed, get_token(owner_id));
    event_log.push_back({EngineEvent::Kind::FlowTaken,
                         *std::ranges::find(event.incoming, get_token(owner_id).element, &Element::source),
                         get_token(owner_id).instance_id});
    remove_token(owner_id);
  } else {
    terminate_token(owner_id);
  }
  if (event.is(ElementType::Start)) {
    scope = activate_element(*event.scope, owner_id);
    operations_.pop_back();
    run_or_block_token(scope, [&] { prepare_token(scope, true); });
  }
  const TokenId catch_token_id = activate_element(event, scope, true);
  if (event.is(ElementType::Catch)) set_local_variable(catch_token_id, internal_variable::has_caught_event, true);
  receive_variables(catch_token_id, variables);
}

void EmbeddedEngine::deliver_event(TokenId id) {
  if (get_token(id).is(Role::Subscribed)) {
    trigger_event(id, {});
  } else {
    operations_.push_back({OperationKind::Complete, id});
  }
}

void EmbeddedEngine::throw_event(TokenId id) {
  const Element& event = *get_token(id).element;
  const TokenId scope = get_token(id).parent_id;
  const auto get_event_name = [&] {
    return event.subject ? to_unquoted_text(evaluate_in_scope(event.subject, id)) : "";
  };
  switch (event.trigger) {
    case Trigger::Error:
      if (propagate_throw(id, event.trigger, get_event_name(), {})) return;
      // Camunda 7 treats it as a none end event.
      if (event.is_camunda_8)
        throw IncidentError(fmt::format("nothing catches the error '{}'", escape_unprintable(get_event_name())));
      break;
    case Trigger::Escalation: propagate_throw(id, event.trigger, get_event_name(), {}); break;
    case Trigger::Signal:
      for (const WaitState& wait_state : find_receivers(*this, event.trigger, get_event_name(), {})) {
        if (find_token(wait_state.handle) != nullptr) deliver_event(wait_state.handle);
      }
      break;
    case Trigger::Compensation: start_compensation(id); return;
    case Trigger::Terminate:
      for (const TokenId other : get_child_ids(scope)) {
        if (other != id && get_token(other).keeps_scope_active()) terminate_token(other);
      }
      break;
    default: break;
  }
  if (find_token(id) != nullptr) complete_element(id);
}

/// The nearest scope has priority. Within it, an event sub-process precedes a boundary event, and a matching code
/// precedes a catch-all.
bool EmbeddedEngine::propagate_throw(TokenId from, Trigger kind, const std::string& code,
                                     const VariableValue& variables) {
  for (TokenId scope = from; scope != 0; scope = get_token(scope).parent_id) {
    std::map<std::pair<bool, bool>, TokenId> catchers;
    for (const TokenId child : get_child_ids(scope)) {
      const Element& event = *get_token(child).element;
      if (get_token(child).is(Role::Subscribed) && event.trigger == kind &&
          (event.is(ElementType::Boundary) || event.is(ElementType::Start)) &&
          (!event.subject || event.subject.get_string_literal() == code))
        catchers.try_emplace({event.is(ElementType::Boundary), !event.subject}, child);
    }
    if (catchers.empty()) continue;
    const TokenId catcher = catchers.begin()->second;
    VariableValue payload = variables;
    if (const std::string& name = get_token(catcher).element->result_variable; !name.empty()) payload[name] = code;
    trigger_event(catcher, payload);
    return true;
  }
  return false;
}

void EmbeddedEngine::register_compensable(const Token& completed) {
  if (completed.element->is(ElementType::Process)) return;
  // A sub-process that has its own handler is compensated by that handler alone.
  const auto own_handler = std::ranges::find_if(completed.element->attached_events, [](const Element* event) {
    return event->trigger == Trigger::Compensation && event->target != nullptr;
  });
  if (own_handler != completed.element->attached_events.end()) {
    add_token(**own_handler, Role::Compensable, completed.parent_id);
    return;
  }
  for (const TokenId child : get_child_ids(completed.id)) {
    if (get_token(child).is(Role::Compensable))
      add_token(*get_token(child).element, Role::Compensable, completed.parent_id);
  }
}

/// All handlers start at once, as in Camunda 8. The throw event completes when they have completed.
void EmbeddedEngine::start_compensation(TokenId id) {
  const Element* const target_activity = get_token(id).element->target;
  TokenId scope = get_token(id).parent_id;
  if (get_token(scope).element->is(ElementType::EventSubProcess)) scope = get_token(scope).parent_id;
  for (const TokenId child : get_child_ids(scope)) {
    if (!get_token(child).is(Role::Compensable)) continue;
    const Element& boundary = *get_token(child).element;
    const Element* enclosing = boundary.source;
    while (enclosing != nullptr && enclosing != target_activity) enclosing = enclosing->scope;
    if (enclosing != target_activity) continue;
    remove_token(child);
    for (const EngineEvent::Kind kind : {EngineEvent::Kind::Activated, EngineEvent::Kind::Completed})
      event_log.push_back({kind, &boundary, get_token(id).instance_id});
    activate_element(*boundary.target, id);
  }
  try_complete_scope(id);
}

bool EmbeddedEngine::try_conditional_events() {
  for (const Token& token : tokens) {
    if (token.element->trigger != Trigger::Condition || !token.element->condition || !is_awaiting_event(token))
      continue;
    const TokenId id = token.id;
    try {
      if (evaluate_in_scope(token.element->condition, id) != true) continue;
    } catch (const IncidentError&) {
      continue;  // A variable of the condition is not set yet.
    } catch (const UnsupportedError& error) {
      block_token(id, EngineEvent::Kind::Unsupported, error.what());
      continue;
    }
    deliver_event(id);
    return true;
  }
  return false;
}

}  // namespace cordon::bpmn
