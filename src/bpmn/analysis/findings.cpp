#include "bpmn/analysis/findings.hpp"

#include <fmt/format.h>

#include "bpmn/analysis/variable_name_check.hpp"
#include "bpmn/expression/iso8601.hpp"
#include "support/text.hpp"

namespace cordon::bpmn {
namespace {

using Rule = Finding::Rule;
using ElementType = Element::Type;

std::string describe_flow_condition(const Element& flow) {
  return flow.condition ? fmt::format("{} ('{}')", flow.id, truncate_text(escape_unprintable(flow.condition.text), 100))
                        : flow.id + " (no condition)";
}

/// Returns a trace that covers `element`, or else its predecessor. It is empty if neither is covered.
std::vector<const LabelTable::Entry*> find_trace_through(const DiagramReachability& reachability,
                                                         const Element& element) {
  const EdgeId edge = reachability.first_covering_edge[element.index];
  if (edge != no_edge) return reachability.get_trace_to(reachability.graph.get_source(edge), edge);
  const Element* predecessor = element.source;
  if (predecessor == nullptr && !element.incoming.empty()) predecessor = element.incoming.front()->source;
  if (predecessor == nullptr || !reachability.is_covered(*predecessor)) return {};
  return find_trace_through(reachability, *predecessor);
}

Finding make_finding(const StepProblem& problem, const Diagram& diagram) {
  const Element& element = diagram.elements[problem.element_index];
  const std::string title = element.get_title();
  switch (problem.kind) {
    case StepProblem::Kind::Overlap: {
      const Element& first = **std::ranges::find(element.source->outgoing, problem.text, &Element::id);
      return {
          Rule::Overlap, element.source,
          fmt::format("the conditions of {} overlap: {} and {} both hold, and the first is taken",
                      element.source->get_title(), describe_flow_condition(first), describe_flow_condition(element))};
    }
    case StepProblem::Kind::Unsynchronised:
      return {Rule::Unsynchronised, &element,
              fmt::format("two tokens meet at {} without synchronising, so what follows runs twice", title)};
    case StepProblem::Kind::NoOutgoingFlow:
      return {Rule::NoDefaultFlow, &element,
              fmt::format("the conditions of {} can all fail, and it has no default flow", title)};
    case StepProblem::Kind::Livelock:
      return {Rule::CannotFinish, &element, fmt::format("the process cannot finish at {}: {}", title, problem.text)};
    case StepProblem::Kind::Unsupported:
      return {Rule::Unsupported, &element, fmt::format("no path was followed past {}. {}", title, problem.text)};
    default: return {Rule::Incident, &element, fmt::format("{} can have an incident: {}", title, problem.text)};
  }
}

/// Adds a finding for a state that can reach neither an end nor a fault that is already reported.
void add_livelock_finding(const DiagramReachability& reachability, std::vector<Finding>& findings) {
  const Graph& graph = reachability.graph;
  std::vector<bool> has_end = reachability.is_deadlocked_or_blocked;
  // Most edges lead to later states, so one backward pass resolves everything except cycles.
  const auto propagate_backwards = [&] {
    bool has_changed = false;
    for (const StateId state : graph.get_state_ids() | std::views::reverse) {
      if (has_end[state]) continue;
      has_end[state] =
          graph.flags[state].is_accepting ||
          std::ranges::any_of(graph.get_out_edges(state), [&](const Edge& edge) { return has_end[edge.target]; });
      has_changed = has_changed || has_end[state];
    }
    return has_changed;
  };
  while (propagate_backwards()) {
  }
  const auto first = to_id<StateId>(std::find(has_end.begin() + 1, has_end.end(), false) - has_end.begin());
  if (first >= graph.get_state_count()) return;
  // The terminal state or cycle that it leads to is more informative than the first such state.
  StateId state = first;
  for (std::set<StateId> visited; visited.insert(state).second && !graph.get_out_edges(state).empty();)
    state = graph.get_out_edges(state).front().target;
  Marking marking;
  MarkingCodec(reachability.model.diagram).unpack_marking(graph.states[state].data, marking, false);
  const Element& element =
      *std::ranges::find_if(marking.tokens.rbegin(), marking.tokens.rend(), &Token::keeps_scope_active)->element;
  findings.push_back({Rule::CannotFinish, &element,
                      fmt::format("the process cannot finish: no path leads from {} to an end", element.get_title()),
                      reachability.get_trace_to(state)});
}

/// Returns whether `condition` only compares input variables with constants, so that the candidate values cover all its
/// outcomes.
bool is_simple_condition(const Expression& condition, const std::set<std::string>& computed_variables) {
  using enum Expression::Kind;
  const std::vector<Expression>& operands = condition.operands;
  const std::set<std::string_view> logical_operators{"and", "or", "not", "truth"};
  const std::set<std::string_view> comparisons{"=", "!=", "<", "<=", ">", ">=", "in"};
  const bool is_node_simple =
      condition.is(Call)
          ? logical_operators.contains(condition.name) ||
                (comparisons.contains(condition.name) && std::ranges::contains(operands, Literal, &Expression::kind))
          : condition.kind <= Member && !(condition.is(Name) && computed_variables.contains(condition.name));
  return is_node_simple && std::ranges::all_of(operands, [&](const Expression& operand) {
           return is_simple_condition(operand, computed_variables);
         });
}

/// Returns whether input values that were not tried might reach `element`.
bool can_untried_inputs_reach(const Element& element, const DiagramModel& model) {
  if (element.condition && !element.is(ElementType::Flow)) return !is_simple_condition(element.condition.tree, {});
  if (!element.is(ElementType::Flow)) return false;
  std::set<std::string> computed_variables;
  for (const Element& other : model.diagram.elements) {
    if (other.work_kind == Element::WorkKind::Script && !is_simple_condition(other.subject.tree, {}))
      computed_variables.insert(other.result_variable);
    if (other.multi_instance) computed_variables.insert({other.multi_instance->output_collection, "loopCounter"});
    for (const auto* mappings : {&other.inputs, &other.outputs}) {
      for (const auto& [target, source] : *mappings) {
        if (!is_simple_condition(source.tree, {})) computed_variables.insert(target.front());
      }
    }
  }
  return std::ranges::any_of(model.input_actions,
                             [](const InputAction& action) { return !action.input_rows.is_exhaustive; }) ||
         std::ranges::any_of(element.source->outgoing, [&](const Element* flow) {
           return !is_simple_condition(flow->condition.tree, computed_variables);
         });
}

void add_uncovered_findings(const DiagramReachability& reachability, const std::vector<Finding>& unsupported,
                            std::vector<Finding>& findings) {
  const Diagram& diagram = reachability.model.diagram;
  Elements blocked_elements;
  for (const Finding& finding : unsupported)
    blocked_elements.push_back(finding.element->is(ElementType::Flow) ? finding.element->source : finding.element);
  const std::vector<bool> is_unknown = compute_reachable_elements(diagram, blocked_elements);
  for (const Element& element : diagram.elements) {
    if (!element.is_in_main_file || element.scope == nullptr || reachability.is_covered(element) ||
        is_unknown[element.index])
      continue;
    const std::string reason = reachability.explain_uncovered(element);
    if (reason.empty() || reachability.deadlocks.contains(&element)) continue;
    const bool is_flow_only = element.is(ElementType::Flow) && reachability.is_covered(*element.target);
    const Element& reported_element = element.is(ElementType::Flow) && !is_flow_only ? *element.target : element;
    const std::vector<bool> is_downstream = compute_reachable_elements(
        diagram, {&reported_element},
        [&](const Element& candidate) { return !candidate.is_in_main_file || reachability.is_covered(candidate); });
    std::vector<std::string> downstream_titles;
    for (const Element& other : diagram.elements) {
      if (is_downstream[other.index] && &other != &reported_element && !other.is(ElementType::Flow))
        downstream_titles.push_back(other.get_title());
    }
    const bool is_certain = !can_untried_inputs_reach(element, reachability.model);
    const std::string summary =
        is_flow_only
            ? fmt::format("the flow {} {}", element.get_title(), is_certain ? "is never taken" : "was not taken")
            : reported_element.get_title() + (is_certain ? " can never run" : " was not reached");
    findings.push_back(
        {is_certain ? Rule::NeverRuns : Rule::NoInputValues, &reported_element,
         fmt::format(
             "{}: {}{}", summary, reason,
             downstream_titles.empty() ? "" : "; behind it: " + truncate_text(join_strings(downstream_titles), 400)),
         find_trace_through(reachability, element)});
  }
}

}  // namespace

const char* Finding::get_rule_id() const {
  constexpr std::array rule_ids{"deadlock",   "unsynchronised",    "never-runs", "cannot-finish", "overlap",
                                "no-default", "misspelt-variable", "no-data",    "incident",      "unsupported"};
  return rule_ids[std::to_underlying(rule)];
}

std::vector<Finding> find_unsupported_elements(const DiagramReachability& reachability) {
  std::vector<Finding> findings;
  for (const auto& [problem, state] : reachability.problems) {
    const auto is_unsupported = [](const Element* flow) {
      return flow->condition.tree.is(Expression::Kind::Unsupported);
    };
    if (problem.kind != StepProblem::Kind::Unsupported ||
        std::ranges::any_of(reachability.model.diagram.elements[problem.element_index].outgoing, is_unsupported))
      continue;
    findings.push_back(make_finding(problem, reachability.model.diagram));
    findings.back().trace = reachability.get_trace_to(state);
  }
  for (const Element& element : reachability.model.diagram.elements) {
    std::string reason = element.unsupported_reason;
    for (const ParsedExpression* expression : {&element.condition, &element.key}) {
      if (expression->tree.is(Expression::Kind::Unsupported))
        reason = fmt::format("'{}' cannot be evaluated, since {}",
                             truncate_text(escape_unprintable(expression->text), 80), expression->tree.name);
    }
    const std::string time = element.subject.get_string_literal();
    if (element.timer_kind == Element::TimerKind::Cycle && !time.empty() && !split_cycle(time) &&
        !(element.is(ElementType::Start) && element.scope->is(ElementType::Process)))
      reason = fmt::format("it cannot tell when the cycle '{}' is due", escape_unprintable(time));
    if (reason.empty() || std::ranges::contains(findings, &element, &Finding::element)) continue;
    findings.push_back({Rule::Unsupported, &element,
                        fmt::format("Cordon cannot run {}: {}", element.get_title(), reason),
                        find_trace_through(reachability, element)});
  }
  return findings;
}

std::vector<Finding> collect_findings(const DiagramReachability& reachability, bool is_complete) {
  std::vector<Finding> findings;
  findings.reserve(reachability.deadlocks.size());
  for (const auto& [join, state] : reachability.deadlocks)
    findings.push_back(
        {Rule::Deadlock, join,
         fmt::format("a deadlock at {}: it waits for a token that can no longer come", join->get_title()),
         reachability.get_trace_to(state)});
  for (const auto& [problem, state] : reachability.problems) {
    if (problem.kind == StepProblem::Kind::Unsupported) continue;
    findings.push_back(make_finding(problem, reachability.model.diagram));
    findings.back().trace = reachability.get_trace_to(state);
  }
  const std::vector<Finding> unsupported = find_unsupported_elements(reachability);
  if (is_complete && unsupported.empty()) add_livelock_finding(reachability, findings);
  // If no run ends, the incident does not depend on the input values, and it masks all uncovered elements.
  const bool has_end =
      std::ranges::any_of(reachability.graph.flags, [](StateFlags flags) { return flags.is_accepting; });
  const auto incident = std::ranges::find(findings, Rule::Incident, &Finding::rule);
  if (is_complete && unsupported.empty() && !has_end && incident != findings.end()) {
    *incident = {Rule::CannotFinish, incident->element, "no run comes to an end, and " + incident->message,
                 incident->trace};
  } else if (is_complete) {
    add_uncovered_findings(reachability, unsupported, findings);
  }
  for (auto& [element, message] : find_misspelt_variables(reachability.model.diagram))
    findings.push_back(
        {Rule::Misspelt, element, std::move(message),
         find_trace_through(reachability, element->is(ElementType::Flow) ? *element->source : *element)});
  findings.append_range(unsupported);
  std::ranges::stable_sort(findings, {},
                           [](const Finding& finding) { return std::pair(finding.rule, finding.element->index); });
  const auto is_same = [](const Finding& a, const Finding& b) { return a.rule == b.rule && a.element == b.element; };
  findings.erase(std::ranges::unique(findings, is_same).begin(), findings.end());
  return findings;
}

}  // namespace cordon::bpmn
