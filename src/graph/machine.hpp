#pragma once

#include <cordon/abi/interface.hpp>
#include <functional>
#include <memory>
#include <optional>
#include <stdexcept>

#include "graph/action.hpp"

namespace cordon::inline graph {

/// A state of a Machine: a position in its scenario and the packed data of its models. Only the Machine can interpret
/// them.
struct StateView {
  std::uint32_t position = 0;
  Bytes data;

  bool operator==(const StateView&) const = default;
};

struct State {
  std::uint32_t position = 0;
  std::string data;

  StateView to_view() const { return {position, data}; }
  auto operator<=>(const State&) const = default;
};

inline State copy_state(StateView state) { return {state.position, std::string(state.data)}; }

inline std::vector<StateView> to_views(std::span<const State> states) {
  std::vector<StateView> views;
  views.reserve(states.size());
  for (const State& state : states) views.push_back(state.to_view());
  return views;
}

struct Successor {
  /// This is the `size` of a step that does not change the data.
  static constexpr std::uint32_t unchanged_data = Outcome::unchanged_state;

  LabelId label;
  std::uint32_t position;
  std::uint32_t offset;
  std::uint32_t size;
};

/// The steps from one or more states. Each refers to the data of its target by an offset into `data`.
struct Successors {
  Buffer<Successor> steps;
  Buffer<char> data;
  std::uint64_t filtered_count = 0;  ///< This many steps were removed by a model's filter.

  StateView get_target(const Successor& step, StateView source) const {
    if (step.size == Successor::unchanged_data) return {step.position, source.data};
    return {step.position, {data.begin() + step.offset, step.size}};
  }
  void clear() {
    steps.clear();
    data.clear();
    filtered_count = 0;
  }
};

/// The properties that hold in a state.
struct StateProperties {
  bool is_accepting = false;
  bool is_model_accepting = true;
  bool is_at_depth_limit = false;      ///< A `bounded exploration` construct ends here.
  const std::string* error = nullptr;  ///< Equal violations have the same pointer, which lives as long as the Machine.
  std::uint64_t goal_mask = 0;         ///< It has a bit for each of Machine::get_goals that the state meets.
};

/// A condition of a state that a run must not keep forever.
struct LivenessObligation {
  std::string key;             ///< It is equal in all states that have this obligation.
  std::string description;     ///< An example is "the thread 'ack' stays at 'hot wait for Ack'".
  bool is_from_start = false;  ///< If true, only a run that has had it since the start violates it.

  auto operator<=>(const LivenessObligation&) const = default;
};

/// Reports that a model's code threw an exception, failed an assertion, crashed or timed out.
struct ModelFailure : std::runtime_error {
  using std::runtime_error::runtime_error;
  std::string failed_call;  ///< It names the call or the condition that failed, if that is known.
  std::string_view hint = "fix the model; a rule may need a guard, as in .when<&Model::Condition>()";
};

/// Computes the successors of a Machine's states. Each thread needs its own. Its methods may throw a ModelFailure.
class SuccessorGenerator {
 public:
  virtual ~SuccessorGenerator() = default;

  /// Appends the steps of `state` to `successors`, always in the same order. An error state has none.
  virtual StateProperties expand_state(const StateView& state, Successors& successors) = 0;
  /// The calls of one action that the scenario offers in a state, whether or not the guards allow them.
  struct CallGroup {
    std::uint32_t action_id;
    std::uint32_t call_count;
  };
  /// Selects a call by its index in the concatenation of the groups.
  using CallSelector = std::function<std::uint32_t(std::span<const CallGroup>)>;
  /// Appends the steps of the one call that `select_call` selects, at a cost that does not depend on the other calls.
  /// Returns nothing if `state` does not support that.
  virtual std::optional<StateProperties> expand_call(StateView state, const CallSelector& select_call,
                                                     Successors& successors) = 0;
  virtual StateProperties evaluate_state(StateView state) = 0;
  /// Returns a Struct of the fields and the probes of the models.
  virtual Value describe_state(StateView state) = 0;
  /// Returns a Struct of the values of the models' observers.
  virtual Value observe_state(StateView state) = 0;
  /// Appends the packed value of each observer to `values`, after its size.
  virtual void observe_packed(StateView state, std::string& values) = 0;
  virtual std::vector<LivenessObligation> get_obligations(StateView state) = 0;

  // A slice may omit steps that the models allow. The remaining methods ignore the scenario and the filters.
  struct Response {
    LabelId label;
    std::string data;  ///< This is the data after the step.
  };
  /// Returns each response to `call` that is allowed by those of its `fired_models` that have a rule for it. An `out`
  /// parameter starts at the value in its input slot, or at its default value if that is a wildcard.
  virtual std::vector<Response> get_responses(StateView state, const Label& call) = 0;
  /// An event whose guards without parameters hold, and for one of whose inputs the models give no domain.
  struct OpenEvent {
    LabelId label;                 ///< Its arguments are wildcards.
    std::vector<Row> listed_rows;  ///< These are the inputs that the configs list, which have been tried.
    bool is_constrained;           ///< The models reject one of `listed_rows`.
  };
  struct AllowedEvents {
    std::vector<Response> responses;
    std::vector<OpenEvent> open_events;  ///< The models may also allow these, with other arguments.
    /// These are all the inputs of the events that have a free input, whether or not a rule has accepted them.
    std::vector<LabelId> free_events = {};
  };
  virtual AllowedEvents get_events(StateView state) = 0;
  /// Returns the steps that never reach the system under test.
  virtual std::vector<Response> get_internal_steps(StateView state) = 0;
  /// Returns the symbolic values that the scenario's variables hold. A fresh one never has the number of one of them.
  virtual std::span<const Value> get_retained_values(StateView /*state*/) { return {}; }
};

/// A labelled transition system whose states are computed on demand.
class Machine {
 public:
  virtual ~Machine() = default;

  virtual std::vector<State> get_initial_states() = 0;
  virtual std::unique_ptr<SuccessorGenerator> make_successor_generator() = 0;
  virtual LabelTable& get_labels() = 0;
  /// Returns the descriptions of the models' `sometimes` conditions.
  virtual std::vector<std::string> get_goals() const = 0;

  /// The choices that the models have left to the system so far, whether or not the slice keeps them.
  struct Nondeterminism {
    bool has_events;
    bool has_choices;  ///< Some call may have several responses.
    bool has_accepting_condition;
  };
  virtual Nondeterminism get_nondeterminism() const = 0;

  /// The liveness properties that the models declare.
  struct Liveness {
    bool has_obligations = false;
    bool must_reach_acceptance = false;  ///< Every state must be able to reach an accepting one.
  };
  virtual Liveness get_liveness() const = 0;
};

}  // namespace cordon::inline graph
