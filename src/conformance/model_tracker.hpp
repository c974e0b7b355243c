#pragma once

#include "conformance/result_matcher.hpp"
#include "conformance/system_under_test.hpp"
#include "conformance/unsliced_models.hpp"

namespace cordon::conformance {

/// Follows what a system has done through the unsliced models. It serves logs, and tests whose own steps cannot decide
/// a verdict. Its functions throw a ModelFailure if a model fails.
class ModelTracker {
 public:
  /// A run of the models that explains the observations so far.
  struct Candidate {
    State state;
    ResultMatcher matcher;
    std::size_t event_count = 0;  ///< The caller may count here the events that the run has taken.
  };
  using Candidates = std::vector<Candidate>;

  struct StepResult {
    Candidates targets;
    const LabelTable::Entry* matched_label = nullptr;      ///< It leads to the first of `targets`.
    std::vector<const LabelTable::Entry*> allowed_labels;  ///< These are all the responses to the call.
    bool is_unspecified = false;                           ///< Some candidate does not allow the call.
    std::string rejection;  ///< It says why a candidate was dropped, if that was not for its response.
  };

  /// With `has_concrete_handles`, the handles in steps stand for the system's values. Otherwise they are the model's.
  ModelTracker(UnslicedModels& models, const AdapterInterface& adapter_interface, bool has_concrete_handles)
      : models_(models), adapter_interface_(adapter_interface), has_concrete_handles_(has_concrete_handles) {}

  /// Returns the runs that continue `candidates` with `actual`. An action without a rule must be a step of the slice.
  StepResult follow_step(std::span<const Candidate> candidates, const Label& actual);
  /// Adds the runs that continue `candidates` with internal steps.
  void add_internal_steps(Candidates& candidates);
  /// Returns whether a rule treats a concrete input of `actual` differently from the free value that the slice has for
  /// it, in one of `candidates`. `planned` is the slice's label for a call, and null for an event.
  bool depends_on_free_input(std::span<const Candidate> candidates, const Label& actual, const Label* planned);
  /// Returns the handles that `state` holds.
  std::set<Value> get_live_handles(const State& state) const;

  /// Appends `candidate` unless an equal one is present. Throws an Error if there are too many.
  static void add_candidate(Candidates& candidates, Candidate candidate);

 private:
  Label to_model_call(const Candidate& candidate, const Label& actual) const;
  std::vector<UnslicedModels::Transition> find_transitions(const State& state, const Label& call) const;
  bool is_outside_model_domain(const State& state, const Label& event) const;
  bool match_step(const Label& label, const Label& actual, ResultMatcher& matcher) const;
  /// Returns the free events of `state` that have the inputs of `event`, apart from their free ones.
  std::vector<const Label*> find_free_events(const State& state, const Label& event) const;
  /// Returns the inputs that the models may have for the concrete ones of `call`.
  std::vector<Label> list_model_calls(const Candidate& candidate, const Label& call) const;
  /// Returns whether the models allow `call`.
  bool follow_call(const Candidate& candidate, const Label& call, const Label& actual, StepResult& result);
  void follow_candidate(const Candidate& candidate, const Label& actual, StepResult& result);

  UnslicedModels& models_;
  const AdapterInterface& adapter_interface_;
  bool has_concrete_handles_;
};

}  // namespace cordon::conformance
