#pragma once

#include "bpmn/engine/remote_engine.hpp"
#include "bpmn/test_cases/instruction_interpreter.hpp"
#include "conformance/report.hpp"

namespace cordon::bpmn {

/// Runs test cases on one diagram. It must outlive their results, which point to its labels.
class CaseRunner {
 public:
  /// If `exchange` is empty, the cases run on the embedded engine.
  CaseRunner(const Diagram& diagram, AdapterExchange exchange) : diagram_(diagram), exchange_(std::move(exchange)) {}

  /// An invalid `test_case` is Skipped, and one that reaches something that Cordon cannot execute is Inconclusive.
  conformance::TestResult run_case(const Json& test_case, const std::string& name);
  /// Returns the instructions of `test_case` as steps, with the verdict Skipped.
  conformance::TestResult describe_case(const Json& test_case, const std::string& name);
  /// Returns the coverage of the passed cases, as in "took 12 of 14 flows and boundary events".
  std::string format_coverage() const;

 private:
  void add_step(conformance::TestResult& result, const InstructionInterpreter::Step& step);

  const Diagram& diagram_;
  AdapterExchange exchange_;
  std::map<std::string, Action> actions_;
  std::deque<LabelTable::Entry> labels_;
  std::set<const Element*> covered_elements_;
};

}  // namespace cordon::bpmn
