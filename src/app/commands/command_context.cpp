#include "app/commands/command_context.hpp"

#include <fmt/format.h>
#include <sched.h>

namespace cordon::app {
namespace {

unsigned count_usable_cores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

}  // namespace

CommandContext::CommandContext(CommonOptions common_options, Console& user_console)
    : options(std::move(common_options)),
      console(user_console),
      warnings([this](const Diagnostic& warning) { console.print_warning(warning); }) {}

ProjectOptions CommandContext::make_project_options(const CoverageOptions& coverage) const {
  ProjectOptions project = options.project;
  if (options.seed) project.settings.push_back(fmt::format("RandomSeed={}", *options.seed));
  if (!coverage.goal.empty()) project.settings.push_back("TestGoal=" + coverage.goal);
  return project;
}

explore::SearchOptions CommandContext::make_search_options() {
  const auto report_progress = [this](std::uint64_t state_count, std::uint64_t transition_count) {
    console.show_progress(fmt::format("{} states, {} transitions so far", state_count, transition_count));
  };
  return {.thread_count = options.thread_count.value_or(count_usable_cores()), .report_progress = report_progress};
}

suite::SuiteOptions resolve_suite_options(const MachineContext& context, const CoverageOptions& coverage) {
  suite::SuiteOptions result = make_suite_options(context.switches, find_test_cases_construct(context.definition));
  if (!coverage.strategy.empty())
    result.strategy = coverage.strategy.starts_with("long") ? suite::Strategy::Long : suite::Strategy::Short;
  if (coverage.max_length) result.max_length = coverage.max_length;
  return result;
}

}  // namespace cordon::app
