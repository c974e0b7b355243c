#pragma once

#include "slice/product/model_queries.hpp"

namespace cordon::slice {

/// Computes the successors in the product of a scenario and its models. A state is a position, which is the id of a
/// Term, with the models' data. It belongs to one thread.
class ProductSuccessorGenerator final : public SuccessorGenerator {
 public:
  explicit ProductSuccessorGenerator(Slicer& slicer)
      : slicer_(slicer), models_(slicer.composition), evaluator_(slicer, slicer.terms, models_) {}

  /// Returns the states in the epsilon closure of `term`, at least one. Throws an Error if a model fails.
  std::vector<State> compute_start_states(TermRef term, Bytes data);
  StateProperties expand_state(const StateView& state, Successors& successors) override;
  std::optional<StateProperties> expand_call(StateView state, const CallSelector& select_call,
                                             Successors& successors) override;
  StateProperties evaluate_state(StateView state) override;
  Value describe_state(StateView state) override { return models_.to_value(state.data, ModelDescription::Role::Probe); }
  Value observe_state(StateView state) override {
    return models_.to_value(state.data, ModelDescription::Role::Observer);
  }

  void observe_packed(StateView state, std::string& values) override { models_.pack_observations(state.data, values); }

  std::vector<LivenessObligation> get_obligations(StateView state) override {
    return models_.collect_obligations(state.data);
  }

  std::vector<Response> get_responses(StateView state, const Label& call) override {
    models_.retained_values = get_retained_values(state);
    return model_queries_.get_responses(state.data, call);
  }
  AllowedEvents get_events(StateView state) override {
    models_.retained_values = get_retained_values(state);
    return model_queries_.get_events(state.data);
  }
  std::vector<Response> get_internal_steps(StateView state) override {
    models_.retained_values = get_retained_values(state);
    return model_queries_.get_internal_steps(state.data);
  }
  std::span<const Value> get_retained_values(StateView state) override {
    return slicer_.terms[state.position]->retained_values;
  }

  /// Returns the targets of the steps that match `requested`. A step that no model takes gets the values of `requested`
  /// for its wildcards.
  std::vector<State> compute_matching_targets(StateView state, const dsl::InvocationPattern& requested);
  /// Returns the invocations with which the scenario could continue.
  std::vector<const dsl::InvocationPattern*> list_expected_patterns(StateView state);
  /// Explains why no step out of `state` matches `requested`.
  std::vector<RejectionReason> explain_rejection(StateView state, const dsl::InvocationPattern& requested);

 private:
  struct Position {
    TermRef term = nullptr;
    CallEnumerator::PositionCalls* position_calls = nullptr;
  };

  /// Returns the position `id`, and makes it the one whose retained values the models must not reuse.
  const Position& enter_position(std::uint32_t id);
  static StateProperties get_state_properties(TermRef term, CompositeState::CompositeEvaluation evaluation);
  /// Expands a state of a machine with one model, by a single call into its module. This is the hot path of a search.
  StateProperties expand_batched(TermRef term, const StateCalls& state_calls, const StateView& state,
                                 Successors& successors);
  void add_uncached_successors(TermRef term, const StateCalls& state_calls, const Outcome& outcome, StateView state,
                               Successors& successors, TransitionCache::CachedTransition& cached);
  void expand_group(TermRef term, const ActionCalls& action_calls, const ActionCalls::Group& group,
                    const ModelValuation& valuation, Successors& successors);
  void merge_duplicate_steps(StateView state, std::size_t first_step_index, Successors& successors);
  /// Returns an id that labels with the same text share.
  std::uint32_t get_label_text_id(LabelId label);

  Slicer& slicer_;
  CompositeState models_;
  TermEvaluator evaluator_;
  CallEnumerator call_enumerator_{slicer_, evaluator_, models_};
  OutcomeEnumerator outcome_enumerator_{slicer_, models_};
  TransitionCache transition_cache_{slicer_, evaluator_, models_};
  ModelQueries model_queries_{slicer_, models_, outcome_enumerator_, transition_cache_};
  std::vector<Position> positions_;
  std::vector<CallGroup> call_groups_;
  StateCalls single_call_;
  std::string target_data_;
  boost::unordered_flat_map<std::pair<std::uint32_t, Bytes>, std::size_t> step_index_by_key_;
  std::vector<std::uint32_t> text_id_by_label_;  ///< The ids start at 1, and 0 means that none is computed yet.
  std::map<std::pair<std::uint32_t, std::string_view>, std::uint32_t> text_ids_;
};

}  // namespace cordon::slice
