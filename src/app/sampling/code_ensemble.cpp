#include "app/sampling/code_ensemble.hpp"

#include <fmt/format.h>

#include "app/commands/result_reporter.hpp"
#include "app/sampling/suite_minimizer.hpp"
#include "support/text.hpp"
#include "value/json.hpp"

namespace cordon::app {
namespace {

constexpr std::size_t max_listed_lines = 30;
constexpr std::size_t max_listed_failure_steps = 20;

/// Returns the paths of short tests that cover every transition.
std::vector<Path> compute_full_suite_paths(const EnsembleOptions& options, const PathSource& path_source) {
  if (!path_source.is_graph_complete) return path_source.sample_paths(SIZE_MAX);
  const GraphDistances distances(path_source.get_graph());
  return suite::plan_covering_paths(distances, {.max_length = options.max_length});
}

void report_code_coverage(CommandContext& command, const CodeCoverage& coverage, const MinimizedSuite& minimized,
                          Json& summary) {
  conformance::Coverage::Count line_counts;
  conformance::Coverage::Count branch_counts;
  std::map<std::pair<std::string, int>, bool> lines;
  std::set<std::pair<std::string, int>> partially_covered;
  for (std::uint32_t index = 0; index < coverage.points.size(); ++index) {
    const CodeCoverage::CoveragePoint& point = coverage.points[index];
    const bool is_covered = minimized.covered_points.contains(index);
    if (point.branch == CodeCoverage::CoveragePoint::whole_line) {
      lines[{point.file, point.line}] |= is_covered;
      continue;
    }
    ++branch_counts.total_count;
    branch_counts.covered_count += is_covered ? 1 : 0;
    if (!is_covered) partially_covered.emplace(point.file, point.line);
  }
  std::vector<std::string> uncovered;
  for (const auto& [location, is_covered] : lines) {
    ++line_counts.total_count;
    line_counts.covered_count += is_covered ? 1 : 0;
    if (!is_covered || partially_covered.contains(location))
      uncovered.push_back(fmt::format("{}:{}: {}", fs::proximate(location.first).string(), location.second,
                                      is_covered ? "a branch is never taken" : "never runs"));
  }
  summary.update(
      {{"rank", branch_counts.covered_count}, {"branches", branch_counts.total_count}, {"uncovered", uncovered}});
  command.console.print_info(fmt::format(
      "they take {} of {} branches and {} of {} lines, as the machine's whole suite does", branch_counts.covered_count,
      branch_counts.total_count, line_counts.covered_count, line_counts.total_count));
  const std::size_t listed_count =
      command.options.is_verbose ? uncovered.size() : std::min(uncovered.size(), max_listed_lines);
  for (const std::string& line : std::span(uncovered).first(listed_count)) command.console.print_info("  " + line);
  if (listed_count < uncovered.size())
    command.console.print_info(fmt::format("  and {} more; --verbose lists them", uncovered.size() - listed_count));
}

}  // namespace

std::optional<std::vector<Path>> select_code_ensemble(CommandContext& command, const EnsembleOptions& options,
                                                      const Project& project, TestSession& session,
                                                      const PathSource& path_source, Json& summary) {
  std::vector<Path> full_suite_paths = compute_full_suite_paths(options, path_source);
  if (full_suite_paths.empty()) return full_suite_paths;
  if (session.context.switches.find("AdapterCommand") != nullptr)
    throw Error("--criterion code needs a system in C or C++, with an adapter.hpp");
  const std::vector<const LabelTable::Entry*> labels = path_source.build_suite(full_suite_paths).collect_used_labels();
  session.configure_execution(&labels);
  CodeCoverage coverage(project, session.context, session.config);
  command.console.show_progress("measuring the whole suite");
  const MinimizedSuite minimized = minimize_by_code_coverage(
      coverage, path_source, full_suite_paths, options.max_length, session.context.switches.get_count("RandomSeed", 0));
  if (minimized.failure) {
    command.console.print_violation(format_result(*minimized.failure, max_listed_failure_steps) +
                                    "\nno tests were picked; 'cordon run' shrinks the failure");
    return {};
  }
  const std::string scenario =
      join_strings(minimized.paths, "\n     | ", [&](const Path& path) { return path_source.format_scenario(path); });
  summary["cord"] = format_scenario_machine(session.context, "Covering", scenario);
  command.console.print_info(summary["cord"]);
  report_code_coverage(command, coverage, minimized, summary);
  return minimized.paths;
}

}  // namespace cordon::app
