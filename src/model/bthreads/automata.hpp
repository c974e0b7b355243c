#pragma once

#include <boost/container/small_vector.hpp>
#include <cordon/abi/threads_interface.hpp>
#include <deque>
#include <memory>
#include <set>
#include <unordered_map>
#include <vector>

namespace cordon::model {

/// One automaton for each b-thread, whose nodes are the thread's states. A coroutine cannot be copied, so a node that
/// needs a second successor is recreated by replaying the events that lead to it.
///
/// Methods that run a thread throw Error if it is not deterministic.
class Automata final : threads::HistoryInterner {
 public:
  using EventId = std::uint32_t;
  struct Node;
  /// The reaction of a node to one event. If the thread resumes, `next_nodes` has its own next node, followed by those
  /// of the threads that it spawns.
  struct EventTransition {
    EventId event = 0;
    bool is_requested = false;
    bool is_awaited = false;
    bool is_blocked = false;
    bool should_resume = false;
    boost::container::small_vector<Node*, 1> next_nodes = {};
  };
  struct Node {
    std::uint32_t index = 0;
    std::uint32_t thread_index = 0;  ///< This is the declared thread, or the declared ancestor of a spawned one.
    threads::SyncStatement statement = {};
    const std::string* halt_message = nullptr;  ///< This is the complete message of the violation.
    std::string failure = {};                   ///< This describes how the code that leads here failed, if it did.
    std::vector<EventId> requested_events = {};
    std::vector<EventTransition> transitions = {};  ///< They are sorted by event.
    std::uint64_t transition_event_mask = 0;        ///< Bit `event % 64` is set for each transition.
    std::string packed_id = {};                     ///< BThreadModel stores the node's encoding in a state here.

    // The remaining members record how to replay the node, and the progress of the enumeration.
    std::uint32_t state_id = 0;
    Node* parent = nullptr;
    const threads::Set* incoming_event = nullptr;
    /// After `incoming_event`, these indexes select the spawned thread, its child, and so on.
    std::vector<std::uint32_t> spawn_path = {};
    std::unique_ptr<threads::Execution> execution = {};
    bool has_predicates = false;
    bool has_explicit_sets = true;  ///< Every set of the statement lists its events.
    EventId processed_event_count = 0;
    bool is_complete = false;
    bool is_merged = false;  ///< Minimisation replaced this node with an earlier one.
  };
  struct Event {
    const threads::Set* set;
    std::string data;  ///< It is packed by `pack_value`.
  };

  Automata(std::vector<const threads::Thread*> declared_threads, double timeout_seconds);

  /// Limits each later call into the code of a thread to `timeout_seconds`.
  void set_timeout(double timeout_seconds) { timeout_seconds_ = timeout_seconds; }

  /// Computes every node and transition. Returns false if there are too many, or if a predicate fails.
  bool enumerate_states();
  /// Merges the bisimilar nodes. `enumerate_states` must have returned true.
  void minimise_states();
  /// Returns the transition of `node` for `event`, computing it if necessary. Its `next_nodes` stays empty until
  /// `compute_next_nodes` is called.
  EventTransition& get_transition(Node& node, EventId event);
  void compute_next_nodes(Node& node, EventTransition& transition);

  /// Returns a text such as "request Pay(5)", "wait for Ring" or "end".
  std::string to_display_text(const Node& node) const;
  std::string to_display_text(const threads::Set& event) const;
  /// Returns a hash of the history of `node` that, unlike its index, is the same in every process.
  std::uint64_t get_history_hash(const Node& node) const { return history_hashes_[node.state_id]; }

  const std::vector<const threads::Thread*> threads;
  /// The declared threads come first, then those that they spawn before their first sync.
  std::vector<Node*> initial_nodes;
  std::deque<Node> nodes;
  std::vector<Event> events;

 private:
  using Nodes = boost::container::small_vector<Node*, 1>;
  using Execution = std::unique_ptr<threads::Execution>;

  std::uint32_t extend_history(std::uint32_t state_id, Bytes token) override;
  EventId intern_event(const threads::Set& event);
  /// Appends the single events in `set` to `event_ids`, and records in `node` which other forms of set occur.
  void add_events(const threads::Set* set, Node& node, std::vector<EventId>& event_ids);
  Execution start_thread(std::uint32_t thread_index);
  void advance_execution(Execution execution, Node origin, Nodes& successors);
  Node& find_or_add_node(Execution execution, Node origin);
  /// Returns the execution that is suspended at `node`, recreating it if it has been consumed.
  Execution& replay_to_node(Node& node);
  bool complete_node(Node& node);
  void check_determinism();
  std::string format_event_set(const threads::Set& set) const;

  double timeout_seconds_;
  std::unordered_map<std::string, std::uint32_t> state_ids_;
  std::vector<std::uint64_t> history_hashes_{0};
  std::unordered_map<std::uint32_t, Node*> nodes_by_state_id_;
  std::unordered_map<const threads::Set*, EventId> event_ids_;
  std::set<std::string> halt_messages_;
  std::uint64_t work_count_ = 0;
  bool has_ignored_event_ = false;  ///< The thread that was last advanced did not read its event.
};

}  // namespace cordon::model
