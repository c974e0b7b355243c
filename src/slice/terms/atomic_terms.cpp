// The terms that have no operands: terminals, single steps and model programs.

#include <fmt/format.h>

#include "dsl/evaluate.hpp"
#include "slice/terms/term_evaluator.hpp"
#include "support/text.hpp"

namespace cordon::slice {
namespace {

class TerminalTerm final : public Term {
 public:
  explicit TerminalTerm(TermKind kind) {
    is_epsilon_closed = true;
    is_at_depth_limit = kind == TermKind::DepthLimit;
    if (kind == TermKind::Epsilon) acceptance_conditions = {0};
  }
};

class FailTerm final : public Term {
 public:
  explicit FailTerm(std::string message) : message_(std::move(message)) {
    is_epsilon_closed = true;
    failure_message = &message_;
  }

 private:
  std::string message_;
};

bool constrains_slots(const dsl::InvocationPattern& pattern) {
  return !std::ranges::all_of(pattern.slots, &dsl::Expr::is_wildcard);
}

/// Takes one step that matches one of its patterns.
class InvocationTerm final : public Term {
 public:
  InvocationTerm(std::vector<dsl::InvocationPattern> patterns, SourceRange location, IdSet participants = {},
                 std::vector<std::string> requirements = {})
      : patterns_(std::move(patterns)),
        location_(location),
        participants_(std::move(participants)),
        requirements_(std::move(requirements)) {
    is_epsilon_closed = true;
    for (const dsl::InvocationPattern& pattern : patterns_) first_set.add(pattern.action->id);
    collect_pattern_variables(patterns_, free_variables);
    for (const dsl::InvocationPattern& pattern : patterns_) add_retained_values(pattern.retained_values);
  }

  void collect_enabled_calls(TermEvaluator& /*evaluator*/, std::uint32_t action_id,
                             EnabledCalls& enabled_calls) const override {
    for (const dsl::InvocationPattern& pattern : patterns_) {
      if (pattern.action->id != action_id) continue;
      enabled_calls.push_back({.participants = participants_});
      if (constrains_slots(pattern)) enabled_calls.back().patterns.push_back(&pattern);
    }
  }
  void compute_derivatives(TermEvaluator& evaluator, const Label& step, Derivatives& derivatives) const override {
    for (const dsl::InvocationPattern& pattern : patterns_) {
      if (auto bindings = match_step(pattern, step, evaluator.should_match_wildcards))
        derivatives.push_back({evaluator.terms.get_epsilon(), *bindings, participants_, requirements_});
    }
  }
  TermRef substitute_bindings(TermEvaluator& evaluator, const dsl::Bindings& bindings) const override {
    return evaluator.terms.make_invocation(substitute_in_patterns(patterns_, bindings), location_);
  }
  void explain_rejection(TermEvaluator& /*evaluator*/, const Label& /*step*/,
                         std::vector<RejectionReason>& reasons) const override {
    const dsl::InvocationPattern& pattern = patterns_.front();
    Label expected_label{pattern.action};
    for (const dsl::Expr& slot : pattern.slots)
      expected_label.slots.push_back(slot.is(dsl::Expr::Op::Literal) ? slot.value : Value());
    const bool is_literal =
        std::ranges::all_of(pattern.slots, [](const dsl::Expr& slot) { return slot.is(dsl::Expr::Op::Literal); });
    const std::string text =
        expected_label.get_result().is_wildcard() ? expected_label.format_call() : expected_label.format_step();
    reasons.push_back(
        {location_,
         "the scenario expects " + (is_literal && patterns_.size() == 1 ? text : std::string(location_.get_text())),
         &pattern});
  }

 private:
  std::vector<dsl::InvocationPattern> patterns_;
  SourceRange location_;
  IdSet participants_;
  std::vector<std::string> requirements_;
};

/// Takes one step that matches none of its patterns: `_` or `!`.
class AnyExceptTerm final : public Term {
 public:
  AnyExceptTerm(const IdSet& actions, std::vector<dsl::InvocationPattern> patterns, SourceRange location)
      : patterns_(std::move(patterns)), location_(location) {
    is_epsilon_closed = true;
    first_set = actions;
    for (const dsl::InvocationPattern& pattern : patterns_) {
      if (!constrains_slots(pattern)) first_set = first_set - IdSet(pattern.action->id);
    }
    collect_pattern_variables(patterns_, free_variables);
    for (const dsl::InvocationPattern& pattern : patterns_) add_retained_values(pattern.retained_values);
  }

