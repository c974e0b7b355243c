#pragma once

#include "dsl/script.hpp"

namespace cordon::dsl {

enum class ParallelKind : std::uint8_t {
  Synchronized,             ///< `||` synchronizes on every action.
  Interleaved,              ///< `|||` synchronizes on no action.
  SynchronizedInterleaved,  ///< `|?|` synchronizes on the actions that both operands offer.
};

/// Resolves syntax trees to Behaviours, which it owns. Each function throws an Error for a name that does not resolve.
class BehaviourResolver {
 public:
  explicit BehaviourResolver(Script& script) : script_(script) {}

  const Behaviour& resolve_behaviour(const SyntaxNode& node, const Config& context);
  /// Returns the body of `machine` with the arguments of `invocation`, which may be null. A parameter that gets no
  /// single value becomes a `let` variable.
  const Behaviour& instantiate_machine(const MachineDefinition& machine, const SyntaxNode* invocation);
  /// Returns the names of the actions of `context` and of all machines, for suggestions.
  std::vector<std::string> list_invocable_names(const Config& context) const;
  /// Composes two behaviours in parallel. `location` is the range of the operator.
  const Behaviour& make_parallel(ParallelKind kind, SourceRange location, const Behaviour& left,
                                 const Behaviour& right);

 private:
  struct ModelSelection {
    std::optional<std::size_t> model = {};  ///< A parameter expansion has none.
    IdSet excluded_rules = {};
  };

  const Behaviour& resolve_behaviour(const SyntaxNode& node);
  const Behaviour& resolve_by_kind(const SyntaxNode& node);
  /// Takes ownership of `behaviour`, and adds the actions that its operands offer to its own.
  Behaviour& store_behaviour(Behaviour behaviour);
  Behaviour resolve_children(Behaviour::Kind kind, const SyntaxNode& node);
  const Behaviour& make_any_sequence(SourceRange location);
  const Behaviour& resolve_sequence(const SyntaxNode& node);
  const Behaviour& resolve_parallel(const SyntaxNode& node);
  const Behaviour& resolve_bind(const SyntaxNode& node);
  const Behaviour& resolve_postfix(const SyntaxNode& node);
  const Behaviour& resolve_counted_repeat(const Behaviour& body, const SyntaxNode& count);
  const Behaviour& resolve_negation(const SyntaxNode& node);
  const Behaviour& resolve_let(const SyntaxNode& node);
  const Behaviour& make_let(Variables variables, StatementList statements, const Behaviour& body, SourceRange location);
  const Behaviour& make_statements(StatementList statements, SourceRange location);
  const Variable& declare_variable(const SyntaxNode& parameter);
  void reject_recursion(const MachineDefinition& machine, SourceRange location) const;

  // These are defined in behaviour_resolver_invocations.cpp.
  const Behaviour& resolve_invocation(const SyntaxNode& node);
  /// Returns a pattern for each overload that `invocation` fits. Throws an Error if there is none.
  std::vector<InvocationPattern> resolve_patterns(const SyntaxNode& invocation) const;
  InvocationPattern resolve_pattern(const SyntaxNode& invocation, const Action& action) const;
  const MachineDefinition& get_machine(const std::string& name, SourceRange location) const;
  /// Returns the argument for each parameter of `machine`, or null where there is none.
  static std::vector<const SyntaxNode*> match_machine_arguments(const MachineDefinition& machine,
                                                                const SyntaxNode* invocation);

  // This is defined in behaviour_resolver_constructs.cpp.
  const Behaviour& resolve_construct(const SyntaxNode& node);

  // These are defined in behaviour_resolver_programs.cpp.
  const Behaviour& resolve_model_program(const SyntaxNode& node, const Settings& options);
  const Behaviour& resolve_parameter_expansion(const SyntaxNode& node, const Behaviour& operand);
  /// Returns the models and rules that the options `Scope` and `Features` select. Each selection of b-threads
  /// becomes a model of its own.
  std::vector<ModelSelection> select_models(const Settings& options, SourceRange location);
  const Behaviour& make_model_program(const ModelSelection& selection, const Config& config, SourceRange location);
  /// Warns if a script from Spec Explorer selects several features that have rules for one action.
  void warn_about_shared_actions(const ModelProgram& program, SourceRange location) const;
  const Config& get_construct_config(const SyntaxNode& construct);

  Script& script_;
  const Config* context_ = nullptr;
  Scope scope_;
  std::size_t depth_ = 0;
  std::vector<const MachineDefinition*> machine_stack_;
  std::map<std::string, const Behaviour*> instance_cache_;
  std::map<std::tuple<std::optional<std::size_t>, const Config*, IdSet>, std::shared_ptr<const ModelProgram>>
      program_cache_;
  /// Maps a model and a selection of its b-threads to the index of the model that consists of those.
  std::map<std::pair<std::size_t, std::vector<std::string>>, std::size_t> model_index_by_features_;
  std::deque<Behaviour> behaviours_;
};

}  // namespace cordon::dsl
