#pragma once

// This header defines how a model stores a value that the system chooses freely.

#include <compare>
#include <cordon/detail/state_equality.hpp>
#include <cordon/detail/type_descriptors.hpp>
#include <stdexcept>

namespace cordon {

/// Holds either a constant of type T or a symbolic value, which stands for a T that only the system knows. Cord and the
/// adapter see a plain T. `cordon::fresh<Symbolic<T>>()` creates a symbolic value, as does an event's parameter of this
/// type that has no domain.
template <class T>
struct Symbolic {
  static_assert(!detail::is_specialization_of<T, std::optional>, "cordon: write std::optional<cordon::Symbolic<T>>");

  Symbolic() = default;
  Symbolic(T value)
      : constant(std::move(value)) {}  // NOLINT(google-explicit-constructor): a constant stands for itself

  /// A symbolic value equals only its own copies. Comparing one with a constant throws std::logic_error.
  bool operator==(const Symbolic& other) const {
    require_comparable(other);
    return number == other.number && detail::is_definitely_equal(constant, other.constant);
  }
  bool operator==(const T& other) const { return *this == Symbolic(other); }

  /// Symbolic values have an arbitrary order, so that they can be keys. It is not the order of their concrete values.
  std::weak_ordering operator<=>(const Symbolic& other) const {
    require_comparable(other);
    if (number != 0) return number <=> other.number;
    if constexpr (requires { constant < constant; }) {
      if (constant < other.constant) return std::weak_ordering::less;
      return other.constant < constant ? std::weak_ordering::greater : std::weak_ordering::equivalent;
    } else {
      throw std::logic_error("two constants of a cordon::Symbolic are ordered, but their type has no operator<");
    }
  }
  std::weak_ordering operator<=>(const T& other) const { return *this <=> Symbolic(other); }

  operator T() const {  // NOLINT(google-explicit-constructor): it exists to report implicit conversions
    static_assert(sizeof(T) == 0,
                  "cordon: only the system knows the concrete value of a cordon::Symbolic; store, compare or return it "
                  "as a cordon::Symbolic, or use a plain type with a domain");
    return constant;
  }

  std::uint32_t number = 0;  ///< It identifies a symbolic value, and is 0 for a constant.
  T constant{};

 private:
  void require_comparable(const Symbolic& other) const {
    if ((number == 0) == (other.number == 0)) return;
    throw std::logic_error(
        "comparing a symbolic value with a constant needs its concrete value, which only the system knows; hold a "
        "cordon::Symbolic that may be unset in a std::optional");
  }
};

namespace detail {

/// Symbolic values of all types are numbered together, as handles of this type.
inline constexpr Type symbolic_handle_type{.kind = Type::Kind::Handle, .name = symbolic_type_name};

template <class T>
struct Fields<Symbolic<T>> {
  static constexpr const char* name = "cordon::Symbolic";
  static constexpr auto list =
      boost::hana::make_basic_tuple(Field{"number", &Symbolic<T>::number}, Field{"constant", &Symbolic<T>::constant});
};

template <class T>
struct TypeDescriptor<Symbolic<T>> {
  static constexpr Type type = [] {
    Type described_type = make_type<T>(member_descriptors<T>);
    described_type.is_symbolic = true;
    return described_type;
  }();
};

}  // namespace detail
}  // namespace cordon

/// All values have one hash, so that a look-up always reaches the check in `operator==`.
template <class T>
struct std::hash<cordon::Symbolic<T>> {
  std::size_t operator()(const cordon::Symbolic<T>& /*value*/) const noexcept { return 0; }
};
