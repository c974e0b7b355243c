#include "conformance/history.hpp"

#include "support/error.hpp"
#include "value/packing.hpp"

namespace cordon::conformance {
namespace {

using Candidate = ModelTracker::Candidate;
using Candidates = ModelTracker::Candidates;
using ItemKind = History::Item::Kind;

class HistoryReplay {
 public:
  HistoryReplay(UnslicedModels& models, const AdapterInterface& adapter_interface, const History& history)
      : models_(models),
        adapter_interface_(adapter_interface),
        history_(history),
        tracker_(models, adapter_interface, true) {}

  bool is_refuted(const std::vector<State>& initial_states, Mismatch mismatch) {
    add_initial_candidates(initial_states);
    const std::size_t mismatch_start = find_mismatch_start(mismatch);
    for (std::size_t index = 0; index < history_.items.size(); ++index) {
      // This happens if the scenario's code has changed the models' data, which the replay does not repeat.
      if (candidates_.empty() && index <= mismatch_start) return false;
      is_unspecified_ = false;
      follow_item(history_.items[index], index >= mismatch_start && mismatch == Mismatch::QuiescentObserver);
    }
    if (mismatch != Mismatch::MissingEvent) return candidates_.empty() && !is_unspecified_;
    return !candidates_.empty() && std::ranges::all_of(candidates_, [this](const Candidate& candidate) {
      const StateView state = candidate.state.to_view();
      return !models_.get_generator().evaluate_state(state).is_model_accepting &&
             !models_.get_events(state)->responses.empty();
    });
  }

  std::optional<FreeInputDependence> find_dependence(const std::vector<State>& initial_states) {
    using enum FreeInputDependence::Verdict;
    add_initial_candidates(initial_states);
    std::optional<FreeInputDependence> dependence;
    try {
      for (const History::Item& item : history_.items) {
        if (const Label* step = dependence ? nullptr : find_dependent_step(item))
          dependence = {step->action->is_event ? step->format_step() : step->format_call()};
        is_unspecified_ = false;
        follow_item(item, false);
        if (!candidates_.empty()) continue;
        if (dependence) dependence->verdict = is_unspecified_ ? Unknown : Refuted;
        break;
      }
    } catch (const std::runtime_error&) {
      // A model has failed, an input has no value in the model, or there are too many candidates.
      if (dependence) dependence->verdict = Unknown;
    }
    return dependence;
  }

 private:
  void add_initial_candidates(const std::vector<State>& initial_states) {
    const ResultMatcher matcher(models_.labels.get_tolerance(), {}, [](std::uint32_t /*number*/) { return "?"; });
    for (const State& state : initial_states) candidates_.push_back({state, matcher});
  }

  /// Returns the actual step of `item` if its rule depends on a free input, and null otherwise.
  const Label* find_dependent_step(const History::Item& item) {
    if (item.kind == ItemKind::Event) {
      const Label& event = history_.events[item.index].actual;
      Candidates sources = candidates_;
      std::erase_if(sources, [&](const Candidate& candidate) { return candidate.event_count != item.index; });
      return tracker_.depends_on_free_input(sources, event, nullptr) ? &event : nullptr;
    }
    if (item.kind != ItemKind::Call || item.call == nullptr || item.index == History::no_label ||
        item.call->fired_models == 0 || std::ranges::none_of(item.call->slots, &Value::contains_symbolic))
      return nullptr;
    const Label& call = history_.actual_labels[item.index];
    return tracker_.depends_on_free_input(candidates_, call, item.call) ? &call : nullptr;
  }

  /// Returns the index of the first item that `mismatch` is about.
  std::size_t find_mismatch_start(Mismatch mismatch) const {
    std::size_t index = history_.items.size();
    if (mismatch == Mismatch::MissingEvent) return index;
    if (mismatch == Mismatch::Step) return index - 1;
    while (index > 0 && history_.items[index - 1].kind == ItemKind::Observer) --index;
    return index;
  }

