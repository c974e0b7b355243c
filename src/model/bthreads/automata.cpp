#include "model/bthreads/automata.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/container_hash/hash.hpp>
#include <ranges>

#include "graph/machine.hpp"
#include "graph/models.hpp"
#include "model/crash_handler.hpp"
#include "support/assert.hpp"
#include "support/error.hpp"
#include "support/text.hpp"
#include "value/packing.hpp"

namespace cordon::model {
namespace {

using threads::Set;

/// Beyond either of the next two limits, the threads are treated as infinite and are expanded only on demand.
constexpr std::size_t max_enumerated_nodes = 30'000;
constexpr std::uint64_t max_enumeration_work = 3'000'000;
constexpr std::size_t max_spawn_depth = 1000;
constexpr std::size_t replay_check_count = 100;

Row unpack_event_data(const Set& event) {
  Row values;
  Bytes bytes = event.data;
  for (const ModelDescription::Parameter& parameter : event.kind->rule.parameters)
    values.push_back(unpack_value(bytes, *parameter.type));
  return values;
}

/// Returns a node that has only the members of `node` which record how it was reached.
Automata::Node copy_provenance(const Automata::Node& node) {
  return {.thread_index = node.thread_index,
          .parent = node.parent,
          .incoming_event = node.incoming_event,
          .spawn_path = node.spawn_path};
}

/// Returns whether the replayed `execution` is at the sync that `node` recorded.
bool matches_node(const threads::Execution& execution, const Automata::Node& node) {
  const threads::SyncStatement& recorded = node.statement;
  const threads::SyncStatement& replayed = execution.statement;
  const bool has_halted = replayed.halt_message != nullptr;
  if (execution.state_id != node.state_id || has_halted != (node.halt_message != nullptr)) return false;
  if (has_halted) return true;
  if (replayed.request != recorded.request || replayed.is_hot != recorded.is_hot) return false;
  // Sets with predicates are not interned, so their addresses differ between executions.
  return node.has_predicates || (replayed.wait == recorded.wait && replayed.block == recorded.block);
}

/// Replaces `execution`, which is at the parent of `node`, with one at `node`. Returns false if the replay diverges.
bool replay_step(std::unique_ptr<threads::Execution>& execution, const Automata::Node& node) {
  execution->resume(node.incoming_event);
  for (const std::uint32_t child : node.spawn_path) {
    if (child >= execution->spawned_count) return false;
    execution.reset(execution->release_spawned(child));
    execution->resume(nullptr);
  }
  return matches_node(*execution, node);
}

}  // namespace

Automata::Automata(std::vector<const threads::Thread*> declared_threads, double timeout_seconds)
    : threads(std::move(declared_threads)), timeout_seconds_(timeout_seconds) {
  Nodes spawned;
  for (std::uint32_t thread = 0; thread < threads.size(); ++thread) {
    Nodes successors;
    advance_execution(start_thread(thread), {.thread_index = thread}, successors);
    CORDON_ASSERT(!successors.empty());
    initial_nodes.push_back(successors.front());
    spawned.insert(spawned.end(), successors.begin() + 1, successors.end());
  }
  initial_nodes.append_range(spawned);
}

std::uint32_t Automata::extend_history(std::uint32_t state_id, Bytes token) {
  const auto [entry, is_new] = state_ids_.try_emplace(fmt::format("{} {}", state_id, token), history_hashes_.size());
  std::size_t hash = history_hashes_[state_id];
  boost::hash_combine(hash, token);
  if (is_new) history_hashes_.push_back(hash);
  return entry->second;
}

Automata::EventId Automata::intern_event(const Set& event) {
  const auto [entry, is_new] = event_ids_.try_emplace(&event, events.size());
  if (!is_new) return entry->second;
  Event& new_event = events.emplace_back(&event);
  const Row values = unpack_event_data(event);
  for (std::size_t i = 0; i < values.size(); ++i)
    pack_value(values[i], *event.kind->rule.parameters[i].type, new_event.data);
  return entry->second;
}

void Automata::add_events(const Set* set, Node& node, std::vector<EventId>& event_ids) {
  for (; set != nullptr; set = set->left) {
    add_events(set->right, node, event_ids);
    if (set->form == Set::Form::Singleton) event_ids.push_back(intern_event(*set));
    node.has_explicit_sets =
        node.has_explicit_sets && (set->form == Set::Form::Singleton || set->form == Set::Form::Union);
    node.has_predicates = node.has_predicates || set->form == Set::Form::Predicate;
  }
}

Automata::Execution Automata::start_thread(std::uint32_t thread_index) {
  Execution execution;
  const std::uint32_t state_id = extend_history(0, threads[thread_index]->name);
  run_with_crash_recovery(timeout_seconds_,
                          [&] { execution.reset(threads[thread_index]->start_execution(*this, state_id)); });
  return execution;
}

/// Resumes `execution`, and appends its new node and those of the threads that it spawns to `successors`. A failure is
/// stored in a node and not thrown, since the other threads may never allow the event that causes it.
void Automata::advance_execution(Execution execution, Node origin, Nodes& successors) {
  const Node provenance = copy_provenance(origin);
  try {
    ++work_count_;
    if (origin.spawn_path.size() > max_spawn_depth) throw ModelFailure("starts threads that start threads without end");
    run_with_crash_recovery(timeout_seconds_,
                            [&] { execution->resume(origin.spawn_path.empty() ? origin.incoming_event : nullptr); });
  } catch (const ModelFailure& failure) {
    std::ignore = execution.release();  // It may be too corrupt to destroy, so it is leaked.
    origin.failure = failure.what();
    origin.is_complete = true;
    origin.index = static_cast<std::uint32_t>(nodes.size());
    successors.push_back(&nodes.emplace_back(std::move(origin)));
    return;
  }
  if (provenance.spawn_path.empty()) has_ignored_event_ = execution->has_ignored_event;
  std::vector<Execution> children;
  while (children.size() < execution->spawned_count) children.emplace_back(execution->release_spawned(children.size()));
  Node& own_node = find_or_add_node(std::move(execution), std::move(origin));
  if (provenance.spawn_path.empty() || !own_node.statement.has_ended) successors.push_back(&own_node);
  for (std::uint32_t child = 0; child < children.size(); ++child) {
    Node child_origin = copy_provenance(provenance);
    child_origin.spawn_path.push_back(child);
    advance_execution(std::move(children[child]), std::move(child_origin), successors);
  }
}

Automata::Node& Automata::find_or_add_node(Execution execution, Node origin) {
  const threads::SyncStatement& statement = execution->statement;
  // All executions of one thread that have ended share a node.
  const std::uint32_t key =
      statement.has_ended ? extend_history(0, fmt::format("{} has ended", origin.thread_index)) : execution->state_id;
  Node*& existing = nodes_by_state_id_[key];
  if (existing != nullptr) return *existing;
  Node& node = nodes.emplace_back(std::move(origin));
  existing = &node;
  node.index = static_cast<std::uint32_t>(nodes.size() - 1);
  node.state_id = execution->state_id;
  node.statement = statement.halt_message == nullptr ? statement : threads::SyncStatement();
  if (statement.halt_message != nullptr) {
    const std::string message = fmt::format("the thread '{}' halts: {}", threads[node.thread_index]->name,
                                            escape_unprintable(statement.halt_message));
    node.halt_message = &*halt_messages_.insert(message).first;
  }
  add_events(node.statement.request, node, node.requested_events);
  if (!node.has_explicit_sets)
    node.failure =
        "requests a set that does not list its events; only waiting and blocking take predicates, kinds and "
        "complements";
  std::ranges::sort(node.requested_events);
  node.requested_events.erase(std::ranges::unique(node.requested_events).begin(), node.requested_events.end());
  std::vector<EventId> other_events;
  for (const Set* set : {node.statement.wait, node.statement.block, node.statement.interrupt})
    add_events(set, node, other_events);
  node.execution = std::move(execution);
  return node;
}

Automata::Execution& Automata::replay_to_node(Node& node) {
  if (node.execution) return node.execution;
  std::vector<const Node*> path;
  for (const Node* step = &node; step != nullptr; step = step->parent) path.push_back(step);
  work_count_ += path.size();
  Execution execution = start_thread(node.thread_index);
  bool is_deterministic = true;
  run_with_crash_recovery(timeout_seconds_, [&] {
    is_deterministic = std::ranges::all_of(path | std::views::reverse,
                                           [&](const Node* step) { return replay_step(execution, *step); });
  });
  if (!is_deterministic) {
    throw Error(fmt::format("the thread '{}' acts differently when the same events resume it again",
                            threads[node.thread_index]->name),
                "it may read a clock or a random number; keep shared data in a rule model");
  }
  // The predicates of the new statement refer to the locals of this execution.
  if (node.halt_message == nullptr) node.statement = execution->statement;
  return node.execution = std::move(execution);
}

Automata::EventTransition& Automata::get_transition(Node& node, EventId event) {
  const auto position = std::ranges::lower_bound(node.transitions, event, {}, &EventTransition::event);
  if (position != node.transitions.end() && position->event == event) return *position;
  if (node.has_predicates) replay_to_node(node);
  EventTransition transition{event, std::ranges::binary_search(node.requested_events, event)};
  const auto evaluate_sets = [&] {
    const Set& set = *events[event].set;
    transition.is_awaited = threads::contains(node.statement.wait, set);
    transition.is_blocked = threads::contains(node.statement.block, set);
    transition.should_resume =
        transition.is_requested || transition.is_awaited || threads::contains(node.statement.interrupt, set);
  };
  if (node.has_predicates) {
    run_with_crash_recovery(timeout_seconds_, evaluate_sets);
  } else {
    evaluate_sets();
  }
  ++work_count_;
  return *node.transitions.insert(position, std::move(transition));
}

void Automata::compute_next_nodes(Node& node, EventTransition& transition) {
  if (!transition.should_resume || !transition.next_nodes.empty()) return;
  advance_execution(
      std::move(replay_to_node(node)),
      {.thread_index = node.thread_index, .parent = &node, .incoming_event = events[transition.event].set},
      transition.next_nodes);
}

/// Computes the transitions of `node` for all known events. Returns false if that had already been done.
bool Automata::complete_node(Node& node) {
  if (node.is_complete || (!node.has_explicit_sets && node.processed_event_count == events.size())) return false;
  std::vector<EventId> relevant_events = node.requested_events;
  for (const Set* set : {node.statement.wait, node.statement.block, node.statement.interrupt})
    add_events(set, node, relevant_events);
  for (; !node.has_explicit_sets && node.processed_event_count < events.size(); ++node.processed_event_count)
    relevant_events.push_back(node.processed_event_count);
  std::ranges::sort(relevant_events);
  for (const EventId event : relevant_events) get_transition(node, event);
  std::erase_if(node.transitions,
                [](const EventTransition& transition) { return !transition.should_resume && !transition.is_blocked; });

  // If the thread ignores the event that resumes it, all events lead to the same nodes.
  const EventTransition* event_independent_transition = nullptr;
  for (EventTransition& transition : node.transitions) {
    // An event that the thread itself blocks cannot occur at this node.
    if (!transition.should_resume || transition.is_blocked || !transition.next_nodes.empty()) continue;
    if (event_independent_transition != nullptr && node.statement.interrupt == nullptr) {
      transition.next_nodes = event_independent_transition->next_nodes;
      continue;
    }
    if (work_count_ > max_enumeration_work) return true;
    has_ignored_event_ = false;
    compute_next_nodes(node, transition);
    if (has_ignored_event_) event_independent_transition = &transition;
  }
  node.is_complete = node.has_explicit_sets;
  return true;
}

bool Automata::enumerate_states() {
  try {
    for (bool has_changed = true; std::exchange(has_changed, false);) {
      for (std::size_t index = 0; index < nodes.size(); ++index) {
        has_changed = complete_node(nodes[index]) || has_changed;
        if (nodes.size() > max_enumerated_nodes || work_count_ > max_enumeration_work) return false;
      }
    }
  } catch (const ModelFailure&) {
    return false;  // A predicate failed, possibly on an event that cannot occur at that node.
  }
  check_determinism();
  return true;
}

/// Replays an evenly spaced sample of the nodes, which throws if a thread depends on anything but its events.
void Automata::check_determinism() {
  for (std::size_t index = 0; index < nodes.size(); index += 1 + (nodes.size() / replay_check_count)) {
    nodes[index].execution.reset();
    if (nodes[index].failure.empty()) replay_to_node(nodes[index]);
  }
}

std::string Automata::to_display_text(const Set& event) const {
  const std::string name = make_action(event.kind->rule).name;
  return event.form == Set::Form::OfKind || event.data.empty()
             ? name
             : fmt::format("{}({})", name, join_strings(unpack_event_data(event), ", ", to_text));
}

std::string Automata::format_event_set(const Set& set) const {
  if (set.form == Set::Form::Singleton || set.form == Set::Form::OfKind) return to_display_text(set);
  if (set.form != Set::Form::Union) return set.form == Set::Form::Any ? "any event" : "some events";
  std::vector<const Set*> operands;
  const Set* leftmost = &set;
  for (; leftmost->form == Set::Form::Union; leftmost = leftmost->left) operands.push_back(leftmost->right);
  std::string text = format_event_set(*leftmost);
  for (const Set* operand : operands | std::views::reverse) {
    if (text.size() >= 100) break;
    text += " | " + format_event_set(*operand);
  }
  return truncate_text(text, 80);
}

std::string Automata::to_display_text(const Node& node) const {
  if (node.halt_message != nullptr) return "halt";
  const threads::SyncStatement& statement = node.statement;
  std::vector<std::string> parts;
  for (const auto& [verb, set] :
       {std::pair("request ", statement.request), {"wait for ", statement.wait}, {"block ", statement.block}}) {
    if (set != nullptr) parts.push_back(verb + format_event_set(*set));
  }
  if (parts.empty()) return statement.has_ended ? "end" : "idle";
  return (statement.is_hot ? "hot " : "") + join_strings(parts, "; ");
}

}  // namespace cordon::model
