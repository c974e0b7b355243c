#pragma once

#include <unordered_map>

#include "conformance/observable_label.hpp"
#include "conformance/suite.hpp"
#include "graph/machine.hpp"

namespace cordon::conformance {

/// Answers what the models of a machine allow, regardless of its scenario and its filters. The models, and not the
/// slice, decide whether a behaviour is wrong.
class UnslicedModels {
 public:
  using AllowedEvents = SuccessorGenerator::AllowedEvents;

  /// A step of the models, with the state that it leads to.
  struct Transition {
    LabelId label;
    State target;
  };

  UnslicedModels(std::shared_ptr<Machine> source_machine, std::optional<double> tolerance);

  /// The result is cached, and is empty if the models have no event.
  std::shared_ptr<const AllowedEvents> get_events(StateView state);
  /// Returns the steps that make the call of `label`, or that are the event `label`. The result is empty if no model
  /// has taken `label`.
  std::vector<Transition> get_transitions(StateView state, LabelId label);
  /// Returns whether the models may allow an event that AllowedEvents::responses does not represent.
  static bool has_unknown_events(const AllowedEvents& events);

  /// Returns the indexes of the observers that a sequence of events may change, starting in one of `states`.
  std::vector<std::size_t> find_unstable_observers(std::span<const StateView> states);
  Suite::ExpectedState compute_expected_state(std::span<const StateView> states);

  /// Returns for each of `states` the values of the observers that can tell it from the others. Those of unstable
  /// observers are null, and handles are wildcards, since one that the system shows for the first time matches any.
  std::vector<Value> compute_observer_signatures(std::span<const StateView> states);

  SuccessorGenerator& get_generator() const { return *generator_; }

  const std::shared_ptr<Machine> machine;
  ObservableLabelCache labels;

 private:
  void mark_unstable_observers(StateView state, std::vector<bool>& is_unstable);

  std::unique_ptr<SuccessorGenerator> generator_;
  bool has_events_;
  std::unordered_map<std::string, std::shared_ptr<const AllowedEvents>> events_by_data_;
};

}  // namespace cordon::conformance
