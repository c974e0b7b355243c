#pragma once

#include "conformance/report.hpp"
#include "process/shared_memory.hpp"
#include "process/worker_supervisor.hpp"

namespace cordon::run {

/// Identifies a step by an index, since label ids and state positions differ between processes.
struct TraceStep {
  std::uint32_t index : 30;             ///< It indexes the steps of a test case, or the edges of a walk's current node.
  std::uint32_t is_call_index : 1 = 0;  ///< The index is instead a LazyGraph::Node::sampled_call.
  std::uint32_t is_mocked : 1 = 0;
};

/// Holds the trace and the verdict of the current test in shared memory, so that they survive a crash of the worker.
/// Copies share their content.
class SharedTestState {
 public:
  struct Status {
    std::uint32_t job_index = 0;  ///< It selects the test of a suite, or the initial state of a walk.
    conformance::TestResult::Verdict verdict = conformance::TestResult::Verdict::Passed;
    conformance::TestResult::FailureKind failure_kind = conformance::TestResult::FailureKind::WrongResult;
    bool is_last_unfinished = false;
    bool is_after_hook_pending = false;
    bool has_accepted = false;  ///< The test has ended in an accepting state, so the system may check its teardown.
    // These two counts accumulate over all tests.
    std::uint64_t step_count = 0;
    std::uint64_t mocked_step_count = 0;
  };

  explicit SharedTestState(std::size_t max_step_count) : steps(max_step_count) {}

  Status* operator->() const { return &*status_; }
  bool has_failed() const { return status_->verdict == conformance::TestResult::Verdict::Failed; }
  std::string get_test_name() const { return copy_to_string(test_name_); }

  /// Clears the trace and the verdict.
  void begin_test(std::string_view test_name);
  /// Does nothing if the test has already failed.
  void set_verdict(conformance::TestResult::Verdict verdict, std::string_view reason,
                   conformance::TestResult::FailureKind failure_kind);
  /// Records a failure of the system's teardown, which counts only if the test has ended in an accepting state.
  void record_teardown_failure(std::string_view reason, conformance::TestResult::FailureKind failure_kind);
  /// Records the actual response of the last step.
  void record_response(std::string_view response);
  /// Returns the result without its steps and states. Throws the Error in `outcome`, if there is one.
  conformance::TestResult get_result(std::string name, const JobOutcome& outcome = {}) const;

  SharedList<TraceStep> steps;  ///< Before a replay, the parent stores the planned path here.

 private:
  /// Locates the response of one step in `response_texts_`.
  struct ResponseRecord {
    std::uint32_t step_index;
    std::uint32_t offset;
    std::uint32_t size;
  };

  SharedValue<Status> status_;
  SharedList<char> test_name_{std::size_t{1} << 16};
  SharedList<char> message_{std::size_t{1} << 16};
  SharedList<ResponseRecord> responses_{std::size_t{1} << 20};
  SharedList<char> response_texts_{std::size_t{1} << 22};
};

}  // namespace cordon::run
