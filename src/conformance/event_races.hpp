// A tester observes an event that overlaps a call after that call's response, and so it does with an event that waits
// in the queue during a call. That misleads it unless the call is still allowed after the event, and each of its
// responses leads to the same states in both orders.
#pragma once

#include "conformance/unsliced_models.hpp"

namespace cordon::conformance {

struct EventRace {
  std::uint8_t length = 0;      ///< See TestCase::Step::race_length.
  bool is_call_allowed = true;  ///< The call is allowed after the event.
};

/// Analyses whether `event`, and the events that may follow it, commute with `call` in `state`.
EventRace analyze_race(UnslicedModels& models, StateView state, LabelId event, LabelId call);

}  // namespace cordon::conformance
