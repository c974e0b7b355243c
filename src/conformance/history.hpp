// A test expects one order of events and calls, in the states of its slice. Where the system may have taken another
// order, or left the slice unobserved, a mismatch proves nothing until the models have refuted the whole history.
#pragma once

#include "conformance/model_tracker.hpp"

namespace cordon::conformance {

/// Records what one test has observed.
struct History {
  static constexpr std::uint32_t no_label = UINT32_MAX;

  struct Item {
    enum class Kind : std::uint8_t { Call, Event, Observer, PackedObservers };

    Kind kind;
    /// For an Event, it indexes `events`. Otherwise it indexes `actual_labels`, or is `no_label` if the system has
    /// responded exactly as `call` says.
    std::uint32_t index = no_label;
    const Label* call = nullptr;
    Bytes packed_observers = {};
  };
  struct Event {
    Label actual;
    std::size_t first_possible_call;  ///< The event may have preceded this call and any later one.
  };

  void clear() {
    items.clear();
    actual_labels.clear();
    events.clear();
  }

  std::vector<Item> items;  ///< They are in the order of the test.
  std::vector<Label> actual_labels;
  std::vector<Event> events;  ///< They are in the order of their arrival, and include those that are still queued.
};

/// Says what a test did not expect. It is about the end of the history.
enum class Mismatch : std::uint8_t {
  Step,               ///< It is the last call or event.
  Observer,           ///< It is an observer after the last step.
  QuiescentObserver,  ///< It is such an observer, and no event has followed.
  MissingEvent,
};

/// Returns true only if no run of the models from one of `initial_states` explains `history`, in any order that its
/// events may have had, although some run explains it up to `mismatch`.
bool is_refuted(UnslicedModels& models, const AdapterInterface& adapter_interface,
                const std::vector<State>& initial_states, const History& history, Mismatch mismatch);

/// Describes a step in which a rule depends on an input that the slice has treated as free.
struct FreeInputDependence {
  enum class Verdict : std::uint8_t {
    Explained,  ///< With the concrete input, some run of the models explains the whole history.
    Refuted,
    Unknown,
  };

  std::string step;
  Verdict verdict = Verdict::Explained;
};

/// Replays `history` with its concrete values, and returns its first step whose rule depends on a free input.
std::optional<FreeInputDependence> find_free_input_dependence(UnslicedModels& models,
                                                              const AdapterInterface& adapter_interface,
                                                              const std::vector<State>& initial_states,
                                                              const History& history);

}  // namespace cordon::conformance
