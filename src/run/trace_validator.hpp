#pragma once

#include <deque>

#include "conformance/model_tracker.hpp"
#include "conformance/report.hpp"
#include "run/adapters/protocol_codec.hpp"

namespace cordon::run {

/// Checks a recorded trace, step by step, against the rules of a machine's models. It ignores their domains and the
/// scenario, except that an action that no model has a rule for must be a step of the machine.
class TraceValidator {
 public:
  /// If `codec` is given, the handles in the steps stand for its concrete values. Otherwise they are the model's own.
  TraceValidator(const std::shared_ptr<Machine>& machine, const conformance::AdapterInterface& adapter_interface,
                 const ProtocolCodec* codec, std::string name);

  /// Returns whether the models allow one of `overloads` next, which are the readings of one step of the log.
  /// `location` is its position there. Throws an Error if a model fails.
  bool validate_step(std::span<const Label> overloads, const std::string& location);
  /// Returns the result, which holds only the last steps. The validator cannot be used afterwards.
  conformance::TestResult take_result();

  std::uint64_t step_count = 0;

 private:
  using StepResult = conformance::ModelTracker::StepResult;

  void check_step(std::span<const Label> overloads);
  [[noreturn]] void throw_mismatch(Label actual, const StepResult& step_result);
  void record_step(const LabelTable::Entry& label);

  std::shared_ptr<conformance::UnslicedModels> models_;
  bool has_concrete_handles_;
  conformance::ModelTracker tracker_;
  conformance::ModelTracker::Candidates candidates_;
  /// Holds the states that the models may be in before the first step of `result_`, and after each of its steps.
  std::deque<std::vector<State>> history_;
  conformance::TestResult result_;
};

}  // namespace cordon::run
