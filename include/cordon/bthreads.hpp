#pragma once

// This is the only header that b-threads need. docs/bthreads.md explains each name.

#include <cordon/model.hpp>
// model.hpp pops the single-letter macros at its end, so it must be included before they are pushed again.
#include <cordon/detail/push_macros.hpp>
// The includes below need the single-letter macros to be undefined.
#include <cordon/detail/bthread_execution.hpp>

namespace cordon {
inline namespace bthreads {

struct [[nodiscard]] Sync {
  EventSet request = {};
  EventSet waitFor = {};
  EventSet block = {};
  EventSet interrupt = {};  ///< These events end the thread.
  bool hot = false;

  static bool await_ready() { return false; }
  void await_suspend(std::coroutine_handle<> /*unused*/) const {
    detail::BThreadExecution::get_current().suspend_at_sync({request.set, waitFor.set, block.set, interrupt.set, hot});
  }
  static SelectedEvent await_resume() {
    return SelectedEvent(detail::BThreadExecution::get_current().complete_await());
  }
};

inline Sync sync(Sync statement) { return statement; }
template <class... Part>
Sync request(const Part&... events) {
  return {.request = {events...}};
}
template <class... Part>
Sync waitFor(const Part&... events) {
  return {.waitFor = {events...}};
}
/// Returns `statement` marked as hot: every run must eventually leave it.
inline Sync hot(Sync statement) {
  statement.hot = true;
  return statement;
}

}  // namespace bthreads

namespace detail {

template <class T>
using ChoiceValue = std::conditional_t<std::is_convertible_v<T, std::string_view>, std::string, T>;

template <class T>
EventOf<std::string, T> make_choice_event_kind() {
  return EventOf<std::string, T>(std::is_same_v<T, bool> ? "Maybe(name, answer)" : "Select(name, value)",
                                 Origin::Nobody);
}

template <class T>
struct [[nodiscard]] ChoiceAwaiter : Sync {
  static T await_resume() {
    return std::get<1>(
        make_choice_event_kind<T>().data(BThreadExecution::get_current().complete_await().selected_event));
  }
};

struct [[nodiscard]] HaltAwaiter : std::suspend_always {};
struct [[nodiscard]] LeaveAwaiter : std::suspend_always {
  static void await_suspend(std::coroutine_handle<> /*unused*/) { BThreadExecution::get_current().request_loop_exit(); }
};

template <class T>
inline constexpr bool is_loop_state = std::is_lvalue_reference_v<T> && !std::is_const_v<std::remove_reference_t<T>>;

template <class T>
void append_state(Buffer<char>& bytes, const T& value) {
  if constexpr (std::is_same_v<T, Event>) {
    append_packed(
        bytes, value.set == nullptr ? std::string() : value.set->kind->rule.signature + std::string(value.set->data));
  } else {
    static_cast<void>(get_type_descriptor<T>());
    append_packed(bytes, value);
  }
}

template <class... P>
BThread run_loop(BThread (*body)(P...), std::decay_t<P>... argument) {
  while (true) {
    Buffer<char> state;
    (
        [&] {
          if constexpr (is_loop_state<P>) append_state(state, argument);
        }(),
        ...);
    BThreadExecution::get_current().restart_loop(to_bytes(state));
    co_await body(argument...);
  }
}

template <class... P>
BThread run_once(BThread (*body)(P...), std::decay_t<P>... argument) {
  co_await body(argument...);
}

template <class T>
inline constexpr bool is_event_like = std::is_constructible_v<EventSet, T>;

/// Converts `body` to a function pointer. A capture, or a parameter that could refer to the locals of the enclosing
/// thread, is a compile error.
template <class Body>
auto to_function_pointer(Body body) {
  static_assert(
      requires { +body; },
      "cordon: this body must capture nothing, and name its parameters' types; pass what it needs after it");
  return []<class... P>(BThread (*function)(P...)) {
    (
        []<class T>(std::type_identity<T>) {
          if constexpr (!is_event_like<T> && !std::is_same_v<T, const char*> &&
                        !std::is_function_v<std::remove_pointer_t<T>>)
            static_cast<void>(get_type_descriptor<T>());
        }(std::type_identity<std::decay_t<P>>{}),
        ...);
    return function;
  }(+body);
}

}  // namespace detail

inline namespace bthreads {

/// Returns the event with which the `maybe` or `select` called `name` yields `value`.
template <class T>
Event answer(std::string_view name, const T& value) {
  return detail::make_choice_event_kind<detail::ChoiceValue<T>>()(std::string(name), detail::ChoiceValue<T>(value));
}

/// Requests one event for each value, and yields the value whose event is selected. A single container may supply the
/// values.
template <class First, class... Rest>
auto select(std::string_view name, const First& first, const Rest&... rest) {
  if constexpr (sizeof...(Rest) == 0 && !std::is_convertible_v<First, std::string_view> &&
                requires { std::begin(first); }) {
    detail::ChoiceAwaiter<detail::ChoiceValue<std::decay_t<decltype(*std::begin(first))>>> awaiter;
    for (const auto& value : first) awaiter.request = awaiter.request | answer(name, value);
    if (awaiter.request.set == nullptr)
      throw std::invalid_argument("select(\"" + std::string(name) + "\") has no values");
    return awaiter;
  } else {
    using T = detail::ChoiceValue<std::decay_t<const First>>;
    detail::ChoiceAwaiter<T> awaiter;
    awaiter.request = {answer(name, T(first)), answer(name, T(rest))...};
    return awaiter;
  }
}
inline detail::ChoiceAwaiter<bool> maybe(std::string_view name) { return select(name, false, true); }

inline Event marked(std::string_view text) {
  return EventOf<std::string>("Mark(text)", Origin::Nobody)(std::string(text));
}
inline Sync mark(std::string_view text) { return request(marked(text)); }

/// Makes the current state a violation with `message`.
inline detail::HaltAwaiter halt(std::string_view message) {
  detail::BThreadExecution::get_current().halt(message);
  return {};
}

/// Runs `body` repeatedly. Its non-const reference parameters are the loop's state, and are initialised from the
/// corresponding `argument`.
template <class Body, class... Argument>
BThread forever(Body body, Argument&&... argument) {
  return detail::run_loop(detail::to_function_pointer(body), std::forward<Argument>(argument)...);
}
/// Exits the innermost `forever`.
inline detail::LeaveAwaiter leave() { return {}; }

/// Starts `body` as another thread.
template <class Body, class... Argument>
void spawn(Body body, const Argument&... argument) {
  detail::BThreadExecution::get_current().spawn(detail::run_once(detail::to_function_pointer(body), argument...));
}

/// Blocks `events` while `body` runs.
inline BThread block(EventSet events, BThread body) {
  detail::BThreadExecution::get_current().get_top_frame().block = events;
  co_await body;
}

/// Ends `body` when one of `events` occurs. The thread then continues after it.
inline BThread interrupt(EventSet events, BThread body) {
  detail::BThreadExecution::get_current().get_top_frame().interrupt = events;
  co_await body;
}

}  // namespace bthreads

namespace detail {

inline BThread request_remaining_event(const std::vector<Event>& events, std::vector<bool>& is_done) {
  EventSet remaining;
  for (std::size_t i = 0; i < events.size(); ++i) {
    if (!is_done[i]) remaining = remaining | events[i];
  }
  if (remaining.set == nullptr) co_await leave();
  const Event event = co_await request(remaining);
  std::size_t index = 0;
  while (is_done[index] || events[index] != event) ++index;
  is_done[index] = true;
}

}  // namespace detail

inline namespace bthreads {

/// Requests each of the events in `parts` once, in any order.
template <class... Part>
BThread anyOrder(const Part&... parts) {
  std::vector<Event> events;
  if (!EventSet(parts...).try_list_events(events)) throw std::invalid_argument("anyOrder takes a list of events");
  return detail::run_loop(detail::request_remaining_event, events, std::vector<bool>(events.size()));
}

}  // namespace bthreads
}  // namespace cordon

#include <cordon/detail/constraints.hpp>
#include <cordon/detail/thread_program.hpp>

CORDON_EACH_LETTER(pop_macro)
