#include "app/cord_writer.hpp"

#include <fmt/format.h>

#include "support/text.hpp"

namespace cordon::app {
namespace {

/// Returns the tested behaviour of `context` as an operand: by the name of a machine if it has one, or else as text.
std::string format_tested_behaviour(const MachineContext& context) {
  const dsl::MachineDefinition& machine = context.definition;
  if (find_test_cases_construct(machine) == nullptr)
    return machine.node == nullptr ? '(' + machine.name + ')' : machine.name;
  const dsl::Behaviour& tested = context.get_tested_behaviour();
  for (const dsl::MachineDefinition& other : context.slicer.script.get_machines() | std::views::reverse) {
    if (other.behaviour == &tested && other.name != machine.name) return other.name;
  }
  return '(' + escape_unprintable(join_strings(split_string(tested.span.get_text(), "\n"), " ")) + ')';
}

/// Returns `prefix` with the lowest number such that neither the script nor `existing_text` contains the name.
std::string make_unused_name(const MachineContext& context, const std::string& prefix, std::string_view existing_text) {
  for (int number = 1;; ++number) {
    std::string name = prefix + std::to_string(number);
    if (!existing_text.contains(name) &&
        !std::ranges::contains(context.slicer.script.get_machines(), name, &dsl::MachineDefinition::name))
      return name;
  }
}

std::string format_machine(const MachineContext& context, const std::string& name, const std::string& scenario) {
  const dsl::SyntaxNode* parents =
      context.definition.node == nullptr ? nullptr : context.definition.node->find(dsl::SyntaxNode::Kind::Parents);
  const auto get_name = [](const dsl::SyntaxNode& parent) { return parent.get_name(); };
  const std::string configs = parents == nullptr ? "" : " : " + join_strings(parents->children, ", ", get_name);
  return fmt::format("machine {}(){}\n{{\n    {}\n}}", name, configs, format_sliced_behaviour(context, scenario));
}

}  // namespace

std::string format_sliced_behaviour(const MachineContext& context, const std::string& scenario) {
  const std::string prefix = fmt::format("({}) || ", scenario);
  // A failure that is replayed from the command line is reported with the same text, not sliced a second time.
  if (context.definition.name.starts_with(prefix)) return context.definition.name;
  return prefix + format_tested_behaviour(context);
}

std::string format_scenario_machine(const MachineContext& context, const std::string& name_prefix,
                                    const std::string& scenario, std::string_view existing_text) {
  return format_machine(context, make_unused_name(context, name_prefix, existing_text), scenario);
}

std::string save_scenario(const MachineContext& context, const std::string& scenario, const fs::path& file) {
  const std::string existing_text = fs::exists(file) ? read_text_file(file) : "";
  const std::string name = make_unused_name(context, "Walk", existing_text);
  write_file(file,
             existing_text + (existing_text.empty() ? "" : "\n") + format_machine(context, name, scenario) + '\n');
  return fmt::format("added the machine {} to {}", name, file.string());
}

}  // namespace cordon::app
