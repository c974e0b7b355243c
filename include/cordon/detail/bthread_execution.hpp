#pragma once

// This header executes a b-thread and identifies its state.
//
// Coroutine frames cannot be compared, but a frame is a function of the events that resumed it, so the history of those
// events identifies its state. Two reductions of the history are sound. An event that the thread discarded without
// reading it is replaced by a wildcard. At the top of a `forever`, whose body can access only its arguments, those
// arguments replace the history since the loop was entered.

#include <cordon/abi/thread_context.hpp>
#include <cordon/events.hpp>
#include <coroutine>
#include <exception>
#include <memory>

namespace cordon {
inline namespace bthreads {

/// A b-thread, or a sub-behaviour that a b-thread can `co_await`.
class [[nodiscard]] BThread {
 public:
  struct promise_type {
    BThread get_return_object() { return BThread(*this); }
    static std::suspend_always initial_suspend() { return {}; }
    static std::suspend_always final_suspend() noexcept { return {}; }
    static void return_void() {}
    void unhandled_exception() { failure = std::current_exception(); }

    std::exception_ptr failure = nullptr;
  };

  BThread(BThread&& other) noexcept : coroutine(other.coroutine), promise_(std::exchange(other.promise_, nullptr)) {}
  ~BThread() {
    if (promise_ != nullptr) coroutine.destroy();
  }

  static bool await_ready() { return false; }
  void await_suspend(std::coroutine_handle<> /*unused*/);
  void await_resume();
  /// Destroys the coroutine, and rethrows its exception if it has one.
  void destroy_and_rethrow() {
    const BThread ended = std::move(*this);
    if (ended.promise_->failure) std::rethrow_exception(ended.promise_->failure);
  }

  const std::coroutine_handle<> coroutine;

 private:
  explicit BThread(promise_type& promise)
      : coroutine(std::coroutine_handle<promise_type>::from_promise(promise)), promise_(&promise) {}

  promise_type* promise_;
};

}  // namespace bthreads

namespace detail {

class BThreadExecution final : public threads::Execution {
 public:
  /// A coroutine on the thread's call stack. The frame below it owns it.
  struct Frame {
    std::coroutine_handle<> coroutine;
    EventSet block = {};
    EventSet interrupt = {};
    bool is_refining = false;
    bool is_waiting = false;  ///< The coroutine has suspended, and has not yet taken the result of its `co_await`.
    std::optional<std::uint32_t> loop_entry_state_id = {};  ///< In a `forever`, this is the state id on entry.
  };

  BThreadExecution(BThread body, threads::HistoryInterner& histories, std::uint32_t initial_state_id)
      : body_(std::move(body)), histories_(histories) {
    state_id = initial_state_id;
    frames_.push_back({body_.coroutine});
  }
  /// Destroys the coroutine first, since its locals may still refer to the other members.
  ~BThreadExecution() override { const BThread body = std::move(body_); }

  static BThreadExecution& get_current() {
    auto* const current = static_cast<BThreadExecution*>(cordon_thread_context.bthread_execution);
    if (current == nullptr) throw std::logic_error("this belongs in the body of a b-thread");
    return *current;
  }

  void resume(const Set* event) override {
    const CurrentScope current_scope(*this);
    children_.clear();
    selected_event = Event(event);
    has_unrecorded_event_ = event != nullptr;
    is_discarded = false;
    has_ignored_event = false;
    is_at_sync_ = false;
    ++resume_count;
    if (event != nullptr) apply_interrupt(*event);
    for (std::size_t iteration_count = 0; !frames_.empty() && !is_at_sync_; ++iteration_count) {
      if (iteration_count == max_iterations_per_sync) throw std::length_error("it loops without reaching a sync");
      const std::coroutine_handle<> top_coroutine = frames_.back().coroutine;
      const std::size_t depth = frames_.size() - 1;
      top_coroutine.resume();
      // GCC evaluates every `co_await` of some expressions first, even one that a condition should skip.
      if (std::exchange(frames_[depth].is_waiting, true)) {
        throw std::logic_error(
            "GCC miscompiles a co_await that shares its expression with another, or that follows "
            "&&, || or ?; give it a statement of its own");
      }
      if (top_coroutine.done()) frames_.pop_back();
      if (is_leaving_) leave_loop();
    }
    if (frames_.empty()) body_.destroy_and_rethrow();
    append_to_history(frames_.empty() ? "end" : "");
    if (frames_.empty()) statement = {.has_ended = true};
    spawned_count = children_.size();
  }

  Execution* release_spawned(std::size_t index) override { return children_[index].release(); }

  void suspend_at_sync(threads::SyncStatement sync_statement) {
    own_interrupt_ = EventSet::from_set(sync_statement.interrupt);
    for (const Frame& frame : frames_) {
      sync_statement.block = (EventSet::from_set(sync_statement.block) | frame.block).set;
      sync_statement.interrupt = (EventSet::from_set(sync_statement.interrupt) | frame.interrupt).set;
      sync_statement.is_refining = sync_statement.is_refining || frame.is_refining;
    }
    statement = sync_statement;
    is_at_sync_ = true;
  }
  void halt(std::string_view message) {
    halt_message_ = message;
    suspend_at_sync({.halt_message = halt_message_.c_str()});
  }
  void push_frame(std::coroutine_handle<> coroutine) { frames_.push_back({coroutine}); }
  Frame& get_top_frame() { return frames_.back(); }
  void spawn(BThread body) {
    append_to_history("spawn");
    children_.push_back(
        std::make_unique<BThreadExecution>(std::move(body), histories_, histories_.extend_history(state_id, "child")));
  }

