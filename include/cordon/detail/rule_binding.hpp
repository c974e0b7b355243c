#pragma once

// This header calls a rule's method, and defines the two ways in which the loop that fires a rule can refer to it.

#include <boost/hana/at.hpp>
#include <cordon/detail/parts.hpp>

namespace cordon::detail {

/// Unpacks the first row of `calls` into `arguments`, and returns the position of the next row.
template <class Function>
const char* unpack_inputs(const CallBatch& calls, typename Function::Arguments& arguments) {
  return boost::hana::unpack(arguments, [&calls](auto&... argument) {
    const char* in = calls.rows;
    [[maybe_unused]] std::size_t index = 0;
    [[maybe_unused]] const auto unpack_one = [&](auto& value) {
      if (!Function::parameters[index].is_writable || ((calls.ref_parameter_mask >> index) & 1U) != 0) {
        in = unpack(in, value);
      } else {
        value = {};  // NOLINT(bugprone-invalid-enum-default-initialization): an output starts value-initialised.
      }
      ++index;
    };
    (unpack_one(argument), ...);
    return in;
  });
}

/// Calls `method` on `state`, and passes its outputs and then its result to `write`.
template <class Function, class Pointer, class T, class... Parameter, std::size_t... I>
[[gnu::always_inline]] inline void call_method(Pointer method, T& state, typename Function::Arguments& arguments,
                                               auto write, TypeList<Parameter...> /*unused*/,
                                               std::index_sequence<I...> /*unused*/) {
  const auto write_outputs = [&] {
    ((Function::parameters[I].is_writable ? write(boost::hana::at_c<I>(arguments)) : void()), ...);
  };
  if constexpr (std::is_void_v<typename Function::Result>) {
    (state.*method)(std::forward<Parameter>(boost::hana::at_c<I>(arguments))...);
    write_outputs();
  } else {
    const auto result = (state.*method)(std::forward<Parameter>(boost::hana::at_c<I>(arguments))...);
    write_outputs();
    write(result);
  }
}

/// Appends the reason for a step that is disabled by `guard`, which is a result of `find_failing_guard`.
[[gnu::cold]] inline void append_guard_reason(const char* guard, Buffer<char>& reason) {
  for (const std::string_view part :
       std::array<std::string_view, 3>{"the guard '", extract_member_name(guard), "' is false"})
    reason.append(part.data(), part.size());
}

/// Evaluates `guard` with as many of `arguments` as it takes.
template <class Pointer, class T, class Arguments, std::size_t... I>
[[gnu::always_inline]] inline bool evaluate_guard(Pointer guard, const T& state, [[maybe_unused]] Arguments& arguments,
                                                  std::index_sequence<I...> /*unused*/) {
  return evaluate_member(guard, copy_if_mutable(state), boost::hana::at_c<I>(arguments)...);
}

template <class Pointer>
using GuardIndexes = std::make_index_sequence<MemberTraits<Pointer>::arity>;

template <class R, class Guards = R::Guards>
struct InlineBinding;

/// Refers to the functions of the rule R by type, so that they are inlined into a loop of its own.
template <class R, auto... Guard>
struct InlineBinding<R, GuardList<Guard...>> {
  using Function = R::Function;
  static constexpr auto method = R::method;

  static InlineBinding load(const void* /*binding*/) { return {}; }

  /// Returns the `pretty_name` of the first guard that fails, or null. `WithArguments` selects either the guards
  /// that have parameters or those that have none.
  template <bool WithArguments, class T>
  [[gnu::always_inline]] static const char* find_failing_guard([[maybe_unused]] const T& state,
                                                               [[maybe_unused]] Function::Arguments& arguments) {
    const char* name = nullptr;
    static_cast<void>((((TraitsOf<Guard>::arity > 0) == WithArguments &&
                        !evaluate_guard(Guard, state, arguments, GuardIndexes<decltype(Guard)>{}) &&
                        (name = pretty_name<Guard>) != nullptr) ||
                       ...));
    return name;
  }
};

/// A guard whose type is erased, so that it needs no code of its own.
template <class T, class Arguments>
struct SharedGuard {
  template <class Pointer>
  static bool evaluate_as(const void* pointer, const T& state, Arguments& arguments) {
    return evaluate_guard(*static_cast<const Pointer*>(pointer), state, arguments, GuardIndexes<Pointer>{});
  }

  bool (*evaluate)(const void* pointer, const T&, Arguments&);
  const void* pointer;
  const char* name;
  bool has_parameters;
};

template <auto Value>
inline constexpr auto stored_constant = Value;

template <class T, class Arguments, class Guards>
inline constexpr int shared_guards = 0;
template <class T, class Arguments, auto... Guard>
inline constexpr std::array<SharedGuard<T, Arguments>, sizeof...(Guard)>
    shared_guards<T, Arguments, GuardList<Guard...>>{
        SharedGuard<T, Arguments>{&SharedGuard<T, Arguments>::template evaluate_as<decltype(Guard)>,
                                  &stored_constant<Guard>, pretty_name<Guard>, (TraitsOf<Guard>::arity > 0)}...};

/// Refers to the functions of a rule by pointer, so that all rules whose methods have the type `Pointer` share one
/// loop.
template <class T, class Pointer>
struct SharedBinding {
  using Function = MemberTraits<Pointer>;

  static const SharedBinding& load(const void* binding) { return *static_cast<const SharedBinding*>(binding); }

  /// See InlineBinding.
  template <bool WithArguments>
  const char* find_failing_guard(const T& state, Function::Arguments& arguments) const {
    for (const auto* guard = guards; guard != guards + guard_count; ++guard) {
      if (guard->has_parameters == WithArguments && !guard->evaluate(guard->pointer, state, arguments))
        return guard->name;
    }
    return nullptr;
  }

  Pointer method;
  const SharedGuard<T, typename Function::Arguments>* guards;
  std::size_t guard_count;
};

template <class T, class R>
using SharedBindingOf = SharedBinding<T, std::remove_const_t<decltype(R::method)>>;

template <class T, class R, const auto& Guards = shared_guards<T, typename R::Function::Arguments, typename R::Guards>>
inline constexpr SharedBindingOf<T, R> shared_binding{R::method, Guards.data(), Guards.size()};

}  // namespace cordon::detail
