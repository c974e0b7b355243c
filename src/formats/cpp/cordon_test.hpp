// Written by Cordon beside tests that have events or handles. It needs only C++17.
//
// An adapter reports an event, from any thread, with cordon::emit("Name", arguments...).

#ifndef CORDON_TEST_HPP
#define CORDON_TEST_HPP

#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <sstream>
#include <stdexcept>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <typeinfo>
#include <utility>
#include <variant>
#include <vector>

namespace cordon {
namespace detail {

template <class T, class = void>
inline constexpr bool has_equality = false;
template <class T>
inline constexpr bool has_equality<T, std::void_t<decltype(std::declval<const T&>() == std::declval<const T&>())>> =
    true;

/// The == of a standard container, optional, pair, tuple or variant is declared even if its elements have none.
template <class T, class = void>
inline constexpr bool is_comparable = has_equality<T>;
template <class T>
inline constexpr bool is_comparable<T, std::enable_if_t<!std::is_same_v<typename T::value_type, T>>> =
    has_equality<T> && is_comparable<std::remove_const_t<typename T::value_type>>;  // NOLINT(*-redundant-typename)
template <class First, class Second>
inline constexpr bool is_comparable<std::pair<First, Second>> =
    is_comparable<std::remove_const_t<First>> && is_comparable<Second>;
template <class... Part>
inline constexpr bool is_comparable<std::tuple<Part...>> = (is_comparable<Part> && ...);
template <class... Part>
inline constexpr bool is_comparable<std::variant<Part...>> = (is_comparable<Part> && ...);

template <class T, class = void>
inline constexpr bool is_pointer_like = std::is_pointer_v<T>;
template <class T>
inline constexpr bool is_pointer_like<T, std::void_t<typename T::element_type, decltype(std::declval<T&>().get())>> =
    true;

template <class T>
inline constexpr bool is_number = std::is_arithmetic_v<T> || std::is_enum_v<T>;
template <class T>
inline constexpr bool is_text = std::is_convertible_v<const T&, std::string_view> && !std::is_null_pointer_v<T>;

/// A value of any type.
struct AnyValue {
  AnyValue() = default;
  AnyValue(const AnyValue&) = delete;
  AnyValue& operator=(const AnyValue&) = delete;
  virtual ~AnyValue() = default;

  /// The value, or what it points to, if that has this type.
  virtual void* find(const std::type_info& type) = 0;
  virtual const std::type_info& type() const = 0;
  virtual std::optional<long double> number() const = 0;
  /// Of what it points to.
  virtual const void* address() const = 0;
  virtual bool equals(AnyValue& other) const = 0;
  virtual bool is_null() const = 0;
  virtual bool is_floating_point() const = 0;
};

template <class T>
struct TypedValue final : AnyValue {
  explicit TypedValue(T initial_value) : value(std::move(initial_value)) {}

  void* find(const std::type_info& requested) override {
    if constexpr (is_pointer_like<T>) {
      if (requested == typeid(typename std::pointer_traits<T>::element_type*) && requested != typeid(T))
        return &(raw_pointer = const_cast<void*>(address()));
    }
    return requested == typeid(T) ? &value : nullptr;
  }
  const std::type_info& type() const override { return typeid(T); }
  std::optional<long double> number() const override {
    if constexpr (is_number<T>) return static_cast<long double>(value);
    return {};
  }
  const void* address() const override {
    if constexpr (std::is_pointer_v<T>) return value;
    if constexpr (is_pointer_like<T> && !std::is_pointer_v<T>) return value.get();
    return nullptr;
  }
  bool equals(AnyValue& other) const override {
    if (number() && other.number()) return number() == other.number();
    if constexpr (is_pointer_like<T>) return address() == other.address();
    if constexpr (is_comparable<T>) {
      if (other.type() == type()) return value == *static_cast<const T*>(other.find(type()));
    }
    throw std::logic_error(std::string("cannot compare a ") + type().name() + " with a " + other.type().name() +
                           "; a handle needs one type with ==");
  }
  bool is_null() const override {
    if constexpr (is_comparable<T> && std::is_default_constructible_v<T>) return value == T();
    return false;
  }

