#pragma once

#include "bpmn/test_cases/execution_history.hpp"

namespace cordon::bpmn {

/// Throws AssertionFailure unless `assertion`, one of Camunda's ASSERT_ instructions, holds in `history`. `user_tasks`
/// has the properties of each user task that has been created.
void check_assertion(const Json& assertion, const ExecutionHistory& history,
                     const std::map<const Element*, VariableValue>& user_tasks);

}  // namespace cordon::bpmn
