#pragma once

#include "app/machine_context.hpp"
#include "suite/criteria.hpp"

namespace cordon::app {

/// Returns a criterion with a goal for each machine or behaviour in `goals`. A run covers a goal if the machine accepts
/// the whole run.
std::unique_ptr<suite::Criterion> make_cord_criterion(Project& project, const std::vector<std::string>& goals,
                                                      const Graph& graph, Warnings& warnings);

}  // namespace cordon::app
