#pragma once

// A position in a scenario is a Term: the part of the behaviour that remains. A step first takes the derivative of the
// term by its label, as with Brzozowski's derivatives of regular expressions. It then computes the epsilon closure of
// the result, which follows everything that takes no step: entering a loop, running code, or continuing after an
// operand that accepts. Only an epsilon-closed term offers calls, accepts, or has derivatives.

#include "dsl/behaviour.hpp"
#include "support/id_set.hpp"

namespace cordon::slice {

class TermEvaluator;
class Term;
using TermRef = const Term*;

/// The models' data, with the set of models that accept it.
struct ModelValuation {
  Bytes data;
  ModelSet accepting_models = 0;
};

/// One branch of the epsilon closure of a term, with the effects of the code that ran on it.
struct ClosureResult {
  struct DataChange {
    std::string data;
    ModelSet accepting_models;
  };

  TermRef term = nullptr;
  std::shared_ptr<const DataChange> change = {};  ///< It is null if the data is unchanged.
  dsl::Bindings bindings = {};                    ///< They propagate outwards to the `let` of each variable.
  dsl::StatementList pending_conditions = {};     ///< These conditions on unbound variables propagate likewise.
  std::vector<std::string> requirements = {};

  ModelValuation get_valuation(const ModelValuation& previous) const {
    return change ? ModelValuation{change->data, change->accepting_models} : previous;
  }
  /// Returns `next` with the effects of this branch before its own, or nothing if their bindings conflict.
  std::optional<ClosureResult> compose_with(ClosureResult next) const;
};
using ClosureResults = std::vector<ClosureResult>;

/// Moves the elements of `more` to the end of `items`.
template <class Item>
void append_moved(std::vector<Item>& items, std::vector<Item> more) {
  items.insert(items.end(), std::move_iterator(more.begin()), std::move_iterator(more.end()));
}

/// A set of calls of one action that a term may take.
struct EnabledCall {
  std::vector<const dsl::InvocationPattern*> patterns = {};           ///< A call must match all of these.
  std::vector<const dsl::InvocationPattern*> excluded_patterns = {};  ///< A call must match none of these.
  IdSet participants = {};  ///< They are ids from TermFactory::intern_participant.

  auto operator<=>(const EnabledCall&) const = default;
};
using EnabledCalls = std::vector<EnabledCall>;

/// A term that remains after a step, with the bindings that the step made.
struct Derivative {
  TermRef term = nullptr;
  dsl::Bindings bindings = {};
  IdSet participants = {};
  std::vector<std::string> requirements = {};
};
using Derivatives = std::vector<Derivative>;

/// Explains why a part of a scenario does not take a step.
struct RejectionReason {
  SourceRange location;
  std::string message;  ///< It is empty if that part has ended.
  const dsl::InvocationPattern* expected_pattern = nullptr;
};

/// An immutable node of a scenario. Its TermFactory owns it.
class Term {
 public:
  Term() = default;
  Term(const Term&) = delete;
  Term& operator=(const Term&) = delete;
  virtual ~Term() = default;

  // A term reaches its operands through the TermEvaluator, which caches results and limits the work.
  virtual void compute_epsilon_closure(TermEvaluator& /*evaluator*/, const ModelValuation& /*valuation*/,
                                       ClosureResults& branches) const {
    branches.push_back({this});
  }
  virtual void collect_enabled_calls(TermEvaluator& /*evaluator*/, std::uint32_t /*action_id*/,
                                     EnabledCalls& /*enabled_calls*/) const {}
  virtual void compute_derivatives(TermEvaluator& /*evaluator*/, const Label& /*step*/,
                                   Derivatives& /*derivatives*/) const {}
  virtual TermRef substitute_bindings(TermEvaluator& /*evaluator*/, const dsl::Bindings& /*bindings*/) const {
    return this;
  }
  /// Appends the reasons why `compute_derivatives` gives nothing for `step`.
  virtual void explain_rejection(TermEvaluator& /*evaluator*/, const Label& /*step*/,
                                 std::vector<RejectionReason>& reasons) const {
    reasons.emplace_back();
  }
  /// Returns the operands of a choice, and the term itself otherwise.
  virtual std::span<const TermRef> get_alternatives() const { return {&self_, 1}; }

  bool is_accepting(ModelSet accepting) const {
    return std::ranges::any_of(acceptance_conditions,
                               [&](ModelSet required_models) { return (required_models & ~accepting) == 0; });
  }

  std::uint32_t id = 0;  ///< It depends on thread timing, so never order results by it.
  IdSet first_set;       ///< It holds the actions that the term may take next.
  dsl::Variables free_variables;
  std::vector<Value> retained_values;  ///< Its patterns hold these symbolic values, which variables were bound to.
  std::vector<ModelSet> acceptance_conditions;  ///< The term accepts if all models of one of these sets do.
  bool is_epsilon_closed = false;               ///< Its epsilon closure is always the term itself.
  bool is_at_depth_limit = false;               ///< A bounded exploration stopped here.
  const std::string* failure_message = nullptr;

 protected:
  void add_free_variables(TermRef operand) {
    for (const dsl::Variable* variable : operand->free_variables) dsl::insert_variable(free_variables, variable);
    add_retained_values(operand->retained_values);
  }

  void add_retained_values(const auto& values) {
    for (const Value& value : values) {
      if (!std::ranges::contains(retained_values, value)) retained_values.push_back(value);
    }
  }
  /// Makes this term offer the same actions as `body`, and accept when `body` does.
  void copy_attributes_from(TermRef body) {
    first_set = body->first_set;
    acceptance_conditions = body->acceptance_conditions;
    is_at_depth_limit = body->is_at_depth_limit;
    add_free_variables(body);
  }

 private:
  TermRef self_ = this;
};

}  // namespace cordon::slice
