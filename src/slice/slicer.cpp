#include "slice/slicer.hpp"

#include <fmt/format.h>

#include "params/argument_table.hpp"
#include "slice/product/sliced_machine.hpp"

namespace cordon::slice {
namespace {

using BehaviourKind = dsl::Behaviour::Kind;

constexpr std::size_t max_cached_tables = 1000;

void collect_referenced_models(const dsl::Expr& expr, ModelSet& models) {
  if (expr.is(dsl::Expr::Op::State)) models |= ModelSet{1} << expr.model_index;
  for (const dsl::Expr& operand : expr.operands) collect_referenced_models(operand, models);
}

void collect_referenced_models(const dsl::StatementList& statements, ModelSet& models) {
  for (const dsl::GuardedStatement& statement : statements) {
    collect_referenced_models(statement.guard, models);
    for (const dsl::Expr& operand : statement.operands) collect_referenced_models(operand, models);
  }
}

/// Returns the models that run in `root`, or whose fields its code reads or sets.
ModelSet find_used_models(const dsl::Behaviour& root, const dsl::ActionTable& action_table) {
  ModelSet models = 0;
  for (const dsl::Behaviour* child : dsl::collect_reachable_behaviours(root)) {
    collect_referenced_models(child->statements, models);
    if (child->construct && child->construct->with_condition)
      collect_referenced_models(*child->construct->with_condition, models);
    if (!child->program) continue;
    if (child->program->model) models |= ModelSet{1} << *child->program->model;
    for (const auto& [id, clause] : child->program->config->declarations) {
      if (clause.value.where_clause && child->program->actions.contains(id))
        collect_referenced_models(*clause.value.where_clause, models);
      for (const dsl::ActionTable::RuleReference& rule : action_table[id].rules) {
        if (child->program->includes_rule(rule)) collect_referenced_models(rule.constraints, models);
      }
    }
  }
  return models;
}

bool has_assignment(const dsl::Behaviour& root) {
  return std::ranges::any_of(dsl::collect_reachable_behaviours(root), [](const dsl::Behaviour* child) {
    return std::ranges::contains(child->statements, dsl::GuardedStatement::Kind::Assign, &dsl::GuardedStatement::kind);
  });
}

/// Returns whether `graph` has a label with a wildcard that a `let` or a `!` in `construct` may constrain.
bool loses_constraints(const Graph& graph, const dsl::Behaviour& construct) {
  const auto is_constraining = [](const dsl::Behaviour* child) {
    return child->kind == BehaviourKind::Let || (child->kind == BehaviourKind::AnyExcept && !child->patterns.empty());
  };
  const auto has_wildcard_slot = [&](const Edge& edge) {
    const LabelTable::Entry& label = graph.get_label(edge);
    const Action& action = *label.action;
    if (label.fired_models != 0) return false;
    for (std::size_t i = 0; i < action.parameters.size(); ++i) {
      const Parameter& parameter = action.parameters[i];
      if (label.slots[parameter.is_output() ? action.get_output_slot(i) : i].contains_kind(Value::Kind::Any))
        return true;
    }
    return action.has_result && label.get_result().contains_kind(Value::Kind::Any);
  };
  return std::ranges::any_of(dsl::collect_reachable_behaviours(construct), is_constraining) &&
         std::ranges::any_of(graph.edges, has_wildcard_slot);
}

}  // namespace

Slicer::Slicer(const dsl::Script& source_script, const dsl::Behaviour& behaviour, dsl::Settings switch_values,
               ConstructBuilder builder, bool preserves_locations)
    : script(source_script),
      root(behaviour),
      switches(std::move(switch_values)),
      composition(source_script.get_models(), find_used_models(behaviour, source_script.get_action_table()),
                  switches.get_number("RuleTimeout", default_rule_timeout_seconds)),
      terms(preserves_locations),
      builder_(std::move(builder)) {
  for (const dsl::Behaviour* child : dsl::collect_reachable_behaviours(root)) {
    if (!child->program || !child->program->model) continue;
    running_models |= ModelSet{1} << *child->program->model;
    if (!std::ranges::contains(programs, child->program.get())) programs.push_back(child->program.get());
  }
}

TermRef Slicer::lower_behaviour(const dsl::Behaviour& behaviour) {
  const std::scoped_lock lock(mutex_);
  TermRef& cached = term_cache_[&behaviour];
  if (cached == nullptr) cached = lower_uncached(behaviour);
  return cached;
}

TermRef Slicer::lower_uncached(const dsl::Behaviour& behaviour) {
  std::vector<TermRef> operands;
  operands.reserve(behaviour.operands.size());
  for (const dsl::Behaviour* child : behaviour.operands) operands.push_back(lower_behaviour(*child));
  switch (behaviour.kind) {
    case BehaviourKind::Invoke: return terms.make_invocation(behaviour.patterns, behaviour.span);
    case BehaviourKind::Return: return terms.make_return(behaviour.patterns, behaviour.span);
    case BehaviourKind::AnyExcept:
      return terms.make_any_except(behaviour.offered_actions, behaviour.patterns, behaviour.span);
    case BehaviourKind::Choice: return terms.make_choice(operands);
    case BehaviourKind::Permutation: return terms.make_permutation(operands);
    case BehaviourKind::Parallel:
      return terms.make_parallel(operands[0], operands[1], behaviour.synchronized_actions, behaviour.span);
    case BehaviourKind::Repeat: return terms.make_repeat(operands[0], behaviour.min_count, behaviour.max_count);
    case BehaviourKind::Fail:
      return terms.make_fail(fmt::format("the scenario reaches ': fail' at {}", behaviour.span.format_location()));
    case BehaviourKind::Let: return terms.make_let(behaviour.variables, {}, operands[0]);
    case BehaviourKind::Bind: return terms.make_bind(behaviour.patterns, operands[0]);
    case BehaviourKind::Statements: return terms.make_code(behaviour.statements, terms.get_epsilon(), behaviour.span);
    case BehaviourKind::Model:
      return terms.make_model_program(*behaviour.program, script.get_action_table(), behaviour.span);
    case BehaviourKind::Constructed: return terms.make_construct_entry(behaviour, operands[0]);
    case BehaviourKind::Sequence: break;
  }
  // The statements of a sequence take the rest as their continuation, which sees their bindings.
  TermRef rest = terms.get_epsilon();
  for (std::size_t i = operands.size(); i-- > 0;) {
    const dsl::Behaviour& child = *behaviour.operands[i];
    rest = child.kind == BehaviourKind::Statements ? terms.make_code(child.statements, rest, child.span)
                                                   : terms.make_sequence(operands[i], rest);
  }
  return rest;
}

std::string Slicer::get_initial_data() {
  try {
    return CompositeState(composition).get_initial_data();
  } catch (const ModelFailure& failure) {
    throw Error(fmt::format("the model {} in its initial state", failure.what()));
  }
}

std::shared_ptr<Machine> Slicer::make_machine(TermRef term, std::vector<std::string> data) {
  return make_sliced_machine(*this, term, std::move(data));
}

std::shared_ptr<Machine> Slicer::make_machine(Graph graph, const dsl::Behaviour& construct) {
  const std::string entry(graph.initial_states.empty() ? get_initial_data()
                                                       : graph.states[graph.initial_states.front()].data);
  const ConstructGraph& stored = store_construct_graph(std::move(graph), construct, entry, CompositeState(composition));
  return make_machine(terms.make_construct_state(stored, stored.graph.initial_states), {entry});
}

ConstructGraph& Slicer::store_construct_graph(Graph graph, const dsl::Behaviour& construct, Bytes entry,
                                              const CompositeState& layout) {
  ModelSet affected_models = 0;
  auto cursor = graph.states.make_cursor(StateId{});
  for (StateId state{}; state < graph.get_state_count(); ++state)
    affected_models |= layout.find_differing_models(entry, cursor.read_next().data);
  for (const Edge& edge : graph.edges) affected_models |= graph.get_label(edge).fired_models;
  const std::scoped_lock lock(mutex_);
  return construct_graphs_.emplace_back(std::move(graph), has_assignment(construct), affected_models);
}

const ConstructGraph& Slicer::get_construct_graph(const dsl::Behaviour& construct, TermRef operand, Bytes data,
                                                  const CompositeState& layout) {
  const std::scoped_lock lock(mutex_);
  const ConstructGraph*& cached = construct_graph_cache_[{&construct, operand, std::string(data)}];
  if (cached != nullptr) return *cached;
  ConstructGraph& construct_graph =
      store_construct_graph(builder_(*this, construct, operand, data), construct, data, layout);
  construct_graph.needs_operand = loses_constraints(construct_graph.graph, construct);
  const bool appends_steps =
      construct.construct->completer != nullptr || construct.construct->shoot_behaviour != nullptr;
  if (construct_graph.needs_operand && (appends_steps || construct_graph.has_assignment)) {
    throw Error(construct.span,
                "this construct's graph has '_' in its labels, and would lose what 'let' or '!' says of them",
                "compose its operand with the model, as in 'for P || Program'");
  }
  cached = &construct_graph;
  return construct_graph;
}

params::ArgumentConstraints Slicer::make_constraints(SourceRange location) const {
  const std::string expansion = switches.get_text("DefaultParameterExpansion");
  params::ArgumentConstraints constraints{
      .description = {},
      .span = location,
      .row_limit = switches.get_count("DefaultParameterExpansionLimit", params::ArgumentConstraints::default_row_limit),
      .seed = switches.get_count("RandomSeed", 0)};
  if (expansion == "Pairwise") constraints.expansion = params::Expansion::Pairwise;
  if (expansion == "Coverage") constraints.expansion = params::Expansion::Coverage;
  return constraints;
}

std::shared_ptr<const params::ArgumentTable> Slicer::get_argument_table(const params::ArgumentConstraints& constraints,
                                                                        const std::string& defaults_key) {
  const bool needs_search = constraints.expansion != params::Expansion::Product ||
                            std::ranges::contains(constraints.statements, dsl::GuardedStatement::Kind::Interact,
                                                  &dsl::GuardedStatement::kind);
  if (!needs_search) return std::make_shared<params::ArgumentTable>(constraints);
  const std::scoped_lock lock(mutex_);
  if (table_cache_.size() > max_cached_tables) table_cache_.clear();
  std::shared_ptr<const params::ArgumentTable>& cached =
      table_cache_[TermKey().add(constraints.variables).add(constraints.statements).add(defaults_key).bytes];
  if (!cached) cached = std::make_shared<params::ArgumentTable>(constraints);
  return cached;
}

void Slicer::record_uncovered_tuples(const Action& action, const std::vector<std::string>& tuples) {
  const std::scoped_lock lock(mutex_);
  if (!tuples.empty()) uncovered_tuples_[action.id].insert(tuples.begin(), tuples.end());
}

std::map<std::uint32_t, std::set<std::string>> Slicer::get_uncovered_tuples() const {
  const std::scoped_lock lock(mutex_);
  return uncovered_tuples_;
}

}  // namespace cordon::slice
