#include "app/constructs/step_counting.hpp"

#include <fmt/format.h>

#include "support/interrupt.hpp"

namespace cordon::app {
namespace {

/// Warns if `settings` give the count `name` a finite value in `script`.
void warn_about_count(const dsl::Script& script, const dsl::Settings& settings, std::string_view name,
                      Warnings& warnings) {
  if (settings.get_count(name) == dsl::Settings::unlimited) return;
  const SourceRange location = settings.find(name)->span;
  const dsl::ParsedScript& syntax = script.get_syntax();
  const auto get_source = [](const dsl::SyntaxNode& file) { return file.span.source; };
  if (!std::ranges::contains(syntax.files, location.source, get_source) || !syntax.is_from_spec_explorer()) return;
  warnings.add(
      location,
      fmt::format("{} counts whole actions, where Spec Explorer counted a call and its return as two steps", name),
      "set the switch StepCounting to CallsAndReturns for Spec Explorer's counting, or to Actions");
}

}  // namespace

bool counts_returns(const dsl::Settings& switches) { return switches.get_text("StepCounting") == "CallsAndReturns"; }

std::uint64_t get_action_bound(const dsl::Settings& switches, std::string_view name, std::uint64_t default_value,
                               const dsl::Script& script, const dsl::Behaviour& root) {
  const std::uint64_t bound = switches.get_count(name, default_value);
  if (!counts_returns(switches) || switches.find(name) == nullptr || bound == dsl::Settings::unlimited) return bound;
  const bool has_events = std::ranges::any_of(root.offered_actions.to_vector(), [&](std::uint32_t id) {
    return script.get_action_table()[id].action.is_event;
  });
  return has_events ? bound : (bound + 1) / 2;
}

std::set<State> find_states_within_depth(Machine& machine, std::uint64_t depth, std::uint64_t max_state_count) {
  // This is Dijkstra's algorithm, with a bucket for each distance.
  std::map<std::uint64_t, std::vector<const State*>> buckets;
  std::map<State, std::uint64_t> distances;
  const auto relax_distance = [&](State state, std::uint64_t distance) {
    const auto [entry, is_new] = distances.try_emplace(std::move(state), distance);
    if (!is_new && entry->second <= distance) return;
    entry->second = distance;
    if (distance < depth) buckets[distance].push_back(&entry->first);
  };
  for (State& state : machine.get_initial_states()) relax_distance(std::move(state), 0);
  const std::unique_ptr<SuccessorGenerator> generator = machine.make_successor_generator();
  std::set<State> states;
  Successors successors;
  for (; !buckets.empty(); buckets.erase(buckets.begin())) {
    const auto& [distance, bucket] = *buckets.begin();
    for (const State* state : bucket) {
      if (distances.size() > max_state_count) return states;
      if (!states.insert(*state).second) continue;
      throw_if_interrupted();
      successors.clear();
      try {
        generator->expand_state(state->to_view(), successors);
      } catch (const ModelFailure&) {
        return states;
      }
      for (const Successor& step : successors.steps) {
        const Action& action = *machine.get_labels()[step.label].action;
        relax_distance(copy_state(successors.get_target(step, state->to_view())), distance + (action.is_event ? 1 : 2));
      }
    }
  }
  return states;
}

void warn_about_path_depths(const dsl::Script& script, const dsl::Behaviour& root, const dsl::Settings& switches,
                            Warnings& warnings) {
  if (switches.find("StepCounting") != nullptr) return;
  for (const dsl::Behaviour* part : dsl::collect_reachable_behaviours(root)) {
    if (!part->construct) continue;
    for (const char* name : {"PathDepth", "MinimumPathLength"})
      warn_about_count(script, part->construct->options, name, warnings);
  }
}

void warn_about_step_bounds(const dsl::Script& script, const dsl::Settings& switches, Warnings& warnings) {
  if (switches.find("StepCounting") != nullptr) return;
  for (const char* name : {"PathDepthBound", "StepBound"}) warn_about_count(script, switches, name, warnings);
}

}  // namespace cordon::app
