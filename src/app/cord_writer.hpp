#pragma once

// These functions write the steps of a run, or those that a user selected, as Cord.

#include "app/machine_context.hpp"

namespace cordon::app {

/// Returns a behaviour that slices the machine of `context` with `scenario`.
std::string format_sliced_behaviour(const MachineContext& context, const std::string& scenario);

/// Returns that behaviour as a machine definition. Its name starts with `name_prefix`, and occurs neither in the script
/// nor in `existing_text`.
std::string format_scenario_machine(const MachineContext& context, const std::string& name_prefix,
                                    const std::string& scenario, std::string_view existing_text = {});

/// Appends that machine to the script `file`, and returns a message for the user.
std::string save_scenario(const MachineContext& context, const std::string& scenario, const fs::path& file);

}  // namespace cordon::app
