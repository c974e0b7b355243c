#include "slice/terms/term_evaluator.hpp"

namespace cordon::slice {
namespace {

class ChoiceTerm final : public Term {
 public:
  explicit ChoiceTerm(std::vector<TermRef> operands) : operands_(std::move(operands)) {
    is_epsilon_closed = std::ranges::all_of(operands_, &Term::is_epsilon_closed);
    for (const TermRef operand : operands_) {
      first_set = first_set | operand->first_set;
      is_at_depth_limit = is_at_depth_limit || operand->is_at_depth_limit;
      add_free_variables(operand);
      for (const ModelSet required_models : operand->acceptance_conditions) {
        if (!is_accepting(required_models)) acceptance_conditions.push_back(required_models);
      }
    }
  }

  void compute_epsilon_closure(TermEvaluator& evaluator, const ModelValuation& valuation,
                               ClosureResults& branches) const override {
    for (const TermRef operand : operands_)
      append_moved(branches, evaluator.compute_epsilon_closure(operand, valuation));
  }
  void collect_enabled_calls(TermEvaluator& evaluator, std::uint32_t action_id,
                             EnabledCalls& enabled_calls) const override {
    for (const TermRef operand : operands_)
      append_moved(enabled_calls, evaluator.get_enabled_calls(operand, action_id));
  }
  void compute_derivatives(TermEvaluator& evaluator, const Label& step, Derivatives& derivatives) const override {
    for (const TermRef operand : operands_) append_moved(derivatives, evaluator.compute_derivatives(operand, step));
  }
  TermRef substitute_bindings(TermEvaluator& evaluator, const dsl::Bindings& bindings) const override {
    std::vector<TermRef> operands = operands_;
    for (TermRef& operand : operands) operand = evaluator.substitute_bindings(operand, bindings);
    return evaluator.terms.make_choice(operands);
  }
  void explain_rejection(TermEvaluator& evaluator, const Label& step,
                         std::vector<RejectionReason>& reasons) const override {
    for (const TermRef operand : operands_) evaluator.explain_rejection(operand, step, reasons);
  }
  std::span<const TermRef> get_alternatives() const override { return operands_; }

 private:
  std::vector<TermRef> operands_;
};

}  // namespace

TermRef TermFactory::make_choice(const std::vector<TermRef>& operands) {
  std::vector<TermRef> flattened;
  TermRef failing_term = nullptr;
  for (const TermRef operand : operands) {
    flattened.append_range(operand->get_alternatives());
    if (operand->failure_message != nullptr &&
        (failing_term == nullptr || *operand->failure_message < *failing_term->failure_message))
      failing_term = operand;
  }
  // An alternative that fails makes the whole choice fail. The least message wins, so that the result does not depend
  // on timing.
  if (failing_term != nullptr) return failing_term;
  std::erase(flattened, empty_);
  std::ranges::sort(flattened, {}, &Term::id);
  flattened.erase(std::ranges::unique(flattened).begin(), flattened.end());
  if (flattened.size() < 2) return flattened.empty() ? empty_ : flattened.front();
  TermKey key(TermKind::Choice);
  key.add(flattened);
  return intern_term<ChoiceTerm>(key, std::move(flattened));
}

}  // namespace cordon::slice
