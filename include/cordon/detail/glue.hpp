#pragma once

// Generated glue is built from these classes. A codec converts between a concrete value of any C++ type and the packed
// encoding of the model's type: `get` reads a value, and `put` writes one.

#include <cordon/detail/push_macros.hpp>
// The includes below need the single-letter macros to be undefined.
#include <algorithm>
#include <array>
#include <cordon/abi/driver.hpp>
#include <cordon/detail/assertions.hpp>
#include <cordon/detail/packing.hpp>
#include <limits>

#include "cordon_test.hpp"

namespace cordon::glue {

/// Reads packed values from `in` and writes them to `out`. A handle's number is twice the one-based index of its
/// concrete value, plus one if that value is null.
class Marshaller : public Driver {
 public:
  template <class T>
  T read_value() {
    T value{};
    in = detail::unpack(in, value);
    return value;
  }
  template <class T>
  void write_value(const T& value) {
    detail::append_packed(*out, value);
  }
  std::size_t read_count() { return read_value<detail::PackedCount>(); }
  void write_count(std::size_t count) { write_value(static_cast<detail::PackedCount>(count)); }

  Token read_handle() {
    const std::size_t number = read_count();
    if (number / 2 > concrete_values_.size())
      throw_conversion_error("the system cannot be given a value that a mock invented");
    return number == 0 ? Token().blank() : concrete_values_[(number / 2) - 1].second;
  }
  void write_handle(int kind, const Token& concrete_value) {
    std::size_t index = concrete_values_.size();
    while (index > 0 && (concrete_values_[index - 1].first != kind ||
                         concrete_values_[index - 1].second.differs_from(concrete_value)))
      --index;
    if (index == 0) {
      concrete_values_.emplace_back(kind, concrete_value);
      index = concrete_values_.size();
    }
    write_count((2 * index) + (concrete_value.is_null() ? 1 : 0));
  }
  void format_handle(std::uint32_t number, Buffer<char>& text) override {
    const std::string formatted = concrete_values_[(number / 2) - 1].second.text();
    text.append(formatted.data(), formatted.size());
  }

  [[noreturn]] void throw_conversion_error(std::string message) {
    error_message_ = std::move(message);
    throw ConversionError{error_message_.c_str()};
  }

  const char* in = nullptr;
  Buffer<char>* out = nullptr;

