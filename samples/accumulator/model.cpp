#include <cordon/model.hpp>

// One integer, and infinitely many states.
struct [[=cordon::model()]] Accumulator {
  int value = 0;

  [[=cordon::rule()]] void A() { value = -value; }
  [[=cordon::rule()]] void B() { ++value; }
  [[=cordon::observe()]] int Value() const { return value; }
};