  void restart_loop(Bytes state) {
    append_to_history("");
    if (!get_top_frame().loop_entry_state_id)
      get_top_frame().loop_entry_state_id = histories_.extend_history(state_id, "loop");
    state_id = histories_.extend_history(*get_top_frame().loop_entry_state_id, "state " + std::string(state));
  }
  void request_loop_exit() { is_leaving_ = true; }
  /// Records that the top frame has taken the result of its `co_await`.
  BThreadExecution& complete_await() {
    get_top_frame().is_waiting = false;
    return *this;
  }

  Event selected_event;
  bool is_discarded = false;
  std::uint64_t resume_count = 0;

 private:
  static constexpr std::size_t max_iterations_per_sync = 1'000'000;

  /// Makes `execution` the result of `get_current` for the lifetime of the object.
  struct CurrentScope {
    explicit CurrentScope(BThreadExecution& execution) { cordon_thread_context.bthread_execution = &execution; }
    CurrentScope(const CurrentScope&) = delete;
    CurrentScope& operator=(const CurrentScope&) = delete;
    ~CurrentScope() { cordon_thread_context.bthread_execution = nullptr; }
  };

  /// Appends `token`, unless it is empty, to the history. The last event is appended first; that is deferred until now
  /// because the thread may still discard the event.
  void append_to_history(Bytes token) {
    if (std::exchange(has_unrecorded_event_, false)) {
      has_ignored_event = is_discarded;
      state_id = histories_.extend_history(
          state_id, has_ignored_event ? "any"
                                      : "event " + std::string(selected_event.set->kind->rule.signature) +
                                            std::string(selected_event.set->data));
    }
    if (!token.empty()) state_id = histories_.extend_history(state_id, token);
  }

  /// Ends the outermost scope that `event` interrupts, if any.
  void apply_interrupt(const Set& event) {
    const auto scope = std::find_if(frames_.begin(), frames_.end(),
                                    [&](const Frame& frame) { return threads::contains(frame.interrupt.set, event); });
    const bool ends_thread = threads::contains(own_interrupt_.set, event);
    if (!ends_thread && scope == frames_.end()) return;
    has_unrecorded_event_ = false;
    frames_.erase(ends_thread ? frames_.begin() : scope, frames_.end());
    append_to_history("interrupt " + std::to_string(frames_.size()));
  }

  void leave_loop() {
    is_leaving_ = false;
    append_to_history("");
    while (!frames_.empty() && !get_top_frame().loop_entry_state_id) frames_.pop_back();
    if (frames_.empty()) throw std::logic_error("'leave' belongs in the body of a 'forever'");
    state_id = histories_.extend_history(*get_top_frame().loop_entry_state_id, "left");
    frames_.pop_back();
  }

  BThread body_;
  threads::HistoryInterner& histories_;
  std::vector<Frame> frames_;
  std::vector<std::unique_ptr<BThreadExecution>> children_;
  EventSet own_interrupt_;
  std::string halt_message_;
  bool has_unrecorded_event_ = false;
  bool is_at_sync_ = false;
  bool is_leaving_ = false;
};

}  // namespace detail

inline namespace bthreads {

inline void BThread::await_suspend(std::coroutine_handle<> /*unused*/) {
  if (promise_ == nullptr) throw std::logic_error("a sub-behaviour can be awaited only once");
  detail::BThreadExecution::get_current().push_frame(coroutine);
}

inline void BThread::await_resume() {
  detail::BThreadExecution::get_current().complete_await();
  destroy_and_rethrow();
}

/// The result of a sync. It converts to an Event, and records whether the thread ever reads it.
class SelectedEvent {
 public:
  explicit SelectedEvent(detail::BThreadExecution& thread)
      : thread_(&thread), resume_count_(thread.resume_count), event_(thread.selected_event) {}
  // NOLINTBEGIN(bugprone-copy-constructor-mutates-argument): a copy counts as reading the event.
  SelectedEvent(const SelectedEvent& other) : event_(other) {}
  SelectedEvent& operator=(const SelectedEvent& other) {  // NOLINT(bugprone-unhandled-self-assignment): it owns nothing
    event_ = static_cast<Event>(other);
    return *this;
  }
  // NOLINTEND(bugprone-copy-constructor-mutates-argument)
  ~SelectedEvent() {
    if (thread_ != nullptr && thread_->resume_count == resume_count_) thread_->is_discarded = true;
  }

  operator Event() const {  // NOLINT(google-explicit-constructor)
    thread_ = nullptr;
    return event_;
  }
  std::string_view name() const { return static_cast<Event>(*this).name(); }
  friend bool operator==(const SelectedEvent& a, const SelectedEvent& b) {
    return static_cast<Event>(a) == static_cast<Event>(b);
  }

 private:
  mutable detail::BThreadExecution* thread_ = nullptr;  ///< It is null once the event has been read.
  std::uint64_t resume_count_ = 0;
  Event event_;
};

}  // namespace bthreads
}  // namespace cordon
