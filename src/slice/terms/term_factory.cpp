#include "slice/terms/term_factory.hpp"

#include "dsl/evaluate.hpp"

namespace cordon::slice {

std::optional<ClosureResult> ClosureResult::compose_with(ClosureResult next) const {
  if (!next.bindings.bind_all(bindings)) return {};
  if (!next.change) next.change = change;
  next.pending_conditions.insert(next.pending_conditions.begin(), pending_conditions.begin(), pending_conditions.end());
  next.requirements.append_range(requirements);
  return next;
}

TermFactory::TermFactory(bool should_preserve_locations) : preserves_locations_(should_preserve_locations) {}

TermRef TermFactory::operator[](std::uint32_t id) const {
  const std::scoped_lock lock(mutex_);
  CORDON_DEBUG_ASSERT(id < terms_.size());
  return terms_[id].get();
}

std::uint32_t TermFactory::intern_participant(Participant participant) {
  const std::scoped_lock lock(mutex_);
  auto found = std::ranges::find_if(participants_, [&](Participant existing) {
    return existing.program == participant.program && existing.models == participant.models;
  });
  if (found == participants_.end()) found = participants_.insert(found, participant);
  return static_cast<std::uint32_t>(found - participants_.begin());
}

std::vector<TermFactory::Participant> TermFactory::get_participants(const IdSet& ids) const {
  const std::scoped_lock lock(mutex_);
  std::vector<Participant> found;
  for (const std::uint32_t id : ids.to_vector()) found.push_back(participants_[id]);
  return found;
}

TermKey TermFactory::make_location_key(TermKind kind, SourceRange location) const {
  TermKey key(kind);
  if (preserves_locations_) key.add(location.source).add(location.begin);
  return key;
}

std::optional<dsl::Bindings> match_step(const dsl::InvocationPattern& pattern, const Label& step,
                                        bool should_match_wildcards) {
  if (pattern.action != step.action) return {};
  dsl::Bindings bindings;
  // Plain variables are matched first, so that x is bound when `A(x + 1, x)` is evaluated.
  for (const bool is_variable_pass : {true, false}) {
    for (std::size_t slot = 0; slot < pattern.slots.size(); ++slot) {
      if (pattern.slots[slot].is(dsl::Expr::Op::Variable) != is_variable_pass) continue;
      if (!dsl::match_pattern(pattern.slots[slot], step.slots[slot], bindings, should_match_wildcards)) return {};
    }
  }
  return bindings;
}

std::vector<dsl::InvocationPattern> substitute_in_patterns(std::vector<dsl::InvocationPattern> patterns,
                                                           const dsl::Bindings& bindings) {
  for (dsl::InvocationPattern& pattern : patterns) {
    for (std::size_t slot = 0; slot < pattern.slots.size(); ++slot) {
      dsl::Expr& expr = pattern.slots[slot];
      for (const auto& [variable, value] : bindings) {
        dsl::Variables variables;
        if (value.contains_symbolic()) expr.collect_variables(variables);
        if (std::ranges::contains(variables, variable)) collect_handles(value, pattern.retained_values);
      }
      if (expr.contains_op(dsl::Expr::Op::Variable))
        expr = dsl::convert_pattern(dsl::reduce_expression(expr, {&bindings}), pattern.action->get_slot_type(slot));
    }
  }
  return patterns;
}

void collect_pattern_variables(const std::vector<dsl::InvocationPattern>& patterns, dsl::Variables& variables) {
  for (const dsl::InvocationPattern& pattern : patterns) {
    for (const dsl::Expr& slot : pattern.slots) slot.collect_variables(variables);
  }
}

}  // namespace cordon::slice
