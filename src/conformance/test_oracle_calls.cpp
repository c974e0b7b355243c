// The part of TestOracle that packs arguments and calls the system under test.

#include <fmt/format.h>

#include <utility>

#include "conformance/test_oracle.hpp"
#include "support/error.hpp"
#include "value/packing.hpp"
#include "value/types.hpp"

namespace cordon::conformance {
namespace {

bool is_response_slot(const Action& method, std::size_t slot) {
  if (slot == method.get_result_slot()) return method.has_result;
  return method.parameters[slot - method.get_output_slot(0)].is_output();
}

/// Returns the packed outputs and result of `label`, or nothing if equal bytes would not prove that a response matches.
std::optional<std::string> pack_expected_response(const Action& method, const Label& label) {
  if (!label.fresh_handles.empty()) return {};
  std::string bytes;
  for (std::size_t slot = method.get_output_slot(0); slot < method.get_slot_count(); ++slot) {
    const Value& value = label.slots[slot];
    if (value.is(Value::Kind::Thrown) || value.is(Value::Kind::Computed)) return {};
    if (!is_response_slot(method, slot)) continue;
    const Type& type = *method.get_slot_type(slot);
    const std::optional<Value> typed_value = convert_value(value, type);
    if (!typed_value || value.contains_kind(Value::Kind::Any) || value.contains_symbolic() || can_contain_handles(type))
      return {};
    pack_value(*typed_value, type, bytes);
  }
  return bytes;
}

}  // namespace

const TestOracle::PreparedCall& TestOracle::prepare_call(LabelId id) {
  const LabelTable::Entry& label = labels_[id];
  const Action& method = adapter_interface_.methods[label.action->id];
  const auto inputs = std::span(label.slots).first(method.get_output_slot(0));
  const auto has_handle = [](const Value& value) { return value.contains_kind(Value::Kind::Handle); };
  PreparedCall prepared_call{&label, std::ranges::any_of(inputs, has_handle)};
  for (std::size_t i = 0; i < inputs.size() && label.fired_models != 0; ++i) {
    inputs[i].for_each([&](const Value& part) {
      if (method.parameters[i].is_input() && (part.is_wildcard() || part.is_plain_symbolic()))
        prepared_call.has_free_inputs = true;
    });
  }
  if (system_ != nullptr && system_->accepts_packed_calls() && !method.is_event && !is_mocked(method)) {
    prepared_call.packed_inputs = pack_inputs(method, label.slots);
    prepared_call.expected_response = pack_expected_response(method, label);
  }
  prepared_calls_[id] = std::move(prepared_call);
  return prepared_calls_[id];
}

std::string TestOracle::pack_inputs(const Action& method, const Row& slots) const {
  std::string bytes;
  if (!system_->accepts_packed_calls()) return bytes;
  for (std::size_t i = 0; i < method.parameters.size(); ++i) {
    if (!method.parameters[i].is_input()) {
      // An `out` parameter is packed as an optional initial value.
      pack_count(slots[i].is_wildcard() ? 0 : 1, bytes);
      if (slots[i].is_wildcard()) continue;
    }
    const Type* type = method.parameters[i].type;
    const std::optional<Value> typed_value = type == nullptr ? std::nullopt : convert_value(slots[i], *type);
    if (!typed_value || typed_value->contains_kind(Value::Kind::Any) ||
        (typed_value->is(Value::Kind::Null) && type->is_nullable)) {
      throw Error(method.location, fmt::format("'cordon run' cannot pass {} to {}", to_text(slots[i]), method.name),
                  "give the action a rule in the model");
    }
    pack_value(*typed_value, *type, bytes);
  }
  return bytes;
}

const Row* TestOracle::call_with_handles(const Action& method, Row slots) {
  for (std::size_t i = 0; i < method.parameters.size(); ++i) {
    if (method.parameters[i].is_input()) slots[i] = matcher_.to_concrete_value(slots[i]);
  }
  const std::string inputs = pack_inputs(method, slots);
  return system_->invoke_method({&method, &slots, inputs});
}

Value TestOracle::evaluate_computed(const Value& computed) {
  const auto functions = adapter_interface_.get_functions();
  const auto function = std::ranges::find(functions, computed.text, &Action::name);
  if (function == functions.end()) {
    throw Error(fmt::format("the search for functions of the adapter did not get as far as '{}'", computed.text),
                "raise StateBound or PathDepthBound");
  }
  const std::string inputs = pack_inputs(*function, computed.items);
  return system_->invoke_method({&*function, &computed.items, inputs})->back();
}

bool TestOracle::read_events(std::uint64_t timeout_ms) {
  // No race is longer than this, and a system may send events faster than they are read.
  constexpr std::size_t max_read_ahead = 256;
  while (system_ != nullptr && count_queued_events() < max_read_ahead) {
    std::optional<Label> event = system_->poll_event(count_queued_events() == 0 ? timeout_ms : 0);
    if (!event) {
      calls_before_empty_queue_ = call_count_;
      break;
    }
    history_.events.emplace_back(*std::move(event), preempting_call_index_.value_or(calls_before_empty_queue_));
  }
  return count_queued_events() != 0;
}

}  // namespace cordon::conformance
