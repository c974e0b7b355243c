#pragma once

// The properties and methods of embedded code, on known values. Each throws an Error at `location` for a value that it
// does not apply to.

#include "support/source.hpp"
#include "value/value.hpp"

namespace cordon::dsl {

/// Returns the field `name` of a struct, or a property such as `Count`.
Value get_member(const Value& owner, const std::string& name, SourceRange location);

bool is_method(const std::string& name);
/// Calls the method `name`, for which `is_method` must hold. The first of `arguments` is the receiver.
Value call_method(const std::string& name, const Row& arguments, SourceRange location);

}  // namespace cordon::dsl
