#pragma once

#include <compare>
#include <cordon/abi/type.hpp>
#include <functional>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

namespace cordon::inline value {

/// This type holds the values of every signed and unsigned 64-bit integer.
__extension__ using Integer = __int128;

/// An argument, a result or a part of a state, whose type is known only at run time.
struct Value {
  enum class Kind : std::uint8_t {
    Any,       ///< The wildcard `_` matches any value.
    Null,      ///< This is an empty optional or a null handle.
    Bool,      ///< It is stored in `number`.
    Int,       ///< It is stored in `number`.
    Char,      ///< It is stored in `number`.
    Enum,      ///< It is stored in `number`, and needs `type`.
    Real,      ///< It is stored in `real`.
    String,    ///< It is stored in `text`, as are the digits of a bitset.
    Symbol,    ///< `text` is a name that no model declares, such as an enumerator of an unknown enum.
    Handle,    ///< `text` names its type, and `number` identifies it.
    Thrown,    ///< `text` is the type of an expected exception.
    Sequence,  ///< Its elements are `items`.
    Set,       ///< Its elements are `items`, which are sorted.
    Map,       ///< `items` are pairs, sorted by key.
    Tuple,     ///< Its elements are `items`.
    Variant,   ///< `number` is the index of the alternative, and `items` has the payload.
    Struct,    ///< `text` names the struct; `fields` is empty or names each of `items`.
    Computed,  ///< `text` names a function of the adapter, and `items` are its arguments.
  };

  Kind kind = Kind::Any;
  const Type* type = nullptr;  ///< It is null until the value is converted to a type.
  Integer number = 0;
  long double real = 0;
  std::string text = {};
  std::vector<Value> items = {};
  std::vector<std::string> fields = {};

  static Value make_null() { return {.kind = Kind::Null}; }
  static Value make_bool(bool value) { return {.kind = Kind::Bool, .number = value ? 1 : 0}; }
  static Value make_integer(Integer value) { return {.kind = Kind::Int, .number = value}; }
  static Value make_real(long double value) { return {.kind = Kind::Real, .real = value}; }
  static Value make_string(std::string value) { return {.kind = Kind::String, .text = std::move(value)}; }
  /// Returns a collection of `items`. Those of a Set or a Map are sorted, and duplicates are removed unless `type`
  /// allows them.
  static Value make_collection(Kind kind, std::vector<Value> items, const Type* type = nullptr);

  /// Returns a handle that stands for any value of `type`. It need not differ from other values, or from the default.
  static Value make_symbolic(Integer number, const Type* type) {
    return {.kind = Kind::Handle, .type = type, .number = number, .text = symbolic_type_name};
  }

  bool is(Kind other) const { return kind == other; }
  bool is_wildcard() const { return kind == Kind::Any; }
  bool is_symbolic() const { return kind == Kind::Handle && text == symbolic_type_name; }
  /// Returns whether this is a symbolic value in a position where a model can receive only a concrete one.
  bool is_plain_symbolic() const { return is_symbolic() && (type == nullptr || !type->is_symbolic); }
  /// Returns whether this value or one inside it is symbolic.
  bool contains_symbolic() const;
  /// Returns whether this value or one inside it has the kind `other`.
  bool contains_kind(Kind other) const;
  /// Calls `visit` with this value and with every value inside it.
  void for_each(std::function_ref<void(const Value&)> visit) const;
  /// Returns the field `name` of a Struct, or null if it has none.
  const Value* find_field(std::string_view name) const;
  void add_field(std::string name, Value value);

  friend std::strong_ordering operator<=>(const Value& a, const Value& b);
  friend bool operator==(const Value& a, const Value& b) { return std::is_eq(a <=> b); }
};

using Row = std::vector<Value>;

/// Formats `value` as a Cord literal.
std::string to_text(const Value& value);

/// Returns the name of the enumerator that an Enum equals, or null if there is none.
const char* find_enumerator_name(const Value& value);

/// Returns the shortest digits that parse back to a finite Real. They always contain a point or an exponent.
std::string format_real_digits(const Value& value);

/// Returns a copy of `value` in which each part for which `replace` returns a value is replaced by it.
Value rewrite_value(const Value& value, std::function_ref<std::optional<Value>(const Value&)> replace);

void collect_handles(const Value& value, std::set<Value>& handles);
/// Replaces by a wildcard each part of `value` that is one of `handles` and is symbolic.
Value erase_symbolic_values(const Value& value, std::span<const Value> handles);
/// Returns the handles that occur in all of `values`.
std::set<Value> find_common_handles(const std::vector<Value>& values);

/// Returns whether `general` equals `specific`, except for parts of `general` that are wildcards.
bool subsumes(const Value& general, const Value& specific);

}  // namespace cordon::inline value
