#include "run/adapters/protocol_codec.hpp"

#include <fmt/format.h>

#include "graph/label_json.hpp"
#include "support/text.hpp"
#include "value/types.hpp"

namespace cordon::run {
namespace {

using conformance::ConformanceFailure;
using Kind = Value::Kind;

constexpr std::size_t max_quote_length = 200;

ConformanceFailure make_protocol_failure(const Json& message, std::string_view problem) {
  return ConformanceFailure(fmt::format("{} {}", quote_message(serialize_json(message)), problem));
}

const Json& get_message_arguments(const Json& message) {
  static const Json no_arguments = Json::array();
  if (!message.contains("args")) return no_arguments;
  if (!message["args"].is_array()) throw make_protocol_failure(message, "has \"args\" that are not a list");
  return message["args"];
}

std::string get_protocol_name(const Action& method) {
  return method.is_constructor ? "New" + method.name : method.get_full_name();
}

std::string get_message_text(const Json& message, const char* key) {
  if (!message.contains(key)) return {};
  return message[key].is_string() ? message[key].get<std::string>() : serialize_json(message[key]);
}

}  // namespace

std::string quote_message(std::string_view line) {
  return '\'' + truncate_text(escape_unprintable(line.substr(0, 2 * max_quote_length)), max_quote_length) + '\'';
}

Value ProtocolCodec::decode_json_value(const Json& json, const Type* type) {
  return value_from_json(json, type, [this](const Json& concrete_value, const Type& handle) {
    // NOLINTNEXTLINE(readability-*): these compare JSON values
    const bool is_default = concrete_value == 0 || concrete_value == "" || concrete_value == false;
    const auto [entry, is_new] = handle_numbers_.try_emplace(handle.name + serialize_json(concrete_value), 0);
    if (is_new) {
      concrete_values_.push_back(concrete_value);
      entry->second = static_cast<std::uint32_t>((2 * concrete_values_.size()) + (is_default ? 1 : 0));
    }
    return Value{.kind = Kind::Handle, .type = &handle, .number = entry->second, .text = handle.name};
  });
}

Json ProtocolCodec::encode_json_value(const Value& value) const {
  return to_json(value, [this](const Value& handle) {
    const auto index = static_cast<std::size_t>(handle.number / 2);
    if (index > concrete_values_.size())
      throw ConformanceFailure("the system cannot be given a value that a mock invented");
    return concrete_values_[index - 1];
  });
}

void ProtocolCodec::clear_concrete_values() {
  concrete_values_.clear();
  handle_numbers_.clear();
}

Json ProtocolCodec::encode_request(const Action& method, const Row& slots) const {
  Json arguments = Json::array();
  for (std::size_t i = 0; i < method.parameters.size(); ++i) {
    if (method.parameters[i].is_input()) arguments.push_back(encode_json_value(slots[i]));
  }
  Json message = Json::object();
  message["action"] = get_protocol_name(method);
  message["args"] = std::move(arguments);
  if (method.is_overloaded) message["signature"] = method.format_parameter_types();
  return message;
}

void ProtocolCodec::decode_response(const Json& message, const Action& method, Row& slots) {
  if (message.contains("throws")) {
    slots.back() = {.kind = Kind::Thrown,
                    .text = get_message_text(message, "throws"),
                    .items = {Value::make_string(get_message_text(message, "message"))}};
    return;
  }
  if (message.contains("error"))
    throw ConformanceFailure("the adapter says: " +
                             truncate_text(escape_unprintable(get_message_text(message, "error")), 2000));
  if (method.has_result && !message.contains("result"))
    throw make_protocol_failure(message, "has no \"result\" for " + method.name);
  if (method.has_result) slots.back() = decode_json_value(message["result"], method.result_type);
  for (std::size_t i = 0; i < method.parameters.size(); ++i) {
    const Parameter& parameter = method.parameters[i];
    if (!parameter.is_output()) continue;
    if (!message.contains("outputs") || !message["outputs"].contains(parameter.name))
      throw make_protocol_failure(message,
                                  fmt::format(R"(has no "{}" in its "outputs" for {})", parameter.name, method.name));
    slots[method.get_output_slot(i)] = decode_json_value(message["outputs"][parameter.name], parameter.type);
  }
}

/// Returns the events or the calls that `message` may stand for. Its "signature", or else its arguments, select
/// overloads.
std::vector<const Action*> ProtocolCodec::find_overloads(const Json& message, const std::string& name,
                                                         bool is_event) const {
  const Json& arguments = get_message_arguments(message);
  std::map<int, std::vector<const Action*>, std::greater<>> actions_by_fit;
  for (const Action& action : std::span(adapter_interface_.methods).first(adapter_interface_.action_count)) {
    if (action.is_event != is_event || get_protocol_name(action) != name) continue;
    auto parameters = std::views::filter(action.parameters,
                                         [&](const Parameter& parameter) { return is_event || parameter.is_input(); });
    if (std::ranges::distance(parameters) != std::ssize(arguments)) continue;
    if (message.contains("signature") && message["signature"] != action.format_parameter_types()) continue;
    int fit = 0;
    for (const auto& [parameter, argument] : std::views::zip(parameters, arguments)) {
      if (!action.is_overloaded || parameter.type == nullptr) continue;
      if (is_exact_json(argument, parameter.type)) continue;
      fit = std::min(fit, is_convertible_to(value_from_json(argument, parameter.type), *parameter.type) ? -1 : -2);
    }
    actions_by_fit[fit].push_back(&action);
  }
  return actions_by_fit.empty() ? std::vector<const Action*>() : actions_by_fit.begin()->second;
}

Label ProtocolCodec::decode_arguments(const Json& message, const Action& action) {
  Label label{&action, Row(action.get_slot_count())};
  auto argument = get_message_arguments(message).begin();
  for (std::size_t i = 0; i < action.parameters.size(); ++i) {
    if (action.is_event || action.parameters[i].is_input())
      label.slots[action.is_event ? action.get_event_slot(i) : i] =
          decode_json_value(*argument++, action.parameters[i].type);
  }
  return label;
}

Label ProtocolCodec::decode_event(const Json& message) {
  const std::vector events =
      find_overloads(message, get_message_text(message, message.contains("action") ? "action" : "event"), true);
  if (events.empty())
    throw make_protocol_failure(message, "is no event of the script; its name or its number of arguments is wrong");
  return decode_arguments(message, *events.front());
}

std::vector<Label> ProtocolCodec::decode_step(const Json& message) {
  if (!message.is_object()) throw make_protocol_failure(message, "is not a JSON object");
  const std::string name = get_message_text(message, message.contains("action") ? "action" : "event");
  std::vector actions = find_overloads(message, name, true);
  if (actions.empty() && !message.contains("event")) actions = find_overloads(message, name, false);
  if (actions.empty()) {
    throw make_protocol_failure(message,
                                fmt::format("is no {} of the script; its name or its number of arguments is wrong",
                                            message.contains("event") ? "event" : "action"));
  }
  std::vector<Label> labels;
  for (const Action* action : actions) {
    labels.push_back(decode_arguments(message, *action));
    if (!action->is_event) decode_response(message, *action, labels.back().slots);
  }
  return labels;
}

}  // namespace cordon::run
