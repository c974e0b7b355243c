// The terms for code that is embedded in a behaviour.

#include <fmt/format.h>

#include "dsl/evaluate.hpp"
#include "params/argument_table.hpp"
#include "slice/terms/term_evaluator.hpp"
#include "support/text.hpp"

namespace cordon::slice {
namespace {

using StatementKind = dsl::GuardedStatement::Kind;

bool is_effect(const dsl::GuardedStatement& statement) {
  return statement.kind == StatementKind::Assign || statement.kind == StatementKind::Capture;
}

Value evaluate_to_concrete_value(const dsl::Expr& expr, const dsl::Bindings& values) {
  Value value = dsl::evaluate_expression(expr, {&values});
  if (!value.contains_kind(Value::Kind::Any)) return value;
  throw Error(expr.span, "this has no complete value when the code runs",
              "give its variables a domain, or bind them in an earlier step");
}

/// Returns every solution of `statements` for those of their variables that have finite domains.
std::vector<dsl::Bindings> enumerate_bindings(const dsl::StatementList& statements,
                                              params::ArgumentConstraints constraints) {
  for (const dsl::GuardedStatement& statement : statements) {
    for (const dsl::Variable* variable : statement.collect_variables())
      dsl::insert_variable(constraints.variables, variable);
    if (!is_effect(statement)) constraints.statements.push_back(statement);
  }
  while (!constraints.variables.empty()) {
    try {
      constraints.description =
          "'" +
          join_strings(constraints.variables, ", ", [](const dsl::Variable* variable) { return variable->name; }) + "'";
      const params::ArgumentTable table(constraints);
      std::vector<dsl::Bindings> solutions(table.get_rows().size());
      for (std::size_t row = 0; row < solutions.size(); ++row) {
        for (std::size_t i = 0; i < constraints.variables.size(); ++i)
          solutions[row].bind(constraints.variables[i], table.get_rows()[row][i]);
      }
      return solutions;
    } catch (const params::MissingDomainError& missing) {
      // The variable stays unbound, and its conditions wait for a later step to bind it.
      std::erase(constraints.variables, missing.variable);
      std::erase_if(constraints.statements, [&](const dsl::GuardedStatement& statement) {
        return std::ranges::contains(statement.collect_variables(), missing.variable);
      });
    }
  }
  return {dsl::Bindings()};
}

/// Runs statements, and then continues with `next_`.
class CodeTerm final : public Term {
 public:
  CodeTerm(dsl::StatementList statements, TermRef next, SourceRange location)
      : statements_(std::move(statements)), next_(next), location_(location) {
    add_free_variables(next);
    for (const dsl::GuardedStatement& statement : statements_) {
      for (const dsl::Variable* variable : statement.collect_variables())
        dsl::insert_variable(free_variables, variable);
    }
  }

  void compute_epsilon_closure(TermEvaluator& evaluator, const ModelValuation& valuation,
                               ClosureResults& branches) const override {
    params::ArgumentConstraints constraints = evaluator.context.make_constraints(location_);
    const auto read_field = [&](const dsl::Expr& field) {
      return evaluator.access_state().read_field(valuation.data, field);
    };
    const dsl::StatementList statements =
        dsl::reduce_statements(statements_, {.read_state = read_field, .seed = constraints.seed});
    evaluator.last_rejection = {location_, "no values meet this code's conditions"};
    for (const dsl::Bindings& values : enumerate_bindings(statements, std::move(constraints))) {
      std::optional<ClosureResult> branch = execute_statements(evaluator, valuation, statements, values);
      if (!branch) continue;
      // Code before a behaviour captures its requirements on that behaviour's first step. Code at the end captures them
      // on the last step.
      std::vector<std::string> deferred_requirements;
      if (next_ != evaluator.terms.get_epsilon()) deferred_requirements = std::exchange(branch->requirements, {});
      for (ClosureResult& next : evaluator.compute_epsilon_closure(evaluator.substitute_bindings(next_, values),
                                                                   branch->get_valuation(valuation))) {
        next.term = evaluator.terms.make_capture(deferred_requirements, next.term);
        if (std::optional<ClosureResult> combined = branch->compose_with(std::move(next)))
          branches.push_back(*std::move(combined));
      }
    }
  }
  TermRef substitute_bindings(TermEvaluator& evaluator, const dsl::Bindings& bindings) const override {
    return evaluator.terms.make_code(dsl::reduce_statements(statements_, {&bindings}),
                                     evaluator.substitute_bindings(next_, bindings), location_);
  }

