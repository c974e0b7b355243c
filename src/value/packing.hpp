#pragma once

// Converts values to and from the packed form that models use, which include/cordon/abi/type.hpp defines.

#include <cordon/abi/buffer.hpp>

#include "value/value.hpp"

namespace cordon::inline value {

/// Appends `value`, which must have been converted to `type`. A wildcard packs as the default value, and so does a
/// symbolic value unless its type is a cordon::Symbolic.
void pack_value(const Value& value, const Type& type, std::string& out);

/// Appends a value-initialized `type`.
void pack_default_value(const Type& type, std::string& out);
/// Reads one value of `type`, and removes it from the front of `bytes`.
Value unpack_value(Bytes& bytes, const Type& type);

void pack_count(std::size_t count, std::string& out);
std::size_t unpack_count(Bytes& bytes);

/// Reads a count and that many bytes, and removes them from the front of `bytes`.
Bytes unpack_sized_bytes(Bytes& bytes);

inline Value decode_value(Bytes bytes, const Type& type) { return unpack_value(bytes, type); }

}  // namespace cordon::inline value
