// The terms for sequential composition: `;`, repetition and `&`.

#include "slice/terms/term_evaluator.hpp"

namespace cordon::slice {
namespace {

/// A longer sequence stays whole as a head, so that machines that each invoke the previous one twice stay small.
constexpr std::size_t max_spliced_length = 64;

/// Appends `branch` composed with each result of the epsilon closure of `rest`.
void append_continuations(TermEvaluator& evaluator, const ClosureResult& branch, TermRef rest,
                          const ModelValuation& valuation, ClosureResults& branches) {
  for (ClosureResult& next :
       evaluator.compute_epsilon_closure(evaluator.substitute_bindings(rest, branch.bindings), valuation)) {
    if (std::optional<ClosureResult> combined = branch.compose_with(std::move(next)))
      branches.push_back(*std::move(combined));
  }
}

/// Takes only the steps of its head. Where the head accepts, the epsilon closure adds the tail as an alternative.
class SequenceTerm final : public Term {
 public:
  SequenceTerm(TermRef first, TermRef rest) : head(first), tail(rest) {
    first_set = head->first_set;
    is_at_depth_limit = head->is_at_depth_limit;
    is_epsilon_closed = head->is_epsilon_closed && head->acceptance_conditions.empty() && !first_set.empty() &&
                        head->get_alternatives().size() == 1 && from_term(head) == nullptr;
    length = 1 + (from_term(tail) == nullptr ? 1 : from_term(tail)->length);
    add_free_variables(head);
    add_free_variables(tail);
  }

  static const SequenceTerm* from_term(TermRef term) {
    return typeid(*term) == typeid(SequenceTerm) ? static_cast<const SequenceTerm*>(term) : nullptr;
  }

  /// Returns the alternatives of `closed_head` that can take a step, each followed by `tail`.
  static std::vector<TermRef> append_tail(TermFactory& terms, TermRef closed_head, TermRef tail) {
    if (closed_head->failure_message != nullptr) return {};
    std::vector<TermRef> operands;
    for (const TermRef operand : closed_head->get_alternatives()) {
      if (operand->first_set.empty() && (!terms.preserves_locations() || operand == terms.get_epsilon())) continue;
      const SequenceTerm* nested = from_term(operand);
      operands.push_back(nested == nullptr
                             ? terms.make_sequence(operand, tail)
                             : terms.make_sequence(nested->head, terms.make_sequence(nested->tail, tail)));
    }
    return operands;
  }

  void compute_epsilon_closure(TermEvaluator& evaluator, const ModelValuation& valuation,
                               ClosureResults& branches) const override {
    TermFactory& terms = evaluator.terms;
    if (const SequenceTerm* nested = from_term(head)) {
      branches = evaluator.compute_epsilon_closure(
          terms.make_sequence(nested->head, terms.make_sequence(nested->tail, tail)), valuation);
      return;
    }
    for (ClosureResult& branch : evaluator.compute_epsilon_closure(head, valuation)) {
      const ModelValuation next_valuation = branch.get_valuation(valuation);
      const bool is_head_accepting = branch.term->is_accepting(next_valuation.accepting_models);
      if (is_head_accepting) append_continuations(evaluator, branch, tail, next_valuation, branches);
      std::vector<TermRef> operands = append_tail(terms, branch.term, tail);
      if (operands.empty() && is_head_accepting) continue;
      if (branch.term->is_at_depth_limit) operands.push_back(terms.get_depth_limit());
      branch.term = operands.empty() ? terms.get_terminal(branch.term, next_valuation.accepting_models)
                                     : terms.make_choice(operands);
      branches.push_back(std::move(branch));
    }
  }
  void collect_enabled_calls(TermEvaluator& evaluator, std::uint32_t action_id,
                             EnabledCalls& enabled_calls) const override {
    enabled_calls = evaluator.get_enabled_calls(head, action_id);
  }
  void compute_derivatives(TermEvaluator& evaluator, const Label& step, Derivatives& derivatives) const override {
    derivatives = evaluator.compute_derivatives(head, step);
    for (Derivative& derivative : derivatives) derivative.term = evaluator.terms.make_sequence(derivative.term, tail);
  }
  TermRef substitute_bindings(TermEvaluator& evaluator, const dsl::Bindings& bindings) const override {
    // A loop follows the tails, since a long sequence would exceed the recursion limit.
    std::vector<TermRef> heads;
    TermRef rest = this;
    while (from_term(rest) != nullptr && !rest->free_variables.empty()) {
      heads.push_back(from_term(rest)->head);
      rest = from_term(rest)->tail;
    }
    rest = evaluator.substitute_bindings(rest, bindings);
    for (const TermRef previous : heads | std::views::reverse)
      rest = evaluator.terms.make_sequence(evaluator.substitute_bindings(previous, bindings), rest);
    return rest;
  }
  void explain_rejection(TermEvaluator& evaluator, const Label& step,
                         std::vector<RejectionReason>& reasons) const override {
    evaluator.explain_rejection(head, step, reasons);
  }

