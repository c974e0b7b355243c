#pragma once

#include <deque>

#include "bpmn/expression/expression.hpp"
#include "support/error.hpp"
#include "support/files.hpp"

namespace cordon::bpmn {

struct VariableMapping {
  VariablePath target;
  ParsedExpression source;
};

struct Element;
using Elements = std::vector<const Element*>;

/// A process, a flow node, or a sequence flow.
struct Element {
  enum class Type : std::uint8_t {
    Process,
    SubProcess,
    EventSubProcess,
    AdHoc,
    Task,
    Start,
    Boundary,
    Catch,  ///< This includes receive tasks.
    Throw,
    End,
    Exclusive,
    Inclusive,
    Parallel,
    EventGateway,
    Flow,
  };
  /// The work that must be done before the element completes.
  enum class WorkKind : std::uint8_t { None, Job, User, Script, Decision, Call };
  enum class Trigger : std::uint8_t {
    None,
    Message,
    Signal,
    Timer,
    Condition,
    Error,
    Escalation,
    Link,
    Compensation,
    Terminate
  };
  enum class TimerKind : std::uint8_t { Duration, Date, Cycle };
  struct MultiInstance {
    bool is_sequential = false;
    ParsedExpression input_collection = {};  ///< It evaluates to a list or a count.
    std::string input_element = {};
    std::string output_collection = {};
    ParsedExpression output_element = {};
    ParsedExpression completion_condition = {};
  };

  bool is(Type other) const { return type == other; }
  bool is_scope() const { return type <= Type::AdHoc; }
  bool is_join() const { return (is(Type::Parallel) || is(Type::Inclusive)) && incoming.size() > 1; }
  /// Returns whether tokens from several incoming flows pass without synchronising.
  bool is_merge() const { return incoming.size() > 1 && !is_join() && !is(Type::End); }
  bool has_job() const { return work_kind == WorkKind::Job || work_kind == WorkKind::User; }
  const Element& get_process() const { return scope == nullptr ? *this : scope->get_process(); }
  /// Returns a text such as "'Check stock' (check)", or only the id if there is no other name.
  std::string get_title() const;
  /// Returns the name, or the id if there is none.
  const std::string& get_label() const { return name.empty() ? id : name; }

  std::uint32_t index = 0;
  Type type = Type::Task;
  std::string id;
  std::string name;
  std::string tag;  ///< This is the XML tag, such as "serviceTask".
  SourceRange span;
  std::string unsupported_reason;  ///< It is empty if Cordon can execute the element.
  bool is_camunda_8 = false;
  bool is_in_main_file = false;  ///< It is false in a file that was loaded for a call activity.

  const Element* scope = nullptr;
  Elements children;
  Elements incoming;
  Elements outgoing;
  const Element* source = nullptr;  ///< This is the source of a flow, or the activity of a boundary event.
  /// This is the target of a flow or a link, the handler of a compensation boundary event, or the activity that a throw
  /// event compensates.
  const Element* target = nullptr;
  const Element* default_flow = nullptr;
  Elements start_elements;   ///< For an ad-hoc sub-process, these are all that may be activated in it.
  Elements attached_events;  ///< These events may occur while the element is active.

  WorkKind work_kind = WorkKind::None;
  Trigger trigger = Trigger::None;
  TimerKind timer_kind = TimerKind::Duration;
  bool is_interrupting = true;
  /// This is the job type, the script, the decision, the called process, or the name, code or time of the event.
  ParsedExpression subject;
  /// This is the condition of a flow or a conditional event, or the completion condition of an ad-hoc sub-process.
  ParsedExpression condition;
  ParsedExpression key;  ///< This is a message's correlation key, or the ids that an ad-hoc sub-process activates.
  std::string result_variable;  ///< It receives the value of a script or a decision, or the code of a caught error.
  std::vector<VariableMapping> inputs;
  std::vector<VariableMapping> outputs;
  std::optional<MultiInstance> multi_instance;
  bool propagates_all_inputs = true;  ///< This and the next flag apply to a call activity.
  bool propagates_all_outputs = true;
  bool is_native_task = false;                         ///< It is a Camunda user task, which has no job.
  bool cancels_remaining_instances = true;             ///< This applies when an ad-hoc sub-process completes.
  std::map<std::string, ParsedExpression> properties;  ///< Keys include "assignee", "retries" and "example".
  std::vector<std::string> connector_results;
  std::vector<std::string> listener_job_types;  ///< Camunda 8 would wait for jobs of these types.
};

/// The processes of one file, and those that they call from files in the same directory.
class Diagram {
 public:
  /// Throws Error if the file at `path` is not a valid diagram.
  Diagram(const fs::path& path, Warnings& warnings);
  Diagram(const Diagram&) = delete;
  Diagram& operator=(const Diagram&) = delete;

  const Element* find_process(std::string_view id) const;
  /// Returns the first element with `id`, preferring the main file, or null.
  const Element* find_element(std::string_view id) const;
  /// Returns the process that `call` names with a literal, or null if it has none or that is not loaded.
  const Element* find_called_process(const Element& call) const;

  fs::path file;
  std::deque<Source> sources;
  std::deque<Element> elements;
  Elements processes;

 private:
  void load_called_processes(Warnings& warnings);

  std::unordered_map<std::string_view, const Element*> elements_by_id_;
};

/// Returns the non-empty expressions of `element`.
std::vector<const ParsedExpression*> collect_expressions(const Element& element);

/// Returns, by element index, what a token can reach from `start_elements` without entering an element for which
/// `is_avoided` holds. It enters called processes, but does not return from them.
std::vector<bool> compute_reachable_elements(const Diagram& diagram, const Elements& start_elements,
                                             const std::function<bool(const Element&)>& is_avoided = {});

/// Returns the events with `trigger` that may catch an error or escalation thrown in `element`, nearest first.
Elements find_catch_events(const Element& element, Element::Trigger trigger);

/// Returns `path` if it is a BPMN file, or all BPMN files below it, sorted, if it is a directory.
std::vector<fs::path> find_diagram_files(const fs::path& path);

}  // namespace cordon::bpmn
