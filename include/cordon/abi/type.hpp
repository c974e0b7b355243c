#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace cordon {

struct Type;

/// A symbolic value is a handle whose type has this name.
inline constexpr const char* symbolic_type_name = "Symbolic";

/// A field of a struct, a constant of an enum, or the element type of a container.
struct Member {
  const char* name = "";
  const Type* type = nullptr;
  std::int64_t value = 0;
};

/// Describes a C++ type, which determines how its values are packed. Equal values always pack to equal bytes.
struct Type {
  enum class Kind : std::uint8_t {
    Bool,  ///< It packs to one byte.
    Char,  ///< It packs to one byte.
    /// It packs to one byte if `size` is 1. Otherwise it packs to `value + small_integer_bias` in one byte, or to
    /// `large_integer_marker` and `size` bytes.
    Integer,
    Enum,      ///< It packs as an Integer.
    Real,      ///< It packs to `size` bytes, with a canonical NaN.
    String,    ///< It packs to a count, which packs as a four-byte Integer, and the characters.
    Bits,      ///< It packs to `size` bits, eight to a byte, lowest first.
    Array,     ///< It packs to `size` elements.
    Sequence,  ///< It packs to a count and the elements.
    Set,       ///< It packs as a Sequence.
    Map,       ///< It packs as a Sequence of two-member Tuples.
    Optional,  ///< It packs as a Sequence.
    Variant,   ///< It packs to the index of the alternative, as a count, and its value.
    Tuple,     ///< It packs to each member in order.
    Struct,    ///< It packs to each member in order.
    Handle,    ///< It packs to its number, as a count; 0 is the null handle.
    Computed,  ///< It packs to the name of a function as a String, and its arguments as a Tuple.
  };
  static constexpr unsigned small_integer_bias = 16;
  static constexpr unsigned large_integer_marker = 255;

  Kind kind = Kind::Struct;
  const char* name = "";  ///< This is the C++ name, without template arguments.
  std::size_t size = 0;
  bool is_signed = false;
  bool allows_duplicates = false;  ///< This Set or Map may hold a key twice.
  std::span<const Member> members = {};
  bool is_nullable = false;  ///< Only Cord's own `string` is nullable.
  /// This is `cordon::Symbolic` of the described type. It packs to the number of a symbolic value as a count, which is
  /// 0 for a constant, and then as the described type does.
  bool is_symbolic = false;
};

}  // namespace cordon
