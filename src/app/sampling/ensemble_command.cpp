#include <fmt/format.h>

#include <charconv>
#include <cmath>

#include "app/sampling/code_ensemble.hpp"
#include "app/sampling/cord_criterion.hpp"
#include "app/sampling/sampling_commands.hpp"
#include "app/sampling/sampling_steps.hpp"
#include "model/crash_handler.hpp"
#include "model/write_protection.hpp"
#include "suite/ensemble.hpp"
#include "support/text.hpp"
#include "value/json.hpp"

namespace cordon::app {

using suite::Goal;

namespace {

constexpr std::size_t default_ensemble_size = 10;
constexpr std::size_t default_pool_size = 5000;
constexpr std::size_t max_listed_goals = 10;
constexpr unsigned max_tuple_length = 8;

const std::map<std::string, Goal> coverage_goals{{"transitions", Goal::Transitions},
                                                 {"states", Goal::States},
                                                 {"actions", Goal::Actions},
                                                 {"requirements", Goal::Requirements}};

/// A parsed `--criterion`, such as "consecutive:3". The constructor throws an Error if it is invalid.
struct CriterionSpec {
  explicit CriterionSpec(const EnsembleOptions& options) {
    const std::string text =
        options.criterion.empty() ? (options.goals.empty() ? "transitions" : "goals") : options.criterion;
    kind = text.substr(0, text.find(':'));
    argument = text.substr(std::min(kind.size() + 1, text.size()));
    const std::vector<std::string> kinds{"transitions", "states",  "actions", "requirements", "consecutive",
                                         "ordered",     "variety", "goals",   "rank",         "code"};
    if (!std::ranges::contains(kinds, kind))
      throw Error(fmt::format("there is no criterion '{}'", kind),
                  suggest_name(kind, kinds, "they are " + join_strings(kinds)));
    const char* const end = argument.data() + argument.size();
    if (is_tuple_criterion() && !argument.empty() &&
        (std::from_chars(argument.data(), end, length).ptr != end || length < 1 || length > max_tuple_length))
      throw Error(fmt::format("'{}' needs a length from 1 to {}", text, max_tuple_length),
                  fmt::format("write {}:3", kind));
    if (!argument.empty() && !is_tuple_criterion() && kind != "rank" && kind != "goals")
      throw Error(fmt::format("the criterion '{}' takes nothing after a colon", kind));
    if (kind == "goals") goals = split_string(argument, ",");
    goals.append_range(options.goals);
    if (goals.empty() == (kind == "goals"))
      throw Error("the criterion 'goals', and no other, takes goals",
                  "name each with --goal, as a machine or a behaviour");
    if (kind == "code" && options.run_count) throw Error("the criterion 'code' finds its own size", "leave --size out");
  }
  bool is_tuple_criterion() const { return kind == "consecutive" || kind == "ordered"; }

  std::string kind;
  std::string argument;
  unsigned length = 2;
  std::vector<std::string> goals;
};

suite::RankFunction make_user_rank(const Project& project, const std::string& name, const Graph& graph,
                                   const std::vector<Path>& pool, double timeout_seconds) {
  const auto found = std::ranges::find_if(project.rankings, [&](const Ranking& ranking) {
    return name.empty() ? project.rankings.size() == 1 : ranking.name == name;
  });
  if (found == project.rankings.end()) {
    throw Error(
        name.empty() ? "name one ranking function, as in rank:NAME"
                     : fmt::format("there is no ranking function '{}'", name),
        project.rankings.empty()
            ? "register one in the model with CORDON_RANKING(function)"
            : "they are " + join_strings(project.rankings, ", ", [](const Ranking& ranking) { return ranking.name; }));
  }
  std::vector<std::vector<RunStep>> steps(pool.size());
  for (std::size_t run_index = 0; run_index < pool.size(); ++run_index) {
    for (const EdgeId edge : pool[run_index].edges)
      steps[run_index].push_back(
          {graph.get_label(graph.edges[edge]).action->name, graph.get_label(graph.edges[edge]).name});
  }
  return [timeout_seconds, ranking = *found,
          steps_by_run = std::move(steps)](std::span<const std::uint32_t> selected_indexes) {
    std::vector<Ensemble::value_type> runs;
    runs.reserve(selected_indexes.size());
    for (const std::uint32_t index : selected_indexes) runs.emplace_back(steps_by_run[index]);
    double rank = 0;
    try {
      const model::GlobalWritePermission permission;
      model::run_with_crash_recovery(timeout_seconds, [&] { rank = ranking.function(runs); });
    } catch (const ModelFailure& failure) {
      throw Error(fmt::format("the ranking function '{}' {}", ranking.name, failure.what()));
    }
    if (std::isnan(rank)) throw Error(fmt::format("the ranking function '{}' gave NaN", ranking.name));
    return rank;
  };
}

class EnsembleSelector {
 public:
  EnsembleSelector(CommandContext& command, const EnsembleOptions& options, Project& project,
                   const MachineContext& context, const PathSource& path_source, Json& summary)
      : command_(command),
        options_(options),
        project_(project),
        path_source_(path_source),
        summary_(summary),
        seed_(context.switches.get_count("RandomSeed", 0)),
        rule_timeout_seconds_(context.slicer.composition.rule_timeout_seconds) {}

