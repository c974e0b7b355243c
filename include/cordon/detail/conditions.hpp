#pragma once

// This header evaluates the properties of a model.

#include <cordon/detail/parts.hpp>

namespace cordon::detail {

/// Each function records in `outcomes` which condition it is evaluating, so that a crash can be attributed to it.
template <class T, class... Property>
class Conditions {
  using Role = ModelDescription::Role;

  template <Role R, class P>
  static constexpr bool has_role = P::role == R;

 public:
  static constexpr bool has_filters = (has_role<Role::Filter, Property> || ...);

  static ModelEvaluation evaluate_state(const T& state, OutcomeCollector& outcomes) {
    ModelEvaluation evaluation;
    std::uint32_t index = 0;
    if (!(check_condition<Role::Invariant, Property>(state, index, outcomes) && ...))
      return {.is_accepting = false, .violated_invariant = static_cast<int>(index - 1)};
    evaluation.is_accepting = are_all_satisfied<Role::Accepting>(state, outcomes);
    index = 0;
    [[maybe_unused]] int bit = 0;
    [[maybe_unused]] const auto record_goal = [&](bool is_goal, bool is_satisfied) {
      if (is_goal) evaluation.reached_goal_mask |= std::uint64_t{is_satisfied} << bit++;
    };
    (record_goal(has_role<Role::Sometimes, Property>,
                 check_condition<Role::Sometimes, Property>(state, index, outcomes)),
     ...);
    return evaluation;
  }

  static bool is_accepting_state(const T& state, OutcomeCollector& outcomes) {
    return satisfies_required_invariants(state, outcomes) && are_all_satisfied<Role::Accepting>(state, outcomes);
  }

  static bool passes_filters(const T& state, OutcomeCollector& outcomes) {
    if (!has_filters || !satisfies_required_invariants(state, outcomes) ||
        are_all_satisfied<Role::Filter>(state, outcomes) || outcomes.should_ignore_filters)
      return true;
    ++outcomes.filtered_count;
    return false;
  }

  /// Appends the packed value of the property with `index` to `value`.
  static void read_property([[maybe_unused]] const T& state, [[maybe_unused]] std::uint32_t index,
                            [[maybe_unused]] Buffer<char>& value) {
    ((index-- == 0 ? append_packed(value, evaluate_member(Property::member, copy_if_mutable(state))) : void()), ...);
  }

 private:
  /// Returns false if P has the role R and fails. Advances `property_index` past P.
  template <Role R, class P>
  [[gnu::always_inline]] static bool check_condition([[maybe_unused]] const T& state, std::uint32_t& property_index,
                                                     [[maybe_unused]] OutcomeCollector& outcomes) {
    bool is_satisfied = true;
    if constexpr (has_role<R, P>) {
      outcomes.current_property_index = property_index;
      is_satisfied = evaluate_member(P::member, copy_if_mutable(state));
      outcomes.current_property_index = OutcomeCollector::no_property;
    }
    ++property_index;
    return is_satisfied;
  }

  template <Role R>
  static bool are_all_satisfied([[maybe_unused]] const T& state, [[maybe_unused]] OutcomeCollector& outcomes) {
    [[maybe_unused]] std::uint32_t index = 0;
    return (check_condition<R, Property>(state, index, outcomes) && ...);
  }

  /// Filters and accepting conditions may rely on the invariants. A model with neither defers its invariants to
  /// `evaluate_state`, which runs only once for each state.
  static bool satisfies_required_invariants(const T& state, OutcomeCollector& outcomes) {
    constexpr bool are_invariants_required = has_filters || (has_role<Role::Accepting, Property> || ...);
    return !are_invariants_required || are_all_satisfied<Role::Invariant>(state, outcomes);
  }
};

}  // namespace cordon::detail
