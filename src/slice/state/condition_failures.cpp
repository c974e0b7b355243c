// This file implements the methods of CompositeState that name the conditions which are broken or which fail.

#include <fmt/format.h>

#include "slice/state/composite_state.hpp"
#include "support/text.hpp"

namespace cordon::slice {

std::string describe_condition(const ModelDescription::Property& property) {
  using enum ModelDescription::Role;
  const std::string name = quote_string(property.name);
  switch (property.role) {
    case Invariant: return "the invariant " + name;
    case Filter: return "the filter " + name;
    case Accepting: return "the accepting condition " + name;
    case Sometimes: return "the 'sometimes' condition " + name;
    case Eventually: return "the 'eventually' condition " + name;
    case Recurring: return "the 'recurring' condition " + name;
    default: return "the property " + name;
  }
}

const std::string* CompositeState::add_violations(const std::string* earlier_error, std::size_t component_index,
                                                  ModelEvaluation component_evaluation) {
  const ModelComposition::Component& component = composition.components[component_index];
  const std::string* first_violation = component_evaluation.violation;
  std::vector<std::string> later_violations;
  if (first_violation == nullptr) {
    // A model stops at its first broken invariant, on which the later ones may rely. Those may therefore fail.
    const auto first_index = static_cast<std::uint32_t>(component_evaluation.violated_invariant);
    first_violation = &component.violation_messages[first_index];
    const std::span properties = component.model->get_description().properties;
    for (std::uint32_t index = first_index + 1; index < properties.size(); ++index) {
      if (properties[index].role != ModelDescription::Role::Invariant) continue;
      try {
        if (read_property(component_index, split_components(source_data_)[component_index], index).number == 0)
          later_violations.push_back(component.violation_messages[index]);
      } catch (const ModelFailure& failure) {
        later_violations.push_back(fmt::format("{} {}", describe_condition(properties[index]), failure.what()));
      }
    }
  }
  if (earlier_error == nullptr && later_violations.empty()) return first_violation;
  std::vector<std::string> violations;
  if (earlier_error != nullptr) violations = composition.violation_table->split_violations(*earlier_error);
  violations.push_back(*first_violation);
  violations.append_range(later_violations);
  return composition.violation_table->join_violations(std::move(violations));
}

void CompositeState::name_failed_condition(std::size_t component_index, ModelFailure& failure) {
  const std::uint32_t index = current_property_index;
  if (index == no_property) return;
  current_property_index = no_property;
  const std::string condition =
      describe_condition(composition.components[component_index].model->get_description().properties[index]);
  if (current_call_index == no_call) {
    failure.failed_call = condition;
  } else {
    failure = ModelFailure(fmt::format("leads to a state where {} {}", condition, failure.what()));
  }
  failure.hint = "fix the condition, or the rule that leads to that state";
}

}  // namespace cordon::slice
