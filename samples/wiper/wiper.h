/* The code under test: a windscreen wiper's controller. Its caller ticks it once a millisecond. */
#ifndef WIPER_H
#define WIPER_H

#ifdef __cplusplus
extern "C" {
#endif

enum WiperLever { WIPER_OFF, WIPER_INTERVAL, WIPER_ON }; /* NOLINT(performance-enum-size): this is C */

void wiper_set_lever(enum WiperLever position);
/* Sprays, and wipes three times. */
void wiper_wash(void);
void wiper_tick(void);
int wiper_motor_runs(void);
int wiper_pump_runs(void);

#ifdef __cplusplus
}
#endif

#endif
