#pragma once

// This header classifies C++ types into the kinds that Cordon can store, and describes each as a Type. Containers are
// recognised by their members, so that a model includes the headers of only those that it uses.

#include <array>
#include <bitset>
#include <cordon/describe.hpp>
#include <cordon/handle.hpp>
#include <limits>
#include <optional>
#include <string>
#include <tuple>
#include <variant>

#ifdef __cpp_impl_reflection
#include <cordon/detail/reflection/descriptions.hpp>
#endif

template <>
struct cordon::detail::Fields<std::monostate> {
  static constexpr const char* name = "std::monostate";
  static constexpr auto list = boost::hana::make_basic_tuple();
};

template <cordon::detail::FixedString Name>
struct cordon::detail::Fields<cordon::Handle<Name>> {
  static constexpr const char* name = Name.characters.data();
  static constexpr auto kind = Type::Kind::Handle;
  static constexpr auto list = boost::hana::make_basic_tuple(Field{"number", &Handle<Name>::number});
};

template <class... Argument>
struct cordon::detail::Fields<cordon::Computed<Argument...>> {
  using Self = Computed<Argument...>;
  static constexpr const char* name = "cordon::Computed";
  static constexpr auto kind = Type::Kind::Computed;
  static constexpr auto list =
      boost::hana::make_basic_tuple(Field{"function", &Self::function}, Field{"arguments", &Self::arguments});
};

