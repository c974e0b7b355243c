#pragma once

// This is the only header that a model needs. docs/models.md explains each name.

#if defined(__GNUC__) && !defined(__clang__) && __GNUC__ < 16
#error "cordon: a model needs GCC 16 or Clang 22; name such a compiler in $CXX"
#endif

#include <cassert>
#include <cordon/detail/push_macros.hpp>
#include <deque>
#include <map>
#include <set>
// The includes below need the single-letter macros to be undefined.
#include <cordon/detail/program.hpp>
#include <cordon/detail/rule_body.hpp>
#ifdef __cpp_impl_reflection
#include <cordon/detail/reflection/discovery.hpp>
#endif

namespace cordon {

/// Declares an action that the tester calls. The return value of `Method` is its result.
template <auto Method>
constexpr auto rule(detail::Signature<detail::TraitsOf<Method>::arity> signature) {
  static_assert(std::is_member_function_pointer_v<decltype(Method)>,
                "cordon: a rule must be a non-static method of the model, as in rule<&Stack::Push>");
  return detail::Rule<Method>{{signature.text}};
}

/// Declares an action that the system initiates and the tester observes. `Method` may compute arguments into non-const
/// references.
template <auto Method>
constexpr auto event(detail::Signature<detail::TraitsOf<Method>::arity> signature) {
  static_assert(std::is_void_v<typename detail::TraitsOf<Method>::Result>,
                "cordon: an event has no result; compute its arguments into non-const references");
  auto declared = rule<Method>(signature);
  declared.declaration.is_event = true;
  return declared;
}

/// A test may end only in a state where `Condition` holds.
template <auto Condition>
constexpr auto accepting() {
  return detail::Property<ModelDescription::Role::Accepting, Condition>{};
}

/// States where `Condition` fails, and the steps into them, are omitted.
template <auto Condition>
constexpr auto filter() {
  return detail::Property<ModelDescription::Role::Filter, Condition>{};
}

/// A state where `Condition` fails is an error.
template <auto Condition>
constexpr auto invariant(const char* text = detail::member_name_storage<Condition>.data()) {
  return detail::Property<ModelDescription::Role::Invariant, Condition>{text};
}

/// Some state must satisfy `Condition`.
template <auto Condition>
constexpr auto sometimes(const char* text = detail::member_name_storage<Condition>.data()) {
  return detail::Property<ModelDescription::Role::Sometimes, Condition>{text};
}

/// Every run must reach a state where `Condition` holds.
template <auto Condition>
constexpr auto eventually(const char* text = detail::member_name_storage<Condition>.data()) {
  return detail::Property<ModelDescription::Role::Eventually, Condition>{text};
}

/// Whenever `Condition` fails, every run must reach a state where it holds again.
template <auto Condition>
constexpr auto recurring(const char* text = detail::member_name_storage<Condition>.data()) {
  return detail::Property<ModelDescription::Role::Recurring, Condition>{text};
}

/// Declares a derived value that is shown with each state.
template <auto Method>
constexpr auto probe(const char* name = detail::member_name_storage<Method>.data()) {
  return detail::Property<ModelDescription::Role::Probe, Method>{name};
}

/// Declares a value that tests compare with the adapter's method `name`, at the start and after every step.
template <auto Method>
constexpr auto observe(const char* name = detail::member_name_storage<Method>.data()) {
  return detail::Property<ModelDescription::Role::Observer, Method>{name};
}

}  // namespace cordon

/// Registers the model T under its qualified name. Use it at global scope.
#define CORDON_MODEL(T, ...) CORDON_NUMBERED_MODEL(__COUNTER__, T __VA_OPT__(, ) __VA_ARGS__)
#define CORDON_NUMBERED_MODEL(number, T, ...)                                                           \
  static const auto CORDON_JOIN(cordon_parts_, number) =                                                \
      ::cordon::detail::list_parts(std::type_identity<T> {} __VA_OPT__(, ) __VA_ARGS__);                \
  static const ::cordon::detail::TablesOf<T, decltype(CORDON_JOIN(cordon_parts_, number))> CORDON_JOIN( \
      cordon_tables_, number){CORDON_JOIN(cordon_parts_, number)};                                      \
  static const auto CORDON_JOIN(cordon_model_, number) =                                                \
      ::cordon::detail::register_model(CORDON_JOIN(cordon_tables_, number))

CORDON_EACH_LETTER(pop_macro)
