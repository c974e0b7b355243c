#include "conformance/initial_outputs.hpp"

#include "value/packing.hpp"
#include "value/types.hpp"

namespace cordon::conformance {
namespace {

/// Every arithmetic type can hold this number.
constexpr int sentinel_number = 90;

/// `item_count` selects the number of elements of a container or an optional, or the alternative of a variant.
Value make_default_value(const Type& type, std::optional<std::size_t> item_count = {}) {
  std::string bytes;
  if (item_count) pack_count(*item_count, bytes);
  pack_default_value(item_count ? *type.members[type.kind == Type::Kind::Variant ? *item_count : 0].type : type, bytes);
  return decode_value(bytes, type);
}

/// Returns a value other than the default, or the default if `type` has no other.
Value make_other_value(const Type& type) {
  Value value = make_default_value(type);
  switch (type.kind) {
    case Type::Kind::Bool: value.number = 1; break;
    case Type::Kind::Char:
    case Type::Kind::Integer: value.number = sentinel_number; break;
    case Type::Kind::Real: value.real = sentinel_number; break;
    case Type::Kind::Enum:
      for (const Member& enumerator : type.members)
        value.number = enumerator.value == 0 ? value.number : enumerator.value;
      break;
    case Type::Kind::Handle:
      return {.kind = Value::Kind::Handle, .type = &type, .number = sentinel_number, .text = type.name};
    case Type::Kind::String: value.text = "unwritten"; break;
    case Type::Kind::Bits: std::ranges::fill(value.text, '1'); break;
    case Type::Kind::Variant: return make_default_value(type, type.members.size() - 1);
    default: return make_default_value(type, 1);
  }
  return value;
}

bool has_same_responses(const std::vector<SuccessorGenerator::Response>& a,
                        const std::vector<SuccessorGenerator::Response>& b) {
  return std::ranges::equal(a, b, [](const auto& x, const auto& y) { return x.label == y.label && x.data == y.data; });
}

/// Returns whether the models respond to `initialized_call` as they do to `call`.
bool ignores_initial_values(SuccessorGenerator& generator, std::span<const StateView> states, const Label& call,
                            const Label& initialized_call) {
  try {
    return std::ranges::all_of(states, [&](StateView state) {
      return has_same_responses(generator.get_responses(state, call), generator.get_responses(state, initialized_call));
    });
  } catch (const ModelFailure&) {
    return false;
  }
}

}  // namespace

std::optional<Value> make_sentinel(const Type& type, const std::vector<Value>& expected_values) {
  Value sentinel = make_default_value(type);
  if (type.kind != Type::Kind::Struct && type.kind != Type::Kind::Tuple && type.kind != Type::Kind::Array) {
    Value other = make_other_value(type);
    if (!std::ranges::contains(expected_values, sentinel) || std::ranges::contains(expected_values, other)) return {};
    return other;
  }
  bool has_sentinel = false;
  for (std::size_t i = 0; i < sentinel.items.size(); ++i) {
    std::vector<Value> expected_parts;
    for (const Value& value : expected_values) {
      if (i < value.items.size()) expected_parts.push_back(value.items[i]);
    }
    const Type& part_type = *type.members[type.kind == Type::Kind::Array ? 0 : i].type;
    if (std::optional<Value> part = make_sentinel(part_type, expected_parts)) {
      sentinel.items[i] = *std::move(part);
      has_sentinel = true;
    }
  }
  return has_sentinel ? std::optional(std::move(sentinel)) : std::nullopt;
}

void add_initial_outputs(UnslicedModels& models, std::span<const StateView> states, std::span<LabelId> responses) {
  const Label& call = *models.labels[responses.front()].label;
  const Action& action = *call.action;
  std::optional<Label> initialized_call;
  for (std::size_t i = 0; i < action.parameters.size(); ++i) {
    const Type* const type = action.parameters[i].type;
    if (action.parameters[i].is_input() || type == nullptr || contains_symbolic_type(*type) ||
        (type->kind != Type::Kind::Handle && can_contain_handles(*type)))
      continue;
    std::vector<Value> expected_values;
    for (const LabelId response : responses)
      expected_values.push_back(models.labels[response].label->slots[action.get_output_slot(i)]);
    std::optional<Value> sentinel = make_sentinel(*type, expected_values);
    if (!sentinel) continue;
    Label trial = initialized_call.value_or(call);
    trial.slots[i] = *std::move(sentinel);
    if (ignores_initial_values(models.get_generator(), states, call, trial)) initialized_call = std::move(trial);
  }
  if (!initialized_call) return;
  for (LabelId& response : responses) {
    Label label = *models.labels[response].label;
    std::ranges::copy(std::span(initialized_call->slots).first(action.parameters.size()), label.slots.begin());
    response = models.machine->get_labels().intern(std::move(label));
  }
}

}  // namespace cordon::conformance
