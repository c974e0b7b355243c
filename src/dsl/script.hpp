#pragma once

#include "dsl/behaviour.hpp"

namespace cordon::dsl {

/// The parsed files that make up one script.
struct ParsedScript {
  /// Parses `source` and adds it. Throws an Error at the first syntax error.
  void add_source(Source source);
  /// Adds `machine NAME() { construct model program }`. Diagnostics locate it in a file named `source_name`.
  void add_model_program_machine(std::string source_name, std::string_view machine_name);
  /// Returns every value that a config or machine gives the switch `switch_name`. It needs no model.
  std::vector<Setting> collect_switch_values(std::string_view switch_name) const;

  /// Returns whether some file has a form that means something only to Spec Explorer: a `using` line, `abstract`, or a
  /// switch for .NET or its solver.
  bool is_from_spec_explorer() const;

  std::deque<Source> sources;
  std::deque<SyntaxNode> files;
};

/// A behaviour, with the configs and switches under which it is explored.
struct MachineDefinition {
  std::string name;
  const SyntaxNode* node = nullptr;  ///< It is null for an anonymous machine, such as one from the command line.
  Config context;
  const Behaviour* behaviour = nullptr;

  bool has_parameters() const { return node != nullptr && node->find(SyntaxNode::Kind::Parameter) != nullptr; }
};

class BehaviourResolver;

/// A script in which every name has been resolved against its models.
class Script {
 public:
  /// Throws an Error for the first name or type that does not resolve.
  Script(ParsedScript syntax, Models models, Warnings& warnings);
  Script(const Script&) = delete;
  Script& operator=(const Script&) = delete;
  ~Script();

  /// Returns the machine named `text`. If there is none, it parses `text` as a behaviour over all actions of the
  /// script, and returns a new anonymous machine. Throws an Error if that fails.
  const MachineDefinition& get_machine(const std::string& text);
  /// Returns a new anonymous machine for `construct model program`. Throws an Error unless there is exactly one model.
  const MachineDefinition& make_model_program_machine();
  /// Returns a new anonymous machine for `(scenario) || program`. Both operands keep their own source ranges.
  const MachineDefinition& make_sliced_machine(const MachineDefinition& scenario, const MachineDefinition& program);
  /// Parses a sequence such as `A; B(1)`, and returns for each step the patterns of its overloads. Throws an Error for
  /// any other behaviour.
  std::vector<std::vector<InvocationPattern>> parse_trace(const std::string& text);

  const std::deque<MachineDefinition>& get_machines() const { return machines_; }
  const ParsedScript& get_syntax() const { return syntax_; }
  const ActionTable& get_action_table() const { return action_table_; }
  const Models& get_models() const { return symbols_.models; }
  std::span<const std::shared_ptr<const Model>> get_module_models() const {
    return std::span(get_models()).first(symbols_.module_model_count);
  }

 private:
  friend class BehaviourResolver;

  void read_configs();
  /// Adds the actions that machines imply under `action all`, and gives them to every config that has that clause.
  void apply_action_all();
  /// Returns the config that the Name node `name` refers to, and reads it on first use.
  const Config& resolve_config(const SyntaxNode& name);
  void read_context(Config& context, const SyntaxNode& node);
  void read_machine(const SyntaxNode& node);
  void add_implied_actions(const SyntaxNode& behaviour);
  SyntaxNode parse_command_line_behaviour(std::string source_name, const std::string& text);

  ParsedScript syntax_;
  SymbolTable symbols_;
  ActionTable action_table_;
  std::map<std::string, const SyntaxNode*> config_nodes_;
  std::map<std::string, Config> configs_;
  std::vector<const Config*> config_stack_;  ///< These configs are being read.
  Config global_config_;  ///< It inherits from every config, and is the context of a machine that names none.
  std::deque<MachineDefinition> machines_;
  std::map<std::string, MachineDefinition*> machines_by_name_;
  std::deque<MachineDefinition> anonymous_machines_;
  std::unique_ptr<BehaviourResolver> resolver_;
};

}  // namespace cordon::dsl
