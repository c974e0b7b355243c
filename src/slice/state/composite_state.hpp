#pragma once

#include <boost/container/small_vector.hpp>
#include <deque>

#include "dsl/expression.hpp"
#include "graph/machine.hpp"
#include "graph/models.hpp"
#include "slice/state/violation_table.hpp"

namespace cordon::slice {

/// The models of a machine. Its data is the concatenation of their states, each but the last preceded by its size.
struct ModelComposition {
  struct Component {
    std::size_t model_index;  ///< It is the index among the script's models.
    std::shared_ptr<const Model> model;
    std::vector<std::string> violation_messages;  ///< It has a message for each property.
    std::size_t first_goal_index;

    /// Qualifies the key of a liveness obligation, so that it is unique among the models.
    std::string make_obligation_key(std::string_view local_key) const {
      return std::to_string(model_index) + ' ' + std::string(local_key);
    }
  };

  ModelComposition(const Models& models, ModelSet used_models, double timeout_seconds);
  std::size_t find_component_index(std::size_t model_index) const;

  std::vector<Component> components;
  std::vector<std::string> goals;
  double rule_timeout_seconds;
  std::shared_ptr<ViolationTable> violation_table = std::make_shared<ViolationTable>();
};

/// Returns a noun phrase that gives the role and the name of `property`.
std::string describe_condition(const ModelDescription::Property& property);

/// Reads and changes the data of a machine, through an instance of each model. It belongs to one thread.
class CompositeState final : public OutcomeCollector {
 public:
  using ComponentStates = boost::container::small_vector<Bytes, 4>;
  struct CompositeEvaluation {
    ModelSet accepting_models = 0;
    StateProperties state_properties = {};
  };

  explicit CompositeState(const ModelComposition& models);

  ComponentStates split_components(Bytes data) const;
  static void join_components(const ComponentStates& component_states, Buffer<char>& data);
  /// Returns `data` with the states of `selected_models` taken from `other`.
  std::string overlay_components(Bytes data, Bytes other, ModelSet selected_models) const;
  /// Returns the models whose states differ between `data` and `other`.
  ModelSet find_differing_models(Bytes data, Bytes other) const;

  std::string get_initial_data();
  /// Throws an Error if `data` fails a model's filter, unless it is an error state.
  void reject_filtered_initial_state(Bytes data);
  /// Returns the name of the first filter of one model that rejects `component_state`.
  std::optional<std::string> find_failing_filter(std::size_t component_index, Bytes component_state);
  CompositeEvaluation evaluate_state(Bytes data);
  /// `component_evaluation` must be the result of the last `fire_calls`.
  void merge_evaluation(std::size_t component_index, const ModelEvaluation& component_evaluation,
                        CompositeEvaluation& evaluation) {
    const ModelComposition::Component& component = composition.components[component_index];
    StateProperties& state_properties = evaluation.state_properties;
    evaluation.accepting_models |= ModelSet{component_evaluation.is_accepting} << component.model_index;
    state_properties.is_model_accepting = state_properties.is_model_accepting && component_evaluation.is_accepting;
    state_properties.goal_mask |= component_evaluation.reached_goal_mask << component.first_goal_index;
    if (component_evaluation.violated_invariant != ModelEvaluation::no_invariant ||
        component_evaluation.violation != nullptr) [[unlikely]] {
      state_properties.error = add_violations(state_properties.error, component_index, component_evaluation);
    }
  }

  /// Fires `calls` on one model. Their outcomes replace `entries`, and their target states are appended to `target`.
  ModelEvaluation fire_calls(std::size_t component_index, Bytes data, Bytes component_state,
                             std::span<const CallBatch> calls, Buffer<char>& target) {
    entries.clear();
    next_states = &target;
    filtered_count = 0;
    current_call_index = no_call;
    source_data_ = data;
    try {
      return instances_[component_index]->fire_calls(component_state, calls, *this);
    } catch (ModelFailure& failure) {
      name_failed_condition(component_index, failure);
      throw;
    }
  }
  std::string get_response_bytes(std::uint32_t response) const;
  ModelInstance& get_instance(std::size_t component_index) { return *instances_[component_index]; }

  /// Returns a Struct of the fields and probes, or of the observers, according to `role`. With several models, the
  /// names of fields and probes are qualified.
  Value to_value(Bytes data, ModelDescription::Role role);
  /// Implements SuccessorGenerator::observe_packed.
  void pack_observations(Bytes data, std::string& values);
  std::vector<LivenessObligation> collect_obligations(Bytes data);
  /// Returns the field or probe that the State expression `field` names.
  Value read_field(Bytes data, const dsl::Expr& field);
  /// Returns `data` with `field` set to `value`. Throws an Error for a probe, or for a value that does not fit.
  std::string assign_field(Bytes data, const dsl::Expr& field, const Value& value);
  /// Returns the handles in `data`, sorted and without duplicates.
  std::vector<Value> collect_handles(Bytes data) const;

  const ModelComposition& composition;
  /// The scenario holds these symbolic values in the state that is being expanded, so no fresh one may equal them.
  std::span<const Value> retained_values;

 private:
  std::uint32_t find_unused_handle(const Type& type, std::uint32_t skip_count) override;
  std::uint32_t intern_response(Bytes response) override;
  Value read_property(std::size_t component_index, Bytes component_state, std::uint32_t index);
  /// Returns a message for `earlier_error`, which may be null, and for all violations of the evaluated component.
  const std::string* add_violations(const std::string* earlier_error, std::size_t component_index,
                                    ModelEvaluation component_evaluation);
  /// Names in `failure` the condition that `fire_calls` was evaluating, if any.
  void name_failed_condition(std::size_t component_index, ModelFailure& failure);

  std::vector<std::unique_ptr<ModelInstance>> instances_;
  Buffer<char> scratch_;
  Bytes source_data_;
  std::deque<std::string> responses_;
  std::unordered_map<Bytes, std::uint32_t> response_ids_;
};

}  // namespace cordon::slice
