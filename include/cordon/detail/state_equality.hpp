#pragma once

// Most steps are self-loops. Detecting one early avoids packing the state and looking it up.

#include <cordon/detail/packing.hpp>

namespace cordon::detail {

/// Compares without branches, since the result is unpredictable.
template <class T>
[[gnu::always_inline]] inline bool has_equal_bytes(const T& a, const T& b) {
  constexpr std::size_t width = std::min(sizeof(T), sizeof(std::uint64_t));
  const auto load_word = [](const T& value, std::size_t offset) {
    std::uint64_t bits = 0;
    std::memcpy(&bits, reinterpret_cast<const char*>(&value) + offset, width);
    return bits;
  };
  std::uint64_t difference = load_word(a, sizeof(T) - width) ^ load_word(b, sizeof(T) - width);
#pragma GCC unroll 8
  for (std::size_t offset = 0; offset + width < sizeof(T); offset += width)
    difference |= load_word(a, offset) ^ load_word(b, offset);
  return difference == 0;
}

/// Returns true only if `a` and `b` pack to the same bytes. It returns false wherever only packing could decide that.
template <class T>
inline bool is_definitely_equal(const T& a, const T& b) {
  if constexpr (IntegerLike<T> || std::is_same_v<T, std::string> || is_bitset<T> || ByteArray<T>) {
    return a == b;
  } else if constexpr (std::is_floating_point_v<T>) {
    return a == b && !__builtin_signbit(a) == !__builtin_signbit(b);  // `==` alone equates 0.0 and -0.0.
  } else if constexpr (DescribedStruct<T> || TupleLike<T>) {
    return apply_to_members(a, [&](const auto&... left) {
      return apply_to_members(b, [&](const auto&... right) { return (is_definitely_equal(left, right) && ...); });
    });
  } else if constexpr (is_specialization_of<T, std::optional>) {
    return a && b ? is_definitely_equal(*a, *b) : !a && !b;
  } else if constexpr (is_specialization_of<T, std::variant>) {
    return a.index() == b.index() && [&]<std::size_t... I>(std::index_sequence<I...>) {
      return ((a.index() == I && is_definitely_equal(std::get<I>(a), std::get<I>(b))) || ...);
    }(std::make_index_sequence<std::variant_size_v<T>>{});
  } else if constexpr (!Unordered<T> && (Associative<T> || SequenceLike<T> || is_array<T>)) {
    using Element = T::value_type;
    return a.size() == b.size() && std::equal(a.begin(), a.end(), b.begin(), [](const Element& x, const Element& y) {
             return is_definitely_equal(x, y);
           });
  } else {
    return false;
  }
}

}  // namespace cordon::detail
