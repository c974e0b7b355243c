#include "dsl/statements.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "dsl/evaluate.hpp"
#include "dsl/expression_resolver.hpp"
#include "dsl/methods.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace cordon::dsl {
namespace {

using Op = Expr::Op;
using Kind = SyntaxNode::Kind;
using StatementKind = GuardedStatement::Kind;

constexpr std::size_t max_local_node_count = 2000;

std::size_t count_expression_nodes(const Expr& expr) {
  std::size_t size = 1;
  for (const Expr& operand : expr.operands) size += count_expression_nodes(operand);
  return size;
}

/// Appends `value` to `fields`, or if it is a struct, the fields of it that are not structs, at any depth.
void append_leaf_fields(const Expr& value, std::vector<Expr>& fields) {
  if (value.type == nullptr || value.type->kind != Type::Kind::Struct) {
    fields.push_back(value);
    return;
  }
  for (const Member& member : value.type->members) {
    append_leaf_fields(
        {.op = Op::Member, .span = value.span, .name = member.name, .type = member.type, .operands = {value}}, fields);
  }
}

/// Executes a block symbolically. Locals and assigned fields are substituted into later expressions, and each `if`
/// becomes a guard on the statements inside it.
class StatementResolver {
 public:
  StatementResolver(SymbolTable& symbols, Scope scope)
      : symbols_(symbols), scope_(std::move(scope)), outer_scope_size_(scope_.size()) {}

  StatementList resolve_block(const SyntaxNode& node) {
    resolve_statement(node);
    for (const auto& [field, value] : assigned_fields_)
      statements_.push_back({StatementKind::Assign, field.span, {field, value}});
    return reduce_statements(statements_, {});
  }

 private:
  void add_statement(StatementKind kind, const SyntaxNode& node, std::vector<Expr> operands, std::size_t strength = 0) {
    statements_.push_back({kind, node.span, std::move(operands), guard_, strength});
  }

  void resolve_statement(const SyntaxNode& node) {
    switch (node.kind) {
      case Kind::Where:
      case Kind::Block: resolve_nested_block(node); break;
      case Kind::Condition:
        add_statement(StatementKind::Require, node, {expression_resolver_.resolve_value(node[0])});
        break;
      case Kind::In: resolve_domain(node, node.children); break;
      case Kind::If: resolve_if(node); break;
      case Kind::Local: declare_locals(node); break;
      case Kind::Assignment: resolve_assignment(node); break;
      default: resolve_call(node);
    }
  }

  void resolve_nested_block(const SyntaxNode& node) {
    const std::size_t enclosing_scope_size = scope_.size();
    for (const SyntaxNode& child : node.children) resolve_statement(child);
    scope_.resize(enclosing_scope_size);
  }

  void resolve_domain(const SyntaxNode& node, std::span<const SyntaxNode> arguments) {
    Expr target = expression_resolver_.resolve_value(arguments[0]);
    Expr values = expression_resolver_.resolve_domain(arguments.subspan(1), target.type);
    add_statement(StatementKind::In, node, {std::move(target), std::move(values)});
  }

  void resolve_if(const SyntaxNode& node) {
    const Expr outer_guard = guard_;
    const Expr condition = expression_resolver_.resolve_value(node[0]);
    for (std::size_t branch_index = 1; branch_index < node.children.size(); ++branch_index) {
      const Expr branch_condition = branch_index == 1 ? condition : negate_condition(condition);
      guard_ = outer_guard.is(Op::Literal) && outer_guard.value.number != 0
                   ? branch_condition
                   : Expr::make_operation("&&", branch_condition.span, {outer_guard, branch_condition});
      resolve_statement(node[branch_index]);
    }
    guard_ = outer_guard;
  }

  void declare_locals(const SyntaxNode& node) {
    const Type* type = symbols_.types.resolve_type(node[0]);
    for (const SyntaxNode& local : std::span(node.children).subspan(1)) {
      if (local.is(Kind::NamedArgument)) {
        Expr value = convert_pattern(check_expression_size(expression_resolver_.resolve_value(local[1]), local), type);
        scope_.emplace_back(local[0].get_name(), std::move(value));
      } else {
        scope_.emplace_back(
            local.get_name(),
            Expr{.op = Op::Unsupported, .span = local.span, .name = "this local is used before it has a value"});
      }
    }
  }

  /// Returns `value`, or throws an Error if it is too large. Substitution can double an expression with each statement.
  static Expr check_expression_size(Expr value, const SyntaxNode& node) {
    if (count_expression_nodes(value) <= max_local_node_count) return value;
    throw Error(node.span, fmt::format("this value is built from more than {} parts", max_local_node_count),
                "compute it in the model");
  }

