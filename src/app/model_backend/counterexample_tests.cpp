#include "app/model_backend/counterexample_tests.hpp"

#include "app/commands/suite_files.hpp"
#include "run/trace_conversion.hpp"
#include "support/files.hpp"

namespace cordon::app {
namespace {

/// Returns the walk whose labels have the texts `names`. Where the observers choose between edges, it prefers one that
/// leads to an error state.
std::optional<run::Walk> find_counterexample_walk(conformance::LazyDeterminizedGraph& graph,
                                                  const std::vector<std::string>& names) {
  std::map<const LazyGraph::Node*, run::Walk> walks;
  std::vector<LazyGraph::Node*> nodes = graph.initial_nodes;
  for (std::uint32_t index = 0; index < nodes.size(); ++index) walks[nodes[index]] = {index};
  for (const std::string& name : names) {
    const std::map previous_walks = std::exchange(walks, {});
    for (LazyGraph::Node* node : std::exchange(nodes, {})) {
      for (std::uint32_t edge_index = 0; edge_index < node->edges.size(); ++edge_index) {
        if (graph.get_label(node->edges[edge_index]).name != name) continue;
        LazyGraph::Node& target = graph.follow_edge(*node, edge_index);
        const auto [walk, is_new] = walks.try_emplace(&target, previous_walks.at(node));
        if (!is_new) continue;
        walk->second.path.push_back(edge_index);
        nodes.push_back(&target);
      }
    }
  }
  if (nodes.empty()) return {};
  return walks.at(
      *std::ranges::max_element(nodes, {}, [](const LazyGraph::Node* node) { return node->error != nullptr; }));
}

}  // namespace

void save_counterexamples(CommandContext& command, const CheckOptions& options, MachineContext& context,
                          const ExplorationReport& report) {
  const auto graph = std::make_shared<conformance::LazyDeterminizedGraph>(
      context.make_lazy_machine(),
      conformance::LazyDeterminizedGraph::Options{.tolerance = context.get_adapter_config().tolerance});
  std::vector<run::Walk> walks;
  for (const ExplorationReport::Violation& violation : report.violations) {
    if (violation.labels.empty()) continue;
    if (std::optional<run::Walk> walk = find_counterexample_walk(*graph, violation.labels))
      walks.push_back(*std::move(walk));
  }
  if (walks.empty()) {
    command.console.print_error("no test was saved, since no violation has a trace that a tester can follow");
    return;
  }
  conformance::AdapterInterface adapter_interface;
  for (const run::Walk& walk : walks) {
    for (const Label& label : run::to_label_sequence(*graph, walk.initial_index, walk.path))
      adapter_interface.has_events = adapter_interface.has_events || label.action->is_event;
  }
  adapter_interface.has_events = adapter_interface.has_events || graph->machine->get_nondeterminism().has_events;
  conformance::Suite suite = run::to_suite(graph, walks, adapter_interface);
  context.require_testable(suite.collect_used_labels());
  context.finalize_suite(suite);
  for (const auto [index, test] : std::views::enumerate(suite.tests))
    test.name = fmt::format("Counterexample {}", index + 1);
  for (const auto& [file, write] : list_suite_files(options.failure_format, context, suite, options.failure_files)) {
    write_file(file, write);
    command.console.print_info("wrote " + file.string());
  }
}

}  // namespace cordon::app
