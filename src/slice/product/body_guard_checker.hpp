#pragma once

#include "slice/product/argument_query.hpp"

namespace cordon::slice {

/// Decides whether a guard in the body of a rule disables it for all arguments, so that it needs no domain in that
/// state. No number of calls can show that, so the checker reads the source up to the guard. It belongs to one thread.
class BodyGuardChecker {
 public:
  explicit BodyGuardChecker(CompositeState& models) : models_(models) {}

  /// Returns true only if such a guard disables a rule of `choice` in the state `data`.
  bool is_always_disabled(const Action& action, const RuleChoice& choice, Bytes data);
  /// Returns `missing_domain_error`. If a guard in a body disables the call with default arguments, its hint says how
  /// to declare that guard.
  Error add_guard_hint(Error missing_domain_error, const Action& action, const RuleChoice& choice, Bytes data);

 private:
  /// Returns the only guard that disables `rule` for default arguments, if there is one.
  std::optional<BodyGuard> find_body_guard(const Action& action, RuleChoice::Rule rule, Bytes data);
  bool is_before_parameter_use(const Action& action, const BodyGuard& guard);

  CompositeState& models_;
  /// Its keys are an action id, a file and a line.
  std::map<std::tuple<std::uint32_t, const char*, std::uint32_t>, bool> results_;
};

/// Returns a text such as "model.cpp:12".
std::string format_guard_location(const BodyGuard& guard);

}  // namespace cordon::slice