  void follow_item(const History::Item& item, bool is_quiescent) {
    switch (item.kind) {
      case ItemKind::Call:
        follow_call(item.index == History::no_label ? *item.call : history_.actual_labels[item.index]);
        break;
      case ItemKind::Event: require_event(item.index); break;
      case ItemKind::Observer: {
        const Label& actual = history_.actual_labels[item.index];
        compare_observer(actual.action->id - adapter_interface_.action_count, actual.get_result(), is_quiescent);
        break;
      }
      case ItemKind::PackedObservers: {
        Bytes bytes = item.packed_observers;
        for (const auto [index, observer] : std::views::enumerate(adapter_interface_.get_observers()))
          compare_observer(index, decode_value(unpack_sized_bytes(bytes), *observer.result_type), false);
        break;
      }
    }
  }

  /// Returns the runs that continue `candidate` with its next event.
  Candidates follow_next_event(Candidate candidate) {
    const Label& event = history_.events[candidate.event_count].actual;
    ++candidate.event_count;
    if (!adapter_interface_.modelled_actions.contains(event.action->id)) return {std::move(candidate)};
    return tracker_.follow_step({&candidate, 1}, event).targets;
  }

  void follow_call(const Label& actual) {
    for (std::size_t index = 0; index < candidates_.size(); ++index) {
      const std::size_t event_index = candidates_[index].event_count;
      if (event_index == history_.events.size() || history_.events[event_index].first_possible_call > call_count_)
        continue;
      for (Candidate& next : follow_next_event(candidates_[index]))
        ModelTracker::add_candidate(candidates_, std::move(next));
    }
    ++call_count_;
    if (actual.fired_models == 0) return;
    ModelTracker::StepResult result = tracker_.follow_step(candidates_, actual);
    candidates_ = std::move(result.targets);
    is_unspecified_ = result.is_unspecified;
  }

  void require_event(std::size_t event_index) {
    for (Candidate& candidate : std::exchange(candidates_, {})) {
      if (candidate.event_count > event_index) {
        ModelTracker::add_candidate(candidates_, std::move(candidate));
        continue;
      }
      for (Candidate& next : follow_next_event(std::move(candidate)))
        ModelTracker::add_candidate(candidates_, std::move(next));
    }
  }

  void compare_observer(std::size_t observer_index, const Value& actual, bool is_quiescent) {
    for (Candidate& candidate : std::exchange(candidates_, {})) {
      const std::array states{candidate.state.to_view()};
      if (candidate.matcher.match_and_bind(models_.get_generator().observe_state(states[0]).items[observer_index],
                                           actual) ||
          (!is_quiescent && std::ranges::contains(models_.find_unstable_observers(states), observer_index)))
        candidates_.push_back(std::move(candidate));
    }
  }

  UnslicedModels& models_;
  const AdapterInterface& adapter_interface_;
  const History& history_;
  ModelTracker tracker_;
  Candidates candidates_;
  std::size_t call_count_ = 0;
  bool is_unspecified_ = false;  ///< The last item is a call that some candidate did not allow.
};

}  // namespace

bool is_refuted(UnslicedModels& models, const AdapterInterface& adapter_interface,
                const std::vector<State>& initial_states, const History& history, Mismatch mismatch) {
  // A model need not work in the states that its filters exclude, and the candidates may be too many.
  try {
    return HistoryReplay(models, adapter_interface, history).is_refuted(initial_states, mismatch);
  } catch (const ModelFailure&) {
    return false;
  } catch (const Error&) {
    return false;
  }
}

std::optional<FreeInputDependence> find_free_input_dependence(UnslicedModels& models,
                                                              const AdapterInterface& adapter_interface,
                                                              const std::vector<State>& initial_states,
                                                              const History& history) {
  return HistoryReplay(models, adapter_interface, history).find_dependence(initial_states);
}

}  // namespace cordon::conformance