  void collect_enabled_calls(TermEvaluator& /*evaluator*/, std::uint32_t action_id,
                             EnabledCalls& enabled_calls) const override {
    enabled_calls.emplace_back();
    for (const dsl::InvocationPattern& pattern : patterns_) {
      if (pattern.action->id == action_id) enabled_calls.back().excluded_patterns.push_back(&pattern);
    }
  }
  void compute_derivatives(TermEvaluator& evaluator, const Label& step, Derivatives& derivatives) const override {
    const auto matches_step = [&](const dsl::InvocationPattern& pattern) {
      return match_step(pattern, step).has_value();
    };
    if (std::ranges::none_of(patterns_, matches_step)) derivatives.push_back({evaluator.terms.get_epsilon()});
  }
  TermRef substitute_bindings(TermEvaluator& evaluator, const dsl::Bindings& bindings) const override {
    return evaluator.terms.make_any_except(first_set, substitute_in_patterns(patterns_, bindings), location_);
  }
  void explain_rejection(TermEvaluator& /*evaluator*/, const Label& step,
                         std::vector<RejectionReason>& reasons) const override {
    const bool is_excluded = std::ranges::contains(patterns_, step.action, &dsl::InvocationPattern::action);
    reasons.push_back(
        {location_, is_excluded ? "the scenario rules it out" : "it is not in the configs of this part's machine"});
  }

 private:
  std::vector<dsl::InvocationPattern> patterns_;
  SourceRange location_;
};

/// Checks the `return` half of an action. The whole action is one step, so this term only inspects the last step.
class ReturnTerm final : public Term {
 public:
  ReturnTerm(std::vector<dsl::InvocationPattern> patterns, SourceRange location)
      : patterns_(std::move(patterns)), location_(location) {
    collect_pattern_variables(patterns_, free_variables);
    for (const dsl::InvocationPattern& pattern : patterns_) add_retained_values(pattern.retained_values);
  }

  void compute_epsilon_closure(TermEvaluator& evaluator, const ModelValuation& /*valuation*/,
                               ClosureResults& branches) const override {
    const Label* step = evaluator.access_last_step();
    if (step == nullptr) return;
    for (const dsl::InvocationPattern& pattern : patterns_) {
      if (auto bindings = match_step(pattern, *step)) {
        branches.push_back({.term = evaluator.terms.get_epsilon(), .bindings = *bindings});
      } else {
        evaluator.last_rejection = {location_, "the scenario expects " + std::string(location_.get_text())};
        if (match_step(pattern, *step, true)) evaluator.unmatched_returns.push_back(&pattern);
      }
    }
  }
  TermRef substitute_bindings(TermEvaluator& evaluator, const dsl::Bindings& bindings) const override {
    return evaluator.terms.make_return(substitute_in_patterns(patterns_, bindings), location_);
  }

 private:
  std::vector<dsl::InvocationPattern> patterns_;
  SourceRange location_;
};

/// Takes any number of the steps of a model program. The product fires the rules; this term only names the model as a
/// participant.
class ModelProgramTerm final : public Term {
 public:
  ModelProgramTerm(const dsl::ModelProgram& program, const dsl::ActionTable& action_table, std::uint32_t participant_id,
                   SourceRange location)
      : program_(program), action_table_(action_table), participants_(participant_id), location_(location) {
    is_epsilon_closed = true;
    first_set = program.actions;
    acceptance_conditions = {program.model ? ModelSet{1} << *program.model : 0};
  }

  void collect_enabled_calls(TermEvaluator& /*evaluator*/, std::uint32_t /*action_id*/,
                             EnabledCalls& enabled_calls) const override {
    enabled_calls.push_back({.participants = participants_});
  }
  void compute_derivatives(TermEvaluator& /*evaluator*/, const Label& step, Derivatives& derivatives) const override {
    if (!find_config_violation(step)) derivatives.push_back({.term = this, .participants = participants_});
  }
  void explain_rejection(TermEvaluator& /*evaluator*/, const Label& step,
                         std::vector<RejectionReason>& reasons) const override {
    const dsl::Config& config = *program_.config;
    if (first_set.contains(step.action->id)) {
      reasons.push_back(find_config_violation(step).value_or(RejectionReason()));
      return;
    }
    const auto is_of_model = [&](const auto& rule) { return rule.model_index == program_.model; };
    if (config.get_actions().contains(step.action->id) &&
        std::ranges::any_of(action_table_[step.action->id].rules, is_of_model)) {
      reasons.push_back({location_, "its rule belongs to a feature that is not selected"});
      return;
    }
    reasons.push_back({location_, config.get_actions().contains(step.action->id)
                                      ? "this model has no rule for it"
                                      : fmt::format("it is not an action of '{}'", config.name)});
  }

