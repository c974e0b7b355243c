#pragma once

// This header gives an annotated method its signature, such as "Put(key, value)".

#include <cordon/detail/reflection/declaration_error.hpp>

namespace cordon::detail {

inline constexpr std::size_t max_signature_size = 8192;

/// Returns the name of the parameter with `index` in `signature`, which is well-formed.
consteval std::string_view get_parameter_name(std::string_view signature, std::size_t index) {
  for (std::size_t i = 0; i <= index; ++i) signature.remove_prefix(signature.find_first_of("(,") + 1);
  signature = signature.substr(0, signature.find_last_not_of(' ', signature.find_first_of(",)") - 1) + 1);
  return signature.substr(signature.find_last_of(' ') + 1);
}

/// Returns whether `text` starts with an action's name, which may have an owner or follow "new ", and ends or has its
/// parameters there.
consteval bool starts_with_action_name(std::string_view text) {
  text = text.substr(0, text.find('('));
  if (text.starts_with("new ")) text.remove_prefix(4);
  return !text.empty() && std::ranges::all_of(text, [](char c) {
    return (c & 0x80) != 0 || c == '_' || c == '.' || (c >= '0' && c <= '9') || (c >= 'A' && c <= 'Z') ||
           (c >= 'a' && c <= 'z');
  });
}

/// Throws a DeclarationError if `name`, which `source` gives the parameter with `index`, is the name of another
/// parameter of `method`. Binding by position would then be the opposite of what the names say.
consteval void reject_moved_name(meta::info method, const InfoList& parameters, std::string_view name,
                                 std::size_t index, const char* source) {
  for (std::size_t other = 0; other < parameters.size; ++other) {
    if (other == index || !has_identifier(parameters.items[other]) || identifier_of(parameters.items[other]) != name)
      continue;
    reject(method,
           std::string(source) + " of " + quote_name(method) + " has '" + std::string(name) + "' at another position",
           "list the names in the order of the method's parameters");
  }
}

/// Completes `text`, which is null, the action's name or its whole signature, from the names of `method`.
consteval const char* make_signature(meta::info method, const InfoList& parameters, const char* text) {
  if (text != nullptr && !starts_with_action_name(text))
    reject(method, "the signature of " + quote_name(method) + " does not start with a name",
           "write it as \"Put\" or \"Put(key, value)\"");
  if (text != nullptr && __builtin_strchr(text, '(') != nullptr) {
    if (count_signature_parameters(text) != static_cast<int>(parameters.size)) {
      reject(method, "the signature \"" + std::string(text) + "\" does not match " + quote_name(method),
             "write only the action's name, or list each parameter of the method in parentheses");
    }
    for (std::size_t index = 0; index < parameters.size; ++index)
      reject_moved_name(method, parameters, get_parameter_name(text, index), index, "the signature");
    return text;
  }
  // A std::string would take most of the time to lower a rule.
  char signature[max_signature_size];
  std::size_t size = 0;
  const auto append = [&](const char* part) {
    for (; *part != '\0' && size < max_signature_size; ++part) signature[size++] = *part;
  };
  append(text != nullptr ? text : identifier_of(method).data());
  append("(");
  for (std::size_t index = 0; index < parameters.size; ++index) {
    if (!has_identifier(parameters.items[index])) {
      reject(method, "parameter " + format_number(index + 1) + " of " + quote_name(method) + " has no name",
             "give it one name in all declarations, with [[maybe_unused]] if the rule ignores it");
    }
    if (index != 0) append(", ");
    append(identifier_of(parameters.items[index]).data());
  }
  append(")");
  if (size == max_signature_size)
    reject(method, "the signature of " + quote_name(method) + " is too long",
           "shorten its names, or group its parameters in a struct");
  return std::define_static_string(std::string_view(signature, size));
}

}  // namespace cordon::detail
