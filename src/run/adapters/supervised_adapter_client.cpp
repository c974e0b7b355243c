#include "run/adapters/supervised_adapter_client.hpp"

#include "run/monitored_system.hpp"
#include "support/interrupt.hpp"

namespace cordon::run {

using conformance::ConformanceFailure;

class SupervisedAdapterClient::RelayWorker final : public Worker {
 public:
  RelayWorker(SupervisedAdapterClient& client, Heartbeat& heartbeat) : client_(client), heartbeat_(heartbeat) {}

  void execute_job() override {
    const Heartbeat::Scope scope(heartbeat_, Operation(), client_.timeout_);
    try {
      client_.relay_request();
    } catch (const ConformanceFailure& failure) {
      client_.message_buffer_.assign(std::string_view(failure.what()));
      *client_.has_failed_ = true;
    }
  }
  bool finish_job() override { return true; }

 private:
  SupervisedAdapterClient& client_;
  Heartbeat& heartbeat_;
};

SupervisedAdapterClient::SupervisedAdapterClient(std::string command, double timeout)
    : command_(std::move(command)),
      timeout_(timeout),
      supervisor_({.create_worker = [this](const WorkerContext& context) {
        return std::make_unique<RelayWorker>(*this, context.heartbeat);
      }}) {}

void SupervisedAdapterClient::relay_request() {
  if (!adapter_ || !adapter_->is_synchronized) adapter_.emplace(command_, ".");
  adapter_->is_synchronized = false;
  adapter_->write_line(copy_to_string(message_buffer_) + '\n');
  const Json response = parse_message(*adapter_->read_line(AdapterProcess::Clock::time_point::max()));
  message_buffer_.assign(serialize_json(response));
  adapter_->is_synchronized = true;
  adapter_->has_responded = true;
}

Json SupervisedAdapterClient::send_request(const Json& request) {
  message_buffer_.assign(serialize_json(request));
  *has_failed_ = false;
  const std::optional<JobOutcome> outcome = supervisor_.run_job();
  if (!outcome) throw_if_interrupted();
  CORDON_ASSERT(outcome.has_value());
  outcome->rethrow_error();
  error_output += outcome->output;
  if (error_output.size() > max_output_size) error_output.erase(0, error_output.size() - max_output_size);
  if (*has_failed_) throw ConformanceFailure(copy_to_string(message_buffer_));
  if (outcome->status != JobOutcome::Status::Finished) throw ConformanceFailure(describe_system_failure(*outcome, ""));
  return parse_message(copy_to_string(message_buffer_));
}

}  // namespace cordon::run