 private:
  std::vector<std::pair<int, Token>> concrete_values_;  ///< Each value is paired with the kind of its handle.
  std::string error_message_;
};

/// A string that also converts to `const char*`, so that an adapter accepts it wherever it accepts a literal.
struct StringArgument : std::string {
  operator const char*() const { return c_str(); }  // NOLINT(google-explicit-constructor)
};

template <class T>
concept OptionalLike = requires(const T& value) {
  value.has_value();
  *value;
};

/// Returns `value` as the arithmetic type `Model`, if that can hold it.
template <class Model, class Concrete>
Model convert_number(Marshaller& marshaller, Concrete value) {
  using Limits = std::numeric_limits<Model>;
  const auto exact = static_cast<long double>(value);
  const bool is_in_range =
      exact >= static_cast<long double>(Limits::lowest()) && exact <= static_cast<long double>(Limits::max());
  if constexpr (std::is_floating_point_v<Model>) {
    if (!__builtin_isfinite(exact)) return static_cast<Model>(value);
  }
  if (is_in_range) {
    const auto converted = static_cast<Model>(value);
    const long double max_error = std::is_floating_point_v<Model> ? marshaller.max_rounding_error : 0;
    if (__builtin_fabsl(static_cast<long double>(converted) - exact) <=
        max_error * std::max(1.0L, __builtin_fabsl(exact)))
      return converted;
  }
  marshaller.throw_conversion_error("the system gave " + Token::of(exact).text() +
                                    ", which the model's type cannot hold");
}

/// Returns the `Model` that `==` finds equal to `value`, which is how a generated test compares them. A cast alone
/// would turn a pointer or an optional into whether it is null.
template <class Model, class Concrete>
Model convert_result(Marshaller& marshaller, const Concrete& value) {
  if constexpr (std::is_same_v<Concrete, Model>) {
    return value;
  } else if constexpr (OptionalLike<Concrete>) {
    if (!value.has_value()) marshaller.throw_conversion_error("the system gave no value, where the model has one");
    return convert_result<Model>(marshaller, *value);
  } else if constexpr (std::is_arithmetic_v<Model> && std::is_arithmetic_v<Concrete>) {
    return convert_number<Model>(marshaller, value);
  } else if constexpr (std::is_arithmetic_v<Model> && requires { requires std::is_arithmetic_v<decltype(+value)>; }) {
    return convert_number<Model>(marshaller, +value);  // This is an unscoped enum, or a class that converts implicitly.
  } else if constexpr (std::is_same_v<Model, std::string> && std::is_convertible_v<const Concrete&, std::string_view>) {
    if constexpr (std::is_pointer_v<Concrete> || std::is_null_pointer_v<Concrete>) {
      if (value == nullptr) marshaller.throw_conversion_error("the system gave a null pointer for a string");
    }
    return Model(std::string_view(value));
  } else if constexpr (requires(const Model& expected) { value == expected; }) {
    Model converted{};
    if constexpr (std::is_same_v<Model, bool>) {
      converted = value == true;  // NOLINT(readability-simplify-boolean-expr): `value` is not a bool
    } else {
      converted = static_cast<Model>(value);
    }
    if (!(value == converted))
      marshaller.throw_conversion_error("the system gave a value that the model's type cannot hold");
    return converted;
  } else {
    static_assert(
        sizeof(Concrete) == 0,
        "cordon: the adapter gives a type that == cannot compare with the model's type; convert it in the adapter");
  }
}

template <class Model>
struct ScalarCodec {
  static void get(Marshaller& marshaller, auto& value) {
    using Concrete = std::remove_reference_t<decltype(value)>;
    if constexpr (std::is_same_v<Concrete, StringArgument>) {
      static_cast<std::string&>(value) = marshaller.read_value<Model>();
    } else {
      value = static_cast<Concrete>(marshaller.read_value<Model>());
    }
  }
  static void put(Marshaller& marshaller, const auto& value) {
    marshaller.write_value(convert_result<Model>(marshaller, value));
  }
};

/// Pairs an enumerator of the adapter with the number that the enumerator of the same name has in the model.
template <class Enum>
struct Enumerator {
  Enum value;
  std::uint64_t number;
};

/// Converts enumerators by name, as generated tests do, and other values by number. `Number` is the underlying type of
/// the model's enum.
template <class Enum, class Number, Enumerator<Enum>... Named>
struct EnumCodec {
  static void get(Marshaller& marshaller, auto& value) {
    const auto number = marshaller.read_value<Number>();
    value =
        static_cast<std::remove_reference_t<decltype(value)>>(find_value(number).value_or(static_cast<Enum>(number)));
  }
  static void put(Marshaller& marshaller, const auto& concrete_value) {
    const Enum value = convert_result<Enum>(marshaller, concrete_value);
    for (const Enumerator<Enum>& enumerator : enumerators) {
      if (enumerator.value == value) return marshaller.write_value(static_cast<Number>(enumerator.number));
    }
    const auto number = convert_number<Number>(marshaller, static_cast<std::underlying_type_t<Enum>>(value));
    if (find_value(number))
      marshaller.throw_conversion_error("the system gave " + std::to_string(number) +
                                        ", which is none of its enumerators");
    marshaller.write_value(number);
  }

 private:
  static std::optional<Enum> find_value(Number number) {
    for (const Enumerator<Enum>& enumerator : enumerators) {
      if (static_cast<Number>(enumerator.number) == number) return enumerator.value;
    }
    return {};
  }

