// Writes tests as the records that table_runtime.inc defines. The code that calls the adapter and checks its responses
// is in *routines*. Their values are in the table too, so the amount of code does not grow with the suite.
#include <map>
#include <sstream>

#include "formats/cpp/table_data.hpp"
#include "formats/cpp/test_layouts.hpp"
#include "formats/step_text.hpp"
#include "support/text.hpp"
#include "value/types.hpp"

namespace cordon::formats {

using conformance::TestCase;

namespace {

using Cell = TableData::Cell;
using Record = TableData::Record;

constexpr std::size_t max_text_length = 400;

constexpr const char* system_template = R"(
// Optimising the routines would take far longer than running them. A value from the table has the model's type, where a
// literal would convert silently.
#ifdef __GNUC__
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wsign-compare"
#pragma GCC diagnostic ignored "-Wconversion"
#pragma GCC diagnostic ignored "-Wsign-conversion"
#endif
#ifdef __clang__
#pragma clang optimize off
#elif defined(__GNUC__)
#pragma GCC push_options
#pragma GCC optimize("O0")
#endif

struct CordonSystem {{
  static constexpr bool cordon_has_events = {has_events};
{fixture}  std::string cordon_actual;
  std::shared_ptr<void> cordon_observed;
{routines}
  // A record is the number of a routine, followed by the indexes of its values.
  int call_routine(const long long* cordon_record) {{
    switch (*cordon_record) {{
{cases}      default: return -1;
    }}
  }}
}};

#ifdef __clang__
#pragma clang optimize on
#elif defined(__GNUC__)
#pragma GCC pop_options
#endif
#ifdef __GNUC__
#pragma GCC diagnostic pop
#endif

void cordon_run_test(long long test_index) {{
  const cordon_table::Verdict verdict = cordon_table::Runner<CordonSystem>().run_test(test_index);
  if (verdict.kind == cordon_table::Verdict::failed) {{
    {fail}
  }} else if (verdict.kind == cordon_table::Verdict::inconclusive) {{
    {inconclusive}
  }} else {{
    SUCCEED();
  }}
}}

)";

std::string_view get_table_runtime() {
  static constexpr char text[] = {
#embed "table_runtime.inc"
  };
  return {text, sizeof text};
}

/// Generates the routines. Steps whose code differs only in its values share one.
class RoutineTable {
 public:
  RoutineTable(const StepCodeGenerator& steps, const FrameworkSyntax& syntax, TableData& data)
      : steps_(steps), syntax_(syntax), data_(data) {
    steps_.replace_literal = [this](const Value& value, const Type& type) { return store_literal(value, type); };
  }
  RoutineTable(const RoutineTable&) = delete;
  RoutineTable& operator=(const RoutineTable&) = delete;

  /// The routine matches `cordon_event`, and binds its fresh handles if `cordon_should_bind` is set.
  Cell add_event_match(const Label& event) {
    std::vector<Check> checks = steps_.generate_response_checks(event, "cordon_event", "");
    const auto bindings = std::ranges::stable_partition(checks, &Check::is_selector);
    return finish_routine(fmt::format(
        "    if (!({})) return -1;\n{}{}    return 0;\n", to_conjunction({checks.begin(), bindings.begin()}),
        bindings.empty() ? "" : "    if (!cordon_should_bind) return 0;\n", generate_assertions(bindings)));
  }

  /// The routine makes the call among `labels`, and returns the index of the first response that matches.
  Cell add_call(std::span<const Label* const> labels) {
    const auto call = std::ranges::find_if(labels, [](const Label* label) { return !label->action->is_event; });
    if (call == labels.end()) return TableData::none;
    const StepCodeGenerator::CallCode call_code = steps_.generate_call(**call, "");
    const bool has_result = (*call)->action->has_result;
    std::string statements = fmt::format("    {}{};\n", has_result ? "const auto result = " : "", call_code.expression);
    for (const auto [index, label] : std::views::enumerate(labels)) {
      if (label->action->is_event || label->get_result().is(Value::Kind::Thrown)) continue;
      std::vector<Check> checks = steps_.generate_response_checks(*label, "result", "");
      const auto bindings = std::ranges::stable_partition(checks, &Check::is_selector);
      statements +=
          fmt::format("    if ({}) {{\n{}    return {};\n    }}\n", to_conjunction({checks.begin(), bindings.begin()}),
                      generate_assertions(bindings), index);
    }
    statements += (has_result ? format_actual("result") : "") + "    return -1;\n";
    // Each class gets a `try` of its own, since one may derive from another.
    for (const auto [index, label] : std::views::enumerate(labels)) {
      if (label->get_result().is(Value::Kind::Thrown))
        statements = fmt::format("    try {{\n{}    }} catch (const {}&) {{\n    return {};\n    }}\n", statements,
                                 label->get_result().text, index);
    }
    return finish_routine(
        join_strings(call_code.output_declarations, "", [](const std::string& line) { return "    " + line + '\n'; }) +
        statements);
  }

