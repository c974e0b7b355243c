#pragma once

// This header implements ModelInstance for a struct. It is the innermost loop of the search.

#include <cordon/detail/conditions.hpp>
#include <cordon/detail/rule_binding.hpp>
#include <cordon/detail/rule_context.hpp>
#include <cordon/detail/state_equality.hpp>

namespace cordon::detail {

template <class T, class StateConditions>
class ProgramInstance final : public ModelInstance {
 public:
  using State = T;

  /// The functions of one rule. `binding` points to its SharedBinding, or is null if it is inlined.
  struct RuleEntry {
    const void* binding;
    void (ProgramInstance::*fire)(const void* binding, const CallBatch&, std::uint32_t first_call_index,
                                  OutcomeCollector&);
    const char* (*find_failing_guard)(const void* binding, const T& state, const CallBatch&);
    void (*append_domains)(const T& state, Buffer<char>& values);
  };

  template <class R, bool IsInlined>
  static constexpr RuleEntry make_rule_entry() {
    if constexpr (IsInlined) {
      return make_rule_entry<InlineBinding<R>, typename R::Domains>(nullptr);
    } else {
      return make_rule_entry<SharedBindingOf<T, R>, typename R::Domains>(&shared_binding<T, R>);
    }
  }

  explicit ProgramInstance(const RuleEntry* rules) : rules_(rules) {}

  void append_initial_state(Buffer<char>& state) override { append_packed(state, T{}); }

  ModelEvaluation fire_calls(Bytes state, std::span<const CallBatch> calls, OutcomeCollector& outcomes) override {
    load_state(state);
    const ModelEvaluation evaluation = StateConditions::evaluate_state(source_state_, outcomes);
    is_source_accepting_ = evaluation.is_accepting;
    if (evaluation.violated_invariant != ModelEvaluation::no_invariant) return evaluation;
    is_next_dirty_ = true;
    const RuleContextScope context_scope(rule_context_, outcomes);
    std::uint32_t first_call_index = 0;
    for (const CallBatch& batch : calls) {
      const RuleEntry& rule = rules_[batch.rule_index];
      (this->*rule.fire)(rule.binding, batch, first_call_index, outcomes);
      first_call_index += batch.row_count;
    }
    flush_pending_states(std::exchange(pending_count_, 0), outcomes);
    outcomes.current_call_index = OutcomeCollector::no_call;
    return evaluation;
  }

  void append_domains(Bytes state, std::uint32_t index, Buffer<char>& values) override {
    load_state(state);
    rules_[index].append_domains(source_state_, values);
  }

  void read_property(Bytes state, std::uint32_t index, Buffer<char>& value) override {
    load_state(state);
    StateConditions::read_property(source_state_, index, value);
  }

  void canonicalize_state(Bytes state, Buffer<char>& canonical) override {
    load_state(state);
    append_packed(canonical, source_state_);
  }

  void explain_disabled(Bytes state, const CallBatch& call, Buffer<char>& reason) override {
    load_state(state);
    const RuleEntry& rule = rules_[call.rule_index];
    const char* const guard = rule.find_failing_guard(rule.binding, source_state_, call);
    if (guard != nullptr) append_guard_reason(guard, reason);
  }

 private:
  template <class Binding, class Domains>
  static constexpr RuleEntry make_rule_entry(const void* binding) {
    return {binding, &ProgramInstance::fire_rule<Binding>, &find_failing_guard<Binding>,
            &Domains::template append_values<T>};
  }

  template <class Binding>
  [[gnu::cold]] static const char* find_failing_guard(const void* binding, const T& state, const CallBatch& call) {
    const Binding& rule = Binding::load(binding);
    typename Binding::Function::Arguments arguments{};
    const char* const guard = rule.template find_failing_guard<false>(state, arguments);
    if (guard != nullptr || call.row_count == 0) return guard;
    unpack_inputs<typename Binding::Function>(call, arguments);
    return rule.template find_failing_guard<true>(state, arguments);
  }

  [[gnu::noinline]] void load_state(Bytes state) {
    source_bytes_ = state;
    if constexpr (!std::is_trivially_copyable_v<T>) {
      // A walk makes several consecutive queries of each state, so the last one is cached.
      if (has_loaded_ && state == to_bytes(cached_bytes_)) return;
      has_loaded_ = false;
      cached_bytes_.clear();
      cached_bytes_.append(state.data(), state.size());
    }
    unpack(state.data(), source_state_);
    has_loaded_ = true;
  }

