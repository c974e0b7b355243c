#pragma once

// This header describes structs and enums by reflection, as CORDON_FIELDS and CORDON_ENUM do without it.

#include <cordon/describe.hpp>
#include <cordon/detail/names.hpp>
#include <meta>

namespace cordon::detail {

namespace meta = std::meta;

inline constexpr meta::access_context all_members = meta::access_context::unchecked();

consteval bool is_in_standard_library(meta::info declaration) {
  return declaration == (^^std) || (has_parent(declaration) && is_in_standard_library(parent_of(declaration)));
}

/// Returns whether `type` is an aggregate struct that is not in the standard library, and so are its bases.
consteval bool is_plain_struct(meta::info type) {
  if (!is_class_type(type) || is_const_type(type) || !is_aggregate_type(type) || is_in_standard_library(type))
    return false;
  for (const meta::info base : bases_of(type, all_members)) {
    if (!is_plain_struct(dealias(type_of(base)))) return false;
  }
  return true;
}

/// Returns the non-static data members of `type`, with those of its bases first.
consteval std::vector<meta::info> list_fields(meta::info type) {
  std::vector<meta::info> fields;
  for (const meta::info subobject : subobjects_of(type, all_members)) {
    if (is_base(subobject)) {
      for (const meta::info field : list_fields(type_of(subobject))) fields.push_back(field);
    } else {
      fields.push_back(subobject);
    }
  }
  return fields;
}

template <meta::info Member>
constexpr auto describe_field() {
  static_assert(!is_bit_field(Member) && !is_reference_type(type_of(Member)),
                "cordon: a field cannot be a bit-field or a reference; hold the value itself");
  return Field{std::define_static_string(identifier_of(Member)), &[:Member:], is_mutable_member(Member)};
}

template <meta::info... Member>
inline constexpr auto field_list = boost::hana::make_basic_tuple(describe_field<Member>()...);

consteval meta::info reflect_field_list(meta::info type) {
  std::vector<meta::info> fields = list_fields(type);
  for (meta::info& field : fields) field = meta::reflect_constant(field);
  return substitute(^^field_list, fields);
}

template <class T>
  requires(is_plain_struct(dealias(^^T)))
struct Fields<T> {
  static constexpr const char* name = qualified_name_storage<T>.data();
  static constexpr auto list = [:reflect_field_list(^^T):];
};

template <class E>
  requires(std::is_enum_v<E> && !std::is_const_v<E> && is_enumerable_type(^^E))
struct Constants<E> {
  static constexpr const char* name = qualified_name_storage<E>.data();
  static constexpr auto list = [] consteval {
    std::array<Member, enumerators_of(^^E).size()> constants{};
    Member* next = constants.data();
    for (const meta::info enumerator : enumerators_of(^^E)) {
      *next++ = {std::define_static_string(identifier_of(enumerator)), nullptr,
                 static_cast<std::int64_t>(extract<E>(constant_of(enumerator)))};
    }
    return constants;
  }();
};

}  // namespace cordon::detail
