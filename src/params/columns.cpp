#include "params/columns.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "dsl/evaluate.hpp"
#include "dsl/operators.hpp"
#include "support/assert.hpp"
#include "support/text.hpp"
#include "value/types.hpp"

namespace cordon::params {
namespace {

using Op = dsl::Expr::Op;
using TypeKind = Type::Kind;

constexpr long double max_enumerated_combinations = 200'000;

bool is_domain_of(const dsl::GuardedStatement& statement, const dsl::Expr& path) {
  return statement.kind == dsl::GuardedStatement::Kind::In && is_same_path(statement.operands[0], path);
}

/// Returns the pattern for `field` within the struct pattern `pattern`, or a wildcard if it has none.
dsl::Expr get_field_pattern(const dsl::Expr& pattern, const std::string& field, std::size_t index) {
  if (pattern.is(Op::Literal)) {
    const Value* value = pattern.value.find_field(field);
    return value == nullptr ? dsl::Expr() : dsl::Expr::make_literal(*value, pattern.span);
  }
  if (pattern.is(Op::OneOf) || pattern.is(Op::ElementOf)) {
    dsl::Expr choices{.op = Op::OneOf, .span = pattern.span};
    for (const dsl::Expr& alternative : pattern.operands)
      choices.operands.push_back(get_field_pattern(alternative, field, index));
    return choices;
  }
  for (std::size_t i = 0; i < pattern.value.fields.size(); ++i) {
    if (pattern.value.fields[i] == field || (pattern.value.fields[i].empty() && i == index)) return pattern.operands[i];
  }
  return {};
}

const dsl::Variable* get_root_variable(const dsl::Expr& path) {
  return path.is(Op::Member) ? get_root_variable(path.operands[0]) : path.variable;
}

void add_conjuncts(dsl::Expr condition, std::vector<dsl::Expr>& conditions) {
  if (condition.is(Op::Operator) && (condition.name == "&&" || condition.name == "&")) {
    for (dsl::Expr& operand : condition.operands) add_conjuncts(std::move(operand), conditions);
  } else {
    conditions.push_back(std::move(condition));
  }
}

}  // namespace

Columns::Columns(const ArgumentConstraints& constraints)
    : constraints_(constraints), is_statement_applied_(constraints.statements.size()) {
  // An unsupported statement may be the cause of a missing domain, so its error is thrown first.
  for (const dsl::GuardedStatement& statement : constraints.statements) {
    if (statement.is_unconditional() && statement.kind == dsl::GuardedStatement::Kind::Require &&
        statement.operands[0].is(Op::Unsupported))
      dsl::evaluate_expression(statement.operands[0]);
  }
  for (const dsl::Variable* variable : constraints.variables)
    variable_layouts_.push_back(create_columns(dsl::Expr::from_variable(*variable), variable->name, {}));
  assign_remaining_domains();
  for (std::size_t i = 0; i < constraints.statements.size(); ++i) {
    const dsl::GuardedStatement& statement = constraints.statements[i];
    if (!statement.is_constraint() || is_statement_applied_[i]) continue;
    std::vector<dsl::Expr> conjuncts;
    add_conjuncts(statement.to_condition(), conjuncts);
    for (const dsl::Expr& conjunct : conjuncts) {
      if (!is_bound_on_bit_fields(conjunct)) conditions_.push_back(rewrite_expression(conjunct));
    }
  }
}

/// Creates the columns for `path`, and returns the expression that builds its value from them. `patterns` are the
/// constraints that the domains of enclosing structs put on it.
dsl::Expr Columns::create_columns(const dsl::Expr& path, const std::string& name, std::vector<dsl::Expr> patterns) {
  std::optional<Domain> explicit_domain;
  const auto restrict_domain = [&](const dsl::Expr& pattern) {
    const std::optional<Domain> domain = Domain::from_pattern(pattern, path.type);
    if (domain) explicit_domain = explicit_domain ? explicit_domain->intersect(*domain) : *domain;
    return domain.has_value();
  };
  for (const dsl::Expr& pattern : patterns) restrict_domain(pattern);
  for (std::size_t i = 0; i < constraints_.statements.size(); ++i) {
    const dsl::GuardedStatement& statement = constraints_.statements[i];
    if (!statement.is_unconditional() || !is_domain_of(statement, path)) continue;
    is_statement_applied_[i] = restrict_domain(statement.operands[1]);
    if (!is_statement_applied_[i]) patterns.push_back(statement.operands[1]);
  }
  const bool is_struct = path.type != nullptr && path.type->kind == TypeKind::Struct;
  const bool should_split_fields =
      !list_fields_with_domains(path).empty() || (is_struct && (!patterns.empty() || !get_fallback_domain(path)));
  if (!explicit_domain && should_split_fields && !infer_domain(path) && (is_struct || path.type == nullptr)) {
    return path_layouts_.emplace_back(path, create_field_columns(path, name, patterns)).second;
  }
  if (std::optional<dsl::Expr> layout = try_create_bit_columns(path, name, explicit_domain)) return *std::move(layout);
  Column& column = columns_.emplace_back(dsl::Variable{size(), name, path.type}, path);
  if (explicit_domain) {
    const std::optional<Domain> bounds =
        explicit_domain->size() > max_enumerated_combinations / 100 ? infer_domain(path) : std::nullopt;
    assign_domain(column, bounds ? explicit_domain->intersect(*bounds) : *explicit_domain);
  } else {
    pending_columns_.push_back(&column);
  }
  return path_layouts_.emplace_back(path, dsl::Expr::from_variable(column.variable)).second;
}

dsl::Expr Columns::create_field_columns(const dsl::Expr& path, const std::string& name,
                                        const std::vector<dsl::Expr>& patterns) {
  dsl::Expr aggregate{.op = Op::Build, .value = {.kind = Value::Kind::Struct}, .type = path.type};
  if (path.type == nullptr) {
    aggregate.value.text = "Struct";
    aggregate.value.fields = list_fields_with_domains(path);
  } else {
    aggregate.value.text = get_unqualified_name(path.type->name);
    for (const Member& member : path.type->members) aggregate.value.fields.emplace_back(member.name);
  }
  for (const std::string& field : aggregate.value.fields) {
    const std::size_t index = aggregate.operands.size();
    std::vector<dsl::Expr> field_patterns;
    field_patterns.reserve(patterns.size());
    for (const dsl::Expr& pattern : patterns) field_patterns.push_back(get_field_pattern(pattern, field, index));
    std::erase_if(field_patterns, [](const dsl::Expr& pattern) { return pattern.is_wildcard(); });
    const Type* type = path.type == nullptr ? nullptr : path.type->members[index].type;
    aggregate.operands.push_back(create_columns({.op = Op::Member, .name = field, .type = type, .operands = {path}},
                                                fmt::format("{}.{}", name, field), std::move(field_patterns)));
  }
  return aggregate;
}

std::vector<std::string> Columns::list_fields_with_domains(const dsl::Expr& path) const {
  std::vector<std::string> fields;
  for (const dsl::GuardedStatement& statement : constraints_.statements) {
    if (statement.kind != dsl::GuardedStatement::Kind::In) continue;
    for (const dsl::Expr* part = statement.operands.data(); part->is(Op::Member); part = part->operands.data()) {
      if (is_same_path(part->operands[0], path) && !std::ranges::contains(fields, part->name))
        fields.push_back(part->name);
    }
  }
  return fields;
}

/// Returns the values of `path` that the unconditional comparisons and dependent domains allow, if they bound it.
std::optional<Domain> Columns::infer_domain(const dsl::Expr& path) const {
  std::optional<Domain> domain;
  const auto get_values = [&](const dsl::Expr& expr) { return enumerate_values(rewrite_expression(expr)); };
  for (const dsl::GuardedStatement& statement : constraints_.statements) {
    std::optional<Domain> part;
    if (statement.kind == dsl::GuardedStatement::Kind::Require && statement.is_unconditional())
      part = infer_domain_from_condition(statement.operands[0], path, get_values);
    if (statement.is_unconditional() && is_domain_of(statement, path) &&
        statement.operands[1].contains_op(Op::Variable))
      part = infer_domain_from_pattern(statement.operands[1], path.type, get_values);
    if (part) domain = domain ? domain->intersect(*part) : *part;
  }
  const bool is_unsigned = path.type != nullptr && path.type->kind == TypeKind::Integer && !path.type->is_signed;
  return domain && is_unsigned ? domain->intersect(Domain::from_range(0, Domain::infinite)) : domain;
}

/// Returns the union of the domains that `if` branches give `path` with the default domain of its type. If there is
/// no default domain and `may_enumerate_type` is set, all values of a finite type take its place.
std::optional<Domain> Columns::get_fallback_domain(const dsl::Expr& path, bool may_enumerate_type) const {
  std::optional<Domain> domain;
  const auto add_domain = [&](const std::optional<Domain>& extra_domain) {
    if (!extra_domain || !extra_domain->is_finite()) return;
    if (!domain) domain.emplace();
    domain->unite(*extra_domain);
  };
  for (const dsl::GuardedStatement& statement : constraints_.statements) {
    if (statement.is_unconditional() || !statement.is_constraint()) continue;
    const dsl::Expr condition =
        dsl::GuardedStatement{statement.kind, statement.span, statement.operands}.to_condition();
    add_domain(infer_domain_from_condition(
        condition, path, [&](const dsl::Expr& expr) { return enumerate_values(rewrite_expression(expr)); }));
  }
  if (path.type == nullptr) return domain;
  if (const std::optional<dsl::Expr> default_domain =
          constraints_.get_default_domain ? constraints_.get_default_domain(*path.type) : std::nullopt) {
    add_domain(Domain::from_pattern(*default_domain, path.type));
  } else if (std::optional<std::vector<Value>> type_values =
                 may_enumerate_type ? cordon::enumerate_values(*path.type) : std::nullopt) {
    add_domain(Domain{*std::move(type_values), {}});
  }
  return domain;
}

void Columns::assign_domain(Column& column, const Domain& domain) const {
  const std::uint64_t max_size = std::max(constraints_.row_limit, ArgumentConstraints::default_row_limit);
  const bool is_too_large = domain.size() > static_cast<long double>(max_size);
  if (is_too_large && !constraints_.find_requested_limit()) {
    throw_expansion_limit_error(constraints_,
                                fmt::format("{:.0f} values of {} alone", domain.size(), column.variable.name));
  }
  column.values = (is_too_large ? domain.truncate_ranges(max_size) : domain).enumerate_values(column.path.type);
}

bool Columns::try_assign_pending(std::size_t pending_index, const std::optional<Domain>& domain) {
  if (!domain || !domain->is_finite()) return false;
  assign_domain(*pending_columns_[pending_index], *domain);
  pending_columns_.erase(pending_columns_.begin() + static_cast<std::ptrdiff_t>(pending_index));
  return true;
}

/// Assigns every domain that the conditions now bound, and returns whether there was one.
bool Columns::assign_inferred_domains() {
  const std::size_t pending_count = pending_columns_.size();
  for (std::size_t i = 0; i < pending_columns_.size();) {
    if (!try_assign_pending(i, infer_domain(pending_columns_[i]->path))) ++i;
  }
  return pending_columns_.size() < pending_count;
}

/// Assigns at most one fallback domain, since its values may let other domains be inferred. Returns whether it did.
bool Columns::assign_one_fallback_domain() {
  for (std::size_t i = 0; i < pending_columns_.size(); ++i) {
    if (try_assign_pending(i, get_fallback_domain(pending_columns_[i]->path))) return true;
  }
  return false;
}

/// Iterates to a fixed point, since the bounds of one column may depend on the values of another.
void Columns::assign_remaining_domains() {
  while (assign_inferred_domains() || assign_one_fallback_domain()) {
  }
  if (pending_columns_.empty()) return;
  const Column& column = *pending_columns_.front();
  throw MissingDomainError(get_root_variable(column.path), column.variable.name, column.path.type);
}

dsl::Expr Columns::rewrite_expression(const dsl::Expr& expr, BitMask result_mask) const {
  if (expr.is(Op::Variable) || expr.is(Op::Member)) {
    if (const BitLayout* layout = find_bit_layout(expr)) return join_bit_fields(*layout, result_mask);
    const auto found =
        std::ranges::find_if(path_layouts_, [&](const auto& layout) { return is_same_path(layout.first, expr); });
    if (found != path_layouts_.end()) return found->second;
  }
  const auto is_split = [&](const dsl::Expr& path) { return find_bit_layout(path) != nullptr; };
  if (const std::optional<dsl::Expr> bit_tests = expand_comparison(expr, is_split))
    return rewrite_expression(*bit_tests);
  dsl::Expr result = expr.copy_without_operands();
  const auto is_non_negative = [&](const dsl::Expr& path) {
    const BitLayout* layout = find_bit_layout(path);
    return layout != nullptr && layout->is_non_negative;
  };
  for (std::size_t index = 0; index < expr.operands.size(); ++index) {
    const BitMask operand_mask = get_operand_mask(expr, index, result_mask, is_non_negative);
    result.operands.push_back(rewrite_expression(expr.operands[index], operand_mask));
  }
  return result;
}

/// Returns every value that `rewritten_expr` can take, unless it has too many combinations or uses a column with no
/// domain yet.
std::optional<std::vector<Value>> Columns::enumerate_values(const dsl::Expr& rewritten_expr) const {
  dsl::Variables used_variables;
  rewritten_expr.collect_variables(used_variables);
  long double combination_count = 1;
  for (const dsl::Variable* variable : used_variables) {
    const bool is_column = variable->id < size() && &columns_[variable->id].variable == variable;
    if (!is_column || std::ranges::contains(pending_columns_, &columns_[variable->id])) return {};
    combination_count *= static_cast<long double>(columns_[variable->id].values.size());
  }
  if (combination_count > max_enumerated_combinations) return {};
  std::set<Value> found;
  for (std::size_t combination = 0; combination < static_cast<std::size_t>(combination_count); ++combination) {
    dsl::Bindings bindings;
    std::size_t remainder = combination;
    for (const dsl::Variable* variable : used_variables) {
      const std::vector<Value>& values = columns_[variable->id].values;
      bindings.bind(variable, values[remainder % values.size()]);
      remainder /= values.size();
    }
    try {
      found.insert(dsl::evaluate_expression(rewritten_expr, {&bindings}));
    } catch (const Error&) {
      if (used_variables.empty()) throw;  // With variables, a condition may exclude this combination.
    }
  }
  return std::vector(found.begin(), found.end());
}

std::vector<std::uint32_t> Columns::get_or_add_columns(const dsl::Expr& expr) {
  const dsl::Expr rewritten_expr = rewrite_expression(expr);
  dsl::Variables used_variables;
  rewritten_expr.collect_variables(used_variables);
  if (!used_variables.empty() && !rewritten_expr.is(Op::Variable) && !rewritten_expr.is(Op::Build)) {
    std::optional<std::vector<Value>> values = enumerate_values(rewritten_expr);
    if (!values)
      throw Error(expr.span, "this expression depends on too many combinations", "combine the parameters themselves");
    std::size_t combination_count = 1;
    for (const dsl::Variable* variable : used_variables) combination_count *= columns_[variable->id].values.size();
    if (values->size() < combination_count) {
      for (const dsl::Variable* variable : used_variables) columns_[variable->id].is_read_in_part = true;
      Column& column = columns_.emplace_back(dsl::Variable{size(), std::string(expr.span.get_text())}, rewritten_expr,
                                             *std::move(values), true);
      conditions_.push_back(
          dsl::Expr::make_operation("==", expr.span, {dsl::Expr::from_variable(column.variable), rewritten_expr}));
      used_variables = {&column.variable};
    }
  }
  std::vector<std::uint32_t> indexes;
  for (const dsl::Variable* variable : used_variables) indexes.push_back(variable->id);
  return indexes;
}

Value Columns::build_value(const dsl::Expr& layout, const ValueIndexes& cells) const {
  if (layout.is(Op::Variable)) return columns_[layout.variable->id].values[cells[layout.variable->id]];
  if (layout.is(Op::Cast)) {
    dsl::Variables fields;
    layout.collect_variables(fields);
    Integer bits = 0;
    for (const dsl::Variable* field : fields) bits |= columns_[field->id].values[cells[field->id]].number;
    return dsl::cast_value(Value::make_integer(bits), *layout.type, {});
  }
  Value aggregate = layout.value;
  aggregate.type = layout.type;
  for (const dsl::Expr& field : layout.operands) aggregate.items.push_back(build_value(field, cells));
  return aggregate;
}

Row Columns::to_row(const ValueIndexes& cells) const {
  CORDON_DEBUG_ASSERT(cells.size() == size() && !std::ranges::contains(cells, unassigned));
  Row values;
  values.reserve(variable_layouts_.size());
  for (const dsl::Expr& layout : variable_layouts_) values.push_back(build_value(layout, cells));
  return values;
}

}  // namespace cordon::params
