#include "bpmn/engine/token_store.hpp"

#include <catch2/catch.hpp>

namespace cordon::bpmn {
namespace {

/// A store with a process token, a sub-process token in it, and a task token in that.
struct NestedTokens : TokenStore {
  NestedTokens() {
    process_element.type = Element::Type::Process;
    process = add_token(process_element, Token::Role::Active, 0);
    sub_process = add_token(child_element, Token::Role::Active, process);
    task = add_token(child_element, Token::Role::Active, sub_process);
  }

  // The store's own methods never call the engine interface.
  void start_instance(const Elements& /*unused*/, const VariableValue& /*unused*/) override {}
  void resume_wait_state(TokenId /*unused*/, const VariableValue& /*unused*/) override {}
  void throw_bpmn_error(TokenId /*unused*/, const std::string& /*unused*/, const VariableValue& /*unused*/) override {}
  bool set_variables(TokenId /*unused*/, const Element& /*unused*/, const VariableValue& /*unused*/,
                     bool /*unused*/) override {
    return false;
  }
  std::vector<WaitState> get_wait_states() override { return {}; }

  Element process_element;
  Element child_element;
  TokenId process = 0;
  TokenId sub_process = 0;
  TokenId task = 0;
};

ParsedExpression parse_feel_text(const char* text) { return parse_expression(text, ExpressionLanguage::Feel); }

TEST_CASE_METHOD(NestedTokens, "a scope is idle when only subscriptions remain, and token ids are not reused") {
  const TokenId subscription = add_token(child_element, Token::Role::Subscribed, sub_process);
  CHECK(get_child_ids(sub_process) == std::vector{task, subscription});
  CHECK(!is_idle(sub_process));
  remove_token(task);
  CHECK(find_token(task) == nullptr);
  CHECK(get_token(subscription).instance_id == process);
  CHECK(is_idle(sub_process));
  remove_token(subscription);
  CHECK(add_token(child_element, Token::Role::Active, sub_process) > subscription);
}

TEST_CASE_METHOD(NestedTokens, "a variable propagates to the nearest scope that has it, or else to the process") {
  set_local_variable(process, "a", 0);
  set_local_variable(sub_process, "a", 1);
  propagate_variables(task, {{"a", 2}, {"b", 3}});
  CHECK(collect_visible_variables(process) == VariableValue{{"a", 0}, {"b", 3}});
  CHECK(collect_visible_variables(task) == VariableValue{{"a", 2}, {"b", 3}});
  CHECK(get_token(task).find_variable("a") == nullptr);
}

TEST_CASE_METHOD(NestedTokens, "a called process does not see the variables of its caller") {
  set_local_variable(process, "a", 1);
  const TokenId called_process = add_token(process_element, Token::Role::Active, task);
  CHECK(look_up_variable(task, "a") != nullptr);
  CHECK(look_up_variable(called_process, "a") == nullptr);
}

TEST_CASE_METHOD(NestedTokens, "a write does not change a copy of the token") {
  set_local_variable(task, "a", 1);
  const Token copy = get_token(task);
  set_local_variable(task, "a", 2);
  CHECK(*copy.find_variable("a") == 1);
  CHECK(*get_token(task).find_variable("a") == 2);
}

TEST_CASE_METHOD(NestedTokens, "internal variables are neither logged nor visible") {
  set_local_variable(task, internal_variable::timer_delay_ms, 5);
  set_local_variable(task, "a", 1);
  REQUIRE(event_log.size() == 1);
  CHECK(event_log[0].text == "a");
  CHECK(collect_visible_variables(task) == VariableValue{{"a", 1}});
}

TEST_CASE_METHOD(NestedTokens, "a mapping reads earlier mappings, and may merge into a nested target") {
  set_local_variable(process, "order", {{"id", 7}});
  const std::vector<VariableMapping> mappings{{{"n"}, parse_feel_text("1")},
                                              {{"order", "count"}, parse_feel_text("n + 1")}};
  CHECK(apply_mappings(mappings, task, true)["order"] == VariableValue{{"id", 7}, {"count", 2}});
  CHECK(apply_mappings(mappings, task, false)["order"] == VariableValue{{"count", 2}});
}

TEST_CASE_METHOD(NestedTokens, "an unknown value fails only the expression that reads it") {
  set_local_variable(task, "a", evaluate_or_unknown(parse_feel_text("mystery()"), task));
  CHECK(evaluate_condition(parse_feel_text("true or a"), task));
  CHECK_THROWS_AS(evaluate_condition(parse_feel_text("a > 1"), task), UnsupportedError);
  CHECK_THROWS_AS(evaluate_condition(parse_feel_text("missing > 1"), task), IncidentError);
}

}  // namespace
}  // namespace cordon::bpmn