  void resolve_assignment(const SyntaxNode& node) {
    const std::string symbol(node[1].get_text());
    const Expr target = ExpressionResolver(symbols_, scope_).resolve_pattern(node[0], nullptr);
    Expr value = node.children.size() > 2 ? expression_resolver_.resolve_value(node[2])
                                          : Expr::make_literal(Value::make_integer(1));
    if (symbol == "=") {
      value = convert_pattern(std::move(value), target.type);
    } else {
      value =
          Expr::make_operation(symbol.substr(0, 1), node.span, {expression_resolver_.resolve_value(node[0]), value});
    }

    const auto local = std::find_if(scope_.rbegin(), scope_.rend(),
                                    [&](const auto& entry) { return entry.first == node[0].get_text(); });
    if (local != scope_.rend() && static_cast<std::size_t>(scope_.rend() - local) > outer_scope_size_) {
      local->second = make_guarded_value(std::move(value), local->second, node);
    } else if (local != scope_.rend()) {
      // An assignment to a `let` variable or a parameter constrains it to that value.
      add_statement(StatementKind::In, node, {target, std::move(value)});
    } else {
      assign_state(target, std::move(value), node);
    }
  }

  /// Returns an expression that is `value` where the current guard holds, and `previous_value` elsewhere.
  Expr make_guarded_value(Expr value, const Expr& previous_value, const SyntaxNode& node) const {
    return check_expression_size(reduce_expression(Expr{.op = Op::Conditional,
                                                        .span = node.span,
                                                        .type = previous_value.type,
                                                        .operands = {guard_, std::move(value), previous_value}}),
                                 node);
  }

  /// Returns the value of the field or member `target` after the statements so far.
  Expr get_current_value(Expr target) const {
    if (target.is(Op::Member)) target.operands[0] = get_current_value(target.operands[0]);
    for (const FieldAssignment& assignment : assigned_fields_) {
      if (assignment.assigns(target)) return assignment.value;
    }
    return target;
  }

  void assign_state(const Expr& target, Expr value, const SyntaxNode& node) {
    if (target.is(Op::Member)) {
      const Expr& owner = target.operands[0];
      Expr new_owner{.op = Op::With,
                     .span = node.span,
                     .name = target.name,
                     .operands = {get_current_value(owner), std::move(value)}};
      assign_state(owner, std::move(new_owner), node);
      return;
    }
    if (target.is(Op::Method)) {
      throw Error(node[0].span, "only a whole field, or a field of a struct, can be set",
                  "set a map's entry with 'm = m.Override(key, value)'");
    }
    if (!target.is(Op::State)) {
      const std::string name = get_unqualified_name(node[0].get_text());
      throw Error(node[0].span, fmt::format("no model has a field named '{}'", name),
                  suggest_name(name, symbols_.list_state_field_names()));
    }
    value = make_guarded_value(std::move(value), get_current_value(target), node);
    const auto existing = std::ranges::find_if(
        assigned_fields_, [&](const FieldAssignment& assignment) { return assignment.assigns(target); });
    if (existing != assigned_fields_.end()) {
      existing->value = std::move(value);
    } else {
      assigned_fields_.push_back({target, std::move(value)});
    }
  }

  void resolve_call(const SyntaxNode& node) {
    const std::size_t child_count = node.children.size();
    if (!node.is(Kind::Chain) || !node.children.back().is(Kind::Arguments) || !node[child_count - 2].is(Kind::Name)) {
      throw Error(node.span, "this statement does nothing", "state a condition as 'Condition.IsTrue(...)'");
    }
    const std::string name = node[child_count - 2].get_name();
    const std::string owner =
        child_count > 2 && node[child_count - 3].is(Kind::Name) ? node[child_count - 3].get_name() : "";
    const std::span<const SyntaxNode> arguments = node.children.back().children;
    const auto require_argument_count = [&](std::size_t count) {
      if (arguments.size() < count)
        throw Error(node.span, fmt::format("'{}' needs {}", name, format_count(count, "argument")));
    };
    if (owner == "Condition" || owner == "Combination") {
      require_argument_count(name == "In" || name == "IfThen" || name.starts_with("NWise") ? 2 : 1);
      if (name == "In") {
        resolve_domain(node, arguments);
      } else if (!resolve_library_call(node, name, arguments)) {
        add_unsupported_call(node, owner, name);
      }
    } else if (name.starts_with("Capture")) {
      require_argument_count(1);
      add_statement(StatementKind::Capture, node, {expression_resolver_.resolve_value(arguments[0])});
    } else {
      add_unsupported_call(node, owner, name);
    }
  }

  /// Warns about a call of an unknown function, and adds a statement that throws if it ever runs.
  void add_unsupported_call(const SyntaxNode& node, const std::string& owner, const std::string& name) {
    const std::string qualified_name = owner.empty() ? name : owner + '.' + name;
    const std::string hint =
        suggest_name(qualified_name, {"Condition.In", "Condition.IsTrue", "Condition.IsFalse", "Condition.IfThen",
                                      "Combination.Interaction", "Combination.Pairwise", "Combination.NWise",
                                      "Combination.Isolated", "Combination.Seeded", "Combination.Expand"});
    std::string message = fmt::format("Cord has no function '{}'{}{}", qualified_name, hint.empty() ? "" : "; ", hint);
    if (is_method(name)) message = fmt::format("'{}' gives a new value and changes nothing; assign its result", name);
    symbols_.warnings.add(node.span, message, "this is an error wherever it runs");
    add_statement(StatementKind::Require, node, {{.op = Op::Unsupported, .span = node.span, .name = message}});
  }

