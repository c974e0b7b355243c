#pragma once

// Spec Explorer counts a call and its return as two steps, and an event as one. The switch StepCounting selects that.

#include "dsl/script.hpp"
#include "graph/machine.hpp"

namespace cordon::app {

bool counts_returns(const dsl::Settings& switches);

/// Returns the value of the switch `name`, a bound on steps, in whole actions. If `root` has events, which are one step
/// each, the bound is not halved, so that it never stops a search that Spec Explorer completed.
std::uint64_t get_action_bound(const dsl::Settings& switches, std::string_view name, std::uint64_t default_value,
                               const dsl::Script& script, const dsl::Behaviour& root);

/// Returns the states that a path of fewer than `depth` calls, returns and events reaches. It stops early once it has
/// seen more than `max_state_count` states. A state whose expansion fails is included, so that the search reports it.
std::set<State> find_states_within_depth(Machine& machine, std::uint64_t depth, std::uint64_t max_state_count);

/// Warns of each `PathDepth` in `root`, if `script` is from Spec Explorer and `switches` select no counting.
void warn_about_path_depths(const dsl::Script& script, const dsl::Behaviour& root, const dsl::Settings& switches,
                            Warnings& warnings);
/// Warns in the same way of the bounds on steps among `switches`.
void warn_about_step_bounds(const dsl::Script& script, const dsl::Settings& switches, Warnings& warnings);

}  // namespace cordon::app
