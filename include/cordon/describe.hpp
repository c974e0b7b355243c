#pragma once

// This header defines CORDON_FIELDS and CORDON_ENUM, which describe types where the compiler has no reflection.

#include <boost/hana/basic_tuple.hpp>
#include <boost/hana/unpack.hpp>
#include <boost/pfr/tuple_size.hpp>
#include <cordon/abi/type.hpp>
#include <initializer_list>
#include <string_view>
#include <type_traits>

namespace cordon::detail {

template <class T>
struct Fields;
template <class E>
struct Constants;

template <class T>
concept DescribedStruct = requires { Fields<T>::list; };
template <class E>
concept DescribedEnum = requires { Constants<E>::list; };

template <class Owner, class T>
struct Field {
  using Value = T;
  const char* name;
  T Owner::* member;
  bool is_mutable = false;
};
template <class Owner, class T>
Field(const char*, T Owner::*, bool = false) -> Field<Owner, T>;

/// Calls `function` with every Field of T.
template <class T, class Function>
[[gnu::always_inline]] constexpr auto apply_to_fields(Function function) {
  return boost::hana::unpack(Fields<T>::list, function);
}

constexpr std::size_t count_distinct(std::initializer_list<std::string_view> names) {
  std::size_t count = 0;
  for (const auto* name = names.begin(); name != names.end(); ++name) {
    const auto* first = names.begin();
    while (*first != *name) ++first;
    count += first == name ? 1 : 0;
  }
  return count;
}

template <class T>
constexpr bool lists_every_field() {
  return apply_to_fields<T>([](auto... field) {
    // PFR counts each element of a C array. Such a field has its own error message, and so does a non-aggregate.
    if constexpr (!std::is_aggregate_v<T> || (std::is_array_v<typename decltype(field)::Value> || ...)) {
      return true;
    } else {
      return count_distinct({field.name...}) == sizeof...(field) && boost::pfr::tuple_size_v<T> == sizeof...(field);
    }
  });
}

}  // namespace cordon::detail

// CORDON_EACH applies `macro` to each of up to 4,096 arguments. One scan of the preprocessor handles sixteen.
// clang-format off
#define CORDON_EACH(macro, T, ...) __VA_OPT__(CORDON_SCAN_256(CORDON_EACH_1(macro, T, __VA_ARGS__)))
#define CORDON_EACH_1(m, T, x, ...) m(T, x) __VA_OPT__(CORDON_EACH_2(m, T, __VA_ARGS__))
#define CORDON_EACH_2(m, T, x, ...) m(T, x) __VA_OPT__(CORDON_EACH_3(m, T, __VA_ARGS__))
#define CORDON_EACH_3(m, T, x, ...) m(T, x) __VA_OPT__(CORDON_EACH_4(m, T, __VA_ARGS__))
#define CORDON_EACH_4(m, T, x, ...) m(T, x) __VA_OPT__(CORDON_EACH_5(m, T, __VA_ARGS__))
#define CORDON_EACH_5(m, T, x, ...) m(T, x) __VA_OPT__(CORDON_EACH_6(m, T, __VA_ARGS__))
#define CORDON_EACH_6(m, T, x, ...) m(T, x) __VA_OPT__(CORDON_EACH_7(m, T, __VA_ARGS__))
#define CORDON_EACH_7(m, T, x, ...) m(T, x) __VA_OPT__(CORDON_EACH_8(m, T, __VA_ARGS__))
#define CORDON_EACH_8(m, T, x, ...) m(T, x) __VA_OPT__(CORDON_EACH_9(m, T, __VA_ARGS__))
#define CORDON_EACH_9(m, T, x, ...) m(T, x) __VA_OPT__(CORDON_EACH_10(m, T, __VA_ARGS__))
#define CORDON_EACH_10(m, T, x, ...) m(T, x) __VA_OPT__(CORDON_EACH_11(m, T, __VA_ARGS__))
#define CORDON_EACH_11(m, T, x, ...) m(T, x) __VA_OPT__(CORDON_EACH_12(m, T, __VA_ARGS__))
#define CORDON_EACH_12(m, T, x, ...) m(T, x) __VA_OPT__(CORDON_EACH_13(m, T, __VA_ARGS__))
#define CORDON_EACH_13(m, T, x, ...) m(T, x) __VA_OPT__(CORDON_EACH_14(m, T, __VA_ARGS__))
#define CORDON_EACH_14(m, T, x, ...) m(T, x) __VA_OPT__(CORDON_EACH_15(m, T, __VA_ARGS__))
#define CORDON_EACH_15(m, T, x, ...) m(T, x) __VA_OPT__(CORDON_EACH_16(m, T, __VA_ARGS__))
#define CORDON_EACH_16(m, T, x, ...) m(T, x) __VA_OPT__(CORDON_EACH_AGAIN CORDON_PARENTHESES(m, T, __VA_ARGS__))
// clang-format on
#define CORDON_EACH_AGAIN() CORDON_EACH_1
#define CORDON_PARENTHESES ()
#define CORDON_SCAN_256(...) CORDON_SCAN_64(CORDON_SCAN_64(CORDON_SCAN_64(CORDON_SCAN_64(__VA_ARGS__))))
#define CORDON_SCAN_64(...) CORDON_SCAN_16(CORDON_SCAN_16(CORDON_SCAN_16(CORDON_SCAN_16(__VA_ARGS__))))
#define CORDON_SCAN_16(...) CORDON_SCAN_4(CORDON_SCAN_4(CORDON_SCAN_4(CORDON_SCAN_4(__VA_ARGS__))))
#define CORDON_SCAN_4(...) CORDON_SCAN(CORDON_SCAN(CORDON_SCAN(__VA_ARGS__)))
#define CORDON_SCAN(...) __VA_ARGS__

