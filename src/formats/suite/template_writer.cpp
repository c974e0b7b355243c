#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <mustache.hpp>
#include <range/v3/range/conversion.hpp>
#include <range/v3/view/transform.hpp>

#include "formats/step_text.hpp"
#include "formats/suite/suite_formats.hpp"
#include "support/error.hpp"
#include "support/text.hpp"
#include "value/json.hpp"

namespace cordon::formats {

using conformance::Suite;
using conformance::TestCase;

namespace {

using TemplateData = kainjow::mustache::data;

TemplateData make_template_list(std::vector<TemplateData> items) {
  TemplateData list(TemplateData::type::list);
  for (std::size_t i = 0; i < items.size(); ++i) {
    items[i].set("first", i == 0);
    items[i].set("last", i + 1 == items.size());
    list.push_back(items[i]);
  }
  return list;
}

/// Returns `name` as it is, as a string literal, and as an identifier.
TemplateData make_name_data(const std::string& name) {
  std::string identifier = name;
  std::ranges::replace_if(identifier, [](unsigned char c) { return std::isalnum(c) == 0; }, '_');
  TemplateData data;
  data.set("name", name);
  data.set("quoted_name", serialize_json(name));
  data.set("word", identifier);
  return data;
}

TemplateData make_value_data(const std::string& name, const Value& value) {
  TemplateData data = make_name_data(name);
  const std::string json = serialize_json(to_json(value));
  data.set("text", to_text(value));
  data.set("json", json);
  return data;
}

TemplateData make_requirement_list(const std::vector<std::string>& requirements) {
  return make_template_list(requirements | ranges::views::transform(make_name_data) |
                            ranges::to<std::vector<TemplateData>>());
}

void add_expected_state(const Suite& suite, StateId state, TemplateData& data) {
  const Suite::ExpectedState expected_state =
      state == no_state ? Suite::ExpectedState() : suite.get_expected_state(state);
  std::vector<TemplateData> observed;
  for (std::size_t i = 0;
       !expected_state.observer_values.empty() && i < expected_state.observer_values.front().items.size(); ++i) {
    const Value& first = expected_state.observer_values.front();
    const auto has_same_value = [&](const Value& other) { return other.items[i] == first.items[i]; };
    if (expected_state.is_stable(i) && std::ranges::all_of(expected_state.observer_values, has_same_value))
      observed.push_back(make_value_data(first.fields[i], first.items[i]));
  }
  data.set("state", format_state_data(expected_state.data));
  data.set("observed", make_template_list(std::move(observed)));
}

TemplateData make_step_data(const Suite& suite, const TestCase::Step& step) {
  const LabelTable::Entry& label = suite.get_label(step);
  const Action& action = *label.action;
  std::vector<TemplateData> arguments;
  std::vector<TemplateData> outputs;
  for (std::size_t i = 0; i < action.parameters.size(); ++i) {
    const Parameter& parameter = action.parameters[i];
    if (parameter.is_input()) arguments.push_back(make_value_data(parameter.name, label.slots[i]));
    if (parameter.is_output())
      (action.is_event ? arguments : outputs)
          .push_back(make_value_data(parameter.name, label.slots[action.get_output_slot(i)]));
  }
  const bool is_thrown = label.get_result().is(Value::Kind::Thrown);
  TemplateData data;
  data.set("label", label.name);
  data.set("call", label.format_call());
  data.set("action", action.name);
  data.set("event", action.is_event);
  data.set("args", make_template_list(std::move(arguments)));
  data.set("outputs", make_template_list(std::move(outputs)));
  data.set("result", label.get_result().is_wildcard() || is_thrown ? TemplateData(false)
                                                                   : make_value_data("result", label.get_result()));
  data.set("throws", is_thrown ? make_name_data(label.get_result().text) : TemplateData(false));
  data.set("requirements", make_requirement_list(label.requirements));
  data.set("then", format_next_step(step.next_node));
  data.set("next", step.next_node < TestCase::inconclusive ? TemplateData(std::to_string(step.next_node + 1))
                                                           : TemplateData(false));
  data.set("deferred", step.is_deferred);
  data.set("inconclusive", step.next_node == TestCase::inconclusive);
  add_expected_state(suite, step.state, data);
  return data;
}

TemplateData make_test_data(const Suite& suite, const TestCase& test) {
  std::vector<TemplateData> nodes;
  for (std::size_t node_index = 0; node_index < test.nodes.size(); ++node_index) {
    std::vector<TemplateData> alternatives;
    for (const TestCase::Step& step : test.get_steps(node_index).subspan(1)) {
      if (!suite.is_constrained_wildcard(step)) alternatives.push_back(make_step_data(suite, step));
    }
    TemplateData& data = nodes.emplace_back(make_step_data(suite, test.get_steps(node_index).front()));
    data.set("number", std::to_string(node_index + 1));
    data.set("due", test.nodes[node_index].quiescence == TestCase::Quiescence::Fails);
    data.set("alternatives", make_template_list(std::move(alternatives)));
  }
  TemplateData data = make_name_data(test.name);
  data.set("number", std::to_string(&test - suite.tests.data() + 1));
  data.set("requirements", make_requirement_list(suite.collect_requirements(test)));
  data.set("steps", make_template_list(std::move(nodes)));
  add_expected_state(suite, test.initial_state, data);
  return data;
}

/// Throws an Error if the template never mentions a feature that `suite` uses, since its tests would then fail a
/// correct system.
void require_expressible(const Suite& suite, const Source& template_source) {
  const auto is_mentioned = [&](const char* keyword) { return template_source.text.contains(keyword); };
  const auto require_keyword = [&](bool is_needed, const char* keyword, const std::string& feature) {
    if (!is_needed || is_mentioned(keyword)) return;
    throw Error("the suite has " + feature + ", but the template '" + template_source.name + "' never mentions '" +
                    keyword + "'",
                "its tests would fail a correct system; handle them in the template, or slice them away");
  };
  const auto has_branches = [&](const TestCase& test) {
    const auto is_written = [&](const TestCase::Step& step) { return !suite.is_constrained_wildcard(step); };
    return std::cmp_greater(std::ranges::count_if(test.steps, is_written), test.planned_step_count);
  };
  require_keyword(std::ranges::any_of(suite.tests, has_branches), "alternatives",
                  "steps that the system chooses among");
  for (const Label* label : suite.collect_used_labels()) {
    const auto contains_kind = [&](Value::Kind kind) {
      return std::ranges::any_of(label->slots, [&](const Value& value) { return value.contains_kind(kind); });
    };
    require_keyword(label->action->is_event, "event", "events");
    require_keyword(!label->action->is_event && std::ranges::any_of(label->action->parameters, &Parameter::is_output),
                    "outputs", "out parameters");
    require_keyword(is_mentioned("json") && contains_kind(Value::Kind::Handle), "handle",
                    "values that the system invents");
    require_keyword(is_mentioned("json") && contains_kind(Value::Kind::Computed), "computed", "computed results");
  }
}

}  // namespace

void write_from_template(const Suite& suite, const Source& template_source, bool should_escape_html,
                         std::ostream& out) {
  kainjow::mustache::mustache parsed_template(boost::replace_all_copy(template_source.text, "\r\n", "\n"));

  if (!parsed_template.is_valid())
    throw Error("the template '" + template_source.name +
                "' is not valid Mustache: " + parsed_template.error_message());
  require_expressible(suite, template_source);
  parsed_template.set_custom_escape([should_escape_html](const std::string& text) {
    return should_escape_html ? escape_html(escape_unprintable(text)) : escape_unprintable(text);
  });
  std::vector<TemplateData> tests;
  tests.reserve(suite.tests.size());
  for (const TestCase& test : suite.tests) tests.push_back(make_test_data(suite, test));
  TemplateData data;
  data.set("machine", suite.machine_name);
  data.set("adapter",
           get_unqualified_name(suite.adapter_config.get_class_name(*suite.collect_used_labels().front()->action)));
  data.set("tests", make_template_list(std::move(tests)));
  parsed_template.render(data, out);
}

}  // namespace cordon::formats
