// The state graph is deep and narrow: it has N thousand levels of two states each, as in bench/peers/odometer.pml.
#include <cordon/model.hpp>

#ifndef N
#define N 1
#endif

struct Odometer {
  int distance = 0;
  bool has_lights_on = false;

  void Drive() { ++distance; }
  void Switch() { has_lights_on = !has_lights_on; }
  bool HasFuel() const { return distance < N * 1000; }
};

CORDON_FIELDS(Odometer, distance, has_lights_on);
CORDON_MODEL(Odometer, cordon::rule<&Odometer::Drive>("Drive()").when<&Odometer::HasFuel>(),
             cordon::rule<&Odometer::Switch>("Switch()"));
