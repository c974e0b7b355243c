#pragma once

#include <random>

namespace cordon::inline support {

/// Generates the same numbers with every standard library, which the standard's distributions do not guarantee.
template <class Engine>
class BasicRandomGenerator {
 public:
  explicit BasicRandomGenerator(std::uint64_t seed) : engine_(seed) {}
  std::uint32_t next_below(std::size_t upper_bound) {
    return static_cast<std::uint32_t>(((engine_() >> 32U) * upper_bound) >> 32U);
  }
  /// Returns a number in [0, 1).
  double next_fraction() { return static_cast<double>(engine_() >> 11U) * 0x1p-53; }

 private:
  Engine engine_;
};

using RandomGenerator = BasicRandomGenerator<std::mt19937_64>;
/// A linear congruential generator with Knuth's constants, which is cheap to seed and to step. Only its high bits are
/// used.
using FastRandomGenerator =
    BasicRandomGenerator<std::linear_congruential_engine<std::uint64_t, 6364136223846793005U, 1442695040888963407U, 0>>;

}  // namespace cordon::inline support
