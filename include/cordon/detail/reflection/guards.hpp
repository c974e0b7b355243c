#pragma once

// This header checks the guard that a `when` annotation names.

#include <boost/hana/at.hpp>
#include <cordon/detail/reflection/signatures.hpp>

namespace cordon::detail {

/// Holds if a guard's `Parameter` takes every value of the rule's `Argument`, without narrowing.
template <class Parameter, class Argument>
inline constexpr bool can_receive = std::is_convertible_v<Argument&, Parameter> &&
                                    (!std::is_arithmetic_v<std::remove_cvref_t<Parameter>> ||
                                     requires(Argument argument) { std::remove_cvref_t<Parameter>{argument}; });

/// Holds if the state T can call a pointer of the type G with the first arguments of `Arguments`.
template <class T, class G, class Arguments>
inline constexpr bool is_guard_callable =
    []<class... Parameter, std::size_t... I>(TypeList<Parameter...>, std::index_sequence<I...>) {
      return (std::is_pointer_v<G> || std::is_invocable_v<G, const T&, Parameter...>) &&
             (can_receive<Parameter, std::remove_cvref_t<decltype(boost::hana::at_c<I>(std::declval<Arguments&>()))>> &&
              ...);
    }(typename MemberTraits<G>::Parameters{}, std::make_index_sequence<MemberTraits<G>::arity>{});

/// Says what is wrong with the type G of a guard, for a method of the model T with the function type `Method`, or is
/// null.
template <class T, class Method, class G>
inline constexpr const char* guard_error = store_text([]() -> const char* {
  using Function = MemberTraits<Method T::*>;
  using Guard = MemberTraits<G>;
  if constexpr (!std::is_same_v<typename Guard::Result, bool>) {
    return "must return bool";
  } else if constexpr (!Guard::is_const) {
    return "must be a const method";
  } else if constexpr (Guard::arity != 0 && Guard::arity != Function::arity &&
                       Guard::arity != Function::leading_input_count) {
    return "must take all of the rule's parameters, or none";
  } else {
    return is_guard_callable<T, G, typename Function::Arguments>
               ? nullptr
               : "must be a member of the model, with the rule's parameter types";
  }
}());

/// Returns whether two parameters of `method` could be swapped in a call without a type error.
consteval bool has_interchangeable_parameters(meta::info method) {
  const InfoList parameters = parameters_of(method);
  for (std::size_t index = 1; index < parameters.size; ++index) {
    for (std::size_t other = 0; other < index; ++other) {
      if (remove_cvref(type_of(parameters.items[index])) == remove_cvref(type_of(parameters.items[other]))) return true;
    }
  }
  return false;
}

/// A pointer to a method does not give the names of its parameters, but the method's declaration does.
struct DeclaredMethod {
  meta::info pointer;
  meta::info declaration;
};

/// Returns the const methods of `type` and its bases that have several parameters.
consteval std::vector<DeclaredMethod> list_const_methods(meta::info type) {
  std::vector<DeclaredMethod> methods;
  for (const meta::info base : bases_of(type, all_members))
    methods.append_range(list_const_methods(dealias(type_of(base))));
  for (const meta::info member : InfoList(members_of(type, all_members))) {
    if (is_function(member) && is_const(member) && !is_deleted(member) && has_identifier(member) &&
        parameters_of(member).size() > 1)
      methods.push_back({constant_of(substitute(^^pointer_to,
                                                {
                                                    meta::reflect_constant(member)})),
                         member});
  }
  return methods;
}

template <class T>
inline constexpr std::span<const DeclaredMethod> const_methods =
    std::define_static_array(list_const_methods(dealias(^^T)));

/// Checks that `guard` names its parameters in the order of `method`.
consteval void check_guard_names(meta::info model, meta::info method, meta::info guard) {
  const auto candidates = extract<const std::span<const DeclaredMethod>&>(substitute(^^const_methods, {
                                                                                                          model}));
  for (const auto *candidate = candidates.data(), *end = candidate + candidates.size(); candidate != end; ++candidate) {
    if (candidate->pointer != guard) continue;
    const InfoList parameters = parameters_of(candidate->declaration);
    for (std::size_t index = 0; index < parameters.size; ++index) {
      if (has_identifier(parameters.items[index]))
        reject_moved_name(method, parameters_of(method), identifier_of(parameters.items[index]), index, "a guard");
    }
  }
}

/// Throws a DeclarationError unless `guard` can guard `method`, a rule of `model`.
consteval void check_guard(meta::info model, meta::info method, meta::info guard) {
  const char* error =
      guard == meta::info()
          ? "must be a pointer to a member"
          : extract<const char*>(substitute(^^guard_error, {
                                                               model, type_of(method), type_of(guard)}));
  if (error != nullptr)
    reject(method, "a guard of " + quote_name(method) + ' ' + error,
           "declare it as 'bool IsReady() const' or with the rule's parameters, and write cordon::when(&" +
               std::string(identifier_of(model)) + "::IsReady)");
  if (has_interchangeable_parameters(method)) check_guard_names(model, method, guard);
}

}  // namespace cordon::detail
