#pragma once

#include "slice/slicer.hpp"

namespace cordon::slice {

/// Reports that an input of a call has no domain.
struct MissingInputDomainError : Error {
  explicit MissingInputDomainError(Error error) : Error(std::move(error)) {}
};

/// Selects one rule of each model that takes a step.
struct RuleChoice {
  struct Rule {
    std::size_t component_index;
    std::uint32_t rule_index;
    auto operator<=>(const Rule&) const = default;
  };
  std::vector<Rule> rules;

  auto operator<=>(const RuleChoice&) const = default;
};

/// Returns every combination of one rule for the action from each model that takes part in `enabled_call`.
std::vector<RuleChoice> enumerate_rule_choices(const Slicer& slicer, const dsl::ActionTable::Entry& entry,
                                               const EnabledCall& enabled_call);

/// Returns the explanation of a guard that disables the rules of `choice` for all arguments, if there is one.
std::optional<std::string> find_failing_guard(CompositeState& models, const RuleChoice& choice, Bytes data);

/// Computes the arguments for one EnabledCall and one RuleChoice, from the scenario, the configs and the rules'
/// domains.
class ArgumentQuery {
 public:
  ArgumentQuery(Slicer& slicer, const dsl::ActionTable::Entry& entry, const EnabledCall& call, RuleChoice rules);

  /// Returns a query for each choice of rules.
  static std::vector<ArgumentQuery> make_queries(Slicer& slicer, const dsl::ActionTable::Entry& entry,
                                                 const EnabledCall& enabled_call);

  /// Returns whether no domains apply, so that only the scenario's patterns give values.
  bool is_unconstrained() const { return participants.empty(); }
  bool depends_on_state() const { return has_rule_domains_ || !state_fields_.empty() || needs_handles_; }
  /// Appends to `key` everything in `data` that the rows depend on.
  void add_state_key(CompositeState& models, Bytes data, Buffer<char>& key) const;

  struct Inputs {
    std::shared_ptr<const params::ArgumentTable> table;  ///< It is null if a rule lists whole rows.
    std::vector<Row> explicit_rows;
  };
  /// Returns the rows of input values in the state `data`. Throws an Error if an input has no domain, or past a limit.
  Inputs compute_inputs(CompositeState& models, Bytes data, bool should_use_product = false) const;
  /// Returns the product of the domains, or nothing if some input has no domain or there are too many rows.
  std::optional<std::vector<Row>> enumerate_all_inputs(CompositeState& models, Bytes data) const;
  /// Returns false if the inputs of `step` are outside a parameter's domain, or fail a condition. It enumerates no
  /// rows.
  bool allows_inputs(CompositeState& models, Bytes data, const Label& step) const;
  /// Explains why the inputs of `step` are not among the rows.
  std::optional<RejectionReason> find_domain_violation(CompositeState& models, Bytes data, const Label& step) const;

  const EnabledCall enabled_call;
  const RuleChoice choice;
  const std::vector<TermFactory::Participant> participants;

 private:
  /// The constraints on the inputs in one state.
  struct StateConstraints {
    dsl::StatementList statements;
    std::optional<std::vector<Row>> rule_rows = {};  ///< They are the sorted rows that all rules with `rows` list.
  };

  /// Lists the inputs, and adds the domains that the scenario's patterns give them.
  void add_inputs();
  /// Adds the condition that the inputs do not match `pattern`, if the inputs alone decide that.
  void add_exclusion(const dsl::InvocationPattern& pattern);
  void add_where_clauses();
  void add_rule_constraints();
  void add_statement(const dsl::GuardedStatement& statement);
  StateConstraints collect_constraints(CompositeState& models, Bytes data) const;
  /// Returns the variable for the parameter `name` of `rule`. Throws an Error unless that is an input.
  const dsl::Variable& get_rule_input(const ModelDescription::Rule& rule, const Action& rule_action,
                                      std::string_view name) const;
  /// Converts the tuples that `rule` lists to sorted rows of inputs, or throws an Error.
  std::vector<Row> convert_rule_rows(const ModelDescription::Rule& rule, std::vector<Value> values) const;
  std::optional<dsl::Expr> get_default_domain(const Type& type, CompositeState& models, Bytes data) const;
  const ModelDescription::Rule& get_rule_description(RuleChoice::Rule rule) const;
  Error make_missing_domain_error(const params::MissingDomainError& missing) const;

  Slicer& slicer_;
  const dsl::ActionTable::Entry& entry_;
  dsl::Variables inputs_;
  dsl::StatementList statements_;  ///< They come from the configs, the rules and the scenario.
  SourceRange declaration_location_;
  std::vector<dsl::Expr> state_fields_;
  bool has_rule_domains_ = false;  ///< Some rule has a domain that depends on the state.
  bool needs_handles_ = false;
};

/// Returns a text such as "Remove(x)".
std::string format_call_signature(const Action& action);

}  // namespace cordon::slice
