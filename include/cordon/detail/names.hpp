#pragma once

// This header takes the names of types and members from the compiler's spelling of a template's arguments.

#include <array>
#include <string_view>

namespace cordon::detail {

/// Returns the compiler's spelling of this instantiation, which contains the name of `Member`.
template <auto Member>
constexpr const char* get_pretty_function() {
  return __PRETTY_FUNCTION__;
}

template <auto Member>
inline constexpr const char* pretty_name = get_pretty_function<Member>();

/// Returns the unqualified name of the member in `text`, which is a `pretty_name`.
constexpr std::string_view extract_member_name(std::string_view text) {
  const auto begin = text.find_last_of(":& ") + 1;
  return text.substr(begin, text.find_first_of("];)", begin) - begin);
}

/// Returns the name of `Named` with its namespaces, regardless of how the user spelled it.
template <class Named>
constexpr std::string_view get_qualified_name() {
  std::string_view text = __PRETTY_FUNCTION__;
  text = text.substr(text.find("Named = ") + std::string_view("Named = ").size());
  text = text.substr(0, text.find_first_of(";]"));
  const auto unnamed_namespace_end = text.find_first_of("})");
  return unnamed_namespace_end < text.find('<') ? text.substr(unnamed_namespace_end + 3) : text;
}

/// Returns `text` with a terminating null character.
template <std::size_t Size>
constexpr std::array<char, Size + 1> copy_name(std::string_view text) {
  std::array<char, Size + 1> name{};
  text.copy(name.data(), Size);
  return name;
}

template <auto Member>
inline constexpr auto member_name_storage = [] {
  constexpr std::string_view name = extract_member_name(pretty_name<Member>);
  return copy_name<name.size()>(name);
}();

template <class Named>
inline constexpr auto qualified_name_storage = [] {
  constexpr std::string_view name = get_qualified_name<Named>();
  return copy_name<name.size()>(name);
}();

}  // namespace cordon::detail
