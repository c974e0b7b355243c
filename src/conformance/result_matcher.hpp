#pragma once

#include <map>

#include "conformance/system_under_test.hpp"

namespace cordon::conformance {

/// Compares the system's values with the model's, and binds each handle of the model to a concrete value of the system.
/// The concrete value of a symbolic value is an ordinary Value. That of any other handle is represented by its number;
/// see SystemUnderTest.
class ResultMatcher {
 public:
  /// Evaluates a Computed value with concrete arguments. If it is empty, a Computed value matches anything.
  using Evaluator = std::function<Value(const Value&)>;
  using ConcreteValueFormatter = std::function<std::string(std::uint32_t)>;

  ResultMatcher(std::optional<double> tolerance, Evaluator evaluate, ConcreteValueFormatter format_concrete_value)
      : tolerance_(tolerance),
        evaluate_(std::move(evaluate)),
        format_concrete_value_(std::move(format_concrete_value)) {}

  void clear_bindings() { concrete_values_.clear(); }
  /// Returns whether `slots` match the response of `label`, or its arguments if it is an event. If so, it binds the
  /// label's fresh handles.
  bool match_and_bind(const Label& label, const Row& slots);
  bool match_and_bind(const Value& expected, const Value& actual);
  /// Binds the fresh handles of `label` to numbers that no system uses, and its symbolic values to default values.
  void bind_mock_handles(const Label& label);
  /// Describes a fresh handle of `label` that has the concrete value of another of `live_handles`, if there is one.
  std::optional<std::string> find_reused_handle(const Label& label, const std::set<Value>& live_handles) const;
  /// Binds the symbolic value `handle` to `concrete_value`, or unbinds it.
  void bind_symbolic_value(const Value& handle, std::optional<Value> concrete_value) {
    concrete_values_[handle] = std::move(concrete_value);
  }
  bool is_bound_to(const Value& handle, const Value& concrete_value) const {
    return find_concrete_value(handle) == concrete_value;
  }
  bool has_same_bindings(const ResultMatcher& other) const { return concrete_values_ == other.concrete_values_; }

  /// Replaces each handle in `value` by its concrete value. Throws a ConformanceFailure if one is not bound.
  Value to_concrete_value(const Value& value) const;
  /// Does the same, but replaces a handle that is not bound by a wildcard.
  Value to_bound_value(const Value& value) const;
  /// Replaces each concrete value in `value` by a handle, preferably one of `live_handles`, or else by a Symbol.
  Value to_model_value(const Value& value, const std::set<Value>& live_handles = {}) const;

 private:
  /// Maps a handle to its concrete value, or to nothing if it is fresh and the system has not shown its value yet.
  using HandleBindings = std::map<Value, std::optional<Value>>;

  bool match_value(const Value& expected, const Value& actual);
  bool match_unordered_items(const Value& expected, const Value& actual);
  bool match_items(std::span<const Value* const> expected, std::vector<const Value*> unmatched);
  bool is_exact_value(const Value& expected) const;
  bool match_handle(const Value& expected, const Value& actual);
  std::optional<Value> find_concrete_value(const Value& handle) const;

  std::optional<double> tolerance_;
  Evaluator evaluate_;
  ConcreteValueFormatter format_concrete_value_;
  HandleBindings concrete_values_;
  HandleBindings pending_bindings_;  ///< They are committed if the whole response matches.
  /// Holds the Computed values of the current response, each with its actual value.
  std::vector<std::pair<const Value*, const Value*>> deferred_checks_;
  std::size_t backtrack_count_ = 0;
  Integer last_mock_value_ = Integer{1} << 30U;
};

}  // namespace cordon::conformance
