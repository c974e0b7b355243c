#pragma once

// This header lowers the annotated members of a model to the parts that CORDON_MODEL would list.

#include <cordon/detail/reflection/domains.hpp>
#include <cordon/detail/reflection/guards.hpp>
#include <cordon/detail/reflection/signatures.hpp>
#include <cordon/detail/reflection/value_types.hpp>

namespace cordon::detail {

template <class List, auto Value>
struct AppendedList;
template <template <auto...> class List, auto... Item, auto Value>
struct AppendedList<List<Item...>, Value> {
  using Result = List<Item..., Value>;
};
template <class List, auto Value>
using Append = AppendedList<List, Value>::Result;

/// Appends `value` to `list`, which reflects a GuardList, a DomainList or a ConstantList.
consteval void append_constant(meta::info& list, meta::info value) {
  list = dealias(substitute(^^Append, {
                                          list, value}));
}

template <meta::info Method, RuleDeclaration Declaration, class Guards, class Domains, class Names>
inline constexpr int lowered_rule = 0;
template <meta::info Method, RuleDeclaration Declaration, class Guards, auto... Domain, auto... Name>
inline constexpr Rule<pointer_to<Method>, Guards, DomainList<Domain...>>
    lowered_rule<Method, Declaration, Guards, DomainList<Domain...>, ConstantList<Name...>>{
        Declaration, {describe_domain<Domain>(Name)...}};

template <ModelDescription::Role R, meta::info Member, const char* Name, bool IsAlwaysReachable>
inline constexpr Property<R, pointer_to<Member>> lowered_property{Name, IsAlwaysReachable};

/// Collects the parts of one model. Its functions throw DeclarationError.
class ModelLowering {
  using Kind = Annotation::Kind;

 public:
  consteval explicit ModelLowering(meta::info model) : model_(model) {
    if (!is_plain_struct(model))
      reject(model, quote_name(model) + " is not an aggregate",
             "give a model and its bases public fields, no constructors and no virtual functions");
    types_.check_type(model, model);
    add_members(model);
  }

  /// These reflect constants of the types Rule and Property, in the order of declaration.
  std::vector<meta::info> parts;

 private:
  consteval void add_members(meta::info type) {
    for (const meta::info base : bases_of(type, all_members)) add_members(dealias(type_of(base)));
    const InfoList inherited_members(annotated_members_);
    for (const meta::info member : InfoList(members_of(type, all_members))) {
      if (!is_function(member) && !is_nonstatic_data_member(member) && !is_variable(member)) continue;
      for (const meta::info inherited : inherited_members) {
        if (has_identifier(member) && identifier_of(member) == identifier_of(inherited))
          reject(member, quote_name(member) + " hides an annotated member of a base", "rename one of them");
      }
      const InfoList annotations = list_annotations(member);
      if (type != model_ && annotations.size != 0) annotated_members_.push_back(member);
      add_member(member, annotations);
    }
  }

  consteval void add_member(meta::info member, const InfoList& annotations) {
    meta::info modifier;
    bool has_rule = false;
    for (std::size_t index = 0; index < annotations.size; ++index) {
      const auto annotation = extract<Annotation>(annotations.items[index]);
      if (!has_identifier(member)) reject_target(member, annotation);
      if (is_action(annotation)) {
        if (!is_function(member) || is_static_member(member)) reject_target(member, annotation);
        add_rule(member, annotations, index);
        has_rule = true;
      } else if (is_modifier(annotation)) {
        modifier = annotations.items[index];
      } else if (annotation.kind == Kind::Property || annotation.kind == Kind::AlwaysReachable) {
        add_property(member, annotation, annotations);
      } else {
        reject_target(member, annotation);
      }
    }
    if (has_rule) return;
    if (modifier != meta::info()) reject_target(member, extract<Annotation>(modifier));
    if (is_function(member)) {
      for (const meta::info parameter : InfoList(parameters_of(member))) reject_annotations(parameter);
    }
  }

  static consteval bool is_action(const Annotation& annotation) {
    return annotation.kind == Kind::Rule || annotation.kind == Kind::Event;
  }
  static consteval bool is_modifier(const Annotation& annotation) {
    return annotation.kind >= Kind::Guard && annotation.kind <= Kind::Feature;
  }

  consteval void add_property(meta::info member, const Annotation& annotation, const InfoList& annotations) {
    using Role = ModelDescription::Role;
    bool is_accepting = false;
    bool is_always_reachable = false;
    for (const meta::info item : annotations) {
      const auto other = extract<Annotation>(item);
      is_accepting = is_accepting || (other.kind == Kind::Property && other.role == Role::Accepting);
      is_always_reachable = is_always_reachable || other.kind == Kind::AlwaysReachable;
    }
    if (annotation.kind == Kind::AlwaysReachable && is_accepting) return;
    if (annotation.kind == Kind::AlwaysReachable || is_static_member(member)) reject_target(member, annotation);

    const auto describe = [&] { return annotation.get_name() + " on " + quote_name(member); };
    if (is_function(member)) {
      const InfoList parameters = parameters_of(member);
      check_qualifiers(member, parameters);
      if (!is_const(member)) reject(member, describe() + " needs a const method", "add const after its parentheses");
      if (parameters.size != 0) reject(member, describe() + " needs a method with no parameters", "remove them");
    }
    const meta::info type = remove_cvref(is_function(member) ? return_type_of(member) : type_of(member));
    if (annotation.role != Role::Probe && annotation.role != Role::Observer && type != ^^bool)
      reject(member, describe() + " needs a condition", "make its type bool");
    if (is_void_type(type)) reject(member, describe() + " needs a value", "return one");
    types_.check_type(type, member);
    const char* name = annotation.text != nullptr ? annotation.text : std::define_static_string(identifier_of(member));
    parts.push_back(substitute(
        ^^lowered_property,
        {
            meta::reflect_constant(annotation.role), meta::reflect_constant(member), meta::reflect_constant(name),
            meta::reflect_constant(is_always_reachable && annotation.role == Role::Accepting)}));
  }

