#include "app/model_backend/run_modes.hpp"

#include <fmt/format.h>

#include <charconv>
#include <cmath>
#include <range/v3/range/conversion.hpp>
#include <range/v3/view/transform.hpp>
#include <sstream>

#include "app/adapter_builder.hpp"
#include "app/commands/test_selection.hpp"
#include "dsl/evaluate.hpp"
#include "run/coverage_tracker.hpp"
#include "run/online_runner.hpp"
#include "run/suite_runner.hpp"
#include "run/trace_validator.hpp"
#include "support/interrupt.hpp"
#include "support/text.hpp"

namespace cordon::app {

using conformance::Coverage;

namespace {

constexpr std::uint64_t default_online_step_count = 100'000;
constexpr std::uint64_t default_walk_length = 1000;
constexpr std::uint64_t max_walk_length = 1'000'000;

std::vector<double> parse_weights(const RunOptions& options, const conformance::AdapterInterface& adapter_interface) {
  std::vector<double> weights(adapter_interface.action_count, 1);
  for (const std::string& text : options.weights) {
    const std::size_t equals_index = std::min(text.find('='), text.size());
    double weight = -1;
    const char* const end = text.data() + text.size();
    if (equals_index == text.size() || std::from_chars(text.data() + equals_index + 1, end, weight).ptr != end ||
        std::isnan(weight) || weight < 0 || weight > 1e9)
      throw Error(fmt::format("'{}' gives no weight", text),
                  "write --weight Add=3; the default weight is 1, and 0 leaves an action out");
    for (const Action* action : find_methods(std::span(adapter_interface.methods).first(adapter_interface.action_count),
                                             text.substr(0, equals_index), "--weight"))
      weights[action->id] = weight;
  }
  return weights;
}

/// Expands the whole machine, since a coverage percentage needs the total. Returns false if the machine is too large.
bool compute_coverage_totals(CommandContext& command, TestSession& session, Coverage::Kind goal) {
  session.get_lazy_graph()->expand_all(session.context.search_options.bounds.max_states);
  if (session.get_lazy_graph()->is_complete() || goal == Coverage::Actions || goal == Coverage::Requirements)
    return true;
  command.console.print_error(
      fmt::format("{}: the coverage level cannot be reached, since the machine is endless or too large to count\n"
                  "  raise StateBound and CoverageMemory, or pass --goal actions",
                  session.context.definition.name));
  return false;
}

/// Counts what the results in `report` have covered of `graph`, whose first `max_node_count` nodes give the totals.
void measure_coverage(const TestSession& session, conformance::LazyDeterminizedGraph& graph,
                      std::uint64_t max_node_count, conformance::Report& report) {
  if (!is_interrupted()) graph.expand_all(max_node_count);
  run::CoverageTracker tracker(graph, session.context.list_action_ids(), 0);
  tracker.mark_results(report.results);
  report.coverage = tracker.compute_coverage();
  tracker.list_omissions(session.config, report.omissions);
}

/// Holds the readings of one step of a log: one for each overload that fits it.
using LogStep = std::vector<Label>;

/// Returns the steps on `line`, a line of a log in Cord.
std::vector<LogStep> parse_trace_line(const std::string& line, dsl::Script& script) {
  std::vector<LogStep> steps;
  for (const std::vector<dsl::InvocationPattern>& overloads :
       script.parse_trace(line.substr(0, line.find_last_not_of("; ") + 1))) {
    LogStep& step = steps.emplace_back();
    for (const dsl::InvocationPattern& overload : overloads) {
      Label& label = step.emplace_back(overload.action);
      for (const dsl::Expr& slot : overload.slots) {
        if (!slot.is_wildcard() && !slot.is(dsl::Expr::Op::Literal))
          throw Error(overload.span, "a log holds plain values");
        label.slots.push_back(slot.value);
      }
    }
  }
  return steps;
}

}  // namespace

void run_suite(const RunOptions& options, TestSession& session, const conformance::Suite& suite,
               const std::shared_ptr<Machine>& machine, const ResultCallback& on_result, conformance::Report& report) {
  const auto names = suite.tests | ranges::views::transform(&conformance::TestCase::name) | ranges::to<std::vector>();
  const auto has_requirement = [&](std::size_t test, const std::string& name) {
    return std::ranges::contains(suite.collect_requirements(suite.tests[test]), name);
  };
  std::vector<const conformance::TestCase*> tests;
  for (const std::size_t index : select_tests(names, options.filters, options.shard, has_requirement))
    tests.push_back(&suite.tests[index]);
  if (options.is_dry_run) {
    for (const conformance::TestCase* test : tests)
      on_result(report.results.emplace_back(run::make_planned_result(suite, *test)));
    return;
  }
  const std::vector<const LabelTable::Entry*> labels = suite.collect_used_labels();
  session.connect_system(&labels);
  run::run_tests(session.config, suite, {tests, options.job_count, on_result}, report);
  if (machine) {
    conformance::LazyDeterminizedGraph graph(machine, {.tolerance = suite.adapter_config.tolerance});
    measure_coverage(session, graph, UINT64_MAX, report);
    return;
  }
  try {
    measure_coverage(session, *session.get_lazy_graph(), session.context.search_options.bounds.max_states, report);
  } catch (const Error& error) {
    // A stored suite runs against its own responses, so it does not need a machine that can be explored.
    if (!is_interrupted())
      session.context.warnings.add(
          {}, fmt::format("the coverage of {} is unknown: {}", report.machine_name, error.what()), "");
  }
}

void run_on_the_fly(CommandContext& command, const RunOptions& run_options, TestSession& session,
                    const ResultCallback& on_result, conformance::Report& report) {
  const dsl::Settings& switches = session.context.switches;
  session.connect_system(nullptr);
  const std::string goal = to_lowercase(switches.get_text("TestGoal", "transitions"));
  const auto* const kind = std::ranges::find(Coverage::names, goal);
  run::WalkOptions options{
      .max_step_count = run_options.max_step_count.value_or(UINT64_MAX),
      .time_limit_seconds = run_options.time_limit_seconds,
      .target_percent = run_options.coverage_percent,
      .coverage_kind = kind == Coverage::names.end() ? Coverage::Transitions
                                                     : static_cast<Coverage::Kind>(kind - Coverage::names.begin()),
      .should_stop_when_exhausted =
          run_options.coverage_percent || (!run_options.max_step_count && !run_options.time_limit_seconds),
      .max_walk_length = std::clamp<std::uint64_t>(
          run_options.walk_length.value_or(switches.get_count("WalkLength", default_walk_length)), 1, max_walk_length),
      .seed = switches.get_count("RandomSeed", 0),
      .memory_limit = session.get_coverage_memory_limit(),
      .action_ids = session.context.list_action_ids(),
      .weights = parse_weights(run_options, session.config.adapter_interface),
      .on_progress = [&](std::uint64_t step_count) {
        command.console.show_progress(fmt::format("{} steps so far", step_count));
      }};
  conformance::LazyDeterminizedGraph& lazy_graph = *session.get_lazy_graph();
  if (std::ranges::all_of(lazy_graph.initial_nodes,
                          [](const LazyGraph::Node* start) { return start->edges.empty() && start->error == nullptr; }))
    throw Error(fmt::format("{} has no steps", report.machine_name), "'cordon check' says why");
  const bool is_countable =
      !run_options.coverage_percent || compute_coverage_totals(command, session, options.coverage_kind);
  if (!is_countable) options.target_percent.reset();
  if (!run_options.max_step_count && !run_options.time_limit_seconds &&
      (!options.target_percent || !lazy_graph.is_complete()))
    options.max_step_count = default_online_step_count;
  command.console.print_info(fmt::format("{}: on the fly with the seed {}, in walks of at most {}", report.machine_name,
                                         options.seed, format_count(options.max_walk_length, "step")));

  run::Walk last_walk = run::run_online_tests(session.config, lazy_graph, options, report);
  run::attach_expected_states(last_walk, session.get_lazy_graph());
  report.walks->has_missed_goal = report.walks->has_missed_goal || !is_countable;
  on_result(report.results.emplace_back(std::move(last_walk.result)));
}

void validate_trace_file(const RunOptions& options, Project& project, TestSession& session,
                         const ResultCallback& on_result, conformance::Report& report) {
  const fs::path& file = options.trace_file;
  const std::string text = read_text_file(file);
  const std::size_t first = text.find_first_not_of(" \t\r\n");
  const bool is_json = first != std::string::npos && text[first] == '{';
  const std::vector<const LabelTable::Entry*> no_labels;
  session.config.adapter_interface = build_adapter_interface(session.context, &no_labels);
  run::ProtocolCodec codec(session.config.adapter_interface);
  run::TraceValidator validator(session.context.make_lazy_machine(), session.config.adapter_interface,
                                is_json ? &codec : nullptr, file.filename());
  std::unordered_map<std::string, std::vector<LogStep>> parsed_lines;
  std::istringstream lines(text);
  bool is_allowed = true;
  std::size_t line_number = 0;
  for (std::string raw_line; is_allowed && std::getline(lines, raw_line);) {
    throw_if_interrupted();
    const ResolvedRange range{file.string(), ++line_number};
    const std::string location = range.format_location();
    for (const std::string& line : split_string(raw_line, "\r")) {
      if (line.starts_with("//") || line.starts_with('#')) continue;
      std::vector<LogStep> steps;
      try {
        if (is_json) {
          steps = {codec.decode_step(parse_json(line, "the line"))};
        } else {
          if (!parsed_lines.contains(line)) parsed_lines.emplace(line, parse_trace_line(line, *project.script));
          steps = parsed_lines.at(line);
        }
      } catch (const conformance::ConformanceFailure& failure) {
        throw Error(ExitCode::BadInput, {Diagnostic{Severity::Error, range, failure.what()}});
      } catch (const Error& error) {
        std::vector<Diagnostic> diagnostics{{Severity::Note, range, "this line is no step"}};
        diagnostics.append_range(error.diagnostics);
        throw Error(ExitCode::BadInput, std::move(diagnostics));
      }
      for (const LogStep& step : steps) is_allowed = is_allowed && validator.validate_step(step, location);
    }
  }
  if (validator.step_count == 0)
    throw Error(fmt::format("'{}' holds no step", file.string()), "write one on each line, in Cord or in JSON");
  report.step_count = validator.step_count;
  on_result(report.results.emplace_back(validator.take_result()));
}

}  // namespace cordon::app
