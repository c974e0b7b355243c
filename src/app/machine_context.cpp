#include "app/machine_context.hpp"

#include <fmt/format.h>

#include "app/constructs/step_counting.hpp"
#include "app/test_names.hpp"
#include "explore/liveness.hpp"
#include "slice/product/argument_query.hpp"
#include "support/memory.hpp"
#include "support/text.hpp"

namespace cordon::app {

using dsl::Behaviour;
using explore::Exploration;
using explore::SearchOptions;
using slice::Slicer;

namespace {

constexpr std::uint64_t default_state_bound = 100'000;
constexpr std::uint64_t default_depth_bound = 10'000;

SearchOptions apply_bounds(const dsl::Settings& switches, const dsl::Script& script, const Behaviour& root,
                           SearchOptions options) {
  const std::uint64_t megabytes = switches.get_count("MemoryBound", get_available_memory() / 4 * 3 >> 20U);
  options.bounds = {
      .max_states = std::min<std::uint64_t>(switches.get_count("StateBound", default_state_bound), no_state - 1),
      .max_steps = get_action_bound(switches, "StepBound", explore::unbounded, script, root),
      .max_depth = get_action_bound(switches, "PathDepthBound", default_depth_bound, script, root),
      .max_steps_per_state = switches.get_count("StepsPerStateBound"),
      .max_errors = switches.get_bool("StopAtError", false) ? 1 : switches.get_count("ExplorationErrorBound"),
      .max_seconds = switches.get_count("ExplorationTimeout"),
      .max_memory_bytes = megabytes >> 40U == 0 ? megabytes << 20U : explore::unbounded};
  return options;
}

bool has_liveness_properties(const Machine& machine) {
  return machine.get_liveness().has_obligations || machine.get_liveness().must_reach_acceptance;
}

Exploration check_liveness(Exploration exploration) {
  if (!has_liveness_properties(*exploration.graph.machine) ||
      exploration.stop_reason == explore::StopReason::Interrupt || exploration.is_out_of_memory())
    return exploration;
  try {
    exploration.liveness_violations = explore::find_liveness_violations(exploration.graph);
  } catch (const ModelFailure& failure) {
    throw Error(fmt::format("{} {}", failure.failed_call, failure.what()));
  }
  return exploration;
}

void require_concrete_inputs(const std::vector<const LabelTable::Entry*>& labels) {
  for (const LabelTable::Entry* label : labels) {
    const Action& action = *label->action;
    for (std::size_t i = 0; i < action.parameters.size() && !action.is_event; ++i) {
      if (!action.parameters[i].is_input() || !label->slots[i].contains_kind(Value::Kind::Any)) continue;
      throw Error(action.location,
                  fmt::format("a test cannot call {}, since '{}' has no value", label->format_call(),
                              action.parameters[i].name),
                  "give it one in the scenario, slice a model program, or use 'construct parameter expansion'");
    }
  }
}

}  // namespace

MachineContext::MachineContext(Project& project, const dsl::MachineDefinition& machine, SearchOptions options,
                               Warnings& warning_sink)
    : definition(machine),
      switches(project.get_switches(machine)),
      search_options(apply_bounds(switches, *project.script, *machine.behaviour, std::move(options))),
      warnings(warning_sink),
      slicer(*project.script, *machine.behaviour, switches, make_construct_builder()) {
  warn_about_path_depths(*project.script, *machine.behaviour, switches, warnings);
}

/// A construct inside an operator is evaluated on a thread of the outer search, so its own search is single-threaded.
Slicer::ConstructBuilder MachineContext::make_construct_builder() const {
  return [this](Slicer& owner, const Behaviour& construct, slice::TermRef operand, Bytes data) {
    return ConstructEvaluator(owner, {.bounds = search_options.bounds}, warnings,
                              &owner == &slicer ? &pruned_errors : nullptr)
        .build_graph(construct, operand, data);
  };
}

std::unique_ptr<Slicer> MachineContext::make_explaining_slicer() const {
  return std::make_unique<Slicer>(slicer.script, slicer.root, switches, make_construct_builder(), true);
}

Exploration MachineContext::explore_machine(const Behaviour& behaviour, bool should_keep_edges) {
  try {
    const std::string data = slicer.get_initial_data();
    if (behaviour.construct) {
      ConstructEvaluator evaluator(slicer, search_options, warnings, &pruned_errors);
      return check_liveness(
          explore::summarize_graph(evaluator.build_graph(behaviour, evaluator.lower_operand(behaviour), data)));
    }
    SearchOptions options = search_options;
    std::shared_ptr<Machine> machine = slicer.make_machine(slicer.lower_behaviour(behaviour), {data});
    options.should_keep_edges = should_keep_edges || has_liveness_properties(*machine);
    return check_liveness(explore::explore_machine(std::move(machine), options));
  } catch (const IncompleteConstructError& error) {
    return std::move(*error.exploration);
  }
}

Exploration MachineContext::explore_machine(bool should_keep_edges) {
  return explore_machine(*definition.behaviour, should_keep_edges);
}

const Behaviour& MachineContext::get_tested_behaviour() const {
  return find_test_cases_construct(definition) == nullptr ? *definition.behaviour
                                                          : *definition.behaviour->operands.front();
}

Exploration MachineContext::explore_for_tests() { return explore_machine(get_tested_behaviour(), true); }

std::shared_ptr<Machine> MachineContext::make_lazy_machine() {
  return slicer.make_machine(slicer.lower_behaviour(get_tested_behaviour()), {slicer.get_initial_data()});
}

std::vector<std::uint32_t> MachineContext::list_action_ids() const {
  std::set<std::uint32_t> ids;
  for (const Behaviour* part : dsl::collect_reachable_behaviours(*definition.behaviour)) {
    if (part->operands.empty()) ids.insert_range(part->offered_actions.to_vector());
  }
  return {std::from_range, ids};
}

std::vector<conformance::Observer> MachineContext::get_observers() const {
  std::vector<conformance::Observer> observers;
  for (const slice::ModelComposition::Component& part : slicer.composition.components) {
    for (const ModelDescription::Property& property : part.model->get_description().properties) {
      if (property.role == ModelDescription::Role::Observer) observers.push_back({property.name, property.type});
    }
  }
  return observers;
}

formats::SuiteSchema MachineContext::make_suite_schema() {
  formats::SuiteSchema schema{slicer.labels, {}, {}, get_observers(), get_adapter_config()};
  for (const dsl::ActionTable::Entry& entry : slicer.script.get_action_table().get_entries()) {
    formats::SuiteSchema::Overload overload{&entry.action};
    for (const dsl::ActionTable::RuleReference& rule : entry.rules)
      overload.fired_models |= slicer.running_models & (ModelSet{1} << rule.model_index);
    schema.actions.emplace(entry.action.get_full_name(), overload);
  }
  for (const slice::ModelComposition::Component& component : slicer.composition.components) {
    for (const Member& field : component.model->get_description().state_type->members)
      schema.field_types[field.name] = field.type;
  }
  return schema;
}

void MachineContext::require_testable(const std::vector<const LabelTable::Entry*>& labels) const {
  if (const std::optional<Bypass> bypass = find_bypass(slicer, labels))
    throw Error(bypass->location, bypass->message, bypass->hint);
  require_concrete_inputs(labels);
}

conformance::AdapterConfig MachineContext::get_adapter_config() const {
  conformance::AdapterConfig adapter_config;
  adapter_config.header = switches.get_text("AdapterHeader", adapter_config.header);
  adapter_config.adapter_class = switches.get_text("Adapter");
  adapter_config.namespace_name = switches.get_text("GeneratedTestNamespace");
  adapter_config.tolerance = make_suite_options(switches, nullptr).tolerance;

  adapter_config.quiescence_timeout_ms =
      switches.get_count("ProceedControlTimeout", adapter_config.quiescence_timeout_ms);
  adapter_config.event_timeout_ms = switches.get_count("QuiescenceTimeout", adapter_config.event_timeout_ms);
  adapter_config.loop_bound = switches.get_count("LoopBound", adapter_config.loop_bound);
  const auto add_owners = [&](const dsl::Config& config) {
    for (const auto& [id, clause] : config.declarations) {
      if (clause.value.owner.empty()) continue;
      const auto [owners, is_new] = adapter_config.owners.try_emplace(id, std::vector{clause.value.owner});
      if (is_new) owners->second.append_range(clause.value.other_owners);
    }
  };
  if (definition.node != nullptr) add_owners(definition.context);
  for (const Behaviour* part : dsl::collect_reachable_behaviours(*definition.behaviour)) {
    if (part->program) add_owners(*part->program->config);
  }
  add_owners(definition.context);
  return adapter_config;
}

suite::GenerationResult MachineContext::generate_tests(Exploration exploration, const suite::SuiteOptions& options) {
  require_testable(get_used_labels(exploration));
  suite::GenerationResult result =
      suite::generate_suite(std::make_shared<const Graph>(std::move(exploration.graph)), options);
  finalize_suite(result.suite);
  return result;
}

void MachineContext::finalize_suite(conformance::Suite& suite) const {
  suite.machine_name = definition.name;
  suite.adapter_config = get_adapter_config();
  suite.observers = get_observers();
  assign_test_names(suite, get_display_name(definition), switches.find("TestCaseName"), warnings);
}

std::optional<Bypass> find_bypass(const Slicer& slicer, const std::vector<const LabelTable::Entry*>& labels) {
  for (const LabelTable::Entry* label : labels) {
    for (const dsl::ActionTable::RuleReference& rule : slicer.script.get_action_table()[label->action->id].rules) {
      if ((((slicer.running_models & ~label->fired_models) >> rule.model_index) & 1U) == 0) continue;
      Bypass bypass{
          {},
          fmt::format("{} bypasses the model {}, which has a rule for it: the system would take a step that "
                      "the model never sees",
                      label->format_call(), slicer.script.get_models()[rule.model_index]->get_description().name),
          {}};
      std::string program = "Program";
      for (const dsl::MachineDefinition& machine : slicer.script.get_machines()) {
        const std::vector<const Behaviour*> parts = dsl::collect_reachable_behaviours(slicer.root);
        const bool is_rule_model = machine.behaviour->program && machine.behaviour->program->model == rule.model_index;
        if (is_rule_model && std::ranges::contains(parts, machine.behaviour)) program = machine.name;
      }
      for (const Behaviour* part : dsl::collect_reachable_behaviours(slicer.root)) {
        const auto matches_label = [&](const dsl::InvocationPattern& pattern) {
          return slice::match_step(pattern, *label, true).has_value();
        };
        if (bypass.location.source == nullptr && part->kind == Behaviour::Kind::Invoke &&
            std::ranges::any_of(part->patterns, matches_label))
          bypass.location = part->span;
      }
      bypass.hint = label->fired_models == 0 ? fmt::format("let the model take it too, as in ({} || {}) ; {}",
                                                           label->format_call(), program, program)
                                             : "join the models with '|?|' or '||', so that all take it";
      return bypass;
    }
  }
  return {};
}

std::vector<const LabelTable::Entry*> get_used_labels(const Exploration& exploration) {
  std::vector<const LabelTable::Entry*> labels;
  for (LabelId label{}; label < exploration.label_counts.size(); ++label) {
    if (exploration.label_counts[label] > 0) labels.push_back(&exploration.graph.machine->get_labels()[label]);
  }
  std::ranges::sort(labels, {}, [](const LabelTable::Entry* label) {
    return std::tie(label->action->id, label->name, label->fired_models);
  });
  return labels;
}

}  // namespace cordon::app
