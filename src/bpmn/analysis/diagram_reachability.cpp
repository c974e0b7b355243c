#include "bpmn/analysis/diagram_reachability.hpp"

#include <fmt/format.h>

#include "support/text.hpp"

namespace cordon::bpmn {
namespace {

using ElementType = Element::Type;

}  // namespace

DiagramReachability::DiagramReachability(const DiagramModel& diagram_model, const Graph& explored_graph)
    : model(diagram_model),
      graph(explored_graph),
      labels(graph.machine->get_labels().size()),
      covered_elements(labels.size()),
      first_covering_edge(model.diagram.elements.size(), no_edge) {
  for (const Edge& edge : graph.edges) {
    if (labels[edge.label] != nullptr) continue;
    labels[edge.label] = &graph.get_label(edge);
    for (const std::string& id : labels[edge.label]->requirements) {
      const Element* const element = model.diagram.find_element(id);
      if (element == nullptr) continue;
      covered_elements[edge.label].push_back(element);
      first_covering_edge[element->index] = std::min(first_covering_edge[element->index], graph.get_edge_id(edge));
    }
  }
  scan_states();
}

void DiagramReachability::scan_states() {
  MarkingCodec codec(model.diagram);
  Marking marking;
  std::set<std::pair<StepProblem::Kind, std::uint32_t>> seen_problems;
  std::vector<bool> can_move;
  is_deadlocked_or_blocked.resize(graph.get_state_count());
  auto cursor = graph.states.make_cursor(StateId{0});
  for (const StateId state : make_id_range<StateId>(graph.states.size())) {
    codec.unpack_marking(cursor.read_next().data, marking, false);
    for (const StepProblem& problem : marking.problems) {
      if (seen_problems.emplace(problem.kind, problem.element_index).second) problems.emplace(problem, state);
    }
    is_deadlocked_or_blocked[state] = marking.is_blocked();
    // A scope is deadlocked when all its tokens wait at joins.
    can_move.assign(marking.tokens.size() + 1, false);
    for (const Token& token : marking.tokens) {
      if (token.keeps_scope_active() && !token.element->is(ElementType::Flow)) can_move[token.parent_id] = true;
    }
    for (const Token& token : marking.tokens) {
      if (!token.element->is(ElementType::Flow) || can_move[token.parent_id]) continue;
      deadlocks.try_emplace(token.element->target, state);
      is_deadlocked_or_blocked[state] = true;
    }
  }
}

std::vector<const LabelTable::Entry*> DiagramReachability::get_trace_to(StateId state, EdgeId edge) const {
  if (!shortest_paths_) shortest_paths_ = find_paths_from_start(graph);
  std::vector<EdgeId> edges = shortest_paths_->get_path_edges(state);
  std::ranges::reverse(edges);
  if (edge != no_edge) edges.push_back(edge);
  std::vector<const LabelTable::Entry*> trace;
  trace.reserve(edges.size());
  for (const EdgeId edge_id : edges) trace.push_back(labels[graph.edges[edge_id].label]);
  return trace;
}

bool DiagramReachability::is_unsupported(const Element& element) const {
  return std::ranges::any_of(problems, [&](const auto& entry) {
    return entry.first.kind == StepProblem::Kind::Unsupported && entry.first.element_index == element.index;
  });
}

std::string DiagramReachability::explain_uncovered_flow(const Element& element) const {
  const Element& source = *element.source;
  if (!is_covered(source) || is_unsupported(source)) return {};
  const Elements& sibling_flows = source.outgoing;
  const auto unconditional_flow = std::ranges::find_if(sibling_flows, [&](const Element* candidate) {
    return !candidate->condition && candidate != source.default_flow;
  });
  if (source.is(ElementType::EventGateway)) return "its event never comes first";
  if (source.is(ElementType::Exclusive) && unconditional_flow < std::ranges::find(sibling_flows, &element))
    return fmt::format("the flow {} has no condition, and comes first", (*unconditional_flow)->id);
  if (source.default_flow == &element && sibling_flows.size() > 1)
    return "it is the default, and no data was found that fails all the conditions";
  if (element.condition)
    return fmt::format("no data was found that chooses '{}'",
                       truncate_text(escape_unprintable(element.condition.text), 100));
  const bool is_blocked = std::ranges::any_of(
      problems, [&](const auto& entry) { return entry.first.is_fatal() && entry.first.element_index == source.index; });
  return is_blocked ? "" : source.get_title() + " never completes";
}

std::string DiagramReachability::explain_uncovered(const Element& element) const {
  if (element.is(ElementType::Flow)) return explain_uncovered_flow(element);
  if (element.is_join() &&
      std::ranges::any_of(element.incoming, [&](const Element* flow) { return is_covered(*flow); }))
    return "the tokens that it waits for never all come";
  if (!element.incoming.empty() || (element.scope->scope != nullptr && !is_covered(*element.scope) &&
                                    !element.scope->is(ElementType::EventSubProcess)))
    return {};
  if (!element.is(ElementType::Boundary) && !element.is(ElementType::Start))
    return element.is(ElementType::EventSubProcess) ? "" : "no flow leads to it";
  if ((element.source != nullptr && !is_covered(*element.source)) || is_unsupported(element)) return {};
  const bool is_thrown = element.trigger == Element::Trigger::Error ||
                         element.trigger == Element::Trigger::Escalation ||
                         element.trigger == Element::Trigger::Compensation;
  return is_thrown ? "nothing throws what it catches" : "its event cannot come while it waits";
}

}  // namespace cordon::bpmn
