#include <fmt/format.h>

#include "cli/commands.hpp"
#include "support/text.hpp"
#include "value/json.hpp"

namespace cordon::cli {

ExitCode execute_list(app::CommandContext& command) {
  const app::Project project = command.open_project();
  Json summary{{"machines", Json::array()}, {"actions", Json::array()}, {"models", Json::array()}};
  std::map<std::string, std::vector<std::pair<std::string, std::string>>> groups;
  std::size_t width = 0;
  for (const dsl::MachineDefinition& machine : project.script->get_machines()) {
    const dsl::Settings switches = project.get_switches(machine);
    if (!switches.get_bool("ForExploration", true) && !command.options.is_verbose) continue;
    const std::string parameters = join_strings(machine.node->find_all(dsl::SyntaxNode::Kind::Parameter), ", ",
                                                [](const dsl::SyntaxNode* parameter) { return parameter->get_text(); });
    const std::string name = parameters.empty() ? machine.name : fmt::format("{}({})", machine.name, parameters);
    const bool is_suite = app::find_test_cases_construct(machine) != nullptr;
    width = std::max(width, name.size());
    groups[switches.get_text("Group")].emplace_back(
        name, escape_unprintable(switches.get_text("Description", is_suite ? "test cases" : "")));
    summary["machines"].push_back({{"name", machine.name},
                                   {"description", switches.get_text("Description")},
                                   {"group", switches.get_text("Group")},
                                   {"test_cases", is_suite}});
  }
  for (const auto& [group, machines] : groups) {
    command.console.print_info(group.empty() ? "Machines:" : fmt::format("Machines in {}:", escape_unprintable(group)));
    for (const auto& [name, description] : machines)
      command.console.print_info(description.empty() ? "  " + name
                                                     : fmt::format("  {:{}}  {}", name, width, description));
  }
  command.console.print_info("Actions:");
  for (const dsl::ActionTable::Entry& entry : project.script->get_action_table().get_entries()) {
    command.console.print_info("  " + entry.action.format_declaration() +
                               (entry.rules.empty() && !project.script->get_models().empty() ? "  (no rule)" : ""));
    summary["actions"].push_back({{"name", entry.action.get_full_name()},
                                  {"declaration", entry.action.format_declaration()},
                                  {"rules", entry.rules.size()}});
  }
  if (!project.script->get_models().empty()) command.console.print_info("Models:");
  for (const auto& model : project.script->get_module_models()) {
    command.console.print_info(fmt::format("  {}", model->get_description().name));
    summary["models"].push_back(model->get_description().name);
    if (const auto* selectable = dynamic_cast<const FeatureSelectable*>(model.get()))
      command.console.print_info("    threads: " + join_strings(selectable->get_features()));
  }
  command.console.print_summary(summary);
  return ExitCode::Success;
}

}  // namespace cordon::cli
