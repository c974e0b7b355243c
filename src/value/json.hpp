#pragma once

#include <nlohmann/json.hpp>

#include "value/value.hpp"

namespace cordon::inline value {

using Json = nlohmann::ordered_json;

/// Returns the JSON that replaces the type and the number of a Handle.
using HandleWriter = std::function<Json(const Value& handle)>;

Json to_json(const Value& value, const HandleWriter& write_handle = {});

/// Returns the Value for the JSON of a handle.
using HandleReader = std::function<Value(const Json& json, const Type& type)>;

/// The inverse of to_json; `type` may be null. A part that does not fit `type` is read without a type, and so equals no
/// value of it.
Value value_from_json(const Json& json, const Type* type, const HandleReader& read_handle = {});

/// Parses `text`. Throws an Error that names `source_name` if it is not JSON or is nested too deeply.
Json parse_json(std::string_view text, const std::string& source_name);

/// Serializes `json` on one line. Invalid UTF-8 becomes replacement characters; to_json never produces any.
std::string serialize_json(const Json& json);

}  // namespace cordon::inline value
