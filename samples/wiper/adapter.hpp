#pragma once

#include "types.hpp"
#include "wiper.h"

// The controller's state is static, and has no reset. `cordon run` gives each test a fresh copy.
struct Wiper {
  static void Set(Lever lever) { wiper_set_lever(static_cast<WiperLever>(lever)); }
  static void Wash() { wiper_wash(); }

  // The fake clock: no real time passes.
  static void Elapse(int ms) {
    for (int tick = 0; tick < ms; ++tick) wiper_tick();
  }

  static bool Motor() { return wiper_motor_runs() != 0; }
  static bool Pump() { return wiper_pump_runs() != 0; }
};
