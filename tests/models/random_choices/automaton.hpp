// A random automaton with choices, events, an observer and a handle. The model, the system and the naive oracle of the
// differential test all read it.
#pragma once

#include <cstdint>
#include <vector>

namespace automaton {

/// The moves of a tester. `Open` returns a new ticket, and `Close` takes it back.
enum Move : std::uint8_t { First, Second, Open, Close };
constexpr int move_count = 4;
/// No outcome has this value.
constexpr int wrong_value = 9;
/// The event with this value is `Expired(ticket)`, and any other is `Notify(value)`.
constexpr int expired_value = 2;

/// An even state has no ticket, and an odd one has.
inline bool has_ticket(int state) { return state % 2 == 1; }

struct Outcome {
  int value;
  int target;
};

struct Automaton {
  int get_random(int count, int a, int b = 0, int c = 0) const {
    std::uint64_t hash = static_cast<std::uint64_t>(seed);
    for (const int part : {a, b, c, 0}) {
      hash = (hash + static_cast<std::uint64_t>(part) + 1) * 0x9E3779B97F4A7C15U;
      hash ^= hash >> 29U;
    }
    return static_cast<int>(hash % static_cast<std::uint64_t>(count));
  }

  int count_levels() const { return 2 + get_random(3, 1); }
  /// In an observable automaton, the values of a move tell its outcomes apart.
  bool is_observable() const { return seed % 2 == 0; }
  bool is_accepting(int state) const { return state == 0 || get_random(4, 2, state) != 0; }
  int observe_state(int state) const { return get_random(3, 3, state); }

  std::vector<Outcome> get_outcomes(int state, int move) const {
    const bool is_enabled =
        move >= Open ? has_ticket(state) == (move == Close) : move == First || get_random(3, 4, state) != 0;
    const int count = move == Open && is_observable() ? 1 : 1 + get_random(2, 5, state, move);
    std::vector<Outcome> outcomes;
    for (int index = 0; index < count && is_enabled; ++index) {
      const int ticket_bit = (move >= Open ? move == Open : has_ticket(state)) ? 1 : 0;
      const int value = is_observable() ? index : get_random(2, 6 + index, state, move);
      outcomes.push_back(
          {move == Open ? 0 : value, (2 * get_random(count_levels(), 8 + index, state, move)) + ticket_bit});
    }
    return outcomes;
  }

  /// An event never leads to a lower level, so a system that sends each one at most once for a state falls silent.
  std::vector<Outcome> get_events(int state) const {
    std::vector<Outcome> events;
    const int higher_level_count = count_levels() - 1 - (state / 2);
    for (int value = 0; value <= expired_value; ++value) {
      if (get_random(5, 10 + value, state) != 0) continue;
      if (value == expired_value && has_ticket(state)) events.push_back({value, state - 1});
      if (value == 0 && is_accepting(state)) events.push_back({value, state});
      if (value == 1 && higher_level_count > 0)
        events.push_back({value, state + 2 + (2 * get_random(higher_level_count, 13, state))});
    }
    return events;
  }

  int seed;
};

enum class Fault : std::uint8_t { None, WrongResult, WrongEvent, WrongObserver, WrongTarget };

/// A deterministic system that makes the same choice whenever it is in the same state.
struct System {
  bool is_faulty(Fault kind, int move = -1) const {
    return fault == kind && state == faulty_state && (move < 0 || move == faulty_move);
  }

  int observe_state() const { return is_faulty(Fault::WrongObserver) ? wrong_value : automaton.observe_state(state); }

  /// Returns the value of the move.
  int make_move(int move) {
    const std::vector<Outcome> outcomes = automaton.get_outcomes(state, move);
    if (outcomes.empty()) return wrong_value;
    Outcome outcome =
        outcomes[static_cast<std::size_t>(automaton.get_random(static_cast<int>(outcomes.size()), 20, state, move))];
    if (is_faulty(Fault::WrongResult, move)) outcome.value = wrong_value;
    if (is_faulty(Fault::WrongTarget, move)) outcome.target = (outcome.target + 2) % (2 * automaton.count_levels());
    state = outcome.target;
    return outcome.value;
  }

  /// Returns the values of the events that the system sends after a move.
  std::vector<int> send_events() {
    std::vector<int> values;
    for (int previous_state = -1; previous_state != state;) {
      previous_state = state;
      const std::vector<Outcome> events = automaton.get_events(state);
      if (events.empty() || (automaton.is_accepting(state) && automaton.get_random(2, 21, state) == 0)) break;
      const Outcome event =
          events[static_cast<std::size_t>(automaton.get_random(static_cast<int>(events.size()), 22, state))];
      values.push_back(is_faulty(Fault::WrongEvent) ? wrong_value : event.value);
      state = event.target;
    }
    return values;
  }

  Automaton automaton;
  Fault fault = Fault::None;
  int faulty_state = 0;
  int faulty_move = 0;
  int state = 0;
};

}  // namespace automaton
