// The term for `||`, `|||` and `|?|`, which differ only in the actions on which their operands synchronize.

#include "slice/terms/term_evaluator.hpp"

namespace cordon::slice {
namespace {

template <class Item>
std::vector<Item> merge_sorted_unique(std::vector<Item> items, const std::vector<Item>& other_items) {
  items.append_range(other_items);
  std::ranges::sort(items);
  items.erase(std::ranges::unique(items).begin(), items.end());
  return items;
}

class ParallelTerm final : public Term {
 public:
  ParallelTerm(TermRef left, TermRef right, IdSet synchronized_actions, SourceRange location)
      : left_(left), right_(right), synchronized_actions_(std::move(synchronized_actions)), location_(location) {
    first_set = (left->first_set & right->first_set) | ((left->first_set | right->first_set) - synchronized_actions_);
    is_epsilon_closed = left->is_epsilon_closed && right->is_epsilon_closed && !first_set.empty();
    is_at_depth_limit = left->is_at_depth_limit || right->is_at_depth_limit;
    add_free_variables(left);
    add_free_variables(right);
    for (const ModelSet a : left->acceptance_conditions) {
      for (const ModelSet b : right->acceptance_conditions) {
        if (!is_accepting(a | b)) acceptance_conditions.push_back(a | b);
      }
    }
  }

  void compute_epsilon_closure(TermEvaluator& evaluator, const ModelValuation& valuation,
                               ClosureResults& branches) const override {
    const auto add_branch = [&](const ClosureResult& first, ClosureResult second, TermRef left, TermRef right) {
      std::optional<ClosureResult> combined = first.compose_with(std::move(second));
      if (!combined) return;
      const TermRef term = replace_operands(evaluator, left, right);
      const bool is_terminal = term->first_set.empty() && !evaluator.terms.preserves_locations();
      combined->term =
          is_terminal ? evaluator.terms.get_terminal(term, combined->get_valuation(valuation).accepting_models) : term;
      branches.push_back(*std::move(combined));
    };
    for (const ClosureResult& left : evaluator.compute_epsilon_closure(left_, valuation)) {
      for (const ClosureResult& right : evaluator.compute_epsilon_closure(
               evaluator.substitute_bindings(right_, left.bindings), left.get_valuation(valuation))) {
        if (!right.change || left.change) {
          add_branch(left, right, left.term, right.term);
          continue;
        }
        // Code in the right operand also runs before the left one steps, so the left closure is computed again.
        for (const ClosureResult& recomputed_left :
             evaluator.compute_epsilon_closure(left_, right.get_valuation(valuation)))
          add_branch(right, recomputed_left, recomputed_left.term, right.term);
      }
    }
  }

  void collect_enabled_calls(TermEvaluator& evaluator, std::uint32_t action_id,
                             EnabledCalls& enabled_calls) const override {
    const EnabledCalls left_calls = evaluator.get_enabled_calls(left_, action_id);
    const EnabledCalls right_calls = evaluator.get_enabled_calls(right_, action_id);
    if (!synchronized_actions_.contains(action_id)) {
      enabled_calls = merge_sorted_unique(left_calls, right_calls);
      return;
    }
    for (const EnabledCall& left : left_calls) {
      for (const EnabledCall& right : right_calls) {
        enabled_calls.push_back({merge_sorted_unique(left.patterns, right.patterns),
                                 merge_sorted_unique(left.excluded_patterns, right.excluded_patterns),
                                 left.participants | right.participants});
      }
    }
  }

  void compute_derivatives(TermEvaluator& evaluator, const Label& step, Derivatives& derivatives) const override {
    const auto add_derivative = [&](const Derivative& left, Derivative right) {
      if (!right.bindings.bind_all(left.bindings)) return;
      derivatives.push_back({replace_operands(evaluator, left.term, right.term), std::move(right.bindings),
                             left.participants | right.participants,
                             merge_sorted_unique(left.requirements, right.requirements)});
    };
    if (synchronized_actions_.contains(step.action->id)) {
      for (const Derivative& left : evaluator.compute_derivatives(left_, step)) {
        for (Derivative& right :
             evaluator.compute_derivatives(evaluator.substitute_bindings(right_, left.bindings), step))
          add_derivative(left, std::move(right));
      }
      return;
    }
    for (const Derivative& left : evaluator.compute_derivatives(left_, step)) add_derivative(left, {right_});
    for (Derivative& right : evaluator.compute_derivatives(right_, step)) {
      right.term = replace_operands(evaluator, left_, right.term);
      derivatives.push_back(std::move(right));
    }
  }

  TermRef substitute_bindings(TermEvaluator& evaluator, const dsl::Bindings& bindings) const override {
    return replace_operands(evaluator, evaluator.substitute_bindings(left_, bindings),
                            evaluator.substitute_bindings(right_, bindings));
  }

  void explain_rejection(TermEvaluator& evaluator, const Label& step,
                         std::vector<RejectionReason>& reasons) const override {
    const std::size_t previous_count = reasons.size();
    for (const auto& [side, name] : {std::pair(left_, "left"), std::pair(right_, "right")}) {
      std::vector<RejectionReason> side_reasons;
      evaluator.explain_rejection(side, step, side_reasons);
      const bool has_ended =
          !side_reasons.empty() &&
          std::ranges::all_of(side_reasons, [](const RejectionReason& rejection) { return rejection.message.empty(); });
      if (has_ended) side_reasons = {{location_, std::string("the scenario on the ") + name + " of this has ended"}};
      append_moved(reasons, std::move(side_reasons));
    }
    if (reasons.size() == previous_count)
      reasons.push_back({location_, "the two sides would give a variable different values"});
  }

 private:
  TermRef replace_operands(TermEvaluator& evaluator, TermRef left, TermRef right) const {
    return evaluator.terms.make_parallel(left, right, synchronized_actions_, location_);
  }

  TermRef left_;
  TermRef right_;
  IdSet synchronized_actions_;
  SourceRange location_;
};

}  // namespace

TermRef TermFactory::make_parallel(TermRef left, TermRef right, const IdSet& synchronized_actions,
                                   SourceRange location) {
  if (left->failure_message != nullptr || right->failure_message != nullptr) return make_choice({left, right});
  if (synchronized_actions.empty() && (left == epsilon_ || right == epsilon_)) return left == epsilon_ ? right : left;
  TermKey key = make_location_key(TermKind::Parallel, location);
  return intern_term<ParallelTerm>(key.add(left).add(right).add(synchronized_actions), left, right,
                                   synchronized_actions, location);
}

}  // namespace cordon::slice