  bool is_floating_point() const override { return std::is_floating_point_v<T>; }

  T value;
  void* raw_pointer = nullptr;
};

}  // namespace detail

/// Holds a value that the system supplied, whatever its type, and gives it back as the type that is asked for.
class Token {
 public:
  template <class T>
  static Token of(T&& value) {
    Token token;
    token.bind(std::forward<T>(value));
    return token;
  }

  template <class T>
  void bind(T&& value) {
    using Decayed = std::decay_t<T>;
    if constexpr (std::is_same_v<Decayed, Token>) {
      value_ = value.value_;
    } else if constexpr (detail::is_text<Decayed>) {
      value_ = std::make_shared<detail::TypedValue<std::string>>(std::string(value));
    } else {
      value_ = std::make_shared<detail::TypedValue<Decayed>>(std::forward<T>(value));
    }
  }
  void unbind() { value_ = nullptr; }
  /// For an `out` parameter: the next conversion makes a value for the system to fill in. With `is_sentinel`, that is
  /// not the default value if it is a number, a string or a pointer.
  Token& blank(bool is_sentinel = false) {
    is_sentinel_ = is_sentinel;
    unbind();
    is_blank_ = true;
    return *this;
  }

  /// Whether the system gave the same value before. One that it has not shown yet is bound now.
  template <class T>
  bool is(const T& value) {
    if (!value_) bind(value);
    return value_->equals(*of(value).value_);
  }
  /// Does the same for a type that may have no ==, with `are_equal(value, earlier_value)`.
  template <class T, class Function>
  bool is(const T& value, Function are_equal) {
    if (!value_) bind(value);
    return are_equal(value, as<T>());
  }
  bool differs_from(const Token& other) const { return !value_ || !other.value_ || !value_->equals(*other.value_); }
  bool is_null() const { return !value_ || value_->is_null(); }
  /// Throws unless the value can be given as a T.
  template <class T>
  bool require_type() const {
    as<T>();
    return true;
  }

  /// Whether the value suits a parameter of type T better than that of an overload: 2 is no real number, and 2.0 no
  /// integer.
  template <class T>
  bool has_kind_of() const {
    if (!value_ || value_->type() == typeid(T)) return value_ != nullptr;
    return std::is_arithmetic_v<T> && !std::is_same_v<T, bool> && !std::is_same_v<T, char> && value_->number() &&
           value_->type() != typeid(bool) && value_->type() != typeid(char) &&
           value_->is_floating_point() == std::is_floating_point_v<T>;
  }

  template <class T>
  T& as() const {
    if constexpr (std::is_default_constructible_v<T> && std::is_move_constructible_v<T>) {
      if (std::exchange(is_blank_, false))
        value_ = std::make_shared<detail::TypedValue<T>>(is_sentinel_ ? make_sentinel<T>() : T());
    }
    if (!value_) throw std::logic_error("the test needs a value that the system has not shown yet");
    if (void* same = value_->find(typeid(T))) return *static_cast<T*>(same);
    if (void* pointer = value_->find(typeid(T*))) return **static_cast<T**>(pointer);
    if constexpr (detail::is_number<T>) {
      if (const auto number = value_->number()) return store_copy(convert_exactly<T>(*number));
    }
    if constexpr (std::is_same_v<T, std::string_view> || std::is_same_v<T, const char*>) {
      const std::string& characters = as<std::string>();
      if constexpr (std::is_same_v<T, std::string_view>) {
        return store_copy(T(characters));
      } else {
        return store_copy(characters.c_str());
      }
    }
    throw std::logic_error(std::string("the system gave a ") + value_->type().name() + " where a " + typeid(T).name() +
                           " is needed");
  }
  template <class T>
  operator T&() const {  // NOLINT(google-explicit-constructor): it stands for the value in calls
    return as<std::remove_const_t<T>>();
  }

  std::string text() const {
    std::ostringstream out;
    out.precision(20);
    if (value_ && value_->type() == typeid(std::string)) return '"' + as<std::string>() + '"';
    if (value_ && value_->number()) out << value_->number().value_or(0);
    return out.str().empty() ? "?" : out.str();
  }

