#include "slice/terms/term_evaluator.hpp"

#include <fmt/format.h>

#include <map>

#include "support/error.hpp"

namespace cordon::slice {
namespace {

constexpr std::size_t max_work_per_step = 1'000'000;
constexpr std::size_t max_recursion_depth = 5000;

/// Merges the branches that differ only in their terms into one, whose term is their choice.
void merge_closure_results(ClosureResults& branches, TermFactory& terms) {
  const auto has_no_effects = [](const ClosureResult& branch) {
    return !branch.change && branch.bindings.empty() && branch.pending_conditions.empty();
  };
  if (branches.size() < 2) return;
  std::map<std::tuple<bool, Bytes, dsl::Bindings, std::string>, std::size_t> index_by_key;
  std::vector<std::vector<TermRef>> terms_by_result;
  ClosureResults merged;
  const bool are_all_effect_free = std::ranges::all_of(branches, has_no_effects);
  for (ClosureResult& branch : branches) {
    std::size_t index = 0;
    if (!are_all_effect_free) {
      const Bytes data = branch.change ? Bytes(branch.change->data) : Bytes();
      const std::string conditions_key = TermKey().add(branch.pending_conditions).bytes;
      index = index_by_key.try_emplace({branch.change != nullptr, data, branch.bindings, conditions_key}, merged.size())
                  .first->second;
    }
    if (index == terms_by_result.size()) terms_by_result.emplace_back();
    terms_by_result[index].push_back(branch.term);
    if (index == merged.size()) {
      merged.push_back(std::move(branch));
    } else {
      append_moved(merged[index].requirements, std::move(branch.requirements));
    }
  }
  for (std::size_t index = 0; index < merged.size(); ++index)
    merged[index].term = terms.make_choice(terms_by_result[index]);
  branches = std::move(merged);
}

}  // namespace

/// Counts one level of recursion and the work that it does, and throws an Error past either limit.
class TermEvaluator::RecursionGuard {
 public:
  explicit RecursionGuard(TermEvaluator& evaluator) : evaluator_(evaluator) {
    if (evaluator.depth_ == max_recursion_depth)
      throw_limit_error(fmt::format("nests more than {} deep", max_recursion_depth));
    charge_work(1);
    ++evaluator.depth_;
  }
  RecursionGuard(const RecursionGuard&) = delete;
  RecursionGuard& operator=(const RecursionGuard&) = delete;
  ~RecursionGuard() { --evaluator_.depth_; }

  void charge_work(std::size_t work) const {
    evaluator_.work_ += work;
    if (evaluator_.work_ > max_work_per_step)
      throw_limit_error(fmt::format("has more than {} terms to evaluate", max_work_per_step));
  }

 private:
  [[noreturn]] static void throw_limit_error(const std::string& description) {
    throw Error(fmt::format("one step of the scenario {}, which is the limit", description),
                "use fewer parts in '|||' and '&', or fewer optional parts in a row");
  }

  TermEvaluator& evaluator_;
};

void TermEvaluator::begin_step(const Label* previous_step) {
  last_step_ = previous_step;
  has_read_data_ = false;
  has_read_step_ = false;
  work_ = 0;
  unmatched_returns.clear();
}

CompositeState& TermEvaluator::access_state() {
  has_read_data_ = true;
  return state_;
}

const Label* TermEvaluator::access_last_step() {
  has_read_step_ = true;
  return last_step_;
}

std::shared_ptr<const ClosureResult::DataChange> TermEvaluator::make_data_change(std::string new_data) {
  const ModelSet accepting = access_state().evaluate_state(new_data).accepting_models;
  return std::make_shared<ClosureResult::DataChange>(std::move(new_data), accepting);
}

ClosureResults TermEvaluator::compute_epsilon_closure(TermRef term, const ModelValuation& valuation) {
  if (term->is_epsilon_closed) return {{term}};
  const RecursionGuard guard(*this);
  const std::pair key(term->id, valuation.accepting_models);
  if (const auto found = closure_cache_.find(key); found != closure_cache_.end()) return found->second;

  const bool had_read_data = std::exchange(has_read_data_, false);
  const bool had_read_step = std::exchange(has_read_step_, false);
  ClosureResults branches;
  term->compute_epsilon_closure(*this, valuation, branches);
  for (ClosureResult& branch : branches) {
    if (branch.change && branch.change->data == valuation.data) branch.change = nullptr;
    guard.charge_work(branch.term->get_alternatives().size());
  }
  merge_closure_results(branches, terms);
  // A choice is not cached: it is as fast to recompute from its operands, and there may be one for each state.
  if (!has_read_data_ && !has_read_step_ && term->get_alternatives().size() == 1 && !terms.preserves_locations())
    closure_cache_.emplace(key, branches);
  has_read_data_ = has_read_data_ || had_read_data;
  has_read_step_ = has_read_step_ || had_read_step;
  return branches;
}

EnabledCalls TermEvaluator::get_enabled_calls(TermRef term, std::uint32_t action_id) {
  EnabledCalls enabled_calls;
  if (!term->first_set.contains(action_id)) return enabled_calls;
  const RecursionGuard guard(*this);
  term->collect_enabled_calls(*this, action_id, enabled_calls);
  guard.charge_work(enabled_calls.size());
  std::ranges::sort(enabled_calls);
  enabled_calls.erase(std::ranges::unique(enabled_calls).begin(), enabled_calls.end());
  return enabled_calls;
}

Derivatives TermEvaluator::compute_derivatives(TermRef term, const Label& step) {
  Derivatives derivatives;
  if (!term->first_set.contains(step.action->id)) return derivatives;
  const RecursionGuard guard(*this);
  term->compute_derivatives(*this, step, derivatives);
  guard.charge_work(derivatives.size());
  return derivatives;
}

TermRef TermEvaluator::substitute_bindings(TermRef term, const dsl::Bindings& bindings) {
  if (std::ranges::none_of(term->free_variables,
                           [&](const dsl::Variable* variable) { return bindings.find(variable) != nullptr; }))
    return term;
  const RecursionGuard guard(*this);
  return term->substitute_bindings(*this, bindings);
}

void TermEvaluator::explain_rejection(TermRef term, const Label& step, std::vector<RejectionReason>& reasons) {
  if (compute_derivatives(term, step).empty()) term->explain_rejection(*this, step, reasons);
}

}  // namespace cordon::slice
