#pragma once

#include <cstdint>
#include <string_view>

namespace cordon::slice {

/// Returns true only if the call of `require` or `disabled` on `line` of the C++ `code` is in the body of a function
/// named `function_name`, and no code that runs up to it in that function mentions a parameter.
bool is_guard_before_parameter_use(std::string_view code, std::uint32_t line, std::string_view function_name);

}  // namespace cordon::slice
