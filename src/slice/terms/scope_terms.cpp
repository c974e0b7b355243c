// The terms for `let` and `bind`.

#include <range/v3/range/conversion.hpp>
#include <range/v3/view/filter.hpp>

#include "dsl/evaluate.hpp"
#include "slice/terms/term_evaluator.hpp"

namespace cordon::slice {
namespace {

bool share_variable(const dsl::Variables& lhs, const dsl::Variables& rhs) {
  return std::ranges::find_first_of(lhs, rhs) != lhs.end();
}

/// Substitutes the values that its variables are bound to into its body. `conditions_` wait for those values.
class LetTerm final : public Term {
 public:
  LetTerm(dsl::Variables bound_variables, dsl::StatementList conditions, TermRef body)
      : bound_variables_(std::move(bound_variables)), conditions_(std::move(conditions)), body_(body) {
    copy_attributes_from(body);
    is_epsilon_closed = body->is_epsilon_closed && conditions_.empty();
    for (const dsl::GuardedStatement& statement : conditions_) {
      for (const dsl::Variable* variable : statement.collect_variables())
        dsl::insert_variable(free_variables, variable);
    }
    std::erase_if(free_variables,
                  [&](const dsl::Variable* variable) { return std::ranges::contains(bound_variables_, variable); });
  }

  void compute_epsilon_closure(TermEvaluator& evaluator, const ModelValuation& valuation,
                               ClosureResults& branches) const override {
    for (ClosureResult& branch : evaluator.compute_epsilon_closure(body_, valuation)) {
      const dsl::Bindings values = branch.bindings.extract(bound_variables_);
      std::optional<dsl::StatementList> undecided = check_conditions(evaluator, values, branch);
      if (!undecided) continue;
      if (values.empty()) {
        branch.term = evaluator.terms.make_let(bound_variables_, *std::move(undecided), branch.term);
        branches.push_back(std::move(branch));
        continue;
      }
      // The values may decide conditions that wait in a nested `let`.
      const TermRef substituted_term = evaluator.terms.make_let(bound_variables_, *std::move(undecided),
                                                                evaluator.substitute_bindings(branch.term, values));
      for (ClosureResult& next : evaluator.compute_epsilon_closure(substituted_term, branch.get_valuation(valuation))) {
        if (std::optional<ClosureResult> combined = branch.compose_with(std::move(next)))
          branches.push_back(*std::move(combined));
      }
    }
  }
  void collect_enabled_calls(TermEvaluator& evaluator, std::uint32_t action_id,
                             EnabledCalls& enabled_calls) const override {
    enabled_calls = evaluator.get_enabled_calls(body_, action_id);
  }
  void compute_derivatives(TermEvaluator& evaluator, const Label& step, Derivatives& derivatives) const override {
    derivatives = evaluator.compute_derivatives(body_, step);
    for (Derivative& derivative : derivatives) {
      const dsl::Bindings values = derivative.bindings.extract(bound_variables_);
      derivative.term = wrap_substituted(evaluator, derivative.term, values);
    }
  }
  TermRef substitute_bindings(TermEvaluator& evaluator, const dsl::Bindings& bindings) const override {
    return wrap_substituted(evaluator, body_, bindings);
  }
  void explain_rejection(TermEvaluator& evaluator, const Label& step,
                         std::vector<RejectionReason>& reasons) const override {
    evaluator.explain_rejection(body_, step, reasons);
  }

 private:
  /// Evaluates this term's conditions and those of `branch` under `values`. Returns the undecided conditions on this
  /// term's variables, and leaves the other undecided ones in `branch`. Returns nothing if a condition is false.
  std::optional<dsl::StatementList> check_conditions(TermEvaluator& evaluator, const dsl::Bindings& values,
                                                     ClosureResult& branch) const {
    dsl::StatementList conditions = conditions_;
    append_moved(conditions, std::exchange(branch.pending_conditions, {}));
    dsl::StatementList undecided;
    bool is_satisfiable = true;
    for (dsl::GuardedStatement& statement : dsl::reduce_statements(conditions, {&values})) {
      const std::optional<bool> truth = dsl::evaluate_condition(statement.to_condition());
      if (truth == true) continue;
      if (truth == false) {
        evaluator.last_rejection = {statement.span, "this condition does not hold"};
        is_satisfiable = false;
      } else if (share_variable(statement.collect_variables(), bound_variables_)) {
        undecided.push_back(std::move(statement));
      } else {
        branch.pending_conditions.push_back(std::move(statement));
      }
    }
    if (!is_satisfiable) return {};
    return undecided;
  }

