// This file implements the embedded engine's multi-instance activities and ad-hoc sub-processes.

#include <fmt/format.h>

#include "bpmn/engine/embedded_engine.hpp"
#include "support/text.hpp"

namespace cordon::bpmn {
namespace {

constexpr std::size_t max_multi_instances = 5000;

}  // namespace

void EmbeddedEngine::begin_multi_instance_body(TokenId body) {
  const Element& element = *get_token(body).element;
  const Element::MultiInstance& multi_instance = *element.multi_instance;
  VariableValue items = evaluate_in_scope(multi_instance.input_collection, body);
  const bool is_count = items.is_number_integer() && items >= 0 && !element.is_camunda_8;
  if (!is_count && !items.is_array())
    throw IncidentError(fmt::format("its collection '{}' is {}, and not a list",
                                    escape_unprintable(multi_instance.input_collection.text),
                                    truncate_text(items.dump(), 80)));
  const std::size_t instance_count = is_count ? items.get<std::size_t>() : items.size();
  if (instance_count > max_multi_instances)
    throw UnsupportedError(fmt::format("it has more than {} instances, which is the limit", max_multi_instances));
  set_local_variable(body, internal_variable::instance_items,
                     is_count ? VariableValue(VariableValue::array_t(instance_count)) : std::move(items));
  set_local_variable(body, internal_variable::started_instance_count, 0);
  if (!multi_instance.output_collection.empty())
    set_local_variable(body, multi_instance.output_collection, VariableValue::array_t(instance_count), &element);
  for (std::size_t started_count = 0;
       started_count < (multi_instance.is_sequential ? std::min<std::size_t>(instance_count, 1) : instance_count);
       ++started_count)
    start_next_instance(body);
  try_complete_scope(body);
}

void EmbeddedEngine::start_next_instance(TokenId body) {
  const Element& element = *get_token(body).element;
  const Element::MultiInstance& multi_instance = *element.multi_instance;
  const std::size_t index = *get_token(body).find_variable(internal_variable::started_instance_count);
  const VariableValue item = (*get_token(body).find_variable(internal_variable::instance_items))[index];
  set_local_variable(body, internal_variable::started_instance_count, index + 1);
  const TokenId id = activate_element(element, body, true);
  set_local_variable(id, "loopCounter", index + (element.is_camunda_8 ? 1 : 0), &element);
  if (!multi_instance.input_element.empty()) set_local_variable(id, multi_instance.input_element, item, &element);
  if (multi_instance.output_collection.empty()) return;
  set_local_variable(id, internal_variable::instance_index, index);
  // The variable that the output element reads is local to the instance.
  const Expression* root = &multi_instance.output_element.tree;
  while (root->is(Expression::Kind::Member)) root = root->operands.data();
  if (root->is(Expression::Kind::Name) && get_token(id).find_variable(root->name) == nullptr)
    set_local_variable(id, root->name, {}, &element);
}

void EmbeddedEngine::complete_instance(TokenId id) {
  const Element& element = *get_token(id).element;
  const Element::MultiInstance& multi_instance = *element.multi_instance;
  const TokenId body = get_token(id).parent_id;
  if (const VariableValue* old_results = get_token(body).find_variable(multi_instance.output_collection);
      old_results != nullptr && old_results->is_array()) {
    VariableValue results = *old_results;
    results[get_token(id).find_variable(internal_variable::instance_index)->get<std::size_t>()] =
        evaluate_or_unknown(multi_instance.output_element, id);
    set_local_variable(body, multi_instance.output_collection, std::move(results), &element);
  }
  const std::size_t instance_count = get_token(body).find_variable(internal_variable::instance_items)->size();
  const std::size_t started_count = *get_token(body).find_variable(internal_variable::started_instance_count);
  bool is_done = false;
  if (multi_instance.completion_condition) {
    const auto active_count = static_cast<std::size_t>(std::ranges::count_if(tokens, [&](const Token& token) {
      return token.parent_id == body && token.element == &element && token.id != id;
    }));
    VariableValue counts{{"numberOfTerminatedInstances", 0}};
    for (const std::string prefix : {"numberOf", "nrOf"}) {
      counts.update({{prefix + "Instances", element.is_camunda_8 ? started_count : instance_count},
                     {prefix + "ActiveInstances", active_count},
                     {prefix + "CompletedInstances", started_count - active_count}});
    }
    is_done = evaluate_condition(multi_instance.completion_condition, id, counts);
  }
  terminate_children(id);
  log_event(EngineEvent::Kind::Completed, get_token(id));
  remove_token(id);
  if (!is_done && started_count < instance_count) {
    start_next_instance(body);
    return;
  }
  if (is_done || is_idle(body)) complete_element(body);
}

void EmbeddedEngine::begin_ad_hoc(TokenId id) {
  const Element& element = *get_token(id).element;
  if (!element.key) {
    for (const Element* entry : element.start_elements) add_token(*entry, Token::Role::Subscribed, id);
    return;
  }
  const VariableValue ids = evaluate_in_scope(element.key, id);
  if (!ids.is_array())
    throw IncidentError(fmt::format("'{}' is not a list of ids", escape_unprintable(element.key.text)));
  for (const VariableValue& requested_id : ids) {
    const auto entry = std::ranges::find_if(element.start_elements,
                                            [&](const Element* candidate) { return requested_id == candidate->id; });
    if (entry == element.start_elements.end())
      throw IncidentError(fmt::format("it has no element {} to start", truncate_text(requested_id.dump(), 80)));
    activate_element(**entry, id);
  }
}

/// An ad-hoc sub-process that has a job completes only with that job.
void EmbeddedEngine::try_complete_ad_hoc(TokenId id) {
  const Element& element = *get_token(id).element;
  if (element.has_job()) return;
  if (element.condition && !evaluate_condition(element.condition, id)) return;
  if (is_idle(id) || (element.condition && element.cancels_remaining_instances)) complete_element(id);
}

}  // namespace cordon::bpmn