namespace cordon::detail {

template <class T, template <class...> class Template>
inline constexpr bool is_specialization_of = false;
template <template <class...> class Template, class... Arguments>
inline constexpr bool is_specialization_of<Template<Arguments...>, Template> = true;
template <class T>
inline constexpr bool is_array = false;
template <class T, std::size_t N>
inline constexpr bool is_array<std::array<T, N>> = true;
template <class T>
inline constexpr bool is_bitset = false;
template <std::size_t N>
inline constexpr bool is_bitset<std::bitset<N>> = true;

template <class T>
concept IntegerLike = (std::is_integral_v<T> && sizeof(T) <= sizeof(std::int64_t)) || DescribedEnum<T>;
template <class T>
concept TupleLike = is_specialization_of<T, std::tuple> || is_specialization_of<T, std::pair>;
template <class T>
concept SequenceLike = requires(T sequence) {
  typename T::allocator_type;
  sequence.pop_back();
  sequence.resize(0);
};
template <class T>
concept Associative = requires {
  typename T::allocator_type;
  typename T::key_type;
};
template <class T>
concept MapLike = Associative<T> && requires { typename T::mapped_type; };
template <class T>
concept Unordered = Associative<T> && requires { typename T::hasher; };

template <class... T>
struct TypeList {};

/// Returns the list of the types that a value of type T holds directly.
template <class T>
constexpr auto get_component_types() {
  if constexpr (DescribedStruct<T>) {
    return apply_to_fields<T>([](auto... field) { return TypeList<typename decltype(field)::Value...>{}; });
  } else if constexpr (TupleLike<T> || is_specialization_of<T, std::variant>) {
    return []<template <class...> class Template, class... Part>(Template<Part...>*) {
      return TypeList<Part...>{};
    }(static_cast<T*>(nullptr));
  } else if constexpr (MapLike<T>) {
    return TypeList<std::pair<typename T::key_type, typename T::mapped_type>>{};
  } else if constexpr (Associative<T> || SequenceLike<T> || is_array<T> || is_specialization_of<T, std::optional>) {
    return TypeList<typename T::value_type>{};
  } else {
    return TypeList<>{};
  }
}
template <class T>
using ComponentTypes = decltype(get_component_types<T>());

/// Returns whether T is or holds an unordered container. `Outer` lists the enclosing types, which ends the recursion
/// for a recursive type.
template <class T, class... Outer>
constexpr bool contains_unordered() {
  if constexpr (Unordered<T> || (std::is_same_v<T, Outer> || ...)) {
    return Unordered<T>;
  } else {
    return []<class... Part>(TypeList<Part...>) {
      return (contains_unordered<Part, T, Outer...>() || ...);
    }(ComponentTypes<T>{});
  }
}

/// Returns whether T is or holds a struct with a `mutable` field. `Outer` is as in `contains_unordered`.
template <class T, class... Outer>
constexpr bool contains_mutable_field() {
  if constexpr ((std::is_same_v<T, Outer> || ...)) {
    return false;
  } else {
    if constexpr (DescribedStruct<T>) {
      if (apply_to_fields<T>([](auto... field) { return (field.is_mutable || ...); })) return true;
    }
    return []<class... Part>(TypeList<Part...>) {
      return (contains_mutable_field<Part, T, Outer...>() || ...);
    }(ComponentTypes<T>{});
  }
}

template <class T>
constexpr const char* get_number_type_name() {
  if constexpr (std::is_floating_point_v<T>) {
    if (std::is_same_v<T, long double>) return "long double";
    return std::is_same_v<T, float> ? "float" : "double";
  } else if constexpr (std::is_same_v<T, long long> || std::is_same_v<T, unsigned long long>) {
    return std::is_signed_v<T> ? "long long" : "unsigned long long";
  } else {
    constexpr std::array names{"std::uint8_t", "std::int8_t", "std::uint16_t", "std::int16_t",
                               "unsigned",     "int",         "std::uint64_t", "std::int64_t"};
    return names[(2 * __builtin_ctz(sizeof(T))) + std::is_signed_v<T>];
  }
}

/// The size of a floating-point type without its padding.
template <class T>
inline constexpr std::size_t float_byte_count = std::numeric_limits<T>::digits == 64 ? 10 : sizeof(T);

template <class T>
constexpr Type make_associative_type(std::span<const Member> members) {
  constexpr bool allows_duplicates = !requires { typename T::insert_return_type; };
  constexpr std::array names{"std::set",           "std::multiset",          "std::map",
                             "std::multimap",      "std::unordered_set",     "std::unordered_multiset",
                             "std::unordered_map", "std::unordered_multimap"};
  return {.kind = MapLike<T> ? Type::Kind::Map : Type::Kind::Set,
          .name = names[(4 * Unordered<T>)+(2 * MapLike<T>)+allows_duplicates],
          .allows_duplicates = allows_duplicates,
          .members = members};
}

template <class T>
constexpr const char* get_sequence_type_name() {
  if (requires(T sequence) { sequence.capacity(); }) return "std::vector";
  return requires(T sequence) { sequence[0]; } ? "std::deque" : "std::list";
}

/// Returns whether T is one of the kinds of types that `make_type` describes. It does not check the types that T holds.
template <class T>
constexpr bool is_value_type() {
  return IntegerLike<T> || std::is_floating_point_v<T> || std::is_same_v<T, std::string> || is_bitset<T> ||
         is_array<T> || DescribedStruct<T> || Associative<T> || SequenceLike<T> ||
         is_specialization_of<T, std::optional> || is_specialization_of<T, std::variant> || TupleLike<T>;
}

template <class T>
constexpr Type make_type(std::span<const Member> members) {
  using enum Type::Kind;
  if constexpr (std::is_same_v<T, bool>) {
    return {.kind = Bool, .name = "bool", .size = 1};
  } else if constexpr (std::is_same_v<T, char>) {
    return {.kind = Char, .name = "char", .size = 1};
  } else if constexpr (DescribedEnum<T>) {
    constexpr bool is_signed = std::is_signed_v<std::underlying_type_t<T>>;
    return {Enum, Constants<T>::name, sizeof(T), is_signed, false, Constants<T>::list};
  } else if constexpr (IntegerLike<T>) {
    return {.kind = Integer, .name = get_number_type_name<T>(), .size = sizeof(T), .is_signed = std::is_signed_v<T>};
  } else if constexpr (std::is_floating_point_v<T>) {
    return {.kind = Real, .name = get_number_type_name<T>(), .size = float_byte_count<T>};
  } else if constexpr (std::is_same_v<T, std::string>) {
    return {.kind = String, .name = "std::string"};
  } else if constexpr (is_bitset<T>) {
    return {.kind = Bits, .name = "std::bitset", .size = T().size()};
  } else if constexpr (is_array<T>) {
    return {.kind = Array, .name = "std::array", .size = std::tuple_size_v<T>, .members = members};
  } else if constexpr (requires { Fields<T>::kind; }) {
    return {.kind = Fields<T>::kind, .name = Fields<T>::name, .members = members};
  } else if constexpr (DescribedStruct<T>) {
    return {.kind = Struct, .name = Fields<T>::name, .members = members};
  } else if constexpr (Associative<T>) {
    return make_associative_type<T>(members);
  } else if constexpr (SequenceLike<T>) {
    return {.kind = Sequence, .name = get_sequence_type_name<T>(), .members = members};
  } else if constexpr (is_specialization_of<T, std::optional>) {
    return {.kind = Optional, .name = "std::optional", .members = members};
  } else if constexpr (is_specialization_of<T, std::variant>) {
    return {.kind = Variant, .name = "std::variant", .members = members};
  } else if constexpr (TupleLike<T>) {
    return {.kind = Tuple, .name = is_specialization_of<T, std::pair> ? "std::pair" : "std::tuple", .members = members};
  } else {
    constexpr bool is_pointer_like = std::is_pointer_v<T> || requires { typename T::element_type; };
    static_assert(!is_pointer_like,
                  "cordon: a pointer is not a value; hold the object itself, or its index in a container");
    static_assert(!std::is_array_v<T>, "cordon: a C array is not a value; use std::array");
    static_assert(!std::is_enum_v<T>, "cordon: describe this enum with CORDON_ENUM(E, values...)");
    static_assert(!std::is_const_v<T>, "cordon: a field cannot be const; make it static constexpr, or drop const");
    static_assert(is_pointer_like || std::is_array_v<T> || std::is_enum_v<T> || std::is_const_v<T>,
                  "cordon: unknown type; use an aggregate struct (without reflection, in CORDON_FIELDS), a number, "
                  "std::string, array, vector, deque, list, set, map, optional, variant, pair, tuple or bitset");
    return {};
  }
}

template <class T>
struct TypeDescriptor {
  static const Type type;
};

template <class T>
inline constexpr auto member_descriptors = [] {
  if constexpr (DescribedStruct<T>) {
    return apply_to_fields<T>([](auto... field) {
      return std::array<Member, sizeof...(field)>{
          Member{field.name, &TypeDescriptor<typename decltype(field)::Value>::type}...};
    });
  } else {
    return []<class... Part>(TypeList<Part...>) {
      return std::array<Member, sizeof...(Part)>{Member{"", &TypeDescriptor<Part>::type}...};
    }(ComponentTypes<T>{});
  }
}();

template <class T>
constinit const Type TypeDescriptor<T>::type = make_type<T>(member_descriptors<T>);

/// Returns the descriptor of T, or null for void.
template <class T>
constexpr const Type* get_type_descriptor() {
  if constexpr (std::is_void_v<T>) {
    return nullptr;
  } else {
    return &TypeDescriptor<std::remove_cvref_t<T>>::type;
  }
}

}  // namespace cordon::detail
