#include <fmt/format.h>

#include <algorithm>

#include "formats/cpp/test_layouts.hpp"
#include "formats/step_text.hpp"
#include "support/text.hpp"

namespace cordon::formats {

using conformance::Suite;
using conformance::TestCase;

namespace {

constexpr std::size_t max_branch_depth = 4;
constexpr std::size_t max_extra_steps = 40;
constexpr std::size_t max_log_message_length = 400;

/// Returns whether the observers have one value each in `state`, whatever event may come.
bool has_fixed_observers(const Suite& suite, StateId state) {
  if (state == no_state || suite.observers.empty()) return true;
  const Suite::ExpectedState expected_state = suite.get_expected_state(state);
  const std::vector<Value>& values = expected_state.observer_values;
  return expected_state.unstable_observers.empty() && std::ranges::count(values, values.front()) == std::ssize(values);
}

bool has_plain_steps(const Suite& suite, std::span<const TestCase::Step> steps) {
  std::set<std::string_view> names;
  return std::ranges::all_of(steps, [&](const TestCase::Step& step) {
    const LabelTable::Entry& label = suite.get_label(step);
    return step.ambiguity == TestCase::Ambiguity::None && !conformance::is_unlisted_event(step, label) &&
           names.insert(label.name).second && has_fixed_observers(suite, step.state);
  });
}

bool fits_inline(const Suite& suite, const TestCase& test, std::uint32_t node_index, std::size_t depth,
                 std::size_t& step_budget) {
  while (node_index < test.nodes.size()) {
    const std::span<const TestCase::Step> steps = test.get_steps(node_index);
    if (step_budget < steps.size() || !has_plain_steps(suite, steps) ||
        test.nodes[node_index].quiescence == TestCase::Quiescence::Inconclusive)
      return false;
    step_budget -= steps.size();
    const bool is_event = suite.get_label(steps.front()).action->is_event;
    if (steps.size() == 1 && (!is_event || test.nodes[node_index].quiescence == TestCase::Quiescence::Fails)) {
      node_index = steps.front().next_node;
      continue;
    }
    const auto can_inline_branch = [&](const TestCase::Step& step) {
      const Label& label = suite.get_label(step);
      return label.action->is_event == is_event && !label.get_result().is(Value::Kind::Thrown) &&
             fits_inline(suite, test, step.next_node, depth + 1, step_budget);
    };
    return depth < max_branch_depth && std::ranges::all_of(steps, can_inline_branch);
  }
  return true;
}

class InlineTestWriter {
 public:
  InlineTestWriter(const StepCodeGenerator& steps, const FrameworkSyntax& syntax, const TestCase& test)
      : steps_(steps), suite_(steps.suite), syntax_(syntax), test_(test) {}

  std::string write_test() {
    const TestCase* const single_test = &test_;
    for (const std::string& declaration : steps_.generate_fixture({&single_test, 1})) write_line(declaration);
    write_observer_checks(suite_.get_expected_state(test_.initial_state), "0");
    write_steps(0, 1);
    return std::move(text_);
  }

 private:
  void write_line(const std::string& statement) { text_ += std::string(2 * depth_, ' ') + statement + '\n'; }
  void write_macro(const char* format_string, const std::string& first, const std::string& second = {}) {
    write_line(fmt::format(fmt::runtime(format_string), first, second));
  }

  /// A macro would treat a comma between braces as the end of an argument.
  static std::string parenthesize_commas(const std::string& code) {
    return !code.contains(',') ? code : '(' + code + ')';
  }

  void write_checks(const std::vector<Check>& checks) {
    const bool is_variadic = std::string_view(syntax_.require_equal).contains("==");
    for (const Check& check : checks) {
      if (check.kind == Check::Kind::Bind) write_line(check.left + ';');
      if (check.kind == Check::Kind::Condition)
        write_macro(syntax_.require, is_variadic ? check.left : parenthesize_commas(check.left));
      if (check.kind == Check::Kind::Equal)
        write_macro(syntax_.require_equal, is_variadic ? check.left : parenthesize_commas(check.left),
                    is_variadic ? check.right : parenthesize_commas(check.right));
    }
  }