 private:
  template <class T>
  static T make_sentinel() {
    if constexpr (detail::is_number<T>) {
      return static_cast<T>(1);
    } else if constexpr (std::is_same_v<T, std::string>) {
      return "unwritten";
    } else if constexpr (std::is_pointer_v<T> && std::is_object_v<std::remove_pointer_t<T>>) {
      static std::max_align_t target;
      return reinterpret_cast<T>(&target);
    } else {
      return T();
    }
  }

  template <class T>
  static T convert_exactly(long double number) {
    const auto narrow = static_cast<std::conditional_t<std::is_enum_v<T>, long long, T>>(number);
    if (!std::is_floating_point_v<T> && static_cast<long double>(narrow) != number)
      throw std::range_error("the system gave a number that does not fit");
    return static_cast<T>(narrow);
  }
  template <class T>
  T& store_copy(T value) const {
    const auto copy = std::make_shared<T>(value);
    copies_.push_back(copy);
    return *copy;
  }

  mutable std::shared_ptr<detail::AnyValue> value_;
  mutable std::vector<std::shared_ptr<void>> copies_;
  mutable bool is_blank_ = false;
  bool is_sentinel_ = false;
};

struct Event {
  std::string name;  ///< empty for silence
  std::vector<Token> args;

  bool is(std::string_view other, std::size_t count) const { return name == other && args.size() == count; }
  std::string text() const {
    std::string list;
    for (const Token& argument : args) list += (list.empty() ? "" : ", ") + argument.text();
    return name.empty() ? "no event" : name + '(' + list + ')';
  }
};

/// The events that the running test has not yet seen. Making one starts a test with none.
class Events {
 public:
  Events() {
    const std::lock_guard<std::mutex> lock(get_queue().mutex);
    get_queue().events.clear();
  }

  static void add(Event event) {
    const std::lock_guard<std::mutex> lock(get_queue().mutex);
    get_queue().events.push_back(std::move(event));
    get_queue().changed.notify_all();
  }

  // NOLINTBEGIN(readability-convert-member-functions-to-static): a test reads through the one that it made
  /// Waits up to `timeout_ms` for an event, and removes the oldest.
  Event next(long long timeout_ms) { return wait_for_event(timeout_ms, true); }
  /// Does the same, but leaves the event in the queue.
  Event peek(long long timeout_ms = 0) { return wait_for_event(timeout_ms, false); }
  std::size_t size() const {
    const std::lock_guard<std::mutex> lock(get_queue().mutex);
    return get_queue().events.size();
  }
  // NOLINTEND(readability-convert-member-functions-to-static)

 private:
  struct Queue {
    std::mutex mutex;
    std::condition_variable changed;
    std::deque<Event> events;
  };
  static Event wait_for_event(long long timeout_ms, bool should_remove) {
    Queue& queue = get_queue();
    std::unique_lock<std::mutex> lock(queue.mutex);
    const auto has_event = [&] { return !queue.events.empty(); };
    if (!has_event() &&
        (timeout_ms == 0 || !queue.changed.wait_for(lock, std::chrono::milliseconds(timeout_ms), has_event)))
      return {};
    Event event = queue.events.front();
    if (should_remove) queue.events.pop_front();
    return event;
  }
  static Queue& get_queue() {
    static Queue instance;
    return instance;
  }
};

template <class... Argument>
void emit(std::string name, Argument&&... argument) {
  Events::add({std::move(name), {Token::of(std::forward<Argument>(argument))...}});
}

/// Owns what a test makes with `new`, and destroys the latest first.
class Objects {
 public:
  Objects() = default;
  Objects(const Objects&) = delete;
  Objects& operator=(const Objects&) = delete;
  ~Objects() {
    while (!objects_.empty()) objects_.pop_back();
  }

  template <class T>
  T* own(T* object) {
    objects_.push_back(std::shared_ptr<T>(object));
    return object;
  }

 private:
  std::vector<std::shared_ptr<void>> objects_;
};

}  // namespace cordon

#endif
