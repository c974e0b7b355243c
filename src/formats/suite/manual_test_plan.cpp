// Writes the manual test plan and the requirements matrix, as HTML or CSV.

#include <fmt/format.h>

#include <boost/algorithm/string/replace.hpp>
#include <ostream>
#include <set>

#include "formats/step_text.hpp"
#include "formats/suite/suite_formats.hpp"
#include "support/text.hpp"

namespace cordon::formats {

using conformance::TestCase;

namespace {

using TableRow = std::vector<std::string>;

constexpr const char* html_page_header = R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{0}</title>
<style>
:root {{ color-scheme: light dark; }}
body {{ font: 15px/1.4 system-ui, sans-serif; margin: 2rem; }}
table {{ border-collapse: collapse; margin-bottom: 2rem; }}
th, td {{ border: 1px solid #8888; padding: 0.3rem 0.6rem; text-align: left; vertical-align: top; }}
th {{ background: #8882; }}
h2 {{ break-after: avoid; }}
</style>
</head>
<body>
<h1>{0}</h1>
)";

/// A spreadsheet would evaluate a cell that starts like a formula, so such a cell is prefixed with an apostrophe.
std::string escape_csv_cell(const std::string& cell) {
  std::string text = escape_unprintable(cell);
  const std::size_t first_index = text.find_first_not_of(' ');
  const bool is_number =
      text.size() > 1 && text[0] == '-' && text.find_first_not_of("0123456789.", 1) == std::string::npos;
  if (first_index != std::string::npos && std::string_view("=+-@").contains(text[first_index]) && !is_number)
    text.insert(0, 1, '\'');
  return text.find_first_of(",;\"") == std::string::npos ? text
                                                         : '"' + boost::replace_all_copy(text, "\"", "\"\"") + '"';
}

class TableWriter {
 public:
  TableWriter(TableFormat format, const std::string& title, std::ostream& out)
      : is_html_(format == TableFormat::Html), out_(out) {
    // Excel needs a byte-order mark to read CSV as UTF-8.
    out << (is_html_ ? fmt::format(html_page_header, escape_html(escape_unprintable(title))) : "\xEF\xBB\xBF");
  }

  /// Starts a section. HTML has a table for each section, and CSV has one table whose first column names the section.
  void start_section(const std::string& kind, const std::string& name, const TableRow& headers) {
    if (is_html_)
      out_ << (has_table_ ? "</table>\n" : "")
           << (kind.empty() ? "" : "<h2>" + escape_html(escape_unprintable(name)) + "</h2>\n") << "<table>\n";
    section_ = kind;
    if (is_html_ || !has_table_) add_row(headers, "th");
    section_ = name;
    has_table_ = true;
  }

  void add_row(const TableRow& cells, const char* tag = "td") {
    if (!is_html_) {
      out_ << (section_.empty() ? "" : escape_csv_cell(section_) + ',') << join_strings(cells, ",", escape_csv_cell)
           << "\r\n";
      return;
    }
    out_ << "<tr>" << join_strings(cells, "", [&](const std::string& cell) {
      return fmt::format("<{0}>{1}</{0}>", tag, escape_html(escape_unprintable(cell)));
    }) << "</tr>\n";
  }

  void finish() { out_ << (is_html_ ? "</table>\n</body>\n</html>\n" : ""); }

 private:
  bool is_html_;
  std::ostream& out_;
  std::string section_;
  bool has_table_ = false;
};

std::string format_expectation(const LabelTable::Entry& label) {
  const std::string response = label.action->is_event ? label.name : label.format_response();
  return label.fresh_handles.empty() ? response
                                     : fmt::format("{} (note the real value for which {} now stands)", response,
                                                   join_strings(label.fresh_handles, " and ", to_text));
}

std::string format_observations(const conformance::Suite& suite, StateId state) {
  if (state == no_state) return {};
  const conformance::Suite::ExpectedState expected_state = suite.get_expected_state(state);
  return format_state_data(expected_state.observer_values) +
         (expected_state.unstable_observers.empty() ? "" : ", unless an event follows");
}

std::string format_continuation(const TestCase::Step& step) {
  return step.is_deferred ? "keep the event for a later step, and make the call" : format_next_step(step.next_node);
}

std::string format_instruction(const TestCase& test, std::size_t node_index, const Label& label, bool has_events) {
  if (!label.action->is_event) return (has_events ? "If no event came: " : "") + label.format_call();
  return test.nodes[node_index].quiescence == TestCase::Quiescence::Fails ? "Wait for an event"
                                                                          : "See whether an event comes";
}

}  // namespace

void write_manual_test_plan(const conformance::Suite& suite, TableFormat format, std::ostream& out) {
  TableWriter writer(format, "Tests of " + suite.machine_name, out);
  for (const TestCase& test : suite.tests) {
    writer.start_section("Test", test.name, {"Step", "Do", "Expect", "Check", "Then", "Requirements", "Outcome"});
    if (const std::string observed = format_observations(suite, test.initial_state); !observed.empty()) {
      writer.add_row({"0", "Start afresh", "", observed, "", "", ""});
    }
    for (std::size_t node_index = 0; node_index < test.nodes.size(); ++node_index) {
      const std::span<const TestCase::Step> steps = test.get_steps(node_index);
      const auto event_count = static_cast<std::size_t>(std::ranges::count_if(
          steps, [&](const TestCase::Step& step) { return suite.get_label(step).action->is_event; }));
      for (const TestCase::Step& step : steps) {
        const LabelTable::Entry& label = suite.get_label(step);
        writer.add_row({std::to_string(node_index + 1) + (&step == steps.data() ? "" : " or"),
                        format_instruction(test, node_index, label, event_count > 0), format_expectation(label),
                        format_observations(suite, step.state), test.has_branches() ? format_continuation(step) : "",
                        join_strings(label.requirements), ""});
      }
      if (event_count == steps.size() && test.nodes[node_index].quiescence != TestCase::Quiescence::Fails) {
        writer.add_row({std::to_string(node_index + 1) + " or", "", "no event", "",
                        format_next_step(test.nodes[node_index].quiescence == TestCase::Quiescence::Inconclusive
                                             ? TestCase::inconclusive
                                             : TestCase::end),
                        "", ""});
      }
    }
  }
  writer.finish();
}

void write_requirements_matrix(const conformance::Suite& suite, TableFormat format, std::ostream& out) {
  std::map<std::string, std::set<const TestCase*>> tests_by_requirement;
  TableRow headers{"Requirement", "Tests"};
  for (const TestCase& test : suite.tests) {
    headers.push_back(test.name);
    for (const std::string& requirement : suite.collect_requirements(test))
      tests_by_requirement[requirement].insert(&test);
  }
  TableWriter writer(format, "Requirements of " + suite.machine_name, out);
  writer.start_section("", "", headers);
  for (const auto& [requirement, tests] : tests_by_requirement) {
    TableRow cells{requirement, std::to_string(tests.size())};
    for (const TestCase& test : suite.tests) cells.emplace_back(tests.contains(&test) ? "x" : "");
    writer.add_row(cells);
  }
  writer.finish();
}

}  // namespace cordon::formats