  /// Writes `call` and `checks` of its result. The result is stored in `variable` unless only the first check uses it.
  void write_call_with_checks(const std::string& call, const std::string& variable, const std::vector<Check>& checks,
                              bool has_result) {
    std::ptrdiff_t use_count = 0;
    for (const Check& check : checks) use_count += std::ranges::count(check.left, *StepCodeGenerator::placeholder);
    const bool is_inline = use_count == 1 && checks.front().left.contains(StepCodeGenerator::placeholder);
    if (use_count == 0) write_line(has_result ? "static_cast<void>(" + call + ");" : call + ';');
    if (use_count > 0 && !is_inline) write_line(fmt::format("const auto {} = {};", variable, call));
    write_checks(replace_placeholder(checks, is_inline ? call : variable));
  }

  void write_observer_checks(const Suite::ExpectedState& expected_state, const std::string& suffix) {
    const Value& values = expected_state.observer_values.front();
    for (std::size_t index = 0; index < values.items.size(); ++index) {
      const std::string& name = values.fields[index];
      const StepCodeGenerator::Observation observation = steps_.generate_observation(index, name, values.items[index]);
      write_call_with_checks(observation.call, to_lowercase(to_cpp_identifier(name)) + "_seen" + suffix,
                             observation.checks, true);
    }
  }

  void write_step_log(std::size_t step_number, const TestCase::Step& step) {
    const std::string data =
        step.state == no_state ? "" : format_state_data(suite_.get_expected_state(step.state).data);
    write_macro(syntax_.log_message,
                to_cpp_string(truncate_text(fmt::format("step {}: {}{}{}", step_number, suite_.get_label(step).name,
                                                        data.empty() ? "" : ", then ", data),
                                            max_log_message_length)));
  }

  void write_state_checks(const TestCase::Step& step, const std::string& suffix) {
    if (step.state == no_state) return;
    const Suite::ExpectedState expected_state = suite_.get_expected_state(step.state);
    write_checks(StepCodeGenerator::generate_distinctness_checks(suite_.get_label(step), expected_state));
    write_observer_checks(expected_state, suffix);
  }

  void write_quiescence_check(TestCase::Quiescence quiescence) {
    if (suite_.has_events)
      write_checks({{Check::Kind::Equal, fmt::format("events.next({}).text()", steps_.get_timeout_ms(quiescence)),
                     "\"no event\""}});
  }

  /// Writes the code that waits for the node's event or prepares its call. Returns the call expression, if there is
  /// one.
  std::string begin_step(std::uint32_t node_index, const std::string& suffix) {
    const Label& label = suite_.get_label(test_.get_steps(node_index).front());
    if (label.action->is_event) {
      write_line(fmt::format("const cordon::Event event{} = events.next({});", suffix,
                             steps_.get_timeout_ms(test_.nodes[node_index].quiescence)));
      write_macro(syntax_.log_message, fmt::format("\"the system sent \" + event{}.text()", suffix));
      return {};
    }
    write_quiescence_check(TestCase::Quiescence::NoWait);
    const StepCodeGenerator::CallCode call = steps_.generate_call(label, suffix);
    for (const std::string& declaration : call.output_declarations) write_line(declaration);
    return call.expression;
  }

