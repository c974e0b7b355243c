#pragma once

// This is the interface between `cordon` and a model. A model's author does not need it.

#include <cordon/abi/buffer.hpp>
#include <cordon/abi/step_annotation.hpp>
#include <cordon/abi/type.hpp>
#include <string>

namespace cordon {

/// The calls of one rule, as `row_count` consecutive rows of packed inputs.
struct CallBatch {
  std::uint32_t rule_index = 0;
  std::uint32_t row_count = 0;
  const char* rows = nullptr;
  std::uint64_t ref_parameter_mask = 0;  ///< Bit i is set if the rows also hold writable parameter i.
  std::size_t byte_count = 0;            ///< This is the total size of `rows`.
};

/// One possible response and next state of a call.
struct Outcome {
  /// This value of `state_size` marks a self-loop, whose next state is not written.
  static constexpr std::uint32_t unchanged_state = 0xFFFFFFFF;

  std::uint32_t call_index;        ///< Calls are numbered across all batches of one `fire_calls`.
  std::uint32_t response_id : 31;  ///< See OutcomeCollector::encode_response.
  std::uint32_t is_accepting : 1;  ///< This describes the next state.
  std::uint32_t state_offset;      ///< The next state starts here in OutcomeCollector::next_states.
  std::uint32_t state_size;
};

/// A call of `cordon::require` or `cordon::disabled` that has disabled a step.
struct BodyGuard {
  const char* file = "";
  std::uint32_t line = 0;       ///< It is 0 if the step was disabled in another way.
  bool is_requirement = false;  ///< The function is `cordon::require`.
};

/// Receives the outcomes of `fire_calls`.
class OutcomeCollector {
 public:
  static constexpr std::uint32_t max_inline_response_size = 3;
  static constexpr std::uint32_t inline_size_shift = 24;

  /// Returns the id of a response, which consists of a call's packed outputs, its result and its annotations. A short
  /// response is stored in the id itself, and a longer one is interned.
  std::uint32_t encode_response(const char* begin, const char* end) {
    const auto size = static_cast<std::uint32_t>(end - begin);
    if (size > max_inline_response_size) return intern_response({begin, size});
    std::uint32_t packed = size << inline_size_shift;
    for (std::uint32_t i = 0; i < size; ++i) packed |= std::uint32_t{static_cast<unsigned char>(begin[i])} << (8 * i);
    return packed;
  }

  /// Returns the lowest number of a handle of `type` that the state does not hold, after skipping `skip_count` of them.
  virtual std::uint32_t find_unused_handle(const Type& type, std::uint32_t skip_count) = 0;

  static constexpr std::uint32_t no_call = 0xFFFFFFFF;
  static constexpr std::uint32_t no_property = 0xFFFFFFFF;

  Buffer<Outcome> entries;
  Buffer<char>* next_states = nullptr;
  bool should_ignore_filters = false;
  std::uint32_t filtered_count = 0;                     ///< This counts the steps that a filter rejected.
  volatile std::uint32_t current_call_index = no_call;  ///< A crash is attributed to this call.
  /// This is the index in ModelDescription::properties of the condition that is being evaluated.
  volatile std::uint32_t current_property_index = no_property;
  BodyGuard last_body_guard;           ///< This is the last one that has disabled a step.
  std::uint32_t body_guard_count = 0;  ///< This counts the steps that the body of a rule has disabled.

 protected:
  ~OutcomeCollector() = default;

 private:
  virtual std::uint32_t intern_response(Bytes response) = 0;
};

/// The values of a model's conditions in one state.
struct ModelEvaluation {
  static constexpr int no_invariant = -1;

  bool is_accepting = true;
  /// This is the index in ModelDescription::properties of the first invariant that fails.
  int violated_invariant = no_invariant;
  std::uint64_t reached_goal_mask = 0;  ///< Bit i is set if the i-th `sometimes` condition holds.
  /// A model that is built into Cordon sets this message instead of `violated_invariant`.
  const std::string* violation = nullptr;
};

/// Executes a model for one search thread, and owns that thread's scratch state.
class ModelInstance {
 public:
  virtual ~ModelInstance() = default;

