#pragma once

#include "slice/product/transition_cache.hpp"

namespace cordon::slice {

/// Fills in the values that the models leave free in one step: by the constants that the scenario expects, and by a
/// fresh symbolic value wherever the scenario binds a variable that it uses later.
class LabelRefiner {
 public:
  /// The parts of a successor generator that a refiner uses.
  struct GeneratorParts {
    Slicer& slicer;
    TermEvaluator& evaluator;
    CompositeState& models;
    TransitionCache& transition_cache;
  };

  /// The arguments must outlive the refiner.
  LabelRefiner(GeneratorParts generator, TermRef source_term, Bytes source_data,
               const std::vector<IdSet>& participant_sets, const ModelValuation& target_valuation)
      : generator_(generator),
        source_term_(source_term),
        source_data_(source_data),
        participant_sets_(participant_sets),
        target_valuation_(target_valuation) {}

  /// Returns the labels that replace the models' `label`, or nothing if it stays as it is whatever the data.
  std::optional<std::vector<Label>> refine_label(const Label& label);
  /// Marks the symbolic values of `label` that are fresh. With `should_replace_wildcards`, it first replaces each
  /// wildcard that a variable retains by such a value.
  void bind_variables(Label& label, bool should_replace_wildcards);
  /// Throws an Error if the scenario rejects `label` because it expects a symbolic value where a rule gives a constant.
  void reject_comparison_with_constant(const Label& label);

 private:
  /// Returns the patterns that the scenario has for the action of `label`, as a list for each way to take it.
  std::vector<std::vector<const dsl::InvocationPattern*>> list_patterns(const Label& label);
  /// Returns the slots of `label`, and those with the outputs and results that the scenario names.
  std::vector<Row> narrow_response(const Label& label);
  /// Replaces the wildcards in `value`, which is a part of `label` and has `type`, that a variable retains.
  void replace_retained_wildcards(Label& label, Value& value, const Type& type);
  std::set<Value> collect_unavailable_values(const Label& label) const;

  GeneratorParts generator_;
  TermRef source_term_;
  Bytes source_data_;
  const std::vector<IdSet>& participant_sets_;
  const ModelValuation& target_valuation_;
};

/// Returns whether the system decides a value of `label` that is a wildcard, or an input that is symbolic.
bool has_free_values(const Label& label);

/// Throws an Error if a symbolic value that the rule of the event `label` has created has the number of an input.
void reject_fresh_value_collision(const Label& label);

}  // namespace cordon::slice
