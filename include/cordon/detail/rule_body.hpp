#pragma once

// This header defines the functions that the body of a rule may call.

#include <cordon/detail/names.hpp>
#include <cordon/detail/rule_context.hpp>
#include <cordon/symbolic.hpp>

namespace cordon {

/// In a rule's body, `return cordon::disabled();` disables this step.
template <class Result = void>
Result disabled(const char* file = __builtin_FILE(), std::uint32_t line = __builtin_LINE()) {
  detail::get_rule_context().disable_step({file, line, false});
  return Result();
}

/// In a rule's body, or in a function that it calls, disables this step and ends the rule unless `condition` holds. It
/// does so by throwing, so no function on the way may be `noexcept`.
inline void require(bool condition, const char* file = __builtin_FILE(), std::uint32_t line = __builtin_LINE()) {
  if (!condition) detail::abort_rule({file, line, true});
}

/// In a rule's body, makes a nondeterministic choice among `options`. If there are none, the step is disabled.
template <class Range>
auto choose(const Range& options) {
  using Option = std::decay_t<decltype(*std::begin(options))>;
  const auto count = static_cast<std::size_t>(std::distance(std::begin(options), std::end(options)));
  if (count == 0) return disabled<Option>("", 0);
  return Option(
      *std::next(std::begin(options), static_cast<std::ptrdiff_t>(detail::get_rule_context().choose_index(count))));
}
template <class Option>
Option choose(std::initializer_list<Option> options) {
  return choose<std::initializer_list<Option>>(options);
}

/// In a rule's body, records that this step covers `requirement`.
inline void capture(std::string_view requirement) {
  detail::get_rule_context().add_annotation(StepAnnotation::Requirement, requirement);
}

/// In a rule's body, returns a handle or a cordon::Symbolic for a value that the system generates in this step.
template <class AnyHandle>
AnyHandle fresh() {
  const Type& type = *detail::get_type_descriptor<AnyHandle>();
  AnyHandle handle;
  handle.number = detail::get_rule_context().allocate_handle(type.is_symbolic ? detail::symbolic_handle_type : type);
  return handle;
}

/// In a rule's body, `return cordon::unchecked<int>();` accepts any result.
template <class Result>
Result unchecked() {
  detail::get_rule_context().add_annotation(StepAnnotation::Unchecked, "");
  return Result();
}

/// In a rule's body, accepts any value for `output`, which must be a non-const reference parameter of the rule.
template <class Output>
void unchecked(Output& output) {
  static_assert(!std::is_const_v<Output>, "cordon: unchecked(x) needs a non-const reference parameter as x");
  detail::get_rule_context().unchecked_outputs.push_back({&output, sizeof(Output)});
}

/// In a rule's body, `return cordon::throws<std::out_of_range, int>();` requires the system to throw.
template <class Exception, class Result = void>
Result throws() {
  detail::get_rule_context().add_annotation(StepAnnotation::Throws, detail::get_qualified_name<Exception>());
  return Result();
}

}  // namespace cordon
