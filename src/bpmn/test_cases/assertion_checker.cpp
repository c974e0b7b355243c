#include "bpmn/test_cases/assertion_checker.hpp"

#include <fmt/format.h>

#include "bpmn/analysis/input_action.hpp"
#include "bpmn/expression/iso8601.hpp"
#include "support/text.hpp"

namespace cordon::bpmn {
namespace {

using EventKind = EngineEvent::Kind;

std::string format_selector(const Json& selector) {
  return join_strings(selector, ", ", [](const Json& value) { return escape_unprintable(value.get<std::string>()); });
}

/// Converts "IS_NOT_ACTIVE" to "not active".
std::string format_assertion_state(const std::string& state) {
  return to_lowercase(join_strings(split_string(state.substr(3), "_"), " "));
}

class AssertionChecker {
 public:
  AssertionChecker(const Json& assertion, const ExecutionHistory& history)
      : assertion_(assertion), history_(history), state_(assertion.value("state", "")) {}

  void check_process_instance() {
    select_instance();
    const std::size_t incident_count = std::ranges::count_if(history_.events, [&](const EngineEvent& event) {
      return event.is_blocking() && event.instance_id == instance_id_ &&
             (event.element->is(Element::Type::Boundary) || history_.count_active({event.element}, instance_id_) != 0 ||
              history_.count_events(EventKind::Activated, {event.element}, instance_id_) == 0);
    });
    if (!state_.empty() && state_ != "IS_CREATED" && count_in_state({process_}) == 0) {
      const bool is_terminated = history_.count_events(EventKind::Terminated, {process_}, instance_id_) != 0;
      throw AssertionFailure("the process to be " + format_assertion_state(state_),
                             is_terminated ? "but it was terminated" : "but " + history_.describe_current_state());
    }
    if (assertion_.value("hasActiveIncidents", incident_count != 0) != (incident_count != 0))
      throw AssertionFailure(incident_count == 0 ? "an incident" : "no incident",
                             "but " + history_.describe_current_state());
  }

  void check_element_instance() {
    select_instance();
    const Json& selector = assertion_["elementSelector"];
    const Elements elements = history_.select_elements(selector, process_);
    const auto amount = assertion_.value("amount", std::size_t{1});
    // A multi-instance activity may be counted with or without its body.
    if (count_in_state(elements) == amount || count_in_state(elements, false) == amount) return;
    const std::string expectation = fmt::format("{} to be {} {}", format_selector(selector),
                                                format_assertion_state(state_), format_count(amount, "time"));
    if (count_in_state(elements) == 0) throw history_.explain_missing(elements, expectation);
    throw AssertionFailure(expectation, "got " + format_count(count_in_state(elements, false), "time"));
  }

  void check_element_instances() {
    select_instance();
    std::vector<Elements> selections;
    for (const Json& selector : assertion_["elementSelectors"]) {
      const Elements& selection = selections.emplace_back(history_.select_elements(selector, process_));
      const std::string expectation =
          fmt::format("{} to be {}", format_selector(selector), format_assertion_state(state_));
      if (!state_.starts_with("IS_NOT")) {
        if (count_in_state(selection) == 0) throw history_.explain_missing(selection, expectation);
      } else if (state_ == "IS_NOT_ACTIVE") {
        if (history_.count_active(selection, instance_id_) != 0)
          throw AssertionFailure(expectation, "but " + history_.describe_current_state());
      } else {
        for (const Element* candidate : selection) {
          if (history_.count_events(EventKind::Activated, {candidate}, instance_id_) != 0)
            throw history_.explain_unexpected(*candidate);
        }
      }
    }
    if (state_ == "IS_ACTIVE_EXACTLY") check_exactly_active(selections);
    if (state_ == "IS_COMPLETED_IN_ORDER") check_completion_order(selections);
  }

  void check_variables() {
    select_instance();
    const Element* scope = process_;
    if (assertion_.contains("elementSelector")) {
      const Elements selection = history_.select_elements(assertion_["elementSelector"], process_);
      const auto activated = std::ranges::find_if(selection, [&](const Element* candidate) {
        return history_.count_events(EventKind::Activated, {candidate}, instance_id_) != 0;
      });
      if (activated == selection.end())
        throw history_.explain_missing(selection, "the variables of " + format_selector(assertion_["elementSelector"]));
      scope = *activated;
    }
    const auto get_variable = [&](const std::string& name, const std::string& expectation) {
      const ExecutionHistory::Variable* const found = history_.find_variable(instance_id_, *scope, name);
      const bool is_local =
          found != nullptr && (scope == process_ || found != history_.find_variable(instance_id_, *scope->scope, name));
      if (!is_local)
        throw AssertionFailure(expectation, fmt::format("but {} has no such variable", scope->get_title()));
      return found;
    };
    for (const std::string name : assertion_.value("variableNames", Json::array()))
      get_variable(name, "the variable " + escape_unprintable(name));
    const VariableValue expected = normalize_value(assertion_.value("variables", Json::object()));
    for (const auto& [name, value] : expected.items()) {
      const std::string expectation = fmt::format("{} = {}", escape_unprintable(name), format_variable_value(value));
      const ExecutionHistory::Variable& actual = *get_variable(name, expectation);
      require_known(actual.value);
      if (actual.value != value)
        throw AssertionFailure(expectation, "got " + format_variable_value(actual.value),
                               fmt::format(" ({})", actual.origin));
    }
  }