  [[gnu::noinline]] void reset_next_state() {
    is_next_dirty_ = false;
    if constexpr (contains_unordered<T>()) {
      unpack(source_bytes_.data(), next_state_);
    } else {
      next_state_ = source_state_;
    }
  }

  /// Returns the id of the response. If the rule used the RuleContext, the response is left in `response_` instead.
  template <class Function, class Pointer>
  [[gnu::always_inline]] std::uint32_t invoke_rule(Pointer method, T& state, Function::Arguments& arguments,
                                                   OutcomeCollector& outcomes) try {
    constexpr auto indexes = std::make_index_sequence<Function::arity>{};

    if constexpr (!Function::has_outputs &&
                  (std::is_void_v<typename Function::Result> || std::is_same_v<typename Function::Result, bool>)) {
      std::uint32_t response_id = 0;
      const auto encode_bool_result = [&](const auto& result) {
        if constexpr (std::is_same_v<decltype(result), const bool&>)
          response_id = (1U << OutcomeCollector::inline_size_shift) | (result ? 1U : 0U);
      };
      call_method<Function>(method, state, arguments, encode_bool_result, typename Function::Parameters{}, indexes);
      if (!rule_context_.is_used) [[likely]] {
        return response_id;
      }
      response_.clear();
      if (response_id != 0) response_.push_back(static_cast<char>(response_id));
      return 0;
    } else {
      response_.clear();
      call_method<Function>(
          method, state, arguments, [&](const auto& value) { append_packed(response_, value); },
          typename Function::Parameters{}, indexes);
      if (!rule_context_.is_used) [[likely]] {
        return outcomes.encode_response(response_.begin(), response_.end());
      }
      if constexpr (Function::has_outputs) {
        boost::hana::unpack(arguments, [this](const auto&... argument) {
          rule_context_.annotate_unchecked_outputs({ArgumentAddress{&argument, sizeof argument}...});
        });
      }
      return 0;
    }
  } catch (const RuleAbort&) {
    return 0;
  }

  /// Fires the rule for each row of `calls`. A small state is copied into `pending_states_` for each call. A larger one
  /// is copied to `next_state_`, unless the rule cannot change it.
  template <class Binding>
  void fire_rule(const void* binding, const CallBatch& batch, std::uint32_t first_call_index,
                 OutcomeCollector& outcomes) {
    using Function = Binding::Function;
    constexpr bool is_read_only = !is_small_state && Function::is_const && !contains_mutable_field<T>();
    const Binding rule = Binding::load(binding);
    CallBatch calls = batch;
    typename Function::Arguments arguments{};
    outcomes.current_call_index = first_call_index;
    if (rule.template find_failing_guard<false>(source_state_, arguments) != nullptr) return;
    std::size_t pending_count = pending_count_;
    for (std::uint32_t call_index = first_call_index; call_index < first_call_index + calls.row_count; ++call_index) {
      outcomes.current_call_index = call_index;
      const char* const row = calls.rows;
      calls.rows = unpack_inputs<Function>(calls, arguments);
      if (rule.template find_failing_guard<true>(source_state_, arguments) != nullptr) continue;
      T* next = is_read_only ? &source_state_ : &next_state_;
      if constexpr (is_small_state) {
        next = &pending_states_[pending_count].state;
        *next = source_state_;
      }
      if constexpr (!is_small_state && !is_read_only) {
        if (is_next_dirty_) reset_next_state();
      }
      const std::uint32_t response_id = invoke_rule<Function>(rule.method, *next, arguments, outcomes);
      if (rule_context_.is_used) [[unlikely]] {
        flush_pending_states(std::exchange(pending_count, 0), outcomes);
        if constexpr (is_small_state) next_state_ = *next;
        if constexpr (is_read_only) reset_next_state();
        if (record_annotated_outcome(call_index, outcomes)) {
          // The same row is fired again for the next combination of its choices.
          calls.rows = row;
          --call_index;
        }
      } else if constexpr (is_small_state) {
        pending_states_[pending_count].call_and_response = {call_index, response_id};
        if (++pending_count == pending_states_.size()) flush_pending_states(std::exchange(pending_count, 0), outcomes);
      } else if constexpr (is_read_only) {
        outcomes.entries.push_back({call_index, response_id, is_source_accepting_, 0, Outcome::unchanged_state});
      } else {
        record_outcome(call_index, response_id, outcomes);
      }
    }
    pending_count_ = pending_count;
  }

