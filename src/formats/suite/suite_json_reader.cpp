#include "formats/suite/suite_json_reader.hpp"

#include <fmt/format.h>

#include "graph/label_json.hpp"
#include "support/error.hpp"
#include "support/text.hpp"
#include "value/types.hpp"

namespace cordon::formats {

using conformance::Suite;
using conformance::TestCase;

namespace {

constexpr int suite_format_version = 1;

/// An error at `SuiteReader::location`.
struct SuiteFormatError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

const Json& require_member(const Json& object, const char* key, Json::value_t kind) {
  if (!object.is_object() || !object.contains(key)) throw SuiteFormatError(fmt::format("\"{}\" is missing", key));
  if (object[key].type() != kind)
    throw SuiteFormatError(fmt::format("\"{}\" must be of the type {}", key, Json(kind).type_name()));
  return object[key];
}

const Json& get_optional_array(const Json& object, const char* key) {
  static const Json empty_array = Json::array();
  return object.contains(key) ? require_member(object, key, Json::value_t::array) : empty_array;
}

const Json& get_optional_object(const Json& object, const char* key) {
  static const Json empty_object = Json::object();
  return object.contains(key) ? require_member(object, key, Json::value_t::object) : empty_object;
}

class SuiteReader {
 public:
  explicit SuiteReader(const SuiteSchema& schema) : schema_(schema) {}

  TestCase read_test(const Json& json) {
    TestCase test{.name = require_member(json, "name", Json::value_t::string), .nodes = {}, .steps = {}};
    location = fmt::format("the test '{}'", escape_unprintable(test.name));
    test.initial_state = json.contains("start") ? read_expected_state(json["start"]) : no_state;
    test.planned_step_count = require_member(json, "steps", Json::value_t::array).size();
    const std::size_t node_count = test.planned_step_count + get_optional_array(json, "branches").size();
    for (const char* list_key : {"steps", "branches"}) {
      for (const Json& node : get_optional_array(json, list_key)) {
        location = fmt::format("the test '{}', step {}", escape_unprintable(test.name), test.nodes.size() + 1);
        const auto default_next = test.nodes.size() + 1 >= test.planned_step_count
                                      ? TestCase::end
                                      : static_cast<std::uint32_t>(test.nodes.size() + 1);
        test.nodes.push_back({static_cast<std::uint32_t>(test.steps.size())});
        test.steps.push_back(read_step(node, default_next, node_count));
        for (const Json& other : get_optional_array(node, "or"))
          test.steps.push_back(read_step(other, default_next, node_count));
        test.nodes.back().quiescence =
            read_quiescence(node, schema_.labels[test.steps[test.nodes.back().first_step].label]);
      }
    }
    return test;
  }

  std::string location = "the suite";
  std::vector<Suite::ExpectedState> expected_states;

 private:
  static TestCase::Quiescence read_quiescence(const Json& node, const Label& planned) {
    if (!node.contains("wait"))
      return planned.action->is_event ? TestCase::Quiescence::Fails : TestCase::Quiescence::NoWait;
    const std::map<Json, TestCase::Quiescence> quiescence_names{{"none", TestCase::Quiescence::NoWait},
                                                                {"brief", TestCase::Quiescence::Allowed},
                                                                {"sought", TestCase::Quiescence::Inconclusive},
                                                                {"due", TestCase::Quiescence::Fails}};
    return quiescence_names.contains(node["wait"])
               ? quiescence_names.at(node["wait"])
               : throw SuiteFormatError(R"("wait" must be "none", "brief", "sought" or "due")");
  }

  static TestCase::Ambiguity read_ambiguity(const Json& json) {
    if (json == "until observed") return TestCase::Ambiguity::UntilObserved;
    return json == true ? TestCase::Ambiguity::Lasting : TestCase::Ambiguity::None;
  }

