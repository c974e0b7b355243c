#include "app/trace_explanation.hpp"

#include <fmt/format.h>

#include "slice/product/product_successor_generator.hpp"
#include "support/text.hpp"
#include "value/state_diff.hpp"

namespace cordon::app {

using dsl::InvocationPattern;

namespace {

constexpr std::size_t max_listed_causes = 6;

/// Tracks the set of states that a trace may have reached.
class TraceSimulator {
 public:
  TraceSimulator(const MachineContext& context, const dsl::Behaviour& behaviour)
      : slicer_(context.make_explaining_slicer()), generator_(*slicer_) {
    states_ =
        slicer_->make_machine(slicer_->lower_behaviour(behaviour), {slicer_->get_initial_data()})->get_initial_states();
  }

  /// Returns false, and keeps the current states, if none of them allows a pattern of `step`.
  bool try_step(const std::vector<InvocationPattern>& step) {
    std::set<State> next_states;
    for (const State& state : states_) {
      for (const InvocationPattern& pattern : step)
        next_states.insert_range(generator_.compute_matching_targets(state.to_view(), pattern));
    }
    if (!next_states.empty()) states_.assign(next_states.begin(), next_states.end());
    return !next_states.empty();
  }

  /// Adds to `causes` the reasons why `step` is rejected, each with `prefix` before its message.
  void collect_causes(const std::vector<InvocationPattern>& step, const std::string& prefix,
                      std::set<std::string>& causes) {
    for (const State& state : states_) {
      std::vector<slice::RejectionReason> reasons;
      for (const InvocationPattern& pattern : step)
        reasons.append_range(generator_.explain_rejection(state.to_view(), pattern));
      std::erase_if(reasons, [](const slice::RejectionReason& rejection) { return rejection.message.empty(); });
      if (reasons.empty()) reasons.push_back({{}, "the scenario has ended"});
      for (const slice::RejectionReason& rejection : reasons) {
        const bool has_location = rejection.location.source != nullptr;
        causes.insert(has_location ? fmt::format("  {}: {}{}\n{}", rejection.location.format_location(), prefix,
                                                 rejection.message, rejection.location.format_excerpt(""))
                                   : fmt::format("  {}{}", prefix, rejection.message));
      }
    }
  }

  std::vector<const InvocationPattern*> get_expected_patterns() {
    return generator_.list_expected_patterns(states_.front().to_view());
  }
  bool is_accepting() {
    return std::ranges::any_of(
        states_, [&](const State& state) { return generator_.evaluate_state(state.to_view()).is_accepting; });
  }
  std::string format_states() {
    std::set<std::string> texts;
    for (const State& state : states_)
      texts.insert(join_strings(format_fields(generator_.describe_state(state.to_view()))));
    return truncate_text(join_strings(texts, ", or "), 1000);
  }

 private:
  std::unique_ptr<slice::Slicer> slicer_;
  slice::ProductSuccessorGenerator generator_;
  std::vector<State> states_;
};

std::string format_causes(const std::set<std::string>& causes) {
  return join_strings(causes | std::views::take(max_listed_causes) | std::ranges::to<std::vector>(), "\n") +
         (causes.size() > max_listed_causes ? fmt::format("\n  and {} more", causes.size() - max_listed_causes) : "");
}

Explanation explain_behaviour_trace(const MachineContext& context, const dsl::Behaviour& behaviour,
                                    const std::vector<std::vector<InvocationPattern>>& trace) {
  TraceSimulator simulator(context, behaviour);
  std::size_t step = 0;
  while (step < trace.size() && simulator.try_step(trace[step])) ++step;
  const std::string state = simulator.format_states().empty() ? "" : ", in the state " + simulator.format_states();
  if (step == trace.size()) {
    return {{},
            fmt::format("{} allows this trace, and {} at its end{}", context.definition.name,
                        simulator.is_accepting() ? "accepts" : "does not accept", state)};
  }
  std::set<std::string> causes;
  if (behaviour.construct) {
    if (Explanation inner = explain_behaviour_trace(context, *behaviour.operands.front(), trace);
        inner.rejected_step_index == step)
      return inner;
    causes.insert(fmt::format("  {}: this construct leaves it out\n{}", behaviour.span.format_location(),
                              behaviour.span.format_excerpt("")));
  } else {
    simulator.collect_causes(trace[step], "", causes);
  }
  return {step, fmt::format("{} does not allow step {}, {}{}\n{}", context.definition.name, step + 1,
                            trace[step].front().span.get_text(), state, format_causes(causes))};
}

}  // namespace

Explanation explain_trace(const MachineContext& context, const std::vector<std::vector<InvocationPattern>>& trace) {
  try {
    return explain_behaviour_trace(context, *context.definition.behaviour, trace);
  } catch (const ModelFailure& failure) {
    throw Error(fmt::format("{} {}",
                            failure.failed_call.empty() ? "a condition or domain of the model" : failure.failed_call,
                            failure.what()));
  }
}

InvocationPattern make_exact_pattern(const Label& label) {
  InvocationPattern exact{label.action, {}, {}};
  for (const Value& value : label.slots) exact.slots.push_back(dsl::Expr::make_literal(value));
  return exact;
}

std::string explain_dead_end(const MachineContext& context, const std::vector<LabelId>& labels) {
  const dsl::Behaviour* behaviour = context.definition.behaviour;
  while (behaviour->construct) behaviour = behaviour->operands.front();
  TraceSimulator simulator(context, *behaviour);
  for (const LabelId id : labels) {
    if (!simulator.try_step({make_exact_pattern(context.slicer.labels[id])})) return {};
  }
  std::vector<InvocationPattern> expected_patterns;
  for (const InvocationPattern* pattern : simulator.get_expected_patterns()) expected_patterns.push_back(*pattern);
  for (const std::uint32_t id :
       expected_patterns.empty() ? behaviour->offered_actions.to_vector() : std::vector<std::uint32_t>()) {
    const Action& action = context.slicer.script.get_action_table()[id].action;
    expected_patterns.push_back({&action, std::vector<dsl::Expr>(action.get_slot_count()), {}});
  }
  std::set<std::string> causes;
  for (const InvocationPattern& pattern : expected_patterns) {
    // The step exists here, so an enclosing construct pruned it.
    if (simulator.try_step({pattern})) return {};
    const std::string name =
        pattern.span.source == nullptr ? pattern.action->name : escape_unprintable(pattern.span.get_text());
    simulator.collect_causes({pattern}, name + " cannot happen: ", causes);
  }
  return format_causes(causes);
}

}  // namespace cordon::app
