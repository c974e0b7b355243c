#include "slice/product/argument_query.hpp"

#include <fmt/format.h>

#include "dsl/evaluate.hpp"
#include "dsl/operators.hpp"
#include "params/argument_table.hpp"
#include "slice/product/free_inputs.hpp"
#include "slice/product/wildcard_rows.hpp"
#include "support/assert.hpp"
#include "support/text.hpp"
#include "value/packing.hpp"
#include "value/types.hpp"

namespace cordon::slice {
namespace {

using Op = dsl::Expr::Op;

void collect_state_fields(const dsl::Expr& expr, std::vector<dsl::Expr>& fields) {
  if (expr.is(Op::State)) fields.push_back(expr);
  for (const dsl::Expr& operand : expr.operands) collect_state_fields(operand, fields);
}

dsl::Expr make_one_of(const std::vector<Value>& values) {
  dsl::Expr choices{.op = Op::OneOf};
  for (const Value& value : values) choices.operands.push_back(dsl::Expr::make_literal(value));
  return choices;
}

/// Sorts `participants` by config, since their ids depend on timing and the order of their statements must not.
std::vector<TermFactory::Participant> sort_participants(std::vector<TermFactory::Participant> participants) {
  std::ranges::sort(participants, {}, [](TermFactory::Participant participant) {
    return std::pair(participant.program == nullptr ? "" : participant.program->config->name, participant.models);
  });
  return participants;
}

/// Returns whether `rule` is in some program of the machine, and in each program of its model among `participants`.
bool is_rule_selected(const dsl::ActionTable::RuleReference& rule,
                      const std::vector<TermFactory::Participant>& participants, const Slicer& slicer) {
  const auto is_included = [&](const dsl::ModelProgram* program) { return program->includes_rule(rule); };
  const auto is_excluded = [&](const dsl::ModelProgram* program) {
    return program != nullptr && program->model == rule.model_index && !is_included(program);
  };
  return std::ranges::any_of(slicer.programs, is_included) &&
         std::ranges::none_of(participants, is_excluded, &TermFactory::Participant::program);
}

/// Returns the domain that a rule has given as `values`.
dsl::Expr make_rule_domain(const ModelDescription::Domain& domain, const std::vector<Value>& values) {
  dsl::Expr listed_values = make_one_of(values);
  if (!domain.is_interval) return listed_values;
  CORDON_ASSERT(values.size() == 2);
  return {.op = Op::OneOf, .operands = {{.op = Op::Range, .operands = std::move(listed_values.operands)}}};
}

/// Removes the rows for which a constraint in `statements` is false. A row has a value for each of `inputs`.
std::vector<Row> filter_rows(std::vector<Row> rows, const dsl::Variables& inputs,
                             const dsl::StatementList& statements) {
  std::vector<dsl::Expr> conditions;
  for (const dsl::GuardedStatement& statement : statements) {
    if (statement.is_constraint()) conditions.push_back(statement.to_condition());
  }
  if (conditions.empty()) return rows;
  std::erase_if(rows, [&](const Row& row) {
    dsl::Bindings values;
    for (std::size_t i = 0; i < row.size(); ++i) values.bind(inputs[i], row[i]);
    return std::ranges::any_of(
        conditions, [&](const dsl::Expr& condition) { return dsl::evaluate_condition(condition, {&values}) == false; });
  });
  return rows;
}

}  // namespace

std::string format_call_signature(const Action& action) {
  return fmt::format("{}({})", action.name,
                     join_strings(action.parameters, ", ", [](const Parameter& parameter) { return parameter.name; }));
}

std::vector<RuleChoice> enumerate_rule_choices(const Slicer& slicer, const dsl::ActionTable::Entry& entry,
                                               const EnabledCall& enabled_call) {
  const std::vector<TermFactory::Participant> participants = slicer.terms.get_participants(enabled_call.participants);
  ModelSet models = 0;
  for (const TermFactory::Participant participant : participants) models |= participant.models;
  std::vector<RuleChoice> choices(1);
  for (std::size_t component_index = 0; component_index < slicer.composition.components.size(); ++component_index) {
    const std::size_t model = slicer.composition.components[component_index].model_index;
    if (((models >> model) & 1U) == 0) continue;
    for (const RuleChoice& partial_choice : std::exchange(choices, {})) {
      for (const dsl::ActionTable::RuleReference& rule : entry.rules) {
        if (rule.model_index == model && is_rule_selected(rule, participants, slicer))
          choices.emplace_back(partial_choice).rules.push_back({component_index, rule.rule_index});
      }
    }
  }
  return choices;
}

std::optional<std::string> find_failing_guard(CompositeState& models, const RuleChoice& choice, Bytes data) {
  for (const RuleChoice::Rule rule : choice.rules) {
    Buffer<char> reason;
    models.get_instance(rule.component_index)
        .explain_disabled(models.split_components(data)[rule.component_index], {rule.rule_index}, reason);
    if (!reason.empty()) return std::string(to_bytes(reason));
  }
  return {};
}

std::vector<ArgumentQuery> ArgumentQuery::make_queries(Slicer& slicer, const dsl::ActionTable::Entry& entry,
                                                       const EnabledCall& enabled_call) {
  std::vector<ArgumentQuery> queries;
  for (RuleChoice& choice : enumerate_rule_choices(slicer, entry, enabled_call))
    queries.emplace_back(slicer, entry, enabled_call, std::move(choice));
  return queries;
}

ArgumentQuery::ArgumentQuery(Slicer& slicer, const dsl::ActionTable::Entry& entry, const EnabledCall& call,
                             RuleChoice rules)
    : enabled_call(call),
      choice(std::move(rules)),
      participants(sort_participants(slicer.terms.get_participants(call.participants))),
      slicer_(slicer),
      entry_(entry) {
  if (!is_unconstrained()) {
    add_inputs();
    for (const dsl::InvocationPattern* pattern : enabled_call.excluded_patterns) add_exclusion(*pattern);
    add_where_clauses();
    add_rule_constraints();
  }
  has_rule_domains_ = std::ranges::any_of(choice.rules, [&](RuleChoice::Rule rule) {
    return !get_rule_description(rule).domains.empty() && !get_rule_description(rule).has_fixed_domains;
  });
}

void ArgumentQuery::add_inputs() {
  for (std::size_t i = 0; i < entry_.action.parameters.size(); ++i) {
    const Parameter& parameter = entry_.action.parameters[i];
    if (!parameter.is_input()) continue;
    inputs_.push_back(entry_.parameters[i]);
    if (parameter.type != nullptr && (can_contain_handles(*parameter.type) || contains_symbolic_type(*parameter.type)))
      needs_handles_ = true;
    for (const dsl::InvocationPattern* pattern : enabled_call.patterns) {
      const dsl::Expr expected = replace_variables_with_wildcards(pattern->slots[i]);
      if (!expected.is_wildcard())
        statements_.push_back(
            {dsl::GuardedStatement::Kind::In, pattern->span, {dsl::Expr::from_variable(*inputs_.back()), expected}});
    }
  }
}

void ArgumentQuery::add_exclusion(const dsl::InvocationPattern& pattern) {
  dsl::Expr match_condition = dsl::make_true_condition();
  for (std::size_t slot = 0; slot < pattern.slots.size(); ++slot) {
    const dsl::Expr& slot_pattern = pattern.slots[slot];
    if (slot_pattern.is_wildcard()) continue;
    // A pattern on an output or with a variable is checked later, when the term is derived.
    if (slot >= entry_.action.parameters.size() || slot_pattern.contains_op(Op::Variable)) return;
    const dsl::Expr slot_match{.op = Op::Within,
                               .operands = {dsl::Expr::from_variable(*entry_.parameters[slot]), slot_pattern}};
    match_condition = dsl::Expr::make_operation("&&", {}, {match_condition, slot_match});
  }
  statements_.push_back({dsl::GuardedStatement::Kind::Require, pattern.span, {dsl::negate_condition(match_condition)}});
}

void ArgumentQuery::add_where_clauses() {
  for (const TermFactory::Participant participant : participants) {
    if (participant.program == nullptr) continue;
    const dsl::Clause<dsl::ActionDeclaration>& clause = participant.program->config->declarations.at(entry_.action.id);
    declaration_location_ = clause.span;
    if (!clause.value.where_clause) continue;
    for (const dsl::GuardedStatement& statement : *clause.value.where_clause) {
      const bool uses_only_inputs =
          std::ranges::includes(inputs_, statement.collect_variables(), {}, &dsl::Variable::id, &dsl::Variable::id);
      if (uses_only_inputs) add_statement(statement);
    }
  }
}

void ArgumentQuery::add_rule_constraints() {
  // With no program, the query asks what the models allow, which no selection among the combinations changes.
  const bool has_program = std::ranges::any_of(
      participants, [](TermFactory::Participant participant) { return participant.program != nullptr; });
  for (const RuleChoice::Rule chosen : choice.rules) {
    const std::size_t model = slicer_.composition.components[chosen.component_index].model_index;
    for (const dsl::ActionTable::RuleReference& rule : entry_.rules) {
      if (rule.model_index != model || rule.rule_index != chosen.rule_index) continue;
      for (const dsl::GuardedStatement& statement : rule.constraints) {
        if (has_program || statement.is_constraint()) add_statement(statement);
      }
    }
  }
}

void ArgumentQuery::add_statement(const dsl::GuardedStatement& statement) {
  statements_.push_back(statement);
  collect_state_fields(statement.guard, state_fields_);
  for (const dsl::Expr& operand : statement.operands) collect_state_fields(operand, state_fields_);
}

const ModelDescription::Rule& ArgumentQuery::get_rule_description(RuleChoice::Rule rule) const {
  return slicer_.composition.components[rule.component_index].model->get_description().rules[rule.rule_index];
}

void ArgumentQuery::add_state_key(CompositeState& models, Bytes data, Buffer<char>& key) const {
  if (has_rule_domains_) {
    for (const RuleChoice::Rule rule : choice.rules) {
      models.get_instance(rule.component_index)
          .append_domains(models.split_components(data)[rule.component_index], rule.rule_index, key);
    }
  }
  std::string key_suffix;
  for (const dsl::Expr& field : state_fields_) pack_value(models.read_field(data, field), *field.type, key_suffix);
  if (needs_handles_) key_suffix += make_handles_key(models, data);
  key.append(key_suffix.data(), key_suffix.size());
}

ArgumentQuery::StateConstraints ArgumentQuery::collect_constraints(CompositeState& models, Bytes data) const {
  const auto read_field = [&](const dsl::Expr& field) { return models.read_field(data, field); };
  StateConstraints result{dsl::reduce_statements(
      statements_, {.read_state = read_field, .seed = slicer_.switches.get_count("RandomSeed", 0)})};
  for (const RuleChoice::Rule rule : choice.rules) {
    const ModelDescription::Rule& description = get_rule_description(rule);
    if (description.domains.empty()) continue;
    Buffer<char> packed;
    models.get_instance(rule.component_index)
        .append_domains(models.split_components(data)[rule.component_index], rule.rule_index, packed);
    Bytes bytes = to_bytes(packed);
    const Action rule_action = make_action(description);
    for (const ModelDescription::Domain& domain : description.domains) {
      std::vector<Value> values(unpack_count(bytes));
      for (Value& value : values) value = unpack_value(bytes, *domain.element_type);
      if (domain.parameter != nullptr) {
        const dsl::Variable& input = get_rule_input(description, rule_action, domain.parameter);
        result.statements.push_back(
            {dsl::GuardedStatement::Kind::In, {}, {dsl::Expr::from_variable(input), make_rule_domain(domain, values)}});
        continue;
      }
      std::vector<Row> rows = convert_rule_rows(description, std::move(values));
      if (result.rule_rows)
        std::erase_if(rows, [&](const Row& row) { return !std::ranges::binary_search(*result.rule_rows, row); });
      result.rule_rows = std::move(rows);
    }
  }
  return result;
}

const dsl::Variable& ArgumentQuery::get_rule_input(const ModelDescription::Rule& rule, const Action& rule_action,
                                                   std::string_view name) const {
  const auto index = static_cast<std::size_t>(std::ranges::find(rule_action.parameters, name, &Parameter::name) -
                                              rule_action.parameters.begin());
  if (index == rule_action.parameters.size() || !entry_.action.parameters[index].is_input())
    throw Error(
        fmt::format(R"(the rule "{}" has a domain for "{}", which is none of its inputs)", rule.signature, name));
  return *entry_.parameters[index];
}

std::vector<Row> ArgumentQuery::convert_rule_rows(const ModelDescription::Rule& rule, std::vector<Value> values) const {
  std::vector<Row> rows;
  for (Value& value : values) {
    const bool is_single_value = inputs_.size() == 1 && is_convertible_to(value, *inputs_[0]->type);
    Row& row = rows.emplace_back(is_single_value ? Row{std::move(value)} : std::move(value.items));
    if (row.size() != inputs_.size())
      throw Error(fmt::format(R"(the rows of "{}" must be tuples of {})", rule.signature,
                              format_count(inputs_.size(), "value")));
    for (std::size_t i = 0; i < row.size(); ++i)
      row[i] = dsl::convert_or_throw(row[i], *inputs_[i]->type, declaration_location_);
  }
  std::ranges::sort(rows);
  return rows;
}

std::optional<dsl::Expr> ArgumentQuery::get_default_domain(const Type& type, CompositeState& models, Bytes data) const {
  if (type.is_symbolic && entry_.action.is_event) return {};
  if (type.is_symbolic) {
    std::vector<Value> live_values = models.collect_handles(data);
    std::erase_if(live_values, [&](const Value& value) { return !is_same_type(*value.type, type); });
    return make_one_of(live_values);
  }
  for (const TermFactory::Participant participant : participants) {
    if (participant.program == nullptr) continue;
    const auto& domains = participant.program->config->domains;
    const auto found = domains.find(get_cord_type_name(type));
    if (found != domains.end() && !found->second.value.operands.front().is_wildcard()) return found->second.value;
  }
  if (type.kind != Type::Kind::Handle) return {};
  std::vector<Value> live_handles = models.collect_handles(data);
  std::erase_if(live_handles, [&](const Value& handle) { return handle.text != type.name; });
  return make_one_of(live_handles);
}

ArgumentQuery::Inputs ArgumentQuery::compute_inputs(CompositeState& models, Bytes data, bool should_use_product) const {
  auto [statements, rule_rows] = collect_constraints(models, data);
  reject_constrained_symbolic_inputs(statements, rule_rows.has_value());
  if (rule_rows) return {nullptr, filter_rows(*std::move(rule_rows), inputs_, statements)};
  params::ArgumentConstraints constraints = slicer_.make_constraints(declaration_location_);
  constraints.statements = std::move(statements);
  constraints.description = format_call_signature(entry_.action);
  constraints.variables = inputs_;
  if (should_use_product) constraints.expansion = params::Expansion::Product;
  constraints.get_default_domain = [&](const Type& type) { return get_default_domain(type, models, data); };
  TermKey defaults_key;
  defaults_key.add(enabled_call.participants).add(needs_handles_ ? make_handles_key(models, data) : "");
  for (bool has_free_inputs = false;; has_free_inputs = true) {
    try {
      std::shared_ptr table = slicer_.get_argument_table(constraints, defaults_key.bytes);
      if (!has_free_inputs) return {std::move(table), {}};
      return {nullptr, replace_placeholders(table->get_rows(), collect_used_values(models, data))};
    } catch (const params::MissingDomainError& missing) {
      if (!entry_.action.is_event || choice.rules.empty() || !add_free_input(missing, constraints))
        throw MissingInputDomainError(make_missing_domain_error(missing));
    }
  }
}

std::optional<std::vector<Row>> ArgumentQuery::enumerate_all_inputs(CompositeState& models, Bytes data) const {
  try {
    Inputs all_inputs = compute_inputs(models, data, true);
    if (all_inputs.table) return all_inputs.table->get_rows();
    return std::move(all_inputs.explicit_rows);
  } catch (const Error&) {
    return {};
  }
}

bool ArgumentQuery::allows_inputs(CompositeState& models, Bytes data, const Label& step) const {
  const bool has_parameter_domain = std::ranges::any_of(choice.rules, [&](RuleChoice::Rule rule) {
    return std::ranges::any_of(get_rule_description(rule).domains,
                               [](const ModelDescription::Domain& domain) { return domain.parameter != nullptr; });
  });
  if (statements_.empty() && !has_parameter_domain) return true;
  // The code of a domain may rely on the guards.
  if (find_failing_guard(models, choice, data)) return false;
  Row inputs;
  for (std::size_t i = 0; i < entry_.parameters.size(); ++i) {
    if (entry_.action.parameters[i].is_input()) inputs.push_back(step.slots[i]);
  }
  return !filter_rows({std::move(inputs)}, inputs_, collect_constraints(models, data).statements).empty();
}

}  // namespace cordon::slice