  TestCase::Step read_step(const Json& json, std::uint32_t next, std::size_t node_count) {
    const LabelId label = read_label(json);
    if (json.contains("next")) {
      const Json& next_json = json["next"];
      const std::map<Json, std::uint32_t> terminal_nodes{
          {"end", TestCase::end}, {"open end", TestCase::open_end}, {"inconclusive", TestCase::inconclusive}};
      if (!terminal_nodes.contains(next_json) && (!next_json.is_number_unsigned() || next_json >= node_count))
        throw SuiteFormatError(fmt::format("\"next\" is {}, which is no step", serialize_json(next_json)));
      next = next_json.is_string() ? terminal_nodes.at(next_json) : next_json.get<std::uint32_t>();
    }
    const Json race_length = json.value("race_length", Json(json.value("races", Json()) == true ? 1U : 0U));
    if (!race_length.is_number_unsigned() || race_length > UINT8_MAX)
      throw SuiteFormatError("\"race_length\" must be a number from 0 to 255");
    TestCase::Step step{label,
                        read_expected_state(json),
                        next,
                        race_length.get<std::uint8_t>(),
                        json.value("deferred", Json()) == true,
                        read_ambiguity(json.value("ambiguous", Json())),
                        json.value("preempts", Json()) == true};
    if (conformance::has_unlisted_form(step, schema_.labels[label]) && json.value("free", Json()) != true) {
      Label unlisted_event = schema_.labels[label];
      unlisted_event.fired_models = 0;
      step.label = schema_.labels.intern(std::move(unlisted_event));
    }
    return step;
  }

  static Value read_typed_value(const Json& json, const Type* type, const std::string& description) {
    Value value = value_from_json(json, type);
    if (type == nullptr || value.is(Value::Kind::Thrown) || is_convertible_to(value, *type)) return value;
    throw SuiteFormatError(fmt::format("{} is {}, which is no {}", description,
                                       truncate_text(serialize_json(json), 100), get_cord_type_name(*type)));
  }

  static Label build_label(const SuiteSchema::Overload& overload, const Json& json) {
    const Action& action = *overload.action;
    Label label{&action, Row(action.get_slot_count())};
    label.fired_models = overload.fired_models;
    const Json& arguments = get_optional_array(json, "args");
    const auto is_stored = [&](const Parameter& parameter) { return action.is_event || parameter.is_input(); };
    if (const std::size_t count = std::ranges::count_if(action.parameters, is_stored); count != arguments.size())
      throw SuiteFormatError(
          fmt::format("{} takes {}, not {}", action.name, format_count(count, "argument"), arguments.size()));
    for (std::size_t i = 0, argument_index = 0; i < action.parameters.size(); ++i) {
      const Parameter& parameter = action.parameters[i];
      if (is_stored(parameter))
        label.slots[action.is_event ? action.get_event_slot(i) : i] =
            read_typed_value(arguments[argument_index++], parameter.type, parameter.name);
      if (parameter.is_output() && json.contains("outputs") && json["outputs"].contains(parameter.name))
        label.slots[action.get_output_slot(i)] =
            read_typed_value(json["outputs"][parameter.name], parameter.type, parameter.name);
      if (!is_stored(parameter) && get_optional_object(json, "initial").contains(parameter.name))
        label.slots[i] = read_typed_value(json["initial"][parameter.name], parameter.type, parameter.name);
    }
    if (json.contains("result"))
      label.slots.back() = read_typed_value(json["result"], action.result_type, "the result");
    if (!action.has_result && json.contains("result") && !label.get_result().is(Value::Kind::Thrown))
      throw SuiteFormatError(action.name + " has no result");
    for (const Json& requirement : get_optional_array(json, "requirements"))
      label.requirements.push_back(requirement.is_string() ? requirement.get<std::string>()
                                                           : serialize_json(requirement));
    for (const Json& handle : get_optional_array(json, "made"))
      label.fresh_handles.push_back(value_from_json(handle, nullptr));

    return label;
  }

  /// Returns how well `label` fits `json` as one of several overloads. Files of version 1 may lack the "signature".
  static std::tuple<bool, bool, bool> rate_overload(const Label& label, const Json& json) {
    const Action& action = *label.action;
    auto parameters = std::views::filter(
        action.parameters, [&](const Parameter& parameter) { return action.is_event || parameter.is_input(); });
    bool is_exact = true;
    for (const auto& [parameter, argument] : std::views::zip(parameters, get_optional_array(json, "args")))
      is_exact = is_exact && is_exact_json(argument, parameter.type);
    return {json.value("signature", Json()) == action.format_parameter_types(),
            json.value("label", Json()) == label.format_step(), is_exact};
  }

