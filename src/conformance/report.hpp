#pragma once

// The results of executing tests on the system under test.

#include <algorithm>
#include <array>

#include "conformance/suite.hpp"

namespace cordon::conformance {

/// Describes one execution of the system.
struct TestResult {
  enum class Verdict : std::uint8_t { Passed, Failed, Inconclusive, Skipped };
  enum class FailureKind : std::uint8_t { WrongResult, Crash, Hang, MissingEvent, WrongEvent };
  struct Step {
    const LabelTable::Entry* label;
    StateId state;  ///< This is the argument for `get_expected_state` after the step, or `no_state` if unknown.
    bool is_mocked = false;
  };

  /// Describes the effect of a step, for a result that has no model states.
  struct StepDetails {
    std::vector<std::string> changes;
    std::vector<std::string> element_ids;  ///< The step passed these elements of the diagram. Its own is first.
  };

  bool has_failed() const { return verdict == Verdict::Failed; }

  std::string name = {};
  Verdict verdict = Verdict::Skipped;
  FailureKind failure_kind = FailureKind::WrongResult;
  std::string message = {};  ///< It says why the test did not pass.
  StateId initial_state = no_state;
  std::vector<Step> steps = {};
  std::uint64_t first_step_number = 1;  ///< It exceeds 1 if `steps` holds only the last steps.
  bool is_last_unfinished = false;      ///< The last step was planned, and did not complete.
  /// Maps the index of a step to the system's response, where the step's label does not show it.
  std::map<std::size_t, std::string> actual_responses = {};
  std::function<Suite::ExpectedState(StateId)> get_expected_state = {};
  std::vector<StepDetails> step_details = {};  ///< It is parallel to `steps`, and replaces `get_expected_state`.
  double seconds = 0;
  double max_step_seconds = 0;  ///< This is the approximate duration of the slowest call.
  std::string output = {};      ///< This is the end of what the system printed.
};

/// Describes a failure that has been reproduced and minimized.
struct ShrinkResult {
  std::size_t original_index = 0;  ///< It is an index into Report::results.
  TestResult result;
  std::size_t attempt_count = 0;     ///< This many candidates were executed.
  std::size_t reproduced_count = 0;  ///< This many of the `retry_count` replays failed.
  std::size_t retry_count = 0;
  bool has_timed_out = false;
  std::string cord_scenario;  ///< It takes the steps of `result`, and then ends in an accepting state.
  Suite suite;                ///< It has one test, with the steps of `result`.
};

/// Counts how much of a machine the system has executed. Mocked steps do not count.
struct Coverage {
  enum Kind : std::uint8_t { Transitions, States, Actions, Requirements };
  static constexpr std::array names{"transitions", "states", "actions", "requirements"};
  struct Count {
    std::uint64_t covered_count = 0;
    std::uint64_t total_count = 0;
  };

  std::array<Count, names.size()> counts{};
  bool is_total_exact = true;  ///< Otherwise, the totals are lower bounds.
};

struct Report {
  std::size_t count_results(TestResult::Verdict verdict) const;

  std::string machine_name;
  std::vector<TestResult> results;
  std::vector<ShrinkResult> shrink_results;
  Coverage coverage;
  std::uint64_t step_count = 0;
  std::uint64_t mocked_step_count = 0;

  /// Summarizes on-the-fly testing, whose only result is its last walk.
  struct WalkSummary {
    std::uint64_t seed = 0;
    std::uint64_t walk_count = 0;
    std::uint64_t inconclusive_count = 0;
    std::string stop_reason = {};
    std::string inconclusive_reason = {};  ///< It is that of the last inconclusive walk.
    bool has_missed_goal = false;
    bool has_missed_event = false;  ///< A walk did not reach an accepting state, since an event did not come.
  };
  std::optional<WalkSummary> walks;
  /// Names what the run has not exercised.
  struct Omissions {
    std::vector<std::string> actions;
    std::vector<std::string> observers;
    std::vector<std::string> goals;  ///< These are `sometimes` conditions.
    /// An inconclusive test would have called these actions, and no other test did.
    std::vector<std::string> blocked_actions;
  };
  Omissions omissions = {};
  std::string system_description = {};  ///< It names the system under test, and may be empty.
};

inline std::size_t Report::count_results(TestResult::Verdict verdict) const {
  return std::ranges::count(results, verdict, &TestResult::verdict);
}

}  // namespace cordon::conformance
