#include "run/interactive_session.hpp"

#include <fmt/format.h>

#include <utility>

#include "conformance/interactive_stepper.hpp"
#include "run/online_test_driver.hpp"
#include "run/test_supervisor.hpp"
#include "support/text.hpp"
#include "value/state_diff.hpp"

namespace cordon::run {
namespace {

using conformance::LazyDeterminizedGraph;
using conformance::TestResult;

constexpr std::size_t max_interactive_steps = 100'000;
constexpr const char* interactive_walk_name = "the walk";

/// Steps through a machine and the system under test, inside a worker.
class MachineStepper final : public conformance::Steppable {
 public:
  /// `needs_new_worker` is shared with the parent. If it is set, this worker continues the walk in shared memory.
  MachineStepper(LazyDeterminizedGraph& graph, TestExecutor& executor, const InteractiveOptions& options,
                 bool& needs_new_worker)
      : graph_(graph),
        executor_(executor),
        options_(options),
        needs_new_worker_(needs_new_worker),
        driver_(graph, executor) {}

  bool is_accepting() const { return driver_.get_node().is_accepting; }

  std::string get_help() const override {
    return "Type a step's number or its text. Also: undo, trace, all (steps), state, save FILE, quit.\n";
  }

  bool prefers_steps_to_commands() const override { return true; }

  Reply begin_session() override {
    if (std::exchange(needs_new_worker_, false)) return replay_walk(read_current_walk());
    driver_.begin_walk(prompt_initial_state(), interactive_walk_name);
    return fmt::format("{}start: {}\n{}", get_help(), format_node(driver_.get_node()), list_steps(false));
  }

  std::string list_steps(bool should_list_all) override {
    const LazyGraph::Node& node = driver_.get_node();
    if (node.edges.empty()) return "no step follows\n" + format_acceptance();
    const std::size_t listed_count =
        std::min(node.edges.size(), should_list_all ? SIZE_MAX : options_.max_listed_steps);
    conformance::StepMenu menu;
    for (const LazyGraph::Edge& edge : node.edges.first(listed_count))
      menu.add_item((edge.is_event() ? "event " : "") + graph_.get_label(edge).name);
    if (listed_count < node.edges.size()) menu.add_omission(node.edges.size() - listed_count);
    return menu.get_text() + format_acceptance();
  }

  bool has_step(const std::string& line) override { return find_edge_by_input(line).has_value(); }

  Reply execute_step(const std::string& line) override {
    const Value state_before = describe_current_state();
    const OnlineTestDriver::StepResult step_result = driver_.execute_edge(*find_edge_by_input(line));

    if (step_result.kind == conformance::StepOutcome::Kind::NoEvent) return "no event came\n";
    const TestResult result = read_current_walk().result;
    if (result.steps.size() >= max_interactive_steps) return {};

    const TestResult::Step& step = result.steps.back();
    std::string text = fmt::format("step {}: {}", result.steps.size(), step.label->name);
    const auto response = result.actual_responses.find(result.steps.size() - 1);
    if (response != result.actual_responses.end()) text += fmt::format(" (got {})", response->second);
    if (step.is_mocked && executor_.config.create_system) text += " (mocked)";
    const std::string changes = join_strings(diff_states(state_before, describe_current_state()));
    if (!changes.empty()) text += "   " + changes;
    return text + '\n' + list_steps(false);
  }

  bool can_undo() override { return !executor_.shared_state.steps.empty(); }

  /// A system cannot step back, so it is restarted and takes the earlier steps again.
  Reply undo_step() override {
    Walk walk = read_current_walk();
    walk.path.pop_back();
    if (executor_.end_test() == conformance::SystemUnderTest::Isolation::SeparateProcess) return replay_walk(walk);
    executor_.shared_state.steps.pop_back();
    needs_new_worker_ = true;
    return {};
  }

  std::string format_trace() override {
    const auto get_name = [](const TestResult::Step& step) { return step.label->name; };
    return join_strings(read_current_walk().result.steps, "; ", get_name) + '\n';
  }

  std::optional<std::string> format_state() override { return format_node(driver_.get_node()) + '\n'; }

  std::optional<std::string> save_walk(const std::string& file) override {
    if (file.empty()) return {};
    return options_.save_scenario(format_walk_scenario(graph_, read_current_walk()), file) + '\n';
  }

 private:
  std::uint32_t prompt_initial_state() {
    if (graph_.initial_nodes.size() <= 1) return 0;
    conformance::StepMenu menu;
    for (const LazyGraph::Node* node : graph_.initial_nodes) menu.add_item(format_node(*node));
    std::string menu_text = menu.get_text();
    while (const std::optional<std::string> line =
               executor_.prompt_user(std::exchange(menu_text, {}) + "start from> ")) {
      if (const auto initial_index = conformance::parse_menu_choice(*line, graph_.initial_nodes.size()))
        return *initial_index;
    }
    return 0;
  }

  Value describe_current_state() const { return graph_.get_expected_state(driver_.get_node()).data.front(); }

  std::string format_node(const LazyGraph::Node& node) const {
    return join_strings(graph_.get_expected_state(node).data, " or ",
                        [](const Value& state) { return join_strings(format_fields(state)); });
  }

  std::string format_acceptance() const {
    return driver_.get_node().is_accepting ? "" : "the machine does not accept here\n";
  }

  Walk read_current_walk() const { return read_walk(executor_.shared_state, graph_, interactive_walk_name); }

  std::optional<std::uint32_t> find_edge_by_input(const std::string& line) const {
    const std::span edges = driver_.get_node().edges;
    const auto found = std::ranges::find_if(edges, [&](const LazyGraph::Edge& edge) {
      return conformance::matches_user_input(graph_.get_label(edge), line);
    });
    if (found != edges.end()) return found - edges.begin();
    return conformance::parse_menu_choice(line, edges.size());
  }

  Reply replay_walk(const Walk& walk) {
    driver_.begin_walk(walk.initial_index, interactive_walk_name);
    driver_.execute_path(walk.initial_index, walk.path);
    return fmt::format("after {}: {}\n{}", format_count(executor_.shared_state.steps.size(), "step"),
                       format_node(driver_.get_node()), list_steps(false));
  }

  LazyDeterminizedGraph& graph_;
  TestExecutor& executor_;
  const InteractiveOptions& options_;
  bool& needs_new_worker_;
  OnlineTestDriver driver_;
};

}  // namespace

Walk run_interactive_session(const ExecutionConfig& config, LazyDeterminizedGraph& graph,
                             const InteractiveOptions& options) {
  const SharedValue<bool> needs_new_worker;
  const auto run_session = [&](TestExecutor& executor) {
    MachineStepper stepper(graph, executor, options, *needs_new_worker);
    conformance::run_stepper_loop(stepper, [&](const std::string& prompt) { return executor.prompt_user(prompt); });
    if (!*needs_new_worker) executor.finish_steps(stepper.is_accepting());
  };
  TestSupervisor supervisor(config, {.labels = &graph.machine->get_labels(), .execute = run_session},
                            SharedTestState(max_interactive_steps + 1));
  std::optional<JobOutcome> outcome;
  do {
    outcome = supervisor.run_job();
  } while (outcome && *needs_new_worker);
  return read_walk(supervisor.shared_state, graph, interactive_walk_name, outcome.value_or(JobOutcome()));
}

}  // namespace cordon::run
