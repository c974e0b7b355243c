#pragma once

// This header defines the predefined b-threads. Only <cordon/bthreads.hpp> includes it.

namespace cordon {
inline namespace bthreads {

/// A function object that returns the b-thread of a `block`, `limit` or `require` constraint.
struct Constraint {
  enum class Kind : std::uint8_t { Block, Limit, Require };

  BThread operator()() const {
    return interrupt(cancel_events, detail::run_loop(run_step, *this, !trigger.has_value(), 0));
  }

  Kind kind = Kind::Block;
  EventSet events = {};
  EventSet end_events = {};
  std::optional<EventSet> trigger = {};
  EventSet cancel_events = {};
  int max_count = 0;

 private:
  static BThread run_step(const Constraint& self, bool& is_active, int& count) {
    if (!is_active) {
      co_await waitFor(*self.trigger);
      is_active = true;
      co_return;
    }
    const bool is_counting = self.kind == Kind::Limit && count < self.max_count;
    const Sync statement = self.kind == Kind::Require || is_counting
                               ? Sync{.waitFor = self.events | self.end_events, .hot = self.kind == Kind::Require}
                               : Sync{.waitFor = self.end_events, .block = self.events};
    const Event event = co_await statement;
    if (is_counting && !self.end_events.contains(event)) {
      ++count;
      co_return;
    }
    if (!self.trigger) co_await leave();
    is_active = self.trigger->contains(event);
    count = 0;
  }
};

/// Builds a Constraint from its optional `after` and `unless` clauses and one main clause.
class Condition {
  struct UntilClause {
    Constraint until(EventSet events) const {
      Constraint result = constraint;
      result.end_events = events;
      return result;
    }
    Constraint constraint;
  };
  struct BlockClause : UntilClause {
    Constraint forever() const { return constraint; }
  };
  struct RequireClause : UntilClause {
    Constraint eventually() const { return constraint; }
  };
  /// A limit is complete without `until`.
  struct LimitClause : Constraint {
    Constraint until(EventSet end_set) const { return UntilClause{*this}.until(end_set); }
  };

 public:
  /// Activates the constraint each time that one of `events` occurs.
  Condition after(EventSet events) const { return with_field(&Constraint::trigger, events); }
  /// Cancels the constraint permanently when one of `events` occurs.
  Condition unless(EventSet events) const { return with_field(&Constraint::cancel_events, events); }

  BlockClause block(EventSet events) const { return {{make_constraint(Constraint::Kind::Block, events)}}; }
  RequireClause require(EventSet events) const { return {{make_constraint(Constraint::Kind::Require, events)}}; }
  LimitClause limit(EventSet events, int max_count) const {
    return {with_field(&Constraint::max_count, max_count).make_constraint(Constraint::Kind::Limit, events)};
  }

 private:
  template <class Field, class Value>
  Condition with_field(Field Constraint::* field, Value value) const {
    Condition copy = *this;
    copy.constraint_.*field = value;
    return copy;
  }
  Constraint make_constraint(Constraint::Kind kind, EventSet events) const {
    return with_field(&Constraint::kind, kind).with_field(&Constraint::events, events).constraint_;
  }

  Constraint constraint_;
};

inline Condition after(EventSet events) { return Condition().after(events); }
inline Condition unless(EventSet events) { return Condition().unless(events); }
inline auto block(EventSet events) { return Condition().block(events); }
inline auto require(EventSet events) { return Condition().require(events); }
inline auto limit(EventSet events, int max_count) { return Condition().limit(events, max_count); }

/// A function object that returns the b-thread of `refine`.
struct Refinement {
  BThread operator()() const { return detail::run_loop(run_step, *this); }

  EventSet trigger;
  BThread (*body)(Event);
  BThread (*nullary_body)();
  std::optional<EventSet> high_level;

 private:
  static BThread run_step(const Refinement& self) {
    const Event event = co_await waitFor(self.trigger);
    detail::BThreadExecution::get_current().get_top_frame().block = self.high_level.value_or(EventSet());
    detail::BThreadExecution::get_current().get_top_frame().is_refining = !self.high_level;
    BThread steps = self.body != nullptr ? self.body(event) : self.nullary_body();
    co_await steps;
  }
};

/// Runs `body` after each of `events`, and passes it that event if it has a parameter. Meanwhile the `high_level`
/// events are blocked; by default, those are all events that no running refinement requests or waits for.
inline Refinement refine(EventSet events, BThread (*body)(Event), std::optional<EventSet> high_level = {}) {
  return {events, body, nullptr, high_level};
}
inline Refinement refine(EventSet events, BThread (*body)(), std::optional<EventSet> high_level = {}) {
  return {events, nullptr, body, high_level};
}

}  // namespace bthreads
}  // namespace cordon
