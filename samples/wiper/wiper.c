#include "wiper.h"

#define SWEEP_MS 1200
#define PAUSE_MS 4000
#define SPRAY_MS 800
#define WASH_SWEEPS 3

static enum WiperLever lever = WIPER_OFF;
static int sweep_timer;
static int pause_timer;
static int spray_timer;
static int sweeps_owed;

static void start_sweep(void) {
  sweep_timer = SWEEP_MS;
  pause_timer = 0;
  if (sweeps_owed > 0) --sweeps_owed;
}

void wiper_set_lever(enum WiperLever position) {
  if (position == lever) return;
  lever = position;
  pause_timer = 0;
  if (lever != WIPER_OFF && sweep_timer == 0) start_sweep();
}

void wiper_wash(void) {
  spray_timer = SPRAY_MS;
  sweeps_owed = WASH_SWEEPS;
  if (sweep_timer == 0) start_sweep();
}

void wiper_tick(void) {
  if (spray_timer > 0) --spray_timer;
  if (pause_timer > 0) {
    if (--pause_timer == 0) start_sweep();
  } else if (sweep_timer > 0 && --sweep_timer == 0) {
    if (lever == WIPER_ON || sweeps_owed > 0) {
      start_sweep();
    } else if (lever == WIPER_INTERVAL) {
      pause_timer = PAUSE_MS;
    }
  }
}

int wiper_motor_runs(void) { return sweep_timer > 0; }

int wiper_pump_runs(void) { return spray_timer > 0; }
