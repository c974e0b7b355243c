#pragma once

#include "graph/action.hpp"
#include "value/json.hpp"

namespace cordon::inline graph {

/// Returns an object with the keys "label", "action" and "args", and with each of "outputs", "result", "event",
/// "requirements", "made", "threads" and "remark" that applies.
Json to_json(const LabelTable::Entry& label);

/// Returns whether `json` is written exactly as a value of `type` is. That tells overloads apart, since 2.0 is no
/// integer and 2 no real number. It holds for an unknown type, and for one with handles.
bool is_exact_json(const Json& json, const Type* type);

}  // namespace cordon::inline graph
