#include "conformance/suite.hpp"

#include <algorithm>
#include <set>

namespace cordon::conformance {

bool has_unlisted_form(const TestCase::Step& step, const Label& label) {
  return step.next_node == TestCase::inconclusive && step.state == no_state && label.action->is_event &&
         !label.action->parameters.empty() && std::ranges::all_of(label.slots, &Value::is_wildcard);
}

bool is_unlisted_event(const TestCase::Step& step, const Label& label) {
  return label.fired_models == 0 && has_unlisted_form(step, label);
}

std::size_t get_match_rank(const TestCase::Step& step, const Label& label) {
  if (is_unlisted_event(step, label)) return SIZE_MAX;
  std::size_t rank = label.fresh_handles.size();
  for (const Value& value : label.slots) value.for_each([&](const Value& part) { rank += part.is_wildcard() ? 1 : 0; });
  return rank;
}

bool Suite::is_constrained_wildcard(const TestCase::Step& step) const {
  if (listed_events.empty()) return false;
  const Label& label = get_label(step);
  const auto get_action_id = [this](LabelId listed) { return (*labels)[listed].action->id; };
  return is_unlisted_event(step, label) && std::ranges::contains(listed_events, label.action->id, get_action_id);
}

std::size_t Suite::count_planned_steps() const {
  std::size_t count = 0;
  for (const TestCase& test : tests) count += test.planned_step_count;
  return count;
}

std::vector<std::string> Suite::collect_requirements(const TestCase& test) const {
  std::set<std::string> unique_requirements;
  for (const TestCase::Step& step : test.steps) {
    if (step.next_node != TestCase::inconclusive) unique_requirements.insert_range(get_label(step).requirements);
  }
  return {unique_requirements.begin(), unique_requirements.end()};
}

std::vector<const LabelTable::Entry*> Suite::collect_used_labels() const {
  std::vector<const LabelTable::Entry*> result;
  std::vector<bool> seen(labels->size());
  for (const TestCase& test : tests) {
    for (const TestCase::Step& step : test.steps) {
      if (!seen[step.label]) result.push_back(&get_label(step));
      seen[step.label] = true;
    }
  }
  return result;
}

}  // namespace cordon::conformance
