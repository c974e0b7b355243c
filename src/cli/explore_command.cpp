#include <fmt/format.h>

#include "app/commands/exploration_printer.hpp"
#include "app/commands/option_checks.hpp"
#include "app/protected_files.hpp"
#include "cli/commands.hpp"
#include "formats/graph/graph_formats.hpp"
#include "support/interrupt.hpp"
#include "support/text.hpp"
#include "value/json.hpp"
#include "view/page.hpp"
#include "view/viewer_graph.hpp"

namespace cordon::cli {
namespace {

constexpr std::uint64_t default_picture_bound = 100;
constexpr std::uint64_t default_page_bound = 2000;

const std::vector<std::string> graph_formats{"svg", "png", "pdf", "dot", "json", "aut", "html"};

bool is_image_format(const std::string& extension) {
  return extension == "svg" || extension == "png" || extension == "pdf";
}

std::uint64_t get_default_picture_bound(const std::string& extension) {
  if (is_image_format(extension)) return default_picture_bound;
  return extension == "html" ? default_page_bound : dsl::Settings::unlimited;
}

void write_graph_file(app::CommandContext& command, const ExploreOptions& options, const app::MachineContext& context,
                      const Graph& graph, const fs::path& output) {
  const std::string extension = app::detect_output_format(output, graph_formats);
  const formats::DotOptions dot_options{
      context.definition.name, options.layout == "horizontal",
      context.switches.get_count("PictureBound", get_default_picture_bound(extension))};
  throw_if_interrupted();
  write_file(output, [&](std::ostream& out) {
    if (extension == "json") formats::write_graph_json(graph, context.definition.name, out);
    if (extension == "html")
      out << view::render_page(view::make_graph_snapshot(graph, context.definition.name, dot_options.max_states));
    if (extension == "aut") formats::write_aldebaran(graph, out);
    if (extension == "dot") formats::write_dot(graph, dot_options, out);
    if (is_image_format(extension)) formats::write_picture(graph, dot_options, extension, out);
  });
  if (extension != "json" && extension != "aut" && dot_options.max_states < graph.get_state_count()) {
    command.warnings.add({},
                         fmt::format("{} shows only the first {} of {} states", output.string(), dot_options.max_states,
                                     graph.get_state_count()),
                         "--set PictureBound=N draws more, though drawing slows down quickly");
  }
  command.console.print_info("wrote " + output.string());
}

}  // namespace

ExitCode execute_explore(app::CommandContext& command, const ExploreOptions& options) {
  for (const fs::path& output : options.outputs) {
    if (is_image_format(app::detect_output_format(output, graph_formats))) formats::require_graphviz();
    require_writable(output);
  }
  app::Project project = command.open_project();
  app::require_safe_outputs(project, {}, options.outputs);
  app::MachineContext context = command.open_machine(project);
  const explore::Exploration exploration = context.explore_machine(true);
  const app::ExplorationReport report = app::make_exploration_report(context, exploration, false);
  app::warn_about_bypass(context, exploration);
  Json summary = app::report_exploration(command, context, exploration, report);
  if (command.options.is_verbose) app::report_firings(command, context, exploration, summary);
  // After Ctrl-C, a partial graph must not replace the files of an earlier run.
  if (exploration.stop_reason != explore::StopReason::Interrupt) {
    for (const fs::path& output : options.outputs)
      write_graph_file(command, options, context, exploration.graph, output);
  }
  command.console.print_summary(summary);
  return report.get_exit_code();
}

}  // namespace cordon::cli
