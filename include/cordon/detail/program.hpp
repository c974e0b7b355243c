#pragma once

// This header implements Model for a struct and its parts.
//
// No function that remains in the module has the types of all rules among its template arguments. The length of its
// symbol would grow with their number, and the compile time with the square of it.

#include <boost/hana/bool.hpp>
#include <boost/hana/filter.hpp>
#include <boost/hana/for_each.hpp>
#include <cordon/detail/program_instance.hpp>
#include <cordon/detail/registration.hpp>

namespace cordon::detail {

/// An inlined loop makes a rule faster, but takes about ten times as long to compile as a shared one.
inline constexpr std::size_t max_inlined_rule_count = 24;

struct IsProperty {
  template <class Part>
  constexpr boost::hana::bool_<!Part::is_rule> operator()(const Part& /*unused*/) const {
    return {};
  }
};

/// Holds what a Program refers to. It is initialised at compile time if the parts are constants.
template <class ModelInstanceType, std::size_t RuleCount, std::size_t PropertyCount>
class ModelTables {
 public:
  using Instance = ModelInstanceType;

  /// The tables refer to `parts`.
  template <class Parts>
  constexpr explicit ModelTables(const Parts& parts) {
    boost::hana::for_each(parts, PartWriter{this});
  }

  std::array<ModelDescription::Rule, RuleCount> rules{};
  std::array<typename Instance::RuleEntry, RuleCount> rule_entries{};
  std::array<ModelDescription::Property, PropertyCount> properties{};

 private:
  struct PartWriter {
    template <class Part>
    constexpr void operator()(const Part& part) const {
      if constexpr (Part::is_rule) {
        const std::size_t index = tables->rule_count_++;
        tables->rule_entries[index] = Instance::template make_rule_entry<Part, RuleCount <= max_inlined_rule_count>();
        tables->rules[index] = {.signature = part.declaration.signature,
                                .parameters = Part::Function::parameters,
                                .result_type = get_type_descriptor<typename Part::Function::Result>(),
                                .domains = part.domains,
                                .is_event = part.declaration.is_event,
                                .has_fixed_domains = Part::Domains::are_fixed,
                                .constraints = part.declaration.constraints,
                                .feature = part.declaration.feature};
      } else {
        tables->properties[tables->property_count_++] = {
            Part::role, part.name, get_type_descriptor<typename Part::Result>(), part.is_always_reachable};
      }
    }

    ModelTables* tables;
  };

  std::size_t rule_count_ = 0;
  std::size_t property_count_ = 0;
};

template <class T, class... Part, class... P>
auto select_tables(const boost::hana::basic_tuple<Part...>& parts, const boost::hana::basic_tuple<P...>& properties)
    -> ModelTables<ProgramInstance<T, Conditions<T, P...>>, sizeof...(Part) - sizeof...(P), sizeof...(P)>;

/// The ModelTables for the tuple `Parts` of the model T.
template <class T, class Parts>
using TablesOf =
    decltype(select_tables<T>(std::declval<Parts>(), boost::hana::filter(std::declval<Parts>(), IsProperty{})));

/// Returns the list of the parts of the model T.
template <class T, class... Part>
constexpr auto list_parts(std::type_identity<T> /*unused*/, const Part&... part) {
  static_assert(
      DescribedStruct<T>,
      "cordon: a model must be an aggregate; without reflection, describe it with CORDON_FIELDS(T, fields...) first");
  static_assert((requires { Part::is_rule; } && ...),
                "cordon: CORDON_MODEL takes parts such as cordon::rule<&T::f>(\"Name(x)\")");
  return boost::hana::basic_tuple<Part...>{part...};
}

/// Using this variable lets Cord name the enum E.
template <class E>
inline const Registrar enum_registrar({.enum_type = get_type_descriptor<E>()});

template <class Instance>
class Program final : public Model {
 public:
  using RuleEntry = Instance::RuleEntry;

  Program(std::span<const ModelDescription::Rule> rules, std::span<const ModelDescription::Property> properties,
          const RuleEntry* rule_entries)
      : description_{qualified_name_storage<typename Instance::State>.data(),
                     get_type_descriptor<typename Instance::State>(), rules, properties},
        rule_entries_(rule_entries) {}

  const ModelDescription& get_description() const override { return description_; }
  ModelInstance* create_instance(double /*rule_timeout_seconds*/) const override { return new Instance(rule_entries_); }

 private:
  ModelDescription description_;
  const RuleEntry* rule_entries_;
  Registrar registrar_{{.model = this}};
};

/// Registers the model that `tables` describe. Both the result and `tables` must have static storage duration.
template <class Tables>
[[gnu::always_inline]] inline Program<typename Tables::Instance> register_model(const Tables& tables) {
  return {tables.rules, tables.properties, tables.rule_entries.data()};
}

}  // namespace cordon::detail
