#pragma once

#include <set>

#include "slice/product/transition_cache.hpp"

namespace cordon::slice {

/// Computes what the models allow in a state, regardless of the scenario and of the models' filters. A test needs this
/// to tell a step that is only outside the slice from one that is wrong. It belongs to one thread.
class ModelQueries {
 public:
  using Response = SuccessorGenerator::Response;

  ModelQueries(Slicer& slicer, CompositeState& models, OutcomeEnumerator& outcome_enumerator,
               const TransitionCache& transition_cache)
      : slicer_(slicer),
        models_(models),
        outcome_enumerator_(outcome_enumerator),
        transition_cache_(transition_cache) {}

  /// Implements SuccessorGenerator::get_responses.
  std::vector<Response> get_responses(Bytes data, const Label& call);
  /// Implements SuccessorGenerator::get_events.
  SuccessorGenerator::AllowedEvents get_events(Bytes data);
  /// Implements SuccessorGenerator::get_internal_steps.
  std::vector<Response> get_internal_steps(Bytes data);

 private:
  /// The calls of one action that some participants allow, for each choice of enabled rules.
  struct CallList {
    std::vector<ActionCalls::Group> groups;  ///< Only those with a free input have `has_free_inputs` set.
    bool is_complete = true;                 ///< No choice of rules lacks a group.

    bool has_free_inputs() const { return std::ranges::any_of(groups, &ActionCalls::Group::has_free_inputs); }
  };

  /// Returns the running models that have a rule for the action.
  ModelSet get_models_with_rule(const dsl::ActionTable::Entry& entry) const;
  /// Appends the responses of the rules to the calls of `group`.
  void collect_responses(const ActionCalls& action_calls, const ActionCalls::Group& group, Bytes data,
                         std::vector<Response>& results);
  CallList list_calls(const dsl::ActionTable::Entry& entry, const IdSet& participants, Bytes data);
  /// Removes the groups whose rules depend on a free input, which makes `calls` incomplete.
  void remove_dependent_groups(const Action& action, Bytes data, CallList& calls);
  /// Appends the steps of one action for the models' domains, or else for those of the configs. In that case it returns
  /// the inputs that the configs list.
  std::optional<std::set<Row>> collect_listed_steps(const dsl::ActionTable::Entry& entry, Bytes data,
                                                    SuccessorGenerator::AllowedEvents& steps);

  Slicer& slicer_;
  CompositeState& models_;
  OutcomeEnumerator& outcome_enumerator_;
  const TransitionCache& transition_cache_;
  BodyGuardChecker body_guard_checker_{models_};
};

}  // namespace cordon::slice