  LabelId read_label(const Json& json) {
    const std::string name = require_member(json, "action", Json::value_t::string);
    std::optional<SuiteFormatError> format_error;
    std::vector<Label> labels;
    const auto [first, last] = schema_.actions.equal_range(name);
    for (const SuiteSchema::Overload& overload : std::ranges::subrange(first, last) | std::views::values) {
      try {
        labels.push_back(build_label(overload, json));
      } catch (const SuiteFormatError& overload_error) {
        format_error = overload_error;  // Another overload may fit.
      }
    }
    if (labels.empty())
      throw format_error.value_or(
          SuiteFormatError(fmt::format("the script has no action '{}'", escape_unprintable(name))));
    return schema_.labels.intern(std::move(
        *std::ranges::max_element(labels, {}, [&](const Label& label) { return rate_overload(label, json); })));
  }

  void read_candidate_state(const Json& json, Suite::ExpectedState& expected_state) const {
    Value& data = expected_state.data.emplace_back(Value{.kind = Value::Kind::Struct});
    Value& observer_values = expected_state.observer_values.emplace_back(Value{.kind = Value::Kind::Struct});
    for (const auto& [name, value] : get_optional_object(json, "data").items()) {
      const auto type = schema_.field_types.find(get_unqualified_name(name));
      data.add_field(name, value_from_json(value, type == schema_.field_types.end() ? nullptr : type->second));
    }
    Json values = get_optional_object(json, "observed");
    values.update(get_optional_object(json, "unstable"));
    for (const auto& [name, value] : values.items()) {
      const auto observer = std::ranges::find(schema_.observers, name, &conformance::Observer::name);
      if (observer == schema_.observers.end())
        throw SuiteFormatError(fmt::format("the machine has no observer '{}'", escape_unprintable(name)));
      observer_values.add_field(name, read_typed_value(value, observer->type, name));
      if (get_optional_object(json, "unstable").contains(name))
        expected_state.unstable_observers.push_back(observer - schema_.observers.begin());
    }
    if (!expected_state.observer_values.empty() &&
        expected_state.observer_values.front().fields != observer_values.fields)
      throw SuiteFormatError("the states that are \"alike\" have other observers");
  }

  StateId read_expected_state(const Json& json) {
    if (!json.is_object() || (!json.contains("data") && !json.contains("observed"))) return no_state;
    const Json key{json.value("data", Json()), json.value("observed", Json()), json.value("unstable", Json()),
                   get_optional_array(json, "alike")};
    const auto [entry, is_new] = state_ids_.try_emplace(serialize_json(key), to_id<StateId>(expected_states.size()));
    if (!is_new) return entry->second;
    read_candidate_state(json, expected_states.emplace_back());
    for (const Json& other : get_optional_array(json, "alike")) read_candidate_state(other, expected_states.back());
    return entry->second;
  }

  const SuiteSchema& schema_;
  std::unordered_map<std::string, StateId> state_ids_;
};

}  // namespace

SuiteFile::SuiteFile(const fs::path& file)
    : path(file), json(parse_json(read_text_file(file), '\'' + file.string() + '\'')) {
  if (!json.is_object() || json.value("format", Json()) != "cordon-suite")
    throw Error(fmt::format("'{}' is not a suite", path.string()), "'cordon generate -o FILE.json' writes one");
  if (json.value("version", Json()) != suite_format_version)
    throw Error(fmt::format("'{}' has the format's version {}, and this Cordon reads {}", path.string(),
                            serialize_json(json.value("version", Json())), suite_format_version),
                "it must be that number, or else a newer Cordon wrote it");
  if (json.value("machine", Json()).is_string()) machine_name = json["machine"];
}

Suite SuiteFile::read_suite(const SuiteSchema& schema) const {
  SuiteReader reader(schema);
  Suite suite{machine_name,
              &schema.labels,
              {},
              schema.observers,
              json.value("events", Json()) == true,
              schema.adapter_config,
              {}};
  try {
    for (const Json& test : require_member(json, "tests", Json::value_t::array))
      suite.tests.push_back(reader.read_test(test));
  } catch (const SuiteFormatError& format_error) {
    throw Error(fmt::format("in '{}', at {}: {}", path.string(), reader.location, format_error.what()),
                "correct the file, or generate it again");
  }
  suite.get_expected_state =
      [expected_states = std::make_shared<std::vector<Suite::ExpectedState>>(std::move(reader.expected_states))](
          StateId state) { return state == no_state ? Suite::ExpectedState() : (*expected_states)[state]; };
  return suite;
}

}  // namespace cordon::formats
