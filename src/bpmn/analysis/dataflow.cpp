// This is a backward data-flow analysis. Input domains propagate from the expressions that read variables, through
// mappings, until they reach an element at which the tester can provide them.

#include "bpmn/analysis/dataflow.hpp"

#include <ranges>

#include "bpmn/expression/iso8601.hpp"

namespace cordon::bpmn {
namespace {

using ElementType = Element::Type;
using WorkKind = Element::WorkKind;
using Trigger = Element::Trigger;

CandidateValues make_fallback_candidate(const VariableValue& value) {
  return {.fallback_values = VariableValue::array_t(1, value)};
}

InputDomains infer_expression_inputs(const ParsedExpression& expression, const CandidateValues& targets = {}) {
  InputDomains domains;
  infer_input_domains(expression.tree, {}, targets, domains);
  return domains;
}

/// Removes from `domains` the variables that `mappings` define, and returns the domains of their sources.
InputDomains propagate_through_mappings(const std::vector<VariableMapping>& mappings, InputDomains& domains) {
  InputDomains sources;
  for (const auto& [target, source] : mappings | std::views::reverse) {
    const auto is_defined = [&](const VariablePath& path, const CandidateValues& /*unused*/) {
      return std::ranges::mismatch(target, path).in1 == target.end();
    };
    InputDomains defined_domains = extract_domains(domains, is_defined);
    merge_domains(defined_domains, extract_domains(sources, is_defined));
    for (const auto& [path, candidates] : domains) {
      if (path.front() == target.front() && path.size() < target.size())
        merge_domains(sources, infer_expression_inputs(source));
    }
    for (const auto& [path, candidates] : defined_domains) {
      InputDomains additions;
      infer_input_domains(source.tree,
                          VariablePath(path.begin() + static_cast<std::ptrdiff_t>(target.size()), path.end()),
                          candidates, additions);
      // A counter would generate new candidates on every iteration, so it gets only the values that are read, and 0.
      if (additions.contains(path) && additions[path] != candidates) {
        additions[path] = candidates;
        if (!candidates.values.empty() && candidates.values[0].is_number())
          additions[path].merge_values({VariableValue::array_t(1, 0)});
      }
      merge_domains(sources, additions);
    }
  }
  return sources;
}

bool writes_variable(const std::vector<VariableMapping>& mappings, const std::string& name) {
  return std::ranges::any_of(mappings, [&](const VariableMapping& mapping) { return mapping.target.front() == name; });
}

std::vector<VariableMapping> make_script_mapping(const Element& element) {
  if (element.work_kind != WorkKind::Script) return {};
  return {{{element.result_variable}, element.subject}};
}

/// Iterates to a fixed point. Domains only grow, and are bounded, so it terminates.
class DataFlowAnalysis {
 public:
  explicit DataFlowAnalysis(const Diagram& diagram) : diagram_(diagram), element_domains_(diagram.elements.size()) {
    for (const Element& element : diagram.elements) {
      if (element.multi_instance)
        internal_variables_.insert({element.multi_instance->input_element, element.multi_instance->output_collection});
      if (element.trigger == Trigger::Compensation && element.is(ElementType::Boundary) && element.target != nullptr)
        compensation_handlers_.push_back(element.target);
      for (const std::vector<VariableMapping>& mappings : {element.outputs, make_script_mapping(element)}) {
        for (const auto& [target, source] : mappings) {
          written_variables_.insert(target.front());
          const bool is_copy = source.tree.is(Expression::Kind::Name) || source.tree.is(Expression::Kind::Member);
          if (!is_copy && infer_expression_inputs(source).contains(target)) internal_variables_.insert(target.front());
        }
      }
    }
    while (std::exchange(has_changed_, false)) {
      for (const Element& element : diagram.elements | std::views::reverse) update_element(element);
      for (const Element& element : diagram.elements) update_element(element);
    }
  }

  std::vector<DataFlowFacts> take_facts() {
    std::vector<DataFlowFacts> results;
    for (ElementDomains& element_domains : element_domains_) {
      DataFlowFacts& facts = results.emplace_back(std::move(element_domains.inputs));
      for (const auto& [path, candidates] : element_domains.while_active) facts.live_variables.insert(path.front());
    }
    return results;
  }

