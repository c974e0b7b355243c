#pragma once

// This is the interface between `cordon run` and the glue that it generates for an adapter class. Users do not need it.

#include <cordon/abi/buffer.hpp>
#include <cstdint>

namespace cordon {

/// Owns the adapters of one test. The concrete value of a handle is packed as its number; see SystemUnderTest.
class Driver {
 public:
  /// Is thrown when a value cannot be converted between the model's type and the system's.
  struct ConversionError {
    const char* message;
  };
  static constexpr int no_event = -1;

  virtual ~Driver() noexcept(false) {}

  /// Calls a method with the packed `inputs`, and appends its outputs and result to `response`. Returns false if the
  /// adapter has no such method.
  virtual bool call_method(std::uint32_t method_id, const char* inputs, Buffer<char>& response) = 0;
  /// Returns the method id of the oldest event and appends its `arguments`, or returns `no_event` after `timeout_ms`.
  virtual int poll_event(long long timeout_ms, Buffer<char>& arguments) = 0;
  virtual void format_handle(std::uint32_t handle_number, Buffer<char>& text) = 0;

  /// A number may be rounded by this much to fit a floating-point type of the model: relative, but absolute below 1.
  double max_rounding_error = 1;
};

/// The glue module exports a function of this name, which returns a new Driver.
inline constexpr const char* driver_entry_symbol = "cordon_driver_2";
/// Its only other export returns the location and the text of the first failed GoogleTest or Catch2 assertion in the
/// module, or null. It must be called once before a Driver is created.
inline constexpr const char* assertion_entry_symbol = "cordon_find_failed_assertion";

}  // namespace cordon
