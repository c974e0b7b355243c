#pragma once

#include "slice/product/transition_cache.hpp"

namespace cordon::slice {

/// Explains why a state has no step that matches a pattern, for `cordon why`. It serves one request.
class RejectionExplainer {
 public:
  /// The parts of a successor generator that an explanation uses.
  struct GeneratorParts {
    Slicer& slicer;
    CompositeState& models;
    TermEvaluator& evaluator;
    CallEnumerator& call_enumerator;
    OutcomeEnumerator& outcome_enumerator;
    TransitionCache& transition_cache;
  };

  RejectionExplainer(GeneratorParts generator, TermRef term, ModelValuation valuation,
                     const dsl::InvocationPattern& requested);

  /// Asks the scenario first, then the rules for each matching call, and then the guards and domains.
  std::vector<RejectionReason> explain_request(CallEnumerator::PositionCalls& position_calls) &&;

 private:
  /// Returns false, and adds the reasons, if the scenario alone rejects the request.
  bool check_scenario();
  void explain_matching_calls(const ActionCalls& action_calls);
  /// Explains why `query` gives no call that matches the request.
  void explain_missing_call(const ArgumentQuery& query);
  void explain_call(const ActionCalls& action_calls, const ActionCalls::Group& single_call);
  /// Explains why a rule has no outcome for the call. That rule must be the one that was fired last.
  std::string explain_disabled_rule(const ActionCalls& action_calls, const ActionCalls::Group& single_call,
                                    std::size_t rule_index);
  std::string find_failing_filter(const ActionCalls& action_calls, const ActionCalls::Group& single_call,
                                  std::size_t rule_index);
  /// Explains why a step that the models allow does not match the request, or is rejected by the scenario.
  void explain_step(const Label& label, const std::vector<IdSet>& participant_sets,
                    const ModelValuation& target_valuation);

  GeneratorParts generator_;
  TermRef term_;
  ModelValuation valuation_;
  const dsl::InvocationPattern& requested_;
  Label requested_label_;  ///< It has the literals of `requested_`, and wildcards elsewhere.
  std::vector<RejectionReason> reasons_;
};

}  // namespace cordon::slice
