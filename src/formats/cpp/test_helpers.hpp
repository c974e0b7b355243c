#pragma once

#include <string>
#include <string_view>

namespace cordon::formats {

/// Returns the definitions of the helpers that the generated `code` uses. `stringify_function` converts a value to
/// text.
std::string generate_helpers(std::string_view code, std::string_view stringify_function);
/// Returns an #include for the standard header of each name that `code` uses.
std::string generate_standard_includes(std::string_view code);

}  // namespace cordon::formats
