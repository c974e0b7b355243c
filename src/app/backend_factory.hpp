#pragma once

#include "app/commands/backend.hpp"

namespace cordon::app {

/// Returns the back end for the path that `command` names. `command` must outlive it.
std::unique_ptr<Backend> create_backend(CommandContext& command);

}  // namespace cordon::app
