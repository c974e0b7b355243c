#include <fmt/format.h>

#include "app/commands/suite_files.hpp"
#include "app/sampling/path_source.hpp"
#include "app/sampling/sampling_commands.hpp"
#include "app/sampling/sampling_steps.hpp"
#include "formats/suite/suite_json_reader.hpp"
#include "support/text.hpp"

namespace cordon::app {
namespace {

constexpr std::size_t default_sample_size = 10;
constexpr std::size_t max_enumerated_runs = 1'000'000;

void report_run_count(CommandContext& command, const explore::Exploration& exploration, const std::string& name,
                      Json& summary) {
  const std::optional<suite::RunCount> count =
      exploration.stop_reason ? std::nullopt : suite::count_runs(exploration.graph);
  if (!count) return;
  // A count that a double cannot represent exactly is written as a string.
  constexpr std::size_t max_digits = 15;
  summary["runs"] = count->total.size() <= max_digits ? Json(std::stoull(count->total)) : Json(count->total);
  const std::string error_note =
      count->ending_in_errors == "0" ? "" : fmt::format(", of which {} end in an error", count->ending_in_errors);
  command.console.print_info(
      fmt::format("{} has {} complete run{}{}", name, count->total, count->total == "1" ? "" : "s", error_note));
}

std::optional<conformance::Suite> read_existing_samples(const SampleOptions& options, MachineContext& context,
                                                        const std::string& fingerprint) {
  if (!options.should_append || !fs::exists(options.outputs.front())) return {};
  const formats::SuiteFile file(options.outputs.front());
  if (file.json.value("fingerprint", Json()) != fingerprint) {
    throw Error(
        fmt::format("'{}' does not hold samples of {} as it is now", file.path.string(), context.definition.name),
        "the model has changed, or the file came from elsewhere; leave --append out to replace it");
  }
  return file.read_suite(context.make_suite_schema());
}

std::vector<Path> enumerate_runs(const PathSource& path_source, const std::string& name) {
  std::optional<std::vector<Path>> paths =
      path_source.is_graph_complete ? path_source.get_sampler().enumerate_paths(max_enumerated_runs) : std::nullopt;
  if (!paths)
    throw Error(ExitCode::Incomplete, fmt::format("{} has too many runs to list", name),
                "slice it further, lower --max-length, or pass --size");
  const std::set<Path> existing_paths(path_source.existing_paths.begin(), path_source.existing_paths.end());
  std::erase_if(*paths, [&](const Path& path) { return existing_paths.contains(path); });
  return *std::move(paths);
}

}  // namespace

ExitCode execute_sample(CommandContext& command, const SampleOptions& options) {
  if (options.should_append &&
      (options.outputs.empty() || detect_suite_format(options.format, options.outputs.front()) != "json"))
    throw Error("--append needs a suite to add to", "name a .json file with the first -o");
  Project project = open_project_for_sampling(command, options);
  MachineContext context = command.open_machine(project);
  const std::string& name = context.definition.name;
  explore::Exploration exploration = context.explore_for_tests();
  Json summary;
  const ExitCode exit_code = report_sampling_exploration(command, context, exploration, summary);
  report_run_count(command, exploration, name, summary);
  if (exit_code != ExitCode::Success) {
    command.console.print_summary(summary);
    return exit_code;
  }

  const std::string fingerprint = compute_fingerprint(exploration);
  const std::optional<conformance::Suite> existing_suite = read_existing_samples(options, context, fingerprint);
  const std::size_t size = options.run_count.value_or(default_sample_size);
  const PathSource path_source(context, std::move(exploration),
                               {options.max_length, size, context.switches.get_count("RandomSeed", 0),
                                existing_suite ? &*existing_suite : nullptr});
  std::vector<Path> paths =
      options.should_take_all ? enumerate_runs(path_source, name) : path_source.sample_paths(size);
  summary["added"] = paths.size();
  if (path_source.is_graph_complete && path_source.get_sampler().is_length_limited)
    command.console.print_info(fmt::format("runs have at most {}; --max-length sets that",
                                           format_count(path_source.get_sampler().length_limit, "step")));
  if (!options.should_take_all && paths.size() < size)
    command.console.print_info(
        fmt::format("stopped after {}, since no other was found", format_count(paths.size(), "new run")));
  paths.insert_range(paths.begin(), path_source.existing_paths);
  conformance::Suite suite = path_source.build_suite(paths);
  suite.fingerprint = fingerprint;
  write_sampled_suite(command, options, context, suite, summary);
  return ExitCode::Success;
}

}  // namespace cordon::app