 private:
  struct ElementDomains {
    InputDomains at_entry;
    InputDomains while_active;
    InputDomains inputs;
    InputDomains at_exit;  ///< For a scope, these are the domains at its end events.
  };

  ElementDomains& get_domains(const Element* element) { return element_domains_[element->index]; }

  void widen_domains(InputDomains& domains, const InputDomains& additions) {
    for (const auto& [path, candidates] : additions) {
      const auto [entry, is_new] = domains.try_emplace(path);
      const CandidateValues previous = entry->second;
      entry->second.merge_values(candidates);
      has_changed_ = has_changed_ || is_new || previous != entry->second;
    }
  }

  InputDomains collect_attached_event_domains(const Element& element, bool is_for_subprocesses) {
    InputDomains domains;
    for (const Element* event : element.attached_events) {
      if (event->is(ElementType::Start) == is_for_subprocesses) merge_domains(domains, get_domains(event).at_entry);
    }
    return domains;
  }

  InputDomains collect_successor_domains(const Element& element) {
    InputDomains domains;
    for (const Element* flow : element.outgoing) {
      infer_input_domains(flow->condition.tree, {}, boolean_candidates, domains);
      merge_domains(domains, get_domains(flow).at_entry);
    }
    if (element.trigger == Trigger::Link && element.target != nullptr) return get_domains(element.target).at_entry;
    if (element.outgoing.empty() && element.scope != nullptr)
      merge_domains(domains, get_domains(element.scope).at_exit);
    if (element.is(ElementType::Start)) merge_domains(domains, collect_attached_event_domains(*element.scope, true));
    if (element.trigger == Trigger::Compensation && !element.is(ElementType::Boundary)) {
      for (const Element* handler : compensation_handlers_) merge_domains(domains, get_domains(handler).at_entry);
    }
    return domains;
  }

  /// Propagates the domains of the target of `flow`. One branch into a parallel join suffices to provide the variables
  /// that are read after it.
  void update_flow(const Element& flow) {
    InputDomains domains = get_domains(flow.target).at_entry;
    const Elements& incoming_flows = flow.target->incoming;
    const auto providing_flow = std::ranges::find_if(incoming_flows, [](const Element* candidate) {
      return candidate->source->has_job() && candidate->source->outputs.empty();
    });
    if (flow.target->is(ElementType::Parallel) && providing_flow != incoming_flows.end() && *providing_flow != &flow)
      extract_domains(domains, [&](const VariablePath& path, const CandidateValues& /*unused*/) {
        return !internal_variables_.contains(path.front());
      });
    widen_domains(get_domains(&flow).at_entry, domains);
    widen_domains(get_domains(&flow).while_active, domains);
  }

  /// Returns whether the tester can set the variable `name` when it completes or triggers `element`.
  bool can_provide_variable(const Element& element, const std::string& name, bool is_for_mapping) const {
    if (element.work_kind == WorkKind::Decision) return name == element.result_variable;
    if (internal_variables_.contains(name)) return false;
    if (element.trigger == Trigger::Condition) return false;
    const bool is_caught =
        element.is(ElementType::Start) || element.is(ElementType::Boundary) || element.is(ElementType::Catch);
    const bool has_payload =
        is_caught &&
        (element.trigger == Trigger::Message || element.trigger == Trigger::Signal ||
         (element.trigger == Trigger::Error && element.is(ElementType::Boundary) && element.source->has_job()));
    const bool is_mocked = element.work_kind == WorkKind::Call && diagram_.find_called_process(element) == nullptr;
    if (!element.has_job() && !has_payload && !is_mocked) return false;
    if (is_for_mapping) return true;
    return !writes_variable(element.inputs, name) &&
           (is_mocked ? element.propagates_all_outputs : !element.is_camunda_8 || element.outputs.empty());
  }