  Cell add_observation(std::size_t observer_index, const std::string& name, const Value& expected) {
    const StepCodeGenerator::Observation observation = steps_.generate_observation(observer_index, name, expected);
    return finish_routine(
        fmt::format("    const auto& observed = cordon_table::read_once(cordon_observed, [&] {{ return {}; }});\n    "
                    "if ({}) return 0;\n{}    return -1;\n",
                    observation.call, to_conjunction(replace_placeholder(observation.checks, "observed")),
                    format_actual("observed")));
  }

  Cell add_assertions(const std::vector<Check>& checks) {
    return checks.empty() ? TableData::none : finish_routine(generate_assertions(checks) + "    return 0;\n");
  }

  std::vector<const std::string*> bodies;

 private:
  std::optional<std::string> store_literal(const Value& value, const Type& type) {
    if (!TableData::can_store_value(value, type)) return {};
    literals_.push_back(data_.intern_value(value, type));
    return fmt::format("cordon_table::get_value<{}>(cordon_record[{}])", get_cpp_type_name(type), literals_.size());
  }

  std::string format_actual(const char* variable) const {
    return fmt::format("    cordon_actual = {}({});\n", syntax_.stringify_function, variable);
  }

  static std::string generate_assertions(std::span<const Check> checks) {
    return join_strings(checks, "", [](const Check& check) {
      if (check.kind == Check::Kind::Bind) return "    " + check.left + ";\n";
      return fmt::format("    if (!({})) {{\n    cordon_actual = {};\n    return -1;\n    }}\n", check.to_condition(),
                         to_cpp_string(truncate_text(check.to_condition(), max_text_length)));
    });
  }

  Cell finish_routine(std::string body) {
    const auto [entry, is_new] = numbers_.try_emplace(std::move(body), bodies.size());
    if (is_new) bodies.push_back(&entry->first);
    literals_.insert(literals_.begin(), entry->second);
    return data_.intern_record(std::exchange(literals_, {}));
  }

  StepCodeGenerator steps_;
  const FrameworkSyntax& syntax_;
  TableData& data_;
  Record literals_;  ///< These are the values of the routine under construction.
  std::unordered_map<std::string, Cell> numbers_;
};

class TableTestWriter {
 public:
  TableTestWriter(const StepCodeGenerator& steps, const FrameworkSyntax& syntax)
      : routines(steps, syntax, data), suite_(steps.suite) {}

  void add_test(const TableTest& table_test) {
    const TestCase& test = *table_test.test;
    Record record{data.intern_text(table_test.name), data.intern_text(table_test.tags),
                  intern_target(test.initial_state, nullptr), std::ssize(test.nodes)};
    for (std::size_t node_index = 0; node_index < test.nodes.size(); ++node_index) {
      const std::span steps = test.get_steps(node_index);
      const auto& [move, order] = intern_move(steps, test.nodes[node_index].quiescence);
      record.push_back(move);
      for (const std::size_t index : order)
        record.insert(record.end(), {intern_target(steps[index].state, &suite_.get_label(steps[index])),
                                     encode_next_node(test, steps[index].next_node)});
    }
    tests_.push_back(data.append_record(record));
  }

  void add_header() {
    const conformance::AdapterConfig& config = suite_.adapter_config;
    Record listed_events{0};
    for (const LabelId event : suite_.listed_events)
      listed_events.push_back(routines.add_event_match((*suite_.labels)[event]));
    Record unmodelled_events{0};
    for (const Action* event : list_unmodelled_events(suite_))
      unmodelled_events.push_back(routines.add_event_match({event, Row(event->get_slot_count())}));
    for (Record* list : {&listed_events, &unmodelled_events}) list->front() = std::ssize(*list) - 1;
    Record header{static_cast<Cell>(config.get_timeout_ms(TestCase::Quiescence::Allowed)),
                  static_cast<Cell>(config.get_timeout_ms(TestCase::Quiescence::Fails)),
                  static_cast<Cell>(std::min<std::uint64_t>(config.loop_bound, INT64_MAX)),
                  data.intern_record(listed_events),
                  data.intern_record(unmodelled_events),
                  std::ssize(tests_)};
    header.append_range(tests_);
    data.append_record({data.append_record(header)});
  }

  TableData data;
  RoutineTable routines;

 private:
  /// Returns the offset of a node from the test's first node, or the runtime's End.
  static Cell encode_next_node(const TestCase& test, std::uint32_t node_index) {
    if (node_index < test.nodes.size()) return Cell{node_index} + (2 * Cell{test.nodes[node_index].first_step});
    if (node_index == TestCase::open_end) return -1;
    return node_index == TestCase::end ? -2 : -3;
  }

  Cell intern_excerpt(const std::string& text) { return data.intern_text(truncate_text(text, max_text_length)); }

