#pragma once

#include "conformance/system_under_test.hpp"

namespace cordon::formats {

/// Returns the C++ source of a Driver that calls the adapter classes of `adapter_interface`. Throws an Error if a type
/// in use has no C++ name.
std::string generate_glue(const conformance::AdapterInterface& adapter_interface);

}  // namespace cordon::formats