  void check_user_task(const std::map<const Element*, VariableValue>& user_tasks) {
    const Json& selector = assertion_["userTaskSelector"];
    Elements selection = history_.select_elements(selector, nullptr);
    std::erase_if(selection, [](const Element* candidate) { return candidate->work_kind != Element::WorkKind::User; });
    const std::string name = "the user task " + format_selector(selector);
    const auto task =
        std::ranges::find_if(selection, [&](const Element* candidate) { return user_tasks.contains(candidate); });
    if (task == selection.end()) throw history_.explain_missing(selection, name);
    if (!state_.empty() && count_in_state(selection) == 0)
      throw AssertionFailure(fmt::format("{} to be {}", name, format_assertion_state(state_)),
                             "but " + history_.describe_current_state());
    VariableValue properties{{"priority", 50}};
    properties.update(user_tasks.at(*task));
    properties.update({{"elementId", (*task)->id}, {"name", (*task)->name}});
    for (const auto& [key, expected] : assertion_.items()) {
      if (key != "type" && key != "state" && key != "userTaskSelector" &&
          !matches_property(key, expected, properties[key]))
        throw AssertionFailure(fmt::format("{} to have the {} {}", name, key, format_variable_value(expected)),
                               "got " + format_variable_value(properties[key]));
    }
  }

 private:
  void select_instance() {
    const EngineEvent& first = history_.get_instance_event(assertion_["processInstanceSelector"]);
    process_ = first.element;
    instance_id_ = first.instance_id;
  }

  std::size_t count_in_state(const Elements& elements, bool should_count_bodies = true) const {
    if (state_.starts_with("IS_ACTIVE") || state_ == "IS_CREATED")
      return history_.count_active(elements, instance_id_, should_count_bodies);
    if (state_ == "IS_FAILED") return 0;
    return history_.count_events(state_.starts_with("IS_COMPLETED") ? EventKind::Completed : EventKind::Terminated,
                                 elements, instance_id_, should_count_bodies);
  }

  static bool is_selected(const std::vector<Elements>& selections, const Element* element) {
    return std::ranges::any_of(selections,
                               [&](const Elements& selection) { return std::ranges::contains(selection, element); });
  }

  void check_exactly_active(const std::vector<Elements>& selections) const {
    for (const Element* other : history_.select_elements(Json::object(), process_)) {
      if (!is_selected(selections, other) && history_.count_active({other}, instance_id_) != 0)
        throw AssertionFailure("nothing else to be active", fmt::format("but {} is", other->get_title()));
    }
  }

  /// Requires `selections` to match a contiguous run of the selected elements that completed. Camunda's runner orders a
  /// sub-process before its content, so that order is accepted too.
  void check_completion_order(const std::vector<Elements>& selections) const {
    Elements completed;
    Elements scopes_first;
    for (const EngineEvent& event : history_.events) {
      if (event.instance_id != instance_id_ || !is_selected(selections, event.element)) continue;
      if (event.is(EventKind::Completed)) completed.push_back(event.element);
      if (event.is(event.element->is_scope() ? EventKind::Activated : EventKind::Completed))
        scopes_first.push_back(event.element);
    }
    const auto is_one_of = [](const Element* candidate, const Elements& selection) {
      return std::ranges::contains(selection, candidate);
    };
    const auto matches_order = [&](const Elements& order) {
      return !std::ranges::search(order, selections, is_one_of).empty();
    };
    if (selections.empty() || matches_order(completed) ||
        (scopes_first.size() == completed.size() && matches_order(scopes_first)))
      return;
    throw AssertionFailure("the order " + join_strings(assertion_["elementSelectors"], ", ", format_selector),
                           "took " + truncate_text(join_strings(completed, ", ", std::mem_fn(&Element::id)), 500));
  }

  static bool matches_property(const std::string& key, const VariableValue& expected, const VariableValue& actual) {
    require_known(actual);
    const std::string text = actual.is_string() ? actual.get<std::string>() : format_variable_value(actual);
    if (key == "candidateGroups") {
      const VariableValue groups = actual.is_array() ? actual : VariableValue(split_string(text, ","));
      return std::ranges::all_of(expected,
                                 [&](const VariableValue& group) { return std::ranges::contains(groups, group); });
    }
    if (key.ends_with("Date") && parse_timestamp(text))
      return parse_timestamp(text) == parse_timestamp(expected.get<std::string>());
    return expected == actual || (expected.is_number() && format_variable_value(expected) == text);
  }

  const Json& assertion_;
  const ExecutionHistory& history_;
  std::string state_;
  const Element* process_ = nullptr;
  std::uint32_t instance_id_ = 0;
};

}  // namespace

void check_assertion(const Json& assertion, const ExecutionHistory& history,
                     const std::map<const Element*, VariableValue>& user_tasks) {
  AssertionChecker checker(assertion, history);
  const Json& type = assertion["type"];
  if (type == "ASSERT_PROCESS_INSTANCE") checker.check_process_instance();
  if (type == "ASSERT_ELEMENT_INSTANCE") checker.check_element_instance();
  if (type == "ASSERT_ELEMENT_INSTANCES") checker.check_element_instances();
  if (type == "ASSERT_VARIABLES") checker.check_variables();
  if (type == "ASSERT_USER_TASK") checker.check_user_task(user_tasks);
}

}  // namespace cordon::bpmn
