#pragma once

// This header checks the types of an annotated model's fields, parameters and results, to report an unsupported one at
// its declaration.

#include <cordon/detail/reflection/declaration_error.hpp>

namespace cordon::detail {

template <class T>
inline constexpr bool is_value_type_v = is_value_type<T>();

class ValueTypeChecker {
 public:
  /// Throws a DeclarationError at `declaration`, or at a nested field, unless Cordon can store a value of `type`.
  consteval void check_type(meta::info type, meta::info declaration) {
    type = dealias(type);
    for (const meta::info* checked = checked_types_.data(); checked != end_of_checked_types_; ++checked) {
      if (*checked == type) return;
    }
    checked_types_.push_back(type);
    end_of_checked_types_ = checked_types_.data() + checked_types_.size();

    if (is_plain_struct(type)) {
      if (type != declaration) reject_annotated_members(type, declaration);
      for (const meta::info field : list_fields(type)) check_field(field);
      return;
    }
    if (is_reference_type(type) || is_const_type(type) || extends_container(type) ||
        !extract<bool>(substitute(^^is_value_type_v, {
                                                         type})))
      reject_type(type, declaration);
    for (const meta::info component : template_arguments_of(dealias(substitute(^^ComponentTypes, {
                                                                                                     type}))))
      check_type(component, declaration);
  }

 private:
  /// Returns whether `type` adds fields to a standard class. They would not be stored with that container's elements.
  static consteval bool extends_container(meta::info type) {
    if (!is_class_type(type) || is_in_standard_library(type) || !is_complete_type(type)) return false;
    for (const meta::info base : bases_of(type, all_members)) {
      const meta::info base_type = dealias(type_of(base));
      if (is_in_standard_library(base_type) ? !is_empty_type(base_type) && size_of(type) > size_of(base_type)
                                            : extends_container(base_type))
        return true;
    }
    return false;
  }

  /// Only the annotations of a model and its bases take effect, so one in the type of `declaration` would be ignored.
  static consteval void reject_annotated_members(meta::info type, meta::info declaration) {
    for (const meta::info base : bases_of(type, all_members))
      reject_annotated_members(dealias(type_of(base)), declaration);
    for (const meta::info member : InfoList(members_of(type, all_members))) {
      if ((!is_function(member) && !is_nonstatic_data_member(member)) || list_annotations(member).size == 0) continue;
      reject(member, "the annotation of " + quote_name(member) + " has no effect in " + quote_name(declaration),
             "move it to a method of the model that calls this one, or derive the model from " + quote_name(type));
    }
  }

  consteval void check_field(meta::info field) {
    if (!has_identifier(field) || is_bit_field(field))
      reject(field, "a bit-field or an unnamed member cannot be part of a value", "declare an ordinary field");
    check_type(type_of(field), field);
  }

  [[noreturn]] static consteval void reject_type(meta::info type, meta::info declaration) {
    const std::string subject =
        is_function(declaration) ? "the result of " + quote_name(declaration) : quote_name(declaration);
    const bool is_smart_pointer = is_class_type(type) && can_substitute(^^PointeeOf, {
                                                                                         type});
    if (is_pointer_type(type) && remove_cv(remove_pointer(type)) == ^^char)
      reject(declaration, subject + " holds a pointer, which is not a value", "use std::string");
    if (is_pointer_type(type) || is_smart_pointer || is_reference_type(type)) {
      reject(declaration,
             subject + " holds a " + (is_reference_type(type) ? "reference" : "pointer") + ", which is not a value",
             "hold the object itself, or its index in a container");
    }
    if (is_array_type(type)) reject(declaration, subject + " is a C array, which is not a value", "use std::array");
    if (is_const_type(type)) reject(declaration, subject + " is const", "make it static constexpr, or drop const");
    reject(
        declaration, subject + " holds a " + std::string(display_string_of(type)) + ", which Cordon cannot store",
        "use a number, an enum, a struct with public fields and no constructors, std::string, or a std::array, vector, "
        "deque, list, set, map, optional, variant, pair, tuple or bitset");
  }

  template <class T>
  using PointeeOf = T::element_type;

  std::vector<meta::info> checked_types_;
  const meta::info* end_of_checked_types_ = nullptr;
};

}  // namespace cordon::detail
