#pragma once

#include <algorithm>
#include <functional>

#include "conformance/adapter_config.hpp"
#include "conformance/test_case.hpp"
#include "graph/graph.hpp"

namespace cordon::conformance {

/// Is a method of the adapter whose value is compared with the model's after each step.
struct Observer {
  std::string name;
  const Type* type = nullptr;
};

/// Returns whether `step`, which has `label`, is an event outside the slice whose arguments are all wildcards.
bool has_unlisted_form(const TestCase::Step& step, const Label& label);
/// Returns whether `step`, which has `label`, stands for an event with arguments that no config lists.
bool is_unlisted_event(const TestCase::Step& step, const Label& label);

/// Returns the order in which a test tries `step`, which has `label`. The most specific step has the lowest rank.
std::size_t get_match_rank(const TestCase::Step& step, const Label& label);

struct Suite {
  /// Each vector has one Struct for each state that the model may be in after the same observations.
  struct ExpectedState {
    std::vector<Value> data;
    std::vector<Value> observer_values;
    /// These are the indexes of the observers that an event may change before the test has seen that event.
    std::vector<std::size_t> unstable_observers = {};

    bool is_stable(std::size_t observer_index) const {
      return !std::ranges::contains(unstable_observers, observer_index);
    }
  };

  const LabelTable::Entry& get_label(const TestCase::Step& step) const { return (*labels)[step.label]; }
  std::size_t count_planned_steps() const;
  /// Returns whether `step` has wildcards for an event of which the models reject one of `listed_events`.
  bool is_constrained_wildcard(const TestCase::Step& step) const;
  /// Returns the requirements of the conclusive steps of `test`, sorted and without duplicates.
  std::vector<std::string> collect_requirements(const TestCase& test) const;
  /// Returns each label of any test once, in order of first use.
  std::vector<const LabelTable::Entry*> collect_used_labels() const;

  std::string machine_name;
  const LabelTable* labels = nullptr;
  std::function<ExpectedState(StateId)> get_expected_state;
  std::vector<Observer> observers;  ///< They are in the order of the fields of ExpectedState::observer_values.
  bool has_events = false;          ///< If it is set, an event that the current node does not expect fails a test.
  AdapterConfig adapter_config;
  std::vector<TestCase> tests;
  std::string fingerprint = {};  ///< It identifies the machine that a suite of samples was drawn from.
  /// These events were tried wherever a step has their action with wildcards, so they never take that step. An action
  /// is absent if the models allowed all of its listed events.
  std::vector<LabelId> listed_events = {};
};

}  // namespace cordon::conformance