  InputDomains infer_element_inputs(const Element& element) const {
    InputDomains domains = infer_expression_inputs(element.key, make_fallback_candidate(element.id + "-key"));
    if (element.is(ElementType::AdHoc)) {
      CandidateValues lists;
      for (const Element* entry : element.start_elements) lists.values.push_back(VariableValue::array({entry->id}));
      domains = infer_expression_inputs(element.key, lists);
    }
    for (const auto& [name, expression] : element.properties) {
      if (element.is_camunda_8 && name == "assignee")
        merge_domains(domains, infer_expression_inputs(expression, make_fallback_candidate("demo")));
      if (element.is_camunda_8 && name == "candidateGroups")
        merge_domains(domains,
                      infer_expression_inputs(expression, make_fallback_candidate(VariableValue::array({"demo"}))));
    }
    const std::array timer_examples{std::string("PT1H"), format_timestamp(clock_start_ms + (30 * day_ms)),
                                    std::string("R1/PT1H")};
    if (element.work_kind == WorkKind::Script) return domains;
    const std::string& example =
        element.trigger == Trigger::Timer ? timer_examples[std::to_underlying(element.timer_kind)] : element.id;
    merge_domains(domains, infer_expression_inputs(element.subject, make_fallback_candidate(example)));
    return domains;
  }

  /// Handles a scope or a call activity. Leaves in `domains` only what its content cannot provide, and adds what the
  /// content reads to `inner_domains`.
  void update_scope(const Element& element, InputDomains& domains, InputDomains mapped_domains,
                    InputDomains& inner_domains) {
    const Element* const called_process = diagram_.find_called_process(element);
    const Element& scope = called_process == nullptr ? element : *called_process;
    if (called_process == nullptr || element.propagates_all_outputs)
      merge_domains(mapped_domains,
                    extract_domains(domains, [&](const VariablePath& path, const CandidateValues& /*unused*/) {
                      return !writes_variable(element.inputs, path.front());
                    }));
    merge_domains(mapped_domains, infer_expression_inputs(element.condition, boolean_candidates));
    for (const Element* start : scope.start_elements) merge_domains(inner_domains, get_domains(start).at_entry);
    if (scope.start_elements.empty() || !scope.start_elements.front()->is(ElementType::Start))
      merge_domains(inner_domains, collect_attached_event_domains(scope, true));
    if (scope.start_elements.empty() || element.is(ElementType::AdHoc)) merge_domains(inner_domains, mapped_domains);
    widen_domains(get_domains(&scope).at_exit, element.is(ElementType::AdHoc) ? inner_domains : mapped_domains);
    widen_domains(get_domains(&element).while_active, mapped_domains);
  }

  void update_multi_instance(const Element& element, InputDomains& domains) {
    const Element::MultiInstance& multi_instance = *element.multi_instance;
    CandidateValues lists{extract_item_lists(multi_instance.input_element, domains),
                          {VariableValue::array({"item-1"})}};
    if (!element.is_scope() && element.work_kind != WorkKind::Call)
      lists.fallback_values.push_back({"item-1", "item-2"});
    extract_domains(domains, [&](const VariablePath& path, const CandidateValues& /*unused*/) {
      return path.front() == multi_instance.output_collection || is_loop_counter(path.front());
    });
    merge_domains(domains, infer_expression_inputs(multi_instance.input_collection,
                                                   multi_instance.input_element.empty() && !element.is_camunda_8
                                                       ? CandidateValues{.fallback_values = {1, 2}}
                                                       : lists));
  }

  static bool is_loop_counter(const std::string& name) {
    return name == "loopCounter" ||
           ((name.starts_with("numberOf") || name.starts_with("nrOf")) && name.ends_with("Instances"));
  }

  /// Removes the output collection from `domains`, and returns the domains that each instance's result must satisfy.
  InputDomains infer_instance_results(const Element& element, InputDomains& domains) {
    const Element::MultiInstance& multi_instance = *element.multi_instance;
    const auto is_output_collection = [&](const VariablePath& path, const CandidateValues& /*unused*/) {
      return path.front() == multi_instance.output_collection;
    };
    InputDomains results;
    merge_domains(results, infer_expression_inputs(multi_instance.completion_condition, boolean_candidates));
    merge_domains(results, extract_domains(domains, is_output_collection));
    widen_domains(get_domains(&element).while_active, results);
    const Expression list{Expression::Kind::List, "", {}, {multi_instance.output_element.tree}};
    for (const auto& [path, candidates] : extract_domains(results, is_output_collection))
      infer_input_domains(list, {}, candidates, results);
    extract_domains(results, [](const VariablePath& path, const CandidateValues& /*unused*/) {
      return is_loop_counter(path.front());
    });
    return results;
  }

