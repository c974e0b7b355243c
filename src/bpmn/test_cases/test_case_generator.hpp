#pragma once

#include "bpmn/analysis/diagram_reachability.hpp"
#include "bpmn/test_cases/test_case_recorder.hpp"

namespace cordon::bpmn {

struct TestCasePlan {
  struct UncoveredGoal {
    const Element* element;
    std::string reason;
  };

  std::vector<RecordedTestCase> test_cases;
  Elements goals;
  std::vector<UncoveredGoal> uncovered_goals;  ///< No test case covers these goals.
};

/// Returns what test cases should cover: the main file's flows and boundary events, and its start elements that have no
/// outgoing flow.
Elements collect_coverage_goals(const Diagram& diagram);

/// Greedily chooses few complete runs that cover all goals. Those that Camunda's own runner can execute come first.
TestCasePlan generate_test_cases(const DiagramReachability& reachability);

}  // namespace cordon::bpmn
