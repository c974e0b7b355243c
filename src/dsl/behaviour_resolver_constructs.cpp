// This part of BehaviourResolver resolves `construct` forms.

#include <fmt/format.h>

#include <algorithm>
#include <range/v3/range/conversion.hpp>
#include <range/v3/view/transform.hpp>
#include <variant>

#include "dsl/behaviour_resolver.hpp"
#include "dsl/expression_resolver.hpp"
#include "support/text.hpp"

namespace cordon::dsl {
namespace {

using Kind = SyntaxNode::Kind;
using enum SettingSpec::ValueType;
using enum Construct::Kind;

/// The `construct` forms that resolve to a ModelProgram, and not to an operation on a graph.
enum class ProgramForm : std::uint8_t { ModelProgram, ParameterExpansion };

struct ConstructSyntax {
  std::string keywords;
  std::variant<ProgramForm, Construct::Kind> form;
  std::vector<SettingSpec> options;
  std::vector<std::string_view> required_options = {};

  bool is(std::variant<ProgramForm, Construct::Kind> other) const { return form == other; }
};

const ConstructSyntax& get_construct_syntax(const SyntaxNode& keywords_node) {
  static const std::vector<ConstructSyntax> construct_syntaxes{
      {"model program", ProgramForm::ModelProgram, {{"Scope", Text}, {"Features", Text}}},
      {"parameter expansion", ProgramForm::ParameterExpansion, {}},
      {"accepting paths",
       AcceptingPaths,
       {{"NonDeterministicPathRemoval", Text, "RemoveFullPath, RemoveNonAcceptingChoices"}}},
      {"bounded exploration", BoundedExploration, {{"PathDepth", Count}, {"Completer", Text}}, {"PathDepth"}},
      {"accept completion", AcceptCompletion, {{"Completer", Text}}, {"Completer"}},
      {"point shoot", PointShoot, {{"Shoot", Text}, {"PathDepth", Count}, {"Completer", Text}}, {"Shoot"}},
      {"requirement coverage",
       RequirementCoverage,
       {{"Strategy", Text, "Full, Selective"}, {"RequirementsToCover", Text}, {"MinimumRequirementCount", Count}}},
      {"test cases",
       TestCases,
       {{"Strategy", Text, "ShortTests, LongTests"},
        {"AllowUndeterminedCoverage", Boolean},
        {"MaxTestLength", Count},
        {"MinimumPathLength", Count},
        {"StopAtAccepting", Boolean}}},
  };

  const std::string text = to_lowercase(
      join_strings(keywords_node.children, " ", [](const SyntaxNode& keyword) { return keyword.get_name(); }));
  const auto found = std::ranges::find(construct_syntaxes, text, &ConstructSyntax::keywords);
  if (found != construct_syntaxes.end()) return *found;
  const auto names =
      construct_syntaxes | ranges::views::transform(&ConstructSyntax::keywords) | ranges::to<std::vector>();
  throw Error(keywords_node.span, fmt::format("Cord cannot construct '{}'", text),
              suggest_name(text, names, "it constructs " + join_strings(names)));
}

}  // namespace

const Behaviour& BehaviourResolver::resolve_construct(const SyntaxNode& node) {
  const ConstructSyntax& syntax = get_construct_syntax(node[0]);
  Settings options = read_construct_options(node, syntax.options);
  for (const std::string_view name : syntax.required_options) {
    if (options.find(name) != nullptr) continue;
    throw Error(node[0].span, fmt::format("'{}' needs the option {}", syntax.keywords, name),
                fmt::format("add 'where {} = ...'", name));
  }
  const SyntaxNode* body = node.find(Kind::Body);
  const SyntaxNode* with_node = node.find(Kind::With);
  if (with_node != nullptr && !syntax.is(PointShoot))
    throw Error(with_node->span, "only 'point shoot' takes a 'with' condition");
  if (syntax.is(ProgramForm::ModelProgram)) {
    if (body != nullptr) throw Error(body->span, "a model program has no operand", "slice it with '||'");
    return resolve_model_program(node, options);
  }
  if (body == nullptr)
    throw Error(node[0].span, fmt::format("'{}' needs an operand", syntax.keywords), "add 'for' and a behaviour");
  const Behaviour& operand = resolve_behaviour(*body);
  if (syntax.is(ProgramForm::ParameterExpansion)) return resolve_parameter_expansion(node, operand);

  Construct new_construct{std::get<Construct::Kind>(syntax.form), std::move(options), {}};
  Behaviour composite{Behaviour::Kind::Constructed, node[0].span, {&operand}};
  if (with_node != nullptr)
    new_construct.with_condition = ExpressionResolver(script_.symbols_, {}).resolve_value((*with_node)[0]);
  for (const auto& [option, target] :
       {std::pair("Shoot", &new_construct.shoot_behaviour), std::pair("Completer", &new_construct.completer)}) {
    const Setting* setting = new_construct.options.find(option);
    if (setting == nullptr) continue;
    const std::string& name = setting->value.text;
    *target = &instantiate_machine(
        get_machine(name.ends_with("()") ? name.substr(0, name.size() - 2) : name, setting->span), nullptr);
    composite.offered_actions = composite.offered_actions | (*target)->offered_actions;
  }
  composite.construct = std::make_shared<Construct>(std::move(new_construct));
  return store_behaviour(std::move(composite));
}

}  // namespace cordon::dsl
