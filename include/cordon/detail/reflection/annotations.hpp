#pragma once

// This header defines the annotations of a model. docs/models.md explains each of them.

#include <cordon/detail/parts.hpp>
#include <cordon/detail/reflection/descriptions.hpp>

namespace cordon {
namespace detail {

/// The value of every annotation. An operand that is invalid is null, so that it can be reported at the declaration.
struct Annotation {
  enum class Kind : std::uint8_t {
    Model,
    Rule,
    Event,
    Property,
    AlwaysReachable,
    Guard,
    Rows,
    Constraints,
    Feature,
    Domain,
    Range,
    Values
  };

  /// Returns the qualified name of the function that made this annotation.
  consteval std::string get_name() const {
    constexpr std::array kind_names{"model",   "rule",   "event", "",      "always_reachable", "when", "rows", "where",
                                    "feature", "domain", "range", "values"};
    constexpr std::array role_names{"accepting", "filter",  "invariant",  "sometimes",
                                    "probe",     "observe", "eventually", "recurring"};
    return std::string("cordon::") +
           (kind == Kind::Property ? role_names[std::to_underlying(role)] : kind_names[std::to_underlying(kind)]);
  }

  Kind kind;
  const char* text = nullptr;
  meta::info operand = {};  ///< It reflects a pointer to a member or to a function, or a ConstantList.
  ModelDescription::Role role = {};
};

template <auto... Value>
struct ConstantList {};

template <meta::info Member>
inline constexpr auto pointer_to = &[:Member:];

consteval const char* store_text(const char* text) {
  return text == nullptr ? nullptr : std::define_static_string(std::string_view(text));
}

template <class Pointer>
consteval meta::info reflect_member_pointer([[maybe_unused]] Pointer pointer) {
  if constexpr (std::is_member_pointer_v<Pointer> || std::is_function_v<std::remove_pointer_t<Pointer>>) {
    return meta::reflect_constant(pointer);
  } else {
    return {};
  }
}

template <class Value>
consteval meta::info reflect_value(Value value) {
  if constexpr (std::is_same_v<Value, const char*>) {
    return meta::reflect_constant(store_text(value));
  } else {
    return meta::reflect_constant(value);
  }
}

template <class... Value>
consteval meta::info reflect_values([[maybe_unused]] Value... value) {
  if constexpr ((is_structural_type(^^Value) && ...)) {
    return substitute(^^ConstantList, {
                                          reflect_value(value)...});
  } else {
    return {};
  }
}

consteval Annotation annotate(Annotation::Kind kind, const char* text = nullptr, meta::info operand = {},
                              ModelDescription::Role role = {}) {
  return {kind, store_text(text), operand, role};
}

consteval Annotation annotate_property(ModelDescription::Role role, const char* text) {
  return annotate(Annotation::Kind::Property, text, {}, role);
}

}  // namespace detail

/// Makes a struct a model.
consteval detail::Annotation model() { return detail::annotate(detail::Annotation::Kind::Model); }

/// Makes a method an action that the tester calls. `signature` may rename it, as "Pop", or its parameters too, as
/// "Publish(this, news)".
consteval detail::Annotation rule(const char* signature = nullptr) {
  return detail::annotate(detail::Annotation::Kind::Rule, signature);
}

/// Makes a method an action that the system initiates. `signature` is as in `rule`.
consteval detail::Annotation event(const char* signature = nullptr) {
  return detail::annotate(detail::Annotation::Kind::Event, signature);
}

/// Gives a rule a guard: a pointer to a const method or to a field.
consteval detail::Annotation when(auto guard) {
  return detail::annotate(detail::Annotation::Kind::Guard, nullptr, detail::reflect_member_pointer(guard));
}

/// Gives a rule whole rows of arguments: a pointer to a const method or to a field that gives a range of tuples.
consteval detail::Annotation rows(auto source) {
  return detail::annotate(detail::Annotation::Kind::Rows, nullptr, detail::reflect_member_pointer(source));
}

/// Constrains the parameters of a rule by statements of Cord's embedded code.
consteval detail::Annotation where(const char* code) {
  return detail::annotate(detail::Annotation::Kind::Constraints, code);
}

/// Makes a rule part of the feature `name`.
consteval detail::Annotation feature(const char* name) {
  return detail::annotate(detail::Annotation::Kind::Feature, name);
}

/// Gives a parameter the values of `source`: a pointer to a const method or to a field that gives a range.
consteval detail::Annotation domain(auto source) {
  return detail::annotate(detail::Annotation::Kind::Domain, nullptr, detail::reflect_member_pointer(source));
}

/// Gives a parameter the values from `first` to `last`, both included.
consteval detail::Annotation range(auto first, auto last) {
  return detail::annotate(detail::Annotation::Kind::Range, nullptr, detail::reflect_values(first, last));
}

/// Gives a parameter the listed values.
consteval detail::Annotation values(auto... value) {
  return detail::annotate(detail::Annotation::Kind::Values, nullptr, detail::reflect_values(value...));
}

// Each of the following has the meaning of the template of the same name in <cordon/model.hpp>.

consteval detail::Annotation accepting() {
  return detail::annotate_property(ModelDescription::Role::Accepting, nullptr);
}
consteval detail::Annotation filter() { return detail::annotate_property(ModelDescription::Role::Filter, nullptr); }
consteval detail::Annotation invariant(const char* text = nullptr) {
  return detail::annotate_property(ModelDescription::Role::Invariant, text);
}
consteval detail::Annotation sometimes(const char* text = nullptr) {
  return detail::annotate_property(ModelDescription::Role::Sometimes, text);
}
consteval detail::Annotation eventually(const char* text = nullptr) {
  return detail::annotate_property(ModelDescription::Role::Eventually, text);
}
consteval detail::Annotation recurring(const char* text = nullptr) {
  return detail::annotate_property(ModelDescription::Role::Recurring, text);
}
consteval detail::Annotation probe(const char* name = nullptr) {
  return detail::annotate_property(ModelDescription::Role::Probe, name);
}
consteval detail::Annotation observe(const char* name = nullptr) {
  return detail::annotate_property(ModelDescription::Role::Observer, name);
}

/// Beside `accepting`, requires that an accepting state is reachable from every state.
consteval detail::Annotation always_reachable() { return detail::annotate(detail::Annotation::Kind::AlwaysReachable); }

}  // namespace cordon
