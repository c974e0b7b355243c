#pragma once

// This header finds the annotated models and the enums of a translation unit, and registers them.
//
// It is included before they are declared. That works since a function template is instantiated at the end of the
// translation unit, where reflection sees every declaration.

#include <cordon/detail/program.hpp>
#include <cordon/detail/reflection/lowering.hpp>

namespace cordon::detail {

template <const auto&... Part>
struct LoweredParts {
  template <class T>
  static constexpr auto list = list_parts(std::type_identity<T>{}, Part...);
};

/// Returns a LoweredParts, or a FailedDeclaration.
consteval meta::info try_lower_model(meta::info model) try {
  return substitute(^^LoweredParts, ModelLowering(model).parts);
} catch (const DeclarationError& error) {
  return reflect_failure(error);
}

/// Its static members are inline, so a model in a header is registered once.
template <class T>
struct AnnotatedModel {
  using Lowered = [:try_lower_model(^^T):];
  static constexpr auto parts = [] {
    if constexpr (requires { Lowered::register_exports; }) {
      return boost::hana::basic_tuple<>();
    } else {
      return Lowered::template list<T>;
    }
  }();
  static constexpr TablesOf<T, decltype(parts)> tables{parts};
  static inline const auto program = register_model(tables);
};

template <class... T>
struct ExportList {
  static void register_exports() { (register_export<T>(), ...); }

 private:
  template <class Exported>
  static void register_export() {
    if constexpr (std::is_enum_v<Exported>) {
      static_cast<void>(enum_registrar<Exported>);
    } else if constexpr (!requires { AnnotatedModel<Exported>::Lowered::register_exports; }) {
      static_cast<void>(AnnotatedModel<Exported>::program);
    }
  }
};

/// Walks the declarations of a translation unit. Its functions throw DeclarationError.
class ExportScanner {
 public:
  /// `marker` is the last global declaration of Cordon's headers. There are thousands before it, so the loops
  /// use pointers, which evaluate faster than iterators.
  consteval explicit ExportScanner(meta::info marker) {
    const std::vector<meta::info> globals = members_of(^^::, all_members);
    const meta::info* const end = globals.data() + globals.size();
    const meta::info* marker_position = end - 1;
    while (*marker_position != marker) --marker_position;
#ifndef CORDON_PRECOMPILED  // Only the standard library precedes a precompiled marker.
    for (const meta::info* member = globals.data(); member != marker_position; ++member) {
      if (!is_function(*member)) scan_declaration(*member);
    }
#endif
    for (const meta::info* member = marker_position; member != end; ++member) scan_declaration(*member);
    for (const meta::info type : other_structs_) check_other_struct(type);
  }

  std::vector<meta::info> exports;  ///< They are models and enums.

 private:
  consteval void scan_declaration(meta::info declaration) {
    if (is_function(declaration) || is_variable(declaration)) {
      reject_annotations(declaration);
    } else if (is_type(declaration)) {
      scan_type(declaration);
    } else if (is_namespace(declaration) && !is_namespace_alias(declaration) && !is_library_namespace(declaration)) {
      for (const meta::info member : members_of(declaration, all_members)) scan_declaration(member);
    }
  }

  static consteval bool is_reserved(meta::info declaration) {
    if (!has_identifier(declaration)) return false;
    const char* const name = identifier_of(declaration).data();
    return name[0] == '_' && (name[1] == '_' || (name[1] >= 'A' && name[1] <= 'Z'));
  }

  static consteval bool is_library_namespace(meta::info scope) {
    return scope == ^^std || scope == ^^cordon || scope == ^^boost || is_reserved(scope);
  }

  consteval void scan_type(meta::info type) {
    if (is_enum_type(type)) return scan_enum(type);
    if (is_type_alias(type) || !is_complete_type(type) || is_reserved(type)) return;
    bool is_model = false;
    for (const meta::info item : list_annotations(type)) {
      const auto annotation = extract<Annotation>(item);
      if (annotation.kind != Annotation::Kind::Model) reject_target(type, annotation);
      is_model = true;
    }
    if (!is_model && is_in_system_header(type)) return;
    (is_model ? exports : other_structs_).push_back(type);
    for (const meta::info member : InfoList(members_of(type, all_members))) {
      if (is_type(member)) scan_type(member);
    }
  }

  /// `type` may be an alias, as in C's `typedef enum { ... } Color;`.
  consteval void scan_enum(meta::info type) {
    if (!has_identifier(type) || !is_enumerable_type(type) || is_in_system_header(type)) return;
    reject_annotations(type);
    if (!std::ranges::contains(exports, remove_cv(type))) exports.push_back(remove_cv(type));
  }

  static consteval bool is_in_system_header(meta::info declaration) {
    return __builtin_strstr(source_location_of(declaration).file_name(), "/usr/include/") != nullptr;
  }

  /// Rejects annotations on the members of `type`, unless a model inherits them.
  consteval void check_other_struct(meta::info type) const {
    for (const meta::info member : InfoList(members_of(type, all_members))) {
      if (!is_function(member) && !is_nonstatic_data_member(member)) continue;
      if (list_annotations(member).size == 0) continue;
      for (const meta::info exported : exports) {
        if (is_base_of_type(type, exported)) return;
      }
      reject(member, quote_name(member) + " has an annotation, but " + quote_name(type) + " is not a model",
             "write: struct [[=cordon::model()]] " + std::string(has_identifier(type) ? identifier_of(type) : "Name") +
                 ", or move the annotation to a method of the model");
    }
  }

  std::vector<meta::info> other_structs_;
};

/// Returns an ExportList, or a FailedDeclaration.
consteval meta::info try_scan_exports(meta::info marker) try {
  return substitute(^^ExportList, ExportScanner(marker).exports);
} catch (const DeclarationError& error) {
  return reflect_failure(error);
}

template <class Marker>
static bool register_translation_unit() {
  using Exports = [:try_scan_exports(dealias(^^Marker)):];
  Exports::register_exports();
  return true;
}

}  // namespace cordon::detail

/// It marks the end of the global declarations that precede the annotations.
struct CordonHeaderEnd;

namespace cordon::detail {
[[maybe_unused]] static const bool is_translation_unit_registered = register_translation_unit<CordonHeaderEnd>();
}
