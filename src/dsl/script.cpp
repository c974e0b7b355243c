#include "dsl/script.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "dsl/behaviour_resolver.hpp"
#include "dsl/implicit_syntax.hpp"
#include "support/regex.hpp"
#include "support/text.hpp"

namespace cordon::dsl {
namespace {

using Kind = SyntaxNode::Kind;

constexpr std::size_t max_inheritance_depth = 256;
constexpr const char* anonymous_machine_source_name = "<machine>";

/// These switches configure the system under test or the whole project, so an anonymous machine inherits them too.
constexpr std::array project_switches{"Adapter",          "AdapterHeader", "Sources",      "IncludePaths",
                                      "Libraries",        "Defines",       "Tolerance",    "AdapterCommand",
                                      "StepTimeout",      "RuleTimeout",   "StepCounting", "ProceedControlTimeout",
                                      "QuiescenceTimeout"};

/// Returns the Config or Machine nodes of all files. Throws an Error if two have the same name.
std::vector<const SyntaxNode*> collect_definitions(const ParsedScript& syntax, Kind kind) {
  std::vector<const SyntaxNode*> definitions;
  std::map<std::string, const SyntaxNode*> name_nodes;
  for (const SyntaxNode& file : syntax.files) {
    for (const SyntaxNode* node : file.find_all(kind)) {
      const SyntaxNode& name = (*node)[0];
      if (const auto [first, is_new] = name_nodes.emplace(name.get_name(), &name); !is_new) {
        throw Error(
            name.span,
            fmt::format("there are two {} named '{}'", kind == Kind::Config ? "configs" : "machines", name.get_name()),
            "the first is at " + first->second->span.format_location());
      }
      definitions.push_back(node);
    }
  }
  return definitions;
}

}  // namespace

void ParsedScript::add_source(Source source) { files.push_back(parse_script(sources.emplace_back(std::move(source)))); }

void ParsedScript::add_model_program_machine(std::string source_name, std::string_view machine_name) {
  files.push_back(make_model_program_script(sources.emplace_back(std::move(source_name)), machine_name));
}

std::vector<Setting> ParsedScript::collect_switch_values(std::string_view switch_name) const {
  std::vector<Setting> values;
  for (const SyntaxNode& file : files) {
    for (const SyntaxNode& definition : file.children) {
      const Settings settings = read_switches(definition);
      if (const Setting* setting = settings.find(switch_name)) values.push_back(*setting);
    }
  }
  return values;
}

bool ParsedScript::is_from_spec_explorer() const {
  static const Regex using_directive(R"((?m)^\x{FEFF}?[ \t]*using[ \t]+[\w.]+[ \t]*;)");
  const auto is_specific = [](const SyntaxNode& clause) {
    return clause.is(Kind::Setting) ? is_spec_explorer_switch(clause[0].get_text()) : clause.has_token("abstract");
  };
  return std::ranges::any_of(files, [&](const SyntaxNode& file) {
    return std::ranges::any_of(file.children | std::views::transform(&SyntaxNode::children) | std::views::join,
                               is_specific) ||
           (!file.children.empty() &&
            using_directive.is_found_in(std::string_view(file.span.source->text).substr(0, file[0].span.begin)));
  });
}

Script::Script(ParsedScript syntax, Models models, Warnings& warnings)
    : syntax_(std::move(syntax)),
      symbols_(std::move(models), warnings),
      action_table_(symbols_),
      resolver_(std::make_unique<BehaviourResolver>(*this)) {
  read_configs();
  action_table_.resolve_rule_constraints();
  for (const SyntaxNode& file : syntax_.files) warn_about_unsupported_switches(file, warnings);
  for (const SyntaxNode* node : collect_definitions(syntax_, Kind::Machine)) read_machine(*node);
  apply_action_all();
  for (MachineDefinition& machine : machines_) machine.behaviour = &resolver_->instantiate_machine(machine, nullptr);
}

Script::~Script() = default;

void Script::read_configs() {
  const std::vector<const SyntaxNode*> configs = collect_definitions(syntax_, Kind::Config);
  // A constructor declares a handle type, which a declaration in any config may use.
  for (const SyntaxNode* node : configs) {
    config_nodes_[(*node)[0].get_name()] = node;
    action_table_.register_declarations(*node);
    for (const SyntaxNode* action : node->find_all(Kind::Action)) {
      const bool is_constructor = action->find(Kind::TypeName) == nullptr;
      if (is_constructor) symbols_.types.declare_handle(action->find(Kind::DottedName)->children.back().get_name());
    }
  }
  for (const SyntaxNode* node : configs) global_config_.inherit_from(resolve_config((*node)[0]));
  if (configs.empty()) global_config_.add_all_actions(action_table_, "", {});
  std::erase_if(global_config_.switches,
                [](const auto& entry) { return !std::ranges::contains(project_switches, entry.first); });
  for (auto& [_, clause] : global_config_.declarations) clause.value.is_excluded = false;
}

void Script::apply_action_all() {
  for (const MachineDefinition& machine : machines_) {
    if (machine.context.action_all_owner) add_implied_actions(*machine.node->find(Kind::Body));
  }
  const auto add_actions = [&](Config& config) {
    if (config.action_all_owner) config.add_all_actions(action_table_, *config.action_all_owner, {});
  };
  add_actions(global_config_);
  for (auto& [_, config] : configs_) add_actions(config);
  for (MachineDefinition& machine : machines_) add_actions(machine.context);
}

const Config& Script::resolve_config(const SyntaxNode& name) {
  const auto node = config_nodes_.find(name.get_name());
  if (node == config_nodes_.end()) {
    const auto names = config_nodes_ | std::views::keys | std::ranges::to<std::vector>();
    throw Error(name.span, fmt::format("no config is named '{}'", name.get_name()),
                suggest_name(name.get_name(), names));
  }
  const auto [entry, is_new] = configs_.try_emplace(name.get_name());
  Config& config = entry->second;
  if (std::ranges::contains(config_stack_, &config))
    throw Error(name.span, fmt::format("config '{}' inherits from itself", name.get_name()));
  if (config_stack_.size() == max_inheritance_depth)
    throw Error(name.span, fmt::format("configs inherit more than {} deep", max_inheritance_depth));
  if (is_new) {
    config_stack_.push_back(&config);
    read_context(config, *node->second);
    config.reject_domain_conflicts(config.span, "declare it again here to resolve the conflict");
    config_stack_.pop_back();
  }
  return config;
}

void Script::read_context(Config& context, const SyntaxNode& node) {
  context.name = node[0].get_name();
  context.span = node[0].span;
  if (const SyntaxNode* parents = node.find(Kind::Parents)) {
    for (const SyntaxNode& parent : parents->children) context.inherit_from(resolve_config(parent));
  }
  context.read_clauses(node, action_table_, symbols_);
  context.reject_switch_conflicts();
}

void Script::read_machine(const SyntaxNode& node) {
  MachineDefinition& machine = machines_.emplace_back(node[0].get_name(), &node);
  machines_by_name_[machine.name] = &machine;
  if (node.find(Kind::Parents) == nullptr) machine.context.inherit_from(global_config_);
  read_context(machine.context, node);
}

void Script::add_implied_actions(const SyntaxNode& behaviour) {
  if (!behaviour.is(Kind::Invocation)) {
    for (const SyntaxNode& child : behaviour.children) add_implied_actions(child);
    return;
  }
  const SyntaxNode& name = behaviour.find(Kind::DottedName)->children.back();
  const std::vector<const ActionTable::Entry*> entries = action_table_.find_by_name(name.get_name());
  if (behaviour.has_token("event")) action_table_.mark_as_event(behaviour);
  const bool is_known = !entries.empty() && !entries.front()->rules.empty();
  if (is_known || name.get_text() == "_" || machines_by_name_.contains(name.get_name()) ||
      behaviour.find(Kind::Method) != nullptr)
    return;
  if (entries.empty()) {
    symbols_.warnings.add(
        name.span, fmt::format("no model has an action named '{}', so it is a call with no rule", name.get_name()),
        suggest_name(name.get_name(), resolver_->list_invocable_names(global_config_),
                     "declare it in a config if that is meant"));
  }
  action_table_.add_implied_action(behaviour);
}

SyntaxNode Script::parse_command_line_behaviour(std::string source_name, const std::string& text) {
  return parse_behaviour(syntax_.sources.emplace_back(std::move(source_name), text));
}

const MachineDefinition& Script::get_machine(const std::string& text) {
  if (const auto found = machines_by_name_.find(text); found != machines_by_name_.end()) return *found->second;
  const SyntaxNode node = parse_command_line_behaviour(anonymous_machine_source_name, text);
  const Behaviour& behaviour = resolver_->resolve_behaviour(node, global_config_);
  // A lone invocation of a machine, such as `Keys(3)`, runs under that machine's switches.
  const Config* context = &global_config_;
  if (node.is(Kind::Invocation)) {
    const auto invoked = machines_by_name_.find(node.find(Kind::DottedName)->get_name());
    if (invoked != machines_by_name_.end()) context = &invoked->second->context;
  }
  return anonymous_machines_.emplace_back(text, nullptr, *context, &behaviour);
}

const MachineDefinition& Script::make_model_program_machine() {
  Source& source = syntax_.sources.emplace_back(anonymous_machine_source_name);
  const Behaviour& behaviour = resolver_->resolve_behaviour(make_model_program_node(source), global_config_);
  return anonymous_machines_.emplace_back(source.text, nullptr, global_config_, &behaviour);
}

const MachineDefinition& Script::make_sliced_machine(const MachineDefinition& scenario,
                                                     const MachineDefinition& program) {
  // The source holds the machine's name, so that an explanation can point at the operator.
  Source& source = syntax_.sources.emplace_back(anonymous_machine_source_name, fmt::format("({}) ", scenario.name));
  const SourceRange operator_range = append_source_text(source, "||");
  append_source_text(source, ' ' + program.name);
  const Behaviour& behaviour =
      resolver_->make_parallel(ParallelKind::Synchronized, operator_range, *scenario.behaviour, *program.behaviour);
  return anonymous_machines_.emplace_back(source.text, nullptr, global_config_, &behaviour);
}

std::vector<std::vector<InvocationPattern>> Script::parse_trace(const std::string& text) {
  std::vector<std::vector<InvocationPattern>> steps;
  const SyntaxNode node = parse_command_line_behaviour("<trace>", text);
  std::vector<const Behaviour*> stack{&resolver_->resolve_behaviour(node, global_config_)};
  while (!stack.empty()) {
    const Behaviour& current = *stack.back();
    stack.pop_back();
    if (current.kind == Behaviour::Kind::Invoke) {
      steps.push_back(current.patterns);
    } else if (current.kind == Behaviour::Kind::Return && !steps.empty() &&
               steps.back().front().action == current.patterns.front().action) {
      // A `return` completes the call before it.
      for (auto&& [call_slot, return_slot] :
           std::views::zip(steps.back().front().slots, current.patterns.front().slots)) {
        if (!return_slot.is_wildcard()) call_slot = return_slot;
      }
    } else if (current.kind == Behaviour::Kind::Sequence) {
      stack.append_range(current.operands | std::views::reverse);
    } else {
      throw Error(current.span, "a trace is a plain list of actions", "write it as 'A; B(1); C/true'");
    }
  }
  return steps;
}

}  // namespace cordon::dsl