 private:
  /// Checks the config's constraints on what only the outcome of `step` shows: fresh handles, and outputs.
  std::optional<RejectionReason> find_config_violation(const Label& step) const {
    const dsl::Config& config = *program_.config;
    for (const Value& handle : step.fresh_handles) {
      const auto bound = config.bounds.find(handle.text);
      if (bound != config.bounds.end() && handle.number > bound->second.value)
        return RejectionReason{bound->second.span, "it would make one too many"};
    }
    const std::shared_ptr<const dsl::StatementList>& where_clause =
        config.declarations.at(step.action->id).value.where_clause;
    const std::vector<Parameter>& parameters = step.action->parameters;
    if (!where_clause || std::ranges::all_of(parameters, &Parameter::is_input)) return {};
    dsl::Bindings values;
    for (std::size_t i = 0; i < parameters.size(); ++i) {
      values.bind(action_table_[step.action->id].parameters[i],
                  step.slots[parameters[i].is_input() ? i : step.action->get_output_slot(i)]);
    }
    for (const dsl::GuardedStatement& statement : *where_clause) {
      if (statement.is_constraint() && dsl::evaluate_condition(statement.to_condition(), {&values}) == false)
        return RejectionReason{statement.span, "its values are outside this domain"};
    }
    return {};
  }

  const dsl::ModelProgram& program_;
  const dsl::ActionTable& action_table_;
  IdSet participants_;
  SourceRange location_;
};

}  // namespace

TermRef TermFactory::make_terminal(TermKind kind) {
  TermKey key(kind);
  return intern_term<TerminalTerm>(key, kind);
}

TermRef TermFactory::get_terminal(TermRef terminal_term, ModelSet accepting) const {
  if (terminal_term->failure_message != nullptr) return terminal_term;
  if (terminal_term->is_accepting(accepting)) return epsilon_;
  return terminal_term->is_at_depth_limit ? depth_limit_ : empty_;
}

TermRef TermFactory::make_fail(const std::string& message) {
  return intern_term<FailTerm>(TermKey(TermKind::Fail).add(message), message);
}

TermRef TermFactory::make_invocation(std::vector<dsl::InvocationPattern> patterns, SourceRange location) {
  TermKey key = make_location_key(TermKind::Invocation, location);
  key.add(patterns);
  return intern_term<InvocationTerm>(key, std::move(patterns), location);
}

TermRef TermFactory::make_any_except(const IdSet& actions, std::vector<dsl::InvocationPattern> patterns,
                                     SourceRange location) {
  TermKey key = make_location_key(TermKind::AnyExcept, location);
  key.add(actions).add(patterns);
  return intern_term<AnyExceptTerm>(key, actions, std::move(patterns), location);
}

TermRef TermFactory::make_replay(const Label& label, std::span<const Value> retained_values) {
  dsl::InvocationPattern exact_pattern{label.action, {}, {}, {std::from_range, retained_values}};
  for (const Value& value : label.slots) exact_pattern.slots.push_back(dsl::Expr::make_literal(value));
  const IdSet participants =
      label.fired_models == 0 ? IdSet() : IdSet(intern_participant({nullptr, label.fired_models}));
  return intern_term<InvocationTerm>(
      TermKey(TermKind::Replay).add(exact_pattern).add(participants).add(label.requirements),
      std::vector{exact_pattern}, SourceRange(), participants, label.requirements);
}

TermRef TermFactory::make_return(std::vector<dsl::InvocationPattern> patterns, SourceRange location) {
  TermKey key = make_location_key(TermKind::Return, location);
  key.add(patterns);
  return intern_term<ReturnTerm>(key, std::move(patterns), location);
}

TermRef TermFactory::make_model_program(const dsl::ModelProgram& program, const dsl::ActionTable& action_table,
                                        SourceRange location) {
  const std::uint32_t id = intern_participant({&program, program.model ? ModelSet{1} << *program.model : 0});
  return intern_term<ModelProgramTerm>(TermKey(TermKind::ModelProgram).add(id), program, action_table, id, location);
}

}  // namespace cordon::slice
