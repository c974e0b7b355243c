#include "value/packing.hpp"

#include <climits>
#include <utility>

#include "support/assert.hpp"
#include "support/text.hpp"
#include "value/types.hpp"

namespace cordon::inline value {
namespace {

using Kind = Value::Kind;
using TypeKind = Type::Kind;

constexpr Type count_type{.kind = TypeKind::Integer, .size = sizeof(std::uint32_t)};

Bytes consume_bytes(Bytes& bytes, std::size_t size) {
  CORDON_DEBUG_ASSERT(size <= bytes.size());
  const Bytes prefix = bytes.substr(0, size);
  bytes.remove_prefix(size);
  return prefix;
}

void pack_integer(Integer number, const Type& type, std::string& out) {
  const auto bits = static_cast<std::uint64_t>(number);
  if (type.size > 1) {
    const std::uint64_t biased = bits + Type::small_integer_bias;
    out += static_cast<char>(std::min<std::uint64_t>(biased, Type::large_integer_marker));
    if (biased < Type::large_integer_marker) return;
  }
  out.append(reinterpret_cast<const char*>(&bits), type.size);
}

Integer unpack_integer(Bytes& bytes, const Type& type) {
  std::uint64_t bits = 0;
  const unsigned biased =
      type.size > 1 ? static_cast<unsigned char>(consume_bytes(bytes, 1)[0]) : Type::large_integer_marker;
  if (biased == Type::large_integer_marker) {
    std::memcpy(&bits, consume_bytes(bytes, type.size).data(), type.size);
  } else {
    bits = std::uint64_t{biased} - Type::small_integer_bias;
  }
  const std::size_t unused_bit_count = 64 - (8 * type.size);
  if (type.is_signed) return static_cast<std::int64_t>(bits << unused_bit_count) >> unused_bit_count;
  return bits << unused_bit_count >> unused_bit_count;
}

/// Calls `function` with a zero of the floating-point type that has the size of `type`.
template <class Function>
auto visit_real_type(const Type& type, Function function) {
  if (type.size == sizeof(float)) return function(0.0F);
  return type.size == sizeof(double) ? function(0.0) : function(0.0L);
}

void pack_bits(const std::string& digits, std::string& out) {
  for (std::size_t bit = 0; bit < digits.size(); ++bit) {
    if (bit % 8 == 0) out += '\0';
    if (digits[digits.size() - 1 - bit] == '1') out.back() = static_cast<char>(out.back() | (1 << (bit % 8)));
  }
}

std::string unpack_bits(Bytes& bytes, std::size_t count) {
  const Bytes packed = consume_bytes(bytes, (count + 7) / 8);
  std::string digits;
  for (std::size_t bit = count; bit-- > 0;) digits += ((packed[bit / 8] >> (bit % 8)) & 1) != 0 ? '1' : '0';
  return digits;
}

Value unpack_elements(Kind kind, std::size_t count, Bytes& bytes, const Type& type) {
  std::vector<Value> items;
  items.reserve(count);
  while (items.size() < count)
    items.push_back(unpack_value(bytes, *type.members[kind == Kind::Tuple ? items.size() : 0].type));
  return Value::make_collection(kind, std::move(items), &type);
}

}  // namespace

void pack_count(std::size_t count, std::string& out) { pack_integer(count, count_type, out); }

std::size_t unpack_count(Bytes& bytes) { return static_cast<std::size_t>(unpack_integer(bytes, count_type)); }

Bytes unpack_sized_bytes(Bytes& bytes) {
  const std::size_t size = unpack_count(bytes);
  return consume_bytes(bytes, size);
}

void pack_default_value(const Type& type, std::string& out) {
  if (type.is_symbolic) pack_count(0, out);
  switch (type.kind) {
    case TypeKind::Bool:
    case TypeKind::Char:
    case TypeKind::Integer:
    case TypeKind::Enum: out += static_cast<char>(type.size == 1 ? 0 : Type::small_integer_bias); break;
    case TypeKind::Real: out.append(type.size, '\0'); break;
    case TypeKind::Bits: out.append((type.size + CHAR_BIT - 1) / CHAR_BIT, '\0'); break;
    case TypeKind::Array:
      for (std::size_t i = 0; i < type.size; ++i) pack_default_value(*type.members[0].type, out);
      break;
    case TypeKind::Tuple:
    case TypeKind::Struct:
      for (const Member& member : type.members) pack_default_value(*member.type, out);
      break;
    case TypeKind::Variant:
      pack_count(0, out);
      pack_default_value(*type.members[0].type, out);
      break;
    default: pack_count(0, out);
  }
}

void pack_value(const Value& value, const Type& type, std::string& out) {
  if (value.is_wildcard() || is_symbolic_value_of(value, type)) [[unlikely]] {
    Type constant_type = type;
    if (std::exchange(constant_type.is_symbolic, false)) pack_integer(value.number, count_type, out);
    return pack_default_value(constant_type, out);
  }
  if (type.is_symbolic) pack_count(0, out);
  switch (type.kind) {
    case TypeKind::Bool:
    case TypeKind::Char:
    case TypeKind::Integer:
    case TypeKind::Enum: return pack_integer(value.number, type, out);
    case TypeKind::Handle: return pack_integer(value.number, count_type, out);
    case TypeKind::Real:
      return visit_real_type(type, [&](auto real) {
        real = static_cast<decltype(real)>(value.real);
        out.append(reinterpret_cast<const char*>(&real), type.size);
      });
    case TypeKind::Bits: return pack_bits(value.text, out);
    case TypeKind::String:
    case TypeKind::Computed:
      pack_count(value.text.size(), out);
      out += value.text;
      if (type.kind == TypeKind::Computed) pack_value(value, *type.members[1].type, out);
      return;
    case TypeKind::Optional: {
      const Type& element = *type.members[0].type;
      pack_count(value.is(Kind::Null) ? 0 : 1, out);
      if (!value.is(Kind::Null)) pack_value(element.kind == TypeKind::Optional ? value.items[0] : value, element, out);
      return;
    }
    case TypeKind::Variant:
      pack_integer(value.number, count_type, out);
      return pack_value(value.items[0], *type.members[static_cast<std::size_t>(value.number)].type, out);
    case TypeKind::Sequence:
    case TypeKind::Set:
    case TypeKind::Map: pack_count(value.items.size(), out); [[fallthrough]];
    case TypeKind::Array:
      for (const Value& item : value.items) pack_value(item, *type.members[0].type, out);
      return;
    case TypeKind::Tuple:
    case TypeKind::Struct:
      for (std::size_t i = 0; i < type.members.size(); ++i) pack_value(value.items[i], *type.members[i].type, out);
      return;
  }
}

Value unpack_value(Bytes& bytes, const Type& type) {
  if (const std::size_t number = type.is_symbolic ? unpack_count(bytes) : 0; number != 0) {
    Type constant_type = type;
    constant_type.is_symbolic = false;
    unpack_value(bytes, constant_type);
    return Value::make_symbolic(number, &type);
  }
  const auto unpack_integral = [&](Kind kind) {
    return Value{.kind = kind, .type = &type, .number = unpack_integer(bytes, type)};
  };
  switch (type.kind) {
    case TypeKind::Bool: return unpack_integral(Kind::Bool);
    case TypeKind::Char: return unpack_integral(Kind::Char);
    case TypeKind::Integer: return unpack_integral(Kind::Int);
    case TypeKind::Enum: return unpack_integral(Kind::Enum);
    case TypeKind::Real:
      return visit_real_type(type, [&](auto real) {
        std::memcpy(&real, consume_bytes(bytes, type.size).data(), type.size);
        return Value{.kind = Kind::Real, .type = &type, .real = real};
      });
    case TypeKind::String: return {.kind = Kind::String, .type = &type, .text = std::string(unpack_sized_bytes(bytes))};
    case TypeKind::Bits: return {.kind = Kind::String, .type = &type, .text = unpack_bits(bytes, type.size)};
    case TypeKind::Array: return unpack_elements(Kind::Sequence, type.size, bytes, type);
    case TypeKind::Sequence: return unpack_elements(Kind::Sequence, unpack_count(bytes), bytes, type);
    case TypeKind::Set: return unpack_elements(Kind::Set, unpack_count(bytes), bytes, type);
    case TypeKind::Map: return unpack_elements(Kind::Map, unpack_count(bytes), bytes, type);
    case TypeKind::Tuple: return unpack_elements(Kind::Tuple, type.members.size(), bytes, type);
    case TypeKind::Optional:
      if (unpack_count(bytes) == 0) return {.kind = Kind::Null, .type = &type};
      if (type.members[0].type->kind == TypeKind::Optional) return unpack_elements(Kind::Sequence, 1, bytes, type);
      return unpack_value(bytes, *type.members[0].type);
    case TypeKind::Variant: {
      const std::size_t index = unpack_count(bytes);
      return {.kind = Kind::Variant,
              .type = &type,
              .number = index,
              .items = {unpack_value(bytes, *type.members[index].type)}};
    }
    case TypeKind::Struct: {
      Value value{.kind = Kind::Struct, .type = &type, .text = get_unqualified_name(type.name)};
      for (const Member& member : type.members) value.add_field(member.name, unpack_value(bytes, *member.type));
      return value;
    }
    case TypeKind::Handle: {
      const std::size_t number = unpack_count(bytes);
      if (number == 0) return {.kind = Kind::Null, .type = &type};
      return {.kind = Kind::Handle, .type = &type, .number = number, .text = type.name};
    }
    case TypeKind::Computed:
      return {.kind = Kind::Computed,
              .type = &type,
              .text = std::string(unpack_sized_bytes(bytes)),
              .items = unpack_value(bytes, *type.members[1].type).items};
  }
  return {};
}

}  // namespace cordon::inline value
