#pragma once

#include "dsl/config.hpp"

namespace cordon::dsl {

/// An invocation in a scenario, with a pattern for each argument and for the result.
struct InvocationPattern {
  const Action* action = nullptr;
  std::vector<Expr> slots;  ///< The slots are numbered as in Action.
  SourceRange span;
  std::set<Value> retained_values = {};  ///< These symbolic values have been substituted for variables in the slots.
};

/// A config's actions and domains, with the model whose rules they call. A parameter expansion has no model.
struct ModelProgram {
  std::optional<std::size_t> model;
  const Config* config = nullptr;
  IdSet actions;
  IdSet excluded_rules = {};  ///< These rules of the model belong to features that are not selected.

  bool includes_rule(const ActionTable::RuleReference& rule) const {
    return rule.model_index == model && !excluded_rules.contains(rule.rule_index);
  }
};

struct Behaviour;

/// An operation on the explored graph of its operand.
struct Construct {
  enum class Kind : std::uint8_t {
    AcceptingPaths,
    BoundedExploration,
    AcceptCompletion,
    PointShoot,
    RequirementCoverage,
    TestCases
  };

  Kind kind = Kind::TestCases;
  Settings options;
  std::optional<Expr> with_condition;
  const Behaviour* shoot_behaviour = nullptr;
  const Behaviour* completer = nullptr;
};

/// A behaviour whose names are resolved. Invocations of a machine with equal arguments share one Behaviour.
struct Behaviour {
  enum class Kind : std::uint8_t {
    Invoke,     ///< It takes one step that matches one of `patterns`.
    Return,     ///< It takes no step, and requires the previous step to match one of `patterns`.
    AnyExcept,  ///< It takes one step of `offered_actions` that matches none of `patterns`.
    Sequence,
    Choice,
    Permutation,
    Parallel,  ///< Its two operands take the steps of `synchronized_actions` together.
    Repeat,
    Fail,
    Let,
    Bind,
    Statements,  ///< It runs `statements`.
    Model,       ///< It takes the steps of `program`.
    Constructed,
  };
  static constexpr std::uint64_t unbounded = UINT64_MAX;

  Kind kind = Kind::Sequence;
  SourceRange span = {};
  std::vector<const Behaviour*> operands = {};
  IdSet offered_actions = {};
  std::vector<InvocationPattern> patterns = {};
  IdSet synchronized_actions = {};
  std::uint64_t min_count = 0;
  std::uint64_t max_count = unbounded;
  Variables variables = {};
  StatementList statements = {};
  std::shared_ptr<const ModelProgram> program = {};
  std::shared_ptr<const Construct> construct = {};
};

/// Returns `root` and every behaviour that it refers to, each once, in source order.
std::vector<const Behaviour*> collect_reachable_behaviours(const Behaviour& root);

}  // namespace cordon::dsl
