#include "formats/suite/suite_formats.hpp"
#include "formats/text_stream.hpp"
#include "graph/label_json.hpp"

namespace cordon::formats {

using conformance::Suite;
using conformance::TestCase;

namespace {

class SuiteJsonWriter {
 public:
  SuiteJsonWriter(const Suite& suite, std::ostream& out) : suite_(suite), text_(out) {}

  void write_suite() {
    text_.print(FMT_COMPILE("{{\"format\":\"cordon-suite\",\"version\":1,\"machine\":{},{}\n\"tests\":["),
                serialize_json(suite_.machine_name),
                (suite_.fingerprint.empty() ? "" : "\"fingerprint\":" + serialize_json(suite_.fingerprint) + ',') +
                    (suite_.has_events ? "\"events\":true," : ""));
    for (const TestCase& test : suite_.tests) {
      const std::vector<std::string> requirements = suite_.collect_requirements(test);
      text_.print(FMT_COMPILE("{}\n{{\"name\":{},{}\"start\":{{{}}},\"steps\":["),
                  &test == suite_.tests.data() ? "" : ",", serialize_json(test.name),
                  requirements.empty() ? "" : "\"requirements\":" + serialize_json(requirements) + ',',
                  test.initial_state == no_state ? "" : expected_states_[test.initial_state]);
      for (std::size_t node_index = 0; node_index < test.nodes.size(); ++node_index) {
        const char* const separator = node_index == 0 ? "" : ",";
        text_.print(FMT_COMPILE("{}\n "), node_index == test.planned_step_count ? "],\"branches\":[" : separator);
        write_node(test, node_index);
      }
      text_.print(FMT_COMPILE("]}}"));
    }
    text_.print(FMT_COMPILE("]}}\n"));
    text_.flush();
  }

 private:
  void write_node(const TestCase& test, std::size_t node_index) {
    const std::span<const TestCase::Step> steps = test.get_steps(node_index);
    const std::size_t default_next = node_index + 1 == test.planned_step_count ? TestCase::end : node_index + 1;
    write_members(steps.front(), node_index >= test.planned_step_count || steps.front().next_node != default_next);
    if (test.nodes[node_index].quiescence != TestCase::Quiescence::NoWait ||
        suite_.get_label(steps.front()).action->is_event)
      text_.print(
          FMT_COMPILE(",\"wait\":\"{}\""),
          std::array{"none", "brief", "sought", "due"}[static_cast<std::size_t>(test.nodes[node_index].quiescence)]);
    for (const TestCase::Step& other : steps.subspan(1)) {
      text_.print(FMT_COMPILE("{}"), &other == &steps[1] ? ",\"or\":[\n  " : ",\n  ");
      write_members(other, true);
      text_.print(FMT_COMPILE("}}{}"), &other == &steps.back() ? "]" : "");
    }
    text_.print(FMT_COMPILE("}}"));
  }

  /// Writes `step` as an object without its closing brace.
  void write_members(const TestCase::Step& step, bool should_write_next) {
    text_.print(FMT_COMPILE("{}{}{}{}"), labels_[step.label], step.race_length == 1 ? ",\"races\":true" : "",
                step.is_deferred ? ",\"deferred\":true" : "", step.is_preempting ? ",\"preempts\":true" : "");
    if (step.ambiguity != TestCase::Ambiguity::None)
      text_.print(FMT_COMPILE(",\"ambiguous\":{}"),
                  step.ambiguity == TestCase::Ambiguity::Lasting ? "true" : "\"until observed\"");
    if (const Label& label = suite_.get_label(step);
        label.fired_models != 0 && conformance::has_unlisted_form(step, label))
      text_.print(FMT_COMPILE(",\"free\":true"));
    if (step.race_length > 1) text_.print(FMT_COMPILE(",\"race_length\":{}"), step.race_length);
    if (step.state != no_state) text_.print(FMT_COMPILE(",{}"), expected_states_[step.state]);
    if (!should_write_next) return;
    const std::map<std::uint32_t, std::string> end_names{
        {TestCase::end, "\"end\""}, {TestCase::open_end, "\"open end\""}, {TestCase::inconclusive, "\"inconclusive\""}};
    text_.print(FMT_COMPILE(",\"next\":{}"),
                end_names.contains(step.next_node) ? end_names.at(step.next_node) : std::to_string(step.next_node));
  }

  std::string format_expected_state(StateId state) const {
    const Suite::ExpectedState expected_state = suite_.get_expected_state(state);
    Json json;
    for (std::size_t i = 0; i < expected_state.data.size(); ++i) {
      Json state_json{{"data", to_json(expected_state.data[i])}};
      const Value& values = expected_state.observer_values[i];
      for (std::size_t index = 0; index < values.items.size(); ++index)
        state_json[expected_state.is_stable(index) ? "observed" : "unstable"][values.fields[index]] =
            to_json(values.items[index]);
      (i == 0 ? json : json["alike"].emplace_back()) = std::move(state_json);
    }
    const std::string text = serialize_json(json);
    return text.substr(1, text.size() - 2);
  }

  const Suite& suite_;
  TextStream text_;
  TextCache<LabelId> labels_{[this](LabelId label) {
    std::string text = serialize_json(to_json((*suite_.labels)[label]));
    text.pop_back();
    return text;
  }};
  TextCache<StateId> expected_states_{[this](StateId state) { return format_expected_state(state); }};
};

}  // namespace

void write_suite_json(const Suite& suite, std::ostream& out) { SuiteJsonWriter(suite, out).write_suite(); }

}  // namespace cordon::formats
