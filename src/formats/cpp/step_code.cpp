#include "formats/cpp/step_code.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <set>

#include "conformance/observable_label.hpp"
#include "support/error.hpp"
#include "support/text.hpp"
#include "value/types.hpp"

namespace cordon::formats {

using conformance::TestCase;

namespace {

using Kind = Value::Kind;

/// Returns the C++ type in which a test stores an output or reads the argument of an event.
std::string get_variable_type(const Action& action, const Parameter& parameter, const Value& value) {
  const Type* type = parameter.type;
  if (type != nullptr && !can_contain_handles(*type)) return get_cpp_type_name(*type);
  if (type == nullptr && !value.is_wildcard() && value.items.empty())
    return fmt::format("decltype({})", to_cpp_literal(value, nullptr, true));
  throw Error(action.location,
              fmt::format("a test cannot name the real type of '{}' of {}", parameter.name, action.name),
              type == nullptr ? "give the action a rule in the model"
                              : "pass each handle as a parameter of its own, or return it");
}

}  // namespace

StepCodeGenerator::StepCodeGenerator(const conformance::Suite& source_suite) : suite(source_suite) {
  std::set<const Action*> actions;
  const std::vector<const LabelTable::Entry*> labels = suite.collect_used_labels();
  for (const LabelTable::Entry* label : labels) {
    const Action& action = *label->action;
    for (std::size_t slot = 0; slot < action.get_slot_count(); ++slot) {
      has_handles_ =
          has_handles_ || (action.get_slot_type(slot) != nullptr && can_contain_handles(*action.get_slot_type(slot)));
    }
    has_handles_ =
        has_handles_ || !label->fresh_handles.empty() || std::ranges::any_of(label->slots, &Value::contains_symbolic);
    if (!actions.insert(&action).second) continue;

    if (suite.adapter_config.is_on_object(action) && action.is_constructor) object_classes_.insert(action.name);
    if (!suite.adapter_config.needs_adapter(action)) continue;
    for (const std::string& class_name : suite.adapter_config.get_class_names(action)) {
      const std::string name = to_cpp_qualified_name(class_name);
      if (!std::ranges::contains(adapters_ | std::views::keys, name)) adapters_.emplace_back(name, "sut");
    }
  }
  const bool is_observed = !suite.observers.empty();
  if (adapters_.empty() && is_observed)
    adapters_.emplace_back(to_cpp_qualified_name(suite.adapter_config.get_class_name({})), "sut");
  for (auto& [name, variable] : adapters_)
    variable = adapters_.size() == 1 ? "sut" : "the_" + to_lowercase(to_cpp_identifier(name));
}

std::vector<std::string> StepCodeGenerator::get_adapter_variables(const Action& action) const {
  std::vector<std::string> variables;
  for (const std::string& class_name : suite.adapter_config.get_class_names(action)) {
    const auto found = std::ranges::find(adapters_, to_cpp_qualified_name(class_name),
                                         [](const auto& adapter) { return adapter.first; });
    if (found != adapters_.end()) variables.push_back(found->second);
  }
  if (variables.empty()) variables.push_back(adapters_.empty() ? "sut" : adapters_.front().second);
  return variables;
}

std::vector<std::string> StepCodeGenerator::generate_fixture(std::span<const TestCase* const> tests) const {
  std::vector<std::string> lines{"const CordonExitGuard cordon_exit_guard;"};
  if (suite.has_events) lines.emplace_back("cordon::Events events;");
  for (const auto& [name, variable] : adapters_) lines.push_back(fmt::format("{} {};", name, variable));
  if (!object_classes_.empty()) lines.emplace_back("cordon::Objects objects;");
  std::set<Value> handles;
  for (const TestCase* test : has_handles_ ? tests : std::span<const TestCase* const>()) {
    for (const Value& data : suite.get_expected_state(test->initial_state).data) collect_handles(data, handles);
    for (const TestCase::Step& step : test->steps) {
      for (const Value& value : suite.get_label(step).slots) collect_handles(value, handles);
      handles.insert_range(suite.get_label(step).fresh_handles);
    }
  }
  for (const Value& handle : handles) lines.push_back(fmt::format("cordon::Token {};", get_token_variable(handle)));
  return lines;
}

StepCodeGenerator::CallCode StepCodeGenerator::generate_call(const Label& label, const std::string& suffix) const {
  const Action& action = *label.action;
  if (action.is_internal) return {{}, "static_cast<void>(0)"};
  CallCode code;
  std::vector<std::string> arguments;
  for (std::size_t i = 0; i < action.parameters.size(); ++i) {
    const Parameter& parameter = action.parameters[i];
    const std::string value = parameter.is_input() || label.has_initial_value(i)
                                  ? to_cpp_literal(label.slots[i], parameter.type,
                                                   action.is_overloaded || parameter.is_output(), replace_literal)
                                  : "";
    const std::string variable = to_cpp_identifier(parameter.name) + "_out" + suffix;
    const bool is_object = label.slots[i].is(Kind::Handle) &&
                           (object_classes_.contains(label.slots[i].text) ||
                            (i == 0 && suite.adapter_config.is_on_object(action) && action.has_receiver));
    arguments.push_back(
        parameter.is_output()
            ? variable
            : value + (is_object ? fmt::format(".as<{}>()", to_cpp_qualified_name(label.slots[i].text)) : ""));
    if (!parameter.is_output()) continue;
    if (is_handle(parameter.type)) {
      code.output_declarations.push_back(
          fmt::format("cordon::Token {} = {};", variable,
                      parameter.is_input() && label.slots[i].is(Kind::Handle)
                          ? value
                          : fmt::format("cordon::Token().blank({})", label.has_initial_value(i) ? "true" : "")));
    } else {
      code.output_declarations.push_back(
          fmt::format("{} {}{};", get_variable_type(action, parameter, label.slots[action.get_output_slot(i)]),
                      variable, value.empty() ? "{}" : " = " + value));
    }
  }
  std::vector<std::string> receivers = get_adapter_variables(action);
  if (suite.adapter_config.is_on_object(action) && action.has_receiver) {
    receivers = {arguments.front()};
    arguments.erase(arguments.begin());
  }
  code.expression = format_method_call(
      receivers, fmt::format("{}{}({})", action.is_constructor ? "New" : "", action.name, join_strings(arguments)));
  if (suite.adapter_config.is_on_object(action) && action.is_constructor)
    code.expression = fmt::format("objects.own(new {}({}))", action.name, join_strings(arguments));
  return code;
}

std::vector<Check> StepCodeGenerator::generate_response_checks(const Label& label, const std::string& result,
                                                               const std::string& suffix) const {
  const Action& action = *label.action;
  CheckBuilder checker(label.fresh_handles, suite.adapter_config.tolerance, get_adapter_variables(action),
                       replace_literal);
  for (std::size_t i = 0; i < action.parameters.size(); ++i) {
    const Parameter& parameter = action.parameters[i];
    const Value& value = label.slots[parameter.is_output() ? action.get_output_slot(i) : i];
    if (value.is_wildcard() || (!action.is_event && !parameter.is_output())) continue;
    std::string path =
        action.is_event ? fmt::format("{}.args[{}]", result, i) : to_cpp_identifier(parameter.name) + "_out" + suffix;
    if (action.is_event && !is_handle(parameter.type))
      path += fmt::format(".as<{}>()", get_variable_type(action, parameter, value));
    checker.expect_value(path, value, parameter.type);
  }
  if (!label.get_result().is(Kind::Thrown)) checker.expect_value(result, label.get_result(), action.result_type);
  std::vector<Check> checks = checker.take_checks();
  for (std::size_t i = 0; i < action.parameters.size() && action.is_event && label.fired_models != 0; ++i) {
    // `run` fails an argument that the model's type cannot hold, even if it is free.
    const Type* const type = action.parameters[i].type;
    if (label.slots[action.get_event_slot(i)].is_wildcard() && !can_contain_handles(*type))
      checks.insert(checks.begin(), {Check::Kind::Condition, fmt::format("{}.args[{}].require_type<{}>()", result, i,
                                                                         get_cpp_type_name(*type))});
  }
  for (std::size_t i = 0; i < action.parameters.size() && action.is_event && action.is_overloaded; ++i) {
    if (const Type* type = action.parameters[i].type; type != nullptr && !can_contain_handles(*type))
      checks.insert(checks.begin(), {Check::Kind::Condition, fmt::format("{}.args[{}].has_kind_of<{}>()", result, i,
                                                                         get_cpp_type_name(*type))});
  }
  if (action.is_event)
    checks.insert(checks.begin(),
                  {Check::Kind::Condition, fmt::format("{}.is({}, {})", result, to_cpp_string(action.get_full_name()),
                                                       action.parameters.size())});
  return checks;
}

StepCodeGenerator::Observation StepCodeGenerator::generate_observation(std::size_t observer_index,
                                                                       const std::string& name,
                                                                       const Value& expected) const {
  const std::vector<std::string> variables(std::from_range, std::views::values(adapters_));
  CheckBuilder checker({}, suite.adapter_config.tolerance, variables, replace_literal);
  checker.expect_value(placeholder, expected, suite.observers[observer_index].type);
  return {format_method_call(variables, to_cpp_identifier(name) + "()"), checker.take_checks()};
}

std::vector<Check> StepCodeGenerator::generate_distinctness_checks(
    const Label& label, const conformance::Suite::ExpectedState& expected_state) {
  std::vector<Check> checks;
  if (label.fresh_handles.empty()) return checks;
  const std::set<Value> live_handles = find_common_handles(expected_state.data);
  for (const Value& handle : label.fresh_handles) {
    for (const Value& other : live_handles) {
      if (other.text == handle.text && other != handle && !handle.is_symbolic())
        checks.push_back({Check::Kind::Condition,
                          fmt::format("{}.differs_from({})", get_token_variable(handle), get_token_variable(other))});
    }
  }
  return checks;
}

std::vector<std::size_t> sort_by_specificity(const conformance::Suite& suite, std::span<const TestCase::Step> steps) {
  auto order = std::views::iota(std::size_t{0}, steps.size()) | std::ranges::to<std::vector>();
  std::ranges::stable_sort(order, {}, [&](std::size_t index) {
    return conformance::get_match_rank(steps[index], suite.get_label(steps[index]));
  });
  return order;
}

std::vector<const Action*> list_unmodelled_events(const conformance::Suite& suite) {
  std::map<std::uint32_t, const Action*> events;
  std::set<std::uint32_t> modelled_ids;
  for (const TestCase& test : suite.has_events ? std::span(suite.tests) : std::span<const TestCase>()) {
    for (const TestCase::Step& step : test.steps) {
      const Label& label = suite.get_label(step);
      if (label.fired_models != 0 || conformance::is_unlisted_event(step, label)) modelled_ids.insert(label.action->id);
      if (label.action->is_event) events[label.action->id] = label.action;
    }
  }
  std::erase_if(events, [&](const auto& entry) { return modelled_ids.contains(entry.first); });
  return {std::from_range, std::views::values(events)};
}

std::string replace_placeholder(std::string text, const std::string& name) {
  boost::replace_all(text, StepCodeGenerator::placeholder, name);
  return text;
}

std::vector<Check> replace_placeholder(std::vector<Check> checks, const std::string& name) {
  for (Check& check : checks) check.left = replace_placeholder(std::move(check.left), name);
  return checks;
}

}  // namespace cordon::formats