  void write_steps(std::uint32_t node_index, std::size_t step_number) {
    for (; node_index < test_.nodes.size(); ++step_number) {
      const TestCase::Step& step = test_.get_steps(node_index).front();
      const Label& label = suite_.get_label(step);
      const std::string suffix = std::to_string(step_number);
      if (test_.get_steps(node_index).size() > 1 ||
          (label.action->is_event && test_.nodes[node_index].quiescence != TestCase::Quiescence::Fails)) {
        write_branch(node_index, step_number);
        return;
      }
      write_step_log(step_number, step);
      const std::string call = begin_step(node_index, suffix);
      if (label.action->is_event) {
        write_checks(steps_.generate_response_checks(label, "event" + suffix, suffix));
      } else if (label.get_result().is(Value::Kind::Thrown)) {
        write_macro(syntax_.require_throws, parenthesize_commas(call), label.get_result().text);
      } else {
        write_call_with_checks(call, "result" + suffix,
                               steps_.generate_response_checks(label, StepCodeGenerator::placeholder, suffix),
                               label.action->has_result);
      }
      write_state_checks(step, suffix);
      node_index = step.next_node;
    }
    if (node_index == TestCase::end) write_quiescence_check(TestCase::Quiescence::Allowed);
    if (node_index == TestCase::inconclusive)
      write_macro(syntax_.inconclusive,
                  "\"inconclusive: the model allows this step, but the slice does not go on from it\"");
  }

  void write_branch(std::uint32_t node_index, std::size_t step_number) {
    const std::span<const TestCase::Step> steps = test_.get_steps(node_index);
    const Action& action = *suite_.get_label(steps.front()).action;
    const std::string suffix = std::to_string(step_number);
    const std::string result = (action.is_event ? "event" : "result") + suffix;
    const std::string call = begin_step(node_index, suffix);
    if (!action.is_event) write_line(action.has_result ? fmt::format("const auto {} = {};", result, call) : call + ';');
    const char* keyword = "if";
    for (const std::size_t index : sort_by_specificity(suite_, steps)) {
      std::vector<Check> checks = steps_.generate_response_checks(suite_.get_label(steps[index]), result, suffix);
      const auto remaining_checks = std::ranges::stable_partition(checks, &Check::is_selector);
      write_line(fmt::format("{} ({}) {{", std::exchange(keyword, "} else if"),
                             to_conjunction({checks.begin(), remaining_checks.begin()})));
      ++depth_;
      write_step_log(step_number, steps[index]);
      write_checks({remaining_checks.begin(), remaining_checks.end()});
      write_state_checks(steps[index], suffix);
      write_steps(steps[index].next_node, step_number + 1);
      --depth_;
    }
    write_line(action.is_event && test_.nodes[node_index].quiescence != TestCase::Quiescence::Fails
                   ? fmt::format("}} else if (!{}.name.empty()) {{", result)
                   : "} else {");
    ++depth_;
    const std::string allowed =
        join_strings(steps, " or ", [&](const TestCase::Step& step) { return suite_.get_label(step).name; });
    const std::string message =
        to_cpp_string(truncate_text(fmt::format("step {}: expected {}", step_number, allowed), max_log_message_length));
    write_macro(syntax_.fail, action.has_result ? fmt::format("{} << \", got \" << {}({})", message,
                                                              syntax_.stringify_function, result)
                                                : message);
    --depth_;
    write_line("}");
  }

  const StepCodeGenerator& steps_;
  const Suite& suite_;
  const FrameworkSyntax& syntax_;
  const TestCase& test_;
  std::string text_;
  std::size_t depth_ = 1;
};

}  // namespace

bool can_inline_test(const Suite& suite, const TestCase& test) {
  std::size_t step_budget = test.planned_step_count + max_extra_steps;
  // A test that may take no step at all is inconclusive then.
  const bool may_take_no_step = !test.nodes.empty() && suite.get_label(test.steps.front()).action->is_event &&
                                test.nodes.front().quiescence != TestCase::Quiescence::Fails;
  return !may_take_no_step && has_fixed_observers(suite, test.initial_state) &&
         fits_inline(suite, test, 0, 0, step_budget);
}

std::string format_inline_test(const StepCodeGenerator& steps, const FrameworkSyntax& syntax, const TestCase& test) {
  return InlineTestWriter(steps, syntax, test).write_test();
}

}  // namespace cordon::formats
