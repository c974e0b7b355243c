#pragma once

// Carries an Error, with its diagnostics intact, between two processes of one executable.

#include "support/error.hpp"

namespace cordon::inline process {

std::string serialize_error(const Error& error);

/// Returns the Error that serialize_error() wrote, or nothing if `bytes` are truncated or malformed.
std::optional<Error> deserialize_error(std::string_view bytes);

}  // namespace cordon::inline process
