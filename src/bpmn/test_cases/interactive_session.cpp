#include "bpmn/test_cases/interactive_session.hpp"

#include <fmt/format.h>

#include "conformance/interactive_stepper.hpp"
#include "support/text.hpp"

namespace cordon::bpmn {
namespace {

/// The abridged menu lists at most this many rows of values for each action.
constexpr std::size_t max_listed_rows = 8;

struct StepChoice {
  std::string describe() const { return action->describe(variables); }

  const InputAction* action;
  VariableValue variables;
};

/// Steps through a diagram on the embedded engine, and records the steps as a test case.
class DiagramStepper final : public conformance::Steppable {
 public:
  DiagramStepper(const DiagramModel& model, const ConsoleCallbacks& console) : model_(model), console_(console) {
    replay_steps();
  }

  std::optional<RecordedTestCase> make_test_case() const { return recorder_->make_test_case(); }

  std::string get_help() const override {
    return "Type a step's number or its element's id, and then any variables of your own as JSON: 1 {\"amount\": 5}\n"
           "Also: undo, trace, all (values), save [NAME], quit.\n";
  }

  bool prefers_steps_to_commands() const override { return false; }

  Reply begin_session() override { return get_help() + list_steps(false); }

  /// The numbers that the user types refer to the menu that was listed last.
  std::string list_steps(bool should_list_all) override {
    conformance::StepMenu menu;
    listed_choices_.clear();
    for (const InputAction& action : model_.input_actions) {
      if (!recorder_->is_enabled(action)) continue;
      const std::span rows = action.input_rows.rows;
      const std::size_t listed_count = should_list_all ? rows.size() : std::min(rows.size(), max_listed_rows);
      for (const VariableValue::array_t& row : rows.first(listed_count))
        menu.add_item(listed_choices_.emplace_back(&action, action.input_rows.to_variables(row)).describe());
      if (listed_count < rows.size()) menu.add_omission(rows.size() - listed_count, "values");
    }
    const ExecutionHistory& history = recorder_->get_interpreter().history;
    const bool is_finished = listed_choices_.empty() || std::ranges::any_of(history.events, &EngineEvent::is_blocking);
    if (!is_finished) return menu.get_text();
    return history.describe_current_state() + '\n' + menu.get_text();
  }

  bool has_step(const std::string& line) override {
    return find_choice(conformance::split_command(line).command) != nullptr;
  }

  Reply execute_step(const std::string& line) override {
    const auto [name, variables_json] = conformance::split_command(line);
    StepChoice choice = *find_choice(name);
    const std::size_t first_step_index = recorder_->get_interpreter().steps.size();
    try {
      if (!variables_json.empty())
        choice.variables = normalize_value(parse_json(variables_json, "what follows the step"));
      if (!choice.variables.is_object()) return "write the variables as a JSON object\n";
      if (choice.action->kind == InputAction::Kind::AdvanceTime && !choice.variables.empty())
        return "a timer takes no variables\n";
      recorder_->record_action(*choice.action, choice.variables);
    } catch (const Error& error) {
      return reject_step(render_error(error));
    } catch (const std::runtime_error& error) {
      return reject_step(error.what());
    }
    executed_choices_.push_back(choice);
    const std::string text =
        fmt::format("step {}: {}\n{}", executed_choices_.size(), choice.describe(), format_effects(first_step_index));
    return text + list_steps(false);
  }

  bool can_undo() override { return !executed_choices_.empty(); }

  Reply undo_step() override {
    executed_choices_.pop_back();
    replay_steps();
    return list_steps(false);
  }

  std::string format_trace() override {
    return join_strings(executed_choices_, "", [](const StepChoice& choice) { return choice.describe() + '\n'; });
  }

  std::optional<std::string> format_state() override { return {}; }

  std::optional<std::string> save_walk(const std::string& name) override {
    return console_.save_test_case(make_test_case(), name) + '\n';
  }

 private:
  /// The engine cannot step back, so it is restarted and given `executed_choices_` again.
  void replay_steps() {
    recorder_.emplace(model_.diagram);
    for (const StepChoice& choice : executed_choices_) recorder_->record_action(*choice.action, choice.variables);
  }

  /// Discards the effects of a step that has failed after partial execution.
  std::string reject_step(const std::string& reason) {
    replay_steps();
    return reason + "\nthe step was not taken\n";
  }

  /// Returns the listed choice whose number or element id is `name`, or null.
  const StepChoice* find_choice(const std::string& name) const {
    if (const auto index = conformance::parse_menu_choice(name, listed_choices_.size()))
      return &listed_choices_[*index];
    for (const StepChoice& choice : listed_choices_) {
      const InputAction& action = *choice.action;
      if (name == (action.catch_event == nullptr ? action.element : action.catch_event)->id) return &choice;
    }
    return nullptr;
  }

  /// Describes what the interpreter's steps from `first_step_index` on have done.
  std::string format_effects(std::size_t first_step_index) const {
    std::string text;
    for (const InstructionInterpreter::Step& step :
         std::span(recorder_->get_interpreter().steps).subspan(first_step_index)) {
      if (!step.output_text.empty()) text += "  went to " + step.output_text + '\n';
      for (const std::string& change : step.changes) text += "  " + change + '\n';
    }
    return text;
  }

  const DiagramModel& model_;
  const ConsoleCallbacks& console_;
  std::optional<TestCaseRecorder> recorder_;
  std::vector<StepChoice> executed_choices_;
  std::vector<StepChoice> listed_choices_;
};

}  // namespace

std::optional<RecordedTestCase> run_interactive_session(const DiagramModel& model, const ConsoleCallbacks& console) {
  DiagramStepper stepper(model, console);
  conformance::run_stepper_loop(stepper, console.read_line);
  return stepper.make_test_case();
}

}  // namespace cordon::bpmn