 private:
  /// Runs `statements` under `values`. Returns a result with no term, or nothing if a condition is false.
  static std::optional<ClosureResult> execute_statements(TermEvaluator& evaluator, const ModelValuation& valuation,
                                                         const dsl::StatementList& statements,
                                                         const dsl::Bindings& values) {
    ClosureResult branch{.bindings = values};
    for (dsl::GuardedStatement& statement : dsl::reduce_statements(statements, {&values})) {
      if (!statement.is_constraint()) continue;
      const std::optional<bool> truth = dsl::evaluate_condition(statement.to_condition());
      if (truth == false) {
        evaluator.last_rejection = {statement.span, "this condition does not hold"};
        return {};
      }
      if (!truth) branch.pending_conditions.push_back(std::move(statement));
    }
    for (const dsl::GuardedStatement& statement : statements) {
      if (!is_effect(statement) || evaluate_to_concrete_value(statement.guard, values).number == 0) continue;
      const Value value = evaluate_to_concrete_value(statement.operands.back(), values);
      if (statement.kind == StatementKind::Capture) {
        branch.requirements.push_back(value.is(Value::Kind::String) ? value.text : to_text(value));
      } else {
        const Bytes data = branch.get_valuation(valuation).data;
        branch.change =
            evaluator.make_data_change(evaluator.access_state().assign_field(data, statement.operands[0], value));
      }
    }
    return branch;
  }

  dsl::StatementList statements_;
  TermRef next_;
  SourceRange location_;
};

/// Adds requirements to the first step of its body.
class CaptureTerm final : public Term {
 public:
  CaptureTerm(std::vector<std::string> requirements, TermRef body)
      : requirements_(std::move(requirements)), body_(body) {
    copy_attributes_from(body);
    is_epsilon_closed = body->is_epsilon_closed;
  }

  void compute_epsilon_closure(TermEvaluator& evaluator, const ModelValuation& valuation,
                               ClosureResults& branches) const override {
    branches = evaluator.compute_epsilon_closure(body_, valuation);
    for (ClosureResult& branch : branches) branch.term = evaluator.terms.make_capture(requirements_, branch.term);
  }
  void collect_enabled_calls(TermEvaluator& evaluator, std::uint32_t action_id,
                             EnabledCalls& enabled_calls) const override {
    enabled_calls = evaluator.get_enabled_calls(body_, action_id);
  }
  void compute_derivatives(TermEvaluator& evaluator, const Label& step, Derivatives& derivatives) const override {
    derivatives = evaluator.compute_derivatives(body_, step);
    for (Derivative& derivative : derivatives) derivative.requirements.append_range(requirements_);
  }
  TermRef substitute_bindings(TermEvaluator& evaluator, const dsl::Bindings& bindings) const override {
    return evaluator.terms.make_capture(requirements_, evaluator.substitute_bindings(body_, bindings));
  }
  void explain_rejection(TermEvaluator& evaluator, const Label& step,
                         std::vector<RejectionReason>& reasons) const override {
    evaluator.explain_rejection(body_, step, reasons);
  }

 private:
  std::vector<std::string> requirements_;
  TermRef body_;
};

}  // namespace

TermRef TermFactory::make_code(dsl::StatementList statements, TermRef next, SourceRange location) {
  if (statements.empty()) return next;
  TermKey key = make_location_key(TermKind::Code, location);
  key.add(statements).add(next);
  return intern_term<CodeTerm>(key, std::move(statements), next, location);
}

TermRef TermFactory::make_capture(std::vector<std::string> requirements, TermRef body) {
  if (requirements.empty() || (body->is_epsilon_closed && body->first_set.empty())) return body;
  TermKey key(TermKind::Capture);
  key.add(requirements).add(body);
  return intern_term<CaptureTerm>(key, std::move(requirements), body);
}

}  // namespace cordon::slice
