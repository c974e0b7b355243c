#include "bpmn/engine/embedded_engine.hpp"

#include <fmt/format.h>

#include "support/text.hpp"

namespace cordon::bpmn {
namespace {

using ElementType = Element::Type;
using WorkKind = Element::WorkKind;
using Role = Token::Role;
using EventKind = EngineEvent::Kind;

constexpr std::size_t max_operations = 200'000;
constexpr std::size_t max_live_tokens = 20'000;
constexpr int max_call_depth = 50;

}  // namespace

void EmbeddedEngine::start_instance(const Elements& start_elements, const VariableValue& variables) {
  const Element& first = *start_elements.front();
  const TokenId process = activate_element(first.get_process(), 0);
  operations_.clear();
  const bool has_payload = first.is(ElementType::Start) &&
                           (first.trigger == Element::Trigger::Message || first.trigger == Element::Trigger::Signal);
  if (!has_payload) propagate_variables(process, variables);
  run_or_block_token(process, [&] { prepare_token(process, first.is(ElementType::Start)); });
  for (const Element* start_element : start_elements) {
    const TokenId id = activate_element(*start_element, enter_scope(*start_element->scope, process));
    if (has_payload) receive_variables(id, variables);
  }
  run_operations();
}

TokenId EmbeddedEngine::enter_scope(const Element& scope, TokenId instance) {
  const auto existing = std::ranges::find_if(tokens, [&](const Token& token) {
    return token.element == &scope && token.instance_id == instance && token.keeps_scope_active();
  });
  if (existing != tokens.end()) return existing->id;
  const TokenId id = activate_element(scope, enter_scope(*scope.scope, instance), true);
  operations_.pop_back();
  run_or_block_token(id, [&] { prepare_token(id, false); });
  return id;
}

void EmbeddedEngine::resume_wait_state(TokenId handle, const VariableValue& variables) {
  if (find_token(handle) == nullptr) return;
  const Element& element = *get_token(handle).element;
  if (get_token(handle).is(Role::Subscribed)) {
    trigger_event(handle, variables);
  } else {
    const bool discards_results =
        element.work_kind == WorkKind::Call && !element.propagates_all_outputs && element.outputs.empty();
    if (!discards_results) receive_variables(handle, variables);
    complete_element(handle);
  }
  run_operations();
}

void EmbeddedEngine::throw_bpmn_error(TokenId handle, const std::string& code, const VariableValue& variables) {
  if (!propagate_throw(handle, Element::Trigger::Error, code, variables))
    block_token(handle, EventKind::Incident, fmt::format("nothing catches the error '{}'", escape_unprintable(code)));
  run_operations();
}

bool EmbeddedEngine::set_variables(TokenId instance, const Element& element, const VariableValue& variables,
                                   bool is_local) {
  const auto found = std::ranges::find_if(tokens, [&](const Token& token) {
    return token.instance_id == instance && token.element == &element && token.keeps_scope_active();
  });
  if (found == tokens.end()) return false;
  const TokenId id = found->id;
  if (is_local) {
    for (const auto& [name, value] : variables.items()) set_local_variable(id, name, value);
  } else {
    propagate_variables(id, variables);
  }
  run_operations();
  return true;
}

bool EmbeddedEngine::is_awaiting_work(const Token& token) const {
  const Element& element = *token.element;
  if (!token.is(Role::Active) || element.work_kind == WorkKind::None) return false;
  if (element.work_kind == WorkKind::Call || element.is(ElementType::AdHoc)) return is_idle(token.id);
  return element.work_kind != WorkKind::Script;
}

bool EmbeddedEngine::is_awaiting_event(const Token& token) const {
  return token.is(Role::Subscribed) || (token.is(Role::Active) && token.element->is(ElementType::Catch));
}

std::vector<WaitState> EmbeddedEngine::get_wait_states() {
  std::vector<WaitState> wait_states;
  for (const Token& token : tokens) {
    const bool is_work_item = is_awaiting_work(token);
    if (!is_work_item && !is_awaiting_event(token)) continue;
    const Element& element = *token.element;
    WaitState& wait_state = wait_states.emplace_back(token.id, &element, VariableValue::object(), is_work_item);
    const bool is_ad_hoc_entry = token.is(Role::Subscribed) && get_token(token.parent_id).element == element.scope &&
                                 !element.is(ElementType::Start);
    if (!is_ad_hoc_entry) wait_state.properties["name"] = evaluate_or_unknown(element.subject, token.id);
    for (const auto& [property, variable] : {std::pair("key", internal_variable::correlation_key),
                                             {"after", internal_variable::timer_delay_ms},
                                             {"refused", internal_variable::timer_unsupported_reason}}) {
      if (const VariableValue* value = token.find_variable(variable)) wait_state.properties[property] = *value;
    }
    for (const auto& [name, expression] : element.properties) {
      if (is_work_item && element.work_kind == WorkKind::User)
        wait_state.properties[name] = evaluate_or_unknown(expression, token.id);
    }
  }
  return wait_states;
}

void EmbeddedEngine::run_operations() {
  for (std::size_t operation_index = 0;
       operation_index < operations_.size() || try_inclusive_joins() || try_conditional_events(); ++operation_index) {
    if (operation_index == operations_.size()) break;
    const auto [kind, id] = operations_[operation_index];
    if (find_token(id) == nullptr || get_token(id).is(Role::Blocked)) continue;
    if (operation_index > max_operations || tokens.size() > max_live_tokens) {
      block_token(id, EventKind::Livelock, "it is part of a loop that never waits");
      break;
    }
    run_or_block_token(id, [&] {
      switch (kind) {
        case OperationKind::Arrive: arrive_at_target(id); return;
        case OperationKind::Begin: begin_element(id); return;
        case OperationKind::Complete: complete_element(id); return;
        case OperationKind::TryCompleteScope: try_complete_scope(id); return;
      }
    });
  }
  operations_.clear();
}

void EmbeddedEngine::block_token(TokenId id, EventKind kind, std::string reason) {
  if (find_token(id) == nullptr) return;
  log_event(kind, get_token(id), std::move(reason));
  get_token(id).role = Role::Blocked;
}

TokenId EmbeddedEngine::activate_element(const Element& element, TokenId scope, bool is_instance) {
  const TokenId id =
      add_token(element, element.multi_instance && !is_instance ? Role::MultiInstanceBody : Role::Active, scope);
  log_event(EventKind::Activated, tokens.back());
  operations_.push_back({OperationKind::Begin, id});
  return id;
}

void EmbeddedEngine::prepare_token(TokenId id, bool has_start_event) {
  const Element& element = *get_token(id).element;
  if (!element.unsupported_reason.empty())
    throw UnsupportedError("Cordon cannot run it: " + element.unsupported_reason);
  if (!element.inputs.empty() && !get_token(id).is(Role::MultiInstanceBody)) {
    const VariableValue inputs = apply_mappings(element.inputs, id, false);
    for (const auto& [name, value] : inputs.items()) set_local_variable(id, name, value, &element);
  }
  subscribe_attached_events(id, false);
  if (!has_start_event) subscribe_attached_events(id, true);
}

void EmbeddedEngine::begin_element(TokenId id) {
  const Element& element = *get_token(id).element;
  prepare_token(id, !element.start_elements.empty() && element.start_elements.front()->is(ElementType::Start));
  if (get_token(id).is(Role::MultiInstanceBody)) {
    begin_multi_instance_body(id);
    return;
  }
  if (element.is(ElementType::AdHoc)) {
    begin_ad_hoc(id);
    return;
  }
  if (element.is_scope()) {
    const auto is_none_start = [](const Element* start) {
      return !start->is(ElementType::Start) || start->trigger == Element::Trigger::None;
    };
    for (const Element* start : element.start_elements) {
      if (is_none_start(start) || element.start_elements.size() == 1) activate_element(*start, id);
    }
    if (is_idle(id) && element.is(ElementType::Process)) throw IncidentError("it has no plain start event");
    try_complete_scope(id);
    return;
  }
  if (element.work_kind == WorkKind::Call) {
    start_called_process(id);
    return;
  }
  if (element.work_kind == WorkKind::User && element.is_camunda_8) validate_assignment(id);
  if (element.work_kind == WorkKind::Script && !element.result_variable.empty())
    receive_variables(id, {{element.result_variable, evaluate_or_unknown(element.subject, id)}}, &element);
  if (element.is(ElementType::EventGateway) ||
      (element.work_kind != WorkKind::None && element.work_kind != WorkKind::Script))
    return;
  if (element.is(ElementType::Catch) && element.trigger != Element::Trigger::Link &&
      get_token(id).find_variable(internal_variable::has_caught_event) == nullptr) {
    subscribe_event(id);
    return;
  }
  if (element.is(ElementType::Throw) || element.is(ElementType::End)) {
    throw_event(id);
    return;
  }
  complete_element(id);
}

void EmbeddedEngine::validate_assignment(TokenId id) {
  for (const auto& [name, expression] : get_token(id).element->properties) {
    const bool is_list = name == "candidateGroups";
    if ((!is_list && name != "assignee") || !expression.text.starts_with('=')) continue;
    const VariableValue value = evaluate_or_unknown(expression, id);
    const auto is_text = [](const VariableValue& candidate) { return candidate.is_string() || is_unknown(candidate); };
    if (is_unknown(value) || (is_list ? value.is_array() && std::ranges::all_of(value, is_text) : is_text(value)))
      continue;
    throw IncidentError(fmt::format("its {} '{}' is {}, and not {}", name, escape_unprintable(expression.text),
                                    truncate_text(value.dump(), 80), is_list ? "a list of strings" : "a string"));
  }
}

void EmbeddedEngine::start_called_process(TokenId id) {
  const Element& element = *get_token(id).element;
  const VariableValue name = evaluate_in_scope(element.subject, id);
  const Element* const called_process = name.is_string() ? diagram_.find_process(name.get<std::string>()) : nullptr;
  if (called_process == nullptr || stubbed_ids.contains(called_process->id) || stubbed_ids.contains(element.id)) return;
  int depth = 0;
  for (const Token* caller = &get_token(id); caller != nullptr;
       caller = find_token(get_token(caller->instance_id).parent_id))
    ++depth;
  if (depth > max_call_depth) {
    block_token(id, EventKind::Livelock, fmt::format("calls nest more than {} deep", max_call_depth));
    return;
  }
  VariableValue input_variables;
  if (element.propagates_all_inputs) {
    input_variables = collect_visible_variables(id);
  } else if (get_token(id).variables) {
    input_variables = *get_token(id).variables;
  }
  propagate_variables(activate_element(*called_process, id), input_variables, &element);
}

void EmbeddedEngine::receive_variables(TokenId id, const VariableValue& variables, const Element* cause) {
  if (variables.empty()) return;
  const Element& element = *get_token(id).element;
  const bool is_local = element.work_kind == WorkKind::Call ? !element.propagates_all_outputs
                                                            : element.is_camunda_8 && !element.outputs.empty();
  if (!is_local) {
    propagate_variables(id, variables, cause);
    return;
  }
  for (const auto& [name, value] : variables.items()) set_local_variable(id, name, value, cause);
}

void EmbeddedEngine::complete_element(TokenId id) {
  const Element& element = *get_token(id).element;
  const TokenId scope = get_token(id).parent_id;
  const bool is_instance =
      element.multi_instance && !get_token(id).is(Role::MultiInstanceBody) && get_token(scope).element == &element;
  if (!element.outputs.empty() && !get_token(id).is(Role::MultiInstanceBody))
    propagate_variables(is_instance || scope == 0 ? id : scope, apply_mappings(element.outputs, id, true), &element);
  if (element.is(ElementType::Start)) subscribe_attached_events(scope, true);
  if (is_instance) {
    complete_instance(id);
    return;
  }
  if (get_token(id).is(Role::MultiInstanceBody)) {
    const std::string& collection = element.multi_instance->output_collection;
    if (const VariableValue* results = get_token(id).find_variable(collection))
      propagate_variables(scope, {{collection, *results}}, &element);
  }
  if (!choose_flows(id)) return;
  if (element.is(ElementType::Process) && scope != 0) {
    const Element& caller = *get_token(scope).element;
    if (caller.propagates_all_outputs || !caller.outputs.empty())
      receive_variables(scope, collect_visible_variables(id), &caller);
  }
  const Token completed = get_token(id);
  if (element.is_scope() || !element.attached_events.empty()) register_compensable(completed);
  if (element.type != ElementType::Task || element.multi_instance || !element.attached_events.empty())
    terminate_children(id);
  log_event(EventKind::Completed, completed);
  remove_token(id);
  if (std::ranges::contains(terminate_after_elements, &element)) {
    terminate_token(completed.instance_id);
    return;
  }
  for (const Element* flow : chosen_flows_) {
    operations_.push_back({OperationKind::Arrive, add_token(*flow, Role::Active, scope)});
    log_event(EventKind::FlowTaken, tokens.back());
  }
  if (element.trigger == Element::Trigger::Link && element.target != nullptr) activate_element(*element.target, scope);
  if (chosen_flows_.empty() && scope != 0) operations_.push_back({OperationKind::TryCompleteScope, scope});
}

/// Stores in `chosen_flows_` the outgoing flows that the token takes. If none can be taken, blocks it and returns
/// false.
bool EmbeddedEngine::choose_flows(TokenId id) {
  const Element& element = *get_token(id).element;
  chosen_flows_.clear();
  // Camunda 8 evaluates conditions only at exclusive and inclusive gateways.
  const bool evaluates_conditions = element.is(ElementType::Exclusive) || element.is(ElementType::Inclusive) ||
                                    (!element.is_camunda_8 && !element.is(ElementType::Parallel));
  for (const Element* flow : element.outgoing) {
    if (evaluates_conditions && flow == element.default_flow) continue;
    if (chosen_flows_.empty() || !element.is(ElementType::Exclusive)) {
      if (!evaluates_conditions || !flow->condition || evaluate_condition(flow->condition, id))
        chosen_flows_.push_back(flow);
    } else if (!flow->condition || evaluate_or_unknown(flow->condition, id) == true) {
      event_log.push_back({.kind = EventKind::Overlap,
                           .element = flow,
                           .instance_id = get_token(id).instance_id,
                           .cause = chosen_flows_.front()});
    }
  }
  if (chosen_flows_.empty() && element.default_flow != nullptr) chosen_flows_.push_back(element.default_flow);
  if (!chosen_flows_.empty() || element.outgoing.empty()) return true;
  block_token(id, EventKind::NoOutgoingFlow, "none of its conditions holds, and it has no default flow");
  return false;
}

void EmbeddedEngine::arrive_at_target(TokenId id) {
  const Element& target = *get_token(id).element->target;
  const TokenId scope = get_token(id).parent_id;
  if (target.is_join()) {
    // An inclusive join is tried only when no operation is left.
    if (target.is(ElementType::Parallel)) try_join(target, scope);
    return;
  }
  remove_token(id);
  activate_element(target, scope);
}

/// Activates `gateway` if it is ready, and returns whether it was. An inclusive join waits for every token that can
/// reach an incoming flow without a token, and none with a token (BPMN 2.0, 13.3.3).
bool EmbeddedEngine::try_join(const Element& gateway, TokenId scope) {
  const auto find_token_on = [&](const Element* flow) {
    return std::ranges::find_if(tokens,
                                [&](const Token& token) { return token.element == flow && token.parent_id == scope; });
  };
  const auto has_token = [&](const Element* flow) { return find_token_on(flow) != tokens.end(); };
  const auto is_awaited = [&](const Token& token) {
    if (token.parent_id != scope || !token.keeps_scope_active()) return false;
    const auto [reachable, is_new] = reachability_cache_.try_emplace({&gateway, token.element});
    if (is_new)
      reachable->second = compute_reachable_elements(diagram_, {token.element},
                                                     [&](const Element& candidate) { return &candidate == &gateway; });
    const auto is_reachable = [&](const Element* flow) { return reachable->second[flow->index]; };
    return std::ranges::any_of(gateway.incoming, is_reachable) &&
           std::ranges::none_of(gateway.incoming,
                                [&](const Element* flow) { return is_reachable(flow) && has_token(flow); });
  };
  if (gateway.is(ElementType::Parallel) ? !std::ranges::all_of(gateway.incoming, has_token)
                                        : std::ranges::any_of(tokens, is_awaited))
    return false;
  for (const Element* flow : gateway.incoming) {
    if (has_token(flow)) tokens.erase(find_token_on(flow));
  }
  activate_element(gateway, scope);
  return true;
}

bool EmbeddedEngine::try_inclusive_joins() {
  return std::ranges::any_of(tokens, [&](const Token& token) {
    const Element& flow = *token.element;
    return flow.is(ElementType::Flow) && flow.target->is(ElementType::Inclusive) &&
           try_join(*flow.target, token.parent_id);
  });
}

void EmbeddedEngine::try_complete_scope(TokenId scope) {
  if (get_token(scope).element->is(ElementType::AdHoc) && !get_token(scope).is(Role::MultiInstanceBody)) {
    try_complete_ad_hoc(scope);
    return;
  }
  if (is_idle(scope)) complete_element(scope);
}

void EmbeddedEngine::terminate_children(TokenId id) {
  for (const TokenId child : get_child_ids(id)) terminate_token(child);
}

void EmbeddedEngine::terminate_token(TokenId id) {
  terminate_children(id);
  if (get_token(id).keeps_scope_active() && !get_token(id).element->is(ElementType::Flow))
    log_event(EventKind::Terminated, get_token(id));
  remove_token(id);
}

}  // namespace cordon::bpmn
