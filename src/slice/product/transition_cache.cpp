#include "slice/product/transition_cache.hpp"

#include "slice/product/label_refiner.hpp"
#include "slice/product/wildcard_rows.hpp"
#include "value/packing.hpp"

namespace cordon::slice {
namespace {

/// Unpacks the outputs, the result and the annotations of a rule's `response` into a label.
Label decode_response(const Action& action, Row slots, Bytes response, bool delegates_result) {
  Label label{&action, std::move(slots)};
  for (std::size_t i = 0; i < action.parameters.size() && !delegates_result; ++i) {
    if (action.parameters[i].is_output())
      label.slots[action.get_output_slot(i)] = unpack_value(response, *action.parameters[i].type);
  }
  if (action.has_result && !delegates_result) label.slots.back() = unpack_value(response, *action.result_type);
  while (!response.empty()) {
    const Bytes annotation = unpack_sized_bytes(response);
    const std::string text(annotation.substr(1));
    switch (static_cast<StepAnnotation>(annotation.front())) {
      case StepAnnotation::Requirement: label.requirements.push_back(text); break;
      case StepAnnotation::FreshHandle:
        label.fresh_handles.push_back(
            {.kind = Value::Kind::Handle, .number = std::stoul(text), .text = text.substr(text.find(' ') + 1)});
        break;
      case StepAnnotation::Throws:
        std::fill(label.slots.begin() + static_cast<std::ptrdiff_t>(action.get_output_slot(0)), label.slots.end(),
                  Value());
        label.slots.back() = {.kind = Value::Kind::Thrown, .text = text};
        break;
      case StepAnnotation::Unchecked: label.slots.back() = {}; break;
      case StepAnnotation::UncheckedOutput: label.slots[action.get_output_slot(std::stoul(text))] = {}; break;
      case StepAnnotation::Requester: label.requesting_threads.push_back(text); break;
      case StepAnnotation::Discharged: label.discharged_obligations.push_back(text); break;
    }
  }
  return label;
}

}  // namespace

std::optional<Label> TransitionCache::make_label(const CallOutcome& step) const {
  Label joint_label{step.action_calls.action, step.group.calls[step.call_index].slots};
  for (std::size_t rule_index = 0; rule_index < step.responses.size(); ++rule_index) {
    const RuleChoice::Rule selected_rule = step.group.choice.rules[rule_index];
    const ModelComposition::Component& component = models_.composition.components[selected_rule.component_index];
    Label component_label =
        decode_response(*joint_label.action, step.group.calls[step.call_index].slots,
                        models_.get_response_bytes(step.responses[rule_index]),
                        component.model->get_description().rules[selected_rule.rule_index].delegates_result);
    std::optional<Row> slots = unify(joint_label.slots, component_label.slots);
    if (!slots) return {};
    joint_label.slots = *std::move(slots);
    joint_label.fired_models |= ModelSet{1} << component.model_index;
    append_moved(joint_label.requesting_threads, std::move(component_label.requesting_threads));
    for (const std::string& key : component_label.discharged_obligations)
      joint_label.discharged_obligations.push_back(component.make_obligation_key(key));
    append_moved(joint_label.requirements, std::move(component_label.requirements));
    append_moved(joint_label.fresh_handles, std::move(component_label.fresh_handles));
  }
  joint_label.fresh_handles = Value::make_collection(Value::Kind::Set, std::move(joint_label.fresh_handles)).items;
  if (step.group.has_free_inputs) reject_fresh_value_collision(joint_label);
  return joint_label;
}

TransitionCache::InternedLabel TransitionCache::intern_label(const CallOutcome& step) {
  std::uint32_t response = step.responses.empty() ? 0 : step.responses.front();
  if (step.responses.size() > 1) {
    response =
        joint_response_ids_.try_emplace({step.responses.begin(), step.responses.end()}, joint_response_ids_.size())
            .first->second;
  }
  const std::pair key(step.group.first_call_id + step.call_index, response);
  if (const auto found = labels_.find(key); found != labels_.end()) return found->second;
  InternedLabel interned;
  if (std::optional<Label> label = make_label(step)) {
    interned.id = slicer_.labels.intern(*std::move(label));
    interned.label = &slicer_.labels[interned.id];
    interned.has_free_values = has_free_values(*interned.label);
  }
  labels_[key] = interned;
  return interned;
}

ClosureResults TransitionCache::compute_next_positions(TermRef source_term, const Label& label,
                                                       const std::vector<IdSet>& participant_sets,
                                                       const ModelValuation& target_valuation) {
  evaluator_.begin_step(&label);
  std::vector<TermRef> derived_terms;
  std::vector<std::string> requirements;
  for (Derivative& derivative : evaluator_.compute_derivatives(source_term, label)) {
    if (!std::ranges::contains(participant_sets, derivative.participants)) continue;
    derived_terms.push_back(derivative.term);
    append_moved(requirements, std::move(derivative.requirements));
  }
  if (derived_terms.empty()) return {};
  ClosureResults branches =
      evaluator_.compute_epsilon_closure(evaluator_.terms.make_choice(derived_terms), target_valuation);
  for (ClosureResult& branch : branches) branch.requirements.append_range(requirements);
  std::ranges::sort(branches, {}, [](const ClosureResult& branch) {
    return branch.change ? std::optional<Bytes>(branch.change->data) : std::nullopt;
  });
  return branches;
}

void TransitionCache::append_successors(const ClosureResults& branches, InternedLabel interned, Successor target_data,
                                        Successors& successors) {
  for (const ClosureResult& branch : branches) {
    Successor successor{interned.id, branch.term->id, target_data.offset, target_data.size};
    if (!branch.requirements.empty()) {
      Label annotated_label = *interned.label;
      annotated_label.requirements.append_range(branch.requirements);
      successor.label = slicer_.labels.intern(std::move(annotated_label));
    }
    if (branch.change) {
      successor.offset = static_cast<std::uint32_t>(successors.data.size());
      successor.size = static_cast<std::uint32_t>(branch.change->data.size());
      successors.data.append(branch.change->data.data(), successor.size);
    }
    successors.steps.push_back(successor);
  }
}

void TransitionCache::append_refined_successors(TermRef source_term, std::vector<Label> labels,
                                                const std::vector<IdSet>& participant_sets, Successor target_data,
                                                const ModelValuation& target_valuation, Successors& successors) {
  for (Label& label : labels) {
    const LabelId id = slicer_.labels.intern(std::move(label));
    const InternedLabel interned{id, &slicer_.labels[id]};
    append_successors(compute_next_positions(source_term, *interned.label, participant_sets, target_valuation),
                      interned, target_data, successors);
  }
}

bool TransitionCache::add_successors(TermRef source_term, Bytes source_data, const CallOutcome& step,
                                     Successor target_data, const ModelValuation& target_valuation,
                                     Successors& successors, CachedTransition& cached) {
  const InternedLabel interned = intern_label(step);
  cached.position = CachedTransition::no_position;
  if (interned.label == nullptr) return true;
  const std::tuple key(source_term->id, step.group.first_call_id + step.call_index, interned.id,
                       target_valuation.accepting_models);
  if (const auto found = transitions_.find(key); found != transitions_.end()) {
    std::tie(cached.label, cached.position) = found->second;
    if (cached.position != CachedTransition::no_position)
      successors.steps.push_back({cached.label, cached.position, target_data.offset, target_data.size});
    return true;
  }
  const std::vector<IdSet>& participant_sets = step.group.calls[step.call_index].participant_sets;
  LabelRefiner refiner({slicer_, evaluator_, models_, *this}, source_term, source_data, participant_sets,
                       target_valuation);
  if (std::optional labels = interned.has_free_values ? refiner.refine_label(*interned.label) : std::nullopt) {
    append_refined_successors(source_term, *std::move(labels), participant_sets, target_data, target_valuation,
                              successors);
    return false;
  }
  const ClosureResults branches =
      compute_next_positions(source_term, *interned.label, participant_sets, target_valuation);
  if (branches.empty()) refiner.reject_comparison_with_constant(*interned.label);
  append_successors(branches, interned, target_data, successors);
  if (evaluator_.has_read_data()) return false;
  if (!branches.empty()) {
    cached.label = successors.steps.end()[-1].label;
    cached.position = branches.front().term->id;
  }
  if (transitions_.size() == max_cached_transitions) transitions_.clear();
  transitions_[key] = {cached.label, cached.position};
  return true;
}

void TransitionCache::add_unmodelled_successors(TermRef source_term, const ActionCalls& action_calls,
                                                const ActionCalls::Group& group, std::uint32_t call_index,
                                                const ModelValuation& valuation, Successors& successors) {
  const Successor unchanged_target{LabelId{}, 0, 0, Successor::unchanged_data};
  const std::vector<IdSet>& participant_sets = group.calls[call_index].participant_sets;
  const InternedLabel wildcard_label = intern_label({action_calls, group, call_index, {}});
  // A scenario that no model slices keeps its wildcards, and so does an action that a model may take later.
  const bool can_bind_variables = wildcard_label.has_free_values && slicer_.running_models != 0 &&
                                  slicer_.script.get_action_table()[action_calls.action->id].rules.empty();
  LabelRefiner refiner({slicer_, evaluator_, models_, *this}, source_term, valuation.data, participant_sets, valuation);
  const auto append_step = [&](Label label) {
    refiner.bind_variables(label, can_bind_variables);
    append_refined_successors(source_term, {std::move(label)}, participant_sets, unchanged_target, valuation,
                              successors);
  };
  if (can_bind_variables || std::ranges::any_of(wildcard_label.label->slots, &Value::contains_symbolic)) {
    append_step(*wildcard_label.label);
  } else {
    append_successors(compute_next_positions(source_term, *wildcard_label.label, participant_sets, valuation),
                      wildcard_label, unchanged_target, successors);
  }
  if (evaluator_.unmatched_returns.empty()) return;

  // The scenario branches on a `return` next, so each result that it names gets a step of its own.
  params::ArgumentConstraints constraints = slicer_.make_constraints(action_calls.action->location);
  constraints.description = format_call_signature(*action_calls.action);
  std::map<Row, std::vector<IdSet>> rows;
  for (const dsl::InvocationPattern* pattern : evaluator_.unmatched_returns) {
    for (Row& row : narrow_rows({wildcard_label.label->slots}, *pattern, constraints))
      rows[std::move(row)] = participant_sets;
  }
  split_overlaps(rows, constraints);
  for (const auto& entry : rows) append_step({action_calls.action, entry.first});
}

void TransitionCache::clear() {
  std::ranges::fill(recent_, CachedTransition());
  transitions_.clear();
  labels_.clear();
}

}  // namespace cordon::slice