  /// Moves the variables that the tester can provide at `element` from `domains` to the element's inputs.
  void claim_inputs(const Element& element, InputDomains& domains, bool is_for_mapping) {
    const auto is_provided = [&](const VariablePath& path, const CandidateValues& candidates) {
      // If any value suffices, the one that the diagram writes is used.
      const bool is_set = !is_for_mapping && candidates.values.empty() && written_variables_.contains(path.front());
      return !candidates.get_all_values().empty() && !is_set && !is_loop_counter(path.front()) &&
             can_provide_variable(element, path.front(), is_for_mapping);
    };
    widen_domains(get_domains(&element).inputs, extract_domains(domains, is_provided));
  }

  /// Applies the transfer function of `element`, in the reverse order of its execution: outputs, content, then inputs.
  void update_element(const Element& element) {
    if (element.is(ElementType::Flow)) {
      update_flow(element);
      return;
    }
    InputDomains domains = collect_successor_domains(element);
    InputDomains results = element.multi_instance ? infer_instance_results(element, domains) : InputDomains();
    InputDomains mapped_domains = propagate_through_mappings(element.outputs, domains);
    merge_domains(mapped_domains, propagate_through_mappings(element.outputs, results));
    merge_domains(mapped_domains, results);
    if (element.work_kind == WorkKind::Script) {
      merge_domains(domains, mapped_domains);
      mapped_domains = propagate_through_mappings(make_script_mapping(element), domains);
    }
    claim_inputs(element, domains, false);
    claim_inputs(element, mapped_domains, true);
    InputDomains inner_domains;
    if (element.is_scope() || diagram_.find_called_process(element) != nullptr) {
      update_scope(element, domains, std::move(mapped_domains), inner_domains);
    } else {
      inner_domains = std::move(mapped_domains);
    }
    if (element.trigger == Trigger::Condition) {
      widen_domains(get_domains(&element).inputs, infer_expression_inputs(element.condition, boolean_candidates));
      merge_domains(inner_domains, infer_expression_inputs(element.condition));
    }
    merge_domains(inner_domains, infer_element_inputs(element));
    merge_domains(domains, collect_attached_event_domains(element, false));
    if (!element.is(ElementType::Process)) {
      widen_domains(get_domains(&element).while_active, domains);
      widen_domains(get_domains(&element).while_active, inner_domains);
    }
    merge_domains(domains, propagate_through_mappings(element.inputs, inner_domains));
    if (element.work_kind != WorkKind::Call || element.propagates_all_inputs) merge_domains(domains, inner_domains);
    if (element.work_kind == WorkKind::Call) merge_domains(domains, infer_element_inputs(element));
    if (element.multi_instance) {
      widen_domains(get_domains(&element).while_active, domains);
      update_multi_instance(element, domains);
    }
    widen_domains(get_domains(&element).at_entry, domains);
    // The start event provides every variable that no other element does.
    if (element.is(ElementType::Start) && element.scope->is(ElementType::Process) &&
        (element.outputs.empty() || !element.is_camunda_8 ||
         (element.trigger != Trigger::Message && element.trigger != Trigger::Signal)))
      widen_domains(get_domains(&element).inputs, domains);
  }

  const Diagram& diagram_;
  std::vector<ElementDomains> element_domains_;
  Elements compensation_handlers_;
  std::set<std::string> internal_variables_;  ///< The diagram counts or collects these itself.
  std::set<std::string> written_variables_;
  bool has_changed_ = true;
};

}  // namespace

std::vector<DataFlowFacts> analyze_dataflow(const Diagram& diagram) { return DataFlowAnalysis(diagram).take_facts(); }

}  // namespace cordon::bpmn
