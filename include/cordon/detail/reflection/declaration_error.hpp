#pragma once

// This header reports a mistake in an annotated model as one failed static assertion that holds its location.

#include <cordon/detail/reflection/annotations.hpp>

namespace cordon::detail {

/// The text is "cordon: FILE:LINE:COLUMN: message; hint". The command shows it at that location.
struct DeclarationError {
  const char* text;
};

consteval std::string format_number(std::size_t number) {
  return (number < 10 ? std::string() : format_number(number / 10)) + static_cast<char>('0' + (number % 10));
}

/// Returns the name of `declaration` in quotes.
consteval std::string quote_name(meta::info declaration) {
  return "'" + std::string(has_identifier(declaration) ? identifier_of(declaration) : display_string_of(declaration)) +
         "'";
}

/// Throws a DeclarationError at `declaration`. `message` must not contain "; ".
[[noreturn]] consteval void reject(meta::info declaration, const std::string& message, const std::string& hint) {
  const std::source_location location = source_location_of(declaration);
  throw DeclarationError{std::define_static_string("cordon: " + std::string(location.file_name()) + ':' +
                                                   format_number(location.line()) + ':' +
                                                   format_number(location.column()) + ": " + message + "; " + hint)};
}

/// Throws a DeclarationError that says where `annotation` belongs in place of `declaration`.
[[noreturn]] consteval void reject_target(meta::info declaration, const Annotation& annotation) {
  const char* target = "a method of a model, beside =cordon::rule() or =cordon::event()";
  switch (annotation.kind) {
    using enum Annotation::Kind;
    case Model: target = "a struct, as in: struct [[=cordon::model()]] Stack"; break;
    case Rule:
    case Event: target = "a non-static method of a model"; break;
    case Property: target = "a const method or a field of a model"; break;
    case AlwaysReachable: target = "a const method of a model, beside =cordon::accepting()"; break;
    case Domain:
    case Range:
    case Values: target = "a parameter of a rule, as in: void Push([[=cordon::range(1, 2)]] int x)"; break;
    default: break;
  }
  reject(declaration, annotation.get_name() + " does not apply to " + quote_name(declaration),
         "put it on " + std::string(target));
}

/// Holds a result of reflection. The compiler evaluates its pointers several times faster than a vector's iterators.
struct InfoList {
  // NOLINTNEXTLINE(google-explicit-constructor): it stands for the vector
  consteval InfoList(std::vector<meta::info> list) : storage(std::move(list)) {}
  consteval const meta::info* begin() const { return items; }
  consteval const meta::info* end() const { return items + size; }

  std::vector<meta::info> storage;
  const meta::info* items = storage.data();
  std::size_t size = storage.size();
};

consteval InfoList list_annotations(meta::info declaration) {
  return annotations_of_with_type(declaration, ^^Annotation);
}

/// Throws a DeclarationError if `declaration` has an annotation.
consteval void reject_annotations(meta::info declaration) {
  for (const meta::info annotation : list_annotations(declaration))
    reject_target(declaration, extract<Annotation>(annotation));
}

/// Instantiating this fails with `Text`.
template <const char* Text>
struct FailedDeclaration {
  static_assert(false, std::string_view(Text));
  static void register_exports() {}
};

consteval meta::info reflect_failure(const DeclarationError& error) {
  return substitute(^^FailedDeclaration, {
                                             meta::reflect_constant(error.text)});
}

}  // namespace cordon::detail
