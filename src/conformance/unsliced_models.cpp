#include "conformance/unsliced_models.hpp"

#include <set>

#include "support/text.hpp"

namespace cordon::conformance {
namespace {

constexpr std::size_t max_cached_event_lists = 20'000;
/// If events alone lead to more states than this, every observer counts as unstable.
constexpr std::size_t max_event_closure_size = 256;

}  // namespace

UnslicedModels::UnslicedModels(std::shared_ptr<Machine> source_machine, std::optional<double> tolerance)
    : machine(std::move(source_machine)),
      labels(machine->get_labels(), tolerance),
      generator_(machine->make_successor_generator()),
      has_events_(machine->get_nondeterminism().has_events) {}

std::shared_ptr<const UnslicedModels::AllowedEvents> UnslicedModels::get_events(StateView state) {
  static const auto no_events = std::make_shared<const AllowedEvents>();
  if (!has_events_) return no_events;
  if (events_by_data_.size() == max_cached_event_lists) events_by_data_.clear();
  std::string key = join_strings(generator_->get_retained_values(state), "", to_text) + ';';
  key += state.data;
  std::shared_ptr<const AllowedEvents>& events = events_by_data_[key];
  if (!events) events = std::make_shared<const AllowedEvents>(generator_->get_events(state));
  return events;
}

std::vector<UnslicedModels::Transition> UnslicedModels::get_transitions(StateView state, LabelId label) {
  const ObservableLabel observable = labels[label];
  std::vector<Transition> transitions;
  for (SuccessorGenerator::Response& response : generator_->get_responses(state, *observable.label)) {
    // The scenario may have refined an argument that the rule leaves free.
    if (!observable.is_event() ||
        std::ranges::equal(labels[response.label].label->slots, observable.label->slots, subsumes))
      transitions.push_back({response.label, {state.position, std::move(response.data)}});
  }
  return transitions;
}

bool UnslicedModels::has_unknown_events(const AllowedEvents& events) {
  return std::ranges::any_of(events.open_events, [](const auto& event) { return event.listed_rows.empty(); });
}

void UnslicedModels::mark_unstable_observers(StateView state, std::vector<bool>& is_unstable) {
  const Row values = generator_->observe_state(state).items;
  is_unstable.resize(values.size());
  std::set<std::string> visited{std::string(state.data)};
  std::vector<Bytes> queue{*visited.begin()};
  try {
    for (std::size_t index = 0; index < queue.size() && std::ranges::contains(is_unstable, false); ++index) {
      const StateView current{state.position, queue[index]};
      if (generator_->evaluate_state(current).error != nullptr) continue;
      const std::shared_ptr events = get_events(current);
      if (index == max_event_closure_size || has_unknown_events(*events)) is_unstable.assign(values.size(), true);
      const Row current_values = index == 0 ? values : generator_->observe_state(current).items;
      for (std::size_t i = 0; i < values.size(); ++i) is_unstable[i] = is_unstable[i] || current_values[i] != values[i];
      for (const SuccessorGenerator::Response& response : events->responses) {
        if (const auto [entry, is_new] = visited.insert(response.data); is_new) queue.emplace_back(*entry);
      }
    }
  } catch (const ModelFailure&) {
    // A model need not work in the states that its filters exclude.
    is_unstable.assign(values.size(), true);
  }
}

std::vector<std::size_t> UnslicedModels::find_unstable_observers(std::span<const StateView> states) {
  std::vector<bool> is_unstable;
  for (const StateView state : has_events_ ? states : std::span<const StateView>()) {
    if (generator_->evaluate_state(state).error == nullptr) mark_unstable_observers(state, is_unstable);
  }
  std::vector<std::size_t> indexes;
  for (std::size_t index = 0; index < is_unstable.size(); ++index) {
    if (is_unstable[index]) indexes.push_back(index);
  }
  return indexes;
}

Suite::ExpectedState UnslicedModels::compute_expected_state(std::span<const StateView> states) {
  const bool has_error = std::ranges::any_of(
      states, [this](StateView state) { return generator_->evaluate_state(state).error != nullptr; });
  Suite::ExpectedState expected_state;
  for (const StateView state : states) {
    expected_state.data.push_back(generator_->describe_state(state));
    // An observer may rely on the invariants.
    expected_state.observer_values.push_back(has_error ? Value{.kind = Value::Kind::Struct}
                                                       : generator_->observe_state(state));
  }
  if (!expected_state.observer_values.front().items.empty())
    expected_state.unstable_observers = find_unstable_observers(states);
  return expected_state;
}

std::vector<Value> UnslicedModels::compute_observer_signatures(std::span<const StateView> states) {
  Suite::ExpectedState expected_state = compute_expected_state(states);
  for (Value& values : expected_state.observer_values) {
    values = erase_handles(values);
    for (const std::size_t index : expected_state.unstable_observers) values.items[index] = Value::make_null();
  }
  return std::move(expected_state.observer_values);
}

}  // namespace cordon::conformance
