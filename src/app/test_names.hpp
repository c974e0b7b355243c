#pragma once

#include "conformance/suite.hpp"
#include "dsl/script.hpp"

namespace cordon::app {

/// Returns the name of `machine`, or "Scenario" if it is anonymous.
std::string get_display_name(const dsl::MachineDefinition& machine);

/// Substitutes `$MachineName$` and each `%NAME%` of the environment in the switches that name files and tests.
void substitute_switch_variables(dsl::Settings& switches, const std::string& machine_name);

/// Gives the tests distinct names from `pattern`, the switch TestCaseName, which is null if it is not set. Warns of an
/// unknown variable in it.
void assign_test_names(conformance::Suite& suite, const std::string& machine_name, const dsl::Setting* pattern,
                       Warnings& warnings);

}  // namespace cordon::app
