#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <mutex>
#include <utility>

#include "graph/graph.hpp"
#include "slice/terms/term.hpp"

namespace cordon::slice {

/// Tells apart the keys of terms that differ only in their class.
enum class TermKind : char {
  Epsilon,
  Empty,
  DepthLimit,
  Fail,
  Invocation,
  Replay,
  AnyExcept,
  Return,
  ModelProgram,
  Choice,
  Sequence,
  Repeat,
  Permutation,
  Parallel,
  Let,
  Bind,
  Code,
  Capture,
  ConstructEntry,
  ConstructState
};

/// Serializes the parts of a term, so that equal terms have equal bytes.
class TermKey {
 public:
  TermKey() = default;
  explicit TermKey(TermKind kind) : bytes(1, std::to_underlying(kind)) {}

  template <class Trivial>
  TermKey& add(const Trivial& value) {
    static_assert(std::has_unique_object_representations_v<Trivial>);
    bytes.append(reinterpret_cast<const char*>(&value), sizeof value);  // NOLINT(bugprone-sizeof-expression)
    return *this;
  }
  TermKey& add(TermRef term) { return add(term->id); }
  TermKey& add(const IdSet& ids) {
    ids.append_key(bytes);
    return *this;
  }
  TermKey& add(const dsl::StatementList& statements) {
    dsl::append_key(statements, bytes);
    return add('\0');
  }
  TermKey& add(const std::string& text) {
    add(text.size());
    bytes += text;
    return *this;
  }
  TermKey& add(const dsl::InvocationPattern& pattern) {
    for (const dsl::Expr& slot : pattern.slots) slot.append_key(bytes);
    for (const Value& value : pattern.retained_values) bytes += to_text(value);
    return add(pattern.action->id);
  }
  template <class Item>
  TermKey& add(const std::vector<Item>& items) {
    add(static_cast<std::uint32_t>(items.size()));
    for (const Item& item : items) add(item);
    return *this;
  }

  std::string bytes;
};

/// The graph that a construct built, as a part of a scenario.
struct ConstructGraph {
  Graph graph;
  bool has_assignment = false;   ///< Its code sets fields, so the rules alone do not reproduce its data.
  ModelSet affected_models = 0;  ///< These models take its steps, or have their data changed by it.
  /// A label with a wildcard has lost the constraint of a `let` or `!`, so the operand must run in parallel with the
  /// graph.
  bool needs_operand = false;
};

/// Creates hash-consed terms, so equal terms are one object. Each function also simplifies. It is thread-safe.
class TermFactory {
 public:
  /// The models that take a step, under the domains of `program`. If that is null, the arguments are already given.
  struct Participant {
    const dsl::ModelProgram* program;
    ModelSet models;
  };

  /// With `should_preserve_locations`, equal terms from different source ranges stay distinct, and operands that cannot
  /// step are kept, so that `cordon why` can point at them.
  explicit TermFactory(bool should_preserve_locations);

  TermRef operator[](std::uint32_t id) const;
  std::uint32_t intern_participant(Participant participant);
  std::vector<Participant> get_participants(const IdSet& ids) const;
  bool preserves_locations() const { return preserves_locations_; }

  // These are defined in atomic_terms.cpp.
  /// Returns the term that accepts and takes no step.
  TermRef get_epsilon() const { return epsilon_; }
  /// Returns the term that neither accepts nor takes a step.
  TermRef get_empty() const { return empty_; }
  /// Returns the term that marks where a bounded exploration stopped.
  TermRef get_depth_limit() const { return depth_limit_; }
  /// Returns the canonical term for `terminal_term`, which is epsilon-closed and cannot step.
  TermRef get_terminal(TermRef terminal_term, ModelSet accepting) const;
  TermRef make_fail(const std::string& message);
  TermRef make_invocation(std::vector<dsl::InvocationPattern> patterns, SourceRange location);
  TermRef make_any_except(const IdSet& actions, std::vector<dsl::InvocationPattern> patterns, SourceRange location);
  /// Returns a term that takes exactly the step `label`, with the same models.
  TermRef make_replay(const Label& label, std::span<const Value> retained_values);
  TermRef make_return(std::vector<dsl::InvocationPattern> patterns, SourceRange location);
  TermRef make_model_program(const dsl::ModelProgram& program, const dsl::ActionTable& action_table,
                             SourceRange location);
  // This is defined in choice_term.cpp.
  TermRef make_choice(const std::vector<TermRef>& operands);
  // These are defined in sequence_terms.cpp.
  TermRef make_sequence(TermRef head, TermRef tail);
  TermRef make_repeat(TermRef body, std::uint64_t min_count, std::uint64_t max_count);
  TermRef make_permutation(std::vector<TermRef> operands);
  // This is defined in parallel_term.cpp.
  TermRef make_parallel(TermRef left, TermRef right, const IdSet& synchronized_actions, SourceRange location);
  // These are defined in scope_terms.cpp.
  TermRef make_let(dsl::Variables variables, dsl::StatementList conditions, TermRef body);
  TermRef make_bind(std::vector<dsl::InvocationPattern> patterns, TermRef body);
  // These are defined in code_terms.cpp.
  TermRef make_code(dsl::StatementList statements, TermRef next, SourceRange location);
  TermRef make_capture(std::vector<std::string> requirements, TermRef body);
  // These are defined in construct_terms.cpp.
  TermRef make_construct_entry(const dsl::Behaviour& construct, TermRef operand);
  TermRef make_construct_state(const ConstructGraph& construct_graph, std::vector<StateId> states);

 private:
  template <class T, class... Argument>
  TermRef intern_term(TermKey& key, Argument&&... argument) {
    const std::scoped_lock lock(mutex_);
    if (const auto existing = terms_by_key_.find(key.bytes); existing != terms_by_key_.end()) return existing->second;
    Term& term = *terms_.emplace_back(std::make_unique<T>(std::forward<Argument>(argument)...));
    term.id = static_cast<std::uint32_t>(terms_.size() - 1);
    terms_by_key_.emplace(std::move(key.bytes), &term);
    return &term;
  }
  TermKey make_location_key(TermKind kind, SourceRange location) const;
  TermRef make_terminal(TermKind kind);

  bool preserves_locations_;
  mutable std::mutex mutex_;
  std::vector<std::unique_ptr<Term>> terms_;
  boost::unordered_flat_map<std::string, TermRef> terms_by_key_;
  std::vector<Participant> participants_;
  TermRef epsilon_ = make_terminal(TermKind::Epsilon);
  TermRef empty_ = make_terminal(TermKind::Empty);
  TermRef depth_limit_ = make_terminal(TermKind::DepthLimit);
};

/// Returns the bindings under which `step` matches `pattern`, or nothing if it does not match.
std::optional<dsl::Bindings> match_step(const dsl::InvocationPattern& pattern, const Label& step,
                                        bool should_match_wildcards = false);
/// Returns `patterns` with `bindings` substituted. Throws an Error for a value that does not fit its slot.
std::vector<dsl::InvocationPattern> substitute_in_patterns(std::vector<dsl::InvocationPattern> patterns,
                                                           const dsl::Bindings& bindings);
void collect_pattern_variables(const std::vector<dsl::InvocationPattern>& patterns, dsl::Variables& variables);

}  // namespace cordon::slice