  static constexpr std::array<Enumerator<Enum>, sizeof...(Named)> enumerators{Named...};
};

template <int Kind>
struct HandleCodec {
  static void get(Marshaller& marshaller, Token& value) { value = marshaller.read_handle(); }
  template <class Concrete>
  static void get(Marshaller& marshaller, Concrete& value) {
    value = marshaller.read_handle().as<Concrete>();
  }
  static void put(Marshaller& marshaller, const auto& value) { marshaller.write_handle(Kind, Token::of(value)); }
};

/// The system has only constants of a cordon::Symbolic, whose number is 0.
template <class Constant>
struct SymbolicCodec {
  static void get(Marshaller& marshaller, auto& value) {
    marshaller.read_count();
    Constant::get(marshaller, value);
  }
  static void put(Marshaller& marshaller, const auto& value) {
    marshaller.write_count(0);
    Constant::put(marshaller, value);
  }
};

template <class Item>
struct ElementsCodec {
  static void get(Marshaller& marshaller, auto& values) {
    for (auto& value : values) Item::get(marshaller, value);
  }
  static void put(Marshaller& marshaller, const auto& values) {
    for (const auto& value : values) Item::put(marshaller, value);
  }
};

template <class Item, std::size_t Size>
struct ArrayCodec : ElementsCodec<Item> {
  static void put(Marshaller& marshaller, const auto& values) {
    if (std::size(values) != Size)
      marshaller.throw_conversion_error("the system gave " + std::to_string(std::size(values)) +
                                        " items for an array of " + std::to_string(Size));
    ElementsCodec<Item>::put(marshaller, values);
  }
};

template <class Item, bool IsKeyed, bool AllowsDuplicates>
struct ContainerCodec {
  template <class Concrete>
  static void get(Marshaller& marshaller, Concrete& values) {
    for (std::size_t count = marshaller.read_count(); count > 0; --count) {
      auto value = []<class Element>(detail::TypeList<Element>) {
        return Element();
      }(detail::ComponentTypes<Concrete>{});
      Item::get(marshaller, value);
      values.insert(values.end(), std::move(value));
    }
  }
  template <class Concrete>
  static void put(Marshaller& marshaller, const Concrete& values) {
    static_assert(
        !IsKeyed || requires { typename Concrete::key_type; },
        "cordon: the model has a set or a map here, so the adapter must give one");
    static_assert(
        !IsKeyed || AllowsDuplicates || !requires(Concrete& container) {
          { container.insert(*values.begin()) } -> std::same_as<typename Concrete::iterator>;
        }, "cordon: the model has unique keys here, so the adapter must not give a multiset or a multimap");
    marshaller.write_count(std::size(values));
    ElementsCodec<Item>::put(marshaller, values);
  }
};

template <class Item>
struct OptionalCodec {
  static void get(Marshaller& marshaller, auto& value) {
    if (marshaller.read_count() != 0) Item::get(marshaller, value.emplace());
  }
  static void put(Marshaller& marshaller, const auto& value) {
    if constexpr (requires { value.has_value(); }) {
      marshaller.write_count(value.has_value() ? 1 : 0);
      if (value.has_value()) Item::put(marshaller, *value);
    } else {
      marshaller.write_count(1);
      Item::put(marshaller, value);
    }
  }
};

template <class... Item>
struct VariantCodec {
  static void get(Marshaller& marshaller, auto& value) {
    [&]<std::size_t... I>(std::size_t index, std::index_sequence<I...>) {
      ((index == I ? Item::get(marshaller, value.template emplace<I>()) : void()), ...);
    }(marshaller.read_count(), std::index_sequence_for<Item...>{});
  }
  static void put(Marshaller& marshaller, const auto& value) {
    marshaller.write_count(value.index());
    [&]<std::size_t... I>(std::index_sequence<I...>) {
      ((value.index() == I ? Item::put(marshaller, std::get<I>(value)) : void()), ...);
    }(std::index_sequence_for<Item...>{});
  }
};

template <class... Item>
struct TupleCodec {
  static void get(Marshaller& marshaller, auto&& values) {
    std::apply([&](auto&... value) { (Item::get(marshaller, value), ...); }, values);
  }
  static void put(Marshaller& marshaller, const auto& values) {
    std::apply([&](const auto&... value) { (Item::put(marshaller, value), ...); }, values);
  }
};

/// `Self::fields` must return a tuple of references to the struct's fields.
template <class Self, class... Item>
struct StructCodec {
  static void get(Marshaller& marshaller, auto& value) { TupleCodec<Item...>::get(marshaller, Self::fields(value)); }
  static void put(Marshaller& marshaller, const auto& value) {
    TupleCodec<Item...>::put(marshaller, Self::fields(value));
  }
};

// These functions are never defined. They deduce the concrete type of a parameter that holds handles.
template <std::size_t Index, class R, class... A>
std::remove_cvref_t<std::tuple_element_t<Index, std::tuple<A...>>> deduce_parameter(R (*)(A...));
template <std::size_t Index, class R, class T, class... A>
auto deduce_parameter(R (T::*)(A...)) -> decltype(deduce_parameter<Index>(static_cast<R (*)(A...)>(nullptr)));
template <std::size_t Index, class R, class T, class... A>
auto deduce_parameter(R (T::*)(A...) const) -> decltype(deduce_parameter<Index>(static_cast<R (*)(A...)>(nullptr)));

}  // namespace cordon::glue

CORDON_EACH_LETTER(pop_macro)
