#pragma once

#include <cstdint>
#include <string>

namespace cordon::conformance {

/// Replaces the system under test for one action or observer.
struct Mock {
  enum class Kind : std::uint8_t {
    None,         ///< The system is called.
    AsModel,      ///< It gives the response that the test plans.
    Fixed,        ///< It gives `response`.
    Failing,      ///< It fails the first `failure_count` calls in each test, and then succeeds.
    Interactive,  ///< It prompts the user for each response.
  };

  Kind kind = Kind::None;
  std::string response = {};
  std::uint64_t failure_count = 0;
};

}  // namespace cordon::conformance
