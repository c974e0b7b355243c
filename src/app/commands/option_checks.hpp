#pragma once

#include <span>

#include "support/files.hpp"

namespace cordon::app {

/// Throws an Error for the first of `option_flags` that is set. Its message says that the option "applies" as
/// `applicability` says.
void reject_options(std::initializer_list<std::pair<const char*, bool>> option_flags, std::string_view applicability);

/// Returns the extension of `output`, in lower case and without its dot. Throws an Error if `allowed_formats` is not
/// empty and does not contain it.
std::string detect_output_format(const fs::path& output, const std::vector<std::string>& allowed_formats);

/// Throws an Error unless each of `outputs` has one of `allowed_formats` and can be written.
void require_outputs(std::span<const fs::path> outputs, const std::vector<std::string>& allowed_formats);

}  // namespace cordon::app
