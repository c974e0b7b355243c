#pragma once

// This header defines the parts of a model: rules and properties. CORDON_MODEL lists them, and annotations are lowered
// to them.

#include <cordon/detail/member_traits.hpp>
#include <cordon/detail/names.hpp>
#include <cordon/detail/packing.hpp>

namespace cordon::detail {

/// Returns the number of parameters in a signature such as "Put(key, ref count)/result", or -1 if it is malformed.
constexpr int count_signature_parameters(const char* signature) {
  const char* next = signature;
  while (*next != '\0' && *next != '(') ++next;
  if (next == signature || *next == '\0') return -1;
  int count = 0;
  bool has_name = false;
  for (++next; *next != ')'; ++next) {
    if (*next == '\0' || *next == '(' || (*next == ',' && !has_name)) return -1;
    count += !has_name && *next != ' ' ? 1 : 0;
    has_name = *next != ',' && (has_name || *next != ' ');
  }
  return next[1] == '\0' || next[1] == '/' ? count : -1;
}

// These functions are never defined. Calling one makes a Signature non-constant, and the compiler's error shows its
// name.
void cordon_signature_must_look_like_Name_with_parentheses();
void cordon_signature_must_name_each_parameter_of_the_method();

/// A literal such as "Put(key, ref count)" or "Get(key)/result", which is checked against `Arity` at compile time.
template <std::size_t Arity>
struct Signature {
  // NOLINTNEXTLINE(google-explicit-constructor): it stands for a string literal
  consteval Signature(const char* literal) : text(literal) {
    const int count = count_signature_parameters(literal);
    if (count < 0) cordon_signature_must_look_like_Name_with_parentheses();
    if (count != static_cast<int>(Arity)) cordon_signature_must_name_each_parameter_of_the_method();
  }

  const char* text;
};

template <auto... Guard>
struct GuardList {};

/// The value of a domain that is too large to list: its lowest and its highest element.
template <class Element>
struct Interval : std::array<Element, 2> {};

template <auto D>
using ElementOf = std::remove_cvref_t<decltype(*std::begin(std::declval<typename TraitsOf<D>::Result&>()))>;

/// Returns the description of the domain D of `parameter`.
template <auto D>
constexpr ModelDescription::Domain describe_domain(const char* parameter) {
  return {parameter, get_type_descriptor<ElementOf<D>>(), is_specialization_of<typename TraitsOf<D>::Result, Interval>};
}

/// The domains of a rule.
template <auto... Domain>
struct DomainList {
  /// A static function cannot read the state.
  static constexpr bool are_fixed = sizeof...(Domain) > 0 && (std::is_pointer_v<decltype(Domain)> && ...);

  template <class T>
  static void append_values([[maybe_unused]] const T& state, [[maybe_unused]] Buffer<char>& out) {
    (append_domain<Domain>(state, out), ...);
  }

 private:
  template <auto D, class T>
  static void append_domain(const T& state, Buffer<char>& out) {
    std::vector<ElementOf<D>> values;
    const T& source = copy_if_mutable(state);
    for (auto&& value : evaluate_member(D, source)) values.push_back(value);
    append_packed(out, values);
  }
};

/// What a rule declares apart from its functions.
struct RuleDeclaration {
  const char* signature = "";
  bool is_event = false;
  const char* constraints = "";
  const char* feature = "";
};

template <auto F, class Guards = GuardList<>, class Domains = DomainList<>>
struct Rule;

template <auto F, auto... Guard, auto... Domain>
struct Rule<F, GuardList<Guard...>, DomainList<Domain...>> {
  using Function = TraitsOf<F>;
  using Guards = GuardList<Guard...>;
  using Domains = DomainList<Domain...>;
  static constexpr auto method = F;
  static constexpr bool is_rule = true;

  /// Adds the guard G, a const method that takes all of the action's arguments, or none.
  template <auto G>
  constexpr auto when() const {
    static_assert(TraitsOf<G>::is_const, "cordon: a guard must be a const method");
    static_assert(std::is_same_v<typename TraitsOf<G>::Result, bool>, "cordon: a guard must return bool");
    static_assert(TraitsOf<G>::arity == 0 || TraitsOf<G>::arity == Function::arity ||
                      TraitsOf<G>::arity == Function::leading_input_count,
                  "cordon: a guard takes all of its rule's arguments, or none");
    return Rule<F, GuardList<Guard..., G>, Domains>{declaration, domains};
  }

  /// Adds a domain for `parameter`. D is a const method that returns the range of its values in the current state.
  template <auto D>
  constexpr auto domain(const char* parameter) const {
    static_assert(TraitsOf<D>::is_const && TraitsOf<D>::arity == 0,
                  "cordon: a domain must be a const method that takes no arguments");
    static_assert(
        requires(TraitsOf<D>::Result range) { std::begin(range); },
        "cordon: a domain must return a range, such as std::vector");
    Rule<F, Guards, DomainList<Domain..., D>> extended{declaration, {}};
    std::copy(domains.begin(), domains.end(), extended.domains.begin());
    extended.domains.back() = describe_domain<D>(parameter);
    return extended;
  }

  /// Adds a domain of whole argument rows. D is a const method that returns a range of tuples.
  template <auto D>
  constexpr auto rows() const {
    return domain<D>(nullptr);
  }

  /// Constrains the parameters by statements of Cord's embedded code.
  constexpr Rule where(const char* code) const {
    return {{declaration.signature, declaration.is_event, code, declaration.feature}, domains};
  }

  /// Makes the rule part of the feature `name`.
  constexpr Rule feature(const char* name) const {
    return {{declaration.signature, declaration.is_event, declaration.constraints, name}, domains};
  }

  RuleDeclaration declaration;
  std::array<ModelDescription::Domain, sizeof...(Domain)> domains{};
};

template <ModelDescription::Role R, auto F>
struct Property {
  using Result = TraitsOf<F>::Result;
  static constexpr auto role = R;
  static constexpr auto member = F;
  static constexpr bool is_rule = false;
  static_assert(TraitsOf<F>::is_const && TraitsOf<F>::arity == 0,
                "cordon: this must be a const method that takes no arguments");
  static_assert(R == ModelDescription::Role::Probe || R == ModelDescription::Role::Observer ||
                    std::is_same_v<Result, bool>,
                "cordon: a condition must return bool");
  static_assert(!std::is_void_v<Result>, "cordon: a probe or observer must return a value");

  /// Requires that an accepting state is reachable from every state.
  constexpr Property always_reachable() const {
    static_assert(R == ModelDescription::Role::Accepting, "cordon: always_reachable() goes after accepting<>()");
    return {name, true};
  }

  const char* name = member_name_storage<F>.data();
  bool is_always_reachable = false;
};

}  // namespace cordon::detail
