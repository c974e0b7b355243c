#pragma once

#include "conformance/report.hpp"
#include "run/execution_config.hpp"

namespace cordon::run {

struct SuiteRunOptions {
  std::vector<const conformance::TestCase*> tests;
  unsigned job_count = 1;
  std::function<void(const conformance::TestResult&)> on_result;  ///< It is called in the order of `tests`.
};

/// Runs `options.tests` of `suite`, and adds their results to `report`. Throws any Error that a test
/// meets.
void run_tests(const ExecutionConfig& config, const conformance::Suite& suite, const SuiteRunOptions& options,
               conformance::Report& report);

/// Returns the planned steps of `test` as a result with the verdict Skipped.
conformance::TestResult make_planned_result(const conformance::Suite& suite, const conformance::TestCase& test);

}  // namespace cordon::run
