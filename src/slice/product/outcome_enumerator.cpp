#include "slice/product/outcome_enumerator.hpp"

namespace cordon::slice {

std::uint32_t OutcomeEnumerator::for_each_outcome(const ActionCalls& action_calls, const ActionCalls::Group& group,
                                                  const ModelValuation& valuation, Visitor visit) {
  const std::vector<RuleChoice::Rule>& rules = group.choice.rules;
  outcomes_.resize(std::max(outcomes_.size(), rules.size()));
  component_buffer_.clear();
  std::uint32_t filtered_count = 0;
  for (std::size_t rule_index = 0; rule_index < rules.size(); ++rule_index) {
    fire_group(models_, action_calls, group, rule_index, valuation.data, component_buffer_);
    filtered_count += models_.filtered_count;
    if (filtered_count != 0 ||
        std::ranges::adjacent_find(models_.entries, {}, &Outcome::call_index) != models_.entries.end())
      slicer_.record_nondeterminism();
    std::swap(outcomes_[rule_index], models_.entries);
    if (outcomes_[rule_index].empty()) return filtered_count;
  }
  const CompositeState::ComponentStates source_states = models_.split_components(valuation.data);
  CompositeState::ComponentStates target_states = source_states;
  boost::container::small_vector<std::uint32_t, 4> responses(rules.size());
  const auto combine = [&](const auto& self, std::size_t rule_index, std::uint32_t call, ModelSet accepting) -> void {
    if (rule_index == rules.size()) {
      visit({action_calls, group, call, {responses.data(), responses.size()}}, target_states, accepting);
      return;
    }
    const std::size_t component_index = rules[rule_index].component_index;
    const ModelSet model_bit = ModelSet{1} << slicer_.composition.components[component_index].model_index;
    // The first rule picks the call, and each later rule must have an outcome for that call.
    std::span<const Outcome> rule_outcomes(outcomes_[rule_index].begin(), outcomes_[rule_index].end());
    if (rule_index > 0) rule_outcomes = std::ranges::equal_range(rule_outcomes, call, {}, &Outcome::call_index);
    for (const Outcome& outcome : rule_outcomes) {
      responses[rule_index] = outcome.response_id;
      target_states[component_index] =
          outcome.state_size == Outcome::unchanged_state
              ? source_states[component_index]
              : Bytes(component_buffer_.begin() + outcome.state_offset, outcome.state_size);
      self(self, rule_index + 1, outcome.call_index,
           outcome.is_accepting != 0 ? accepting | model_bit : accepting & ~model_bit);
    }
  };
  combine(combine, 0, 0, valuation.accepting_models);
  return filtered_count;
}

}  // namespace cordon::slice
