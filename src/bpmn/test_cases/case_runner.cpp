#include "bpmn/test_cases/case_runner.hpp"

#include <fmt/format.h>

#include <chrono>

#include "bpmn/test_cases/case_schema.hpp"
#include "bpmn/test_cases/test_case_generator.hpp"
#include "conformance/system_under_test.hpp"
#include "support/text.hpp"

namespace cordon::bpmn {
namespace {

using conformance::TestResult;

Value make_symbol_value(std::string text) { return {.kind = Value::Kind::Symbol, .text = std::move(text)}; }

TestResult make_initial_result(const Json& test_case, const std::string& name) {
  const std::vector<std::string> errors = validate_test_case(test_case);
  return {.name = name, .message = errors.empty() ? "" : "not run: " + truncate_text(join_strings(errors, "; "), 4000)};
}

}  // namespace

void CaseRunner::add_step(TestResult& result, const InstructionInterpreter::Step& step) {
  const Action& action =
      actions_.try_emplace(step.action, Action{.name = step.action, .parameters = {{}}, .has_result = true})
          .first->second;
  const Label label{&action,
                    {make_symbol_value(truncate_text(step.input_text, 2000)),
                     {},
                     make_symbol_value(truncate_text(step.output_text, 2000))}};
  result.steps.push_back({&labels_.emplace_back(label, label.format_call()), no_state, step.is_mocked});
  TestResult::StepDetails& details = result.step_details.emplace_back(step.changes);
  for (const Element* element : step.elements) {
    if (element->is_in_main_file) details.element_ids.push_back(element->id);
  }
}

TestResult CaseRunner::run_case(const Json& test_case, const std::string& name) {
  TestResult result = make_initial_result(test_case, name);
  if (!result.message.empty()) return result;
  const auto start_time = std::chrono::steady_clock::now();
  std::unique_ptr<ProcessEngine> engine;
  std::optional<InstructionInterpreter> interpreter;
  std::optional<AssertionFailure> assertion_failure;
  result.verdict = TestResult::Verdict::Failed;
  try {
    const Json behaviours = test_case.value(Json::json_pointer("/x-penstock/behaviours"), Json::object());
    for (const auto& [id, behaviour] : behaviours.items()) {
      if (diagram_.find_element(id) == nullptr)
        throw AssertionFailure(fmt::format("the element {} of a behaviour", escape_unprintable(id)),
                               "but the diagram has no such element");
    }
    engine = exchange_ ? create_remote_engine(diagram_, name, exchange_) : std::make_unique<EmbeddedEngine>(diagram_);
    interpreter.emplace(diagram_, *engine, behaviours);
    for (const Json& instruction : test_case["instructions"]) interpreter->execute_instruction(instruction);
    result.verdict = TestResult::Verdict::Passed;
  } catch (const AssertionFailure& error) {
    assertion_failure = error;
    result.message = error.what();
  } catch (const conformance::ConformanceFailure& failure) {
    result.message = failure.what();
  } catch (const UnsupportedError& error) {
    result = {.name = name, .verdict = TestResult::Verdict::Inconclusive, .message = error.what()};
  }
  for (InstructionInterpreter::Step& step :
       interpreter ? std::span(interpreter->steps) : std::span<InstructionInterpreter::Step>()) {
    if (assertion_failure && &step == &interpreter->steps.back()) {
      step.output_text = assertion_failure->expected;
      result.actual_responses[result.steps.size()] =
          assertion_failure->actual.substr(assertion_failure->actual.starts_with("but ") ? 4 : 0);
    }
    add_step(result, step);
    if (result.verdict == TestResult::Verdict::Passed)
      covered_elements_.insert(step.elements.begin(), step.elements.end());
  }
  result.is_last_unfinished = result.has_failed();
  result.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start_time).count();
  return result;
}

TestResult CaseRunner::describe_case(const Json& test_case, const std::string& name) {
  TestResult result = make_initial_result(test_case, name);
  for (const Json& instruction : result.message.empty() ? test_case["instructions"] : Json::array()) {
    InstructionInterpreter::Step step{instruction["type"], format_instruction_arguments(instruction)};
    for (const char* selector : {"/jobSelector/elementId", "/userTaskSelector/elementId"}) {
      if (const Element* element = diagram_.find_element(instruction.value(Json::json_pointer(selector), "")))
        step.elements.push_back(element);
    }
    add_step(result, step);
  }
  return result;
}

std::string CaseRunner::format_coverage() const {
  const Elements goals = collect_coverage_goals(diagram_);
  return fmt::format(
      "took {} of {} flows and boundary events",
      std::ranges::count_if(goals, [&](const Element* goal) { return covered_elements_.contains(goal); }),
      goals.size());
}

}  // namespace cordon::bpmn
