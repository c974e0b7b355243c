#include "run/execution_config.hpp"

#include <fmt/format.h>

#include "process/subprocess.hpp"

namespace cordon::run {

void ExecutionConfig::set_adapter_interface(conformance::AdapterInterface new_interface) {
  adapter_interface = std::move(new_interface);
  const std::size_t method_count = adapter_interface.methods.size();
  mocks.assign(method_count, {});
  is_exercised = SharedList<std::uint8_t>(method_count);
  is_exercised.assign(std::vector<std::uint8_t>(method_count));
}

std::optional<std::string> run_hook(const std::string& command, const std::string& test_name) {
  if (command.empty()) return {};
  setenv("CORDON_TEST", test_name.c_str(), 1);
  const int status = std::system(command.c_str());  // NOLINT(bugprone-command-processor): a hook is a shell command
  if (status == 0) return {};
  return fmt::format("'{}' {}", command, describe_exit_status(status));
}

}  // namespace cordon::run
