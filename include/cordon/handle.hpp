#pragma once

// This header defines how a model refers to values that the system generates.

#include <array>
#include <compare>
#include <cstdint>
#include <string>
#include <tuple>

namespace cordon {

namespace detail {

template <std::size_t Size>
struct FixedString {
  // NOLINTNEXTLINE(google-explicit-constructor, modernize-avoid-c-arrays): it stands for a string literal
  constexpr FixedString(const char (&literal)[Size]) : characters(std::to_array(literal)) {}
  std::array<char, Size> characters;
};

}  // namespace detail

/// A symbolic reference to an id, token or object that the system generates: `using File = cordon::Handle<"File">;`.
/// `cordon::fresh<File>()` creates one. A default-constructed handle is null.
template <detail::FixedString Name>
struct Handle {
  std::uint32_t number = 0;

  explicit operator bool() const { return number != 0; }
  auto operator<=>(const Handle&) const = default;
};

/// An expected result that a test computes by calling the adapter's `function`, with concrete values substituted for
/// the handles in `arguments`.
template <class... Argument>
struct Computed {
  std::string function;
  std::tuple<Argument...> arguments;
};

template <class... Argument>
Computed<Argument...> computed(std::string function, Argument... argument) {
  return {std::move(function), {std::move(argument)...}};
}

}  // namespace cordon

template <cordon::detail::FixedString Name>
struct std::hash<cordon::Handle<Name>> {
  std::size_t operator()(cordon::Handle<Name> handle) const noexcept { return handle.number; }
};
