#include "explore/trace.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "support/text.hpp"
#include "value/state_diff.hpp"

namespace cordon::explore {
namespace {

/// Only the two ends of a longer trace are printed.
constexpr std::size_t max_printed_steps = 1000;

Trace make_reversed_trace(const Graph& graph, const ShortestPathTree& shortest_paths, StateId target) {
  Trace reversed_trace{{target}, {}};
  for (const EdgeId edge : shortest_paths.get_path_edges(target)) {
    reversed_trace.states.push_back(shortest_paths.parent[reversed_trace.states.back()]);
    reversed_trace.labels.push_back(graph.edges[edge].label);
  }
  return reversed_trace;
}

/// Extends each reversed trace whose last state is at depth `level` + 1 with a predecessor at depth `level`.
void extend_traces_backwards(const Exploration& exploration, std::size_t level, SuccessorGenerator& successor_generator,
                             std::vector<Trace>& traces) {
  const StateList& states = exploration.graph.states;
  std::vector<std::pair<Trace*, State>> pending_traces;
  for (Trace& trace : traces) {
    const StateId last = trace.states.back();
    const bool is_deeper = level + 2 < exploration.level_starts.size() && last >= exploration.level_starts[level + 2];
    if (last >= exploration.level_starts[level + 1] && !is_deeper) pending_traces.emplace_back(&trace, states[last]);
  }
  if (pending_traces.empty()) return;
  Successors successors;
  auto cursor = states.make_cursor(exploration.level_starts[level]);
  for (StateId id = exploration.level_starts[level];
       id < exploration.level_starts[level + 1] && !pending_traces.empty(); ++id) {
    const StateView state = cursor.read_next();
    successors.clear();
    successor_generator.expand_state(state, successors);
    for (const Successor& step : successors.steps) {
      std::erase_if(pending_traces, [&](const auto& entry) {
        if (entry.second.to_view() != successors.get_target(step, state)) return false;
        entry.first->states.push_back(id);
        entry.first->labels.push_back(step.label);
        return true;
      });
    }
  }
}

}  // namespace

std::vector<Trace> find_shortest_traces(const Exploration& exploration, const std::vector<StateId>& targets) {
  std::vector<Trace> traces;
  if (targets.empty()) return traces;
  if (exploration.level_starts.empty()) {
    const ShortestPathTree shortest_paths = find_paths_from_start(exploration.graph);
    for (const StateId target : targets)
      traces.push_back(make_reversed_trace(exploration.graph, shortest_paths, target));
  } else {
    for (const StateId target : targets) traces.push_back({{target}, {}});
    const auto successor_generator = exploration.graph.machine->make_successor_generator();
    for (std::size_t level = exploration.level_starts.size() - 1; level-- > 0;)
      extend_traces_backwards(exploration, level, *successor_generator, traces);
  }
  for (Trace& trace : traces) {
    std::ranges::reverse(trace.states);
    std::ranges::reverse(trace.labels);
  }
  return traces;
}

Trace make_lasso_trace(const Graph& graph, const LivenessViolation& violation) {
  Trace trace{{violation.stem.empty() ? violation.state : graph.get_source(violation.stem.front())},
              {},
              violation.cycle.size()};
  for (const std::vector<EdgeId>* segment : {&violation.stem, &violation.cycle}) {
    for (const EdgeId edge : *segment) {
      trace.states.push_back(graph.edges[edge].target);
      trace.labels.push_back(graph.edges[edge].label);
    }
  }
  return trace;
}

std::string format_trace(const Graph& graph, const Trace& trace) {
  CORDON_ASSERT(trace.states.size() == trace.labels.size() + 1);
  const auto successor_generator = graph.machine->make_successor_generator();
  const auto get_data_at = [&](std::size_t index) {
    return successor_generator->describe_state(graph.states[trace.states[index]].to_view());
  };
  const auto is_printed = [&](std::size_t step) {
    return step < max_printed_steps / 2 || step + (max_printed_steps / 2) >= trace.labels.size();
  };
  std::vector<std::array<std::string, 2>> rows{{"     start", join_strings(format_fields(get_data_at(0)))}};
  for (std::size_t step = 0; step < trace.labels.size(); ++step) {
    if (step + trace.cycle_length == trace.labels.size()) rows.push_back({"     and then, for ever:", ""});
    if (is_printed(step)) {
      rows.push_back({fmt::format("{:>3}. {}", step + 1, graph.machine->get_labels()[trace.labels[step]].name),
                      join_strings(diff_states(get_data_at(step), get_data_at(step + 1)))});
    } else if (is_printed(step - 1)) {
      rows.push_back(
          {fmt::format("     ({} not shown)", format_count(trace.labels.size() - max_printed_steps, "step")), ""});
    }
  }
  std::size_t width = 0;
  for (const auto& row : rows) width = std::max(width, std::min<std::size_t>(row[0].size(), 40));
  return join_strings(rows, "\n", [&](const auto& row) {
    return row[1].empty() ? ' ' + row[0] : fmt::format(" {:{}}  {}", row[0], width, row[1]);
  });
}

Error make_error_with_trace(const ModelFailure& failure, const Exploration& exploration, StateId state) {
  const Graph& graph = exploration.graph;
  const std::string failure_source =
      failure.failed_call.empty() ? "a condition or domain of the model" : failure.failed_call;
  const std::string data = join_strings(
      format_fields(graph.machine->make_successor_generator()->describe_state(graph.states[state].to_view())));
  return Error(fmt::format("{} {}", failure_source, failure.what()),
               fmt::format("in the state {}, which this trace reaches:\n{}\n  {}", data,
                           format_trace(graph, find_shortest_traces(exploration, {state}).front()), failure.hint));
}

}  // namespace cordon::explore
