#include "slice/product/body_guard_source.hpp"

#include <catch2/catch.hpp>

namespace cordon::slice {
namespace {

/// Checks a rule whose body has `before` on line 2, and a guard with `condition` on line 3.
bool is_independent_guard(const std::string& before, const std::string& condition) {
  return is_guard_before_parameter_use("void Heat([[=range(1, 2)]] int x, const Mode& mode = {}) {\n" + before +
                                           "\ncordon::require(" + condition + ");\nheat = x; }",
                                       3, "Heat");
}

TEST_CASE("a guard is independent if no parameter is mentioned up to it") {
  CHECK(is_independent_guard("", "heat == 0"));
  CHECK(is_independent_guard(R"(log("x\"", 'x', 1'000); /* x */ // x)", "items[0] == x_limit"));
  CHECK_FALSE(is_independent_guard("", "x == 180"));
  CHECK_FALSE(is_independent_guard("", "heat == 0 &&\nmode.is_fast"));
  CHECK_FALSE(is_independent_guard("heat += x;", "heat == 0"));
  CHECK_FALSE(is_independent_guard("if (x > 0)", "heat == 0"));
}

TEST_CASE("a guard that may run after later code is not independent") {
  CHECK_FALSE(
      is_guard_before_parameter_use("void Heat(int x) { while (true) { require(heat); heat = x; } }", 1, "Heat"));
  CHECK_FALSE(
      is_guard_before_parameter_use("void Heat(int x) { auto f = [&] { require(heat); }; if (x) f(); }", 1, "Heat"));
  CHECK_FALSE(
      is_guard_before_parameter_use("void Heat() { require(heat); }\nvoid Heat(int x) { if (x) Heat(); }", 1, "Heat"));
  CHECK_FALSE(is_guard_before_parameter_use("void Check() { require(heat); }\nvoid Heat(int x) { if (x) Check(); }", 1,
                                            "Heat"));
  CHECK_FALSE(is_guard_before_parameter_use("void Heat(int x) { require(heat); require(x); }", 1, "Heat"));
}

}  // namespace
}  // namespace cordon::slice
