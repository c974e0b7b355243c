#include "formats/step_text.hpp"

#include <algorithm>
#include <mustache.hpp>

#include "formats/suite/suite_formats.hpp"
#include "support/text.hpp"
#include "value/state_diff.hpp"

namespace cordon::formats {

std::string format_state_data(const std::vector<Value>& candidate_states) {
  std::vector<std::string> texts;
  for (const Value& data : candidate_states) {
    if (std::string text = join_strings(format_fields(data)); !std::ranges::contains(texts, text))
      texts.push_back(std::move(text));
  }
  return join_strings(texts, " or ");
}

std::string format_next_step(std::uint32_t next) {
  if (next == conformance::TestCase::inconclusive) return "the test is inconclusive";
  return next == conformance::TestCase::end || next == conformance::TestCase::open_end
             ? "the test passes"
             : "go to step " + std::to_string(next + 1);
}

std::string escape_html(std::string_view text) { return kainjow::mustache::html_escape(std::string(text)); }

bool has_checks(const conformance::Suite& suite) {
  const auto is_checked = [](const Label* label) {
    const auto outputs = std::span(label->slots).subspan(label->action->get_output_slot(0));
    // B-threads have no results, and leave all checks to their adapter.
    return label->action->is_event || !label->requesting_threads.empty() ||
           !std::ranges::all_of(outputs, &Value::is_wildcard);
  };
  return std::ranges::any_of(suite.collect_used_labels(), is_checked) || !suite.observers.empty();
}

}  // namespace cordon::formats
