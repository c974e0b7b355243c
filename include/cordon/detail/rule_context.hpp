#pragma once

// This header records the choices and annotations of a running rule.

#include <cordon/abi/interface.hpp>
#include <cordon/abi/thread_context.hpp>
#include <cordon/detail/packing.hpp>
#include <stdexcept>
#include <utility>

namespace cordon::detail {

/// Ends a rule whose `cordon::require` is false.
struct RuleAbort : std::exception {
  const char* what() const noexcept override {
    return "cordon::require needs the body of a rule, with no noexcept function on the way";
  }
};

/// Identifies an argument of a running rule.
struct ArgumentAddress {
  const void* address;
  std::size_t size;  ///< It tells a struct from its first field.

  bool operator==(const ArgumentAddress&) const = default;
};

class RuleContext {
 public:
  static constexpr std::size_t max_choice_combinations = 1'000'000;

  void add_annotation(StepAnnotation kind, std::string_view text) {
    append_packed(annotations, static_cast<char>(kind) + std::string(text));
  }

  std::uint32_t allocate_handle(const Type& type) {
    const auto skip_count =
        static_cast<std::uint32_t>(std::count(fresh_handle_types_.begin(), fresh_handle_types_.end(), &type));
    const std::uint32_t number = outcomes_->find_unused_handle(type, skip_count);
    fresh_handle_types_.push_back(&type);
    add_annotation(StepAnnotation::FreshHandle, std::to_string(number) + ' ' + type.name);
    return number;
  }

  void disable_step(const BodyGuard& guard) {
    if (std::exchange(is_disabled, true)) return;
    outcomes_->last_body_guard = guard;
    ++outcomes_->body_guard_count;
  }

  /// Converts the elements of `unchecked_outputs` that are among `arguments` to annotations.
  [[gnu::noinline]] void annotate_unchecked_outputs(std::initializer_list<ArgumentAddress> arguments) {
    for (std::size_t index = 0; index < arguments.size(); ++index) {
      const ArgumentAddress* const end =
          std::remove(unchecked_outputs.begin(), unchecked_outputs.end(), arguments.begin()[index]);
      if (end != unchecked_outputs.end()) add_annotation(StepAnnotation::UncheckedOutput, std::to_string(index));
      unchecked_outputs.truncate(static_cast<std::size_t>(end - unchecked_outputs.begin()));
    }
  }

  /// Returns which of `option_count` options this invocation takes.
  std::size_t choose_index(std::size_t option_count) {
    if (depth_ == choices_.size()) choices_.push_back({0, option_count});
    return std::min(choices_[depth_++].chosen_index, option_count - 1);
  }

  /// Resets the invocation and advances to the next combination of choices in lexicographic order. Returns false if
  /// there is none. Throws std::length_error after `max_choice_combinations`.
  bool advance_choices() {
    if (!unchecked_outputs.empty() && !is_disabled)
      throw std::logic_error("cordon::unchecked(x) needs a whole non-const reference parameter of the rule as x");
    while (depth_ > 0 && ++choices_[depth_ - 1].chosen_index >= choices_[depth_ - 1].option_count) --depth_;
    choices_.truncate(depth_);
    run_count_ = depth_ == 0 ? 0 : run_count_ + 1;
    if (run_count_ == max_choice_combinations)
      throw std::length_error("the rule's choices have more than 1000000 combinations");
    reset_run();
    return !choices_.empty();
  }

  void begin_calls(OutcomeCollector& outcomes) {
    outcomes_ = &outcomes;
    if (!is_used) return;
    choices_.clear();
    run_count_ = 0;
    reset_run();
  }

  bool is_used = false;  ///< The running rule has called `get_rule_context`, so it needs the slow path.
  bool is_disabled = false;
  Buffer<char> annotations;
  Buffer<ArgumentAddress> unchecked_outputs;

 private:
  struct ChoicePoint {
    std::size_t chosen_index;
    std::size_t option_count;
  };

  void reset_run() {
    is_used = false;
    is_disabled = false;
    depth_ = 0;
    annotations.clear();
    unchecked_outputs.clear();
    fresh_handle_types_.clear();
  }

  OutcomeCollector* outcomes_ = nullptr;
  Buffer<const Type*> fresh_handle_types_;
  Buffer<ChoicePoint> choices_;
  std::size_t depth_ = 0;
  std::size_t run_count_ = 0;
};

/// Makes `context` the current RuleContext of this thread for the lifetime of the object.
struct RuleContextScope {
  RuleContextScope(RuleContext& context, OutcomeCollector& outcomes) {
    context.begin_calls(outcomes);
    cordon_thread_context.rule_context = &context;
  }
  RuleContextScope(const RuleContextScope&) = delete;
  RuleContextScope& operator=(const RuleContextScope&) = delete;
  ~RuleContextScope() { cordon_thread_context.rule_context = nullptr; }
};

inline RuleContext& get_rule_context() {
  auto* const context = static_cast<RuleContext*>(cordon_thread_context.rule_context);
  if (context == nullptr)
    throw std::logic_error("choose, capture, fresh, require and disabled belong in the body of a rule");
  context->is_used = true;
  return *context;
}

[[noreturn, gnu::noinline, gnu::cold]] inline void abort_rule(const BodyGuard& guard) {
  get_rule_context().disable_step(guard);
  throw RuleAbort();
}

}  // namespace cordon::detail