  Cell intern_target(StateId state, const Label* label) {
    const bool has_fresh_handles = label != nullptr && !label->fresh_handles.empty();
    const auto [cached, is_new] = targets_.try_emplace({state, has_fresh_handles ? label : nullptr});
    if (!is_new) return cached->second;
    if (state == no_state)
      return cached->second = data.intern_record({intern_excerpt("the slice ends"), TableData::none, 0, 0});
    const conformance::Suite::ExpectedState expected_state = suite_.get_expected_state(state);
    const std::set<Value> candidates(std::from_range, expected_state.observer_values);
    Record record{intern_excerpt(format_state_data(expected_state.data)),
                  has_fresh_handles
                      ? routines.add_assertions(StepCodeGenerator::generate_distinctness_checks(*label, expected_state))
                      : TableData::none,
                  std::ssize(candidates), std::ssize(candidates.begin()->items)};
    for (const Value& candidate : candidates) {
      for (std::size_t index = 0; index < candidate.items.size(); ++index) {
        const std::string& name = candidate.fields[index];
        record.insert(record.end(), {routines.add_observation(index, name, candidate.items[index]),
                                     intern_excerpt(name + "() to be " + to_text(candidate.items[index])),
                                     expected_state.is_stable(index) ? 0 : 1});
      }
    }
    return cached->second = data.intern_record(record);
  }

  /// Returns the move's record, and the indexes of `steps` in the order in which it has them.
  const std::pair<Cell, std::vector<std::size_t>>& intern_move(std::span<const TestCase::Step> steps,
                                                               TestCase::Quiescence quiescence) {
    const auto get_flags = [this](const TestCase::Step& step) -> Cell {
      return (step.is_deferred ? 1 : 0) + (step.ambiguity == TestCase::Ambiguity::Lasting ? 2 : 0) +
             (step.ambiguity == TestCase::Ambiguity::UntilObserved ? 8 : 0) + (step.is_preempting ? 16 : 0) +
             (conformance::is_unlisted_event(step, suite_.get_label(step)) ? 4 : 0);
    };
    Record key{std::to_underlying(quiescence)};
    for (const TestCase::Step& step : steps) key.insert(key.end(), {step.label, step.race_length, get_flags(step)});
    const auto [cached, is_new] = moves_.try_emplace(std::move(key));
    if (!is_new) return cached->second;
    const std::vector<std::size_t> order = sort_by_specificity(suite_, steps);
    std::vector<const Label*> labels;
    labels.reserve(order.size());
    for (const std::size_t index : order) labels.push_back(&suite_.get_label(steps[index]));
    const auto get_name = [this](const TestCase::Step& step) { return suite_.get_label(step).name; };
    Record record{std::to_underlying(quiescence), routines.add_call(labels), intern_excerpt(get_name(steps.front())),
                  intern_excerpt(join_strings(steps, " or ", get_name)), std::ssize(steps)};
    for (const auto [index, label] : std::views::zip(order, labels)) {
      // The runtime compares labels by their texts, so those of a move with several steps are not truncated.
      record.insert(record.end(), {steps.size() == 1 ? intern_excerpt(get_name(steps[index]))
                                                     : data.intern_text(get_name(steps[index])),
                                   label->action->is_event ? routines.add_event_match(*label) : TableData::none,
                                   steps[index].race_length, get_flags(steps[index])});
    }
    return cached->second = {data.intern_record(record), order};
  }

  const conformance::Suite& suite_;
  Record tests_;
  std::map<Record, std::pair<Cell, std::vector<std::size_t>>> moves_;
  std::map<std::pair<StateId, const Label*>, Cell> targets_;
};

}  // namespace

TableCode generate_test_tables(const StepCodeGenerator& steps, const FrameworkSyntax& syntax,
                               std::span<const TableTest> tests) {
  TableTestWriter writer(steps, syntax);
  for (const TableTest& test : tests) writer.add_test(test);
  writer.add_header();

  std::vector<std::string> fixture =
      steps.generate_fixture(std::vector(std::from_range, std::views::transform(tests, &TableTest::test)));
  if (steps.suite.has_events)
    fixture.insert(fixture.end(), {"cordon::Event cordon_event;", "bool cordon_should_bind = false;"});
  std::string routines;
  std::string cases;
  for (const auto [number, body] : std::views::enumerate(writer.routines.bodies)) {
    routines +=
        fmt::format("\n  int routine{}([[maybe_unused]] const long long* cordon_record) {{\n{}  }}\n", number, *body);
    cases += fmt::format("      case {0}: return routine{0}(cordon_record);\n", number);
  }
  std::ostringstream data;
  writer.data.write_chunks(data);
  return {
      .data = std::move(data).str(),
      .code = std::string(get_table_runtime()) + writer.data.generate_enum_conversions() +
              fmt::format(system_template, fmt::arg("has_events", steps.suite.has_events),
                          fmt::arg("fixture", join_strings(fixture, "",
                                                           [](const std::string& line) { return "  " + line + '\n'; })),
                          fmt::arg("routines", routines), fmt::arg("cases", cases),
                          fmt::arg("fail", fmt::format(fmt::runtime(syntax.fail), "verdict.message")),
                          fmt::arg("inconclusive", fmt::format(fmt::runtime(syntax.inconclusive),
                                                               R"("inconclusive: " + verdict.message)")))};
}

}  // namespace cordon::formats
