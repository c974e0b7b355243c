#pragma once

#include <deque>
#include <mutex>
#include <unordered_map>

#include "graph/ids.hpp"
#include "support/source.hpp"
#include "value/value.hpp"

namespace cordon::inline graph {

struct Parameter {
  enum class Direction : std::uint8_t { In, Out, Ref };

  std::string name;
  const Type* type = nullptr;  ///< It is null if neither Cord nor a model declares it.
  Direction direction = Direction::In;

  bool is_input() const { return direction != Direction::Out; }
  bool is_output() const { return direction != Direction::In; }
};

/// A call that a tester makes, or an event that it observes.
struct Action {
  std::uint32_t id = 0;
  std::string name = {};
  std::string owner = {};           ///< This is the adapter's class as Cord names it, and may be empty.
  bool has_ambiguous_name = false;  ///< An action of another owner has the same name, so labels must name the owner.
  std::vector<Parameter> parameters = {};
  bool has_result = false;
  const Type* result_type = nullptr;
  bool is_event = false;
  bool is_constructor = false;  ///< It is written as `new Name(...)`.
  bool has_receiver = false;    ///< The first argument is written before the name, as in `x.Name(...)`.
  SourceRange location = {};
  bool is_internal = false;    ///< It appears in traces, but never reaches the system under test.
  bool is_overloaded = false;  ///< Another action has the same full name.

  /// A label stores its values in slots: the input of each parameter, the output of each parameter, and the result.
  std::size_t get_output_slot(std::size_t parameter_index) const { return parameters.size() + parameter_index; }
  std::size_t get_result_slot() const { return 2 * parameters.size(); }
  std::size_t get_slot_count() const { return get_result_slot() + 1; }
  const Type* get_slot_type(std::size_t slot) const {
    return slot == get_result_slot() ? result_type : parameters[slot % parameters.size()].type;
  }

  std::string get_full_name() const;
  /// Returns the slot that holds an argument of an event.
  std::size_t get_event_slot(std::size_t parameter_index) const {
    return parameters[parameter_index].is_output() ? get_output_slot(parameter_index) : parameter_index;
  }
  /// Returns the declaration as a config has it, such as "bool Tree.Add(int x)".
  std::string format_declaration() const;
  /// Returns a text such as "int, out string", which tells overloads apart.
  std::string format_parameter_types() const;
};

/// A bit mask with one bit for each model of a script.
using ModelSet = std::uint64_t;

/// An action with its arguments and its response.
struct Label {
  const Action* action = nullptr;
  Row slots = {};  ///< A slot is a wildcard if it is unused or its value is unknown.
  std::vector<std::string> requirements = {};
  std::vector<Value> fresh_handles = {};             ///< These stand for new values from this step on.
  ModelSet fired_models = 0;                         ///< These models took the step.
  std::vector<std::string> requesting_threads = {};  ///< These b-threads requested the step.
  std::vector<std::string> discharged_obligations =
      {};  ///< These are the keys of the obligations that the step discharges, even though its target has them again.

  const Value& get_result() const { return slots.back(); }
  /// Returns whether the input slot of an `out` parameter has a value, with which a test initializes the parameter.
  bool has_initial_value(std::size_t parameter_index) const {
    return !action->parameters[parameter_index].is_input() && !slots[parameter_index].is_wildcard();
  }
  /// Returns the slots, with a wildcard for each fresh symbolic value, since that matches anything.
  Row get_match_pattern() const;
  /// Returns the step as valid Cord, such as `Add(-1)/true`.
  std::string format_step() const;
  /// Returns the part that the tester chooses, such as `Add(-1)`.
  std::string format_call() const;
  /// Returns the result and the outputs, such as "true, count = 2", or an empty string if there are none.
  std::string format_response() const;
};

/// Interns labels, and is thread-safe. The ids depend on the timing of threads, so never sort by them or print them.
class LabelTable {
 public:
  struct Entry : Label {
    std::string name;  ///< This caches format_step().
  };

  LabelId intern(Label label);
  const Entry& operator[](LabelId id) const;
  std::size_t size() const;

 private:
  mutable std::mutex mutex_;
  std::deque<Entry> entries_;
  std::unordered_map<std::string, LabelId> ids_;
};

}  // namespace cordon::inline graph
