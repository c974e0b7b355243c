#include "conformance/adapter_config.hpp"

#include <algorithm>

namespace cordon::conformance {

std::vector<std::string> AdapterConfig::get_class_names(const Action& action) const {
  if (!adapter_class.empty()) return {adapter_class};
  const auto owner_entry = action.name.empty() ? owners.begin() : owners.find(action.id);
  if (owner_entry != owners.end()) return owner_entry->second;
  if (!action.owner.empty()) return {action.owner};
  return {owners.empty() ? "Adapter" : owners.begin()->second.front()};
}

std::uint64_t AdapterConfig::get_timeout_ms(TestCase::Quiescence quiescence) const {
  // The limit of one year keeps a deadline from overflowing.
  constexpr std::uint64_t max_timeout_ms = 31'536'000'000;
  if (quiescence == TestCase::Quiescence::NoWait) return 0;
  return std::min(quiescence == TestCase::Quiescence::Allowed ? quiescence_timeout_ms : event_timeout_ms,
                  max_timeout_ms);
}

}  // namespace cordon::conformance