  /// Adds the statement for a call of Condition or Combination. Returns false if there is no function `name`.
  bool resolve_library_call(const SyntaxNode& node, const std::string& name, std::span<const SyntaxNode> arguments) {
    std::vector<Expr> values;
    for (const SyntaxNode& argument : arguments) values.push_back(expression_resolver_.resolve_value(argument));
    const auto add_requirement = [&](Expr condition) {
      add_statement(StatementKind::Require, node, {std::move(condition)});
    };
    const auto add_comparison = [&](const char* symbol, const Expr& other) {
      add_requirement(Expr::make_operation(symbol, node.span, {values[0], other}));
    };
    if (name == "IsTrue") {
      add_requirement(values[0]);
    } else if (name == "IsFalse") {
      add_requirement(negate_condition(values[0]));
    } else if (name == "IsNull" || name == "IsNotNull") {
      add_comparison(name == "IsNull" ? "==" : "!=", Expr::make_literal(Value::make_null()));
    } else if (name == "IfThen") {
      add_requirement(Expr::make_operation("||", node.span, {negate_condition(values[0]), values[1]}));
    } else if (name == "IfThenElse" && values.size() == 3) {
      add_requirement({.op = Op::Conditional, .span = node.span, .operands = values});
    } else if (name == "Interaction") {
      add_statement(StatementKind::Interact, node, values, values.size());
    } else if (name == "Pairwise" || name == "Expand") {
      add_statement(StatementKind::Interact, node, values, name == "Pairwise" ? 2 : 1);
    } else if (name == "NWise") {
      add_statement(StatementKind::Interact, node, {values.begin() + 1, values.end()},
                    evaluate_positive_count(values[0]));
    } else if (name == "PairwiseDeep" || name == "NWiseDeep") {
      const bool has_strength = name == "NWiseDeep";
      std::vector<Expr> fields;
      for (const Expr& value : std::span(values).subspan(has_strength ? 1 : 0)) append_leaf_fields(value, fields);
      add_statement(StatementKind::Interact, node, fields, has_strength ? evaluate_positive_count(values[0]) : 2);
    } else if (name == "Isolated") {
      for (const Expr& condition : values) add_statement(StatementKind::Isolated, node, {condition});
    } else if (name == "Seeded") {
      add_statement(StatementKind::Seeded, node, values);
    } else if (name == "SetLimit") {
      add_statement(StatementKind::Limit, node, {}, evaluate_positive_count(values[0]));
    } else {
      return false;
    }
    return true;
  }

  static std::size_t evaluate_positive_count(const Expr& count) {
    const Value value = evaluate_expression(count);
    if (!value.is(Value::Kind::Int) || value.number < 1) throw Error(count.span, "expected a whole number, 1 or more");
    return static_cast<std::size_t>(value.number);
  }

  SymbolTable& symbols_;
  Scope scope_;
  std::size_t outer_scope_size_;  ///< The entries of `scope_` from this index on are locals.
  FieldAssignments assigned_fields_;
  ExpressionResolver expression_resolver_{symbols_, scope_, &assigned_fields_};
  Expr guard_ = make_true_condition();
  StatementList statements_;
};

}  // namespace

bool GuardedStatement::contains_op(Op op) const {
  return guard.contains_op(op) ||
         std::ranges::any_of(operands, [&](const Expr& operand) { return operand.contains_op(op); });
}

Variables GuardedStatement::collect_variables() const {
  Variables variables;
  guard.collect_variables(variables);
  for (const Expr& operand : operands) operand.collect_variables(variables);
  return variables;
}

Expr GuardedStatement::to_condition() const {
  Expr condition = kind == Kind::In ? Expr{.op = Op::Within, .span = span, .operands = operands} : operands[0];
  return is_unconditional() ? condition
                            : Expr::make_operation("||", span, {negate_condition(guard), std::move(condition)});
}

StatementList resolve_statements(const SyntaxNode& node, SymbolTable& symbols, const Scope& scope) {
  return StatementResolver(symbols, scope).resolve_block(node);
}

StatementList reduce_statements(const StatementList& statements, const Environment& environment) {
  StatementList result;
  for (const GuardedStatement& statement : statements) {
    GuardedStatement reduced_statement{
        statement.kind, statement.span, {}, reduce_expression(statement.guard, environment), statement.strength};
    if (reduced_statement.guard.is(Op::Literal) && evaluate_condition(reduced_statement.guard) == false) continue;
    for (const Expr& operand : statement.operands) {
      const bool is_target = statement.kind == StatementKind::Assign && reduced_statement.operands.empty();
      reduced_statement.operands.push_back(is_target ? operand : reduce_expression(operand, environment));
    }
    result.push_back(std::move(reduced_statement));
  }
  return result;
}

void append_key(const StatementList& statements, std::string& key) {
  for (const GuardedStatement& statement : statements) {
    key += fmt::format("[{} {} ", static_cast<int>(statement.kind), statement.strength);
    statement.guard.append_key(key);
    for (const Expr& operand : statement.operands) operand.append_key(key);
  }
}

}  // namespace cordon::dsl
