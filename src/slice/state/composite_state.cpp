#include "slice/state/composite_state.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "dsl/operators.hpp"
#include "support/assert.hpp"
#include "support/error.hpp"
#include "support/text.hpp"
#include "value/packing.hpp"
#include "value/types.hpp"

namespace cordon::slice {
namespace {

using Role = ModelDescription::Role;

constexpr std::uint32_t first_interned_response_id = (OutcomeCollector::max_inline_response_size + 1)
                                                     << OutcomeCollector::inline_size_shift;
constexpr std::size_t max_goal_count = 63;

std::string join_to_string(const CompositeState::ComponentStates& component_states) {
  Buffer<char> data;
  CompositeState::join_components(component_states, data);
  return std::string(to_bytes(data));
}

}  // namespace

ModelComposition::ModelComposition(const Models& models, ModelSet used_models, double timeout_seconds)
    : rule_timeout_seconds(timeout_seconds) {
  for (std::size_t model = 0; model < models.size(); ++model) {
    if (((used_models >> model) & 1U) == 0) continue;
    Component& component = components.emplace_back(model, models[model], std::vector<std::string>(), goals.size());
    for (const ModelDescription::Property& property : component.model->get_description().properties) {
      component.violation_messages.push_back(fmt::format("the invariant {} is broken", quote_string(property.name)));
      if (property.role == Role::Sometimes) goals.emplace_back(property.name);
    }
  }
  if (goals.size() > max_goal_count)
    throw Error(fmt::format("the models of one machine may have at most {} 'sometimes' conditions", max_goal_count));
}

std::size_t ModelComposition::find_component_index(std::size_t model_index) const {
  const auto found = std::ranges::find(components, model_index, &Component::model_index);
  CORDON_ASSERT(found != components.end());
  return found - components.begin();
}

CompositeState::CompositeState(const ModelComposition& models) : composition(models) {
  for (const ModelComposition::Component& component : composition.components)
    instances_.emplace_back(component.model->create_instance(composition.rule_timeout_seconds));
}

CompositeState::ComponentStates CompositeState::split_components(Bytes data) const {
  ComponentStates component_states;
  while (component_states.size() + 1 < instances_.size()) component_states.push_back(unpack_sized_bytes(data));
  if (!instances_.empty()) component_states.push_back(data);
  return component_states;
}

void CompositeState::join_components(const ComponentStates& component_states, Buffer<char>& data) {
  for (const Bytes& component_state : component_states) {
    std::string size;
    if (&component_state != &component_states.back()) pack_count(component_state.size(), size);
    data.append(size.data(), size.size());
    data.append(component_state.data(), component_state.size());
  }
}

std::string CompositeState::overlay_components(Bytes data, Bytes other, ModelSet selected_models) const {
  ComponentStates component_states = split_components(data);
  const ComponentStates other_states = split_components(other);
  for (std::size_t component_index = 0; component_index < component_states.size(); ++component_index) {
    if (((selected_models >> composition.components[component_index].model_index) & 1U) != 0)
      component_states[component_index] = other_states[component_index];
  }
  return join_to_string(component_states);
}

ModelSet CompositeState::find_differing_models(Bytes data, Bytes other) const {
  const ComponentStates component_states = split_components(data);
  const ComponentStates other_states = split_components(other);
  ModelSet differing_models = 0;
  for (std::size_t component_index = 0; component_index < component_states.size(); ++component_index)
    differing_models |= ModelSet{component_states[component_index] != other_states[component_index]}
                        << composition.components[component_index].model_index;
  return differing_models;
}

std::string CompositeState::get_initial_data() {
  std::vector<Buffer<char>> buffers(instances_.size());
  ComponentStates component_states;
  for (std::size_t component_index = 0; component_index < instances_.size(); ++component_index) {
    instances_[component_index]->append_initial_state(buffers[component_index]);
    component_states.push_back(to_bytes(buffers[component_index]));
  }
  return join_to_string(component_states);
}

void CompositeState::reject_filtered_initial_state(Bytes data) {
  if (evaluate_state(data).state_properties.error != nullptr) return;
  const ComponentStates component_states = split_components(data);
  for (std::size_t component_index = 0; component_index < component_states.size(); ++component_index) {
    if (const std::optional<std::string> filter =
            find_failing_filter(component_index, component_states[component_index])) {
      throw Error(fmt::format("the initial state of {} fails its filter '{}'",
                              composition.components[component_index].model->get_description().name, *filter),
                  "change the filter, or the values that the fields start with");
    }
  }
}

std::optional<std::string> CompositeState::find_failing_filter(std::size_t component_index, Bytes component_state) {
  const std::span<const ModelDescription::Property> properties =
      composition.components[component_index].model->get_description().properties;
  for (std::uint32_t index = 0; index < properties.size(); ++index) {
    if (properties[index].role == Role::Filter && read_property(component_index, component_state, index).number == 0)
      return properties[index].name;
  }
  return {};
}

CompositeState::CompositeEvaluation CompositeState::evaluate_state(Bytes data) {
  // The caller may be iterating over the outcomes, so they are saved and restored.
  Buffer<Outcome> saved_outcomes = std::move(entries);
  const std::uint32_t saved_filtered_count = filtered_count;
  CompositeEvaluation evaluation;
  const ComponentStates component_states = split_components(data);
  for (std::size_t component_index = 0; component_index < component_states.size(); ++component_index)
    merge_evaluation(component_index,
                     fire_calls(component_index, data, component_states[component_index], {}, scratch_), evaluation);
  entries = std::move(saved_outcomes);
  filtered_count = saved_filtered_count;
  return evaluation;
}

Value CompositeState::read_property(std::size_t component_index, Bytes component_state, std::uint32_t index) {
  scratch_.clear();
  const ModelDescription::Property& property =
      composition.components[component_index].model->get_description().properties[index];
  try {
    instances_[component_index]->read_property(component_state, index, scratch_);
  } catch (ModelFailure& failure) {
    failure.failed_call = describe_condition(property);
    throw;
  }
  return decode_value(to_bytes(scratch_), *property.type);
}

Value CompositeState::to_value(Bytes data, Role role) {
  Value result{.kind = Value::Kind::Struct};
  const ComponentStates component_states = split_components(data);
  for (std::size_t component_index = 0; component_index < component_states.size(); ++component_index) {
    const ModelDescription& model = composition.components[component_index].model->get_description();
    const std::string prefix =
        component_states.size() > 1 && role == Role::Probe ? get_unqualified_name(model.name) + '.' : "";
    Value state = role == Role::Probe ? decode_value(component_states[component_index], *model.state_type) : Value();
    for (std::size_t i = 0; i < state.items.size(); ++i)
      result.add_field(prefix + state.fields[i], std::move(state.items[i]));
    for (std::uint32_t index = 0; index < model.properties.size(); ++index) {
      if (model.properties[index].role != role) continue;
      try {
        result.add_field(prefix + model.properties[index].name,
                         read_property(component_index, component_states[component_index], index));
      } catch (const ModelFailure& failure) {
        // A probe is likely to fail in an error state, which must still be shown.
        if (role != Role::Probe)
          throw Error(fmt::format("the observer '{}' {}, in the state {}", model.properties[index].name, failure.what(),
                                  to_text(to_value(data, Role::Probe))));
        result.add_field(prefix + model.properties[index].name, {.kind = Value::Kind::Thrown, .text = failure.what()});
      }
    }
  }
  return result;
}

void CompositeState::pack_observations(Bytes data, std::string& values) {
  const ComponentStates component_states = split_components(data);
  for (std::size_t component_index = 0; component_index < component_states.size(); ++component_index) {
    const std::span properties = composition.components[component_index].model->get_description().properties;
    for (std::uint32_t index = 0; index < properties.size(); ++index) {
      if (properties[index].role != Role::Observer) continue;
      scratch_.clear();
      instances_[component_index]->read_property(component_states[component_index], index, scratch_);
      pack_count(scratch_.size(), values);
      values += to_bytes(scratch_);
    }
  }
}

std::vector<LivenessObligation> CompositeState::collect_obligations(Bytes data) {
  std::vector<LivenessObligation> found;
  const ComponentStates component_states = split_components(data);
  for (std::size_t component_index = 0; component_index < component_states.size(); ++component_index) {
    const ModelComposition::Component& component = composition.components[component_index];
    const std::span properties = component.model->get_description().properties;
    for (std::uint32_t index = 0; index < properties.size(); ++index) {
      const Role role = properties[index].role;
      if (role != Role::Obligations && role != Role::Eventually && role != Role::Recurring) continue;
      const Value value = read_property(component_index, component_states[component_index], index);
      for (const Value& obligation : value.items)
        found.push_back({component.make_obligation_key(obligation.items[0].text), obligation.items[1].text});
      if (value != Value::make_bool(false)) continue;
      found.push_back({component.make_obligation_key(std::to_string(index)),
                       fmt::format("{} {}", quote_string(properties[index].name),
                                   role == Role::Eventually ? "has never held" : "does not hold"),
                       role == Role::Eventually});
    }
  }
  return found;
}

Value CompositeState::read_field(Bytes data, const dsl::Expr& field) {
  const std::size_t component_index = composition.find_component_index(field.model_index);
  const ModelDescription& model = composition.components[component_index].model->get_description();
  const Bytes component_state = split_components(data)[component_index];
  const Value state = decode_value(component_state, *model.state_type);
  if (const Value* value = state.find_field(field.name)) return *value;
  const auto probe = std::ranges::find_if(model.properties, [&](const auto& candidate) {
    return candidate.role == Role::Probe && candidate.name == field.name;
  });
  return read_property(component_index, component_state, static_cast<std::uint32_t>(probe - model.properties.begin()));
}

std::string CompositeState::assign_field(Bytes data, const dsl::Expr& field, const Value& value) {
  const std::size_t component_index = composition.find_component_index(field.model_index);
  const Type& type = *composition.components[component_index].model->get_description().state_type;
  ComponentStates component_states = split_components(data);
  Value state = decode_value(component_states[component_index], type);
  const auto field_position = std::ranges::find(state.fields, field.name);
  if (field_position == state.fields.end())
    throw Error(field.span, fmt::format("'{}' is a probe, and only a field can be set", field.name));
  if (!contains_symbolic_type(*field.type)) dsl::require_concrete_value(value, field.span);
  state.items[field_position - state.fields.begin()] = dsl::convert_or_throw(value, *field.type, field.span);
  std::string packed;
  pack_value(state, type, packed);
  scratch_.clear();
  try {
    instances_[component_index]->canonicalize_state(packed, scratch_);
  } catch (const ModelFailure& failure) {
    throw Error(field.span, fmt::format("the model {}", failure.what()));
  }
  component_states[component_index] = to_bytes(scratch_);
  return join_to_string(component_states);
}

std::vector<Value> CompositeState::collect_handles(Bytes data) const {
  std::vector<Value> found;
  const ComponentStates component_states = split_components(data);
  for (std::size_t component_index = 0; component_index < component_states.size(); ++component_index) {
    decode_value(component_states[component_index],
                 *composition.components[component_index].model->get_description().state_type)
        .for_each([&](const Value& value) {
          if (value.is(Value::Kind::Handle)) found.push_back(value);
        });
  }
  return Value::make_collection(Value::Kind::Set, std::move(found)).items;
}

std::uint32_t CompositeState::find_unused_handle(const Type& type, std::uint32_t skip_count) {
  const std::vector<Value> live_handles = collect_handles(source_data_);
  Value handle{.kind = Value::Kind::Handle, .number = 1, .text = type.name};
  while (std::ranges::binary_search(live_handles, handle) || std::ranges::contains(retained_values, handle) ||
         skip_count-- > 0)
    ++handle.number;
  return static_cast<std::uint32_t>(handle.number);
}

std::uint32_t CompositeState::intern_response(Bytes response) {
  if (const auto found = response_ids_.find(response); found != response_ids_.end()) return found->second;
  const auto next_id = static_cast<std::uint32_t>(first_interned_response_id + responses_.size());
  response_ids_.emplace(responses_.emplace_back(response), next_id);
  return next_id;
}

std::string CompositeState::get_response_bytes(std::uint32_t response) const {
  if (response >= first_interned_response_id) return responses_[response - first_interned_response_id];
  // A short response is stored in the id itself, below its size.
  std::string bytes;
  while (bytes.size() < response >> inline_size_shift) bytes += static_cast<char>(response >> (8 * bytes.size()));
  return bytes;
}

}  // namespace cordon::slice
