#pragma once

#include <map>
#include <optional>

#include "conformance/test_case.hpp"
#include "graph/action.hpp"

namespace cordon::conformance {

/// Returns how far the system's value may differ from `real`. The tolerance is relative, or absolute below 1.
inline double get_tolerance(const Value& real, std::optional<double> configured) {
  const bool is_float = real.type != nullptr && real.type->size == sizeof(float);
  return configured.value_or(is_float ? 1e-5 : 1e-9);
}

/// Holds the settings that say how tests reach the system under test.
struct AdapterConfig {
  /// Returns the adapter class that has `action`, qualified with dots as in Cord.
  std::string get_class_name(const Action& action) const { return get_class_names(action).front(); }
  /// Returns that class, followed by any others that `action all` names. The first that has the method takes the call.
  std::vector<std::string> get_class_names(const Action& action) const;
  /// Returns whether `action` is a constructor or a method of an object that tests create with `new`.
  bool is_on_object(const Action& action) const {
    return !needs_adapter(action) && !action.is_event && !action.is_internal;
  }
  bool needs_adapter(const Action& action) const {
    return !action.is_internal && (!adapter_class.empty() || (!action.is_constructor && !action.has_receiver));
  }
  /// Returns how long a test waits for an event.
  std::uint64_t get_timeout_ms(TestCase::Quiescence quiescence) const;

  std::string header = "adapter.hpp";
  std::string adapter_class;  ///< If a switch names this class, it has all the actions.
  /// Otherwise, this maps the id of each action to the classes that may have it.
  std::map<std::uint32_t, std::vector<std::string>> owners;
  std::string namespace_name;
  std::optional<double> tolerance;
  std::uint64_t quiescence_timeout_ms = 100;
  std::uint64_t event_timeout_ms = 30'000;
  std::uint64_t loop_bound = 1000;  ///< A test may take this many steps beyond its number of nodes.
};

}  // namespace cordon::conformance