  TermRef head;
  TermRef tail;
  std::size_t length;
};

/// Repeats its body between `min_count_` and `max_count_` times. Its epsilon closure unrolls one iteration.
class RepeatTerm final : public Term {
 public:
  RepeatTerm(TermRef body, std::uint64_t min_count, std::uint64_t max_count)
      : body_(body), min_count_(min_count), max_count_(max_count) {
    add_free_variables(body);
  }

  void compute_epsilon_closure(TermEvaluator& evaluator, const ModelValuation& valuation,
                               ClosureResults& branches) const override {
    TermFactory& terms = evaluator.terms;
    if (min_count_ == 0) branches.push_back({terms.get_epsilon()});
    for (ClosureResult& branch : evaluator.compute_epsilon_closure(body_, valuation)) {
      const ModelValuation next_valuation = branch.get_valuation(valuation);
      const bool is_head_accepting = branch.term->is_accepting(next_valuation.accepting_models);
      const bool has_effect = branch.change || !branch.bindings.empty();
      // An iteration that takes no step and has no effect can stand for all the iterations that are still required.
      const bool is_nullable = is_head_accepting && !has_effect && branch.term->is_accepting(0);
      const TermRef rest = terms.make_repeat(body_, is_nullable || min_count_ == 0 ? 0 : min_count_ - 1,
                                             max_count_ == dsl::Behaviour::unbounded ? max_count_ : max_count_ - 1);
      std::vector<TermRef> operands = SequenceTerm::append_tail(terms, branch.term, rest);
      if (is_head_accepting && has_effect && max_count_ != dsl::Behaviour::unbounded) {
        append_continuations(evaluator, branch, rest, next_valuation, branches);
        if (operands.empty()) continue;
      } else {
        operands.push_back(terms.get_terminal(branch.term, next_valuation.accepting_models));
      }
      branch.term = terms.make_choice(operands);
      branches.push_back(std::move(branch));
    }
  }
  TermRef substitute_bindings(TermEvaluator& evaluator, const dsl::Bindings& bindings) const override {
    return evaluator.terms.make_repeat(evaluator.substitute_bindings(body_, bindings), min_count_, max_count_);
  }

 private:
  TermRef body_;
  std::uint64_t min_count_;
  std::uint64_t max_count_;
};

/// Runs its operands one after another, in any order.
class PermutationTerm final : public Term {
 public:
  explicit PermutationTerm(std::vector<TermRef> operands) : operands_(std::move(operands)) {
    for (const TermRef operand : operands_) add_free_variables(operand);
  }

  void compute_epsilon_closure(TermEvaluator& evaluator, const ModelValuation& valuation,
                               ClosureResults& branches) const override {
    for (std::size_t first_index = 0; first_index < operands_.size(); ++first_index) {
      if (first_index > 0 && operands_[first_index] == operands_[first_index - 1]) continue;
      std::vector<TermRef> rest = operands_;
      rest.erase(rest.begin() + static_cast<std::ptrdiff_t>(first_index));
      const TermRef ordering =
          evaluator.terms.make_sequence(operands_[first_index], evaluator.terms.make_permutation(std::move(rest)));
      append_moved(branches, evaluator.compute_epsilon_closure(ordering, valuation));
    }
  }
  TermRef substitute_bindings(TermEvaluator& evaluator, const dsl::Bindings& bindings) const override {
    std::vector<TermRef> operands = operands_;
    for (TermRef& operand : operands) operand = evaluator.substitute_bindings(operand, bindings);
    return evaluator.terms.make_permutation(std::move(operands));
  }

 private:
  std::vector<TermRef> operands_;
};

}  // namespace

TermRef TermFactory::make_sequence(TermRef head, TermRef tail) {
  if (head == epsilon_) return tail;
  if (head == empty_ || head == depth_limit_ || head->failure_message != nullptr) return head;
  const SequenceTerm* nested = SequenceTerm::from_term(head);
  if (tail == epsilon_) return head;
  if (nested != nullptr && nested->length <= max_spliced_length)
    return make_sequence(nested->head, make_sequence(nested->tail, tail));
  return intern_term<SequenceTerm>(TermKey(TermKind::Sequence).add(head).add(tail), head, tail);
}

TermRef TermFactory::make_repeat(TermRef body, std::uint64_t min_count, std::uint64_t max_count) {
  if (max_count == 0 || body == epsilon_) return epsilon_;
  if (min_count == 1 && max_count == 1) return body;
  return intern_term<RepeatTerm>(TermKey(TermKind::Repeat).add(body).add(min_count).add(max_count), body, min_count,
                                 max_count);
}

TermRef TermFactory::make_permutation(std::vector<TermRef> operands) {
  if (operands.size() == 1) return operands.front();
  std::ranges::sort(operands, {}, &Term::id);
  TermKey key(TermKind::Permutation);
  key.add(operands);
  return intern_term<PermutationTerm>(key, std::move(operands));
}

}  // namespace cordon::slice
