#pragma once

#include "conformance/lazy_determinized_graph.hpp"
#include "conformance/report.hpp"
#include "run/execution_config.hpp"

namespace cordon::run {

/// Searches for the shortest walk, with the simplest arguments, that the machine allows and that still fails. It stops
/// after about `seconds`, or at Ctrl-C. Returns nothing if the machine does not allow the steps of `failure` itself.
std::optional<conformance::ShrinkResult> shrink_failure(
    const ExecutionConfig& config, const std::shared_ptr<conformance::LazyDeterminizedGraph>& graph,
    const conformance::TestResult& failure, double seconds);

}  // namespace cordon::run
