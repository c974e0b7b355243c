// This part of BehaviourResolver resolves model programs and parameter expansions.

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <range/v3/range/conversion.hpp>
#include <range/v3/view/filter.hpp>

#include "dsl/behaviour_resolver.hpp"
#include "support/text.hpp"

namespace cordon::dsl {
namespace {

using Kind = SyntaxNode::Kind;

std::string to_dotted_name(std::string_view name) { return join_strings(split_string(name, ":."), "."); }

using PartsByModel = std::map<std::size_t, std::vector<std::string>>;

/// Returns those of `candidates` that have the name `requested_name` or lie in that namespace. If there are none, it
/// returns those whose name ends with it. `names` holds the dotted name of each model.
std::vector<std::size_t> find_models_by_name(const std::vector<std::size_t>& candidates,
                                             const std::vector<std::string>& names, const std::string& requested_name) {
  const auto matches_prefix = [&](std::size_t model) { return (names[model] + '.').starts_with(requested_name + '.'); };
  const auto matches_suffix = [&](std::size_t model) { return ('.' + names[model]).ends_with('.' + requested_name); };
  if (std::ranges::any_of(candidates, matches_prefix))
    return candidates | ranges::views::filter(matches_prefix) | ranges::to<std::vector>();
  return candidates | ranges::views::filter(matches_suffix) | ranges::to<std::vector>();
}

/// Returns the names of the b-threads of `model`, and with `includes_rule_features`, of the features of its rules.
std::vector<std::string> list_part_names(const Model& model, bool includes_rule_features) {
  if (const auto* selectable = dynamic_cast<const FeatureSelectable*>(&model)) return selectable->get_features();
  std::set<std::string> names;
  for (const ModelDescription::Rule& rule : model.get_description().rules) {
    if (includes_rule_features && *rule.feature != '\0') names.emplace(rule.feature);
  }
  return {std::from_range, names};
}

bool has_threads(const Model& model) { return dynamic_cast<const FeatureSelectable*>(&model) != nullptr; }

[[noreturn]] void throw_unknown_name(const Setting& option, const std::string& name, std::string_view kinds,
                                     const std::vector<std::string>& known_names) {
  throw Error(option.span, fmt::format("no {} is named '{}', or lies in a namespace of that name", kinds, name),
              suggest_name(to_dotted_name(name), known_names,
                           "the names are " + truncate_text(join_strings(known_names), 1000)));
}

/// Narrows `selected_models` to those that `option` lists, or of which it lists some parts: b-threads, and with
/// `includes_rule_features`, features. Returns the listed parts of the models that are not listed whole. Throws an
/// Error for a name that matches nothing.
PartsByModel filter_models(std::vector<std::size_t>& selected_models,
                           std::span<const std::shared_ptr<const Model>> models, const Setting* option,
                           bool includes_rule_features) {
  if (option == nullptr) return {};
  std::vector<std::string> names;
  for (const auto& model : models) names.push_back(to_dotted_name(model->get_description().name));
  PartsByModel selected_parts;
  std::vector<std::size_t> matched_models;
  for (const std::string& entry : split_string(option->value.text, ",;")) {
    std::vector<std::size_t> named_models = find_models_by_name(selected_models, names, to_dotted_name(entry));
    std::vector<std::string> known_names = names;
    std::string_view kinds = "model";
    bool is_part = false;
    for (const std::size_t model : selected_models) {
      const std::vector<std::string> part_names = list_part_names(*models[model], includes_rule_features);
      known_names.append_range(part_names);
      if (!part_names.empty()) kinds = has_threads(*models[model]) ? "model or thread" : "model or feature";
      // A feature hides a model of the same name, but a model hides a b-thread.
      if (!std::ranges::contains(part_names, entry) || (has_threads(*models[model]) && !named_models.empty())) continue;
      is_part = true;
      selected_parts[model].push_back(entry);
      std::erase(named_models, model);
    }
    if (!is_part && named_models.empty()) throw_unknown_name(*option, entry, kinds, known_names);
    matched_models.append_range(named_models);
  }
  std::erase_if(selected_parts, [&](const auto& entry) { return std::ranges::contains(matched_models, entry.first); });
  std::erase_if(selected_models, [&](std::size_t model) {
    return !std::ranges::contains(matched_models, model) && !selected_parts.contains(model);
  });
  return selected_parts;
}

/// Returns the indexes of the rules of `model` that have a feature which is not in `features`.
IdSet find_rules_of_other_features(const ModelDescription& model, const std::vector<std::string>& features) {
  IdSet rules;
  for (std::uint32_t index = 0; index < model.rules.size(); ++index) {
    const std::string feature = model.rules[index].feature;
    if (!feature.empty() && !std::ranges::contains(features, feature)) rules.add(index);
  }
  return rules;
}

}  // namespace

const Config& BehaviourResolver::get_construct_config(const SyntaxNode& construct) {
  if (const SyntaxNode* from_node = construct.find(Kind::From)) return script_.resolve_config((*from_node)[0]);
  context_->reject_domain_conflicts(construct[0].span, "pick one with 'from'");
  return *context_;
}

const Behaviour& BehaviourResolver::make_model_program(const ModelSelection& selection, const Config& config,
                                                       SourceRange location) {
  const auto& [model, excluded_rules] = selection;
  std::shared_ptr<const ModelProgram>& cached = program_cache_[{model, &config, excluded_rules}];
  if (!cached) {
    ModelProgram new_program{model, &config, {}, excluded_rules};
    for (const std::uint32_t id : config.get_actions().to_vector()) {
      const auto is_included = [&](const ActionTable::RuleReference& rule) { return new_program.includes_rule(rule); };
      if (!model || std::ranges::any_of(script_.action_table_[id].rules, is_included)) new_program.actions.add(id);
    }
    if (model) warn_about_shared_actions(new_program, location);
    cached = std::make_shared<ModelProgram>(std::move(new_program));
  }
  return store_behaviour(
      {.kind = Behaviour::Kind::Model, .span = location, .offered_actions = cached->actions, .program = cached});
}

void BehaviourResolver::warn_about_shared_actions(const ModelProgram& program, SourceRange location) const {
  for (const std::uint32_t id : program.actions.to_vector()) {
    std::set<std::string> features;
    for (const ActionTable::RuleReference& rule : script_.action_table_[id].rules) {
      if (program.includes_rule(rule))
        features.emplace(script_.get_models()[rule.model_index]->get_description().rules[rule.rule_index].feature);
    }
    if (features.size() < 2 || !script_.syntax_.is_from_spec_explorer()) continue;
    script_.symbols_.warnings.add(
        location,
        fmt::format("several features have a rule for '{}': a step fires one of them, where Spec Explorer fired all",
                    script_.action_table_[id].action.name),
        "to synchronize them, make each feature a model of its own");
  }
}

std::vector<BehaviourResolver::ModelSelection> BehaviourResolver::select_models(const Settings& options,
                                                                                SourceRange location) {
  // This is a copy, since adding a model may move the script's own list.
  const Models models(std::from_range, script_.get_module_models());
  std::vector<std::size_t> selected_models(models.size());
  std::ranges::iota(selected_models, std::size_t{0});
  const PartsByModel scope_parts = filter_models(selected_models, models, options.find("Scope"), false);
  const std::vector<std::size_t> scope_models = selected_models;
  PartsByModel selected_parts = filter_models(selected_models, models, options.find("Features"), true);
  // If Features names only parts of models, the other models of the Scope stay selected.
  if (options.find("Scope") != nullptr && selected_parts.size() == selected_models.size())
    selected_models = scope_models;
  selected_parts.insert(scope_parts.begin(), scope_parts.end());
  std::vector<ModelSelection> selections;
  for (const std::size_t model : selected_models) {
    ModelSelection& selection = selections.emplace_back(model);
    if (!selected_parts.contains(model)) continue;
    std::vector<std::string>& names = selected_parts[model];
    if (!has_threads(*models[model])) {
      selection.excluded_rules = find_rules_of_other_features(models[model]->get_description(), names);
      continue;
    }
    std::ranges::sort(names);
    const auto [cached, is_new] = model_index_by_features_.try_emplace({model, names});
    if (is_new)
      cached->second = script_.action_table_.add_model(
          dynamic_cast<const FeatureSelectable&>(*models[model]).select_features(names), location);
    selection.model = cached->second;
  }
  return selections;
}

const Behaviour& BehaviourResolver::resolve_model_program(const SyntaxNode& node, const Settings& options) {
  if (script_.get_module_models().empty())
    throw Error(node[0].span, "there is no model",
                "write one in model.cpp beside the script, as in: struct [[=cordon::model()]] Stack { ... };");
  const Config& config = get_construct_config(node);
  const std::vector<ModelSelection> selected_models = select_models(options, node.span);
  if (selected_models.empty()) throw Error(node[0].span, "the options pick no model");
  if (options.entries.empty() && selected_models.size() > 1) {
    const std::string names = join_strings(script_.get_module_models(), ", ", [](const auto& model) {
      return to_dotted_name(model->get_description().name);
    });
    throw Error(node[0].span, fmt::format("there are several models: {}", names),
                fmt::format(R"(pick some with: where Scope = "{}")", names));
  }
  const Behaviour* composite = nullptr;
  for (const ModelSelection& selection : selected_models) {
    const Behaviour& operand = make_model_program(selection, config, node.span);
    composite = composite == nullptr
                    ? &operand
                    : &make_parallel(ParallelKind::SynchronizedInterleaved, node.span, *composite, operand);
  }
  return *composite;
}

const Behaviour& BehaviourResolver::resolve_parameter_expansion(const SyntaxNode& node, const Behaviour& operand) {
  const Behaviour& expansion = make_model_program({}, get_construct_config(node), node[0].span);
  Behaviour& parallel = store_behaviour({Behaviour::Kind::Parallel, node[0].span, {&operand, &expansion}});
  parallel.offered_actions = operand.offered_actions;
  // The expansion has no guards to disable its steps, so it synchronizes on all its actions and never steps alone.
  parallel.synchronized_actions = expansion.offered_actions;
  return parallel;
}

}  // namespace cordon::dsl