  static consteval void check_qualifiers(meta::info method, const InfoList& parameters) {
    if (is_lvalue_reference_qualified(method) || is_rvalue_reference_qualified(method) || is_volatile(method) ||
        is_vararg_function(method) || (parameters.size != 0 && is_explicit_object_parameter(parameters.items[0])))
      reject(method, quote_name(method) + " is not an ordinary method", "remove its &, volatile, ... or explicit this");
  }

  /// The template arguments of `lowered_rule`.
  struct RuleArguments {
    meta::info method;
    RuleDeclaration declaration;
    meta::info guards = ^^GuardList<>;
    meta::info domains = ^^DomainList<>;
    meta::info domain_names = ^^ConstantList<>;
  };

  /// Adds the rule or event at `action_index` in the `annotations` of `method`.
  consteval void add_rule(meta::info method, const InfoList& annotations, std::size_t action_index) {
    const auto action = extract<Annotation>(annotations.items[action_index]);
    const InfoList parameters = parameters_of(method);
    check_qualifiers(method, parameters);
    RuleArguments rule{method,
                       {make_signature(method, parameters, action.text), action.kind == Kind::Event, no_text, no_text}};
    if (const meta::info result_type = remove_cvref(return_type_of(method)); !is_void_type(result_type)) {
      if (rule.declaration.is_event)
        reject(method, "the event " + quote_name(method) + " has a result",
               "return void, and set its arguments through non-const references");
      types_.check_type(result_type, method);
    }
    for (std::size_t index = 0; index < parameters.size; ++index) add_parameter(rule, parameters.items[index], index);
    add_modifiers(rule, annotations, action_index);
    parts.push_back(
        substitute(^^lowered_rule, {
                                       meta::reflect_constant(method), meta::reflect_constant(rule.declaration),
                                       rule.guards, rule.domains, rule.domain_names}));
  }

  consteval void add_parameter(RuleArguments& rule, meta::info parameter, std::size_t index) {
    types_.check_type(remove_cvref(type_of(parameter)), parameter);
    for (const meta::info item : list_annotations(parameter)) {
      const auto annotation = extract<Annotation>(item);
      if (annotation.kind < Kind::Domain) reject_target(parameter, annotation);
      append_constant(rule.domains, lower_domain(model_, parameter, annotation, types_));
      append_constant(
          rule.domain_names,
          meta::reflect_constant(std::define_static_string(get_parameter_name(rule.declaration.signature, index))));
    }
  }

  /// Applies the modifiers that come before the first action among `annotations`, and those that follow the action at
  /// `action_index`.
  consteval void add_modifiers(RuleArguments& rule, const InfoList& annotations, std::size_t action_index) {
    bool is_applicable = true;
    bool has_own_modifier = false;
    for (std::size_t index = 0; index < annotations.size; ++index) {
      const auto annotation = extract<Annotation>(annotations.items[index]);
      if (is_action(annotation)) is_applicable = index == action_index;
      if (!is_modifier(annotation)) continue;
      if (is_applicable) {
        add_modifier(rule, annotation);
        has_own_modifier = index > action_index;
      } else if (index > action_index && !has_own_modifier) {
        reject(
            rule.method,
            "it is ambiguous which rules of " + quote_name(rule.method) + " " + annotation.get_name() + " applies to",
            "put it before the first rule to apply it to all, or put the rules that it does not apply to last");
      }
    }
  }

  consteval void add_modifier(RuleArguments& rule, const Annotation& modifier) {
    if (modifier.kind == Kind::Guard) {
      check_guard(model_, rule.method, modifier.operand);
      append_constant(rule.guards, modifier.operand);
    } else if (modifier.kind == Kind::Rows) {
      append_constant(rule.domains, lower_domain(model_, rule.method, modifier, types_));

      append_constant(rule.domain_names, meta::reflect_constant(nullptr));
    } else if (modifier.kind == Kind::Constraints) {
      rule.declaration.constraints =
          std::define_static_string(std::string(rule.declaration.constraints) + modifier.text);
    } else {
      if (*rule.declaration.feature != '\0')
        reject(rule.method, quote_name(rule.method) + " has two features", "keep one");
      rule.declaration.feature = modifier.text;
    }
  }

  static constexpr const char* no_text = store_text("");

  meta::info model_;
  ValueTypeChecker types_;
  std::vector<meta::info> annotated_members_;
};

}  // namespace cordon::detail