#define CORDON_IS_MUTABLE(T, f) (!std::is_const_v<std::remove_reference_t<decltype((std::declval<const T&>().f))>>)
#define CORDON_LATER_FIELD(T, f) \
  , ::cordon::detail::Field { #f, &T::f, CORDON_IS_MUTABLE(T, f) }
#define CORDON_FIELD_LIST(T, first, ...)                                                                     \
  ::cordon::detail::Field{#first, &T::first, CORDON_IS_MUTABLE(T, first)} CORDON_EACH(CORDON_LATER_FIELD, T, \
                                                                                      __VA_ARGS__)
#define CORDON_CONSTANT(E, v) ::cordon::Member{#v, nullptr, static_cast<std::int64_t>(E::v)},
#define CORDON_CASE(E, v) case E::v:

/// Describes the struct T by naming all its fields. Use it at global scope.
#define CORDON_FIELDS(T, ...)                                                                                      \
  template <>                                                                                                      \
  struct cordon::detail::Fields<::T> {                                                                             \
    static constexpr const char* name = #T;                                                                        \
    static constexpr auto list = ::boost::hana::make_basic_tuple(__VA_OPT__(CORDON_FIELD_LIST(::T, __VA_ARGS__))); \
  };                                                                                                               \
  static_assert(std::is_aggregate_v<T>, "cordon: " #T " must be an aggregate: public fields and no constructors"); \
  static_assert(::cordon::detail::lists_every_field<T>(),                                                          \
                "cordon: CORDON_FIELDS must name every field of " #T " once, or states that differ would merge")

/// Describes the enum E by naming all its values. Use it at global scope.
// clang-format off
#define CORDON_ENUM(E, ...)                                                                \
  _Pragma("GCC diagnostic push")                                                           \
  _Pragma("GCC diagnostic error \"-Wswitch\"")                                             \
  template <>                                                                              \
  struct cordon::detail::Constants<::E> {                                                  \
    static constexpr const char* name = #E;                                                \
    static constexpr ::cordon::Member list[] = {CORDON_EACH(CORDON_CONSTANT, ::E, __VA_ARGS__)}; \
    static void CORDON_ENUM_must_name_every_value(::E value) {                             \
      switch (value) { CORDON_EACH(CORDON_CASE, ::E, __VA_ARGS__) break; }                 \
    }                                                                                      \
  };                                                                                       \
  _Pragma("GCC diagnostic pop")                                                            \
  [[maybe_unused]] static const auto& CORDON_JOIN(cordon_enum_, __COUNTER__) =             \
      ::cordon::detail::enum_registrar<::E>;                                                            \
  static_assert(std::is_enum_v<E>, "cordon: " #E " is not an enum; describe a struct with CORDON_FIELDS")
// clang-format on
