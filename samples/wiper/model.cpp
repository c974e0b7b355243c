// Time is an action. It stops just before the next deadline, which catches a timer that is early, and at it, which
// catches one that is late.

#include <algorithm>
#include <cordon/model.hpp>
#include <optional>
#include <vector>

#include "types.hpp"

struct [[=cordon::model()]] Controller {
  Lever lever = Lever::Off;
  std::optional<int> sweep;  // milliseconds until each of these ends
  std::optional<int> pause;
  std::optional<int> spray;
  int sweeps_owed = 0;

  bool IsDry() const { return !spray && sweeps_owed == 0; }
  std::vector<int> Waits() const {
    if (!sweep && !pause && !spray) return {5000};
    const int deadline = std::min({sweep.value_or(5000), pause.value_or(5000), spray.value_or(5000)});
    return deadline == 1 ? std::vector{1} : std::vector{deadline - 1, deadline};
  }

  [[=cordon::rule("Set(lever)")]] void Set(Lever position) {
    if (std::exchange(lever, position) == position) return;
    pause.reset();
    if (lever != Lever::Off && !sweep) StartSweep();
  }

  [[=cordon::rule(), =cordon::when(&Controller::IsDry)]] void Wash() {
    spray = 800;
    sweeps_owed = 3;
    if (!sweep) StartSweep();
  }

  [[=cordon::rule()]] void Elapse([[=cordon::domain(&Controller::Waits)]] int ms) {
    const auto ends = [ms](std::optional<int>& timer) { return timer && (*timer -= ms) == 0 && (timer.reset(), true); };
    ends(spray);
    const bool sweep_ends = ends(sweep);
    if (ends(pause) || (sweep_ends && (lever == Lever::On || sweeps_owed > 0))) {
      StartSweep();
    } else if (sweep_ends && lever == Lever::Interval) {
      pause = 4000;
    }
  }

  [[=cordon::observe()]] bool Motor() const { return sweep.has_value(); }
  [[=cordon::observe()]] bool Pump() const { return spray.has_value(); }

  void StartSweep() {
    sweep = 1200;
    pause.reset();
    sweeps_owed = std::max(sweeps_owed - 1, 0);
  }
};
