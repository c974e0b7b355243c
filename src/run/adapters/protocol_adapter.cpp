#include <fmt/format.h>

#include "run/adapters/adapter_factory.hpp"
#include "run/adapters/adapter_process.hpp"
#include "run/adapters/protocol_codec.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace cordon::run {
namespace {

using conformance::ConformanceFailure;
using Clock = AdapterProcess::Clock;

constexpr std::size_t max_queued_events = 100'000;

class ProtocolAdapter final : public conformance::SystemUnderTest {
 public:
  ProtocolAdapter(const conformance::AdapterInterface& adapter_interface, std::string command, fs::path directory)
      : adapter_interface_(adapter_interface),
        command_(std::move(command)),
        directory_(std::move(directory)),
        codec_(adapter_interface) {}

  bool accepts_packed_calls() const override { return false; }

  void begin_test(const std::string& test_name) override {
    if (!adapter_) adapter_.emplace(command_, directory_);
    Row unused_slots(1);
    decode_response(send_request({{"reset", true}, {"test", test_name}}), {.name = "reset"}, unused_slots);
    events_.clear();
    codec_.clear_concrete_values();
  }

  Isolation end_test() override {
    return adapter_ && adapter_->is_synchronized ? Isolation::SeparateProcess : Isolation::None;
  }

  const Row* invoke_method(const Call& call) override {
    const Json response = send_request(codec_.encode_request(*call.method, *call.slots));
    slots_.assign(call.method->get_slot_count(), {});
    decode_response(response, *call.method, slots_);
    return &slots_;
  }

  std::optional<Label> poll_event(std::uint64_t timeout_ms) override {
    adapter_->is_synchronized = false;
    if (events_.empty()) require_no_response(read_response(Clock::now() + std::chrono::milliseconds(timeout_ms), true));
    adapter_->is_synchronized = true;
    if (events_.empty()) return {};
    const Json message = std::move(events_.front());
    events_.pop_front();
    return codec_.decode_event(message);
  }

  std::string format_concrete_value(std::uint32_t handle_number) override {
    return codec_.format_concrete_value(handle_number);
  }

 private:
  /// After an invalid response, later responses may not correspond to their requests. An "error" response is valid.
  void decode_response(const Json& response, const Action& method, Row& slots) {
    adapter_->is_synchronized = response.contains("error");
    static const std::vector<std::string> known_keys{"result", "outputs", "throws", "message", "error"};
    for (const auto& [key, value] : response.items()) {
      if (!std::ranges::contains(known_keys, key))
        throw ConformanceFailure(fmt::format("the answer to {} has the unknown member {}; {}", method.name,
                                             quote_string(truncate_text(key, 100)),
                                             suggest_name(key, known_keys, "see the protocol")));
    }
    codec_.decode_response(response, method, slots);
    adapter_->is_synchronized = true;
  }

  Json send_request(const Json& request) {
    adapter_->is_synchronized = false;
    if (adapter_->has_buffered_input()) require_no_response(read_response(Clock::now(), false));
    adapter_->write_line(serialize_json(request) + '\n');
    Json response = *read_response(Clock::time_point::max(), false);
    adapter_->is_synchronized = true;
    adapter_->has_responded = true;
    return response;
  }

  static void require_no_response(const std::optional<Json>& message) {
    if (message)
      throw ConformanceFailure(
          fmt::format("the adapter wrote {} when nothing was asked; it must answer each request once",
                      quote_message(serialize_json(*message))));
  }

  /// Returns the next message that is not an event, and queues the events before it. Returns nothing at `deadline`, or
  /// at the first event if `should_stop_at_event` is set.
  std::optional<Json> read_response(Clock::time_point deadline, bool should_stop_at_event) {
    while (const std::optional<std::string_view> line = adapter_->read_line(deadline)) {
      Json message = parse_message(*line);
      if (!message.contains("event")) return message;
      // No test polls for events in this case, so an unknown event must be rejected here.
      if (!adapter_interface_.has_events) codec_.decode_event(message);
      if (events_.size() == max_queued_events)
        throw ConformanceFailure(
            fmt::format("the adapter floods its output: {} events are waiting", max_queued_events));
      events_.push_back(std::move(message));
      if (should_stop_at_event) break;
    }
    return {};
  }

  const conformance::AdapterInterface& adapter_interface_;
  std::string command_;
  fs::path directory_;
  ProtocolCodec codec_;
  std::optional<AdapterProcess> adapter_;
  std::deque<Json> events_;
  Row slots_;
};

}  // namespace

std::unique_ptr<conformance::SystemUnderTest> make_protocol_adapter(
    const conformance::AdapterInterface& adapter_interface, std::string command, fs::path directory) {
  return std::make_unique<ProtocolAdapter>(adapter_interface, std::move(command), std::move(directory));
}

}  // namespace cordon::run
