#include <fmt/format.h>

#include <ranges>
#include <sstream>

#include "app/commands/exploration_printer.hpp"
#include "app/commands/option_checks.hpp"
#include "app/commands/suite_files.hpp"
#include "app/model_backend/model_backend.hpp"
#include "app/protected_files.hpp"
#include "formats/suite/suite_formats.hpp"
#include "support/interrupt.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"
#include "value/json.hpp"

namespace cordon::app {

using dsl::MachineDefinition;
using suite::TransitionExamples;

namespace {

constexpr std::size_t max_listed_examples = 10;

const std::vector<std::string> matrix_formats{"html", "csv"};

fs::path get_configured_output_path(const Project& project, const MachineDefinition& machine) {
  const dsl::Settings switches = project.get_switches(machine);
  const dsl::Setting* directory_setting = switches.find("GeneratedTestPath");
  fs::path name =
      switches.get_text("GeneratedTestFile", (machine.node == nullptr ? "Scenario" : machine.name) + ".cpp");
  if (name.extension() == ".cs" || !name.has_extension()) name.replace_extension(".cpp");
  const fs::path directory = directory_setting == nullptr
                                 ? project.directory
                                 : resolve_setting_path(*directory_setting, directory_setting->value.text);
  return normalize_path(directory / name);
}

/// Generates and reports the suite of one machine, and keeps it until its files are written.
class GenerationJob {
 public:
  GenerationJob(CommandContext& command, const GenerateOptions& options, Project& project,
                const MachineDefinition& machine, std::vector<fs::path> outputs)
      : command_(command),
        options_(options),
        context_(project, machine, command.make_search_options(), command.warnings),
        outputs_(std::move(outputs)) {}

  ExitCode generate_tests() {
    explore::Exploration exploration = context_.explore_for_tests();
    if (const ExitCode exit_code = require_usable_graph(command_, context_, exploration, summary, "written");
        exit_code != ExitCode::Success)
      return exit_code;
    report_unfired_actions(command_, context_, exploration, summary);
    result_ = context_.generate_tests(std::move(exploration), resolve_suite_options(context_, options_.coverage));
    report_suite();
    return ExitCode::Success;
  }

  OutputFiles list_output_files() const {
    OutputFiles output_files =
        list_suite_files(options_.format, context_, result_.suite, outputs_, !options_.is_check_only);
    if (!options_.matrix_file.empty()) {
      const formats::TableFormat table_format = detect_output_format(options_.matrix_file, matrix_formats) == "csv"
                                                    ? formats::TableFormat::Csv
                                                    : formats::TableFormat::Html;
      output_files.emplace_back(options_.matrix_file, [this, table_format](std::ostream& out) {
        formats::write_requirements_matrix(result_.suite, table_format, out);
      });
    }
    return output_files;
  }

  Json summary;

 private:
  const std::string& get_machine_name() const { return context_.definition.name; }

  std::string format_examples(const char* key, const TransitionExamples& transitions) {
    summary[key] = transitions.count;
    const auto listed_examples =
        std::span(transitions.examples)
            .first(std::min(transitions.examples.size(),
                            command_.options.is_verbose ? TransitionExamples::max_examples : max_listed_examples));
    const std::string overflow_note = fmt::format("\n  and {} more{}", transitions.count - listed_examples.size(),
                                                  command_.options.is_verbose ? "" : "; --verbose lists them");
    return join_strings(listed_examples, "\n  ") + (listed_examples.size() < transitions.count ? overflow_note : "");
  }

  void report_suite() {
    const conformance::Suite& suite = result_.suite;
    const auto warn_uncovered = [&](const char* key, const TransitionExamples& transitions, const char* reason) {
      if (transitions.count != 0)
        command_.warnings.add({},
                              fmt::format("no test covers {} of {}: {}", format_count(transitions.count, "transition"),
                                          get_machine_name(), reason),
                              format_examples(key, transitions));
    };
    warn_uncovered("dead", result_.dead_transitions, "no accepting state can be reached afterwards");
    warn_uncovered("hidden", result_.hidden_calls,
                   "the system may be in a state that looks the same and does not allow the call");
    require_tests(command_, context_, suite);
    summary["tests"] = suite.tests.size();
    summary["steps"] = suite.count_planned_steps();
    summary["lower_bound"] = result_.lower_bound;
    command_.console.print_info(
        fmt::format("{}: {}, {} (lower bound: {})", get_machine_name(), format_count(suite.tests.size(), "test"),
                    format_count(suite.count_planned_steps(), "step"), format_count(result_.lower_bound, "step")));
    report_choices();
  }

  void report_choices() {
    if (!result_.has_all_routes) {
      summary["sampled_routes"] = true;
      command_.console.print_info(
          "the system's choices allow too many routes, so for some systems the tests may miss a reachable call");
    }
    if (const TransitionExamples& transitions = result_.uncontrollable_transitions; transitions.count != 0) {
      const std::string message = fmt::format("only the system's own choices can reach {} of {}",
                                              format_count(transitions.count, "step"), get_machine_name());
      const dsl::Construct* construct = find_test_cases_construct(context_.definition);
      const dsl::Setting* allow_setting =
          construct == nullptr ? nullptr : construct->options.find("AllowUndeterminedCoverage");
      if (allow_setting != nullptr && allow_setting->value.number == 0)
        throw Error(allow_setting->span, message + ":\n  " + format_examples("undetermined", transitions),
                    "set this to true");
      command_.console.print_info(
          fmt::format("{}, so a run may not cover them:\n  {}", message, format_examples("undetermined", transitions)));
      if (construct != nullptr && allow_setting == nullptr)
        command_.warnings.add(context_.definition.behaviour->span, message,
                              "add AllowUndeterminedCoverage = true if that is meant");
    }
    if (const TransitionExamples& transitions = result_.inconclusive_steps; transitions.count != 0) {
      command_.console.print_info(fmt::format(
          "a test ends as inconclusive at {} that the model allows and the slice does not go on from:\n  {}",
          format_count(transitions.count, "step"), format_examples("inconclusive", transitions)));
    }
  }