  virtual void append_initial_state(Buffer<char>& state) = 0;
  /// Evaluates `state` and, unless it is an error state, appends the outcomes of `calls` in the order of the calls.
  virtual ModelEvaluation fire_calls(Bytes state, std::span<const CallBatch> calls, OutcomeCollector& outcomes) = 0;
  /// Appends each domain of the rule in `state` to `values`, packed as a Sequence.
  virtual void append_domains(Bytes state, std::uint32_t rule_index, Buffer<char>& values) = 0;
  /// Appends the packed value of a property in `state` to `value`.
  virtual void read_property(Bytes state, std::uint32_t property_index, Buffer<char>& value) = 0;
  /// Appends the canonical encoding of `state`, whose sets and maps may be in any order.
  virtual void canonicalize_state(Bytes state, Buffer<char>& canonical) = 0;
  /// Appends to `reason` why the first row of `call` is disabled, if it is. If `call` has no rows, only the guards
  /// without parameters are evaluated.
  virtual void explain_disabled(Bytes state, const CallBatch& call, Buffer<char>& reason) = 0;
};

struct ModelDescription {
  struct Parameter {
    const Type* type = nullptr;
    bool is_writable = false;  ///< The parameter is `out`, or `ref` if the signature or Cord declares that.
  };
  struct Domain {
    const char* parameter = nullptr;  ///< It is null for a domain of whole rows, which are Tuples of the inputs.
    const Type* element_type = nullptr;
    bool is_interval = false;  ///< The domain is given as its lowest and its highest value, both of an Integer type.
  };
  struct Rule {
    const char* signature = "";
    std::span<const Parameter> parameters = {};
    const Type* result_type = nullptr;  ///< It is null for void.
    std::span<const Domain> domains = {};
    bool is_event = false;
    bool is_internal = false;        ///< The step appears in traces, but is never sent to the system.
    bool delegates_result = false;   ///< Another model's rule for the action, if any, gives the outputs and the result.
    bool has_fixed_domains = false;  ///< The domains are the same in every state.
    /// These statements of Cord's embedded code, such as `Combination.Pairwise(a, b, c);`, constrain the parameters.
    const char* constraints = "";
    const char* feature = "";  ///< Cord's `Features` selects the rule by this name, unless it is empty.
  };
  /// The value of an Obligations property lists the pending liveness obligations, each as a key and a description.
  enum class Role : std::uint8_t {
    Accepting,
    Filter,
    Invariant,
    Sometimes,
    Probe,
    Observer,
    Eventually,
    Recurring,
    Obligations
  };
  struct Property {
    Role role = Role::Probe;
    const char* name = "";
    const Type* type = nullptr;
    bool is_always_reachable = false;
  };

  const char* name = "";
  const Type* state_type = nullptr;  ///< Its kind is Struct.
  std::span<const Rule> rules;
  std::span<const Property> properties;
  const char* bound_hint = "";  ///< This hint is shown when a search of the model reaches a bound.
  std::span<const Type* const> enums =
      {};  ///< Cord may name these enums, even if no field or parameter has their type.
};

class Model {
 public:
  virtual ~Model() = default;
  virtual const ModelDescription& get_description() const = 0;
  /// Returns a new instance that the caller owns. Each call into the instance may take `rule_timeout_seconds`. The
  /// command enforces that, so a module ignores it.
  virtual ModelInstance* create_instance(double rule_timeout_seconds) const = 0;
};

/// A module exports a function of this name that returns its last Registration. Increment the number whenever the
/// binary interface changes.
inline constexpr const char* module_entry_symbol = "cordon_models_5";

struct RunStep {
  std::string_view action;  ///< This is the action's name.
  std::string_view label;   ///< An example is `Add(1)/true`.
};
using Ensemble = std::span<const std::span<const RunStep>>;

struct Ranking {
  const char* name = "";
  double (*function)(Ensemble) = nullptr;
};

namespace threads {
struct Program;
}

/// A node of a module's linked list of exports. Exactly one of `model`, `threads`, `ranking` and `enum_type` is set.
struct Registration {
  const Model* model = nullptr;
  const Registration* previous = nullptr;
  const threads::Program* threads = nullptr;
  Ranking ranking = {};
  const Type* enum_type = nullptr;
};

}  // namespace cordon