  /// Records an invocation that used the RuleContext, and returns whether another combination of its choices remains.
  [[gnu::noinline, gnu::cold]] bool record_annotated_outcome(std::uint32_t call_index, OutcomeCollector& outcomes) {
    if (!rule_context_.is_disabled) {
      response_.append(rule_context_.annotations.begin(), rule_context_.annotations.size());
      record_outcome(call_index, outcomes.encode_response(response_.begin(), response_.end()), outcomes);
    }
    is_next_dirty_ = true;
    rule_context_.is_used = rule_context_.advance_choices();
    return rule_context_.is_used;
  }

  [[gnu::always_inline]] void record_outcome(std::uint32_t call_index, std::uint32_t response_id,
                                             OutcomeCollector& outcomes) {
    if (is_definitely_equal(next_state_, source_state_)) {
      outcomes.entries.push_back({call_index, response_id, is_source_accepting_, 0, Outcome::unchanged_state});
    } else {
      pack_outcome(call_index, response_id, outcomes);
    }
  }

  [[gnu::noinline]] void pack_outcome(std::uint32_t call_index, std::uint32_t response_id, OutcomeCollector& outcomes) {
    Buffer<char>& states = *outcomes.next_states;
    const auto offset = static_cast<std::uint32_t>(states.size());
    char* const begin = states.reserve_tail(get_max_packed_size(next_state_));
    char* const end = pack(begin, next_state_);
    if (contains_unordered<T>() && Bytes(begin, end) == source_bytes_) {
      outcomes.entries.push_back({call_index, response_id, is_source_accepting_, 0, Outcome::unchanged_state});
    } else if (StateConditions::passes_filters(next_state_, outcomes)) {
      states.commit_tail(end);
      outcomes.entries.push_back({call_index, response_id, StateConditions::is_accepting_state(next_state_, outcomes),
                                  offset, static_cast<std::uint32_t>(end - begin)});
    }
    is_next_dirty_ = true;
  }

  /// Packs the first `count` pending states. A rule writes single bytes, and reading them back immediately as machine
  /// words would stall store forwarding, so small states are buffered first.
  [[gnu::noinline]] void flush_pending_states(std::size_t count, OutcomeCollector& outcomes) {
    if constexpr (is_small_state) {
      Buffer<char>& states = *outcomes.next_states;
      char* out = states.reserve_tail(count * get_max_packed_size(source_state_));
      const char* const base = states.begin();
      Outcome* outcome = outcomes.entries.reserve_tail(count);
      for (const PendingState& pending : std::span(pending_states_.data(), count)) {
        outcomes.current_call_index = pending.call_and_response.first;
        const bool is_same = has_equal_bytes(pending.state, source_state_);
        if (StateConditions::has_filters && !is_same && !StateConditions::passes_filters(pending.state, outcomes))
          continue;
        const auto size = static_cast<std::uint32_t>(pack(out, pending.state) - out);
        const std::uint32_t unchanged_mask = is_same ? Outcome::unchanged_state : 0;
        *outcome++ = {pending.call_and_response.first, pending.call_and_response.second,
                      StateConditions::is_accepting_state(pending.state, outcomes),
                      static_cast<std::uint32_t>(out - base), size | unchanged_mask};
        out += size & ~unchanged_mask;
      }
      states.commit_tail(out);
      outcomes.entries.commit_tail(outcome);
    }
  }

  static constexpr bool is_small_state = std::has_unique_object_representations_v<T> && sizeof(T) <= 256;
  struct PendingState {
    T state{};
    std::pair<std::uint32_t, std::uint32_t> call_and_response;  ///< This holds the call index and the response id.
  };

  const RuleEntry* rules_;
  std::array<PendingState, is_small_state ? 32 : 0> pending_states_{};
  std::size_t pending_count_ = 0;
  Bytes source_bytes_;
  Buffer<char> cached_bytes_;
  bool has_loaded_ = false;
  bool is_next_dirty_ = false;  ///< `next_state_` may differ from `source_state_`.
  bool is_source_accepting_ = true;
  T source_state_{};
  T next_state_{};
  Buffer<char> response_;
  RuleContext rule_context_;
};

}  // namespace cordon::detail
