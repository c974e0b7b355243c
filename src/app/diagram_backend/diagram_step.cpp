#include <fmt/format.h>

#include "app/commands/option_checks.hpp"
#include "app/diagram_backend/diagram_backend.hpp"
#include "app/diagram_backend/diagram_scenarios.hpp"
#include "app/model_backend/model_backend.hpp"
#include "bpmn/test_cases/case_files.hpp"
#include "bpmn/test_cases/interactive_session.hpp"
#include "support/interrupt.hpp"
#include "support/text.hpp"

namespace cordon::app {
namespace {

/// Adds `walk` to the test case `file` under an unused name that starts with `name`, and returns a message for the
/// user.
std::string save_diagram_walk(std::optional<bpmn::RecordedTestCase> walk, const std::string& name,
                              const fs::path& file) {
  if (!walk) return "nothing was saved, since the walk has no steps or no instructions can repeat it";
  const Json existing_cases =
      fs::is_regular_file(file) && !fs::is_empty(file) ? bpmn::read_test_cases(file) : Json::array();
  const auto is_name_taken = [&] {
    return std::ranges::any_of(
        existing_cases, [&](const Json& other) { return other.contains("name") && other["name"] == walk->name; });
  };
  const std::string base_name = name.empty() ? "Walk" : name;
  walk->name = base_name;
  for (int suffix = 2; is_name_taken(); ++suffix) walk->name = fmt::format("{} {}", base_name, suffix);
  fs::create_directories(fs::absolute(file).parent_path());
  return fmt::format("'{}': {}", walk->name, store_scenarios({*walk}, file));
}

}  // namespace

ExitCode DiagramBackend::execute_step(const StepOptions& options) {
  // A slice of a diagram is stepped through as any other machine is.
  if (!command_.options.machine.empty()) return ModelBackend(command_).execute_step(options);
  reject_options({{"--live", options.is_live},
                  {"--adapter", !options.system.adapter_command.empty()},
                  {"--mock", !options.system.mocks.empty()}},
                 "to no diagram");
  require_outputs(options.outputs, {"json"});
  const Project project = command_.open_project();
  const auto save_on_request = [&](const std::optional<bpmn::RecordedTestCase>& walk,
                                   const std::string& name) -> std::string {
    try {
      if (name.ends_with(".json")) return save_diagram_walk(walk, "", name);
      return save_diagram_walk(
          walk, name,
          options.outputs.empty() ? bpmn::get_default_case_file(project.diagram->diagram) : options.outputs.front());
    } catch (const std::runtime_error& error) {
      return render_error(error);
    }
  };
  const std::optional<bpmn::RecordedTestCase> walk = bpmn::run_interactive_session(
      *project.diagram, {[&](const std::string& text) { return command_.console.prompt_user(text); }, save_on_request});
  for (const fs::path& output : options.outputs) command_.console.print_info(save_diagram_walk(walk, "", output));
  command_.console.print_summary({{"steps", walk ? walk->step_descriptions.size() : 0}});
  return is_interrupted() ? ExitCode::Incomplete : ExitCode::Success;
}

}  // namespace cordon::app
