#include "slice/product/rejection_explainer.hpp"

#include <fmt/format.h>

#include "slice/product/scoped_flag.hpp"

namespace cordon::slice {
namespace {

std::string describe_body_guard(const BodyGuard& guard, const std::string& model_suffix) {
  if (guard.is_requirement) return fmt::format("the cordon::require at {} is false", format_guard_location(guard));
  return fmt::format("the rule{} returns cordon::disabled(){}", model_suffix,
                     guard.line == 0 ? "" : " at " + format_guard_location(guard));
}

}  // namespace

RejectionExplainer::RejectionExplainer(GeneratorParts generator, TermRef term, ModelValuation valuation,
                                       const dsl::InvocationPattern& requested)
    : generator_(generator),
      term_(term),
      valuation_(valuation),
      requested_(requested),
      requested_label_{requested.action} {
  for (const dsl::Expr& slot : requested.slots)
    requested_label_.slots.push_back(slot.is(dsl::Expr::Op::Literal) ? slot.value : Value());
}

std::vector<RejectionReason> RejectionExplainer::explain_request(CallEnumerator::PositionCalls& position_calls) && {
  if (!check_scenario()) return std::move(reasons_);
  const auto found = std::ranges::find(position_calls.entries, requested_.action,
                                       [](const auto* candidate) { return &candidate->entry->action; });
  CORDON_ASSERT(found != position_calls.entries.end());
  CallEnumerator::PositionCalls::ActionEntry& action_entry = **found;
  explain_matching_calls(generator_.call_enumerator.get_action_calls(action_entry, valuation_.data));
  if (reasons_.empty()) {
    for (const ArgumentQuery& query : action_entry.queries) explain_missing_call(query);
  }
  return std::move(reasons_);
}

bool RejectionExplainer::check_scenario() {
  TermEvaluator& evaluator = generator_.evaluator;
  evaluator.begin_step();
  const ScopedFlag match_wildcards(evaluator.should_match_wildcards);
  evaluator.explain_rejection(term_, requested_label_, reasons_);
  return !evaluator.compute_derivatives(term_, requested_label_).empty();
}

void RejectionExplainer::explain_matching_calls(const ActionCalls& action_calls) {
  const Action& action = *action_calls.action;
  dsl::InvocationPattern inputs = requested_;
  std::ranges::fill(std::span(inputs.slots).subspan(action.get_output_slot(0)), dsl::Expr());
  for (const ActionCalls::Group& group : action_calls.groups) {
    for (const ActionCalls::Call& call : group.calls) {
      if (!match_step(inputs, {&action, call.slots}, true)) continue;
      ActionCalls::Group single_call = make_call_group(group.choice, action, {extract_inputs(action, call.slots)});
      single_call.calls.front() = call;
      explain_call(action_calls, single_call);
    }
  }
}

void RejectionExplainer::explain_missing_call(const ArgumentQuery& query) {
  const auto matches_request = [&](const dsl::InvocationPattern* pattern) {
    return match_step(*pattern, requested_label_, true).has_value();
  };
  if (query.is_unconstrained() || !std::ranges::all_of(query.enabled_call.patterns, matches_request)) return;
  if (std::optional<std::string> reason = find_failing_guard(generator_.models, query.choice, valuation_.data)) {
    reasons_.push_back({{}, *std::move(reason)});
  } else if (BodyGuardChecker(generator_.models)
                 .is_always_disabled(*requested_.action, query.choice, valuation_.data)) {
    reasons_.push_back({{}, describe_body_guard(generator_.models.last_body_guard, "")});
  } else if (std::optional<RejectionReason> violation =
                 query.find_domain_violation(generator_.models, valuation_.data, requested_label_)) {
    reasons_.push_back(*std::move(violation));
  }
}

void RejectionExplainer::explain_call(const ActionCalls& action_calls, const ActionCalls::Group& single_call) {
  const ActionCalls::Call& call = single_call.calls.front();
  if (single_call.choice.rules.empty()) {
    explain_step({action_calls.action, call.slots}, call.participant_sets, valuation_);
    return;
  }
  Buffer<char> states;
  for (std::size_t rule_index = 0; rule_index < single_call.choice.rules.size(); ++rule_index) {
    generator_.models.last_body_guard = {};
    fire_group(generator_.models, action_calls, single_call, rule_index, valuation_.data, states);
    if (!generator_.models.entries.empty()) continue;
    reasons_.push_back({{}, explain_disabled_rule(action_calls, single_call, rule_index)});
    return;
  }
  const auto explain_outcome = [&](const CallOutcome& step, const CompositeState::ComponentStates& component_states,
                                   ModelSet accepting) {
    const std::optional<Label> label = generator_.transition_cache.make_label(step);
    if (!label) {
      reasons_.push_back({{}, "the models give different answers"});
      return;
    }
    Buffer<char> data;
    CompositeState::join_components(component_states, data);
    explain_step(*label, call.participant_sets, {to_bytes(data), accepting});
  };
  generator_.outcome_enumerator.for_each_outcome(action_calls, single_call, valuation_, explain_outcome);
}

std::string RejectionExplainer::explain_disabled_rule(const ActionCalls& action_calls,
                                                      const ActionCalls::Group& single_call, std::size_t rule_index) {
  CompositeState& models = generator_.models;
  const std::size_t component_index = single_call.choice.rules[rule_index].component_index;
  const auto format_model_suffix = [&](std::string_view preposition) -> std::string {
    const auto& components = models.composition.components;
    return components.size() > 1
               ? fmt::format(" {} {}", preposition, components[component_index].model->get_description().name)
               : "";
  };
  if (models.filtered_count != 0) {
    return fmt::format("the filter '{}'{} leaves out the state that it leads to",
                       find_failing_filter(action_calls, single_call, rule_index), format_model_suffix("of"));
  }
  Buffer<char> guard_reason;
  models.get_instance(component_index)
      .explain_disabled(models.split_components(valuation_.data)[component_index],
                        single_call.make_batch(rule_index, action_calls.ref_parameter_mask), guard_reason);
  if (guard_reason.empty()) return describe_body_guard(models.last_body_guard, format_model_suffix("of"));
  return std::string(to_bytes(guard_reason)) + format_model_suffix("in");
}

std::string RejectionExplainer::find_failing_filter(const ActionCalls& action_calls,
                                                    const ActionCalls::Group& single_call, std::size_t rule_index) {
  CompositeState& models = generator_.models;
  Buffer<char> states;
  const ScopedFlag ignore_filters(models.should_ignore_filters);
  fire_group(models, action_calls, single_call, rule_index, valuation_.data, states);
  const Outcome& outcome = models.entries[0];
  const Bytes target_state(states.begin() + outcome.state_offset, outcome.state_size);
  return models.find_failing_filter(single_call.choice.rules[rule_index].component_index, target_state).value_or("");
}

void RejectionExplainer::explain_step(const Label& label, const std::vector<IdSet>& participant_sets,
                                      const ModelValuation& target_valuation) {
  if (!match_step(requested_, label, true)) {
    reasons_.push_back({{}, fmt::format("the model answers {}", label.format_step())});
    return;
  }
  // The step is taken only for its effect on `last_rejection`.
  generator_.evaluator.last_rejection = {};
  generator_.transition_cache.compute_next_positions(term_, label, participant_sets, target_valuation);
  std::vector<RejectionReason> term_reasons;
  generator_.evaluator.explain_rejection(term_, label, term_reasons);
  if (term_reasons.empty()) term_reasons.push_back(generator_.evaluator.last_rejection);
  for (const RejectionReason& rejection : term_reasons) {
    if (rejection.message.empty()) continue;
    reasons_.push_back(
        {rejection.location, fmt::format("the step would be {}, and {}", label.format_step(), rejection.message)});
  }
}

}  // namespace cordon::slice
