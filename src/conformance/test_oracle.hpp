#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <chrono>

#include "conformance/history.hpp"
#include "conformance/mock.hpp"
#include "conformance/report.hpp"

namespace cordon::conformance {

/// Describes what may happen at one node of a test.
struct ExpectedSteps {
  std::span<const TestCase::Step> steps;  ///< The first is the planned step.
  TestCase::Quiescence quiescence = TestCase::Quiescence::NoWait;
  /// Returns further responses to a call that the models allow. It is called only if none of `steps` matches.
  std::optional<std::function_ref<std::vector<LabelId>(LabelId call)>> find_other_responses = {};
  bool is_on_planned_path = true;  ///< Otherwise, a mock sends an event only if it is required.
};

struct StepOutcome {
  enum class Kind : std::uint8_t {
    Taken,
    NoEvent,  ///< Only events were expected, none came, and that is allowed.
  };

  static StepOutcome make_taken(std::uint32_t index) { return {Kind::Taken, index}; }
  bool is_taken() const { return kind == Kind::Taken; }

  Kind kind;
  std::uint32_t step_index = 0;  ///< If a step was taken, this is its index in ExpectedSteps::steps.
};

/// Executes steps on the system under test, or on its mocks, and compares what it observes with what is expected. Its
/// functions throw a ConformanceFailure if no run of the models explains the system, an InconclusiveTest if the test
/// cannot go on for another reason, and an Error if it cannot be executed.
class TestOracle {
 public:
  /// Receives the details of the current step as they become known, since the step may end with a crash.
  class Listener {
   public:
    virtual ~Listener() = default;
    /// Is called before a ConformanceFailure is thrown whose kind is not WrongResult.
    virtual void record_failure(std::string_view reason, TestResult::FailureKind failure_kind) = 0;
    /// Is called if the actual response differs from the text of the step's label.
    virtual void record_response(std::string_view response) = 0;
    virtual void record_mocked_step() = 0;
    /// Returns the user's line, or nothing at the end of the input.
    virtual std::optional<std::string> prompt_user(const std::string& prompt) = 0;
  };

  /// Gives access to the models. It is used only after a mismatch, and at the end of a test with free inputs.
  struct ModelAccess {
    /// Returns whether a step of the test may have left the slice unobserved, although it was not marked as ambiguous.
    std::function<bool()> has_ambiguous_step = {};
    /// Calls `is_refuted` for the models and the initial state of the test.
    std::function<bool(const History&, Mismatch)> is_refuted = {};
    /// Calls `find_free_input_dependence` likewise.
    std::function<std::optional<FreeInputDependence>(const History&)> find_dependence = {};
  };

  /// `mocks` is indexed by method id. `system` may be null if every method that the tests use is mocked. The oracle
  /// sets the element of `is_exercised` for the id of each action that it calls, and of each observer that it compares.
  TestOracle(const AdapterInterface& adapter_interface, std::span<const Mock> mocks, const LabelTable& labels,
             SystemUnderTest* system, Listener& listener, std::span<std::uint8_t> is_exercised);
  TestOracle(const TestOracle&) = delete;
  TestOracle& operator=(const TestOracle&) = delete;

  /// Forgets the previous test. The caller resets the system.
  void begin_test(const std::string& test_name, ModelAccess model_access);
  /// Accepts an event if one comes in time, and otherwise makes the call among `expected_steps`.
  StepOutcome execute_step(const ExpectedSteps& expected_steps);
  /// Waits for an event as `quiescence` says, and returns the index of the step that it matches, if any. The event
  /// stays in the queue.
  std::optional<std::uint32_t> peek_event(std::span<const TestCase::Step> steps, TestCase::Quiescence quiescence);
  /// Throws if an event is queued that none of `steps` allows.
  void require_allowed_event(std::span<const TestCase::Step> steps);

  /// Compares the system with the state after `steps[step_index]`, or with the initial state if `steps` is empty.
  /// Returns the index of the step with the same label that the observers select. `packed_observers` is empty, or holds
  /// the values of the first state from SuccessorGenerator::observe_packed(); while they match, `get_state` is not
  /// called.
  std::uint32_t check_state(std::span<const TestCase::Step> steps, std::uint32_t step_index, Bytes packed_observers,
                            std::function_ref<Suite::ExpectedState(std::uint32_t step_index)> get_state);
  /// If an unstable observer has had a value that no state has explained yet, waits for an event that may explain it,
  /// and throws once the timeout has passed. A test calls this before each step, and at its end.
  void confirm_observers(TestCase::Quiescence quiescence) {
    if (!unexplained_values_.empty()) wait_for_explaining_event(quiescence);
  }
  /// Throws if the models do not explain the test when they are given the concrete values of its free inputs. A test
  /// calls this at its end.
  void confirm_free_inputs();

  [[noreturn]] static void throw_outside_slice(const LabelTable::Entry& label);

 private:
  /// Caches what is needed to make the call of one label.
  struct PreparedCall {
    const LabelTable::Entry* label = nullptr;
    bool has_handles = false;  ///< The inputs then differ between tests, and are packed for each call.
    bool has_free_inputs = false;
    std::string packed_inputs = {};
    std::optional<std::string> expected_response = {};
  };
  /// The value of an unstable observer, which one of the states before the next call must have.
  struct UnexplainedValue {
    std::size_t observer_index;
    Value value;
    std::string message;
    std::chrono::steady_clock::time_point time;
  };
  /// It is indexed as the observers are. A mocked observer, and one that no state gives a value, has none.
  using ObserverValues = std::vector<std::optional<Value>>;

