#pragma once

// This header describes what a part of a model can name: a method, a field or a static function.

#include <cordon/abi/interface.hpp>
#include <cordon/detail/type_descriptors.hpp>

namespace cordon::detail {

template <class A>
inline constexpr bool is_writable_reference =
    std::is_lvalue_reference_v<A> && !std::is_const_v<std::remove_reference_t<A>>;

template <class R, class... A>
struct FunctionTraits {
  using Result = std::remove_cvref_t<R>;
  using Parameters = TypeList<A...>;
  using Arguments = boost::hana::basic_tuple<std::remove_cvref_t<A>...>;
  static constexpr std::size_t arity = sizeof...(A);
  static constexpr bool is_const = true;
  static constexpr std::array<ModelDescription::Parameter, arity> parameters{
      ModelDescription::Parameter{get_type_descriptor<A>(), is_writable_reference<A>}...};

  static constexpr bool has_outputs = (is_writable_reference<A> || ...);

  /// This counts the parameters without the trailing writable ones, which a guard may omit.
  static constexpr std::size_t leading_input_count = [] {
    std::size_t count = arity;
    while (count > 0 && parameters[count - 1].is_writable) --count;
    return count;
  }();
};

template <class Pointer>
struct MemberTraits {
  static_assert(sizeof(Pointer) == 0, "cordon: name a method of the model, as in rule<&Stack::Push>");
};
template <class R, class T, bool NoThrow, class... A>
struct MemberTraits<R (T::*)(A...) noexcept(NoThrow)> : FunctionTraits<R, A...> {
  static constexpr bool is_const = false;
};
template <class R, class T, bool NoThrow, class... A>
struct MemberTraits<R (T::*)(A...) const noexcept(NoThrow)> : FunctionTraits<R, A...> {};
template <class R, bool NoThrow, class... A>
struct MemberTraits<R (*)(A...) noexcept(NoThrow)> : FunctionTraits<R, A...> {};
template <class R, class T>
  requires std::is_object_v<R>
struct MemberTraits<R T::*> : FunctionTraits<R> {};

template <auto F>
using TraitsOf = MemberTraits<decltype(F)>;

/// Returns `state`, or a copy of it if a const method could change it.
template <class T>
[[gnu::always_inline]] inline std::conditional_t<contains_mutable_field<T>(), T, const T&> copy_if_mutable(
    const T& state) {
  return state;  // NOLINT(bugprone-return-const-ref-from-parameter): callers pass an lvalue
}

/// Returns the result of the const method or static function `member`, or the value of that field.
template <class Pointer, class T, class... A>
[[gnu::always_inline]] inline decltype(auto) evaluate_member(Pointer member, const T& state, A&... argument) {
  if constexpr (std::is_member_function_pointer_v<Pointer>) {
    return (state.*member)(argument...);
  } else if constexpr (std::is_member_object_pointer_v<Pointer>) {
    return (state.*member);
  } else {
    return member(argument...);
  }
}

}  // namespace cordon::detail
