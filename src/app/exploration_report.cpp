#include "app/exploration_report.hpp"

#include <fmt/format.h>

#include "app/label_index.hpp"
#include "app/trace_explanation.hpp"
#include "explore/trace.hpp"
#include "explore/unbounded_field.hpp"
#include "slice/product/argument_query.hpp"
#include "slice/product/wildcard_rows.hpp"
#include "support/text.hpp"

namespace cordon::app {

using dsl::Behaviour;
using explore::Exploration;
using explore::StopReason;

namespace {

constexpr std::size_t max_unmatched_warnings = 10;

std::string suggest_scenario(const MachineContext& context) {
  std::vector<std::string> names;
  for (const std::uint32_t id : context.definition.behaviour->offered_actions.to_vector())
    names.push_back(context.slicer.script.get_action_table()[id].action.name);
  names.resize(std::min<std::size_t>(names.size(), 2));
  return fmt::format("slice it with a scenario, as in '({}){{0,3}} || {}', or ", join_strings(names, "; "),
                     context.definition.name);
}

void warn_about_uncovered_combinations(MachineContext& context) {
  for (const auto& [id, tuples] : context.slicer.get_uncovered_tuples()) {
    const Action& action = context.slicer.script.get_action_table()[id].action;
    context.warnings.add({},
                         fmt::format("in some states, the guard of {} leaves {} uncovered",
                                     slice::format_call_signature(action), format_count(tuples.size(), "combination")),
                         truncate_text(join_strings(tuples, "; "), 600));
  }
}

/// Warns if the complete `exploration` has no step or no accepting state, unless another finding explains that.
void warn_if_untestable(MachineContext& context, const Exploration& exploration) {
  if (!exploration.errors.empty() || exploration.model_dead_ends.count != 0 ||
      exploration.scenario_dead_ends.count != 0 || exploration.filtered_ends.count != 0)
    return;
  const std::string& name = context.definition.name;
  if (exploration.transition_count == 0) {
    context.warnings.add({}, fmt::format("{} has no steps\n{}", name, explain_dead_end(context, {})));
  } else if (exploration.accepting_states.count == 0) {
    context.warnings.add({}, fmt::format("no state of {} accepts, so no test can end", name));
  }
}

/// Returns the states of each violation, in the order of discovery. One error state may have several violations.
std::vector<std::pair<std::string, explore::StateCount>> count_violations(const MachineContext& context,
                                                                          const Exploration& exploration) {
  std::vector<std::pair<std::string, explore::StateCount>> counts;
  for (const auto& [error, states] : exploration.errors) {
    for (const std::string& message : context.slicer.composition.violation_table->split_violations(*error)) {
      auto entry =
          std::ranges::find(counts, message, [](const auto& count) -> const std::string& { return count.first; });
      if (entry == counts.end()) entry = counts.insert(entry, {message, {states.first_state}});
      entry->second.count += states.count;
    }
  }
  return counts;
}

/// Sorts the findings of an exploration into violations, which go into `report`, and warnings.
class ReportBuilder {
 public:
  ReportBuilder(MachineContext& context, const Exploration& exploration, bool is_strict)
      : context_(context), exploration_(exploration), graph_(exploration.graph), is_strict_(is_strict) {}

  void add_errors_and_dead_ends() {
    std::vector<Finding> findings;
    std::vector<StateId> targets;
    const auto add_states = [&](Finding finding, const explore::StateCount& states) {
      // A hot end is also a dead end. It is reported as the liveness violation, which is more specific.
      if (states.count == 0 ||
          (graph_.liveness_violations.contains(states.first_state) && graph_.flags[states.first_state].is_hot))
        return;
      finding.state_count = states.count;
      findings.push_back(std::move(finding));
      targets.push_back(states.first_state);
    };
    for (const auto& [message, states] : count_violations(context_, exploration_))
      add_states({.description = message, .is_violation = true}, states);
    add_states(
        {.description = "a dead end where the model does not accept", .is_dead_end = true, .is_violation = is_strict_},
        exploration_.model_dead_ends);
    add_states({.description = "a dead end that the scenario causes", .is_dead_end = true},
               exploration_.scenario_dead_ends);
    add_states({.description = "a state that does not accept, and whose steps a filter removes", .is_dead_end = true},
               exploration_.filtered_ends);
    if (findings.empty()) return;
    for (const auto& [finding, trace] : std::views::zip(findings, explore::find_shortest_traces(exploration_, targets)))
      add_finding(finding, graph_, trace);
  }

  /// Adds each error that is only in states which a construct has pruned. Its trace starts at the construct's entry.
  void add_pruned_errors() {
    std::set<std::string> reported_messages;
    for (const auto& [message, states] : count_violations(context_, exploration_)) reported_messages.insert(message);
    for (const auto& [key, operand] : context_.pruned_errors.operands) {
      for (const auto& [message, states] : count_violations(context_, operand)) {
        if (!reported_messages.insert(message).second) continue;
        add_finding({.description = fmt::format("{}, in the operand of the construct at {}", message, key.first),
                     .state_count = states.count,
                     .is_violation = true},
                    operand.graph, explore::find_shortest_traces(operand, {states.first_state}).front());
      }
    }
  }

