#include "conformance/interactive_stepper.hpp"

#include <catch2/catch.hpp>
#include <utility>

namespace cordon::conformance {
namespace {

using Lines = std::vector<std::string>;

/// Has the steps "add", "fail" and "trace", and replies with the name of each function that the loop calls.
class EchoStepper final : public Steppable {
 public:
  std::string get_help() const override { return "help text"; }
  bool prefers_steps_to_commands() const override { return is_step_preferred; }
  Reply begin_session() override { return "start"; }
  std::string list_steps(bool should_list_all) override { return should_list_all ? "full menu" : "menu"; }
  bool has_step(const std::string& line) override { return line == "add" || line == "fail" || line == "trace"; }
  Reply execute_step(const std::string& line) override {
    if (line == "fail") return {};
    ++step_count_;
    return "took " + line;
  }
  bool can_undo() override { return step_count_ > 0; }
  Reply undo_step() override {
    --step_count_;
    return "undone";
  }
  std::string format_trace() override { return "the trace"; }
  std::optional<std::string> format_state() override { return {}; }
  std::optional<std::string> save_walk(const std::string& argument) override { return "saved " + argument; }

  bool is_step_preferred = false;

 private:
  int step_count_ = 0;
};

/// Returns the prompts that the loop shows while it reads `input`.
Lines collect_prompts(const Lines& input, bool is_step_preferred = false) {
  EchoStepper stepper;
  stepper.is_step_preferred = is_step_preferred;
  Lines prompts;
  run_stepper_loop(stepper, [&](const std::string& prompt) -> std::optional<std::string> {
    prompts.push_back(prompt);
    if (prompts.size() > input.size()) return {};
    return input[prompts.size() - 1];
  });
  return prompts;
}

TEST_CASE("the stepper loop dispatches each command") {
  CHECK(collect_prompts({" add \r", "u", "undo", "", "all", "help", "save  my walk"}) ==
        Lines{"start> ", "took add> ", "undone> ", "there is nothing to undo\n> ", "menu> ", "full menu> ",
              "help text> ", "saved my walk> "});
}

TEST_CASE("the stepper loop ends at quit, and when the target ends the session") {
  CHECK(collect_prompts({GENERATE("quit", "q", "fail"), "add"}) == Lines{"start> "});
}

TEST_CASE("the stepper loop rejects an unknown line and an unsupported command") {
  const std::string line = GENERATE("unknown", "state");
  CHECK(collect_prompts({line}).back() == "'" + line + "' is no step here. help text> ");
}

TEST_CASE("the target decides whether a step shadows a command") {
  CHECK(collect_prompts({"trace"}, false).back() == "the trace> ");
  CHECK(collect_prompts({"trace"}, true).back() == "took trace> ");
}

TEST_CASE("a menu is numbered from 1, and only its numbers are choices") {
  StepMenu menu;
  menu.add_item("A");
  menu.add_omission(3, "values");
  menu.add_item("B");
  CHECK(menu.get_text() == "   1. A\n      and 3 more values; 'all' lists them\n   2. B\n");
  CHECK(parse_menu_choice("2", 2) == 1U);
  for (const char* text : {"0", "3", "", "1x", "-1", "99999999999"}) CHECK_FALSE(parse_menu_choice(text, 2));
}

}  // namespace
}  // namespace cordon::conformance
