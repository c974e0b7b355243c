#pragma once

// Converts the failures of a model's code to ModelFailure exceptions, so that they do not end the process.

#include <functional>

#include "graph/machine.hpp"

namespace cordon::model {

/// Calls `operation`, which runs a model's code. Throws ModelFailure if it throws anything but an Error, fails an
/// assertion, crashes, exits, writes a global of its module, or runs for `timeout_seconds`.
void run_with_crash_recovery(double timeout_seconds, std::function_ref<void()> operation);

/// Returns an instance of `model` whose every method behaves as under `run_with_crash_recovery`. The caller owns it.
ModelInstance* create_crash_safe_instance(const Model& model, double timeout_seconds);

}  // namespace cordon::model
