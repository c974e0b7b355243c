#pragma once

#include <cstdlib>
#include <sstream>

#include "automaton.hpp"
#include "cordon_test.hpp"

/// $PLANTED_FAULT may hold the number of an automaton::Fault, its state and its move.
class Adapter {
 public:
  void Start(int seed) {
    system_.automaton = {seed};
    if (const char* const text = std::getenv("PLANTED_FAULT")) {
      int fault = 0;
      std::istringstream(text) >> fault >> system_.faulty_state >> system_.faulty_move;
      system_.fault = static_cast<automaton::Fault>(fault);
    }
    send_events();
  }
  int Call(bool is_second) { return make_move(is_second ? automaton::Second : automaton::First); }
  long Open() {
    ++ticket_;
    make_move(automaton::Open);
    return ticket_;
  }
  int Close(long ticket) { return ticket == ticket_ ? make_move(automaton::Close) : automaton::wrong_value; }
  int Level() const { return system_.automaton.seed == 0 ? 0 : system_.observe_state(); }

 private:
  int make_move(int move) {
    const int value = system_.make_move(move);
    send_events();
    return value;
  }
  void send_events() {
    for (const int value : system_.send_events()) {
      if (value == automaton::expired_value) cordon::emit("Expired", ticket_);
      if (value != automaton::expired_value) cordon::emit("Notify", value);
    }
  }

  automaton::System system_{};
  long ticket_ = 100;
};