  std::vector<Path> select_by_rank(const CriterionSpec& spec) {
    const std::size_t pool_size = options_.pool_size.value_or(default_pool_size);
    const std::vector<Path> pool = path_source_.sample_paths(pool_size);
    if (pool.empty()) return {};
    const suite::RankFunction rank =
        spec.kind == "variety"
            ? suite::make_diversity_rank(path_source_.get_graph(), pool)
            : make_user_rank(project_, spec.argument, path_source_.get_graph(), pool, rule_timeout_seconds_);
    suite::EnsembleResult selection =
        suite::select_from_pool(pool, options_.run_count.value_or(default_ensemble_size), rank, seed_);
    summary_["rank"] = selection.rank;
    command_.console.print_info(
        fmt::format("rank {}, the best {} {} {}", selection.rank,
                    selection.is_optimal ? "among" : "that a genetic search found among",
                    path_source_.is_graph_complete && pool.size() < pool_size ? "all" : "a pool of",
                    format_count(pool.size(), "run")));
    return std::move(selection.paths);
  }

  std::vector<Path> select_by_goals(const CriterionSpec& spec) {
    const Graph& graph = path_source_.get_graph();
    std::unique_ptr<suite::Criterion> criterion;
    if (spec.is_tuple_criterion())
      criterion = suite::make_tuple_criterion(graph, spec.length, spec.kind == "ordered",
                                              options_.should_distinguish_arguments);
    if (spec.kind == "goals") criterion = make_cord_criterion(project_, spec.goals, graph, command_.warnings);
    if (!criterion)
      criterion =
          suite::make_coverage_criterion(graph, coverage_goals.at(spec.kind), options_.should_distinguish_arguments);
    if (criterion->goal_count == 0)
      throw Error(fmt::format("the machine has no {}", spec.kind == "requirements" ? spec.kind : "steps"),
                  "pick another --criterion");
    suite::EnsembleResult selection =
        suite::optimise_ensemble(path_source_.get_sampler(), *criterion, options_.run_count, seed_);
    summary_.update({{"rank", static_cast<std::uint64_t>(selection.rank)},
                     {"feasible", selection.feasible_count},
                     {"infeasible", selection.infeasible_goals.size()}});
    command_.console.print_info(
        fmt::format("rank {} of {} {}", selection.rank, selection.feasible_count,
                    path_source_.is_graph_complete ? "feasible goals" : "goals that the pool of samples can meet"));
    const std::string run_description =
        path_source_.get_sampler().is_length_limited
            ? fmt::format("run of at most {}", format_count(path_source_.get_sampler().length_limit, "step"))
            : "run";
    print_goals(
        fmt::format("no {}{} can meet", run_description, path_source_.is_graph_complete ? "" : " from the pool"),
        selection.infeasible_goals, *criterion);
    print_goals(path_source_.get_sampler().is_length_limited
                    ? fmt::format("these runs, of at most {} (--max-length), miss",
                                  format_count(path_source_.get_sampler().length_limit, "step"))
                    : "these runs miss",
                selection.missed_goals, *criterion);
    return std::move(selection.paths);
  }

 private:
  void print_goals(const std::string& heading, std::span<const std::uint32_t> goals,
                   const suite::Criterion& criterion) {
    if (goals.empty()) return;
    const auto listed_goals =
        goals.first(command_.options.is_verbose ? goals.size() : std::min(goals.size(), max_listed_goals));
    const std::string overflow_note =
        listed_goals.size() == goals.size()
            ? ""
            : fmt::format("\n  and {} more; --verbose lists them", goals.size() - listed_goals.size());
    command_.console.print_info(fmt::format(
        "{} {}:\n  {}{}", heading, format_count(goals.size(), "goal"),
        join_strings(listed_goals, "\n  ", [&](std::uint32_t goal) { return criterion.get_goal_name(goal); }),
        overflow_note));
  }

  CommandContext& command_;
  const EnsembleOptions& options_;
  Project& project_;
  const PathSource& path_source_;
  Json& summary_;
  std::uint64_t seed_;
  double rule_timeout_seconds_;
};

}  // namespace

ExitCode execute_ensemble(CommandContext& command, const EnsembleOptions& options) {
  const CriterionSpec spec(options);
  Project project = open_project_for_sampling(command, options);
  TestSession session(command, {}, project, project.resolve_machine(command.options.machine));
  MachineContext& context = session.context;
  explore::Exploration exploration = context.explore_for_tests();
  Json summary;
  if (const ExitCode exit_code = report_sampling_exploration(command, context, exploration, summary);
      exit_code != ExitCode::Success) {
    command.console.print_summary(summary);
    return exit_code;
  }
  const PathSource path_source(
      context, std::move(exploration),
      {options.max_length, options.pool_size.value_or(default_pool_size), context.switches.get_count("RandomSeed", 0)});
  EnsembleSelector selector(command, options, project, context, path_source, summary);
  std::optional<std::vector<Path>> paths;
  if (spec.kind == "code") {
    paths = select_code_ensemble(command, options, project, session, path_source, summary);
  } else {
    paths =
        spec.kind == "rank" || spec.kind == "variety" ? selector.select_by_rank(spec) : selector.select_by_goals(spec);
  }
  if (!paths) {
    command.console.print_summary(summary);
    return ExitCode::Violation;
  }
  if (paths->empty())
    throw Error(fmt::format("no run of {} meets any goal", context.definition.name),
                "a run takes at least one step, and ends where the machine accepts");
  write_sampled_suite(command, options, context, path_source.build_suite(*paths), summary);
  return ExitCode::Success;
}

}  // namespace cordon::app