  const PreparedCall& get_prepared_call(LabelId id) {
    const auto found = prepared_calls_.find(id);
    return found == prepared_calls_.end() ? prepare_call(id) : found->second;
  }
  const LabelTable::Entry& get_label(const TestCase::Step& step) { return *get_prepared_call(step.label).label; }
  bool is_mocked(const Action& method) const { return mocks_[method.id].kind != Mock::Kind::None; }
  std::size_t count_queued_events() const { return history_.events.size() - consumed_event_count_; }
  const Label& get_queued_event() const { return history_.events[consumed_event_count_].actual; }

  // test_oracle_calls.cpp defines how the system is called.
  const PreparedCall& prepare_call(LabelId id);
  std::string pack_inputs(const Action& method, const Row& slots) const;
  const Row* call_with_handles(const Action& method, Row slots);
  Value evaluate_computed(const Value& computed);
  /// Reads the events that have arrived, and returns whether one is queued.
  bool read_events(std::uint64_t timeout_ms);
  bool wait_for_event(TestCase::Quiescence quiescence) {
    return read_events(adapter_interface_.adapter_config.get_timeout_ms(quiescence));
  }

  // test_oracle.cpp defines how its responses and events are judged.
  StepOutcome execute_event_or_call(const ExpectedSteps& expected_steps);
  std::optional<StepOutcome> check_event(const ExpectedSteps& expected_steps, bool has_call);
  void consume_event();
  [[noreturn]] void reject_event(std::span<const TestCase::Step> steps, bool is_unlisted);
  [[noreturn]] void report_missing_event(const ExpectedSteps& expected_steps);
  StepOutcome execute_call(const ExpectedSteps& expected_steps, std::uint32_t call_index);
  StepOutcome check_response(const ExpectedSteps& expected_steps, std::uint32_t call_index, const Label& actual);
  void detect_race(const ExpectedSteps& expected_steps, const Label& call);
  std::optional<FreeInputDependence> find_dependence() const;
  [[noreturn]] void report_mismatch(Mismatch mismatch, const std::string& message);
  static std::vector<TestCase::Step> collect_allowed_steps(const ExpectedSteps& expected_steps,
                                                           std::uint32_t call_index);
  std::optional<std::uint32_t> find_matching_step(std::span<const TestCase::Step> steps, const Label& actual,
                                                  ResultMatcher& matcher);
  std::string format_actual(const Label& actual) const;
  std::vector<std::string> list_expected(std::span<const TestCase::Step> steps, bool is_event);

  // test_oracle_observers.cpp defines how the state after a step is judged.
  bool read_packed_observers(Bytes packed_observers, ObserverValues& values);
  void read_observers(const Suite::ExpectedState& expected_state, ObserverValues& values);
  const Value* find_expected_value(const Value& candidate, std::size_t observer_index) const;
  bool match_observers(const Suite::ExpectedState& expected_state, const ObserverValues& values, bool is_strict);
  std::string describe_observer_mismatch(std::span<const Suite::ExpectedState> expected_states,
                                         const ObserverValues& values);
  void finish_state_check(const Label* label, const Suite::ExpectedState& expected_state, const ObserverValues& values);
  void compare_unstable_observers(const Suite::ExpectedState& expected_state, const ObserverValues& values);
  void wait_for_explaining_event(TestCase::Quiescence quiescence);

  // test_oracle_mocks.cpp defines how mocks respond.
  StepOutcome execute_mock_call(const ExpectedSteps& expected_steps, std::uint32_t call_index, const Mock& mock);
  StepOutcome select_mock_response(const ExpectedSteps& expected_steps, std::uint32_t call_index,
                                   const std::string& description, std::function_ref<bool(const Label&)> is_match);
  StepOutcome take_mocked_step(const ExpectedSteps& expected_steps, std::uint32_t step_index);
  std::string prompt_mock_response(const Label& planned);

  const AdapterInterface& adapter_interface_;
  std::span<const Mock> mocks_;
  const LabelTable& labels_;
  SystemUnderTest* system_;
  Listener& listener_;
  std::span<std::uint8_t> is_exercised_;
  bool has_mocked_observer_;
  ResultMatcher matcher_;
  /// A worker may make only a few calls, so a vector indexed by LabelId would cost time for every label of the suite.
  boost::unordered_flat_map<LabelId, PreparedCall> prepared_calls_;

  // The remaining members describe the current test.
  std::string test_name_;
  ModelAccess model_access_;
  History history_;
  std::size_t call_count_ = 0;
  std::size_t consumed_event_count_ = 0;
  std::size_t calls_before_empty_queue_ = 0;  ///< The system last had no unread event after this many calls.
  /// If it is set, it says why the system may be in a state that the test does not expect.
  std::optional<std::string> uncertainty_;
  bool is_uncertain_until_observed_ = false;
  bool has_free_inputs_ = false;  ///< A step may have had an input that its rule was not given.
  /// If it is set, an event that is still to come may have happened before this call.
  std::optional<std::size_t> preempting_call_index_;
  std::vector<UnexplainedValue> unexplained_values_;  ///< The oldest is first.
  std::map<const Mock*, std::uint64_t> mock_call_counts_;
};

}  // namespace cordon::conformance
