#pragma once

// The interface between tests and the system under test, in whatever language that is written.

#include <cordon/abi/buffer.hpp>
#include <stdexcept>

#include "conformance/suite.hpp"
#include "support/id_set.hpp"

namespace cordon::conformance {

/// Lists the methods that tests may call on an adapter.
struct AdapterInterface {
  /// This is the type of a result that a function of the adapter computes.
  static constexpr Type computed_type{.kind = Type::Kind::Handle, .name = "computed"};

  std::span<const Action> get_observers() const { return std::span(methods).subspan(action_count, observer_count); }
  std::span<const Action> get_functions() const { return std::span(methods).subspan(action_count + observer_count); }

  /// Is indexed by id. It holds the script's actions, then the observers, then the functions that Computed values name.
  std::vector<Action> methods;
  std::size_t action_count = 0;
  std::size_t observer_count = 0;
  std::vector<bool> is_used;  ///< It says for each action whether a test may take it.
  IdSet modelled_actions;     ///< A model of the machine has a rule for each of these.
  AdapterConfig adapter_config;
  bool has_events = false;
};

/// Fails a test. `what()` says how the system or its adapter misbehaved, as in "expected true, got false".
struct ConformanceFailure : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Ends a test without a verdict on the system. `what()` gives the reason.
struct InconclusiveTest : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// In the arguments and results of these functions, a Handle's number stands for a concrete value of the system. Equal
/// values have equal numbers, and the default value of a type has an odd number. The functions throw a
/// ConformanceFailure if the adapter misbehaves, and an Error if it cannot be used at all.
class SystemUnderTest {
 public:
  struct Call {
    const Action* method = nullptr;
    const Row* slots = nullptr;
    Bytes inputs = {};                            ///< These are the packed inputs, if accepts_packed_calls().
    std::optional<Bytes> expected_response = {};  ///< These are the packed outputs and result.
  };
  /// Says how well another test in this process would be isolated from the last. Later values are stronger.
  enum class Isolation : std::uint8_t {
    None,
    Reloaded,         ///< The system's code is loaded again, but it shares the heap with earlier tests.
    SeparateProcess,  ///< The system is in another process, which resets it.
  };

  virtual ~SystemUnderTest() = default;

  virtual bool accepts_packed_calls() const = 0;
  virtual void begin_test(const std::string& test_name) = 0;
  virtual Isolation end_test() = 0;
  /// Returns the method's slots with the response filled in, which are valid until the next call. It may return null
  /// if the response is `call.expected_response`. An exception is a Thrown result, whose first item is its message and
  /// whose other items name its base classes.
  virtual const Row* invoke_method(const Call& call) = 0;
  /// Returns the oldest unread event, and waits up to `timeout_ms` for one.
  virtual std::optional<Label> poll_event(std::uint64_t timeout_ms) = 0;
  /// Formats the concrete value that `handle_number` stands for.
  virtual std::string format_concrete_value(std::uint32_t handle_number) = 0;
};

}  // namespace cordon::conformance
