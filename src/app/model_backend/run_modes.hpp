#pragma once

// These are the modes of `run`. Each fills in `report`, and calls `on_result` as soon as a result is known.

#include "app/commands/test_session.hpp"
#include "conformance/report.hpp"

namespace cordon::app {

using ResultCallback = std::function<void(const conformance::TestResult&)>;

/// `machine` is the graph that `suite` was generated from, and is null for a stored suite.
void run_suite(const RunOptions& options, TestSession& session, const conformance::Suite& suite,
               const std::shared_ptr<Machine>& machine, const ResultCallback& on_result, conformance::Report& report);
void run_on_the_fly(CommandContext& command, const RunOptions& run_options, TestSession& session,
                    const ResultCallback& on_result, conformance::Report& report);
void validate_trace_file(const RunOptions& options, Project& project, TestSession& session,
                         const ResultCallback& on_result, conformance::Report& report);

}  // namespace cordon::app
