#include "conformance/test_oracle.hpp"

#include <catch2/catch.hpp>
#include <utility>

namespace cordon::conformance {
namespace {

using Quiescence = TestCase::Quiescence;

/// Is both a scripted system, with the call `Get()` and the event `Ring()`, and the listener of the oracle that tests
/// it.
struct OracleFixture : SystemUnderTest, TestOracle::Listener {
  OracleFixture() {
    adapter_interface.methods = {{.id = 0, .name = "Get", .has_result = true},
                                 {.id = 1, .name = "Ring", .is_event = true}};
    adapter_interface.action_count = 2;
    adapter_interface.has_events = true;
    adapter_interface.modelled_actions.add(1);
  }

  TestCase::Step make_call(int value, std::uint32_t next_node = TestCase::end) {
    return {labels.intern({&adapter_interface.methods[0], {Value::make_integer(value)}}), no_state, next_node};
  }
  Label make_ring() const { return {&adapter_interface.methods[1], Row(1)}; }
  TestCase::Step make_event(std::uint8_t race_length = 0) {
    return {labels.intern(make_ring()), no_state, TestCase::end, race_length};
  }
  StepOutcome execute_step(const std::vector<TestCase::Step>& steps, Quiescence quiescence = Quiescence::NoWait) {
    if (!oracle) {
      oracle.emplace(adapter_interface, mocks, labels, this, *this, is_exercised);
      oracle->begin_test(
          "test", {.is_refuted = [this](const History& /*history*/, Mismatch /*mismatch*/) { return is_refuted; }});
    }
    return oracle->execute_step({steps, quiescence});
  }

  bool accepts_packed_calls() const override { return false; }
  void begin_test(const std::string& /*test_name*/) override {}
  Isolation end_test() override { return Isolation::None; }
  const Row* invoke_method(const Call& /*call*/) override {
    ++call_count;
    has_pending_event = should_ring_during_call;
    return &response;
  }
  std::optional<Label> poll_event(std::uint64_t /*timeout_ms*/) override {
    if (!std::exchange(has_pending_event, false)) return {};
    return make_ring();
  }
  std::string format_concrete_value(std::uint32_t /*handle_number*/) override { return {}; }

  void record_failure(std::string_view /*reason*/, TestResult::FailureKind kind) override { failure_kind = kind; }
  void record_response(std::string_view /*response*/) override {}
  void record_mocked_step() override { is_mocked = true; }
  std::optional<std::string> prompt_user(const std::string& /*prompt*/) override { return {}; }

  AdapterInterface adapter_interface;
  LabelTable labels;
  std::vector<Mock> mocks{2};
  Row response{Value::make_integer(2)};
  bool has_pending_event = false;
  bool should_ring_during_call = false;
  int call_count = 0;
  bool is_mocked = false;
  bool is_refuted = false;
  TestResult::FailureKind failure_kind = TestResult::FailureKind::WrongResult;
  std::array<std::uint8_t, 2> is_exercised{};
  std::optional<TestOracle> oracle;
};

TEST_CASE_METHOD(OracleFixture, "the oracle takes the step of the actual response, and fails if there is none") {
  CHECK(execute_step({make_call(1), make_call(2)}).step_index == 1);
  CHECK_THROWS_MATCHES(execute_step({make_call(1), make_call(3)}), ConformanceFailure,
                       Catch::Message("expected 1 or 3, got 2"));
}

TEST_CASE_METHOD(OracleFixture, "a response outside the slice is inconclusive") {
  CHECK_THROWS_AS(execute_step({make_call(1), make_call(2, TestCase::inconclusive)}), InconclusiveTest);
}

TEST_CASE_METHOD(OracleFixture, "a pending event is checked instead of making the call") {
  has_pending_event = true;
  CHECK(execute_step({make_call(2), make_event()}).step_index == 1);
  has_pending_event = true;
  CHECK_THROWS_AS(execute_step({make_call(2)}), ConformanceFailure);
  CHECK(call_count == 0);
}

TEST_CASE_METHOD(OracleFixture, "the node's quiescence decides what a missing event means") {
  CHECK(execute_step({make_event()}, Quiescence::Allowed).kind == StepOutcome::Kind::NoEvent);
  CHECK_THROWS_AS(execute_step({make_event()}, Quiescence::Inconclusive), InconclusiveTest);
  CHECK_THROWS_AS(execute_step({make_event()}, Quiescence::Fails), ConformanceFailure);
  CHECK(failure_kind == TestResult::FailureKind::MissingEvent);
}

TEST_CASE_METHOD(OracleFixture, "a mismatch after a race is inconclusive, unless the models refute it") {
  should_ring_during_call = true;
  const std::uint8_t race_length = GENERATE(0, 1, 2);
  is_refuted = GENERATE(false, true);
  CHECK(execute_step({make_call(2), make_event(race_length)}).step_index == 0);
  CHECK(execute_step({make_event()}).is_taken());
  if (race_length == 1 && !is_refuted) {
    CHECK_THROWS_AS(execute_step({make_call(3)}), InconclusiveTest);
  } else {
    CHECK_THROWS_AS(execute_step({make_call(3)}), ConformanceFailure);
  }
}

TEST_CASE_METHOD(OracleFixture, "a deferred event stays in the queue while the call is made") {
  has_pending_event = true;
  const TestCase::Step deferred_event{labels.intern(make_ring()), no_state, TestCase::inconclusive, 0, true};
  CHECK(execute_step({make_call(2), deferred_event}).step_index == 0);
  CHECK(call_count == 1);
  CHECK(execute_step({make_event()}, Quiescence::Fails).is_taken());
}

TEST_CASE_METHOD(OracleFixture, "a fixed mock selects its response without calling the system") {
  mocks[0] = {Mock::Kind::Fixed, "3"};
  CHECK(execute_step({make_call(2), make_call(3)}).step_index == 1);
  CHECK(is_mocked);
  CHECK(call_count == 0);
}

}  // namespace
}  // namespace cordon::conformance
