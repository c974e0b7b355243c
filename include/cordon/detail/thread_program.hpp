#pragma once

// This header defines CORDON_BTHREADS. Only <cordon/bthreads.hpp> includes it.

namespace cordon {
namespace detail {

using ThreadList = std::vector<const threads::Thread*>;

template <class Start>
class NamedThread final : public threads::Thread {
 public:
  NamedThread(std::string_view family_name, std::string_view suffix, Start start)
      : family_(family_name), name_(family_ + std::string(suffix)), start_(std::move(start)) {
    name = name_.c_str();
    family = family_.c_str();
  }
  threads::Execution* start_execution(threads::HistoryInterner& histories,
                                      std::uint32_t initial_state_id) const override {
    return new BThreadExecution(start_(), histories, initial_state_id);
  }

 private:
  std::string family_;
  std::string name_;
  Start start_;
};

/// The thread stores `body` and each `argument`, so the coroutine may refer to them.
template <class Body, class... Argument>
const threads::Thread* make_named_thread(std::string_view family, std::string_view suffix, Body body,
                                         Argument... argument) {
  static_assert(std::is_invocable_r_v<BThread, const Body&, const Argument&...>,
                "cordon: list functions that return a BThread; for one with parameters, write cordon::thread(\"name\", "
                "function, arguments...)");
  return new NamedThread(family, suffix, [body, argument...] { return body(argument...); });
}

inline ThreadList make_thread_list(const char* /*text*/, const ThreadList& named_threads) { return named_threads; }
template <class Body>
ThreadList make_thread_list(std::string_view text, Body body) {
  return {make_named_thread(text, "", body)};
}

class ThreadProgram {
 public:
  template <class... List>
  explicit ThreadProgram(const char* name, const List&... list) {
    (threads_.insert(threads_.end(), list.begin(), list.end()), ...);
    program_ = {name, threads_, &get_last_kind()};
  }

 private:
  ThreadList& threads_ = *new ThreadList;
  threads::Program program_;
  Registrar registrar_{{.threads = &program_}};
};

}  // namespace detail

inline namespace bthreads {

/// Returns an entry for CORDON_BTHREADS: a thread called `name` that runs `body` with the arguments.
template <class Body, class... Argument>
detail::ThreadList thread(std::string_view name, Body body, Argument... argument) {
  return {detail::make_named_thread(name, "", body, argument...)};
}

/// Returns an entry for CORDON_BTHREADS: `count` threads called `name_0`, `name_1` and so on. `body` takes that number
/// as its first argument.
template <class Body, class... Argument>
detail::ThreadList numbered(std::string_view name, int count, Body body, Argument... argument) {
  detail::ThreadList result;
  for (int number = 0; number < count; ++number)
    result.push_back(detail::make_named_thread(name, '_' + std::to_string(number), body, number, argument...));
  return result;
}

}  // namespace bthreads
}  // namespace cordon

#define CORDON_LISTED_THREADS(unused, entry) , ::cordon::detail::make_thread_list(#entry, entry)

/// Registers the threads as one model called `name`. Use it at global scope.
#define CORDON_BTHREADS(name, ...)                          \
  static const ::cordon::detail::ThreadProgram CORDON_JOIN( \
      cordon_threads_, __COUNTER__)(#name CORDON_EACH(CORDON_LISTED_THREADS, name, __VA_ARGS__))
