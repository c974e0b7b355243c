#include "run/shared_test_state.hpp"

#include <catch2/catch.hpp>

namespace cordon::run {
namespace {

TEST_CASE("the first failure of a test is kept until the next test begins") {
  using enum conformance::TestResult::Verdict;
  using enum conformance::TestResult::FailureKind;
  SharedTestState state(1);
  state.set_verdict(Inconclusive, "inconclusive", WrongResult);
  state.set_verdict(Failed, "first", MissingEvent);
  state.set_verdict(Failed, "second", Crash);
  CHECK(state.get_result("test").message == "first");
  CHECK(state.get_result("test").failure_kind == MissingEvent);
  state.begin_test("next");
  CHECK(state.get_result("next").verdict == Passed);
}

TEST_CASE("a response is recorded for the last step") {
  SharedTestState state(3);
  state.steps.push_back({0});
  state.record_response("a b");
  state.steps.push_back({0});
  state.steps.push_back({0});
  state.record_response("c");
  CHECK(state.get_result("test").actual_responses == std::map<std::size_t, std::string>{{0, "a b"}, {2, "c"}});
}

}  // namespace
}  // namespace cordon::run
