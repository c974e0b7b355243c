#include "dsl/behaviour_resolver.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "dsl/evaluate.hpp"
#include "dsl/expression_resolver.hpp"
#include "support/text.hpp"

namespace cordon::dsl {
namespace {

using Kind = SyntaxNode::Kind;
using BehaviourKind = Behaviour::Kind;

constexpr std::size_t max_behaviour_count = 500'000;
constexpr std::size_t max_behaviour_depth = 1000;

bool is_any_step(const SyntaxNode& node) { return node.is(Kind::Invocation) && node.get_text() == "_"; }

ParallelKind get_parallel_kind(const SyntaxNode& operator_token) {
  if (operator_token.get_text() == "||") return ParallelKind::Synchronized;
  return operator_token.get_text() == "|||" ? ParallelKind::Interleaved : ParallelKind::SynchronizedInterleaved;
}

void check_behaviour_depth(std::size_t depth, SourceRange location) {
  if (depth <= max_behaviour_depth) return;
  throw Error(location, fmt::format("machines and operators nest more than {} deep here", max_behaviour_depth));
}

}  // namespace

const Behaviour& BehaviourResolver::resolve_behaviour(const SyntaxNode& node, const Config& context) {
  context_ = &context;
  scope_.clear();
  depth_ = 0;
  return resolve_behaviour(node);
}

Behaviour& BehaviourResolver::store_behaviour(Behaviour behaviour) {
  if (behaviours_.size() == max_behaviour_count) {
    throw Error(behaviour.span,
                fmt::format("the script's machines have more than {} parts in all", max_behaviour_count),
                "each use of a machine with new arguments counts again");
  }
  for (const Behaviour* operand : behaviour.operands)
    behaviour.offered_actions = behaviour.offered_actions | operand->offered_actions;
  return behaviours_.emplace_back(std::move(behaviour));
}

Behaviour BehaviourResolver::resolve_children(BehaviourKind kind, const SyntaxNode& node) {
  Behaviour composite{kind, node.span};
  for (const SyntaxNode& child : node.children) composite.operands.push_back(&resolve_behaviour(child));
  return composite;
}

const Behaviour& BehaviourResolver::resolve_behaviour(const SyntaxNode& node) {
  check_behaviour_depth(++depth_, node.span);
  const Behaviour& behaviour = resolve_by_kind(node);
  --depth_;
  return behaviour;
}

const Behaviour& BehaviourResolver::resolve_by_kind(const SyntaxNode& node) {
  switch (node.kind) {
    case Kind::Body: return resolve_behaviour(node[0]);
    case Kind::Empty:
    case Kind::CodePrefix: return store_behaviour(resolve_children(BehaviourKind::Sequence, node));
    case Kind::Choice: return store_behaviour(resolve_children(BehaviourKind::Choice, node));
    case Kind::Permutation: return store_behaviour(resolve_children(BehaviourKind::Permutation, node));
    case Kind::Sequence: return resolve_sequence(node);
    case Kind::AnySequence: return make_any_sequence(node.span);
    case Kind::Postfix: return resolve_postfix(node);
    case Kind::Negation: return resolve_negation(node);
    case Kind::Let: return resolve_let(node);
    case Kind::Invocation: return resolve_invocation(node);
    case Kind::Construct: return resolve_construct(node);
    case Kind::Parallel: return resolve_parallel(node);
    case Kind::Bind: return resolve_bind(node);
    default: return make_statements(resolve_statements(node, script_.symbols_, scope_), node.span);
  }
}

const Behaviour& BehaviourResolver::resolve_parallel(const SyntaxNode& node) {
  check_behaviour_depth(depth_ + (node.children.size() / 2), node.span);
  const Behaviour* left = &resolve_behaviour(node[0]);
  for (std::size_t i = 1; i < node.children.size(); i += 2)
    left = &make_parallel(get_parallel_kind(node[i]), node[i].span, *left, resolve_behaviour(node[i + 1]));
  return *left;
}

const Behaviour& BehaviourResolver::resolve_bind(const SyntaxNode& node) {
  Behaviour bind{BehaviourKind::Bind, node.span, {&resolve_behaviour(node.children.back())}};
  for (const SyntaxNode& invocation : std::span(node.children).first(node.children.size() - 1))
    bind.patterns.append_range(resolve_patterns(invocation));
  return store_behaviour(std::move(bind));
}

const Behaviour& BehaviourResolver::make_statements(StatementList statements, SourceRange location) {
  return store_behaviour({.kind = BehaviourKind::Statements, .span = location, .statements = std::move(statements)});
}

const Behaviour& BehaviourResolver::make_any_sequence(SourceRange location) {
  const Behaviour& any_step = store_behaviour({BehaviourKind::AnyExcept, location, {}, context_->get_actions()});
  return store_behaviour({BehaviourKind::Repeat, location, {&any_step}});
}

const Behaviour& BehaviourResolver::resolve_sequence(const SyntaxNode& node) {
  Behaviour composite{BehaviourKind::Sequence, node.span};
  const SyntaxNode* previous = nullptr;
  for (const SyntaxNode& child : node.children) {
    if (previous != nullptr && is_any_step(*previous) && is_any_step(child)) {
      script_.symbols_.warnings.add(child.span,
                                    "'_ ; _' is two whole actions, where Spec Explorer meant one call and its return",
                                    "write '_' for one action, or '_{2}' for two");
    }
    composite.operands.push_back(child.is(Kind::Token) ? &make_any_sequence(child.span) : &resolve_behaviour(child));
    previous = &child;
  }
  return store_behaviour(std::move(composite));
}

const Behaviour& BehaviourResolver::make_parallel(ParallelKind kind, SourceRange location, const Behaviour& left,
                                                  const Behaviour& right) {
  Behaviour& parallel = store_behaviour({BehaviourKind::Parallel, location, {&left, &right}});
  const IdSet shared_actions = left.offered_actions & right.offered_actions;
  if (kind == ParallelKind::SynchronizedInterleaved) parallel.synchronized_actions = shared_actions;
  if (kind == ParallelKind::Synchronized) {
    parallel.synchronized_actions = left.offered_actions | right.offered_actions;
    parallel.offered_actions = shared_actions;
  }
  return parallel;
}

const Behaviour& BehaviourResolver::resolve_postfix(const SyntaxNode& node) {
  check_behaviour_depth(depth_ + node.children.size(), node.span);
  const Behaviour* body = &resolve_behaviour(node[0]);
  for (const SyntaxNode& suffix : std::span(node.children).subspan(1)) {
    const SourceRange span{node.span.source, node.span.begin, suffix.span.end};
    if (suffix.is(Kind::Count)) {
      body = &resolve_counted_repeat(*body, suffix);
    } else if (!suffix.is(Kind::Token)) {
      body = &store_behaviour({BehaviourKind::Sequence, span, {body, &resolve_behaviour(suffix)}});
    } else if (suffix.get_text() == "fail") {
      body = &store_behaviour({BehaviourKind::Sequence, span, {body, &store_behaviour({BehaviourKind::Fail, span})}});
    } else {
      body = &store_behaviour({.kind = BehaviourKind::Repeat,
                               .span = span,
                               .operands = {body},
                               .min_count = suffix.get_text() == "+" ? 1U : 0U,
                               .max_count = suffix.get_text() == "?" ? 1 : Behaviour::unbounded});
    }
  }
  return *body;
}

const Behaviour& BehaviourResolver::resolve_counted_repeat(const Behaviour& body, const SyntaxNode& count) {
  const ExpressionResolver resolver(script_.symbols_, scope_);
  std::vector<std::uint64_t> counts;
  for (const SyntaxNode& count_node : count.children) {
    if (count_node.is(Kind::Token)) continue;
    const Value number =
        evaluate_expression(resolver.resolve_pattern(count_node, script_.symbols_.types.find_type("ulong")));
    if (number.is_wildcard()) {
      // A count may be a parameter of the machine. That is an error only if the machine is explored without an
      // argument.
      const Expr unsupported{.op = Expr::Op::Unsupported,
                             .span = count_node.span,
                             .name = "a count must be a constant, or a parameter that has an argument"};
      return store_behaviour({.kind = BehaviourKind::Statements,
                              .span = count.span,
                              .offered_actions = body.offered_actions,
                              .statements = {{.operands = {unsupported}}}});
    }
    counts.push_back(static_cast<std::uint64_t>(number.number));
  }
  if (counts.front() > counts.back()) {
    throw Error(count.span, "these counts are reversed", fmt::format("write {{{},{}}}", counts.back(), counts.front()));
  }
  return store_behaviour({.kind = BehaviourKind::Repeat,
                          .span = count.span,
                          .operands = {&body},
                          .min_count = counts.front(),
                          .max_count = count.children.back().is(Kind::Token) ? Behaviour::unbounded : counts.back()});
}

const Behaviour& BehaviourResolver::resolve_negation(const SyntaxNode& node) {
  Behaviour complement{BehaviourKind::AnyExcept, node.span, {}, context_->get_actions()};
  for (const Behaviour* operand : collect_reachable_behaviours(resolve_behaviour(node[0]))) {
    if (operand->kind != BehaviourKind::Choice && operand->kind != BehaviourKind::Invoke &&
        operand->kind != BehaviourKind::Return) {
      throw Error(node[0].span, "'!' applies to one action, or to a choice of single actions",
                  "write it as '!A(1)' or '!(A | B)'");
    }
    complement.patterns.append_range(operand->patterns);
  }
  return store_behaviour(std::move(complement));
}

const Variable& BehaviourResolver::declare_variable(const SyntaxNode& parameter) {
  const SyntaxNode* name = parameter.find(Kind::Name);
  if (name == nullptr) throw Error(parameter.span, "a variable needs a type and a name", "write it as 'int x'");
  SymbolTable& symbols = script_.symbols_;
  return symbols.create_variable(name->get_name(), symbols.types.resolve_type(*parameter.find(Kind::TypeName)),
                                 name->span);
}

const Behaviour& BehaviourResolver::make_let(Variables variables, StatementList statements, const Behaviour& body,
                                             SourceRange location) {
  if (variables.empty()) return body;
  const Behaviour* inner = &body;
  if (!statements.empty())
    inner = &store_behaviour(
        {BehaviourKind::Sequence, location, {&make_statements(std::move(statements), location), inner}});
  return store_behaviour(
      {.kind = BehaviourKind::Let, .span = location, .operands = {inner}, .variables = std::move(variables)});
}

const Behaviour& BehaviourResolver::resolve_let(const SyntaxNode& node) {
  const std::size_t outer_scope_size = scope_.size();
  Variables variables;
  for (const SyntaxNode* parameter : node.find_all(Kind::Parameter)) {
    variables.push_back(&declare_variable(*parameter));
    scope_.emplace_back(variables.back()->name, Expr::from_variable(*variables.back()));
  }
  const SyntaxNode* where = node.find(Kind::Where);
  StatementList statements = where == nullptr ? StatementList() : resolve_statements(*where, script_.symbols_, scope_);
  const Behaviour& body = resolve_behaviour(node.children.back());
  scope_.resize(outer_scope_size);
  return make_let(std::move(variables), std::move(statements), body, where == nullptr ? node.span : where->span);
}

void BehaviourResolver::reject_recursion(const MachineDefinition& machine, SourceRange location) const {
  const auto cycle_start = std::ranges::find(machine_stack_, &machine);
  if (cycle_start == machine_stack_.end()) return;
  const std::string cycle = join_strings(std::span(cycle_start, machine_stack_.end()), " -> ",
                                         [](const MachineDefinition* caller) { return caller->name; });
  throw Error(location, fmt::format("machine '{}' names itself: {} -> {}", machine.name, cycle, machine.name),
              "repeat with '*' instead");
}

const Behaviour& BehaviourResolver::instantiate_machine(const MachineDefinition& machine,
                                                        const SyntaxNode* invocation) {
  const SourceRange location = invocation == nullptr ? machine.context.span : invocation->span;
  reject_recursion(machine, location);
  const std::vector<const SyntaxNode*> parameters = machine.node->find_all(Kind::Parameter);
  const std::vector<const SyntaxNode*> arguments = match_machine_arguments(machine, invocation);
  Scope scope;
  Variables unbound;
  StatementList domains;
  std::string key = machine.name + ' ';
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    const Variable& variable = declare_variable(*parameters[i]);
    Expr argument = arguments[i] == nullptr
                        ? Expr()
                        : ExpressionResolver(script_.symbols_, scope_).resolve_pattern(*arguments[i], variable.type);
    argument.append_key(key);
    if (argument.is(Expr::Op::OneOf))
      domains.push_back({GuardedStatement::Kind::In, argument.span, {Expr::from_variable(variable), argument}});
    if (argument.is(Expr::Op::OneOf) || argument.is_wildcard())
      argument = Expr::from_variable(*unbound.emplace_back(&variable));
    scope.emplace_back(variable.name, std::move(argument));
  }
  const Behaviour*& cached = instance_cache_[key];
  if (cached == nullptr) {
    machine_stack_.push_back(&machine);
    const Config* const context = std::exchange(context_, &machine.context);
    std::swap(scope_, scope);
    cached =
        &make_let(std::move(unbound), std::move(domains), resolve_behaviour(*machine.node->find(Kind::Body)), location);
    std::swap(scope_, scope);
    context_ = context;
    machine_stack_.pop_back();
  }
  return *cached;
}

}  // namespace cordon::dsl
