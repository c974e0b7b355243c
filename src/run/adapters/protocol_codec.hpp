#pragma once

// Converts steps to and from the JSON of the adapter protocol and of logs.

#include "conformance/system_under_test.hpp"
#include "value/json.hpp"

namespace cordon::run {

/// Numbers the concrete values of handles as SystemUnderTest specifies. Its functions throw a ConformanceFailure for an
/// invalid message.
class ProtocolCodec {
 public:
  explicit ProtocolCodec(const conformance::AdapterInterface& adapter_interface)
      : adapter_interface_(adapter_interface) {}

  Json encode_request(const Action& method, const Row& slots) const;
  /// Fills in the outputs and the result in `slots`.
  void decode_response(const Json& message, const Action& method, Row& slots);
  Label decode_event(const Json& message);
  /// Decodes a line of a log, which is an event or a call with its response. Returns a label for each overload
  /// that fits its arguments best.
  std::vector<Label> decode_step(const Json& message);

  std::string format_concrete_value(std::uint32_t number) const {
    return serialize_json(concrete_values_.at((number / 2) - 1));
  }
  void clear_concrete_values();

 private:
  std::vector<const Action*> find_overloads(const Json& message, const std::string& name, bool is_event) const;
  Label decode_arguments(const Json& message, const Action& action);
  Value decode_json_value(const Json& json, const Type* type);
  Json encode_json_value(const Value& value) const;

  const conformance::AdapterInterface& adapter_interface_;
  std::vector<Json> concrete_values_;  ///< The value at index i has the number 2(i + 1), plus 1 if it is a default.
  std::unordered_map<std::string, std::uint32_t> handle_numbers_;
};

/// Returns `line` in quotes, escaped and truncated for an error message.
std::string quote_message(std::string_view line);

}  // namespace cordon::run
