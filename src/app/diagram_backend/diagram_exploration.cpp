#include "app/diagram_backend/diagram_exploration.hpp"

#include "app/exploration_report.hpp"

namespace cordon::app {
namespace {

const dsl::MachineDefinition& resolve_machine_with_model(Project& project, const std::string& text) {
  const dsl::MachineDefinition& machine = project.resolve_machine(text);
  const auto is_program = [](const dsl::Behaviour* part) { return static_cast<bool>(part->program); };
  if (std::ranges::any_of(dsl::collect_reachable_behaviours(*machine.behaviour), is_program)) return machine;
  return project.script->make_sliced_machine(machine, project.script->get_machine(bpmn::DiagramModel::name));
}

}  // namespace

DiagramExploration::DiagramExploration(Project& project, const std::string& machine,
                                       const explore::SearchOptions& options, Warnings& warnings)
    : model(*project.diagram),
      context(project, resolve_machine_with_model(project, machine), options, warnings),
      exploration(context.explore_for_tests()),
      reachability(model, exploration.graph),
      stop_message(describe_stop_reason(context, exploration)),
      is_sliced(context.definition.name != bpmn::DiagramModel::name) {
  if (!exploration.stop_reason) warn_about_unmatched_patterns(context, get_used_labels(exploration));
}

}  // namespace cordon::app
