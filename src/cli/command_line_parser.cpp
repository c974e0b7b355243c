#include "cli/command_line_parser.hpp"

#include <cmath>

#include "app/backend_factory.hpp"
#include "app/sampling/sampling_commands.hpp"
#include "view/report_page.hpp"

namespace cordon::cli {
namespace {

using app::CommandContext;

constexpr unsigned max_thread_count = 256;
constexpr const char* common_option_group = "Options of every command";

bool has_value_argument(const CLI::Option& option) {
  return option.nonpositional() && option.get_items_expected_max() > 0;
}

CLI::Validator make_choice_validator(const std::vector<std::string>& choices) {
  return CLI::IsMember(choices, CLI::ignore_case);
}

/// CLI::Range alone accepts NaN, which is neither less than `min` nor greater than `max`.
CLI::Validator make_real_validator(double min, double max) {
  const auto reject_nan = [](const std::string& text) {
    return std::isnan(std::strtod(text.c_str(), nullptr)) ? text + " is not a number" : "";
  };
  return CLI::Range(min, max) & CLI::Validator(reject_nan, "");
}

void add_output_option(CLI::App& command, std::vector<fs::path>& outputs, const std::string& description) {
  command.add_option("-o,--output", outputs, description)->allow_extra_args(false);
}

void add_coverage_options(CLI::App& command, app::CoverageOptions& options) {
  command.add_option("--strategy", options.strategy, "short for short tests, or long for the fewest steps")
      ->transform(make_choice_validator({"short", "long", "shorttests", "longtests"}));
  command.add_option("--goal", options.goal, "What to cover: transitions, states, actions, requirements or pairs")
      ->transform(make_choice_validator({"transitions", "states", "actions", "requirements", "pairs"}));
  command.add_option("--max-length", options.max_length, "The maximum number of steps in one test")
      ->check(CLI::Range(1, INT32_MAX));
}

CLI::Option* add_framework_option(CLI::App& command, app::SuiteFormatOptions& options) {
  return command.add_option("--framework", options.framework, "For a .cpp file: catch2 or googletest")
      ->transform(make_choice_validator({"catch2", "googletest", "gtest"}));
}

void add_suite_format_options(CLI::App& command, app::SuiteFormatOptions& options) {
  add_framework_option(command, options);
  command.add_option("--template", options.template_file, "A Mustache template to fill in")->check(CLI::ExistingFile);
}

void add_sampling_options(CLI::App& command, app::SamplingOptions& options) {
  add_output_option(command, options.outputs, "A file to write: .cpp .json .html or .csv");
  command.add_option("--size", options.run_count, "How many runs")->check(CLI::Range(1, 1'000'000));
  command.add_option("--max-length", options.max_length, "The maximum number of steps in one run")
      ->check(CLI::Range(1, 1'000'000));
  add_suite_format_options(command, options.format);
}

void add_system_options(CLI::App& command, app::SystemOptions& options) {
  for (CLI::Option* option :
       {command.add_option("--adapter", options.adapter_command,
                           "A shell command that starts an adapter in any language"),
        command.add_option("--adapter-module", options.adapter_module, "Use a C++ adapter that is already built")
            ->excludes("--adapter"),
        command.add_option("--timeout", options.timeout, "Seconds for one step; by default 10")
            ->check(make_real_validator(0.001, 1e9)),
        command.add_option("--mock", options.mocks, "ACTION, ACTION=ANSWER, ACTION=fail:N or ACTION=ask"),
        command.add_option("--before", options.before_hook, "A shell command to run before each test"),
        command.add_option("--after", options.after_hook, "A shell command to run after each test")})
    option->allow_extra_args(false)->group("The system");
}

void add_suite_run_options(CLI::App& command, app::RunOptions& options) {
  for (CLI::Option* option :
       {command.add_option("--filter", options.filters, "Only tests with this in their name, or with this requirement"),
        command.add_option("--shard", options.shard, "Only one shard of the tests, as in 2/5"),
        command.add_option("-j,--jobs", options.job_count, "How many tests run in parallel")
            ->check(CLI::Range(1U, max_thread_count)),
        command.add_flag("--dry-run", options.is_dry_run, "Only list the tests and their steps")})
    option->allow_extra_args(false)->excludes("--on-the-fly", "--trace")->group("Suites");
}

void add_on_the_fly_options(CLI::App& command, app::RunOptions& options) {
  for (CLI::Option* option :
       {command.add_option("--steps", options.max_step_count, "Stop after this many steps")
            ->check(CLI::Range(std::int64_t{1}, INT64_MAX)),
        command.add_option("--time", options.time_limit_seconds, "Stop after this many seconds")
            ->check(make_real_validator(0.001, 1e9)),
        command.add_option("--coverage", options.coverage_percent, "Stop at this percentage of the --goal")
            ->check(make_real_validator(0, 100)),
        command.add_option("--walk-length", options.walk_length, "Restart after this many steps; by default 1000")
            ->check(CLI::Range(1, 1'000'000)),
        command.add_option("--weight", options.weights, "How likely an action is, as in Add=3")})
    option->allow_extra_args(false)->needs("--on-the-fly")->group("On the fly");
}

void add_result_options(CLI::App& command, app::RunOptions& options) {
  for (CLI::Option* option :
       {command.add_flag("--no-shrink", options.is_shrinking_disabled, "Leave failures as they are"),
        command.add_option("--save-failure", options.failure_files,
                           "Write the shrunk failure: .json, or .cpp for a regression test"),
        add_framework_option(command, options.failure_format),
        command.add_option("--report", options.report_file,
                           "Write each step of each test: .json, or .html for the viewer"),
        command.add_option("--names", options.names_file, "Write the names of the tests"),
        command.add_option("--junit-xml", options.junit_file, "Write JUnit XML"),
        command.add_flag("--teamcity", options.should_print_teamcity, "Print TeamCity's service messages")
            ->excludes("--json")})
    option->allow_extra_args(false)->group("Results");
}

}  // namespace

CommandLineParser::CommandLineParser() {
  parser.set_version_flag("--version", "cordon " CORDON_VERSION);
  parser.require_subcommand(1);
  parser.footer("Exit status: 0 success; 1 a violation or a failed test; 2 bad input or usage; 3 incomplete.");
  add_new_command();
  add_list_command();
  add_lint_command();
  add_explore_command();
  add_check_command();
  add_generate_command();
  add_sample_command();
  add_ensemble_command();
  add_run_command();
  add_step_command();
  add_view_command();
  add_why_command();
  add_glue_command();
  add_manual_command();

  // The descriptions name the choices, so the help omits the C++ types and ranges that CLI11 would show.
  for (CLI::App* command : parser.get_subcommands({})) {
    for (CLI::Option* option : command->get_options()) option->option_text(has_value_argument(*option) ? "VALUE" : " ");
  }
}

std::vector<CommandHelp> CommandLineParser::collect_help() const {
  std::vector<CommandHelp> commands;
  for (const CLI::App* command : parser.get_subcommands({})) {
    CommandHelp& help = commands.emplace_back(command->get_name(), command->get_description(), command->get_footer());
    for (const CLI::Option* option : command->get_options())
      help.options.push_back({option->get_name(option->get_positional(), true), has_value_argument(*option),
                              option->get_description(), option->get_group() == common_option_group});
  }
  return commands;
}

CLI::App& CommandLineParser::add_command(const std::string& name, const std::string& description,
                                         const std::string& example, std::function<ExitCode(CommandContext&)> execute) {
  CLI::App& command = *parser.add_subcommand(name, description);
  command.callback([this, execute] { execute_command = execute; });
  command.footer("Example: cordon " + name + ' ' + example);
  app::ProjectOptions& project = common_options.project;
  for (CLI::Option* option :
       {command.add_option("--set", project.settings, "Set a switch, as in StateBound=none"),
        command.add_option("-D", project.defines, "Define a macro for the model, as in N=5"),
        command.add_option("-I", project.include_paths, "Add to the model's include path"),
        command.add_option("--script", project.scripts, "Read one more script"),
        command.add_option("--module", project.module_path, "Use a model that is already built"),
        command.add_option("--threads", common_options.thread_count, "By default, one for each core")
            ->check(CLI::Range(1U, max_thread_count)),
        command.add_option("--seed", common_options.seed, "Set RandomSeed"),
        command.add_flag("--json", console_options.is_json, "Print only a summary, as JSON"),
        command.add_flag("-q,--quiet", console_options.is_quiet, "Print only errors and violations"),
        command.add_flag("-v,--verbose", common_options.is_verbose, "Print more")})
    option->allow_extra_args(false)->group(common_option_group);
  return command;
}

CLI::App& CommandLineParser::add_machine_command(const std::string& name, const std::string& description,
                                                 const std::string& example,
                                                 std::function<ExitCode(CommandContext&)> execute) {
  CLI::App& command = add_command(name, description, example, std::move(execute));
  add_path_argument(command);
  command.add_option("MACHINE", common_options.machine, "A machine's name, or any Cord behaviour");
  return command;
}

void CommandLineParser::add_path_argument(CLI::App& command) {
  command.add_option("PATH", common_options.project.path, "A project's directory, a script in it, or a .bpmn file")
      ->required();
}

void CommandLineParser::add_new_command() {
  CLI::App& command = add_command("new", "Write a small working project", "queue",
                                  [this](CommandContext& context) { return execute_new(context, new_); });
  command.add_option("DIRECTORY", new_.directory, "Where to write it")->required();
  command.add_flag("--bthreads", new_.should_use_bthreads, "With b-threads in place of rules");
}

void CommandLineParser::add_list_command() {
  add_path_argument(add_command("list", "List a project's machines and actions", "samples/bst", execute_list));
}

void CommandLineParser::add_lint_command() {
  CLI::App& command = add_command("lint", "Find errors without exploring", "samples/bst",
                                  [this](CommandContext& context) { return execute_lint(context, lint_); });
  command.add_option("PATH", lint_.paths, "A project's directory or script; with --syntax-only, any number of scripts")
      ->required();
  command.add_flag("--syntax-only", lint_.is_syntax_only, "Only parse, which needs no model");
}

void CommandLineParser::add_explore_command() {
  CLI::App& command = add_machine_command(
      "explore", "Build a machine's graph", "samples/accumulator '(A; B)* || AccumulatorModelProgram' -o cycle.svg",
      [this](CommandContext& context) { return execute_explore(context, explore_); });
  add_output_option(command, explore_.outputs, "A file to write: .svg .png .pdf .dot .json .aut or .html");
  command.add_option("--layout", explore_.layout, "The direction of a picture: vertical or horizontal")
      ->check(CLI::IsMember({"vertical", "horizontal"}));
}

void CommandLineParser::add_check_command() {
  CLI::App& command = add_machine_command(
      "check", "Look for violations, and print a shortest trace to each", "samples/bst JoinedBSTModelProgram",
      [this](CommandContext& context) { return app::create_backend(context)->execute_check(check_); });
  add_output_option(command, check_.outputs, "For a diagram, a file of its findings: .sarif or .json");
  command.add_option("--save-failure", check_.failure_files, "Write each counterexample as a test: .json or .cpp");
  add_framework_option(command, check_.failure_format);
}

void CommandLineParser::add_generate_command() {
  CLI::App& command = add_machine_command(
      "generate", "Generate tests that cover a machine", "samples/bst JoinedBSTModelProgram -o tests.cpp",
      [this](CommandContext& context) { return app::create_backend(context)->execute_generate(generate_); });
  add_output_option(command, generate_.outputs, "A file to write: .cpp .json .html or .csv");
  add_coverage_options(command, generate_.coverage);
  add_suite_format_options(command, generate_.format);
  command.add_option("--matrix", generate_.matrix_file, "Also write requirements by tests: .html or .csv");
  command.add_flag("--check", generate_.is_check_only, "Write nothing, and fail if a file is out of date");
  command.add_flag("--dry-run", generate_.is_dry_run, "For a diagram: only list the scenarios and their steps")
      ->excludes("--check");
  command.add_option("--only", generate_.scenario_filters, "For a diagram: only the scenarios with this in their name")
      ->allow_extra_args(false);
}

void CommandLineParser::add_sample_command() {
  CLI::App& command =
      add_machine_command("sample", "Sample distinct random runs", "samples/morning Dressing --size 20 -o samples.json",
                          [this](CommandContext& context) { return app::execute_sample(context, sample_); });
  add_sampling_options(command, sample_);
  command.add_flag("--all", sample_.should_take_all, "Take every complete run")->excludes("--size");
  command.add_flag("--append", sample_.should_append, "Add to the samples in the first -o file");
}

void CommandLineParser::add_ensemble_command() {
  CLI::App& command =
      add_machine_command("ensemble", "Select the highest-ranked runs for a criterion",
                          "samples/abp --criterion consecutive:3 --size 20 --max-length 66",
                          [this](CommandContext& context) { return app::execute_ensemble(context, ensemble_); });
  add_sampling_options(command, ensemble_);
  command.add_option(
      "--criterion", ensemble_.criterion,
      "transitions, states, actions, requirements, consecutive:N, ordered:N, variety, rank:FUNCTION or code");
  command.add_option("--goal", ensemble_.goals, "A machine or behaviour that some run should match")
      ->allow_extra_args(false);
  command.add_flag("--with-arguments", ensemble_.should_distinguish_arguments,
                   "Count the calls of one action separately");
  command.add_option("--pool", ensemble_.pool_size, "How many samples to select from, where they are needed")
      ->check(CLI::Range(1, 1'000'000));
}

void CommandLineParser::add_run_command() {
  const auto execute_run = [this](CommandContext& context) {
    return app::create_backend(context)->execute_run(run_, view::render_report_page);
  };
  CLI::App& command = add_machine_command("run", "Run tests against the system under test",
                                          "samples/bst Keys0To3 --on-the-fly --steps 10000", execute_run);
  command.add_option("--suite", run_.suite_file, "Run a stored suite");
  command.add_flag("--on-the-fly", run_.is_on_the_fly, "Walk the machine while the system runs")->excludes("--suite");
  command.add_option("--trace", run_.trace_file, "Check a recorded log against the model")
      ->excludes("--suite", "--on-the-fly");
  add_coverage_options(command, run_.coverage);
  add_system_options(command, run_.system);
  add_suite_run_options(command, run_);
  add_on_the_fly_options(command, run_);
  add_result_options(command, run_);
}

void CommandLineParser::add_step_command() {
  CLI::App& command = add_machine_command(
      "step", "Walk a machine interactively", "samples/bst Keys0To2 --live -o walk.cord",
      [this](CommandContext& context) { return app::create_backend(context)->execute_step(step_); });
  add_output_option(command, step_.outputs,
                    "A script to add the walk to, as a machine; for a diagram, a file of cases");
  command.add_flag("--live", step_.is_live, "Take each step with the system too");
  add_system_options(command, step_.system);
}

void CommandLineParser::add_view_command() {
  CLI::App& command = add_machine_command("view", "Browse machines and run tests in a live page", "samples/bst",
                                          [this](CommandContext& context) { return execute_view(context, view_); });
  command.add_option("--port", view_.port, "By default, any that is free")->check(CLI::Range(1, 65535));
  add_system_options(command, view_.system);
}

void CommandLineParser::add_why_command() {
  CLI::App& command = add_machine_command("why", "Say why a trace is not in a slice",
                                          "samples/bst JoinedBSTModelProgram 'Add(-1); Add(5)'",
                                          [this](CommandContext& context) { return execute_why(context, why_); });
  command.get_option("MACHINE")->required();
  // Bound directly, an empty argument would reset the optional in place of giving an empty trace.
  command.add_option_function<std::string>(
      "TRACE", [this](const std::string& text) { why_.trace = text; }, "Actions, as in 'A; B(1)'");
}

void CommandLineParser::add_glue_command() {
  CLI::App& command =
      add_machine_command("glue", "Write an adapter's glue, for a build system", "samples/bst Keys0To2 -o build",
                          [this](CommandContext& context) { return execute_glue(context, glue_); });
  command.add_option("-o,--output", glue_.output_directory, "The directory")->required()->check(CLI::ExistingDirectory);
}

void CommandLineParser::add_manual_command() {
  CLI::App& command = *parser.add_subcommand("manual", "Print the man page, or completion for bash");
  command.footer("Example: cordon manual man | man -l -");
  command.add_option("FORMAT", manual_format, "man or bash")->required()->check(CLI::IsMember({"man", "bash"}));
}

}  // namespace cordon::cli