  void add_liveness_violations() {
    for (const explore::LivenessViolation& violation : exploration_.liveness_violations)
      add_finding({violation.description, violation.state_count, graph_.is_dead_end(violation.state), is_strict_},
                  graph_, explore::make_lasso_trace(graph_, violation));
  }

  void add_unreached_goals() {
    const std::vector<std::string> goals = graph_.machine->get_goals();
    for (std::size_t goal = 0; goal < goals.size(); ++goal) {
      if (((exploration_.reached_goal_mask >> goal) & 1U) != 0) continue;
      const std::string description = fmt::format("no state {}satisfies 'sometimes' {}",
                                                  exploration_.stop_reason ? "so far " : "", quote_string(goals[goal]));
      if (is_strict_ && !exploration_.stop_reason && exploration_.filtered_count != 0) {
        report.stop_message +=
            fmt::format("{}{}: {}, but a state that the filters leave out may", report.stop_message.empty() ? "" : "\n",
                        context_.definition.name, description);
      } else if (is_strict_ && !exploration_.stop_reason) {
        report.violations.push_back({description});
      } else {
        context_.warnings.add({}, description);
      }
    }
  }

  ExplorationReport report;

 private:
  struct Finding {
    std::string description;
    std::uint64_t state_count = 0;
    bool is_dead_end = false;
    bool is_violation = false;
  };

  void add_finding(const Finding& finding, const Graph& graph, const explore::Trace& trace) {
    ExplorationReport::Violation violation{
        fmt::format("{} ({})", finding.description, format_count(finding.state_count, "state")),
        {},
        explore::format_trace(graph, trace),
        trace.cycle_length};
    for (const LabelId label : trace.labels) violation.labels.push_back(graph_.machine->get_labels()[label].name);
    if (const std::string causes = finding.is_dead_end ? explain_dead_end(context_, trace.labels) : ""; !causes.empty())
      violation.trace += '\n' + causes;
    if (finding.is_violation) {
      report.violations.push_back(std::move(violation));
    } else {
      context_.warnings.add({}, fmt::format("{} has {}; a shortest trace:\n{}", context_.definition.name,
                                            violation.description, violation.trace));
    }
  }