  CommandContext& command_;
  const GenerateOptions& options_;
  MachineContext context_;
  std::vector<fs::path> outputs_;
  suite::GenerationResult result_;
};

bool is_up_to_date(const fs::path& file, const FileWriter& write) {
  std::ostringstream generated;
  write(generated);
  std::array texts{std::move(generated).str(), fs::exists(file) ? read_file(file) : ""};
  for (std::string& text : texts) std::erase(text, '\r');
  return texts[0] == texts[1];
}

std::deque<GenerationJob> make_generation_jobs(CommandContext& command, const GenerateOptions& options,
                                               Project& project) {
  std::vector<const MachineDefinition*> machines =
      command.options.machine.empty() ? project.get_enabled_suites() : std::vector<const MachineDefinition*>();
  if (machines.size() > 1 && (!options.outputs.empty() || !options.matrix_file.empty())) {
    throw Error("one file cannot hold the suites of several machines",
                "name one of " + join_strings(machines, ", ", [](const auto* machine) { return machine->name; }) +
                    ", or leave the file out");
  }
  const bool should_write_all = !machines.empty();
  if (!should_write_all) machines = {&project.resolve_machine(command.options.machine)};
  std::deque<GenerationJob> jobs;
  std::map<fs::path, std::string> output_owners;
  for (const MachineDefinition* machine : machines) {
    const dsl::Settings switches = project.get_switches(*machine);
    std::vector<fs::path> outputs = options.outputs;
    if (outputs.empty() && (should_write_all || switches.find("GeneratedTestFile") != nullptr ||
                            switches.find("GeneratedTestPath") != nullptr)) {
      const fs::path& output = outputs.emplace_back(get_configured_output_path(project, *machine));
      detect_suite_format(options.format, output);
      if (!options.is_check_only) {
        require_safe_outputs(project, {options.format.template_file}, {output, options.matrix_file});
        require_replaceable(output, "name the output with -o or the switch GeneratedTestFile, or delete that file");
      }
      if (const auto [first, is_new] = output_owners.emplace(output, machine->name); !is_new) {
        throw Error(fmt::format("{} and {} would both write '{}'", first->second, machine->name, output.string()),
                    "give each its own GeneratedTestFile");
      }
    }
    if (outputs.empty() && options.matrix_file.empty() && options.is_check_only)
      throw Error("--check needs a file to compare", "name it with -o");
    jobs.emplace_back(command, options, project, *machine, std::move(outputs));
  }
  return jobs;
}

ExitCode write_or_check_outputs(CommandContext& command, const GenerateOptions& options,
                                const std::deque<GenerationJob>& jobs) {
  ExitCode exit_code = ExitCode::Success;
  std::set<fs::path> handled_files;
  // All files are listed before the first is written, since listing them rejects those that must not be replaced.
  for (const OutputFiles& files :
       jobs | std::views::transform(&GenerationJob::list_output_files) | std::ranges::to<std::vector>()) {
    for (const auto& [file, write] : files) {
      if (!handled_files.insert(file).second) continue;
      if (!options.is_check_only) {
        if (file.has_parent_path() && options.outputs.empty()) fs::create_directories(file.parent_path());
        throw_if_interrupted();
        write_file(file, write);
        if (!options.format.template_file.empty()) record_generated_file(file);
        command.console.print_info("wrote " + file.string());
      } else if (is_up_to_date(file, write)) {
        command.console.print_info(file.string() + " is up to date");
      } else {
        command.console.print_error(fmt::format("{} is {}; run this command without --check", file.string(),
                                                fs::exists(file) ? "out of date" : "missing"));
        exit_code = ExitCode::Violation;
      }
    }
  }
  if (handled_files.empty()) command.console.print_info("pass -o FILE to write the tests");
  return exit_code;
}

}  // namespace

ExitCode ModelBackend::execute_generate(const GenerateOptions& options) {
  reject_options({{"--dry-run", options.is_dry_run}, {"--only", !options.scenario_filters.empty()}},
                 "only to a diagram");
  for (const fs::path& output : options.outputs) {
    detect_suite_format(options.format, output);
    if (!options.is_check_only) require_writable(output);
  }
  if (!options.matrix_file.empty()) detect_output_format(options.matrix_file, matrix_formats);
  if (!options.matrix_file.empty() && !options.is_check_only) require_writable(options.matrix_file);
  Project project = command_.open_project(options.coverage);
  std::vector<fs::path> outputs = options.outputs;
  outputs.push_back(options.matrix_file);
  require_safe_outputs(project, {options.format.template_file}, outputs);
  std::deque<GenerationJob> jobs = make_generation_jobs(command_, options, project);
  Json total{{"states", 0}, {"transitions", 0}, {"complete", true}, {"tests", 0}, {"steps", 0}};
  for (GenerationJob& job : jobs) {
    if (const ExitCode exit_code = job.generate_tests(); exit_code != ExitCode::Success) {
      command_.console.print_summary(job.summary);
      return exit_code;
    }
    for (const char* key : {"states", "transitions", "tests", "steps"})
      total[key] = total[key].get<std::uint64_t>() + job.summary[key].get<std::uint64_t>();
    total["machines"].push_back(job.summary);
  }
  const ExitCode exit_code = write_or_check_outputs(command_, options, jobs);
  command_.console.print_summary(jobs.size() == 1 ? jobs.front().summary : total);
  return exit_code;
}

}  // namespace cordon::app
