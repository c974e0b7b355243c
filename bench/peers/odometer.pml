/* The state graph has N thousand levels of two states each. */
int distance;
bool has_lights_on;

active proctype odometer() {
  do
  :: d_step { distance < N * 1000 -> distance++ }
  :: d_step { has_lights_on = !has_lights_on }
  od
}
