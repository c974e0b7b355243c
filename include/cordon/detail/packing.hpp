#pragma once

// This header packs values to bytes and unpacks them, in the encodings that Type::Kind lists. Cursors are passed and
// returned by value, which keeps them in registers.

#include <algorithm>
#include <cordon/abi/buffer.hpp>
#include <cordon/detail/type_descriptors.hpp>
#include <utility>
#include <vector>

namespace cordon::detail {

using PackedCount = std::uint32_t;

template <class T>
concept ByteArray = is_array<T> && IntegerLike<typename T::value_type> && sizeof(typename T::value_type) == 1;

/// Calls `function` with every member of a struct, pair or tuple.
template <class T, class Function>
[[gnu::always_inline]] inline auto apply_to_members(T& value, Function function) {
  if constexpr (DescribedStruct<std::remove_const_t<T>>) {
    return apply_to_fields<std::remove_const_t<T>>([&](auto... field) { return function(value.*field.member...); });
  } else {
    return std::apply(function, value);
  }
}

/// Returns whether the object representation of `value` equals its packed encoding: it has only single-byte members, in
/// the described order. The optimiser folds this to a constant.
template <class T>
[[gnu::always_inline]] inline bool has_packed_layout(const T& value) {
  if constexpr (DescribedStruct<T> && alignof(T) == 1 && std::has_unique_object_representations_v<T>) {
    return apply_to_members(value, [next = reinterpret_cast<const char*>(&value)](const auto&... member) mutable {
      return ((has_packed_layout(member) &&
               std::exchange(next, next + sizeof member) == &reinterpret_cast<const char&>(member)) &&
              ...);
    });
  } else {
    return ByteArray<T> || (IntegerLike<T> && sizeof(T) == 1);
  }
}

/// Returns an upper bound on the bytes that `pack` writes. For most types the optimiser folds it to a constant or a
/// product.
template <class T>
inline std::size_t get_max_packed_size(const T& value) {
  if constexpr (DescribedStruct<T> || TupleLike<T>) {
    return apply_to_members(value, [](const auto&... member) { return (get_max_packed_size(member) + ... + 0); });
  } else if constexpr (is_specialization_of<T, std::optional>) {
    return 1 + (value ? get_max_packed_size(*value) : 0);
  } else if constexpr (is_specialization_of<T, std::variant>) {
    return get_max_packed_size(PackedCount{}) +
           std::visit([](const auto& alternative) { return get_max_packed_size(alternative); }, value);
  } else if constexpr (Associative<T> || SequenceLike<T> || is_array<T>) {
    std::size_t max_size = get_max_packed_size(PackedCount{});
    if constexpr (std::is_scalar_v<typename T::value_type>) {
      max_size += value.size() * (1 + sizeof(typename T::value_type));
    } else {
      for (const auto& element : value) max_size += get_max_packed_size(element);
    }
    return max_size;
  } else {
    return 1 + sizeof(T);
  }
}

template <class T>
inline char* pack(char* out, const T& value);

inline char* pack_count(char* out, std::size_t count) { return pack(out, static_cast<PackedCount>(count)); }

inline char* pack_raw(char* out, const void* bytes, std::size_t size) {
  if (size != 0) std::memcpy(out, bytes, size);
  return out + size;
}

/// Packs the elements sorted by their bytes, since the iteration order of `container` is not part of its value.
template <class T>
char* pack_unordered(char* out, const T& container) {
  std::string packed(get_max_packed_size(container), '\0');
  std::vector<Bytes> elements;
  elements.reserve(container.size());
  char* next = packed.data();
  for (const auto& element : container) {
    char* const begin = std::exchange(next, pack(next, element));
    elements.emplace_back(begin, next);
  }
  std::sort(elements.begin(), elements.end());
  for (const Bytes element : elements) out = pack_raw(out, element.data(), element.size());
  return out;
}

template <class T>
inline char* pack(char* out, const T& value) {
  if constexpr (IntegerLike<T>) {
    if constexpr (sizeof(T) > 1) {
      const auto small_code = static_cast<std::uint64_t>(value) + Type::small_integer_bias;
      // The largest unsigned values wrap around to small codes, and still unpack to themselves.
      if (small_code < Type::large_integer_marker) [[likely]] {
        *out = static_cast<char>(small_code);
        return out + 1;
      }
      *out++ = static_cast<char>(Type::large_integer_marker);
    }
    return pack_raw(out, &value, sizeof(T));
  } else if constexpr (std::is_floating_point_v<T>) {
    const T canonical = __builtin_isnan(value) ? std::numeric_limits<T>::quiet_NaN() : value;
    return pack_raw(out, &canonical, float_byte_count<T>);
  } else if constexpr (ByteArray<T>) {
    return pack_raw(out, value.data(), value.size());
  } else if constexpr (std::is_same_v<T, std::string>) {
    return pack_raw(pack_count(out, value.size()), value.data(), value.size());
  } else if constexpr (is_bitset<T>) {
    for (std::size_t first = 0; first < value.size(); first += 8) {
      *out++ = static_cast<char>(((value >> first) & T(0xFF)).to_ulong());
    }
    return out;
  } else if constexpr (DescribedStruct<T> || TupleLike<T>) {
    if (has_packed_layout(value)) return pack_raw(out, &value, sizeof(T));
    return apply_to_members(value, [out](const auto&... member) {
      char* next = out;
      ((next = pack(next, member)), ...);
      return next;
    });
  } else if constexpr (is_specialization_of<T, std::optional>) {
    return value ? pack(pack_count(out, 1), *value) : pack_count(out, 0);
  } else if constexpr (is_specialization_of<T, std::variant>) {
    return std::visit([&](const auto& alternative) { return pack(pack_count(out, value.index()), alternative); },
                      value);
  } else if constexpr (Unordered<T>) {
    return pack_unordered(pack_count(out, value.size()), value);
  } else if constexpr (Associative<T> || SequenceLike<T> || is_array<T>) {
    if constexpr (!is_array<T>) out = pack_count(out, value.size());
    for (const typename T::value_type& element : value) out = pack(out, element);
    return out;
  } else {
    return out;  // make_type has already rejected T.
  }
}

template <class T>
void append_packed(Buffer<char>& buffer, const T& value) {
  buffer.commit_tail(pack(buffer.reserve_tail(get_max_packed_size(value)), value));
}

template <class T>
inline const char* unpack(const char* in, T& value);

template <class T>
const char* unpack_elements(const char* in, PackedCount count, T& container) {
  if constexpr (Associative<T>) {
    // The container is replaced, since the iteration order of a reused unordered container depends on its history.
    container = T();
    for (PackedCount i = 0; i < count; ++i) {
      auto element = []<class Element>(TypeList<Element>) { return Element(); }(ComponentTypes<T>{});
      in = unpack(in, element);
      container.insert(container.end(), std::move(element));
    }
  } else {
    container.resize(count);
    for (auto&& element : container) {
      if constexpr (std::is_same_v<typename T::value_type, bool>) {
        element = *in++ != 0;
      } else {
        in = unpack(in, element);
      }
    }
  }
  return in;
}

/// Overwrites all of `value`, reusing its allocations, and returns the position after the bytes read.
template <class T>
inline const char* unpack(const char* in, T& value) {
  if constexpr (IntegerLike<T>) {
    if constexpr (sizeof(T) > 1) {
      const auto small_code = static_cast<unsigned char>(*in++);
      if (small_code != Type::large_integer_marker) [[likely]] {
        // The subtraction is unsigned, since a model is compiled with checks of signed arithmetic.
        value = static_cast<T>(static_cast<std::int64_t>(std::uint64_t{small_code} - Type::small_integer_bias));
        return in;
      }
    }
    std::memcpy(&value, in, sizeof(T));
    return in + sizeof(T);
  } else if constexpr (std::is_floating_point_v<T>) {
    std::memcpy(&value, in, float_byte_count<T>);
    return in + float_byte_count<T>;
  } else if constexpr (ByteArray<T>) {
    pack_raw(reinterpret_cast<char*>(value.data()), in, value.size());
    return in + value.size();
  } else if constexpr (is_array<T>) {
    for (auto& element : value) in = unpack(in, element);
    return in;
  } else if constexpr (is_bitset<T>) {
    for (std::size_t bit = 0; bit < value.size(); ++bit) value[bit] = ((in[bit / 8] >> (bit % 8)) & 1) != 0;
    return in + ((value.size() + 7) / 8);
  } else if constexpr (DescribedStruct<T> || TupleLike<T>) {
    if (has_packed_layout(value)) {
      pack_raw(reinterpret_cast<char*>(&value), in, sizeof(T));
      return in + sizeof(T);
    }
    return apply_to_members(value, [in](auto&... member) {
      const char* next = in;
      ((next = unpack(next, member)), ...);
      return next;
    });
  } else {
    PackedCount count = 0;
    in = unpack(in, count);
    if constexpr (std::is_same_v<T, std::string>) {
      value.assign(in, count);
      in += count;
    } else if constexpr (is_specialization_of<T, std::optional>) {
      value.reset();
      if (count != 0) in = unpack(in, value.emplace(typename T::value_type()));
    } else if constexpr (is_specialization_of<T, std::variant>) {
      [&]<std::size_t... Index>(std::index_sequence<Index...>) {
        ((in = Index == count ? unpack(in, value.template emplace<Index>()) : in), ...);
      }(std::make_index_sequence<std::variant_size_v<T>>{});
    } else if constexpr (Associative<T> || SequenceLike<T>) {
      in = unpack_elements(in, count, value);
    }
    return in;
  }
}

}  // namespace cordon::detail
