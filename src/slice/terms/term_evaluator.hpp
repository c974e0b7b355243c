#pragma once

#include "slice/terms/term_context.hpp"

namespace cordon::slice {

/// Runs the operations of terms for one thread. It caches the closures that do not depend on the data, and throws an
/// Error if one step takes too much work or recursion.
class TermEvaluator {
 public:
  TermEvaluator(TermContext& term_context, TermFactory& factory, CompositeState& models)
      : context(term_context), terms(factory), state_(models) {}

  /// Resets the work budget, and must be called before each step. `previous_step` is what a `return` is matched with.
  void begin_step(const Label* previous_step = nullptr);

  /// Returns the branches, no two of which differ only in their terms. It returns none if conditions reject them all.
  ClosureResults compute_epsilon_closure(TermRef term, const ModelValuation& valuation);
  EnabledCalls get_enabled_calls(TermRef term, std::uint32_t action_id);
  Derivatives compute_derivatives(TermRef term, const Label& step);
  TermRef substitute_bindings(TermRef term, const dsl::Bindings& bindings);
  void explain_rejection(TermRef term, const Label& step, std::vector<RejectionReason>& reasons);

  /// A closure must reach the data and the last step only through these two functions, which record the dependency.
  CompositeState& access_state();
  const Label* access_last_step();
  bool has_read_data() const { return has_read_data_; }
  std::shared_ptr<const ClosureResult::DataChange> make_data_change(std::string new_data);

  TermContext& context;
  TermFactory& terms;
  bool should_match_wildcards = false;  ///< If it is set, a wildcard in a step matches any pattern.
  /// These `return` patterns failed to match the last step only because it has wildcards.
  std::vector<const dsl::InvocationPattern*> unmatched_returns;
  RejectionReason last_rejection;  ///< It is the condition that most recently rejected a branch.

 private:
  class RecursionGuard;

  CompositeState& state_;
  boost::unordered_flat_map<std::pair<std::uint32_t, ModelSet>, ClosureResults> closure_cache_;
  const Label* last_step_ = nullptr;
  bool has_read_data_ = false;
  bool has_read_step_ = false;
  std::size_t work_ = 0;
  std::size_t depth_ = 0;
};

}  // namespace cordon::slice
