#pragma once

// The ids of a graph's states, labels and edges.
//
// Each is an enumeration of its own, so it converts to an integer where it indexes an array, but no integer and no
// other kind of id converts to it or compares with it. A count is a plain integer, never an id.

#include <concepts>
#include <cstdint>
#include <ranges>

namespace cordon::inline graph {

enum StateId : std::uint32_t {};
enum LabelId : std::uint32_t {};
enum EdgeId : std::uint32_t {};

inline constexpr StateId no_state{UINT32_MAX};
inline constexpr EdgeId no_edge{UINT32_MAX};

template <class T>
concept GraphId = std::same_as<T, StateId> || std::same_as<T, LabelId> || std::same_as<T, EdgeId>;

/// Converts an index or a size to an id.
template <GraphId Id>
constexpr Id to_id(std::size_t index) {
  return static_cast<Id>(index);
}

/// Lets {fmt} print an id as a number.
template <GraphId Id>
constexpr std::uint32_t format_as(Id id) {
  return id;
}

template <GraphId Id>
constexpr Id& operator++(Id& id) {
  return id = to_id<Id>(id + 1);
}

/// Returns the ids from `begin` up to, and not including, `end`.
template <GraphId Id>
constexpr auto make_id_range(std::size_t begin, std::size_t end) {
  return std::views::iota(begin, end) | std::views::transform([](std::size_t index) { return to_id<Id>(index); });
}

/// Returns the first `count` ids.
template <GraphId Id>
constexpr auto make_id_range(std::size_t count) {
  return make_id_range<Id>(0, count);
}

}  // namespace cordon::inline graph
