#pragma once

#include "slice/product/call_enumerator.hpp"

namespace cordon::slice {

/// A call of a group, with the id of the response that each rule of the group gave.
struct CallOutcome {
  const ActionCalls& action_calls;
  const ActionCalls::Group& group;
  std::uint32_t call_index;
  std::span<const std::uint32_t> responses;
};

/// Fires the rules of a group, one for each model, and combines their outcomes. It belongs to one thread.
class OutcomeEnumerator {
 public:
  /// Receives an outcome, the state of each model after it, and the models that accept there.
  using Visitor = std::function_ref<void(const CallOutcome&, const CompositeState::ComponentStates&, ModelSet)>;

  OutcomeEnumerator(Slicer& slicer, CompositeState& models) : slicer_(slicer), models_(models) {}

  /// Calls `visit` for each combination of outcomes in which all rules of `group` take the same call. Returns the
  /// number of outcomes that a filter removed.
  std::uint32_t for_each_outcome(const ActionCalls& action_calls, const ActionCalls::Group& group,
                                 const ModelValuation& valuation, Visitor visit);

 private:
  Slicer& slicer_;
  CompositeState& models_;
  std::vector<Buffer<Outcome>> outcomes_;  ///< It has the outcomes of each rule of the group, sorted by call.
  Buffer<char> component_buffer_;
};

}  // namespace cordon::slice
