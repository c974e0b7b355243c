// Models N independent counters with values from 0 to 9. Each step increments one counter or resets it to 0.

#include <array>
#include <cordon/model.hpp>

#ifndef N
#define N 3
#endif

struct Counters {
  std::array<std::uint8_t, N> values{};

  void Increment(int counter) { ++values[counter - 1]; }
  void Clear(int counter) { values[counter - 1] = 0; }
  bool CanIncrement(int counter) const { return values[counter - 1] < 9; }
};

CORDON_FIELDS(Counters, values);
CORDON_MODEL(Counters, cordon::rule<&Counters::Increment>("Increment(counter)").when<&Counters::CanIncrement>(),
             cordon::rule<&Counters::Clear>("Clear(counter)"));
