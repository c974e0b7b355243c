#include "explore/determinism_check.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "explore/packed_state_set.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace cordon::explore {

SuccessorSnapshot make_snapshot(StateId id, StateView state, const Successors& successors,
                                std::size_t first_step_index) {
  SuccessorSnapshot snapshot{id, {}};
  for (const Successor& step : std::span(successors.steps.begin() + first_step_index, successors.steps.end())) {
    snapshot.steps.emplace_back(step.label, PackedStateSet::compute_hash(successors.get_target(step, state)));
  }
  return snapshot;
}

void check_determinism(const Graph& graph, SuccessorGenerator& successor_generator,
                       std::vector<SuccessorSnapshot> snapshots) {
  std::ranges::sort(snapshots, std::greater(), &SuccessorSnapshot::state);
  Successors successors;
  for (const SuccessorSnapshot& expected : snapshots) {
    const State owned_state = graph.states[expected.state];
    const StateView state = owned_state.to_view();
    successors.clear();
    successor_generator.expand_state(state, successors);
    const SuccessorSnapshot actual = make_snapshot(expected.state, state, successors, 0);
    const auto [expected_step, actual_step] = std::ranges::mismatch(expected.steps, actual.steps);
    const bool has_expected_step = expected_step != expected.steps.end();
    if (!has_expected_step && actual_step == actual.steps.end()) continue;

    const bool is_new_step = !has_expected_step || actual.steps.size() > expected.steps.size();
    const Label& label = graph.machine->get_labels()[is_new_step ? actual_step->first : expected_step->first];
    throw Error(fmt::format("{} answers differently when it is fired again in the same state, {}", label.format_call(),
                            truncate_text(to_text(successor_generator.describe_state(state)), 300)),
                "its rule, guard or domain reads something outside the state, such as a clock or a random number; "
                "make that a field of the model");
  }
}

}  // namespace cordon::explore
