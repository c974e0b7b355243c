#include "conformance/mismatch_text.hpp"

#include <catch2/catch.hpp>

namespace cordon::conformance {
namespace {

TEST_CASE("short values are shown whole") { CHECK(format_mismatch({"1", "2"}, "3") == "expected 1 or 2, got 3"); }

TEST_CASE("long values are shown around their first difference") {
  const std::string prefix(100'000, 'z');
  const std::string message = format_mismatch({"other", prefix + "A" + prefix}, prefix + "B" + prefix);
  CHECK(message.size() < 600);
  CHECK(message.contains("zAz"));
  CHECK(message.contains("zBz"));
  CHECK(message.contains("100001"));
}

}  // namespace
}  // namespace cordon::conformance