  MachineContext& context_;
  const Exploration& exploration_;
  const Graph& graph_;
  bool is_strict_;
};

}  // namespace

std::string describe_stop_reason(const MachineContext& context, const Exploration& exploration) {
  if (!exploration.stop_reason) return {};
  const StopReason stop_reason = *exploration.stop_reason;
  const explore::SearchBounds& bounds = context.search_options.bounds;
  const std::map<StopReason, std::pair<std::string, std::uint64_t>> switches{
      {StopReason::States, {"StateBound", bounds.max_states}},
      {StopReason::Steps, {"StepBound", context.switches.get_count("StepBound")}},
      {StopReason::Depth, {"PathDepthBound", context.switches.get_count("PathDepthBound", bounds.max_depth)}},
      {StopReason::StepsPerState, {"StepsPerStateBound", bounds.max_steps_per_state}},
      {StopReason::Errors, {"ExplorationErrorBound", bounds.max_errors}},
      {StopReason::Time, {"ExplorationTimeout", bounds.max_seconds}},
      {StopReason::Memory, {"MemoryBound", bounds.max_memory_bytes >> 20U}}};
  const std::string& name = context.definition.name;
  if (stop_reason == StopReason::Interrupt) return name + ": interrupted; the graph is incomplete";
  if (stop_reason == StopReason::Errors && context.switches.get_bool("StopAtError", false)) {
    return name + ": stopped at the first error, as StopAtError asks; the graph is incomplete";
  }
  std::string message = name + ": out of memory; the graph is incomplete";
  std::string hint = "use fewer --threads, or raise the limit on the process (ulimit)";
  if (stop_reason != StopReason::OutOfMemory) {
    const auto& [bound, value] = switches.at(stop_reason);
    message = fmt::format("{}: stopped at {} = {}{}; the graph is incomplete", name, bound, value,
                          stop_reason == StopReason::Memory ? " MB" : "");
    hint = fmt::format("pass --set {}={}", bound, stop_reason == StopReason::Memory ? "MEGABYTES" : "none");
  }
  const bool is_size_bound = stop_reason != StopReason::Errors && stop_reason != StopReason::StepsPerState;
  if (const std::string unbounded_field = is_size_bound ? explore::describe_unbounded_field(exploration.graph) : "";
      !unbounded_field.empty())
    message += "\n  " + unbounded_field;
  for (const slice::ModelComposition::Component& part : context.slicer.composition.components) {
    if (const char* bound_hint = part.model->get_description().bound_hint; is_size_bound && *bound_hint != '\0')
      message += std::string("\n  ") + bound_hint;
  }
  const bool can_slice = is_size_bound && context.definition.behaviour->program && context.definition.node != nullptr;
  return message + "\n  " + (can_slice ? suggest_scenario(context) : "") + hint;
}

void warn_about_unmatched_patterns(MachineContext& context, const std::vector<const LabelTable::Entry*>& used_labels) {
  const std::vector<const Behaviour*> parts = dsl::collect_reachable_behaviours(*context.definition.behaviour);
  LabelIndex labels;
  for (const Label* label : used_labels) labels.add_label(*label);
  // A construct may have pruned the steps that matched, so every label that was created counts.
  const bool has_constructs =
      std::ranges::any_of(parts, [](const Behaviour* part) { return part->construct != nullptr; });
  for (LabelId id{}; has_constructs && id < context.slicer.labels.size(); ++id)
    labels.add_label(context.slicer.labels[id]);

  // One source range may give several patterns: one for each overload, and for each use of its machine.
  std::map<std::pair<const Source*, std::uint32_t>, std::vector<dsl::InvocationPattern>> patterns_by_location;
  std::vector<SourceRange> locations;
  for (const Behaviour* part : parts) {
    for (dsl::InvocationPattern pattern :
         part->kind == Behaviour::Kind::AnyExcept ? std::span<const dsl::InvocationPattern>() : part->patterns) {
      const auto [entry, is_new] = patterns_by_location.try_emplace({pattern.span.source, pattern.span.begin});
      if (is_new) locations.push_back(pattern.span);
      std::ranges::transform(pattern.slots, pattern.slots.begin(), slice::replace_variables_with_wildcards);
      entry->second.push_back(std::move(pattern));
    }
  }
  std::size_t warning_count = 0;
  for (const SourceRange location : locations) {
    if (labels.matches_any(patterns_by_location.at({location.source, location.begin}))) continue;
    if (++warning_count > max_unmatched_warnings) break;
    context.warnings.add(location,
                         fmt::format("'{}' matches no step of {}", escape_unprintable(location.get_text()),
                                     context.definition.node == nullptr ? "the machine" : context.definition.name));
  }
}

ExitCode ExplorationReport::get_exit_code() const {
  if (!violations.empty()) return ExitCode::Violation;
  return stop_message.empty() ? ExitCode::Success : ExitCode::Incomplete;
}

ExplorationReport make_exploration_report(MachineContext& context, const Exploration& exploration, bool is_strict) {
  ReportBuilder builder(context, exploration, is_strict);
  builder.add_errors_and_dead_ends();
  if (is_strict) builder.add_pruned_errors();
  builder.add_liveness_violations();
  builder.report.stop_message = describe_stop_reason(context, exploration);
  builder.add_unreached_goals();
  if (!exploration.stop_reason) {
    warn_if_untestable(context, exploration);
    warn_about_unmatched_patterns(context, get_used_labels(exploration));
  }
  warn_about_uncovered_combinations(context);
  return std::move(builder.report);
}

void warn_about_bypass(MachineContext& context, const Exploration& exploration) {
  if (const std::optional<Bypass> bypass = find_bypass(context.slicer, get_used_labels(exploration))) {
    context.warnings.add(bypass->location, bypass->message, bypass->hint);
  }
}

std::vector<std::pair<const Action*, std::uint64_t>> count_firings(const MachineContext& context,
                                                                   const Exploration& exploration) {
  std::map<std::uint32_t, std::uint64_t> by_id;
  for (const Behaviour* part : dsl::collect_reachable_behaviours(*context.definition.behaviour)) {
    for (const std::uint32_t id :
         part->operands.empty() ? part->offered_actions.to_vector() : std::vector<std::uint32_t>())
      by_id[id] = 0;
  }
  // A name in a scenario also stands for the overloads that only models outside the machine have.
  std::erase_if(by_id, [&](const auto& firing) {
    const dsl::ActionTable::Entry& entry = context.slicer.script.get_action_table()[firing.first];
    return entry.action.is_overloaded && !entry.rules.empty() &&
           std::ranges::none_of(entry.rules, [&](const auto& rule) {
             return ((context.slicer.running_models >> rule.model_index) & 1U) != 0;
           });
  });
  for (LabelId label{}; label < exploration.label_counts.size(); ++label) {
    by_id[context.slicer.labels[label].action->id] += exploration.label_counts[label];
  }
  std::vector<std::pair<const Action*, std::uint64_t>> counts;
  counts.reserve(by_id.size());
  for (const auto& [id, count] : by_id)
    counts.emplace_back(&context.slicer.script.get_action_table()[id].action, count);
  return counts;
}

}  // namespace cordon::app