  TermRef wrap_substituted(TermEvaluator& evaluator, TermRef body, const dsl::Bindings& values) const {
    return evaluator.terms.make_let(bound_variables_, dsl::reduce_statements(conditions_, {&values}),
                                    evaluator.substitute_bindings(body, values));
  }

  dsl::Variables bound_variables_;
  dsl::StatementList conditions_;
  TermRef body_;
};

/// Behaves as its body, except that a step of an action that the patterns name must match one of them.
class BindTerm final : public Term {
 public:
  BindTerm(std::vector<dsl::InvocationPattern> patterns, TermRef body, TermRef matcher)
      : patterns_(std::move(patterns)), body_(body), matcher_(matcher) {
    copy_attributes_from(body);
    add_free_variables(matcher);
    is_epsilon_closed = body->is_epsilon_closed && !first_set.empty();
  }

  void compute_epsilon_closure(TermEvaluator& evaluator, const ModelValuation& valuation,
                               ClosureResults& branches) const override {
    branches = evaluator.compute_epsilon_closure(body_, valuation);
    for (ClosureResult& branch : branches) {
      if (!branch.term->first_set.empty()) branch.term = evaluator.terms.make_bind(patterns_, branch.term);
    }
  }
  void collect_enabled_calls(TermEvaluator& evaluator, std::uint32_t action_id,
                             EnabledCalls& enabled_calls) const override {
    const EnabledCalls matcher_calls =
        matcher_->first_set.contains(action_id) ? evaluator.get_enabled_calls(matcher_, action_id) : EnabledCalls(1);
    for (const EnabledCall& body_result : evaluator.get_enabled_calls(body_, action_id)) {
      for (const EnabledCall& matcher_result : matcher_calls) {
        enabled_calls.push_back(body_result);
        enabled_calls.back().patterns.append_range(matcher_result.patterns);
      }
    }
  }
  void compute_derivatives(TermEvaluator& evaluator, const Label& step, Derivatives& derivatives) const override {
    const Derivatives matches =
        matcher_->first_set.contains(step.action->id) ? evaluator.compute_derivatives(matcher_, step) : Derivatives(1);
    for (const Derivative& matcher_result : matches) {
      for (Derivative& body_result : evaluator.compute_derivatives(body_, step)) {
        if (!body_result.bindings.bind_all(matcher_result.bindings)) continue;
        body_result.term = evaluator.terms.make_bind(patterns_, body_result.term);
        derivatives.push_back(std::move(body_result));
      }
    }
  }
  TermRef substitute_bindings(TermEvaluator& evaluator, const dsl::Bindings& bindings) const override {
    return evaluator.terms.make_bind(substitute_in_patterns(patterns_, bindings),
                                     evaluator.substitute_bindings(body_, bindings));
  }
  void explain_rejection(TermEvaluator& evaluator, const Label& step,
                         std::vector<RejectionReason>& reasons) const override {
    if (evaluator.compute_derivatives(body_, step).empty()) {
      evaluator.explain_rejection(body_, step, reasons);
      return;
    }
    for (const dsl::InvocationPattern& pattern : patterns_) {
      if (pattern.action == step.action) reasons.push_back({pattern.span, "it does not match this 'bind'"});
    }
  }

 private:
  std::vector<dsl::InvocationPattern> patterns_;
  TermRef body_;
  TermRef matcher_;  ///< It takes one step that matches one of `patterns_`.
};

}  // namespace

TermRef TermFactory::make_let(dsl::Variables variables, dsl::StatementList conditions, TermRef body) {
  // A variable that nothing can bind any more is dropped, with the conditions that wait for it.
  const auto is_live = [&](const dsl::Variable* variable) {
    return std::ranges::contains(body->free_variables, variable);
  };
  dsl::Variables live_variables = variables | ranges::views::filter(is_live) | ranges::to<std::vector>();
  std::erase_if(variables, is_live);
  std::erase_if(conditions, [&](const dsl::GuardedStatement& statement) {
    return share_variable(statement.collect_variables(), variables);
  });
  if (live_variables.empty() && conditions.empty()) return body;
  TermKey key(TermKind::Let);
  key.add(live_variables).add(conditions).add(body);
  return intern_term<LetTerm>(key, std::move(live_variables), std::move(conditions), body);
}

TermRef TermFactory::make_bind(std::vector<dsl::InvocationPattern> patterns, TermRef body) {
  if (body == epsilon_ || body == empty_ || body->failure_message != nullptr) return body;
  const TermRef matcher = make_invocation(patterns, patterns.front().span);
  return intern_term<BindTerm>(TermKey(TermKind::Bind).add(matcher).add(body), std::move(patterns), body, matcher);
}

}  // namespace cordon::slice
