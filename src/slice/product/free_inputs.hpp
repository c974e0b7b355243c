#pragma once

// An input of an event that has no domain is free: the system may send any value. In a row it is a wildcard that has a
// type, or a fresh symbolic value if the model declares it as a cordon::Symbolic.

#include "graph/action.hpp"
#include "params/argument_constraints.hpp"
#include "slice/state/composite_state.hpp"

namespace cordon::slice {

/// Gives what `missing` names a domain that holds only a placeholder. Returns false, and changes nothing, if a
/// constraint would need the concrete value.
bool add_free_input(const params::MissingDomainError& missing, params::ArgumentConstraints& constraints);

/// Replaces the placeholders in `rows` by wildcards and by symbolic values that are not in `used_values`.
std::vector<Row> replace_placeholders(std::vector<Row> rows, const std::set<Value>& used_values);

/// Throws an Error if `statements` give a symbolic value to an input of a plain type and also constrain that input, or
/// if a rule lists whole rows (`has_rule_rows`) that the value would have to be in.
void reject_constrained_symbolic_inputs(const dsl::StatementList& statements, bool has_rule_rows);

/// Returns the handles and the symbolic values that `data` or the scenario holds.
std::set<Value> collect_used_values(const CompositeState& models, Bytes data);

/// Returns a text that identifies those values, with the type of each symbolic one that `data` holds.
std::string make_handles_key(const CompositeState& models, Bytes data);

/// Returns the symbolic value of `type` that has the lowest number outside `used_values`, and adds it to them.
Value allocate_symbolic_value(const Type* type, std::set<Value>& used_values);

/// Returns the slots whose values the system decides: all arguments of an event, or the response to a call.
std::vector<std::size_t> list_observed_slots(const Action& action);

/// Adds to the fresh handles of `label` each symbolic value that the system decides and that is not in `used_values`.
void mark_fresh_values(Label& label, const std::set<Value>& used_values);

}  // namespace cordon::slice
