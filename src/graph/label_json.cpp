#include "graph/label_json.hpp"

#include "value/types.hpp"

namespace cordon::inline graph {

Json to_json(const LabelTable::Entry& label) {
  const Action& action = *label.action;
  Json json{{"label", label.name}, {"action", action.get_full_name()}, {"args", Json::array()}};
  for (std::size_t i = 0; i < action.parameters.size(); ++i) {
    const Parameter& parameter = action.parameters[i];
    const Value& out = label.slots[action.get_output_slot(i)];
    if (parameter.is_input() || action.is_event)
      json["args"].push_back(to_json(parameter.is_input() ? label.slots[i] : out));
    if (parameter.is_output() && !action.is_event) json["outputs"][parameter.name] = to_json(out);
    if (label.has_initial_value(i)) json["initial"][parameter.name] = to_json(label.slots[i]);
  }
  if (action.is_overloaded) json["signature"] = action.format_parameter_types();
  if (action.has_result || label.get_result().is(Value::Kind::Thrown)) json["result"] = to_json(label.get_result());
  if (action.is_event) json["event"] = true;
  if (!label.requirements.empty()) json["requirements"] = label.requirements;
  for (const Value& handle : label.fresh_handles) json["made"].push_back(to_json(handle));
  if (!label.requesting_threads.empty()) json["threads"] = label.requesting_threads;
  if (action.is_internal) json["remark"] = true;
  return json;
}

bool is_exact_json(const Json& json, const Type* type) {
  if (type == nullptr || can_contain_handles(*type)) return true;
  const std::optional<Value> value = convert_value(value_from_json(json, type), *type);
  return value && serialize_json(to_json(*value)) == serialize_json(json);
}

}  // namespace cordon::inline graph
